#include "unrolled/convolution.h"

#include <algorithm>
#include <bit>

#include "core/products.h"

namespace sparsesr {
namespace {

// The interpolation points are 0, ±a, ±1/a and ∞, with a = 1/√2. They halve the rounding error of the usual
// 0, ±1 and ±2, in as few operations.
constexpr float kA = 0.70710678f;
constexpr float kTapTransform[kInputRows][3] = {{1, 0, 0},
                                                {-2.f / 3, -2 * kA / 3, -1.f / 3},
                                                {-2.f / 3, 2 * kA / 3, -1.f / 3},
                                                {1.f / 6, kA / 3, 1.f / 3},
                                                {1.f / 6, -kA / 3, 1.f / 3},
                                                {0, 0, 1 / kA}};
/// transform_output() leaves these factors to its caller.
constexpr float kRowGains[kBlockRows] = {1, kA, 0.5f, kA / 2};

using Points = std::array<Vec, kInputRows>;

/// No operand is more than this many times the largest input: of either sign, and of one sign.
constexpr float kSignedGrowth = 10.25f, kUnsignedGrowth = 6.83f;
/// Products along a row, for each pair of columns.
constexpr int kTerms = 4;
/// 4 channels' sums for half as many pairs, their operands and one weight fit the registers.
#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
constexpr int kMostColumns = 8;
#else
constexpr int kMostColumns = 4;
#endif

SPARSESR_INLINE Points transform_input(const InputRows& in, std::ptrdiff_t at) {
    const Vec d0 = in[0][at], d1 = in[1][at], d2 = in[2][at], d3 = in[3][at], d4 = in[4][at], d5 = in[5][at];
    const Vec even1 = mul_add(-2.f, d2, d4), odd1 = mul_add(-2.f, d1, d3);
    const Vec even2 = mul_add(-0.5f, d2, d4), odd2 = mul_add(-0.5f, d1, d3);
    return {mul_add(-2.5f, d2, d0 + d4),  mul_add(kA, odd1, even1),      mul_add(-kA, odd1, even1),
            mul_add(2 * kA, odd2, even2), mul_add(-2 * kA, odd2, even2), mul_add(-2.5f, d3, d1 + d5)};
}

SPARSESR_INLINE void store_points(const Points& points, Vec* to, std::ptrdiff_t stride) {
    SPARSESR_UNROLL
    for (int point = 0; point < kInputRows; ++point) to[point * stride] = points[point];
}

SPARSESR_INLINE std::array<Vec, kBlockRows> transform_output(const Vec* m, std::ptrdiff_t stride) {
    const Vec sum1 = m[stride] + m[2 * stride], difference1 = m[stride] - m[2 * stride];
    const Vec sum2 = m[3 * stride] + m[4 * stride], difference2 = m[3 * stride] - m[4 * stride];
    return {m[0] + sum1 + sum2, mul_add(2.f, difference2, difference1), mul_add(4.f, sum2, sum1),
            mul_add(2.f, m[5 * stride], mul_add(8.f, difference2, difference1))};
}

SPARSESR_INLINE void transform_output_adjoint(const OutputRows& rows, std::ptrdiff_t at, Vec* to,
                                              std::ptrdiff_t stride) {
    const Vec g0 = rows[0][at], g1 = kRowGains[1] * rows[1][at], g2 = kRowGains[2] * rows[2][at],
              g3 = kRowGains[3] * rows[3][at];
    const Vec even1 = g0 + g2, odd1 = g1 + g3, even2 = mul_add(4.f, g2, g0), odd2 = mul_add(8.f, g3, g1 + g1);
    to[0] = g0;
    to[stride] = even1 + odd1;
    to[2 * stride] = even1 - odd1;
    to[3 * stride] = even2 + odd2;
    to[4 * stride] = even2 - odd2;
    to[5 * stride] = g3 + g3;
}

/// The hot loop: sums[point][column][channel] for 4 output channels of kColumns neighbouring columns.
/// Two columns' sums come from four columns d of operands and the taps g, by F(2, 3):
///
///     m₀ = (d₁ + d₂)(g₀ + g₁ + g₂)/2     left  = m₀ + m₁ + (d₀ − d₂)g₀
///     m₁ = (d₂ − d₁)(g₀ − g₁ + g₂)/2     right = m₀ − m₁ + (d₃ − d₁)g₂
///
/// The count of words is a multiple of kRun, which is how many are unrolled; kIsOneRun says that it is kRun.
template <class Products, int kColumns, int kRun, bool kIsOneRun>
void multiply(const Vec* const* columns, int word_count, const float* weights, Vec* sums) {
    using Sum = typename Products::Sum;
    constexpr int kPairs = kColumns / 2, kSums = kPairs * kBlockChannels;
    const std::ptrdiff_t words = kIsOneRun ? kRun : word_count;
    const Vec* column[kColumns + 2];
    std::copy_n(columns, kColumns + 2, column);
    Sum total[kSums];
    const auto run = [&](int a, int b, std::ptrdiff_t first, bool is_fresh) SPARSESR_INLINE_LAMBDA {
        SPARSESR_UNROLL
        for (int word = 0; word < kRun; ++word) {
            Vec operands[kPairs];
            SPARSESR_UNROLL
            for (int i = 0; i < kPairs; ++i) {
                const Vec one = column[2 * i + a][first + word], other = column[2 * i + b][first + word];
                operands[i] = a == 1 ? Products::plus(one, other) : Products::minus(one, other);
            }
            SPARSESR_UNROLL
            for (int i = 0; i < kSums; ++i) {
                const Vec weight = weights[i / kPairs], operand = operands[i % kPairs];
                total[i] = is_fresh && word == 0 ? Products::product(weight, operand)
                                                 : Products::add(total[i], weight, operand);
            }
            weights += kBlockChannels;
        }
    };
    const auto term = [&](int a, int b, bool is_fresh) SPARSESR_INLINE_LAMBDA {
        run(a, b, 0, is_fresh);
        for (std::ptrdiff_t first = kRun; first < words; first += kRun) run(a, b, first, false);
    };
    const auto write = [&](int side) SPARSESR_INLINE_LAMBDA {
        SPARSESR_UNROLL
        for (int i = 0; i < kSums; ++i)
            sums[(i % kPairs * 2 + side) * kBlockChannels + i / kPairs] = Products::value(total[i]);
    };
    for (int point = 0; point < kInputRows; ++point, sums += 2 * kSums) {
        Sum held[kSums];
        term(1, 2, true);
        SPARSESR_UNROLL
        for (int i = 0; i < kSums; ++i) held[i] = total[i];
        term(2, 1, true);
        SPARSESR_UNROLL
        for (int i = 0; i < kSums; ++i) {
            const Sum first = held[i];
            held[i] = first - total[i];
            total[i] = first + total[i];
        }
        term(0, 2, false);
        write(0);
        SPARSESR_UNROLL
        for (int i = 0; i < kSums; ++i) total[i] = held[i];
        term(3, 1, false);
        write(1);
        SPARSESR_UNROLL
        for (int i = 0; i < kColumns + 2; ++i) column[i] += words;
    }
}

/// `unit` is what an integer operand's 1 stands for, in each lane. Returns the results' largest magnitudes.
template <class Products, Finish::Rule kRule, int kColumns>
Vec convolve_columns(const Vec* const* columns, int x, Vec unit, const Filters& filters, const Finish& finish,
                     const OutputRows out) {
    constexpr int kPointStride = kColumns * kBlockChannels;
    const OutputRows skip = finish.skip, gate = finish.gate;
    const int words = filters.inputs / Products::kChannels, outputs = filters.outputs;
    const auto kernel = words == 8   ? multiply<Products, kColumns, 8, true>
                        : words == 4 ? multiply<Products, kColumns, 4, true>
                        : words % 4  ? multiply<Products, kColumns, 2, false>
                                     : multiply<Products, kColumns, 4, false>;
    Vec peaks[2] = {0.f, 0.f};
    for (int channel = 0; channel < outputs; channel += kBlockChannels) {
        Vec sums[kInputRows * kPointStride];
        kernel(columns, words, &filters.packed[std::size_t(channel) * words * kInputRows * kTerms], sums);
        Vec gains[kBlockChannels][kBlockRows], thresholds[kBlockChannels];
        SPARSESR_UNROLL
        for (int k = 0; k < kBlockChannels; ++k) {
            Vec gain = kRule == Finish::subtract || kRule == Finish::subtract_gated ? -1.f : 1.f;
            if (Products::kChannels > 1) gain = gain * unit * filters.units[channel + k];
            SPARSESR_UNROLL
            for (int row = 0; row < kBlockRows; ++row) gains[k][row] = gain * kRowGains[row];
            thresholds[k] = kRule == Finish::shrink ? finish.thresholds[channel + k] : 0.f;
        }
        // Unrolled, this loop runs out of registers for the rows' addresses.
        SPARSESR_ROLLED
        for (int column = 0; column < kColumns; ++column) {
            const std::ptrdiff_t first = std::ptrdiff_t(x + column) * outputs + channel;
            SPARSESR_UNROLL
            for (int k = 0; k < kBlockChannels; ++k) {
                const auto values = transform_output(sums + column * kBlockChannels + k, kPointStride);
                const std::ptrdiff_t at = first + k;
                SPARSESR_UNROLL
                for (int row = 0; row < kBlockRows; ++row) {
                    Vec value = kRule == Finish::plain ? gains[k][row] * values[row]
                                                       : mul_add(gains[k][row], values[row], skip[row][at]);
                    if (kRule == Finish::shrink) value = max(value - thresholds[k], 0.f);
                    if (kRule == Finish::subtract_gated) value = if_less(0.f, gate[row][at], value, 0.f);
                    out[row][at] = value;
                    if (Products::kChannels > 1 && kRule != Finish::plain)
                        peaks[row % 2] = max(peaks[row % 2], kRule == Finish::shrink ? value : abs(value));
                }
            }
        }
    }
    return max(peaks[0], peaks[1]);
}

template <class Products, Finish::Rule kRule>
Vec convolve_rows(const InputRows in, Vec peak, int width, const Filters& filters, const Finish& finish,
                  const OutputRows& out) {
    // Only the transformed columns in use are kept, in a ring that fits the first-level cache.
    constexpr int kRing = kMostColumns + 2;
    const int inputs = filters.inputs, words = inputs / Products::kChannels;
    constexpr float kGrowth = kRule == Finish::shrink ? kSignedGrowth : kUnsignedGrowth;
    const Vec unit = Products::kChannels > 1 ? peak * (kGrowth / kLargestShort) : Vec(1.f),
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
                for (int i = 0; i < kInputRows; ++i)
                    points[i] = same_bits<Vec>(Shorts::rounded(points[i], next[i], gain));
            }
            store_points(points, to + word, words);
        }
    };
    load(0, -1);
    load(1, 0);
    Vec largest = 0.f;
    for (int x = 0; x < width;) {
        const int count = std::min<int>(kMostColumns, std::bit_floor(unsigned(width - x)));
        for (int i = 0; i < count; ++i) load(2 + i, x + 1 + i);
        const auto work = count == 2   ? convolve_columns<Products, kRule, 2>
                          : count == 4 ? convolve_columns<Products, kRule, 4>
                                       : convolve_columns<Products, kRule, kMostColumns>;
        largest = max(largest, work(columns, x, unit, filters, finish, out));
        std::swap(columns[0], columns[count]);
        std::swap(columns[1], columns[count + 1]);
        x += count;
    }
    return largest;
}

