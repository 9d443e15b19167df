#include "imaging/jpeg_grid.h"

#include "imaging/dct.h"

namespace sparsesr {
namespace {

/// The energy that rounding to 8 bits may leave in a wave.
constexpr float kEmpty = 0.5f / (255 * 255);
/// In standard errors: how far the best starts of both axes must stand out together, and each from start 0.
constexpr float kSignificant = 5, kClearLead = 1.5f;

}  // namespace

std::vector<Site> JpegGrid::sites(int pages, Rect rect) {
    // In fewer patches, no start can stand out by more than chance.
    constexpr long long kFewest = 14, kMost = 192;
    const Places places{pages, rect, kSide};
    if (places.count() < kFewest) return {};
    return places.sample(std::clamp(places.count() / 16, kFewest, kMost));
}

void JpegGrid::add(const float* corner, std::ptrdiff_t stride) {
    const auto finest = Dct::get().wave(7);
    const auto add_downwards = [&](Axis& axis, const float* first, std::ptrdiff_t step) {
        Eigen::Array<float, 1, 8> fullness;
        for (int start = 0; start < 8; ++start) {
            Vec total = 0.f;
            for (int x = 0; x < kSide; x += kLanes) {
                const auto at = [&](int y) { return Vec::load(first + (start + y) * step + x); };
                Vec wave = 0.f;
                for (int y = 0; y < 4; ++y) wave = mul_add(at(y) - at(7 - y), finest[y], wave);
                const Vec fill = wave * wave / mul_add(wave, wave, kEmpty);
                total += if_less(fill, 2.f, fill, 0.5f);
            }
            fullness[start] = sum(total);
        }
        fullness -= fullness.mean();
        axis.excess += fullness;
        axis.variance += fullness.square().mean();
    };
    float turned[kSide * kSide];
    for (int y = 0; y < kSide; y += kLanes)
        for (int x = 0; x < kSide; x += kLanes)
            transpose(corner + y * stride + x, stride, turned + x * kSide + y, kSide);
    add_downwards(down_, corner, stride);
    add_downwards(along_, turned, kSide);
}

Rect JpegGrid::aligned(Rect rect, int least_side) const {
    const auto significance = [](const Axis& axis) { return -axis.excess.minCoeff() / axis.error(); };
    if (significance(down_) + significance(along_) < kSignificant) return rect;
    const auto from_first_block = [&](const Axis& axis, Span span) {
        int start = 0;
        // Most images were never cropped, and a narrow one has no room to spare.
        const bool is_clear = axis.excess[0] - axis.excess.minCoeff(&start) > kClearLead * axis.error();
        return is_clear && span.size() - start >= least_side ? Span{span.begin + start, span.end} : span;
    };
    return {from_first_block(down_, rect.y), from_first_block(along_, rect.x)};
}

}  // namespace sparsesr
