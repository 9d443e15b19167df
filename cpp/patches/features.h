#pragma once

#include "core/plane.h"

namespace sparsesr {

/// First and second differences along x and y: the filters [−1, 0, 1] and [1, 0, −2, 0, 1].
class Gradients {
public:
    static constexpr int kFilters = 4, kReach = 2;

    /// The plane must reach kReach beyond `region`.
    Gradients(const Plane& padded, Rect region);

    /// A pixel's four values, followed by those of the pixels to its right.
    const float* at(int y, int x) const {
        return &values_[(std::ptrdiff_t(y - region_.y.begin) * region_.width() + x - region_.x.begin) *
                        kFilters];
    }
    /// Writes the features of the square with this corner as [y][x][filter].
    void copy_patch(int y, int x, int side, float* features) const {
        for (int row = 0; row < side; ++row) {
            const float* from = at(y + row, x);
            for (int i = 0; i < side; ++i, features += kFilters)
                Eigen::Array4f::Map(features) = Eigen::Array4f::Map(from + i * kFilters);
        }
    }
    /// Whether the squares of those features sum to more than `energy`.
    bool exceeds(int y, int x, int side, float energy) const {
        for (int row = 0; row < side && energy >= 0; ++row)
            energy -= RowVector::Map(at(y + row, x), side * kFilters).squaredNorm();
        return energy < 0;
    }
    /// Gives up the values, as [y][x][filter].
    Buffer<float> release() && { return std::move(values_); }

private:
    Rect region_;
    Buffer<float> values_;
};

}  // namespace sparsesr
