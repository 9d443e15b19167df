#include "restore/tv.h"

#include <utility>

#include "core/parallel.h"

namespace sparsesr {
namespace {

/// How many steps share a pass over the plane.
constexpr int kMostSteps = 12;

/// FISTA's sequence of momentum weights.
class Momentum {
public:
    float next() {
        const float before = std::exchange(t_, (1 + std::sqrt(1 + 4 * t_ * t_)) / 2);
        return (before - 1) / t_;
    }

private:
    float t_ = 1;
};

/// argmin ½‖X − Z‖² + radius·Σ‖∇X‖ is Z + div p, for a field p no longer than `radius` anywhere.
class DualField {
public:
    DualField(Rect rect, float radius)
        : radius_(std::max(radius, 1e-18f)),
          p_{field(rect), field(rect)},
          ahead_{field(rect), field(rect)},
          rows_({{0, 2 * kMostSteps}, rect.x.grown(kLanes)}) {}

    /// Projected gradient steps from the extrapolated field, one for each momentum. They run down the plane
    /// together, each a row behind the last, so that the rows are fetched once.
    void step(const Plane& z, const std::vector<float>& momenta) {
        const int count = int(momenta.size()), height = z.height();
        for (int front = 0; front < height + count - 1; ++front) {
            if (front % 64 == 0) cancellation_point();
            for (int k = std::max(front - height + 1, 0); k < std::min(front + 1, count); ++k) {
                const int y = front - k;
                float *row = rows_.row(2 * k + y % 2), *below = rows_.row(2 * k + 1 - y % 2);
                if (y == 0) primal_row(z, ahead_, 0, row);
                if (y + 1 < height) primal_row(z, ahead_, y + 1, below);
                step_row(y, z.width(), row, y + 1 < height ? below : row, momenta[k]);
            }
        }
    }

    Plane primal(const Plane& z) const {
        Plane result(z.rect());
        for (int y = 0; y < z.height(); ++y) {
            primal_row(z, p_, y, result.row(y));
        }
        return result;
    }

private:
    /// Both have a row of zeros on top; the spare end of x's rows stays zero, and serves as column −1.
    struct Field {
        Plane x, y;
    };
    static Plane field(Rect rect) { return Plane::zeros({{0, rect.height() + 1}, rect.x}); }

    static void primal_row(const Plane& z, const Field& p, int y, float* out) {
        const float *in = z.row(y), *px = p.x.row(y + 1), *py = p.y.row(y + 1), *above = p.y.row(y);
        const int width = z.width();
        for (int x = 0; x < width; x += kLanes)
            (Vec::load(in + x) + (Vec::load(px + x) - Vec::load(px + x - 1)) +
             (Vec::load(py + x) - Vec::load(above + x)))
                .store(out + x);
        Vec(out[width - 1]).store(out + width);
    }

    void step_row(int y, int width, const float* row, const float* below, float momentum) const {
        float *px = p_.x.row(y + 1), *py = p_.y.row(y + 1), *qx = ahead_.x.row(y + 1),
              *qy = ahead_.y.row(y + 1);
        const Vec radius = radius_, floor = radius * radius;
        for (int x = 0; x < width; x += kLanes) {
            const Vec here = Vec::load(row + x);
            const Vec along = mul_add(Vec::load(row + x + 1) - here, 0.125f, Vec::load(qx + x));
            const Vec down = mul_add(Vec::load(below + x) - here, 0.125f, Vec::load(qy + x));
            const Vec shrink =
                radius * inverse_sqrt(min(max(mul_add(along, along, down * down), floor), 1e37f));
            const Vec new_x = along * shrink, new_y = down * shrink;
            mul_add(new_x - Vec::load(px + x), momentum, new_x).store(qx + x);
            mul_add(new_y - Vec::load(py + x), momentum, new_y).store(qy + x);
            new_x.store(px + x);
            new_y.store(py + x);
        }
    }

    float radius_;
    Field p_, ahead_;
    Plane rows_;
};

}  // namespace

Plane tv_denoise(const Plane& noisy, float weight, int iterations) {
    DualField dual(noisy.rect(), weight / 2);
    Momentum momentum;
    for (int done = 0; done < iterations; done += kMostSteps) {
        std::vector<float> momenta(std::min(kMostSteps, iterations - done));
        for (float& value : momenta) value = momentum.next();
        dual.step(noisy, momenta);
    }
    return dual.primal(noisy);
}

Plane tv_reconstruct(const Plane& low, Plane start, const PlaneMap& camera, float weight, int iterations) {
    // The proximal step is inexact, and full momentum would pile its errors up.
    constexpr float kMostMomentum = 0.7f;
    const PlaneMap adjoint = camera.adjoint();
    const float step = 1 / camera.gram().norm_bound();
    DualField dual(start.rect(), step * weight / 2);
    Momentum momentum;
    Plane estimate = std::move(start), ahead = estimate.copy();
    for (int iteration = 0; iteration < iterations; ++iteration) {
        Plane residual = camera(ahead);
        residual.pixels() = step * (low.pixels(residual.rect()) - residual.pixels());
        ahead.pixels() += adjoint(residual).pixels();
        // A long run needs a more exact step to settle.
        dual.step(ahead, std::vector<float>(std::min(2 + iteration / 32, 8)));
        Plane next = dual.primal(ahead);
        ahead.pixels() =
            next.pixels() + std::min(momentum.next(), kMostMomentum) * (next.pixels() - estimate.pixels());
        estimate = std::move(next);
    }
    return estimate;
}

}  // namespace sparsesr
