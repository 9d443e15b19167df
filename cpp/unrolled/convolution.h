#pragma once

#include <array>
#include <vector>

#include "core/buffer.h"
#include "core/simd.h"

/// 3 × 3 convolution by Winograd's F(4, 3) down the columns and F(2, 3) along the rows (Lavin and Gray,
/// 2016): 4 × 2 outputs take 24 products a pair of channels, where the direct sum takes 72.
///
/// A row is stored as [x][channel] vectors, with one more column on each side. Each lane is a picture
/// of its own (a strip of the tile, or a training crop), so no load is shifted or unaligned.
namespace sparsesr {

inline constexpr int kBlockRows = 4, kInputRows = 6, kBlockChannels = 4;

/// Each points at column 0 of a row.
using InputRows = std::array<const Vec*, kInputRows>;
using OutputRows = std::array<Vec*, kBlockRows>;

/// Filters in the Winograd domain, in the order that the kernel reads them.
struct Filters {
    /// Both are rounded up to a multiple of kBlockChannels.
    int inputs = 0, outputs = 0;
    std::vector<float> packed;
    /// Where `packed` holds 16-bit integers, what their 1 stands for in each output channel.
    std::vector<float> units;

    /// `taps` is [outputs][inputs][3][3].
    static Filters forward(const float* taps, int outputs, int inputs);
    /// The adjoint of forward(taps, outputs, inputs).
    static Filters adjoint(const float* taps, int outputs, int inputs);
    /// The same for products in 16 bits, where the CPU is faster at those. Results keep about 10 bits of
    /// the largest value nearby, which is enough for detail that is added to 8-bit samples.
    Filters shortened() const;
};

/// What becomes of a convolution's result v, given the value s at the same place in `skip`.
struct Finish {
    enum Rule {
        /// v
        plain,
        /// s − v
        subtract,
        /// max(0, s + v − threshold)
        shrink,
        /// s − v where `gate` is positive, else 0
        subtract_gated,
    };
    Rule rule = plain;
    OutputRows skip{}, gate{};
    const float* thresholds = nullptr;
};

/// Makes rows y … y + 3 from rows y − 1 … y + 4. `width` is even, and `out` may be the rows of `finish.skip`.
/// Shortened filters need `peak`, the largest magnitude in each lane of `in`, and return the same of
/// `out` unless the rule is plain. With them, `in` may be negative only if the rule is shrink.
Vec convolve(const InputRows& in, const Vec& peak, int width, const Filters& filters, const Finish& finish,
             const OutputRows& out);

/// The gradient of a loss with respect to a convolution's taps, summed over blocks of rows.
class TapGradient {
public:
    TapGradient(int outputs, int inputs, int width);
    void add(const InputRows& in, const OutputRows& output_gradient);
    /// Writes factor × the gradient as [outputs][inputs][3][3].
    void write(float factor, float* taps) const;

private:
    int outputs_, inputs_, padded_outputs_, width_;
    Buffer<Vec> sums_, in_, out_;
};

}  // namespace sparsesr
