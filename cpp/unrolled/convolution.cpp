#include "unrolled/convolution.h"

#include <algorithm>
#include <cmath>

#include "unrolled/products.h"

namespace sparsesr {
namespace {

// The interpolation points are 0, ±1, ±2 and ∞. The rows have like sizes, which 16-bit weights need.
constexpr float kTapTransform[kInputRows][3] = {{1.f / 4, 0, 0},
                                                {-1.f / 6, -1.f / 6, -1.f / 6},
                                                {-1.f / 6, 1.f / 6, -1.f / 6},
                                                {1.f / 24, 1.f / 12, 1.f / 6},
                                                {1.f / 24, -1.f / 12, 1.f / 6},
                                                {0, 0, 1.f / 4}};

using Points = std::array<Vec, kInputRows>;

/// No point is more than this many times the largest input.
constexpr float kPointGrowth = 10;
constexpr float kLargestShort = 32760;

SPARSESR_INLINE Points transform_input(const InputRows& in, std::ptrdiff_t at) {
    const Vec d0 = in[0][at], d1 = in[1][at], d2 = in[2][at], d3 = in[3][at], d4 = in[4][at], d5 = in[5][at];
    const Vec even = mul_add(-4.f, d2, d4), odd = mul_add(-4.f, d1, d3), near = d4 - d2, far = d3 - d1;
    return {mul_add(4.f, d0, even) - d2,
            even + odd,
            even - odd,
            mul_add(2.f, far, near),
            mul_add(-2.f, far, near),
            mul_add(-4.f, far, d5 - d3)};
}

SPARSESR_INLINE void store_points(const Points& points, Vec* to, std::ptrdiff_t stride) {
    SPARSESR_UNROLL
    for (int point = 0; point < kInputRows; ++point) to[point * stride] = points[point];
}

SPARSESR_INLINE std::array<Vec, kBlockRows> transform_output(const Vec* m, std::ptrdiff_t stride) {
    const Vec sum1 = m[stride] + m[2 * stride], difference1 = m[stride] - m[2 * stride];
    const Vec sum2 = m[3 * stride] + m[4 * stride], difference2 = m[3 * stride] - m[4 * stride];
    return {m[0] + sum1 + sum2, mul_add(2.f, difference2, difference1), mul_add(4.f, sum2, sum1),
            mul_add(4.f, m[5 * stride], mul_add(8.f, difference2, difference1))};
}

SPARSESR_INLINE void transform_output_adjoint(const OutputRows& rows, std::ptrdiff_t at, Vec* to,
                                              std::ptrdiff_t stride) {
    const Vec g0 = rows[0][at], g1 = rows[1][at], g2 = rows[2][at], g3 = rows[3][at];
    const Vec even1 = g0 + g2, odd1 = g1 + g3, even2 = mul_add(4.f, g2, g0), odd2 = mul_add(8.f, g3, g1 + g1);
    to[0] = g0;
    to[stride] = even1 + odd1;
    to[2 * stride] = even1 - odd1;
    to[3 * stride] = even2 + odd2;
    to[4 * stride] = even2 - odd2;
    to[5 * stride] = 4.f * g3;
}

/// The hot loop: sums[point][column][channel] for 4 output channels of kColumns neighbouring columns.
/// The count of words is a multiple of kRun, which is how many are unrolled.
template <class Products, int kColumns, int kRun>
void multiply(const Vec* const* columns, int words, const float* weights, Vec* sums) {
    const Vec* column[kColumns + 2];
    std::copy_n(columns, kColumns + 2, column);
    typename Products::Sum total[kColumns * kBlockChannels];
    const auto run = [&](auto is_first) SPARSESR_INLINE_LAMBDA {
        SPARSESR_UNROLL
        for (int tap = 0; tap < 3 * kRun; ++tap) {
            SPARSESR_UNROLL
            for (int k = 0; k < kBlockChannels; ++k) {
                const Vec weight = *weights++;
                SPARSESR_UNROLL
                for (int x = 0; x < kColumns; ++x) {
                    const Vec operand = column[x + tap % 3][tap / 3];
                    auto& sum = total[x * kBlockChannels + k];
                    sum = is_first && tap == 0 ? Products::product(weight, operand)
                                               : Products::add(sum, weight, operand);
                }
            }
        }
        SPARSESR_UNROLL
        for (int i = 0; i < kColumns + 2; ++i) column[i] += kRun;
    };
    for (int point = 0; point < kInputRows; ++point) {
        run(std::true_type{});
        for (int word = kRun; word < words; word += kRun) run(std::false_type{});
        SPARSESR_UNROLL
        for (int i = 0; i < kColumns * kBlockChannels; ++i) *sums++ = Products::value(total[i]);
    }
}

/// `unit` is what an integer operand's 1 stands for, in each lane.
template <class Products, Finish::Rule kRule, int kColumns>
void convolve_columns(const Vec* const* columns, int x, Vec unit, const Filters& filters,
                      const Finish& finish, const OutputRows out) {
    const OutputRows skip = finish.skip, gate = finish.gate;
    const int words = filters.inputs / Products::kChannels, outputs = filters.outputs;
    for (int channel = 0; channel < outputs; channel += kBlockChannels) {
        Vec sums[kInputRows * kColumns * kBlockChannels];
        (words % 4 ? multiply<Products, kColumns, 2>
                   : multiply<Products, kColumns, 4>)(columns, words,
                                                      &filters.packed[std::size_t(channel) * words * 18],
                                                      sums);
        for (int k = 0; k < kBlockChannels; ++k) {
            Vec gain = kRule == Finish::subtract || kRule == Finish::subtract_gated ? -1.f : 1.f;
            if (Products::kChannels > 1) gain = gain * unit * filters.units[channel + k];
            const Vec threshold = kRule == Finish::shrink ? finish.thresholds[channel + k] : 0.f;
            SPARSESR_UNROLL
            for (int column = 0; column < kColumns; ++column) {
                const auto values =
                    transform_output(sums + column * kBlockChannels + k, kColumns * kBlockChannels);
                const std::ptrdiff_t at = std::ptrdiff_t(x + column) * outputs + channel + k;
                SPARSESR_UNROLL
                for (int row = 0; row < kBlockRows; ++row) {
                    Vec value = kRule == Finish::plain ? gain * values[row]
                                                       : mul_add(gain, values[row], skip[row][at]);
                    if (kRule == Finish::shrink) value = max(value - threshold, 0.f);
                    if (kRule == Finish::subtract_gated) value = if_less(0.f, gate[row][at], value, 0.f);
                    out[row][at] = value;
                }
            }
        }
    }
}

template <class Products, Finish::Rule kRule>
void convolve_rows(const InputRows in, Vec peak, int width, const Filters& filters, const Finish& finish,
                   const OutputRows& out) {
    // Only the transformed columns in use are kept, in a ring that fits the first-level cache.
    constexpr int kColumns = Products::kColumns, kRing = kColumns + 2;
    const int inputs = filters.inputs, words = inputs / Products::kChannels;
    const Vec unit = Products::kChannels > 1 ? peak * (kPointGrowth / kLargestShort) : Vec(1.f),
              gain = Vec(1.f) / unit;
    const Buffer<Vec> ring(kRing * kInputRows * words);
    Vec* columns[kRing];
    for (int i = 0; i < kRing; ++i) columns[i] = &ring[i * kInputRows * words];
    const auto load = [&](int slot, int x) {
        Vec* const to = columns[slot];
        for (int word = 0; word < words; ++word) {
            const std::ptrdiff_t at = std::ptrdiff_t(x) * inputs + word * Products::kChannels;
            Points points = transform_input(in, at);
            if constexpr (Products::kChannels > 1) {
                const Points next = transform_input(in, at + 1);
                SPARSESR_UNROLL
                for (int i = 0; i < kInputRows; ++i) points[i] = Products::pack(points[i], next[i], gain);
            }
            store_points(points, to + word, words);
        }
    };
    load(0, -1);
    load(1, 0);
    for (int x = 0; x < width;) {
        const int left = width - x, count = left >= kColumns ? kColumns : std::min(left, 2);
        for (int i = 0; i < count; ++i) load(2 + i, x + 1 + i);
        if (count == kColumns)
            convolve_columns<Products, kRule, kColumns>(columns, x, unit, filters, finish, out);
        else if (count == 2)
            convolve_columns<Products, kRule, 2>(columns, x, unit, filters, finish, out);
        else
            convolve_columns<Products, kRule, 1>(columns, x, unit, filters, finish, out);
        std::swap(columns[0], columns[count]);
        std::swap(columns[1], columns[count + 1]);
        x += count;
    }
}

/// `tap(output, input, dy, dx)` gives the filters.
template <class Tap>
Filters pack(int outputs, int inputs, Tap tap) {
    Filters filters{round_up(inputs, kBlockChannels), round_up(outputs, kBlockChannels), {}, {}};
    filters.packed.resize(std::size_t(filters.inputs) * filters.outputs * 18);
    const int point_stride = filters.inputs * 3 * kBlockChannels;
    for (int k = 0; k < outputs; ++k) {
        float* block = &filters.packed[k / kBlockChannels * kInputRows * point_stride + k % kBlockChannels];
        for (int c = 0; c < inputs; ++c) {
            for (int dx = 0; dx < 3; ++dx) {
                const float top = tap(k, c, 0, dx), middle = tap(k, c, 1, dx), bottom = tap(k, c, 2, dx);
                for (int point = 0; point < kInputRows; ++point) {
                    const float* g = kTapTransform[point];
                    block[point * point_stride + (c * 3 + dx) * kBlockChannels] =
                        g[0] * top + g[1] * middle + g[2] * bottom;
                }
            }
        }
    }
    return filters;
}

/// sums[k][dx] += Σₓ out[x][k] · in[x + dx], for 4 output channels and one input channel.
void correlate(const Vec* in, const Vec* out, int width, Vec* sums) {
    Vec total[kBlockChannels * 3];
    SPARSESR_UNROLL
    for (int i = 0; i < kBlockChannels * 3; ++i) total[i] = sums[i];
    for (int x = 0; x < width; ++x) {
        SPARSESR_UNROLL
        for (int i = 0; i < kBlockChannels * 3; ++i)
            total[i] = mul_add(out[x * kBlockChannels + i / 3], in[x + i % 3], total[i]);
    }
    SPARSESR_UNROLL
    for (int i = 0; i < kBlockChannels * 3; ++i) sums[i] = total[i];
}

}  // namespace

Filters Filters::forward(const float* taps, int outputs, int inputs) {
    return pack(outputs, inputs,
                [=](int k, int c, int dy, int dx) { return taps[(k * inputs + c) * 9 + dy * 3 + dx]; });
}

Filters Filters::adjoint(const float* taps, int outputs, int inputs) {
    return pack(inputs, outputs,
                [=](int c, int k, int dy, int dx) { return taps[(k * inputs + c) * 9 + 8 - dy * 3 - dx]; });
}

Filters Filters::shortened() const {
    if (ShortProducts::kChannels == 1) return *this;
    constexpr int kEachInput = 3 * kBlockChannels;
    std::vector<std::int16_t> shorts(packed.size());
    Filters result{inputs, outputs, std::vector<float>(packed.size() / 2), std::vector<float>(outputs)};
    for (int k = 0; k < outputs; ++k) {
        const int first = k / kBlockChannels * kInputRows * inputs * kEachInput, lane = k % kBlockChannels;
        const auto weight = [&](int row, int dx) {
            return packed[first + row * kEachInput + dx * kBlockChannels + lane];
        };
        // A weight must fit 16 bits, and a point's sum of products 32.
        float bound = 1e-20f;
        for (int point = 0; point < kInputRows; ++point) {
            float total = 0;
            for (int i = 0; i < 3 * inputs; ++i) {
                const float size = std::abs(weight(point * inputs + i / 3, i % 3));
                bound = std::max({bound, size, (total += size) / 1.95f});
            }
        }
        const float gain = 1 / (result.units[k] = bound / kLargestShort);
        for (int row = 0; row < kInputRows * inputs; ++row)
            for (int dx = 0; dx < 3; ++dx)
                shorts[first + row / 2 * 2 * kEachInput + 2 * (dx * kBlockChannels + lane) + row % 2] =
                    std::int16_t(std::lrint(gain * weight(row, dx)));
    }
    std::memcpy(result.packed.data(), shorts.data(), shorts.size() * sizeof shorts[0]);
    return result;
}

void convolve(const InputRows& in, const Vec& peak, int width, const Filters& filters, const Finish& finish,
              const OutputRows& out) {
    constexpr std::array kInFloats{
        convolve_rows<FloatProducts, Finish::plain>, convolve_rows<FloatProducts, Finish::subtract>,
        convolve_rows<FloatProducts, Finish::shrink>, convolve_rows<FloatProducts, Finish::subtract_gated>};
    constexpr std::array kInShorts{convolve_rows<ShortProducts, Finish::plain>,
                                   convolve_rows<ShortProducts, Finish::subtract>,
                                   convolve_rows<ShortProducts, Finish::shrink>};
    (filters.units.empty() ? kInFloats[finish.rule] : kInShorts.at(finish.rule))(in, peak, width, filters,
                                                                                 finish, out);
}

TapGradient::TapGradient(int outputs, int inputs, int width)
    : outputs_(outputs),
      inputs_(inputs),
      padded_outputs_(round_up(outputs, kBlockChannels)),
      width_(width),
      sums_(Buffer<Vec>::zeros(std::size_t(18) * padded_outputs_ * inputs)),
      in_(std::size_t(kInputRows) * (inputs * (width + 2) + 2)),
      out_(std::size_t(kInputRows) * (padded_outputs_ * width + 2)) {}

void TapGradient::add(const InputRows& rows, const OutputRows& output_gradient) {
    const InputRows in = rows;
    const OutputRows out = output_gradient;
    const int width = width_, inputs = inputs_, outputs = padded_outputs_;
    // The 2 keeps the six points out of each other's cache sets.
    const std::ptrdiff_t in_stride = inputs * (width + 2) + 2, out_stride = outputs * width + 2;
    Vec *const in_points = in_.data(), *const out_points = out_.data(), *sums = sums_.data();
    for (int x = -1; x <= width; ++x)
        for (int c = 0; c < inputs; ++c)
            store_points(transform_input(in, x * inputs + c), in_points + c * (width + 2) + x + 1, in_stride);
    for (int x = 0; x < width; ++x)
        for (int block = 0; block < outputs; block += kBlockChannels)
            for (int k = 0; k < kBlockChannels; ++k)
                transform_output_adjoint(out, x * outputs + block + k,
                                         out_points + block * width + x * kBlockChannels + k, out_stride);
    for (int point = 0; point < kInputRows; ++point)
        for (int block = 0; block < outputs; block += kBlockChannels)
            for (int c = 0; c < inputs; ++c, sums += 3 * kBlockChannels)
                correlate(in_points + point * in_stride + c * (width + 2),
                          out_points + point * out_stride + block * width, width, sums);
}

void TapGradient::write(float factor, float* taps) const {
    std::fill_n(taps, outputs_ * inputs_ * 9, 0.f);
    for (int point = 0; point < kInputRows; ++point) {
        for (int k = 0; k < outputs_; ++k) {
            const int block = (point * padded_outputs_ + k) / kBlockChannels;
            for (int c = 0; c < inputs_; ++c) {
                for (int dx = 0; dx < 3; ++dx) {
                    const float value =
                        factor *
                        sum(sums_[((block * inputs_ + c) * kBlockChannels + k % kBlockChannels) * 3 + dx]);
                    for (int dy = 0; dy < 3; ++dy)
                        taps[(k * inputs_ + c) * 9 + dy * 3 + dx] += kTapTransform[point][dy] * value;
                }
            }
        }
    }
}

}  // namespace sparsesr
