#pragma once

#include <span>

#include "imaging/noise.h"
#include "imaging/noise_statistics.h"

namespace sparsesr {

/// Two small networks. The first reads each patch; the second reads the mean of what it says, beside the
/// image's features. Each layer has a row for each input, then one of biases.
struct NoiseEstimator {
    /// The outputs: the odds of clean input and of each kind, log σ over the level for each kind, and the
    /// deviation in the dark over that at the mean brightness.
    static constexpr int kFirstSigma = 1 + kNoiseKinds, kDarkShare = kFirstSigma + kNoiseKinds,
                         kOutputs = kDarkShare + 1;
    static constexpr int kPatchLayers = 2;
    std::vector<Matrix> layers;

    /// Of clean input, and then of each kind.
    using Odds = Eigen::Array<float, 1, kFirstSigma, Eigen::RowMajor | Eigen::DontAlign>;
    static int index_of(NoiseKind kind) { return 1 + int(kind); }
    static Odds odds_in(const RowVector& output);

    /// For several images at once: each layer's input and output, the patches' stacked.
    struct Activations {
        std::vector<Matrix> patches, images;
    };
    Activations activations(std::span<const NoiseStatistics::Summary* const> images) const;
    /// Where the user `expects_noise`, it takes less to call something a camera's grain.
    Noise operator()(const NoiseStatistics& statistics, bool expects_noise) const;
};

}  // namespace sparsesr
