#pragma once

#include <cstdint>

#include "imaging/noise_estimator.h"
#include "training/scenes.h"

namespace sparsesr {

/// Trains the noise estimator on `samples` random scenes of many contrasts, either clean or with
/// simulated noise.
NoiseEstimator train_estimator(const Scenery& scenery, int samples, std::uint64_t seed);

}  // namespace sparsesr
