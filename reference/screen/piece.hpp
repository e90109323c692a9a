#pragma once

// A function of one argument as pieces fitted to MPFR. Pieces are looked up by the bits of the argument as a double.

#include "reference/screen/number.hpp"

namespace ulpscope {

// The exact value is within `error` of hi + lo, all three times `unscale`, a power of two.
//
// Where `flat` is set the value is NaN, infinite, or hi itself but for a remainder far below the resolution of errors,
// for which lo stands in with the right sign. An infinite hi with lo > 0 is a finite value under 2^lo that overflows.
// An infinite error says that nothing is known.
template <class V>
struct Estimate {
  V hi;
  V lo;
  V error;
  V unscale;
  Mask<V> flat;
};

constexpr double negligible_remainder = 0x1p-200;  // times the value
constexpr double negligible_value = 0x1p-400;      // times unscale, which is then as large as it can be
constexpr double max_scale = 1000;                 // unscale lies within 2^-1000 and 2^1000

template <bool wide>
struct alignas(16) Piece {
  enum Shape : int { curved, flat, unfit, unspecified };

  // With m the argument's mantissa in [1, 2), the value times unscale is offset + slope * m + polynomial(m - centre).
  // The first two terms, the anchor, are exact and are zero unless the value is very close to them.
  Polynomial<wide> polynomial;
  double centre;
  double offset;
  double slope;
  double error;
  double unscale;
  u64 first;  // the first and last arguments
  u64 last;
  Shape shape;
  bool folded;  // this is only the smooth part of the function, which its recipe completes

  bool is_flat() const { return shape == flat || shape == unspecified; }
};

// Arguments with one sign and exponent, the top 12 bits, make a binade.
constexpr int binade_count = 4096;

template <bool wide>
struct TableView {
  const u32* starts;  // the first piece of each binade, and the end
  const Piece<wide>* pieces;

  const Piece<wide>* find(double x) const {
    const u64 bits = to_bits(x);
    u32 low = starts[bits >> 52];
    for (u32 high = starts[(bits >> 52) + 1]; high - low > 1;) {
      const u32 middle = (low + high) / 2;
      (pieces[middle].first <= bits ? low : high) = middle;
    }
    return pieces + low;
  }
};

template <class V, bool wide>
inline V anchor_of(const Piece<wide>& piece, V x) {
  return fused(splat<V>(piece.slope), mantissa_of(x), splat<V>(piece.offset));
}

template <class V, bool wide>
inline Estimate<V> evaluate_flat(const Piece<wide>& piece, V x) {
  return {anchor_of(piece, x), splat<V>(piece.polynomial.hi[0]), V{}, splat<V>(wide ? piece.unscale : 1),
          Lanes<V>::every(true)};
}

// An unfit piece may be taken for a curved one, since its error is infinite.
template <class V, bool wide>
inline Estimate<V> evaluate_curved(const Piece<wide>& piece, V x) {
  const auto rest = horner<false>(piece.polynomial, Number<V, wide>{mantissa_of(x) - piece.centre});
  if constexpr (wide) {
    const auto sum = ordered_sum(anchor_of(piece, x), rest.hi);
    return {sum.hi, sum.lo + rest.lo, splat<V>(piece.error), splat<V>(piece.unscale), Lanes<V>::every(false)};
  } else {
    return {anchor_of(piece, x), rest.hi, splat<V>(piece.error), splat<V>(1), Lanes<V>::every(false)};
  }
}

template <class V, bool wide>
inline Estimate<V> evaluate_piece(const Piece<wide>& piece, V x) {
  return piece.is_flat() ? evaluate_flat(piece, x) : evaluate_curved(piece, x);
}

}  // namespace ulpscope
