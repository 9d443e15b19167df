#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/simd.h"

/// The two number types that a convolution's products may use. Each packs its operands into 32-bit words,
/// `kChannels` input channels a word.
namespace sparsesr {

struct FloatProducts {
    static constexpr int kChannels = 1;
    using Sum = Vec;

    /// 4 channels × kColumns sums, their operands and one weight fill the registers.
#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
    static constexpr int kColumns = 4;
#elif defined(EIGEN_VECTORIZE_FMA)
    static constexpr int kColumns = 3;
#else
    static constexpr int kColumns = 2;
#endif

    static SPARSESR_INLINE Sum product(Vec weight, Vec operand) { return weight * operand; }
    static SPARSESR_INLINE Sum add(Sum sum, Vec weight, Vec operand) { return mul_add(weight, operand, sum); }
    static SPARSESR_INLINE Vec value(Sum sum) { return sum; }
};

#if defined(EIGEN_VECTORIZE_SSE2)
#if defined(EIGEN_VECTORIZE_AVX512)
#define SPARSESR_X86(name) _mm512_##name
#elif defined(EIGEN_VECTORIZE_AVX2)
#define SPARSESR_X86(name) _mm256_##name
#else
#define SPARSESR_X86(name) _mm_##name
#endif

/// Pairs of 16-bit integers: x86 multiplies twice as many of them at a time as floats.
struct ShortProducts {
    static constexpr int kChannels = 2, kColumns = kLanes == 16 ? 4 : 2;
    using Sum = decltype(SPARSESR_X86(set1_epi32)(0));

    static SPARSESR_INLINE Sum product(Vec weight, Vec operand) {
        return SPARSESR_X86(madd_epi16)(as<Sum>(weight), as<Sum>(operand));
    }
    static SPARSESR_INLINE Sum add(Sum sum, Vec weight, Vec operand) {
        sum = SPARSESR_X86(add_epi32)(sum, product(weight, operand));
#if defined(__GNUC__)
        __asm__("" : "+v"(sum));  // or the compiler regroups the sums, and runs out of registers
#endif
        return sum;
    }
    static SPARSESR_INLINE Vec value(Sum sum) { return SPARSESR_X86(cvtepi32_ps)(sum); }
    /// Both times `gain` must round to within 16 bits.
    static SPARSESR_INLINE Vec pack(Vec low, Vec high, Vec gain) {
        // Adding this leaves a float's rounded value in its low bits.
        constexpr float kRounder = 12582912;
        const Sum lower = as<Sum>(mul_add(low, gain, kRounder));
        const Sum upper = SPARSESR_X86(slli_epi32)(as<Sum>(mul_add(high, gain, kRounder)), 16);
#if defined(EIGEN_VECTORIZE_AVX512)
        return as<Vec>(_mm512_mask_blend_epi16(0xAAAAAAAA, lower, upper));
#elif defined(EIGEN_VECTORIZE_AVX2)
        return as<Vec>(_mm256_blend_epi16(lower, upper, 0xAA));
#else
        return as<Vec>(_mm_or_si128(_mm_and_si128(lower, _mm_set1_epi32(0xFFFF)), upper));
#endif
    }

private:
    template <class To, class From>
    static SPARSESR_INLINE To as(From from) {
        To to;
        std::memcpy(static_cast<void*>(&to), &from, sizeof to);
        return to;
    }
};
#undef SPARSESR_X86
#else
using ShortProducts = FloatProducts;
#endif

}  // namespace sparsesr
