#pragma once

namespace sparsesr {

enum class NoiseKind {
    /// Independent from pixel to pixel, or nearly so.
    white,
    /// The coarse, uneven grain of a developed photograph.
    camera,
    /// Quantisation in 8 × 8 blocks; see kJpegSigma.
    jpeg,
};
inline constexpr int kNoiseKinds = 3;

/// The noise of a plane whose values span 0..1.
struct Noise {
    float sigma = 0;
    NoiseKind kind = NoiseKind::white;
    /// σ holds at the brightness `mean`. A black level above 0 can take `photon` past 1.
    float photon = 0, mean = 1;

    /// The variance at a brightness, over σ².
    float variance_share(float brightness) const { return 1 - photon + photon * brightness / mean; }
};

/// The σ that stands for JPEG quality 50. It grows with the root of the quantisation step.
inline constexpr float kJpegSigma = 8.f / 255;

/// Below this share of a compression's σ, an image is restored better as a mere JPEG than as noisy.
inline float faintest_beside_jpeg(NoiseKind kind) { return kind == NoiseKind::white ? 0.7f : 0.3f; }

}  // namespace sparsesr
