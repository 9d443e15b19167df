#include "pipeline/nearest.h"

#include <cmath>

#include "imaging/resample.h"

namespace sparsesr {
namespace {

/// kBytes is 0 for any size.
template <int kBytes>
void gather(const char* from, const std::ptrdiff_t* offsets, int count, int bytes, char* to,
            std::ptrdiff_t stride) {
    SPARSESR_UNROLL
    for (int x = 0; x < count; ++x, to += stride) std::memcpy(to, from + offsets[x], kBytes ? kBytes : bytes);
}

}  // namespace

void NearestCopy::operator()(int page, Span bands, Rect target, const Plane* holes) const {
    const int sample = source.sample_bytes(), bytes = bands.size() * sample, width = target.width();
    if (bands.size() > 1 && (source.band_stride != sample || output.band_stride != sample)) {
        for (int band = bands.begin; band < bands.end; ++band) (*this)(page, {band, band + 1}, target, holes);
        return;
    }
    const Buffer<int> columns(width);
    const Buffer<std::ptrdiff_t> offsets(width);
    for (int x = 0; x < width; ++x) {
        columns[x] = nearest_source(target.x.begin + x, from.width(), to.width());
        offsets[x] = (columns[x] - columns[0]) * source.x_stride;
    }
    constexpr decltype(&gather<0>) kBySize[] = {gather<0>, gather<1>, gather<2>, gather<3>, gather<4>,
                                                gather<0>, gather<6>, gather<0>, gather<8>};
    for (int y = target.y.begin, above = -1; y < target.y.end; ++y) {
        const int row = nearest_source(y, from.height(), to.height());
        const char* in = source.at(page, row, columns[0], bands.begin);
        char* out = output.at(page, y, target.x.begin, bands.begin);
        if (holes) {
            for (int x = 0; x < width; ++x)
                if (std::isnan(*holes->at(row, columns[x])))
                    std::memcpy(out + x * output.x_stride, in + offsets[x], bytes);
        } else if (row == above && output.x_stride == bytes) {
            std::memcpy(out, out - output.y_stride, std::size_t(width) * bytes);
        } else {
            kBySize[bytes <= 8 ? bytes : 0](in, offsets.data(), width, bytes, out, output.x_stride);
        }
        above = row;
    }
}

}  // namespace sparsesr
