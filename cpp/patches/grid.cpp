#include "patches/grid.h"

namespace sparsesr {

void Overlap::add_average_to(Plane& high, Rect target) const {
    const auto share = [&](int pixel) {
        return 1 / float(ceil_div(grid_.size - pixel / scale_ % grid_.step, grid_.step));
    };
    Eigen::Array<float, 1, Eigen::Dynamic> shares(target.width());
    for (int x = 0; x < target.width(); ++x) shares[x] = share(target.x.begin + x);
    for (int y = 0; y < target.height(); ++y)
        high.pixels(target).row(y) += share(target.y.begin + y) * shares * sums_.pixels(target).row(y);
}

Plane patch_means(const Plane& low, PatchGrid grid, int scale, Rect target) {
    const Rect region = target.over(scale);
    const Plane padded = low.window(region.grown(grid.reach()));
    Overlap overlap(grid, scale, region);
    RowVector patch(grid.size * scale * grid.size * scale);
    const std::vector<int> columns = grid.corners(region.x);
    for (const int y : grid.corners(region.y)) {
        for (const int x : columns) {
            patch.setConstant(padded.pixels({{y, y + grid.size}, {x, x + grid.size}}).mean());
            overlap.add(y, x, patch.data());
        }
    }
    Plane means = Plane::zeros(target);
    overlap.add_average_to(means, target);
    return means;
}

}  // namespace sparsesr
