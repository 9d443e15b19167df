#pragma once

#include "imaging/resample.h"
#include "pipeline/detail.h"
#include "restore/nl_means.h"

namespace sparsesr {

/// The first stage. Values span 0..1 here and in all later ones.
struct Denoiser {
    enum Kind {
        none,
        nlm,
        /// For chroma: halve the plane, enlarge it again through `detail`, and put back what the halving
        /// lost wherever that stands out of the noise. It costs a quarter of a full pass.
        halved,
    };
    Kind kind = none;
    /// With σr² = strength · σ^power, in levels of 255.
    int patch = 0, search = 0;
    float strength = 0, power = 0, geometric_width = 0;
    const Detail* detail = nullptr;

    int reach() const;
    Plane operator()(Plane noisy, Rect target, Conditions conditions) const;

private:
    NlmSettings nlm_settings(float sigma) const;
};

/// The second stage: the enlargement that detail is added to.
struct Base {
    enum Kind { bicubic, bilinear, nearest, tv, means };
    Kind kind = bicubic;
    Kernel blur;
    /// λ = max(tv_weight, tv_per_sigma · σ)
    float tv_weight = 0, tv_per_sigma = 0;
    int tv_iterations = 0;
    PatchGrid grid{1, 1};

    Kernel interpolation() const {
        return {kind == bilinear ? Kernel::bilinear : kind == nearest ? Kernel::nearest : Kernel::bicubic};
    }
    int reach() const;
    /// `whole` is the image that `low` is part of.
    Plane operator()(const Plane& low, Rect whole, int scale, Rect target, float sigma) const;
};

}  // namespace sparsesr
