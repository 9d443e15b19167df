#pragma once

#include "imaging/noise_estimator.h"
#include "pipeline/source.h"

namespace sparsesr {

/// The noise of each band. With colour, green's is the luma's. Red and blue then give how much the chroma
/// varies within a typical patch at half size, by noise and detail together.
std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator, bool expects_noise);

}  // namespace sparsesr
