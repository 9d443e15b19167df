#pragma once

#include "core/plane.h"

namespace sparsesr {

/// BT.601's weights.
inline constexpr float kLumaRed = 0.299f, kLumaGreen = 0.587f, kLumaBlue = 0.114f;

/// In place, from R, G, B to R − Y, Y, B − Y. Grey has exactly no chroma.
inline void split_luma(Plane& red, Plane& green, Plane& blue) {
    green.pixels() +=
        kLumaRed * (red.pixels() - green.pixels()) + kLumaBlue * (blue.pixels() - green.pixels());
    red.pixels() -= green.pixels();
    blue.pixels() -= green.pixels();
}

inline void merge_luma(Plane& red, Plane& green, Plane& blue) {
    for (int y = 0, width = green.width(); y < green.height(); ++y) {
        float *r = red.row(y), *g = green.row(y), *b = blue.row(y);
        for (int x = 0; x < width; x += kLanes) {
            const Vec luma = Vec::load(g + x), redness = Vec::load(r + x), blueness = Vec::load(b + x);
            (luma + redness).store(r + x);
            (luma + blueness).store(b + x);
            mul_add(redness, -kLumaRed / kLumaGreen, mul_add(blueness, -kLumaBlue / kLumaGreen, luma))
                .store(g + x);
        }
    }
}

}  // namespace sparsesr
