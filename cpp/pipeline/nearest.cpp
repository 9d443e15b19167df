#include "pipeline/nearest.h"

#include <array>
#include <bit>
#include <cmath>

#include "imaging/resample.h"

namespace sparsesr {
namespace {

/// A row of the output, and where in a row of the input each of its pixels lies.
struct Gather {
    const std::ptrdiff_t* offsets;
    int count, bytes;
    std::ptrdiff_t stride;
    /// How many pixels from the start are packed in both, and not the input's last.
    int packed;
    bool is_doubling;
};

/// kBytes is 0 for any size. Sizes that no instruction moves spill into the next pixel, which is written
/// later.
template <int kBytes>
void gather(const char* __restrict from, const Gather row, char* __restrict to) {
    constexpr std::ptrdiff_t kMoved = std::bit_ceil(unsigned(kBytes));
    std::ptrdiff_t x = 0;
    if (kBytes && row.is_doubling) {
        SPARSESR_UNROLL
        for (std::ptrdiff_t i = 0; i < row.packed / 2; ++i) {
            std::array<char, kMoved> pixel;
            std::memcpy(&pixel, from + i * kBytes, kMoved);
            std::memcpy(to + 2 * i * kBytes, &pixel, kMoved);
            std::memcpy(to + (2 * i + 1) * kBytes, &pixel, kMoved);
        }
        x = row.packed / 2 * 2;
    }
    SPARSESR_UNROLL
    for (; kBytes && x < row.packed; ++x) std::memcpy(to + x * kBytes, from + row.offsets[x], kMoved);
    for (; x < row.count; ++x)
        std::memcpy(to + x * row.stride, from + row.offsets[x], kBytes ? kBytes : row.bytes);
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
    Gather plan{offsets.data(),  width, bytes,
                output.x_stride, 0,     to.width() == 2 * from.width() && target.x.begin % 2 == 0};
    if (source.x_stride == bytes && output.x_stride == bytes)
        plan.packed =
            int(std::lower_bound(&columns[0], &columns[width - 1], columns[width - 1]) - &columns[0]);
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
            kBySize[bytes <= 8 ? bytes : 0](in, plan, out);
        }
        above = row;
    }
}

}  // namespace sparsesr
