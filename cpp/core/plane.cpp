#include "core/plane.h"

#include <cstdlib>

namespace sparsesr {
namespace {

int mirror(Span span, int i) {
    if (span.size() == 1) return span.begin;
    const int period = 2 * span.size() - 2, phase = std::abs(i - span.begin) % period;
    return span.begin + std::min(phase, period - phase);
}

template <class Fold>
Plane extend(const Plane& plane, Rect rect, Fold fold) {
    Plane result(rect);
    const Span have = plane.rect().x;
    const int first = std::clamp(have.begin, rect.x.begin, rect.x.end);
    const int last = std::clamp(have.end, first, rect.x.end);
    for (int y = rect.y.begin; y < rect.y.end; ++y) {
        const int source = fold(plane.rect().y, y);
        for (int x = rect.x.begin; x < first; ++x) *result.at(y, x) = *plane.at(source, fold(have, x));
        if (first < last) std::copy_n(plane.at(source, first), last - first, result.at(y, first));
        for (int x = last; x < rect.x.end; ++x) *result.at(y, x) = *plane.at(source, fold(have, x));
        Vec(0.f).store(result.at(y, rect.x.end));
    }
    return result;
}

}  // namespace

Plane Plane::zeros(Rect rect) {
    Plane plane(rect);
    std::fill_n(plane.row(0), plane.stride() * plane.height(), 0.f);
    return plane;
}

Plane Plane::from(ConstRows pixels, int border) {
    const Rect inner = Rect::of_size(int(pixels.rows()), int(pixels.cols()));
    Plane plane(inner.grown(border));
    for (int y = -border; y < inner.y.end + border; ++y) {
        const float* row = pixels.row(inner.y.clamp(y)).data();
        float* const middle = std::fill_n(plane.at(y, -border), border, row[0]);
        std::fill_n(std::copy_n(row, inner.width(), middle), border, row[inner.width() - 1]);
    }
    return plane;
}

Plane Plane::window(Rect rect) const {
    return extend(*this, rect, [](Span span, int i) { return span.clamp(i); });
}

Plane Plane::mirrored(Rect rect) const { return extend(*this, rect, mirror); }

}  // namespace sparsesr
