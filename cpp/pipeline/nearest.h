#pragma once

#include "pipeline/samples.h"

namespace sparsesr {

/// Copies to each pixel of the output the very bytes under its centre. The images are of one type.
struct NearestCopy {
    const ImageView &source, &output;
    /// The whole input and output.
    Rect from, to;

    /// With `holes`, only where that plane of the input is NaN.
    void operator()(int page, Span bands, Rect target, const Plane* holes = nullptr) const;
};

}  // namespace sparsesr
