#pragma once

#include "imaging/noise_statistics.h"
#include "pipeline/source.h"

namespace sparsesr {

/// The noise of each band. With colour, only green has one, and it is the luma's.
std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator);

}  // namespace sparsesr
