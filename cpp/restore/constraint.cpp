#include "restore/constraint.h"

#include "core/parallel.h"

namespace sparsesr {
namespace {

constexpr int kMostIterations = 100;
constexpr double kTolerance = 1e-4;

double dot(const Plane& a, const Plane& b) {
    double total = 0;
    for (int y = 0; y < a.height(); ++y) total += (a.pixels().row(y) * b.pixels().row(y)).sum();
    return total;
}

}  // namespace

void constrain(Plane& high, const Plane& low, const PlaneMap& camera, float weight) {
    const PlaneMap gram = camera.gram();
    Plane residual = camera(high);
    residual.pixels() = low.pixels(residual.rect()) - residual.pixels();
    Plane solution = Plane::zeros(residual.rect()), direction = residual.copy();
    double energy = dot(residual, residual);
    const double enough = std::max(energy * kTolerance * kTolerance, 1e-30);
    for (int iteration = 0; iteration < kMostIterations && energy > enough; ++iteration) {
        cancellation_point();
        Plane image = gram(direction);
        image.pixels() += weight * direction.pixels();
        const double curvature = dot(direction, image);
        if (!(curvature > 0)) break;
        const auto length = float(energy / curvature);
        solution.pixels() += length * direction.pixels();
        residual.pixels() -= length * image.pixels();
        const double before = energy;
        energy = dot(residual, residual);
        direction.pixels() = residual.pixels() + float(energy / before) * direction.pixels();
    }
    high.pixels() += camera.adjoint()(solution).pixels();
}

}  // namespace sparsesr