using Channels = Eigen::Array<float, kBlockChannels, 1>;

/// `tap(output, input, dy, dx)` gives the filters. They are stored as [block][point][term][input][channel].
template <class Tap>
Filters pack(int outputs, int inputs, Tap tap) {
    Filters filters{round_up(inputs, kBlockChannels), round_up(outputs, kBlockChannels), {}, {}};
    filters.packed.resize(std::size_t(filters.inputs) * filters.outputs * kInputRows * kTerms);
    const int term_stride = filters.inputs * kBlockChannels;
    for (int first = 0; first < outputs; first += kBlockChannels) {
        for (int c = 0; c < inputs; ++c) {
            Channels taps[9];
            for (int i = 0; i < 9; ++i)
                for (int k = 0; k < kBlockChannels; ++k)
                    taps[i][k] = first + k < outputs ? tap(first + k, c, i / 3, i % 3) : 0;
            float* to = &filters.packed[first * filters.inputs * kInputRows * kTerms + c * kBlockChannels];
            for (const auto& down : kTapTransform) {
                const auto column = [&](int dx) -> Channels {
                    return down[0] * taps[dx] + down[1] * taps[3 + dx] + down[2] * taps[6 + dx];
                };
                const Channels g0 = column(0), g1 = column(1), g2 = column(2);
                for (const Channels& term :
                     {Channels(0.5f * (g0 + g2 + g1)), Channels(0.5f * (g0 + g2 - g1)), g0, g2}) {
                    Channels::Map(to) = term;
                    to += term_stride;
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
    Filters result{inputs, outputs, std::vector<float>(packed.size() / 2), std::vector<float>(outputs)};
    const int rows = kInputRows * kTerms * inputs;
    for (int first = 0; first < outputs; first += kBlockChannels) {
        const auto weight = [&](int row) {
            return Channels::Map(&packed[first * rows + row * kBlockChannels]);
        };
        // A weight must fit 16 bits, and a column's sum of products 32.
        Channels bound = Channels::Constant(1e-20f);
        for (int point = 0; point < rows; point += kTerms * inputs) {
            Channels total = Channels::Zero();
            for (int row = point; row < point + inputs; ++row) {
                const Channels m0 = weight(row), m1 = weight(row + inputs),
                               g0 = weight(row + 2 * inputs).abs(), g2 = weight(row + 3 * inputs).abs();
                bound = bound.max(m0.abs().max(m1.abs())).max(g0.max(g2));
                total += g0 + (m0 - m1).abs() + g2;
            }
            bound = bound.max(total / 3.9f);
        }
        Channels::Map(&result.units[first]) = bound / kLargestShort;
        const Channels gain = kLargestShort / bound;
        for (int row = 0; row < rows; row += 2) {
            const Channels low = gain * weight(row) + kRounder, high = gain * weight(row + 1) + kRounder;
            std::uint32_t words[kBlockChannels];
            for (int k = 0; k < kBlockChannels; ++k)
                words[k] =
                    same_bits<std::uint32_t>(high[k]) << 16 | (same_bits<std::uint32_t>(low[k]) & 0xFFFF);
            std::memcpy(&result.packed[(first * rows + row * kBlockChannels) / 2], words, sizeof words);
        }
    }
    return result;
}

Vec convolve(const InputRows& in, const Vec& peak, int width, const Filters& filters, const Finish& finish,
             const OutputRows& out) {
    constexpr std::array kInFloats{
        convolve_rows<FloatProducts, Finish::plain>, convolve_rows<FloatProducts, Finish::subtract>,
        convolve_rows<FloatProducts, Finish::shrink>, convolve_rows<FloatProducts, Finish::subtract_gated>};
    constexpr std::array kInShorts{convolve_rows<ShortProducts, Finish::plain>,
                                   convolve_rows<ShortProducts, Finish::subtract>,
                                   convolve_rows<ShortProducts, Finish::shrink>};
    return (filters.units.empty() ? kInFloats[finish.rule] : kInShorts.at(finish.rule))(in, peak, width,
                                                                                        filters, finish, out);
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
