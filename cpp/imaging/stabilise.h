#pragma once

#include "core/plane.h"
#include "imaging/noise.h"

namespace sparsesr {

/// The generalised Anscombe transform. Where the variance at brightness b is σ²·u, with
/// u = 1 − photon + photon·b / mean, it is σ² everywhere after b → √u · 2·mean / photon.
/// Near black, where u would vanish, the curve goes on as a straight line.
class Stabiliser {
public:
    explicit Stabiliser(Noise noise)
        : photon_(noise.photon), slope_(noise.photon / noise.mean), sigma_(noise.sigma) {}

    void apply(Plane& plane) const {
        if (photon_ == 0) return;
        const auto u = 1 - photon_ + slope_ * plane.pixels();
        plane.pixels() =
            (u.max(kKnee * kKnee).sqrt() + (u - kKnee * kKnee).min(0.f) / (2 * kKnee)) * (2 / slope_);
    }

    /// For a denoised plane. The mean of roots is below the root of the mean, and the last term makes up for
    /// it.
    void undo(Plane& plane) const {
        if (photon_ == 0) return;
        const auto root = plane.pixels() * (slope_ / 2);
        const auto u = root.max(kKnee).square() + 2 * kKnee * (root - kKnee).min(0.f);
        plane.pixels() =
            (u - 1 + photon_) / slope_ + sigma_ * sigma_ * slope_ / 4 * (root / kKnee - 1).max(0.f).min(1.f);
    }

private:
    static constexpr float kKnee = 0.2f;
    float photon_, slope_, sigma_;
};

}  // namespace sparsesr
