#pragma once

#include "core/plane.h"
#include "imaging/noise.h"

namespace sparsesr {

/// What tells noise from texture: how the energy of 8 × 8 DCT bands is spread over small patches of an image,
/// on the grid of JPEG's blocks and off it.
class NoiseStatistics {
public:
    /// A patch holds a block on the grid at its corner, and another 4 pixels further in.
    static constexpr int kSide = 12, kMostPatches = 768, kFeatures = 126;

    struct Site {
        int page;
        Rect rect;
    };
    /// Where to take patches: on the grid, and spread evenly over the pages.
    static std::vector<Site> sites(int pages, int height, int width);

    /// Patches with holes are ignored, and flat ones only counted.
    void add(const float* corner, std::ptrdiff_t stride);
    /// With fewer patches, the image counts as clean.
    bool is_enough() const { return patches_.size() >= 4; }
    /// The logarithm of a typical fine-scale amplitude; the features are relative to it.
    float level() const;
    RowVector features() const;
    float mean_brightness() const;

private:
    static constexpr int kBands = 6, kBins = 6;
    struct Patch {
        /// Logarithms of the bands' amplitudes, off the grid and then on it, and the brightness.
        Eigen::Array<float, 16, 1, Eigen::DontAlign> values;
    };
    static constexpr int kBrightness = 2 * kBands;

    std::vector<float> quantiles(int column, std::initializer_list<float> shares) const;

    std::vector<Patch> patches_;
    /// How many low-frequency coefficients lie below each of a few sizes, off the grid and on it.
    Eigen::Array<float, 2, kBins> small_ = Eigen::Array<float, 2, kBins>::Zero();
    int flat_ = 0;
};

/// A small network on those statistics. It gives the odds of clean input and of each kind of noise, the σ
/// for each kind, and the share of photon noise. Each layer has a row for each input, then one of biases.
struct NoiseEstimator {
    static constexpr int kOutputs = 2 + 2 * kNoiseKinds;
    std::vector<Matrix> layers;

    /// The input of each layer, and then the output.
    std::vector<Matrix> activations(Matrix features) const;
    Noise operator()(const NoiseStatistics& statistics) const;
};

}  // namespace sparsesr
