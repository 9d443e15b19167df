#pragma once

#include "core/plane.h"
#include "imaging/sites.h"

namespace sparsesr {

/// What tells noise from texture, in small patches of an image: the energy of 8 × 8 DCT bands, on the grid of
/// JPEG's blocks and off it; and the direction and skew that textures have and noise lacks.
class NoiseStatistics {
public:
    /// A patch holds a block on the grid at its corner, and another 4 pixels further in.
    static constexpr int kSide = 12, kMostPatches = 768, kFeatures = 140, kPatchFeatures = 24;

    /// Where to take patches: on the grid that starts at the corner of `rect`.
    static std::vector<Site> sites(int pages, Rect rect);

    /// Patches with holes are ignored, and flat ones only counted.
    void add(const float* corner, std::ptrdiff_t stride);
    /// With fewer patches, the image counts as clean.
    bool is_enough() const { return patches_.size() >= 4; }

    struct Summary {
        /// The logarithm of a typical fine-scale amplitude; the features are relative to it.
        float level;
        /// The brightness of nearly the darkest patch, and the mean.
        float dark, mean;
        RowVector features;
        /// A row for each patch.
        Matrix patches;
    };
    Summary summary() const;

private:
    static constexpr int kBands = 6, kBins = 6, kPaddedBins = 8;
    struct Patch {
        /// Logarithms of the bands' amplitudes, off the grid and then on it; of the lowest curved waves'; of
        /// the ratio of horizontal to vertical detail; and of how few coefficients hold it. Then the moments
        /// of shape_of(), the brightness, and room for summary() to relate it to the darkest patch.
        Eigen::Array<float, kPatchFeatures, 1, Eigen::DontAlign> values;
    };
    static constexpr int kCurved = 2 * kBands, kLean = kCurved + 1, kPeak = kLean + 1, kShape = kPeak + 1,
                         kBrightness = kPatchFeatures - 2;

    std::vector<float> quantiles(int column, std::initializer_list<float> shares) const;

    std::vector<Patch> patches_;
    /// How many low-frequency coefficients lie below each of a few sizes, off the grid and on it.
    int small_[2][kPaddedBins] = {};
    int flat_ = 0;
    /// The sums of each patch's share of pixels that equal the next, and of its fourth power.
    float repeats_ = 0, many_repeats_ = 0;
};

}  // namespace sparsesr
