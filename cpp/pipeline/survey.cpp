#include "pipeline/survey.h"

#include "core/parallel.h"
#include "imaging/colour.h"
#include "imaging/jpeg_grid.h"

namespace sparsesr {
namespace {

/// The standard deviation of a patch's 2 × 2 means.
float deviation_at_half_size(const Plane::Pixels& patch) {
    constexpr int kHalf = NoiseStatistics::kSide / 2;
    Eigen::Array<float, kHalf, kHalf> means;
    for (int y = 0; y < kHalf; ++y)
        for (int x = 0; x < kHalf; ++x) means(y, x) = patch.block<2, 2>(2 * y, 2 * x).mean();
    return std::sqrt((means - means.mean()).square().mean());
}

bool are_apart(const Site& one, const Site& next) {
    return one.page != next.page || one.rect.y != next.rect.y || next.rect.x.begin - one.rect.x.end > 64;
}

float median(std::vector<float>& values) {
    std::erase_if(values, [](float value) { return !std::isfinite(value); });
    if (values.empty()) return 0;
    const auto middle = values.begin() + values.size() / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

/// Calls `visit(planes, rect)` for each site, with one band, or with the luma between the chromas.
template <class Visit>
void for_each_site(const Source& source, std::span<const int> bands, const std::vector<Site>& sites,
                   Visit visit) {
    for (auto site = sites.begin(); site != sites.end();) {
        // Patches that lie close in a row are loaded together.
        const auto end = std::min(std::adjacent_find(site, sites.end(), are_apart), sites.end() - 1) + 1;
        const Rect run = site->rect.joined((end - 1)->rect);
        Plane planes[3];
        for (std::size_t i = 0; i < bands.size(); ++i)
            planes[i] = source.load_band(site->page, bands[i], run);
        if (bands.size() == 3) split_luma(planes[0], planes[1], planes[2]);
        source.hide_transparent(site->page, planes[bands.size() / 2]);
        for (; site != end; ++site) visit(planes, site->rect);
    }
}

/// In colour, green alone shows the grid as well as the luma does.
Rect on_jpeg_grid(const Source& source, int band) {
    JpegGrid grid;
    for_each_site(
        source, std::array{band}, JpegGrid::sites(int(source.image.pages.size()), source.image.rect),
        [&](const Plane* plane, Rect rect) { grid.add(plane->pixels(rect).data(), plane->stride()); });
    return grid.aligned(source.image.rect, NoiseStatistics::kSide);
}

}  // namespace

std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator, bool expects_noise) {
    std::vector<Noise> noises(source.image.bands);
    for (const std::vector<int>& bands : source.groups()) {
        if (source.is_alpha(bands[0])) continue;
        cancellation_point();
        const std::size_t middle = bands.size() / 2;
        const auto sites =
            NoiseStatistics::sites(int(source.image.pages.size()), on_jpeg_grid(source, bands[middle]));
        NoiseStatistics statistics;
        std::vector<float> chroma[2];
        for_each_site(source, bands, sites, [&](const Plane* planes, Rect rect) {
            const Plane::Pixels patch = planes[middle].pixels(rect);
            statistics.add(patch.data(), patch.outerStride());
            if (bands.size() == 3 && !patch.hasNaN() && patch.maxCoeff() > patch.minCoeff())
                for (const int i : {0, 1})
                    chroma[i].push_back(deviation_at_half_size(planes[2 * i].pixels(rect)));
        });
        noises[bands[middle]] = estimator(statistics, expects_noise);
        for (int i = 0; i < 2 && bands.size() == 3; ++i) noises[bands[2 * i]].sigma = median(chroma[i]);
    }
    return noises;
}

}  // namespace sparsesr
