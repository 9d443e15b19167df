#pragma once

#include "patches/extract.h"

namespace sparsesr {

/// A pair of dictionaries for each class (Yang, Wright, Huang and Ma, 2010). A patch's features are coded
/// on Dₗ; the same codes on Dₕ give its detail, and overlapping patches are averaged.
struct CoupledDictionaries {
    PatchSettings settings;
    Projection projection;
    std::vector<Dictionary> low;
    /// Dₕ is kept for each of these noise levels, and blended in between.
    std::vector<float> sigmas;
    /// The atoms, by level and then by class.
    Matrix high;

    /// `base` must reach settings.reach() input pixels beyond `target` if the settings read it.
    void add_detail(const Plane& input, Plane& base, Rect target, float sigma) const;
};

}  // namespace sparsesr
