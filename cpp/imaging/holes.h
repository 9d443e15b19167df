#pragma once

#include "core/plane.h"

namespace sparsesr {

/// Holes are NaN.
inline bool has_holes(const Plane& plane) { return std::isnan(plane.pixels().sum()); }

/// Fills holes from their rim inwards: each pixel takes the mean of its known neighbours.
/// A plane that is all holes becomes zero.
void fill_holes(Plane& plane);

}  // namespace sparsesr
