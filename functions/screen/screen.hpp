#pragma once

// What the judge needs to estimate one function. The files in this folder also compile for GPUs.

#include "reference/screen/kernels.hpp"
#include "reference/screen/piece.hpp"

namespace ulpscope {

// Which code estimates a function. All but `table` have a Variant that says which of their functions is meant.
enum class Recipe : int { none, table, periodic, gamma, bessel, power, angle, recurrence, norm, exact };

// clang-format off
enum class Variant : int {
  none,
  sin, cos, tan, sincos, sinpi, cospi, tanpi, sincospi,
  tgamma, lgamma,
  j0, j1, y0, y1,
  reciprocal,
  add, sub, mul, div, fma, fdim, fmax, fmin, fmod, remainder, remquo, copysign, nextafter, ldexp,
  floor, ceil, trunc, round, rint, modf, cast,
  eq, ne, lt, le, gt, ge, lessgreater, unordered
};
// clang-format on

// For large x, a Bessel function is modulus * sin(x + lead + lag), with a lag that fades. Both are in half turns. In
// one table with the lead, the lag would be too coarse for the arguments nearest to zeros.
constexpr double lead_of(Variant bessel) {
  return bessel == Variant::j0 ? 0.25 : bessel == Variant::y1 ? -0.75 : -0.25;
}

using Pair = Number<double, true>;

constexpr int max_tables = 4;

template <bool wide>
struct Screen {
  Recipe recipe;
  Variant variant;
  Signature signature;
  Rounding rounding;
  Range<u64> range;
  // One table for each output. A Bessel function has its value and its phase, and jn and yn those of orders 0 and 1.
  TableView<wide> tables[max_tables];
  const Kernels<wide>* kernels;
};

// In ulp. Beside a zero an estimate may be coarser, and MPFR then decides, so that plots too can be trusted.
constexpr double coarsest_slack = 0x1p-5;

// Recipes work on up to three arguments.
constexpr int screened_arity = 3;

template <class V>
inline Estimate<V> choose(Mask<V> mask, const Estimate<V>& yes, const Estimate<V>& no) {
  return {pick(mask, yes.hi, no.hi), pick(mask, yes.lo, no.lo), pick(mask, yes.error, no.error),
          pick(mask, yes.unscale, no.unscale), Mask<V>((mask & yes.flat) | ((!mask) & no.flat))};
}

// Like choose, but works out only what some lane needs.
template <class V, class Yes, class No>
inline Estimate<V> either(Mask<V> mask, Yes yes, No no) {
  Estimate<V> estimate{};
  if (Lanes<V>::any(mask)) estimate = yes();
  return Lanes<V>::all(mask) ? estimate : choose(mask, estimate, no());
}

// Where a directed rounding moves a value away from zero.
template <class V>
inline Mask<V> rounds_away_at(Rounding rounding, V value) {
  using L = Lanes<V>;
  return L::every(rounding != Rounding::zero) & ((value < 0.0) == L::every(rounding == Rounding::down));
}

template <class V>
inline Estimate<V> exactly(V value) {
  return {value, V{}, V{}, splat<V>(1), Lanes<V>::every(true)};
}

template <class V>
inline Estimate<V> unknown() {
  return {V{}, V{}, splat<V>(ULPSCOPE_INFINITY), splat<V>(1), Lanes<V>::every(false)};
}

template <class V>
inline V not_a_number() {
  return splat<V>(from_bits<double>(0x7ff8ULL << 48));
}

template <class V, bool wide>
inline Estimate<V> approximately(Number<V, wide> value, V error, V unscale) {
  return {value.hi, value.lo, error, unscale, Lanes<V>::every(false)};
}

// A value of this sign that is far too small for any result, or one under 2^exponent that is too large.
template <class V>
inline Estimate<V> vanishing(V sign, bool wide) {
  return {flipped(V{}, sign), flipped(splat<V>(negligible_value), sign), V{}, splat<V>(wide ? 0x1p1000 : 1),
          Lanes<V>::every(true)};
}

template <class V>
inline Estimate<V> overflowing(V sign, V exponent) {
  return {flipped(splat<V>(ULPSCOPE_INFINITY), sign), exponent, V{}, splat<V>(1), Lanes<V>::every(true)};
}

// value * 2^exponent, for a value near 1 and any exponent that a result of a double can come close to.
template <class V, bool wide>
inline Estimate<V> times_power_of_two(Number<V, wide> value, V error, V exponent) {
  const V scale = wide ? clamped(exponent, -max_scale, max_scale) : V{};
  const V factor = power_of_two(clamped(exponent - scale, -400, 400));
  return {value.hi * factor, value.lo * factor, error * factor, power_of_two(-scale), Lanes<V>::every(false)};
}

}  // namespace ulpscope
