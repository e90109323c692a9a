#pragma once

// Lanes for the CPU: a few of the widest registers that this file is compiled for. The judge is one long chain of
// dependent operations, and doing each on several registers in turn keeps the CPU's pipelines full.

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "reference/screen/lanes.hpp"

namespace ulpscope {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp): the types differ with the instruction set

#if defined(__AVX512DQ__)
constexpr int register_lanes = 8;
#elif defined(__AVX2__)
constexpr int register_lanes = 4;
#else
constexpr int register_lanes = 2;
#endif
constexpr int registers = register_lanes == 2 ? 1 : 2;

using Doubles = double __attribute__((vector_size(8 * register_lanes)));
using Words = u64 __attribute__((vector_size(8 * register_lanes)));
using Truths = decltype(Doubles{} < Doubles{});

struct Native {
#if defined(__AVX512DQ__)
  static Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
  static Doubles nearest(Doubles x) { return _mm512_maskz_roundscale_pd(0xff, x, _MM_FROUND_NO_EXC); }
  static Doubles root(Doubles x) { return _mm512_maskz_sqrt_pd(0xff, x); }
  static Doubles load(const float* from) { return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from)); }
  static Doubles pick(Truths mask, Doubles yes, Doubles no) { return mask < 0 ? yes : no; }
  static u64 packed(Truths mask) { return _mm512_movepi64_mask(__builtin_bit_cast(__m512i, mask)); }
#elif defined(__AVX2__)
  static Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
  static Doubles nearest(Doubles x) { return _mm256_round_pd(x, _MM_FROUND_NO_EXC); }
  static Doubles root(Doubles x) { return _mm256_sqrt_pd(x); }
  static Doubles load(const float* from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }
  static Doubles pick(Truths mask, Doubles yes, Doubles no) {
    return _mm256_blendv_pd(no, yes, __builtin_bit_cast(Doubles, mask));
  }
  static u64 packed(Truths mask) { return _mm256_movemask_pd(__builtin_bit_cast(Doubles, mask)); }
#else
  static Doubles fused(Doubles a, Doubles b, Doubles c) {
    return Doubles{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
  }
  static Doubles nearest(Doubles x) { return Doubles{__builtin_rint(x[0]), __builtin_rint(x[1])}; }
  static Doubles root(Doubles x) { return Doubles{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])}; }
  static Doubles load(const float* from) { return Doubles{from[0], from[1]}; }
  static Doubles pick(Truths mask, Doubles yes, Doubles no) { return mask ? yes : no; }
  static u64 packed(Truths mask) { return (mask[0] & 1) | (mask[1] & 2); }
#endif
  static Doubles load(const double* from) {
    Doubles x;
    __builtin_memcpy(&x, from, sizeof x);
    return x;
  }
};

template <class Part>
struct Bundle {
  Part parts[registers];
};

// An operand is a bundle, or one number for every lane.
template <class Part>
Part part_of(const Bundle<Part>& bundle, int r) {
  return bundle.parts[r];
}
template <class Scalar>
Scalar part_of(Scalar scalar, int /*r*/) {
  return scalar;
}

template <class Make>
auto each(Make make) {
  Bundle<decltype(make(0))> bundle;
  ULPSCOPE_UNROLL
  for (int r = 0; r < registers; ++r) bundle.parts[r] = make(r);
  return bundle;
}

