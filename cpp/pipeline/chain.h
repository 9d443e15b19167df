#pragma once

#include <optional>

#include "pipeline/stages.h"

namespace sparsesr {

/// All that happens to one plane: denoise → (base → detail, for each pass) → resample → constraint.
struct Chain {
    struct Pass {
        int scale;
        const Detail* detail;
    };
    struct Constraint {
        Kernel blur;
        /// c, for a camera whose AAᵀ passes a constant unchanged.
        float weight;
    };

    /// The whole input and output.
    Rect from, to;
    Conditions conditions;
    Denoiser denoise;
    Base base;
    std::vector<Pass> passes;
    std::optional<Constraint> constraint;

    /// The input that a region of the output depends on.
    Rect source_of(Rect target) const { return regions_for(target).source; }
    /// `low` must cover source_of(target).
    Plane operator()(Plane low, Rect target) const;

private:
    struct Regions {
        Rect source, denoised, observed, initial;
        /// The input of each pass, and then the output of the last.
        std::vector<Rect> passes;
    };
    Regions regions_for(Rect target) const;
    /// The whole image after this many passes.
    Rect whole_after(std::size_t count) const;
    Resize last_resize() const { return {whole_after(passes.size()), to, base.interpolation()}; }
};

}  // namespace sparsesr
