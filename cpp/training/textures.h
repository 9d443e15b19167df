#pragma once

#include "core/plane.h"
#include "core/random.h"

/// Clean squares in 0..1 that are easily taken for noise. Photographs alone have too few.
namespace sparsesr {

/// Noise summed over octaves, each stronger than the last, as heights are.
Plane terrain(int side, Random& random);

/// Small shapes that cover each other, as pebbles, leaves and fur do.
Plane dead_leaves(int side, Random& random);

/// A rough surface in slanting light, as sand, plaster and hill shading are.
Plane relief(int side, Random& random);

/// Specks as fine as the pixels, as sand and stone have. Only their skew tells them from noise.
Plane grit(int side, Random& random);

/// Gives `ground` the even, fine texture of a lawn, a road or a rock. It is made from the detail of
/// `pattern`, which has the same size, and keeps what tells that from noise: a direction, a skew, or coarse
/// parts.
void roughen(Plane& ground, const Plane& pattern, Random& random);

}  // namespace sparsesr
