#pragma once

#include "imaging/resample.h"

namespace sparsesr {

/// Total variation has no exact halo; beyond this many input pixels, its pull is below an 8-bit level.
inline constexpr int kTvReach = 8;

/// Total-variation denoising by FISTA on the dual problem (Beck and Teboulle, 2009):
///
///     minimise ‖X − Y‖² + λ·Σ‖∇X‖
///
/// with forward differences, which are zero at the last row and column.
Plane tv_denoise(const Plane& noisy, float weight, int iterations);

/// Reconstruction through a camera A = D·H, by FISTA from `start`:
///
///     minimise ‖AX − Y‖² + λ·Σ‖∇X‖
///
/// The proximal step is the denoising above, cut short and resumed from its last dual variables.
Plane tv_reconstruct(const Plane& low, Plane start, const PlaneMap& camera, float weight, int iterations);

}  // namespace sparsesr
