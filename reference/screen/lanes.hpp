#pragma once

// Arithmetic on a type V that is one double (a GPU thread, or the host's careful path) or a vector of them. Comparing
// two V gives a mask, and masks combine with & | !. Nothing here calls a math library.

#include "reference/score.hpp"

#if defined(__CUDACC_RTC__) || defined(__HIP_DEVICE_COMPILE__) || defined(__HIPCC_RTC__)
#define ULPSCOPE_ON_GPU
#define ULPSCOPE_UNROLL _Pragma("unroll")
#define ULPSCOPE_UNROLL_ON_GPU _Pragma("unroll")
#define ULPSCOPE_KEEP_LOOP _Pragma("unroll 1")
#else
#define ULPSCOPE_UNROLL _Pragma("GCC unroll 16")
#define ULPSCOPE_UNROLL_ON_GPU
#define ULPSCOPE_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

namespace ulpscope {

template <class V>
struct Lanes;

template <>
struct Lanes<double> {
  using Mask = bool;
  using Word = u64;
  using Counter = u32;
  static constexpr int count = 1;
#ifdef __CUDACC_RTC__
  static Word bits(double x) { return __double_as_longlong(x); }
  static double value(Word bits) { return __longlong_as_double(bits); }
  static double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
  static double nearest(double x) { return ::rint(x); }
  static double root(double x) { return __dsqrt_rn(x); }
  static double absolute(double x) { return ::fabs(x); }
#else
  static Word bits(double x) { return __builtin_bit_cast(Word, x); }
  static double value(Word bits) { return __builtin_bit_cast(double, bits); }
  static double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
  static double nearest(double x) { return __builtin_rint(x); }
  static double root(double x) { return __builtin_sqrt(x); }
  static double absolute(double x) { return __builtin_fabs(x); }
#endif
  static double pick(Mask mask, double yes, double no) { return mask ? yes : no; }
  static double greater(double a, double b) { return a > b ? a : b; }
  static double lesser(double a, double b) { return a < b ? a : b; }
  static bool any(Mask mask) { return mask; }
  static bool all(Mask mask) { return mask; }
  static double splat(double x) { return x; }
  static Mask every(bool truth) { return truth; }
  static Mask within(Word x, u64 first, u64 length) { return x - first < length; }
  // Of two numbers that are not negative.
  static double larger_size(double a, double b) { return value(larger(bits(a), bits(b))); }
  static double number(Word whole) { return static_cast<double>(whole); }
  static double lane(double x, int /*lane*/) { return x; }
  static void increment(Counter& counter, Mask mask) { counter += mask ? 1 : 0; }
  static u32 total(Counter counter) { return counter; }
};

template <class V>
using Mask = typename Lanes<V>::Mask;

constexpr u64 sign_mask = 1ULL << 63;
constexpr u64 exponent_mask = 0x7ffULL << 52;
constexpr u64 fraction_mask = (1ULL << 52) - 1;
constexpr u64 bits_of_one = 1023ULL << 52;

template <class V>
inline V splat(double x) {
  return Lanes<V>::splat(x);
}
template <class V>
inline typename Lanes<V>::Word to_bits(V x) {
  return Lanes<V>::bits(x);
}
template <class V>
inline V from_bits(typename Lanes<V>::Word bits) {
  return Lanes<V>::value(bits);
}
template <class V>
inline V fused(V a, V b, V c) {
  return Lanes<V>::fused(a, b, c);
}
template <class V>
inline V nearest(V x) {
  return Lanes<V>::nearest(x);
}
template <class V>
inline V pick(Mask<V> mask, V yes, V no) {
  return Lanes<V>::pick(mask, yes, no);
}
template <class V>
inline V size_of(V x) {
  return Lanes<V>::absolute(x);
}
template <class V>
inline V at_least(V x, V low) {
  return Lanes<V>::greater(x, low);
}
template <class V>
inline V at_most(V x, V high) {
  return Lanes<V>::lesser(x, high);
}
template <class V>
inline V clamped(V x, double low, double high) {
  return at_most(at_least(x, splat<V>(low)), splat<V>(high));
}
// x, negated where `sign` has its sign bit set.
template <class V>
inline V flipped(V x, V sign) {
  return from_bits<V>(to_bits(x) ^ (to_bits(sign) & sign_mask));
}
template <class V>
inline Mask<V> has_sign_bit(V x) {
  return flipped(splat<V>(1), x) < 0.0;
}
// The power of two at or below |x|, for a normal x.
template <class V>
inline V binade_of(V x) {
  return from_bits<V>(to_bits(x) & exponent_mask);
}
// |x| scaled into [1, 2), for a normal x.
template <class V>
inline V mantissa_of(V x) {
  return from_bits<V>((to_bits(x) & fraction_mask) | bits_of_one);
}
// The biased exponent, as a number.
template <class V>
inline V exponent_field(V x) {
  return from_bits<V>((to_bits(x) & exponent_mask) >> 52 | 1075ULL << 52) - 0x1p52;
}
// 2^n for a whole n from -1022 to 1023.
template <class V>
inline V power_of_two(V n) {
  return from_bits<V>(to_bits(n + (0x1p52 + 1023)) << 52);
}
// Of a power of two from 2^-1022 to 2^1022.
template <class V>
inline V inverse_of(V power) {
  return from_bits<V>(2 * bits_of_one - to_bits(power));
}
template <class V>
inline Mask<V> is_odd(V whole) {
  return nearest(whole * 0.5) * 2.0 != whole;
}
template <class V>
inline Mask<V> is_finite(V x) {
  return size_of(x) < ULPSCOPE_INFINITY;
}

// |x| = mantissa * 2^exponent, for a finite x other than zero.
template <class V>
struct Split {
  V mantissa;
  V exponent;
};

template <class V>
inline Split<V> split(V x) {
  const Mask<V> subnormal = size_of(x) < 0x1p-1022;
  const V normal = pick(subnormal, x * 0x1p64, x);
  return {mantissa_of(normal), exponent_field(normal) - pick(subnormal, splat<V>(1087), splat<V>(1023))};
}

}  // namespace ulpscope
