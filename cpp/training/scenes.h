#pragma once

#include "core/plane.h"
#include "core/random.h"

namespace sparsesr {

/// What scenes are made from. Drawings are of any kind; pages are full of text.
struct Scenery {
    std::vector<Plane> photographs, drawings, pages;
};

/// A clean picture in 0..1, of random size, for the noise estimator to learn on: a crop of a photograph or a
/// drawing at some scale, a print on rough paper, made-up terrain, or a texture that fills the frame.
/// `is_shot` favours what a camera's own file is like: a large, soft photograph with calm parts.
Plane random_scene(const Scenery& scenery, bool is_shot, Random& random);

/// The σ below which even the calmest part of a picture hides noise. Noise `is_fine` where it is white and
/// not compressed.
float hidden_noise(const Plane& picture, bool is_fine);

}  // namespace sparsesr
