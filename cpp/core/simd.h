#pragma once

#include <Eigen/Core>

#if defined(_MSC_VER)
#define SPARSESR_INLINE __forceinline
#define SPARSESR_INLINE_LAMBDA
#define SPARSESR_UNROLL
#define SPARSESR_ROLLED
#else
#define SPARSESR_INLINE inline __attribute__((always_inline))
#define SPARSESR_INLINE_LAMBDA __attribute__((always_inline))
#define SPARSESR_UNROLL _Pragma("GCC unroll 16")
#define SPARSESR_ROLLED _Pragma("GCC unroll 1")
#endif

namespace sparsesr {

namespace packet = Eigen::internal;

/// One register of floats. It wraps Eigen's packet, because Eigen::Array has no vector select.
struct Vec {
    using Packet = packet::packet_traits<float>::type;
    Packet raw;

    Vec() = default;
    SPARSESR_INLINE Vec(Packet value) : raw(value) {}
    SPARSESR_INLINE Vec(float value) : raw(packet::pset1<Packet>(value)) {}

    static SPARSESR_INLINE Vec load(const float* from) { return packet::ploadu<Packet>(from); }
    /// 0, 1, 2...
    static SPARSESR_INLINE Vec ramp() { return packet::plset<Packet>(0.f); }
    SPARSESR_INLINE void store(float* to) const { packet::pstoreu(to, raw); }
};

/// Adding this to a float below 2²² leaves its rounded value in the low bits.
inline constexpr float kRounder = 12582912;

inline constexpr int kLanes = sizeof(Vec) / sizeof(float);

SPARSESR_INLINE Vec operator+(Vec a, Vec b) { return packet::padd(a.raw, b.raw); }
SPARSESR_INLINE Vec operator-(Vec a, Vec b) { return packet::psub(a.raw, b.raw); }
SPARSESR_INLINE Vec operator*(Vec a, Vec b) { return packet::pmul(a.raw, b.raw); }
SPARSESR_INLINE Vec operator/(Vec a, Vec b) { return packet::pdiv(a.raw, b.raw); }
SPARSESR_INLINE Vec& operator+=(Vec& a, Vec b) { return a = a + b; }
/// a·b + c
SPARSESR_INLINE Vec mul_add(Vec a, Vec b, Vec c) { return packet::pmadd(a.raw, b.raw, c.raw); }
SPARSESR_INLINE Vec max(Vec a, Vec b) { return packet::pmax(a.raw, b.raw); }
SPARSESR_INLINE Vec min(Vec a, Vec b) { return packet::pmin(a.raw, b.raw); }
SPARSESR_INLINE Vec abs(Vec a) { return packet::pabs(a.raw); }
SPARSESR_INLINE Vec sqrt(Vec a) { return packet::psqrt(a.raw); }
/// 1 / √a for a normal, positive a, to about 22 bits. Eigen's spends as long again on special values.
SPARSESR_INLINE Vec inverse_sqrt(Vec a) {
#if defined(EIGEN_VECTORIZE_AVX2) && !defined(EIGEN_VECTORIZE_AVX512)
    const Vec guess = _mm256_rsqrt_ps(a.raw);
    return guess * mul_add(a * guess, guess * -0.5f, 1.5f);
#else
    return packet::prsqrt(a.raw);
#endif
}
/// `yes` in the lanes where a < b, else `no`.
SPARSESR_INLINE Vec if_less(Vec a, Vec b, Vec yes, Vec no) {
    return packet::pselect(packet::pcmp_lt(a.raw, b.raw), yes.raw, no.raw);
}
SPARSESR_INLINE float sum(Vec a) { return packet::predux(a.raw); }
/// Writes the sum of each of four vectors.
SPARSESR_INLINE void store_sums(const Vec* four, float* to) {
#if defined(EIGEN_VECTORIZE_AVX2) && !defined(EIGEN_VECTORIZE_AVX512)
    const __m256 halves =
        _mm256_hadd_ps(_mm256_hadd_ps(four[0].raw, four[1].raw), _mm256_hadd_ps(four[2].raw, four[3].raw));
    _mm_storeu_ps(to, _mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps(halves, 1)));
#else
    for (int i = 0; i < 4; ++i) to[i] = sum(four[i]);
#endif
}

/// Transposes a square of kLanes × kLanes floats; the strides are in floats.
SPARSESR_INLINE void transpose(const float* from, std::ptrdiff_t from_stride, float* to,
                               std::ptrdiff_t to_stride) {
    packet::PacketBlock<Vec::Packet, kLanes> block;
    SPARSESR_UNROLL
    for (int i = 0; i < kLanes; ++i) block.packet[i] = Vec::load(from + i * from_stride).raw;
    packet::ptranspose(block);
    SPARSESR_UNROLL
    for (int i = 0; i < kLanes; ++i) Vec(block.packet[i]).store(to + i * to_stride);
}

template <class T>
SPARSESR_INLINE void prefetch(const T* values, std::ptrdiff_t count) {
    constexpr std::ptrdiff_t kLine = 64;
    for (std::ptrdiff_t at = 0; at < count * std::ptrdiff_t(sizeof(T)); at += kLine)
        packet::prefetch(reinterpret_cast<const char*>(values) + at);
}

inline float* floats(Vec* vectors) { return reinterpret_cast<float*>(vectors); }
inline const float* floats(const Vec* vectors) { return reinterpret_cast<const float*>(vectors); }

constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return ceil_div(value, multiple) * multiple; }

}  // namespace sparsesr
