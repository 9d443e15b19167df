#include "patches/orientation.h"

#include <array>
#include <numbers>
#include <vector>

namespace sparsesr {
namespace {

/// Finds the sector of the leading eigenvector of [xx, xy; xy, yy], by the borders that twice its angle
/// passes.
class Sectors {
public:
    explicit Sectors(int count) : count_(float(count)) {
        for (int border = 0; 2 * border + 1 < count; ++border) {
            const double angle = (2 * border + 1) * std::numbers::pi / count;
            borders_.push_back({float(std::cos(angle)), float(std::sin(angle))});
        }
    }

    SPARSESR_INLINE Vec operator()(Vec xx, Vec yy, Vec xy) const {
        const Vec along = xx - yy, across = abs(xy + xy);
        Vec passed = 0.f;
        for (const auto [cosine, sine] : borders_) passed += if_less(along * sine, across * cosine, 1.f, 0.f);
        return if_less(xy, 0.f, if_less(0.f, passed, count_ - passed, 0.f), passed);
    }

private:
    float count_;
    std::vector<std::array<float, 2>> borders_;
};

/// Three sums down each column that a row of squares covers. `terms(x, row)` gives what a row adds.
class ColumnSums {
public:
    template <class Terms>
    ColumnSums(Span xs, int side, Terms terms)
        : stride_(round_up(xs.size() + side, kLanes) + kLanes), sums_(Buffer<float>::zeros(3 * stride_)) {
        for (int x = 0; x < xs.size() + side - 1; x += kLanes) {
            std::array<Vec, 3> total = terms(xs.begin + x, 0);
            for (int row = 1; row < side; ++row) {
                const std::array<Vec, 3> more = terms(xs.begin + x, row);
                for (int i = 0; i < 3; ++i) total[i] += more[i];
            }
            for (int i = 0; i < 3; ++i) total[i].store(&sums_[i * stride_ + x]);
        }
    }
    SPARSESR_INLINE Vec operator()(int which, int column) const {
        return Vec::load(&sums_[which * stride_ + column]);
    }

private:
    std::ptrdiff_t stride_;
    Buffer<float> sums_;
};

}  // namespace

Labels direction_classes(const Plane& plane, int y, Span xs, int side, int count) {
    const std::ptrdiff_t down = plane.stride();
    const ColumnSums columns(xs, side, [&](int x, int row) {
        const float* pixel = plane.at(y + row, x);
        const Vec along = Vec::load(pixel + 1) - Vec::load(pixel - 1),
                  across = Vec::load(pixel + down) - Vec::load(pixel - down);
        return std::array{along * along, across * across, along * across};
    });
    const Sectors sector(count);
    Labels labels(round_up(xs.size(), kLanes));
    for (int x = 0; x < xs.size(); x += kLanes) {
        Vec xx = 0.f, yy = 0.f, xy = 0.f;
        for (int i = x; i < x + side; ++i) {
            xx += columns(0, i);
            yy += columns(1, i);
            xy += columns(2, i);
        }
        sector(xx, yy, xy).store(&labels[x]);
    }
    return labels;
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

Labels edge_classes(const Plane& edges, int y, Span xs, int side) {
    constexpr float kLeastElongation = 0.3f;
    const ColumnSums columns(xs, side, [&](int x, int row) {
        const Vec edge = Vec::load(edges.at(y + row, x));
        return std::array{edge, edge * float(row), edge * float(row * row)};
    });
    const Sectors sector(kNoDirection);
    Labels labels(round_up(xs.size(), kLanes));
    for (int x = 0; x < xs.size(); x += kLanes) {
        Vec n = 0.f, sum_x = 0.f, sum_y = 0.f, sum_xx = 0.f, sum_yy = 0.f, sum_xy = 0.f;
        for (int i = 0; i < side; ++i) {
            const Vec pixels = columns(0, x + i), rows = columns(1, x + i), column = float(i);
            n += pixels;
            sum_x = mul_add(pixels, column, sum_x);
            sum_xx = mul_add(pixels, column * column, sum_xx);
            sum_y += rows;
            sum_xy = mul_add(rows, column, sum_xy);
            sum_yy += columns(2, x + i);
        }
        const Vec xx = n * sum_xx - sum_x * sum_x, yy = n * sum_yy - sum_y * sum_y,
                  xy = sum_x * sum_y - n * sum_xy;
        const Vec elongation = sqrt((xx - yy) * (xx - yy) + 4.f * xy * xy), none = float(kNoDirection);
        if_less(n, 3.f, none, if_less(elongation, kLeastElongation * (xx + yy), none, sector(xx, yy, xy)))
            .store(&labels[x]);
    }
    return labels;
}

}  // namespace sparsesr
