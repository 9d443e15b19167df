#include "patches/features.h"

namespace sparsesr {

Gradients::Gradients(const Plane& plane, Rect region)
    : region_(region), values_(std::size_t(region.area()) * kFilters) {
    const Plane padded = plane.window(region.grown(kReach));
    const std::ptrdiff_t down = padded.stride();
    float* out = values_.data();
    for (int y = region.y.begin; y < region.y.end; ++y) {
        const float* pixel = padded.at(y, region.x.begin);
        for (int x = 0; x < region.width(); ++x, ++pixel) {
            *out++ = pixel[1] - pixel[-1];
            *out++ = pixel[down] - pixel[-down];
            *out++ = (pixel[2] - pixel[0]) + (pixel[-2] - pixel[0]);
            *out++ = (pixel[2 * down] - pixel[0]) + (pixel[-2 * down] - pixel[0]);
        }
    }
}

}  // namespace sparsesr
