#include "pipeline/survey.h"

#include "core/parallel.h"
#include "imaging/colour.h"

namespace sparsesr {

std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator) {
    const Rect rect = source.image.rect;
    const auto sites = NoiseStatistics::sites(int(source.image.pages.size()), rect.height(), rect.width());
    std::vector<Noise> noises(source.image.bands);
    for (const std::vector<int>& bands : source.groups()) {
        if (source.is_alpha(bands[0])) continue;
        cancellation_point();
        const std::size_t middle = bands.size() / 2;
        NoiseStatistics statistics;
        for (const auto [page, patch] : sites) {
            Plane planes[3];
            for (std::size_t i = 0; i < bands.size(); ++i)
                planes[i] = source.load_band(page, bands[i], patch);
            if (bands.size() == 3) split_luma(planes[0], planes[1], planes[2]);
            source.hide_transparent(page, planes[middle]);
            statistics.add(planes[middle].row(0), planes[middle].stride());
        }
        noises[bands[middle]] = estimator(statistics);
    }
    return noises;
}

}  // namespace sparsesr
