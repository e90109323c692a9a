#pragma once

// Sums, products and quotients in error-free arithmetic, since they are often exact or exactly halfway. Arguments are
// `tame` if they are no wider than floats. Doubles then hold their products exactly, and need no scaling.

#include "functions/screen/binary.hpp"

namespace ulpscope {

// Far enough from both ends of the doubles that a result and its rounding errors need no scaling.
template <class V>
inline Mask<V> is_moderate(V x) {
  return Lanes<V>::within(to_bits(x) & exponent_mask, (1023ULL - 700) << 52, 1700ULL << 52);
}

template <class V>
inline Mask<V> is_regular(V x) {
  return is_finite(x) & (x != 0.0);
}

template <class V>
inline V signed_mantissa(V x) {
  return flipped(split(x).mantissa, x);
}

// An exact double, scaled as an Estimate must be for its ulp to be in range.
template <class V>
inline Estimate<V> exact_value(V value, bool tame) {
  if (tame) return exactly(value);
  const Mask<V> plain = is_moderate(value) | !is_regular(value);
  if (Lanes<V>::all(plain)) return exactly(value);
  const V unscale = pick(plain, splat<V>(1), power_of_two(-clamped(split(value).exponent, -max_scale, max_scale)));
  return {value * unscale, V{}, V{}, unscale, Lanes<V>::every(true)};
}

template <class V>
inline Estimate<V> unscaled(Number<V, true> sum, V error) {
  return {sum.hi, sum.lo, error, splat<V>(1), Mask<V>((sum.lo == 0.0) & (error == 0.0))};
}

// sum * 2^exponent, for a sum within a few hundred binades of 1.
template <class V>
inline Estimate<V> scaled_sum(Number<V, true> sum, V error, V exponent) {
  const V size = exponent + split(sum.hi).exponent;
  const auto in_range = [&] {
    Estimate<V> estimate = times_power_of_two(sum, error, exponent);
    estimate.flat = (sum.lo == 0.0) & (error == 0.0);
    return estimate;
  };
  return either<V>((size > 1025.0) | (size < -1200.0),
                   [&] { return choose(size > 0.0, overflowing(sum.hi, size + 2.0), vanishing(sum.hi, true)); },
                   in_range);
}

// A moderate sum, whose lesser parts may be too small to be counted in its ulp.
template <class V>
inline Estimate<V> moderate_sum(const Estimate<V>& sum) {
  const V least = size_of(sum.hi) * negligible_remainder;
  const Mask<V> flat = size_of(sum.lo) < least;
  return {sum.hi, pick(Mask<V>(flat & (sum.lo != 0.0)), flipped(least, sum.lo), sum.lo),
          pick(Mask<V>(flat | (sum.error == 0.0)), V{}, at_least(sum.error, least * 0x1p-100)), splat<V>(1), flat};
}

template <class V>
inline V zero_sum(V a, V b, Rounding rounding) {
  return rounding == Rounding::down ? -(-a - b) : a + b;
}

// product + addend, of sizes that need no scaling.
template <class V>
inline Estimate<V> sum_of_three(Number<V, true> product, V addend) {
  const auto head = exact_sum(addend, product.hi);
  const auto tail = exact_sum(head.lo, product.lo);
  const auto sum = exact_sum(head.hi, tail.hi);
  const auto rest = exact_sum(sum.lo, tail.lo);
  return unscaled<V>({sum.hi, rest.hi}, size_of(rest.lo));
}

template <class V>
inline Estimate<V> fma_of_any_size(V x, V y, V z, Rounding rounding) {
  const auto regular = [&] {
    const V product_exponent = split(x).exponent + split(y).exponent;
    const Split<V> addend = split_any(z);
    const V exponent = at_least(product_exponent, addend.exponent);
    const auto product =
        exact_product(relative_to<V>({signed_mantissa(x), product_exponent}, exponent), signed_mantissa(y));
    const Estimate<V> sum = sum_of_three(product, flipped(relative_to(addend, exponent), z));
    return either<V>(
        sum.hi == 0.0, [&] { return exactly(splat<V>(zero_sum(1.0, -1.0, rounding))); },
        [&] {
          return scaled_sum<V>({sum.hi, sum.lo}, sum.error, exponent);
        });
  };
  const auto special = [&] {
    // A product that only overflows must not cancel an infinity.
    return exact_value(pick(Mask<V>(is_finite(x) & is_finite(y) & !is_finite(z)), z, zero_sum(x * y, z, rounding)),
                       false);
  };
  return either<V>(is_regular(x) & is_regular(y) & is_finite(z), regular, special);
}

// x * y + z, or x + z where `plain` says that y is 1.
template <class V>
inline Estimate<V> estimate_fma(V x, V y, V z, bool plain, bool tame, Rounding rounding) {
  if (tame) {
    const auto sum = exact_sum(x * y, z);
    return unscaled<V>(
        {pick(sum.hi == 0.0, zero_sum(x * y, z, rounding), sum.hi), pick(is_finite(sum.hi), sum.lo, V{})}, V{});
  }
  Mask<V> moderate = Lanes<V>::every(plain) | is_moderate(x * y);
  Estimate<V> sum{};
  if (Lanes<V>::any(moderate)) sum = plain ? unscaled(exact_sum(x, z), V{}) : sum_of_three(exact_product(x, y), z);
  moderate &= is_moderate(sum.hi);
  return either<V>(
      moderate, [&] { return moderate_sum(sum); }, [&] { return fma_of_any_size(x, y, z, rounding); });
}

template <class V>
inline Estimate<V> estimate_product(V x, V y, bool tame) {
  if (tame) return exactly(x * y);
  if (Lanes<V>::all(is_moderate(x * y))) return unscaled(exact_product(x, y), V{});
  const auto regular = [&] {
    return scaled_sum(exact_product(signed_mantissa(x), signed_mantissa(y)), V{},
                      split(x).exponent + split(y).exponent);
  };
  return either<V>(is_regular(x) & is_regular(y), regular, [&] { return exactly(x * y); });
}

template <class V>
inline Estimate<V> estimate_quotient(V x, V y, bool tame) {
  const bool moderate =
      tame || Lanes<V>::all(is_moderate(x) & is_moderate(y) & is_moderate(binade_of(x) * inverse_of(binade_of(y))));
  const auto regular = [&] {
    const V a = moderate ? x : signed_mantissa(x);
    const V b = moderate ? y : signed_mantissa(y);
    const V inverse = 1.0 / b;
    const V quotient = fused(fused(-a * inverse, b, a), inverse, a * inverse);
    const V rest = fused(-quotient, b, a) * inverse;
    const V error = size_of(rest) * 0x1p-51;
    return moderate ? unscaled<V>({quotient, rest}, error)
                    : scaled_sum<V>({quotient, rest}, error, split(x).exponent - split(y).exponent);
  };
  return either<V>(Lanes<V>::every(moderate && !tame) | (is_regular(x) & is_regular(y)), regular,
                   [&] { return exactly(x / y); });
}

template <class V>
inline Estimate<V> estimate_scaling(V x, V exponent, bool tame) {
  if (tame && Lanes<V>::all(size_of(exponent) < 300.0)) return exactly(x * power_of_two(exponent));
  return either<V>(
      is_regular(x), [&] { return scaled_sum<V>({signed_mantissa(x)}, V{}, split(x).exponent + exponent); },
      [&] { return exactly(x); });
}

}  // namespace ulpscope
