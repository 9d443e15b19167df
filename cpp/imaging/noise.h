#pragma once

namespace sparsesr {

enum class NoiseKind {
    white,
    /// Grain that is correlated between neighbours, or that grows with brightness.
    camera,
    /// Quantisation in 8 × 8 blocks; see kJpegSigma.
    jpeg,
};
inline constexpr int kNoiseKinds = 3;

/// The noise of a plane whose values span 0..1.
struct Noise {
    float sigma = 0;
    NoiseKind kind = NoiseKind::white;
    /// The share of the variance that is in proportion to the brightness, whose mean is given.
    float photon = 0, mean = 1;
};

/// The σ that stands for JPEG quality 50. It grows with the root of the quantisation step.
inline constexpr float kJpegSigma = 8.f / 255;

}  // namespace sparsesr
