#pragma once

#include "imaging/noise_statistics.h"
#include "pipeline/source.h"

namespace sparsesr {

/// The noise that each band's chain will meet. With colour, green's is that of the luma, and those of red and
/// blue are of the chroma at half size.
std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator);

}  // namespace sparsesr
