#include "pipeline/survey.h"

#include "core/parallel.h"
#include "imaging/colour.h"

namespace sparsesr {
namespace {

/// A patch of each band in a group, with colour split; `shrink` is 1 or 2.
std::vector<Plane> patches_at(const Source& source, const std::vector<int>& bands, NoiseStatistics::Site site,
                              int shrink) {
    std::vector<Plane> planes;
    for (const int band : bands) planes.push_back(source.load_band(site.page, band, site.rect.times(shrink)));
    source.hide_transparent(site.page, planes[0]);
    for (Plane& plane : planes) {
        for (int y = 0; shrink == 2 && y < NoiseStatistics::kSide; ++y) {
            const float *upper = plane.row(2 * y), *lower = plane.row(2 * y + 1);
            float row[NoiseStatistics::kSide];
            for (int x = 0; x < NoiseStatistics::kSide; ++x)
                row[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / 4;
            std::copy_n(row, NoiseStatistics::kSide, plane.row(y));
        }
    }
    if (planes.size() == 3) split_luma(planes[0], planes[1], planes[2]);
    return planes;
}

}  // namespace

std::vector<Noise> survey_noise(const Source& source, const NoiseEstimator& estimator) {
    const int pages = int(source.image.pages.size()), height = source.image.rect.height(),
              width = source.image.rect.width();
    std::vector<Noise> noises(source.image.bands);
    for (const std::vector<int>& bands : source.groups()) {
        if (source.is_alpha(bands[0])) continue;
        cancellation_point();
        const std::size_t middle = bands.size() / 2;
        NoiseStatistics luma;
        for (const auto site : NoiseStatistics::sites(pages, height, width)) {
            const std::vector<Plane> planes = patches_at(source, bands, site, 1);
            luma.add(planes[middle].row(0), planes[middle].stride());
        }
        const Noise noise = noises[bands[middle]] = estimator(luma);
        // No camera or codec leaves the luma clean and the chroma noisy.
        if (bands.size() == 1 || noise.sigma == 0) continue;

        NoiseStatistics chroma[2];
        for (const auto site :
             NoiseStatistics::sites(pages, height / 2, width / 2, NoiseStatistics::kMostPatches / 2)) {
            const std::vector<Plane> planes = patches_at(source, bands, site, 2);
            for (const int i : {0, 1}) {
                planes[2 * i].pixels() += 0.5f;
                chroma[i].add(planes[2 * i].row(0), planes[2 * i].stride());
            }
        }
        for (const int i : {0, 1}) noises[bands[2 * i]] = estimator(chroma[i]);
    }
    return noises;
}

}  // namespace sparsesr
