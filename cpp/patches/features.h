#pragma once

#include "core/plane.h"

namespace sparsesr {

/// First and second differences along x and y: the filters [−1, 0, 1] and [1, 0, −2, 0, 1].
class Gradients {
public:
    static constexpr int kFilters = 4, kReach = 2;

    /// Over `region`; beyond the plane, its nearest pixel repeats.
    Gradients(const Plane& plane, Rect region);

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

private:
    Rect region_;
    Buffer<float> values_;
};

}  // namespace sparsesr
