#pragma once

#include "core/plane.h"
#include "core/random.h"

namespace sparsesr {

/// A clean picture in 0..1, of random size, for the noise estimator to learn on: a crop of an image at some
/// scale, made-up terrain, or a texture that fills the frame. `softness` is the chance of an enlarged crop.
Plane random_scene(const std::vector<Plane>& images, float softness, Random& random);

}  // namespace sparsesr
