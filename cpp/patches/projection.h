#pragma once

#include <vector>

#include "patches/features.h"

namespace sparsesr {

struct Corner {
    int y, x;
};

/// The principal components of a patch's gradient features. The gradient filters are folded into it, so that
/// it weighs the pixels around the patch, which are fewer than the features.
class Projection {
public:
    Projection() = default;
    /// `components` has one in each row.
    explicit Projection(ConstRows components);

    bool empty() const { return count_ == 0; }
    /// A row for each patch. Corners are times `zoom`; `plane` must reach Gradients::kReach beyond the
    /// patches.
    Matrix operator()(const Plane& plane, const std::vector<Corner>& corners, int zoom) const;

private:
    static constexpr int kBlock = 32, kVectors = kBlock / kLanes;

    int count_ = 0;
    /// The pixels that count, from the patch's corner.
    std::vector<Corner> taps_;
    /// As [block of components][tap][vector].
    std::vector<Vec> weights_;
};

}  // namespace sparsesr