template <class T>
concept IsBundle = requires(T bundle) {
  bundle.parts;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ULPSCOPE_LANEWISE(symbol)                                           \
  template <class A, class B>                                               \
  requires IsBundle<A> || IsBundle<B>                                       \
  auto operator symbol(const A& a, const B& b) {                            \
    return each([&](int r) { return part_of(a, r) symbol part_of(b, r); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
ULPSCOPE_LANEWISE(+) ULPSCOPE_LANEWISE(-) ULPSCOPE_LANEWISE(*) ULPSCOPE_LANEWISE(/)
ULPSCOPE_LANEWISE(&) ULPSCOPE_LANEWISE(|) ULPSCOPE_LANEWISE(^) ULPSCOPE_LANEWISE(<<) ULPSCOPE_LANEWISE(>>)
ULPSCOPE_LANEWISE(<) ULPSCOPE_LANEWISE(<=) ULPSCOPE_LANEWISE(>) ULPSCOPE_LANEWISE(>=) ULPSCOPE_LANEWISE(==) ULPSCOPE_LANEWISE(!=)

template <IsBundle A> A operator-(const A& a) { return each([&](int r) { return -a.parts[r]; }); }
template <IsBundle A> A operator!(const A& a) { return each([&](int r) { return ~a.parts[r]; }); }
template <IsBundle A> void operator+=(A& a, const A& b) { a = a + b; }
template <IsBundle A> void operator&=(A& a, const A& b) { a = a & b; }
template <IsBundle A> void operator|=(A& a, const A& b) { a = a | b; }
// clang-format on

using Vector = Bundle<Doubles>;

}  // namespace

template <>
struct Lanes<Vector> {
  using Mask = Bundle<Truths>;
  using Word = Bundle<Words>;
  using Counter = Truths;
  using V = const Vector&;
  static constexpr int count = registers * register_lanes;

  // clang-format off
  static Word bits(V x) { return each([&](int r) { return __builtin_bit_cast(Words, x.parts[r]); }); }
  static Vector value(const Word& bits) { return each([&](int r) { return __builtin_bit_cast(Doubles, bits.parts[r]); }); }
  static Vector splat(double x) { return x - Vector{}; }
  static Vector absolute(V x) { return value(bits(x) & ~sign_mask); }
  static Vector fused(V a, V b, V c) { return each([&](int r) { return Native::fused(a.parts[r], b.parts[r], c.parts[r]); }); }
  static Vector nearest(V x) { return each([&](int r) { return Native::nearest(x.parts[r]); }); }
  static Vector root(V x) { return each([&](int r) { return Native::root(x.parts[r]); }); }
  static Vector pick(const Mask& mask, V yes, V no) { return each([&](int r) { return Native::pick(mask.parts[r], yes.parts[r], no.parts[r]); }); }
  static Vector greater(V a, V b) { return each([&](int r) { return a.parts[r] > b.parts[r] ? a.parts[r] : b.parts[r]; }); }
  static Vector lesser(V a, V b) { return each([&](int r) { return a.parts[r] < b.parts[r] ? a.parts[r] : b.parts[r]; }); }
  static Vector larger_size(V a, V b) { return greater(a, b); }
  template <class Element>
  static Vector load(const Element* from) { return each([&](int r) { return Native::load(from + r * register_lanes); }); }
  static double lane(V x, int lane) { return x.parts[lane / register_lanes][lane % register_lanes]; }
  static Mask every(bool truth) { return Mask{} - (truth ? 1 : 0); }
  // clang-format on

  static Vector number(const Word& whole) {
    const auto half = [](const Word& word) { return value(word | 1075ULL << 52) - 0x1p52; };
    return fused(half(whole >> 32), splat(0x1p32), half(whole & 0xffffffffULL));
  }
  static Mask first(int lanes) {
    Truths numbers{};
    for (int lane = 0; lane < register_lanes; ++lane) numbers[lane] = lane;
    return each([&](int r) { return numbers < lanes - r * register_lanes; });
  }
  static Mask within(const Word& x, u64 first, u64 length) {
    return each([&](int r) {
      return __builtin_bit_cast(Truths, x.parts[r] - (first ^ sign_mask)) < static_cast<i64>(length ^ sign_mask);
    });
  }
  static u64 packed(const Mask& mask) {
    u64 bits = 0;
    ULPSCOPE_UNROLL
    for (int r = 0; r < registers; ++r) bits |= Native::packed(mask.parts[r]) << r * register_lanes;
    return bits;
  }
  static bool any(const Mask& mask) {
    Truths some{};
    ULPSCOPE_UNROLL
    for (const Truths& part : mask.parts) some |= part;
    return Native::packed(some) != 0;
  }
  static bool all(const Mask& mask) {
    Truths common = ~Truths{};
    ULPSCOPE_UNROLL
    for (const Truths& part : mask.parts) common &= part;
    return Native::packed(common) == (1U << register_lanes) - 1;
  }
  static void increment(Counter& counter, const Mask& mask) {
    ULPSCOPE_UNROLL
    for (const Truths& part : mask.parts) counter -= part;
  }
  static u32 total(Counter counter) {
    u32 sum = 0;
    for (int lane = 0; lane < register_lanes; ++lane) sum += counter[lane];
    return sum;
  }
};

}  // namespace ulpscope
