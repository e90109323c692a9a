#pragma once

// The screen's working numbers. A wide one is a sum of two doubles, good to about 2^-103; a narrow one is one double.
// Both take the same operations, so each recipe is written once.

#include "reference/screen/lanes.hpp"

namespace ulpscope {

template <class V, bool wide>
struct Number {
  V hi;
  V lo{};
};

template <class V>
inline Number<V, true> exact_sum(V a, V b) {
  const V sum = a + b;
  const V b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

// Needs |a| >= |b|, or a = 0.
template <class V>
inline Number<V, true> ordered_sum(V a, V b) {
  const V sum = a + b;
  return {sum, b - (sum - a)};
}

template <class V>
inline Number<V, true> exact_product(V a, V b) {
  const V product = a * b;
  return {product, fused(a, b, -product)};
}

template <class V, bool wide>
inline Number<V, wide> operator-(Number<V, wide> a) {
  return {-a.hi, -a.lo};
}

// The error is relative to the larger operand, not to the sum.
template <class V, bool wide>
inline Number<V, wide> operator+(Number<V, wide> a, Number<V, wide> b) {
  if constexpr (wide) {
    const auto sum = exact_sum(a.hi, b.hi);
    return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
  } else {
    return {a.hi + b.hi};
  }
}

template <class V, bool wide>
inline Number<V, wide> operator-(Number<V, wide> a, Number<V, wide> b) {
  return a + -b;
}

template <class V, bool wide>
inline Number<V, wide> operator*(Number<V, wide> a, Number<V, wide> b) {
  if constexpr (wide) {
    const auto product = exact_product(a.hi, b.hi);
    return {product.hi, fused(a.hi, b.lo, fused(a.lo, b.hi, product.lo))};
  } else {
    return {a.hi * b.hi};
  }
}

template <class V, bool wide>
inline Number<V, wide> operator/(Number<V, wide> a, Number<V, wide> b) {
  if constexpr (wide) {
    const V inverse = 1.0 / b.hi;
    const V quotient = a.hi * inverse;
    return ordered_sum(quotient, fused(-quotient, b.lo, fused(-quotient, b.hi, a.hi) + a.lo) * inverse);
  } else {
    return {a.hi / b.hi};
  }
}

template <class V, bool wide>
inline Number<V, wide> square_root(Number<V, wide> a) {
  const V root = Lanes<V>::root(a.hi);
  if constexpr (wide) {
    return {root, (fused(-root, root, a.hi) + a.lo) / (root + root)};
  } else {
    return {root};
  }
}

// `factor` is a power of two, of either sign.
template <class V, bool wide>
inline Number<V, wide> scaled(Number<V, wide> a, V factor) {
  return {a.hi * factor, wide ? a.lo * factor : a.lo};
}

template <class V, bool wide>
inline Number<V, wide> choose(Mask<V> mask, Number<V, wide> yes, Number<V, wide> no) {
  return {pick(mask, yes.hi, no.hi), pick(mask, yes.lo, no.lo)};
}

// The shape of the screen's polynomials. Narrow ones serve results of up to 24 bits, wide ones of up to 53.
template <bool wide>
struct Precision {
  static constexpr int degree = wide ? 13 : 7;
  static constexpr int wide_terms = wide ? 5 : 0;  // the lowest terms, which are evaluated in wide arithmetic
  static constexpr double tolerance = wide ? 0x1p-74 : 0x1p-44;
  static constexpr double rounding = wide ? 0x1p-100 : 0x1p-50;  // of a few operations
};

template <bool wide>
struct Polynomial {
  double hi[Precision<wide>::degree + 1];
  double lo[wide ? Precision<wide>::wide_terms : 1];
};

// `inexact` says whether t.lo is in use.
template <bool inexact, class V, bool wide>
inline Number<V, wide> horner(const Polynomial<wide>& polynomial, Number<V, wide> t) {
  using P = Precision<wide>;
  Number<V, wide> sum{splat<V>(polynomial.hi[P::degree])};
  ULPSCOPE_UNROLL
  for (int i = P::degree - 1; i >= P::wide_terms; --i) sum.hi = fused(sum.hi, t.hi, splat<V>(polynomial.hi[i]));
  if constexpr (wide) {
    ULPSCOPE_UNROLL
    for (int i = P::wide_terms - 1; i > 0; --i) {
      const V term = splat<V>(polynomial.hi[i]);
      const V next = fused(sum.hi, t.hi, term);
      // term - next is exact where the product is at most half the term, and else errs by 2^-53 of the product,
      // which the fit adds to its bound.
      V rest = fused(sum.hi, t.hi, term - next) + polynomial.lo[i];
      if constexpr (inexact) rest = fused(sum.hi, t.lo, rest);
      sum = {next, i == P::wide_terms - 1 ? rest : fused(sum.lo, t.hi, rest)};
    }
    // The last step may cancel, beside a zero of the function, so it is done in full.
    const auto product = exact_product(sum.hi, t.hi);
    V rest = fused(sum.lo, t.hi, product.lo + polynomial.lo[0]);
    if constexpr (inexact) rest = fused(sum.hi, t.lo, rest);
    sum = exact_sum(splat<V>(polynomial.hi[0]), product.hi);
    sum.lo += rest;
  }
  return sum;
}

}  // namespace ulpscope
