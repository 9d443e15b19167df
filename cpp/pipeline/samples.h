#pragma once

#include <limits>
#include <optional>
#include <span>

#include "core/plane.h"

namespace sparsesr {

inline constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

/// The caller's array, of any type, byte order, alignment and strides.
struct ImageView {
    enum Type { boolean, u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64 };

    char* data;
    Type type;
    bool is_swapped;
    /// Where it lies in the whole image.
    Rect rect;
    int bands;
    /// Offsets and strides are in bytes.
    std::vector<std::ptrdiff_t> pages;
    std::ptrdiff_t y_stride, x_stride, band_stride;

    char* at(int page, int y, int x, int band) const {
        return data + pages[page] + (y - rect.y.begin) * y_stride + (x - rect.x.begin) * x_stride +
               band * band_stride;
    }
    int sample_bytes() const {
        constexpr int kByType[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8};
        return kByType[type];
    }
    bool is_float() const { return type >= f16; }
};

/// How a band's samples map to 0..1: (sample − offset) / span.
struct Levels {
    double offset = 0, span = 1;
};

/// One band of one page.
struct Band {
    const ImageView& image;
    int page, index;
};

/// Samples that are not finite, or that equal `nodata`, come out as NaN.
Plane load(Band band, Rect rect, Levels levels, std::optional<double> nodata);

/// Writes consecutive bands, each with its levels.
/// Integers round and saturate, floats stay finite, and no sample becomes `nodata`.
void store(std::span<const Plane> planes, Band first, const Levels* levels, std::optional<double> nodata);

/// Black and white: the extremes that a whole 2 × 2 block reaches, so that hot and dead pixels do not
/// count. Where that leaves no span, single pixels count; a constant image has none.
Levels measure_levels(const ImageView& image, int band, std::optional<double> nodata);

}  // namespace sparsesr
