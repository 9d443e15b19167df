#pragma once

#include <cstdint>

#include "imaging/noise_estimator.h"

namespace sparsesr {

/// Trains the noise estimator on `samples` random scenes of many contrasts, either clean or with the noise
/// that the coders are trained on.
NoiseEstimator train_estimator(const std::vector<Plane>& images, int samples, std::uint64_t seed);

}  // namespace sparsesr
