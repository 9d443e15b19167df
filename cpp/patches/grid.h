#pragma once

#include "core/plane.h"

namespace sparsesr {

/// Square patches whose corners lie at multiples of `step`, in input pixels of the whole image.
/// They overhang the border, so every pixel is covered alike.
struct PatchGrid {
    int size, step;

    /// The corners of the patches that touch a span.
    std::vector<int> corners(Span span) const {
        std::vector<int> all;
        for (int corner = (span.begin / step - size) * step; corner < span.end; corner += step)
            if (corner + size > span.begin) all.push_back(corner);
        return all;
    }
    int reach() const { return size - 1; }
};

/// Sums enlarged patches over a region of the input, and averages where they overlap.
class Overlap {
public:
    Overlap(PatchGrid grid, int scale, Rect region)
        : grid_(grid), scale_(scale), sums_(Plane::zeros(region.grown(grid.reach()).times(scale))) {}

    void add(int y, int x, const float* patch) {
        const int side = grid_.size * scale_;
        for (int row = 0; row < side; ++row, patch += side) {
            float* sum = sums_.at(y * scale_ + row, x * scale_);
            for (int i = 0; i < side; ++i) sum[i] += patch[i];
        }
    }
    void add_average_to(Plane& high, Rect target) const;

private:
    PatchGrid grid_;
    int scale_;
    Plane sums_;
};

/// Yang's base: each patch of `low` is enlarged as its mean.
Plane patch_means(const Plane& low, PatchGrid grid, int scale, Rect target);

}  // namespace sparsesr
