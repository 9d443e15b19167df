#include "imaging/jpeg_grid.h"

#include "imaging/dct.h"

namespace sparsesr {
namespace {

/// The energy that rounding to 8 bits may leave in a wave.
constexpr float kEmpty = 0.5f / (255 * 255);
/// In standard errors: how far the best starts of both axes must stand out together, and each from 0.
constexpr float kSignificant = 5, kClearLead = 1.5f;

}  // namespace

std::vector<Site> JpegGrid::sites(int pages, Rect rect) {
    constexpr long long kFewest = 14, kMost = 192;
    const Places places{pages, rect, kSide};
    if (places.count() < kFewest) return {};
    return places.sample(std::clamp(places.count() / 16, kFewest, kMost));
}

void JpegGrid::add(const float* corner, std::ptrdiff_t stride) {
    const auto finest = Dct::get().wave(7);
    const auto add_columns = [&](Axis& axis, const float* first, std::ptrdiff_t step) {
        Eigen::Array<float, 1, 8> fullness;
        for (int start = 0; start < 8; ++start) {
            Vec total = 0.f;
            for (int x = 0; x < kSide; x += kLanes) {
                const auto at = [&](int y) { return Vec::load(first + (start + y) * step + x); };
                Vec wave = 0.f;
                for (int y = 0; y < 4; ++y) wave = mul_add(at(y) - at(7 - y), finest[y], wave);
                total += wave * wave / mul_add(wave, wave, kEmpty);
            }
            fullness[start] = sum(total);
        }
        if (!fullness.allFinite()) return;
        fullness -= fullness.mean();
        axis.excess += fullness;
        axis.variance += fullness.square().mean();
    };
    float turned[kSide * kSide];
    for (int y = 0; y < kSide; y += kLanes)
        for (int x = 0; x < kSide; x += kLanes)
            transpose(corner + y * stride + x, stride, turned + x * kSide + y, kSide);
    add_columns(down_, corner, stride);
    add_columns(along_, turned, kSide);
}

Rect JpegGrid::aligned(Rect rect) const {
    float significance = 0;
    const auto start_of = [&](const Axis& axis) {
        int start = 0;
        const float least = axis.excess.minCoeff(&start), error = std::sqrt(axis.variance + 1e-3f);
        significance -= least / error;
        // Most images were never cropped.
        return axis.excess[0] - least > kClearLead * error ? start : 0;
    };
    const int top = start_of(down_), left = start_of(along_);
    return significance < kSignificant ? rect : rect.moved(top, left).within(rect);
}

}  // namespace sparsesr
