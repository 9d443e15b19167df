#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/simd.h"

#if defined(EIGEN_VECTORIZE_AVX512)
#define SPARSESR_X86(name) _mm512_##name
#elif defined(EIGEN_VECTORIZE_AVX2)
#define SPARSESR_X86(name) _mm256_##name
#elif defined(EIGEN_VECTORIZE_SSE2)
#define SPARSESR_X86(name) _mm_##name
#endif

namespace sparsesr {

inline constexpr int kShortLanes = 2 * kLanes;
/// Leaves room for rounding.
inline constexpr float kLargestShort = 32760;

template <class To, class From>
SPARSESR_INLINE To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

/// One register of 16-bit integers, for which Eigen has no packet on x86. Sums wrap around.
struct Shorts {
    using Lanes = std::array<std::int16_t, kShortLanes>;

    static Shorts all(int value);
    /// Lanes 0, 2… from `even` and 1, 3… from `odd`, both times `gain`. They must round to within 16 bits.
    static Shorts rounded(Vec even, Vec odd, Vec gain);
    /// this − ⌊a·b / 2¹⁶⌋
    Shorts minus_product(Shorts a, Shorts b) const;
    Shorts larger(Shorts other) const;
    Shorts magnitude() const;
    /// Has bit kMaskStep · i set where lane i exceeds that of `bound`.
    std::uint32_t above(Shorts bound) const;

    SPARSESR_INLINE int largest() const {
        std::int16_t most = INT16_MIN;
        for (const std::int16_t lane : same_bits<Lanes>(raw)) most = std::max(most, lane);
        return most;
    }

#if defined(SPARSESR_X86)
    static constexpr int kMaskStep = kLanes == 16 ? 1 : 2;
    using Raw = decltype(SPARSESR_X86(set1_epi32)(0));
#else
    static constexpr int kMaskStep = 1;
    using Raw = Lanes;
#endif
    Raw raw;
};

#if defined(SPARSESR_X86)

SPARSESR_INLINE Shorts Shorts::all(int value) { return {SPARSESR_X86(set1_epi16)(std::int16_t(value))}; }

SPARSESR_INLINE Shorts Shorts::rounded(Vec even, Vec odd, Vec gain) {
    const Raw lower = same_bits<Raw>(mul_add(even, gain, kRounder));
    const Raw upper = SPARSESR_X86(slli_epi32)(same_bits<Raw>(mul_add(odd, gain, kRounder)), 16);
#if defined(EIGEN_VECTORIZE_AVX512)
    return {_mm512_mask_blend_epi16(0xAAAAAAAA, lower, upper)};
#elif defined(EIGEN_VECTORIZE_AVX2)
    return {_mm256_blend_epi16(lower, upper, 0xAA)};
#else
    return {_mm_or_si128(_mm_and_si128(lower, _mm_set1_epi32(0xFFFF)), upper)};
#endif
}

SPARSESR_INLINE Shorts Shorts::minus_product(Shorts a, Shorts b) const {
    return {SPARSESR_X86(sub_epi16)(raw, SPARSESR_X86(mulhi_epi16)(a.raw, b.raw))};
}

SPARSESR_INLINE Shorts Shorts::larger(Shorts other) const {
    return {SPARSESR_X86(max_epi16)(raw, other.raw)};
}

SPARSESR_INLINE Shorts Shorts::magnitude() const {
#if defined(EIGEN_VECTORIZE_AVX2)
    return {SPARSESR_X86(abs_epi16)(raw)};
#else
    return larger({_mm_sub_epi16(_mm_setzero_si128(), raw)});
#endif
}

SPARSESR_INLINE std::uint32_t Shorts::above(Shorts bound) const {
#if defined(EIGEN_VECTORIZE_AVX512)
    return _mm512_cmpgt_epi16_mask(raw, bound.raw);
#else
    return SPARSESR_X86(movemask_epi8)(SPARSESR_X86(cmpgt_epi16)(raw, bound.raw)) & 0x55555555;
#endif
}

#else

template <class Lane>
SPARSESR_INLINE Shorts each_short(Lane lane) {
    Shorts result;
    for (int i = 0; i < kShortLanes; ++i) result.raw[i] = std::int16_t(lane(i));
    return result;
}

SPARSESR_INLINE Shorts Shorts::all(int value) {
    return each_short([&](int) { return value; });
}

SPARSESR_INLINE Shorts Shorts::rounded(Vec even, Vec odd, Vec gain) {
    const Vec both[] = {even * gain, odd * gain};
    return each_short([&](int i) { return std::lrint(floats(both + i % 2)[i / 2]); });
}

SPARSESR_INLINE Shorts Shorts::minus_product(Shorts a, Shorts b) const {
    return each_short([&](int i) { return raw[i] - (a.raw[i] * b.raw[i] >> 16); });
}

SPARSESR_INLINE Shorts Shorts::larger(Shorts other) const {
    return each_short([&](int i) { return std::max(raw[i], other.raw[i]); });
}

SPARSESR_INLINE Shorts Shorts::magnitude() const {
    return each_short([&](int i) { return std::abs(raw[i]); });
}

SPARSESR_INLINE std::uint32_t Shorts::above(Shorts bound) const {
    std::uint32_t mask = 0;
    for (int i = 0; i < kShortLanes; ++i) mask |= std::uint32_t(raw[i] > bound.raw[i]) << i;
    return mask;
}

#endif

}  // namespace sparsesr
