#pragma once

#include "core/plane.h"
#include "core/random.h"
#include "imaging/noise.h"

namespace sparsesr {

/// Scaled to a mean square of 1.
Plane normalised(Plane plane);

/// Stretches one tail of a normalised plane. Of Gaussian noise, the skewness becomes about 6 × `amount`.
Plane skewed(Plane plane, float amount);

/// Gaussian noise of unit variance.
Plane white_noise(Rect rect, Random& random);

/// Adds noise of a kind and level to a 0..1 plane. Camera noise gets a random grain, mostly a strength that
/// follows brightness and detail, and perhaps light JPEG compression; its σ is the root mean square over the
/// plane. JPEG blocks start at multiples of 8 in the plane's coordinates. Returns the σ of the compression,
/// or 0.
float add_noise(Plane& plane, Noise noise, Random& random);

/// Counts photons of this size as a linear detector does, with read noise and a black level.
/// Returns the noise that it added.
Noise add_photon_noise(Plane& plane, float photon, Random& random);

/// Lays curved stripes, of about this many cycles a pixel, over a part of a square, as cloth or a fence has.
void weave(Plane& plane, float frequency, Random& random);

/// Rounds and clips to the 256 levels of an 8-bit file.
void quantise(Plane& plane);

/// A random part of an image, flipped and transposed at random, placed at the origin.
Plane random_crop(const Plane& image, int height, int width, Random& random);

/// Resized to a square, through one of the kernels that users' software has.
Plane shrunk(const Plane& large, int side, Random& random);

/// A random crop, enlarged by `zoom`: a camera's own pixels are softer than those of a published photograph.
Plane random_square(const Plane& image, int side, float zoom, Random& random);

}  // namespace sparsesr
