#pragma once

#include "core/plane.h"
#include "core/random.h"

namespace sparsesr {

/// A clean picture in 0..1, of random size, for the noise estimator to learn on: a crop of an image at some
/// scale, made-up terrain, or a texture that fills the frame.
/// `is_shot` favours what a camera's own file is like: large, soft, and with calm parts.
Plane random_scene(const std::vector<Plane>& images, bool is_shot, Random& random);

/// The mean step between neighbours in a picture's calmest part.
float least_roughness(const Plane& picture);

}  // namespace sparsesr
