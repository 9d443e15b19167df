#pragma once

#include <algorithm>
#include <vector>

namespace sparsesr {

/// The pixels begin ≤ i < end along one axis.
struct Span {
    int begin = 0, end = 0;

    int size() const { return end - begin; }
    bool contains(int i) const { return begin <= i && i < end; }
    int clamp(int i) const { return std::clamp(i, begin, end - 1); }
    Span grown(int margin) const { return {begin - margin, end + margin}; }
    Span moved(int by) const { return {begin + by, end + by}; }
    Span within(Span limit) const { return {std::max(begin, limit.begin), std::min(end, limit.end)}; }
    Span times(int scale) const { return {begin * scale, end * scale}; }
    /// The coarse pixels that cover a span which starts at or after 0.
    Span over(int scale) const { return {begin / scale, (end + scale - 1) / scale}; }
    Span joined(Span other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
    bool operator==(const Span&) const = default;
};

/// A region, in the coordinates of the whole image.
struct Rect {
    Span y, x;

    static Rect of_size(int height, int width) { return {{0, height}, {0, width}}; }
    int height() const { return y.size(); }
    int width() const { return x.size(); }
    double area() const { return double(height()) * width(); }
    Rect grown(int margin) const { return {y.grown(margin), x.grown(margin)}; }
    Rect moved(int down, int along) const { return {y.moved(down), x.moved(along)}; }
    Rect within(Rect limit) const { return {y.within(limit.y), x.within(limit.x)}; }
    Rect times(int scale) const { return {y.times(scale), x.times(scale)}; }
    Rect over(int scale) const { return {y.over(scale), x.over(scale)}; }
    Rect joined(Rect other) const { return {y.joined(other.y), x.joined(other.x)}; }
    bool operator==(const Rect&) const = default;
};

/// Nearly equal parts of `whole`, cut at multiples of `step` from its start.
inline std::vector<Span> split(Span whole, int parts, int step = 1) {
    const long long steps = (whole.size() + step - 1) / step;
    std::vector<Span> spans;
    for (long long part = 0; part < parts; ++part) {
        const Span span{whole.begin + int(steps * part / parts) * step,
                        std::min(whole.end, whole.begin + int(steps * (part + 1) / parts) * step)};
        if (span.size() > 0) spans.push_back(span);
    }
    return spans;
}

inline std::vector<Rect> grid(const std::vector<Span>& rows, const std::vector<Span>& columns) {
    std::vector<Rect> tiles;
    for (const Span y : rows)
        for (const Span x : columns) tiles.push_back({y, x});
    return tiles;
}

/// Nearly equal tiles of at most height × width.
inline std::vector<Rect> tiles_of(Rect whole, int height, int width) {
    return grid(split(whole.y, (whole.height() + height - 1) / height),
                split(whole.x, (whole.width() + width - 1) / width));
}

}  // namespace sparsesr
