#pragma once

// Lanes for the widest vector of doubles that this file is compiled for.

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "reference/screen/lanes.hpp"

namespace ulpscope {

#if defined(__AVX512DQ__)
constexpr int vector_lanes = 8;
#elif defined(__AVX2__)
constexpr int vector_lanes = 4;
#else
constexpr int vector_lanes = 2;
#endif

using Vector = double __attribute__((vector_size(8 * vector_lanes)));

template <>
struct Lanes<Vector> {
  using Mask = decltype(Vector{} < Vector{});
  using Word = u64 __attribute__((vector_size(8 * vector_lanes)));
  using Counter = Mask;
  static constexpr int count = vector_lanes;

  static Word bits(Vector x) { return __builtin_bit_cast(Word, x); }
  static Vector value(Word bits) { return __builtin_bit_cast(Vector, bits); }
  static Vector absolute(Vector x) { return value(bits(x) & ~sign_mask); }

#if defined(__AVX512DQ__)
  static Vector fused(Vector a, Vector b, Vector c) { return _mm512_fmadd_pd(a, b, c); }
  static Vector nearest(Vector x) { return _mm512_maskz_roundscale_pd(0xff, x, _MM_FROUND_NO_EXC); }
  static Vector root(Vector x) { return _mm512_maskz_sqrt_pd(0xff, x); }
  static Vector load(const float* from) { return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from)); }
  static unsigned packed(Mask mask) { return _mm512_movepi64_mask(__builtin_bit_cast(__m512i, mask)); }
#elif defined(__AVX2__)
  static Vector fused(Vector a, Vector b, Vector c) { return _mm256_fmadd_pd(a, b, c); }
  static Vector nearest(Vector x) { return _mm256_round_pd(x, _MM_FROUND_NO_EXC); }
  static Vector root(Vector x) { return _mm256_sqrt_pd(x); }
  static Vector load(const float* from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }
  static unsigned packed(Mask mask) { return _mm256_movemask_pd(__builtin_bit_cast(Vector, mask)); }
#else
  static Vector fused(Vector a, Vector b, Vector c) {
    return Vector{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
  }
  static Vector nearest(Vector x) { return Vector{__builtin_rint(x[0]), __builtin_rint(x[1])}; }
  static Vector root(Vector x) { return Vector{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])}; }
  static Vector load(const float* from) { return Vector{from[0], from[1]}; }
  static unsigned packed(Mask mask) { return (mask[0] & 1) | (mask[1] & 2); }
#endif

  static Vector load(const double* from) {
    Vector x;
    __builtin_memcpy(&x, from, sizeof x);
    return x;
  }
  static bool any(Mask mask) { return packed(mask) != 0; }
  static bool all(Mask mask) { return packed(mask) == (1U << count) - 1; }
  static Mask every(bool truth) { return Mask{} - (truth ? 1 : 0); }
  static Mask within(Word x, u64 first, u64 length) {
    return __builtin_bit_cast(Mask, x - (first ^ sign_mask)) < static_cast<i64>(length ^ sign_mask);
  }
  static Vector larger_size(Vector a, Vector b) { return a > b ? a : b; }
  static double lane(Vector x, int lane) { return x[lane]; }
  static void increment(Counter& counter, Mask mask) { counter -= mask; }
  static u32 total(Counter counter) {
    u32 sum = 0;
    for (int lane = 0; lane < count; ++lane) sum += counter[lane];
    return sum;
  }
};

}  // namespace ulpscope
