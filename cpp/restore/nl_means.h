#pragma once

#include "core/plane.h"

namespace sparsesr {

struct NlmSettings {
    /// Odd sides, in pixels; a patch has at most 15.
    int patch, search;
    /// σr²
    float radiometric_variance;
    /// The width of the Gaussian f; 0 makes f constant.
    float geometric_width;

    int reach() const { return patch / 2 + search / 2; }
};

/// Non-local means (Buades, Coll and Morel, 2005), over `target`:
///
///     x(p) = Σ w(p, q)·y(q) / Σ w(p, q),    w = f(‖p − q‖)·exp(−‖patch(p) − patch(q)‖² / 2σr²)
///
/// for q in the search window around p, with the plane mirrored at its edges. Each weight serves both
/// pixels of its pair, so a pixel costs search² / 2 exponentials.
Plane nl_means(const Plane& noisy, Rect target, const NlmSettings& settings);

}  // namespace sparsesr
