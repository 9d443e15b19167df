#include "pipeline/samples.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace sparsesr {
namespace {

/// Outliers are held to this many spans, so that sums of them stay finite.
constexpr float kFarthest = 1e25f;

template <class Function>
void with_type(ImageView::Type type, Function function) {
    switch (type) {
        case ImageView::boolean:
        case ImageView::u8:
            return function(std::uint8_t{});
        case ImageView::u16:
            return function(std::uint16_t{});
        case ImageView::u32:
            return function(std::uint32_t{});
        case ImageView::u64:
            return function(std::uint64_t{});
        case ImageView::i8:
            return function(std::int8_t{});
        case ImageView::i16:
            return function(std::int16_t{});
        case ImageView::i32:
            return function(std::int32_t{});
        case ImageView::i64:
            return function(std::int64_t{});
        case ImageView::f16:
            return function(Eigen::half{});
        case ImageView::f32:
            return function(float{});
        case ImageView::f64:
            return function(double{});
    }
}

/// What holds every value of T, or nearly.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 2, float, double>;

template <class T>
void swap_bytes(T* samples, int count) {
    char* bytes = reinterpret_cast<char*>(samples);
    for (int i = 0; i < count; ++i) std::reverse(bytes + i * sizeof(T), bytes + (i + 1) * sizeof(T));
}

template <std::size_t kBytes>
void copy_strided(const char* from, std::ptrdiff_t from_stride, char* to, std::ptrdiff_t to_stride,
                  int count) {
    if (from_stride == kBytes && to_stride == kBytes) {
        std::memcpy(to, from, count * kBytes);
        return;
    }
#if defined(__GNUC__)
#pragma GCC unroll 4
#endif
    for (int i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, kBytes);
}

template <class T>
void read_row(Band band, int y, Span columns, T* row) {
    copy_strided<sizeof(T)>(band.image.at(band.page, y, columns.begin, band.index), band.image.x_stride,
                            reinterpret_cast<char*>(row), sizeof(T), columns.size());
    if (band.image.is_swapped) swap_bytes(row, columns.size());
}

template <class T>
void interleave_three(const T* __restrict rows, std::ptrdiff_t width, T* __restrict pixels) {
    for (std::ptrdiff_t x = 0; x < width; ++x)
        for (int band = 0; band < 3; ++band) pixels[3 * x + band] = rows[band * width + x];
}

template <class T>
bool is_hole(T sample, std::optional<double> nodata) {
    const auto value = double(sample);
    return !(std::abs(value) <= std::numeric_limits<double>::max()) || value == nodata;
}

template <class T>
void load_row(const T* __restrict samples, int count, Levels levels, float* __restrict out) {
    const auto offset = Wide<T>(levels.offset), gain = Wide<T>(1 / levels.span);
    for (int x = 0; x < count; ++x) {
        const auto sample = Wide<T>(samples[x]);
        const auto value = float((sample - offset) * gain);
        if constexpr (sizeof(Wide<T>) == sizeof(float)) {
            out[x] = value;
        } else {
            // Only infinity and NaN do not cancel.
            out[x] = std::min(std::max(value, -kFarthest), kFarthest) + float(sample - sample);
        }
    }
}

template <class T>
struct Limits {
    Wide<T> lowest = Wide<T>(std::numeric_limits<T>::lowest()),
            highest = Wide<T>(std::numeric_limits<T>::max());

    explicit Limits(ImageView::Type type) {
        if (type == ImageView::boolean) highest = 1;
        // A double rounds the largest 64-bit integers up, out of their range.
        if (std::is_integral_v<T> && sizeof(T) == 8) highest = std::nextafter(highest, Wide<T>(0));
    }
};

template <class T>
void store_row(const float* __restrict values, int count, Levels levels, Limits<T> limits,
               T* __restrict samples) {
    const auto offset = Wide<T>(levels.offset), span = Wide<T>(levels.span);
    for (int x = 0; x < count; ++x) {
        Wide<T> value = values[x] * span + offset;
        value = value > limits.lowest ? value : limits.lowest;  // also where a damaged model gives NaN
        value = value < limits.highest ? value : limits.highest;
        if constexpr (!std::is_integral_v<T>)
            samples[x] = T(value);
        else if constexpr (sizeof(T) <= 2)
            samples[x] = T(int(value + (value < 0 && std::is_signed_v<T> ? -0.5f : 0.5f)));
        else
            samples[x] = T(std::nearbyint(value));
    }
}

/// The next value of T, on the side where the exact one lies if there is room.
template <class T>
T step_aside(T sample, double exact, Limits<T> limits) {
    const auto value = double(sample);
    const bool goes_up = value <= limits.lowest || (value < limits.highest && exact >= value);
    if constexpr (std::is_integral_v<T>) {
        return T(goes_up ? sample + 1 : sample - 1);
    } else {
        const double gap = std::max(std::abs(value) * double(std::numeric_limits<T>::epsilon()),
                                    double(std::numeric_limits<T>::min()));
        return T(goes_up ? value + gap : value - gap);
    }
}

struct Extremes {
    static constexpr double kInfinity = std::numeric_limits<double>::infinity();
    double low = kInfinity, high = -kInfinity;
};

}  // namespace

