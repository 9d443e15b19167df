#include "pipeline/survey.h"

#include "core/parallel.h"
#include "imaging/colour.h"
#include "imaging/holes.h"

namespace sparsesr {
namespace {

/// The standard deviation of a patch's 2 × 2 means.
float deviation_at_half_size(const Plane& patch) {
    constexpr int kHalf = NoiseStatistics::kSide / 2;
    Eigen::Array<float, kHalf, kHalf> means;
    for (int y = 0; y < kHalf; ++y)
        for (int x = 0; x < kHalf; ++x) means(y, x) = patch.pixels().block<2, 2>(2 * y, 2 * x).mean();
    return std::sqrt((means - means.mean()).square().mean());
}

float median(std::vector<float>& values) {
    std::erase_if(values, [](float value) { return !std::isfinite(value); });
    if (values.empty()) return 0;
    const auto middle = values.begin() + values.size() / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

}  // namespace

std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator) {
    const Rect rect = source.image.rect;
    const auto sites = NoiseStatistics::sites(int(source.image.pages.size()), rect.height(), rect.width());
    std::vector<Noise> noises(source.image.bands);
    for (const std::vector<int>& bands : source.groups()) {
        if (source.is_alpha(bands[0])) continue;
        cancellation_point();
        const std::size_t middle = bands.size() / 2;
        NoiseStatistics statistics;
        std::vector<float> chroma[2];
        for (const auto [page, patch] : sites) {
            Plane planes[3];
            for (std::size_t i = 0; i < bands.size(); ++i)
                planes[i] = source.load_band(page, bands[i], patch);
            if (bands.size() == 3) split_luma(planes[0], planes[1], planes[2]);
            source.hide_transparent(page, planes[middle]);
            statistics.add(planes[middle].row(0), planes[middle].stride());
            if (bands.size() == 3 && !has_holes(planes[1]) &&
                planes[1].pixels().maxCoeff() > planes[1].pixels().minCoeff())
                for (const int i : {0, 1}) chroma[i].push_back(deviation_at_half_size(planes[2 * i]));
        }
        noises[bands[middle]] = estimator(statistics);
        for (int i = 0; i < 2 && bands.size() == 3; ++i) noises[bands[2 * i]].sigma = median(chroma[i]);
    }
    return noises;
}

}  // namespace sparsesr
