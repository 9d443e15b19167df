#include "pipeline/driver.h"

#include "core/parallel.h"
#include "imaging/colour.h"
#include "imaging/holes.h"
#include "pipeline/nearest.h"

namespace sparsesr {
namespace {

/// Holes are filled from this much further out, so that neighbouring tiles fill them alike.
constexpr int kFillReach = 12;

bool only_interpolates(const Chain& chain) {
    return chain.passes.empty() && chain.denoise.kind == Denoiser::none && !chain.constraint;
}

bool only_interpolates(const Plan& plan) {
    return std::all_of(plan.chains.begin(), plan.chains.end(),
                       [](const Chain& chain) { return only_interpolates(chain); });
}

bool copies_samples(const Chain& chain) {
    return only_interpolates(chain) && (chain.from == chain.to || chain.base.kind == Base::nearest);
}

std::vector<Rect> output_tiles(const Plan& plan, Rect output) {
    const Chain& first = plan.chains[0];
    int most_scale = 1, width = kWidestTile;
    for (const Chain& chain : plan.chains) {
        int scale = 1;
        for (const Chain::Pass& pass : chain.passes) {
            scale *= pass.scale;
            if (pass.detail) width = std::min(width, pass.detail->tile_width());
        }
        most_scale = std::max(most_scale, scale);
    }
    // Sides in input pixels, and at most in pixels of the largest plane on the way.
    const auto side = [&](int input, int most, int from, int to) {
        const double ratio = double(to) / from;
        return std::max(1, int(ratio * std::min<double>(input, most / std::max<double>(ratio, most_scale))));
    };
    if (std::all_of(plan.chains.begin(), plan.chains.end(), copies_samples))
        return tiles_of(output, 512, 4096);
    // Interpolation has no halo to speak of, and does best in tiles that stay in the cache.
    const bool is_light = only_interpolates(plan);
    return tiles_of(output,
                    side(is_light ? 96 : 288, is_light ? 160 : 640, first.from.height(), first.to.height()),
                    side(width, is_light ? 640 : 1344, first.from.width(), first.to.width()));
}

void render_group(const Plan& plan, const Source& source, const ImageView& output, int page,
                  const std::vector<int>& bands, Rect tile) {
    const Chain& first = plan.chains[bands[0]];
    const int lowest = std::min(bands.front(), bands.back());
    const NearestCopy copy{source.image, output, first.from, first.to};
    if (std::all_of(bands.begin(), bands.end(),
                    [&](int band) { return copies_samples(plan.chains[band]); })) {
        return copy(page, {lowest, lowest + int(bands.size())}, tile);
    }

    Rect region = first.source_of(tile);
    for (const int band : bands) region = region.joined(plan.chains[band].source_of(tile));
    std::vector<Plane> planes, holes(bands.size());
    for (const int band : bands) {
        const auto load = [&](Rect rect) {
            Plane plane = source.load_band(page, band, rect);
            if (source.may_have_holes() && has_holes(plane)) holes[planes.size()] = plane.copy();
            if (!source.is_alpha(band)) source.hide_transparent(page, plane);
            return plane;
        };
        Plane plane = load(region);
        if (source.may_have_holes() && has_holes(plane)) {
            plane = load(region.grown(kFillReach).within(source.image.rect));
            fill_holes(plane);
            plane.crop(region);
        }
        planes.push_back(std::move(plane));
    }

    const bool mixes = bands.size() == 3 && !only_interpolates(plan);
    if (mixes) split_luma(planes[0], planes[1], planes[2]);
    for (std::size_t i = 0; i < bands.size(); ++i)
        planes[i] = plan.chains[bands[i]](std::move(planes[i]), tile);
    if (mixes) merge_luma(planes[0], planes[1], planes[2]);

    const bool is_alpha = source.is_alpha(bands[0]);
    if (is_alpha) planes[0].pixels() = planes[0].pixels().max(0.f).min(1.f);
    if (bands[0] != lowest) std::reverse(planes.begin(), planes.end());
    store(planes, {output, page, lowest}, &source.levels[lowest], is_alpha ? std::nullopt : source.nodata);
    for (std::size_t i = 0; i < bands.size(); ++i)
        if (!holes[i].empty()) copy(page, {bands[i], bands[i] + 1}, tile, &holes[i]);
}

}  // namespace

Rect Plan::source_of(Rect target) const {
    Rect region = chains[0].source_of(target);
    for (const Chain& chain : chains) region = region.joined(chain.source_of(target));
    return region.grown(kFillReach).within(chains[0].from);
}

void render(const Plan& plan, const Source& source, const ImageView& output) {
    const std::vector<Rect> tiles = output_tiles(plan, output.rect);
    const std::vector<std::vector<int>> groups = source.groups();
    const std::size_t each_group = tiles.size() * output.pages.size();
    parallel_for(groups.size() * each_group, [&](std::size_t index) {
        const int page = int(index % each_group / tiles.size());
        render_group(plan, source, output, page, groups[index / each_group], tiles[index % tiles.size()]);
    });
}

}  // namespace sparsesr
