#include "patches/orientation.h"

#include <numbers>

namespace sparsesr {
namespace {

/// The sector of the leading eigenvector of [xx, xy; xy, yy].
int sector(float xx, float yy, float xy, int count) {
    const float turns = std::atan2(2 * xy, xx - yy) / (2 * std::numbers::pi_v<float>);
    return std::isnan(turns) ? 0 : int(turns * float(count) + float(count) + 0.5f) % count;
}

}  // namespace

int direction_class(const Gradients& gradients, int y, int x, int side, int count) {
    float xx = 0, yy = 0, xy = 0;
    for (int row = 0; row < side; ++row) {
        const float* gradient = gradients.at(y + row, x);
        for (int i = 0; i < side; ++i, gradient += Gradients::kFilters) {
            xx += gradient[0] * gradient[0];
            yy += gradient[1] * gradient[1];
            xy += gradient[0] * gradient[1];
        }
    }
    return sector(xx, yy, xy, count);
}

Plane edge_map(const Plane& plane, Rect region, float threshold) {
    const Rect wider = region.grown(1);
    const Plane padded = plane.window(region.grown(kEdgeReach)), strength(wider), lean(wider);
    const std::ptrdiff_t down = padded.stride();
    for (int y = wider.y.begin; y < wider.y.end; ++y) {
        const float* row = padded.at(y, wider.x.begin);
        for (int x = 0; x < wider.width(); x += kLanes) {
            const auto at = [&](std::ptrdiff_t offset) { return Vec::load(row + x + offset); };
            const Vec falling = at(down + 1) - at(-down - 1), rising = at(-down + 1) - at(down - 1);
            const Vec along = mul_add(2.f, at(1) - at(-1), falling + rising),
                      across = mul_add(2.f, at(down) - at(-down), falling - rising);
            mul_add(along, along, across * across).store(strength.at(y, wider.x.begin + x));
            (abs(along) - abs(across)).store(lean.at(y, wider.x.begin + x));
        }
    }
    Plane edges(region);
    for (int y = region.y.begin; y < region.y.end; ++y) {
        for (int x = region.x.begin; x < region.x.end; x += kLanes) {
            const auto at = [&](std::ptrdiff_t offset) { return Vec::load(strength.at(y, x) + offset); };
            const Vec tilt = Vec::load(lean.at(y, x));
            const Vec before = if_less(tilt, 0.f, at(-strength.stride()), at(-1)),
                      after = if_less(tilt, 0.f, at(strength.stride()), at(1));
            if_less(at(0), before, 0.f, if_less(max(after, 64 * threshold * threshold), at(0), 1.f, 0.f))
                .store(edges.at(y, x));
        }
    }
    return edges;
}

int edge_class(const Plane& edges, int y, int x, int side) {
    constexpr float kLeastElongation = 0.3f;
    Vec count = 0.f, sum_x = 0.f, sum_y = 0.f, sum_xx = 0.f, sum_yy = 0.f, sum_xy = 0.f;
    for (int first = 0; first < side; first += kLanes) {
        const Vec column = Vec::ramp() + float(first);
        Vec pixels = 0.f, rows = 0.f, squares = 0.f;
        for (int row = 0; row < side; ++row) {
            const Vec edge = if_less(column, float(side), Vec::load(edges.at(y + row, x + first)), 0.f);
            pixels += edge;
            rows = mul_add(edge, float(row), rows);
            squares = mul_add(edge, float(row * row), squares);
        }
        count += pixels;
        sum_x += pixels * column;
        sum_y += rows;
        sum_xx += pixels * column * column;
        sum_yy += squares;
        sum_xy += rows * column;
    }
    const float n = sum(count), sx = sum(sum_x), sy = sum(sum_y);
    const float xx = n * sum(sum_xx) - sx * sx, yy = n * sum(sum_yy) - sy * sy,
                xy = n * sum(sum_xy) - sx * sy;
    if (n < 3 || std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy) < kLeastElongation * (xx + yy))
        return kNoDirection;
    return sector(xx, yy, -xy, kNoDirection);
}

}  // namespace sparsesr
