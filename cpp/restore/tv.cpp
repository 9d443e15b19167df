#include "restore/tv.h"

#include <utility>

#include "core/parallel.h"

namespace sparsesr {
namespace {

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
          rows_({{0, 2}, rect.x.grown(kLanes)}) {}

    /// A projected gradient step from the extrapolated field.
    void step(const Plane& z, float momentum) {
        cancellation_point();
        float *row = rows_.row(0), *below = rows_.row(1);
        primal_row(z, ahead_, 0, row);
        for (int y = 0; y < z.height(); ++y, std::swap(row, below)) {
            const bool is_last = y + 1 == z.height();
            if (!is_last) primal_row(z, ahead_, y + 1, below);
            step_row(y, z.width(), row, is_last ? row : below, momentum);
        }
    }

    Plane primal(const Plane& z) const {
        Plane result(z.rect());
        for (int y = 0; y < z.height(); ++y) {
            primal_row(z, p_, y, rows_.row(0));
            std::copy_n(rows_.row(0), z.width(), result.row(y));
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
            const Vec shrink = radius / sqrt(max(mul_add(along, along, down * down), floor));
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
    for (int iteration = 0; iteration < iterations; ++iteration) dual.step(noisy, momentum.next());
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
        for (int inner = std::min(2 + iteration / 32, 8); inner--;) dual.step(ahead, 0);
        Plane next = dual.primal(ahead);
        ahead.pixels() =
            next.pixels() + std::min(momentum.next(), kMostMomentum) * (next.pixels() - estimate.pixels());
        estimate = std::move(next);
    }
    return estimate;
}

}  // namespace sparsesr
