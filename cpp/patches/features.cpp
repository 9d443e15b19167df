#include "patches/features.h"

namespace sparsesr {

Gradients::Gradients(const Plane& padded, Rect region)
    : region_(region), values_(std::size_t(region.area()) * kFilters) {
    const std::ptrdiff_t down = padded.stride();
    const int width = region.width();
    for (int y = 0; y < region.height(); ++y) {
        const float* __restrict const pixel = padded.at(region.y.begin + y, region.x.begin);
        float* __restrict const out = &values_[std::ptrdiff_t(y) * width * kFilters];
        for (std::ptrdiff_t x = 0; x < width; ++x) {
            out[kFilters * x] = pixel[x + 1] - pixel[x - 1];
            out[kFilters * x + 1] = pixel[x + down] - pixel[x - down];
            out[kFilters * x + 2] = (pixel[x + 2] - pixel[x]) + (pixel[x - 2] - pixel[x]);
            out[kFilters * x + 3] = (pixel[x + 2 * down] - pixel[x]) + (pixel[x - 2 * down] - pixel[x]);
        }
    }
}

}  // namespace sparsesr
