#pragma once

#include "imaging/resample.h"

namespace sparsesr {

/// The global reconstruction constraint, for a camera A = D·H:
///
///     minimise ‖AX − Y‖² + c·‖X − X₀‖²,    so    X = X₀ + Aᵀ(AAᵀ + cI)⁻¹(Y − AX₀)
///
/// The system has the input's size, and is solved by conjugate gradients.
void constrain(Plane& high, const Plane& low, const PlaneMap& camera, float weight);

}  // namespace sparsesr
