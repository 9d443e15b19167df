#pragma once

#include "core/shorts.h"

/// The two number types that sums of products may use. Each packs its operands into 32-bit words,
/// `kChannels` operands a word; `plus` and `minus` work on such words.
namespace sparsesr {

struct FloatProducts {
    static constexpr int kChannels = 1;
    using Sum = Vec;

    static SPARSESR_INLINE Vec plus(Vec a, Vec b) { return a + b; }
    static SPARSESR_INLINE Vec minus(Vec a, Vec b) { return a - b; }
    static SPARSESR_INLINE Sum product(Vec weight, Vec operand) { return weight * operand; }
    static SPARSESR_INLINE Sum add(Sum sum, Vec weight, Vec operand) { return mul_add(weight, operand, sum); }
    static SPARSESR_INLINE Vec value(Sum sum) { return sum; }
};

#if defined(SPARSESR_X86)
/// Pairs of 16-bit integers: x86 multiplies twice as many of them at a time as floats. Sums wrap around.
struct ShortProducts {
    static constexpr int kChannels = 2;
    using Raw = Shorts::Raw;
#if defined(__GNUC__)
    // With the intrinsics' own type, GCC copies every sum on each turn of a loop.
    using Sum = std::uint32_t __attribute__((vector_size(sizeof(Vec))));
#else
    struct Sum {
        Raw raw;
        Sum operator+(Sum other) const { return {SPARSESR_X86(add_epi32)(raw, other.raw)}; }
        Sum operator-(Sum other) const { return {SPARSESR_X86(sub_epi32)(raw, other.raw)}; }
    };
#endif

    static SPARSESR_INLINE Vec plus(Vec a, Vec b) {
        return same_bits<Vec>(SPARSESR_X86(add_epi16)(same_bits<Raw>(a), same_bits<Raw>(b)));
    }
    static SPARSESR_INLINE Vec minus(Vec a, Vec b) {
        return same_bits<Vec>(SPARSESR_X86(sub_epi16)(same_bits<Raw>(a), same_bits<Raw>(b)));
    }
    static SPARSESR_INLINE Sum product(Vec weight, Vec operand) {
        return same_bits<Sum>(SPARSESR_X86(madd_epi16)(same_bits<Raw>(weight), same_bits<Raw>(operand)));
    }
    static SPARSESR_INLINE Sum add(Sum sum, Vec weight, Vec operand) {
#if defined(EIGEN_VECTORIZE_AVX512)
        sum = same_bits<Sum>(
            _mm512_dpwssd_epi32(same_bits<Raw>(sum), same_bits<Raw>(operand), same_bits<Raw>(weight)));
#else
        sum = sum + product(weight, operand);
#endif
#if defined(__GNUC__)
        __asm__("" : "+v"(sum));  // or the compiler regroups the sums, and runs out of registers
#endif
        return sum;
    }
    static SPARSESR_INLINE Vec value(Sum sum) { return SPARSESR_X86(cvtepi32_ps)(same_bits<Raw>(sum)); }
};
#else
using ShortProducts = FloatProducts;
#endif

}  // namespace sparsesr
