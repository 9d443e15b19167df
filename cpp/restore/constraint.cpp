#include "restore/constraint.h"

#include <utility>

#include "core/parallel.h"

namespace sparsesr {
namespace {

constexpr int kMostIterations = 100;
constexpr double kTolerance = 1e-4;

/// to = kept · to + gain · from. Returns the inner product of the result with `other`, while its rows are at
/// hand.
double combine(const Plane& to, float kept, float gain, const Plane& from, const Plane* other = nullptr) {
    double total = 0;
    for (int y = 0, width = to.width(); y < to.height(); ++y) {
        auto row = RowVector::Map(to.row(y), width);
        row = kept * row + gain * RowVector::Map(from.row(y), width);
        if (other) total += row.dot(RowVector::Map(other->row(y), width));
    }
    return total;
}

}  // namespace

void constrain(Plane& high, const Plane& low, const PlaneMap& camera, float weight) {
    const PlaneMap gram = camera.gram();
    Plane residual = camera(high);
    double energy = combine(residual, -1, 1, low.window(residual.rect()), &residual);
    const Plane solution = Plane::zeros(residual.rect()), direction = residual.copy();
    const double enough = std::max(energy * kTolerance * kTolerance, 1e-30);
    for (int iteration = 0; iteration < kMostIterations && energy > enough; ++iteration) {
        cancellation_point();
        const Plane image = gram(direction);
        const double curvature = combine(image, 1, weight, direction, &direction);
        if (!(curvature > 0)) break;
        const auto length = float(energy / curvature);
        combine(solution, 1, length, direction);
        const double before = std::exchange(energy, combine(residual, 1, -length, image, &residual));
        combine(direction, float(energy / before), 1, residual);
    }
    high.pixels() += camera.adjoint()(solution).pixels();
}

}  // namespace sparsesr
