#pragma once

#include "core/plane.h"
#include "imaging/sites.h"

namespace sparsesr {

/// Finds JPEG's blocks in an image that was cropped or turned after its compression. Quantisation empties
/// the finest DCT wave of a run of 8 pixels, but only of a run that starts where a block does.
class JpegGrid {
public:
    static std::vector<Site> sites(int pages, Rect rect);

    /// A run with a hole counts as half full.
    void add(const float* corner, std::ptrdiff_t stride);
    /// The part of the image from its first whole block on; all of it, where no start stands out. No side is
    /// cut below `least_side`.
    Rect aligned(Rect rect, int least_side) const;

private:
    static constexpr int kSide = 16;

    /// Over the patches, for each start: how much fuller than at the other starts the finest wave is.
    struct Axis {
        Eigen::Array<float, 1, 8, Eigen::RowMajor | Eigen::DontAlign> excess = decltype(excess)::Zero();
        float variance = 0;

        float error() const { return std::sqrt(variance + 1e-3f); }
    };
    Axis down_, along_;
};

}  // namespace sparsesr
