#include "pipeline/source.h"

namespace sparsesr {

std::vector<std::vector<int>> Source::groups() const {
    std::vector<std::vector<int>> all;
    if (colour != independent) all.push_back(colour == rgb ? std::vector{0, 1, 2} : std::vector{2, 1, 0});
    for (int band = colour == independent ? 0 : 3; band < image.bands; ++band) all.push_back({band});
    return all;
}

Plane Source::load_band(int page, int band, Rect rect) const {
    Plane plane = load({image, page, band}, rect, levels[band], is_alpha(band) ? std::nullopt : nodata);
    if (mask)
        plane.pixels() = (load({*mask, page, band}, rect, {}, {}).pixels() > 0).select(kHole, plane.pixels());
    return plane;
}

void Source::hide_transparent(int page, Plane& plane) const {
    if (!has_alpha) return;
    const Plane alpha = load({image, page, image.bands - 1}, plane.rect(), {}, {});
    for (int y = 0; y < plane.height(); ++y)
        for (int x = 0; x < plane.width(); x += kLanes)
            if_less(0.f, Vec::load(alpha.row(y) + x), Vec::load(plane.row(y) + x), kHole)
                .store(plane.row(y) + x);
}

}  // namespace sparsesr
