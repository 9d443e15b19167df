#pragma once

#include "pipeline/chain.h"
#include "pipeline/source.h"

namespace sparsesr {

/// How an image is enlarged: a chain for each band. With colour, green's chain takes the luma, and those of
/// red and blue take their differences from it.
struct Plan {
    std::vector<Chain> chains;

    /// The input that a region of the output depends on.
    Rect source_of(Rect target) const;
};

/// The tile driver: fills `output`, which may be any region of the whole result, from a source that covers
/// plan.source_of it. The tiles depend on the plan alone, so threads never change a result.
void render(const Plan& plan, const Source& source, const ImageView& output);

}  // namespace sparsesr
