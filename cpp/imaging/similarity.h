#pragma once

#include "core/plane.h"

namespace sparsesr {

inline constexpr int kSsimReach = 5;

/// The sum over `target` of the structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004) of two 0..1
/// planes that lie `offset` above their values, in a Gaussian window of width 1.5:
///
///     (2·μa·μb + 0.01²)(2·σab + 0.03²) / ((μa² + μb² + 0.01²)(σa² + σb² + 0.03²))
double sum_ssim(const Plane& a, const Plane& b, Rect target, float offset);

}  // namespace sparsesr
