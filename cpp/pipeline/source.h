#pragma once

#include "pipeline/samples.h"

namespace sparsesr {

/// An input image with what its bands mean.
struct Source {
    enum Colour { independent, rgb, bgr };

    ImageView image;
    /// Of the same shape; non-zero marks a hole.
    std::optional<ImageView> mask;
    Colour colour;
    /// The last band is opacity.
    bool has_alpha;
    std::optional<double> nodata;
    std::vector<Levels> levels;

    /// Bands that are processed together: red, green and blue, or one on its own.
    std::vector<std::vector<int>> groups() const;
    bool is_alpha(int band) const { return has_alpha && band == image.bands - 1; }
    bool may_have_holes() const { return image.is_float() || nodata || mask || has_alpha; }

    /// A band in 0..1, with NaN for its own holes.
    Plane load_band(int page, int band, Rect rect) const;
    /// Makes holes of the pixels that are fully transparent.
    void hide_transparent(int page, Plane& plane) const;
};

}  // namespace sparsesr
