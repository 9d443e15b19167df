#include "imaging/sites.h"

#include <cstdint>

namespace sparsesr {

std::vector<Site> Places::sample(long long wanted) const {
    const long long rows = along(rect.y), columns = along(rect.x), all = count(),
                    taken = std::min(wanted, all);
    std::vector<Site> chosen;
    chosen.reserve(taken);
    for (long long i = 0; i < taken; ++i) {
        // One from each equal run of places; the golden ratio keeps them from lining up.
        const long long first = all * i / taken, run = all * (i + 1) / taken - first;
        const long long place =
            first + (long long)(double(run) * double(std::uint32_t(i * 2654435769)) * 0x1p-32);
        const int y = rect.y.begin + int(place / columns % rows) * 8,
                  x = rect.x.begin + int(place % columns) * 8;
        chosen.push_back({int(place / columns / rows), Rect::of_size(side, side).moved(y, x)});
    }
    return chosen;
}

}  // namespace sparsesr