Plane load(Band band, Rect rect, Levels levels, std::optional<double> nodata) {
    Plane plane(rect);
    with_type(band.image.type, [&]<class T>(T) {
        const Buffer<T> samples(rect.width());
        for (int y = 0; y < rect.height(); ++y) {
            read_row(band, rect.y.begin + y, rect.x, samples.data());
            load_row(samples.data(), rect.width(), levels, plane.row(y));
            for (int x = 0; nodata && x < rect.width(); ++x)
                if (double(samples[x]) == *nodata) plane.row(y)[x] = kHole;
        }
    });
    return plane;
}

void store(std::span<const Plane> planes, Band first, const Levels* levels, std::optional<double> nodata) {
    const ImageView& image = first.image;
    const Rect rect = planes[0].rect();
    const int bands = int(planes.size()), width = rect.width();
    with_type(image.type, [&]<class T>(T) {
        const Limits<T> limits(image.type);
        const bool is_packed =
            bands == 3 && image.band_stride == sizeof(T) && image.x_stride == 3 * sizeof(T);
        const Buffer<T> rows(2 * bands * width);
        for (int y = 0; y < rect.height(); ++y) {
            for (int band = 0; band < bands; ++band) {
                const float* values = planes[band].row(y);
                T* samples = &rows[band * width];
                store_row(values, width, levels[band], limits, samples);
                for (int x = 0; nodata && x < width; ++x)
                    if (double(samples[x]) == *nodata)
                        samples[x] = step_aside(samples[x],
                                                values[x] * levels[band].span + levels[band].offset, limits);
                if (image.is_swapped) swap_bytes(samples, width);
                if (is_packed) continue;
                copy_strided<sizeof(T)>(
                    reinterpret_cast<char*>(samples), sizeof(T),
                    image.at(first.page, rect.y.begin + y, rect.x.begin, first.index + band), image.x_stride,
                    width);
            }
            if (!is_packed) continue;
            interleave_three(rows.data(), width, &rows[3 * width]);
            std::memcpy(image.at(first.page, rect.y.begin + y, rect.x.begin, first.index), &rows[3 * width],
                        3 * width * sizeof(T));
        }
    });
}

Levels measure_levels(const ImageView& image, int band, std::optional<double> nodata) {
    constexpr double kInfinity = Extremes::kInfinity;
    const int width = image.rect.width();
    Extremes pixels, blocks;
    // Not head() and tail(): Eigen 3.4.1 cannot take the maximum of those.
    const auto shifted = [&](const Eigen::ArrayXd& row, int by) {
        return Eigen::ArrayXd::Map(row.data() + by, width - 1);
    };
    // In these, a hole is +∞ (`tops`) or −∞ (`bottoms`), which rules its blocks out.
    Eigen::ArrayXd tops(width), bottoms(width), tops_above, bottoms_above;
    with_type(image.type, [&]<class T>(T) {
        const Buffer<T> samples(width);
        for (int page = 0; page < int(image.pages.size()); ++page) {
            for (int y = image.rect.y.begin; y < image.rect.y.end; ++y) {
                read_row({image, page, band}, y, image.rect.x, samples.data());
                for (int x = 0; x < width; ++x) {
                    const bool is_valid = !is_hole(samples[x], nodata);
                    tops[x] = is_valid ? double(samples[x]) : kInfinity;
                    bottoms[x] = is_valid ? double(samples[x]) : -kInfinity;
                }
                pixels = {std::min(pixels.low, tops.minCoeff()), std::max(pixels.high, bottoms.maxCoeff())};
                if (y > image.rect.y.begin && width > 1) {
                    tops_above = tops_above.max(tops);
                    bottoms_above = bottoms_above.min(bottoms);
                    blocks.low =
                        std::min(blocks.low, shifted(tops_above, 0).max(shifted(tops_above, 1)).minCoeff());
                    blocks.high = std::max(
                        blocks.high, shifted(bottoms_above, 0).min(shifted(bottoms_above, 1)).maxCoeff());
                }
                tops_above = tops;
                bottoms_above = bottoms;
            }
        }
    });
    const Extremes found = blocks.high > blocks.low ? blocks : pixels;
    if (found.low > found.high) return {0, 0};
    return {found.low, std::min(found.high - found.low, std::numeric_limits<double>::max())};
}

}  // namespace sparsesr
