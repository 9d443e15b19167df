#pragma once

#include "core/geometry.h"

namespace sparsesr {

struct Site {
    int page;
    Rect rect;
};

/// The squares of one size in a stack, whose corners lie every 8 pixels from that of `rect`.
struct Places {
    int pages;
    Rect rect;
    int side;

    long long count() const { return pages * along(rect.y) * along(rect.x); }
    /// As many as are wanted, or all, spread evenly and in reading order.
    std::vector<Site> sample(long long wanted) const;

private:
    long long along(Span span) const { return span.size() < side ? 0 : (span.size() - side) / 8 + 1; }
};

}  // namespace sparsesr
