#include "imaging/holes.h"

#include <limits>

namespace sparsesr {

void fill_holes(Plane& plane) {
    // Pixels in the queue, and a frame around the plane, are infinite: neither known nor to be queued.
    constexpr float kTaken = std::numeric_limits<float>::infinity();
    const Plane framed(plane.rect().grown(1));
    framed.pixels() = kTaken;
    framed.pixels(plane.rect()) = plane.pixels();
    const std::ptrdiff_t down = framed.stride();
    const std::ptrdiff_t neighbours[] = {-down - 1, -down, -down + 1, -1, 1, down - 1, down, down + 1};

    std::vector<float*> rim, next;
    for (int y = 1; y <= plane.height(); ++y) {
        for (float *pixel = framed.row(y) + 1, *end = pixel + plane.width(); pixel < end; ++pixel) {
            const auto is_known = [&](std::ptrdiff_t offset) { return std::isfinite(pixel[offset]); };
            if (!std::isnan(*pixel) || std::none_of(neighbours, neighbours + 8, is_known)) continue;
            *pixel = kTaken;
            rim.push_back(pixel);
        }
    }
    for (std::vector<float> means; !rim.empty(); rim.swap(next)) {
        means.clear();
        next.clear();
        for (float* pixel : rim) {
            float total = 0, count = 0;
            for (const std::ptrdiff_t offset : neighbours) {
                if (std::isfinite(pixel[offset])) {
                    total += pixel[offset];
                    ++count;
                } else if (std::isnan(pixel[offset])) {
                    pixel[offset] = kTaken;
                    next.push_back(pixel + offset);
                }
            }
            means.push_back(total / count);
        }
        for (std::size_t i = 0; i < rim.size(); ++i) *rim[i] = means[i];
    }
    const auto filled = framed.pixels(plane.rect());
    plane.pixels() = filled.isNaN().select(0.f, filled);
}

}  // namespace sparsesr
