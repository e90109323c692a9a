#pragma once

// The few functions that recipes evaluate at scattered arguments. Each is one polynomial fitted to MPFR, so that no
// lookup is needed.

#include "reference/screen/number.hpp"

namespace ulpscope {

template <bool wide>
struct Kernel {
  Polynomial<wide> polynomial;
  double centre;
  double error;  // relative, with room for a few operations on the value
};

template <bool wide>
struct Kernels {
  Kernel<wide> sine;         // sin(pi h) / h, of h^2 <= 1/4
  Kernel<wide> logarithm;    // log2((1 + s) / (1 - s)) / s, of s^2 <= 1/32
  Kernel<wide> exponential;  // (2^(f/2) - 1) / f, of |f| <= 1/2
  Kernel<wide> arctangent;   // atan(t) / t, of t^2 <= 1/16
  double ln2[2];             // each as two doubles
  double quarter_pi[2];
  double atan_half[2];
  // For each exponent from 0, one unit in the last place divided by pi, modulo 2, as three doubles.
  double half_turns[1024][3];
};

template <bool wide>
const Kernels<wide>& fitted_kernels();

template <class V, bool wide>
inline Number<V, wide> constant(const double (&parts)[2]) {
  return {splat<V>(parts[0]), splat<V>(wide ? parts[1] : 0)};
}

// x * kernel(x^2)
template <class V, bool wide>
inline Number<V, wide> odd_function(const Kernel<wide>& kernel, Number<V, wide> x) {
  const Number<V, wide> square = x * x;
  Number<V, wide> t{square.hi - kernel.centre};
  if constexpr (wide) t.lo = (square.hi - (t.hi + kernel.centre)) + square.lo;
  return x * horner<true>(kernel.polynomial, t);
}

// log2 x = exponent + fraction, the fraction within 1/2 and accurate relative to itself.
template <class V, bool wide>
struct Logarithm {
  V exponent;
  Number<V, wide> fraction;
};

template <class V, bool wide>
inline Logarithm<V, wide> binary_logarithm(const Kernels<wide>& kernels, V x) {
  Split<V> parts = split(x);
  const Mask<V> upper = parts.mantissa > 1.4142;
  const V m = pick(upper, parts.mantissa * 0.5, parts.mantissa);
  const auto above = exact_sum(m, splat<V>(1));
  const auto s = Number<V, wide>{m - 1.0} / Number<V, wide>{above.hi, above.lo};
  return {pick(upper, parts.exponent + 1.0, parts.exponent), odd_function(kernels.logarithm, s)};
}

}  // namespace ulpscope
