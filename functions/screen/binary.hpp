#pragma once

// Recipes for pow, atan2 and the Euclidean norms.

#include "functions/screen/screen.hpp"

namespace ulpscope {

template <class V, bool wide>
inline Estimate<V> estimate_power(const Screen<wide>& screen, V x, V y) {
  using N = Number<V, wide>;
  const Kernels<wide>& kernels = *screen.kernels;
  const Mask<V> whole_power = nearest(y) == y;
  const V sign = pick(Mask<V>(whole_power & is_odd(y)), flipped(splat<V>(1), x), splat<V>(1));

  // A power under 2^-300 moves the result off 1 by less than the resolution, as 2^-300 itself does.
  const V power = wide ? flipped(clamped(size_of(y), 0x1p-300, 0x1p100), y) : y;
  const Logarithm<V, wide> log = binary_logarithm(kernels, x);
  const auto coarse = exact_product(power, log.exponent);
  const N fine = N{power} * log.fraction;
  const V exponent = coarse.hi + fine.hi;
  const V whole = nearest(exponent);
  N fraction{(coarse.hi - whole) + fine.hi};
  if constexpr (wide) {
    fraction = coarse + fine;
    fraction = exact_sum(fraction.hi - whole, fraction.lo);
  }
  const N half = fraction * horner<true>(kernels.exponential.polynomial, fraction);
  const N excess = half * (N{splat<V>(2)} + half);  // 2^fraction - 1
  const V drift = size_of(fine.hi) * (kernels.logarithm.error + 8 * Precision<wide>::rounding) +
                  (wide ? pick(fine.hi == 0.0, V{}, size_of(exponent)) * Precision<wide>::rounding : V{});
  V error = fused(size_of(excess.hi), splat<V>(2 * kernels.exponential.error), drift);
  N value{sign, sign * excess.hi};
  if constexpr (wide) {
    value = ordered_sum(sign, value.lo);
    value.lo = fused(sign, excess.lo, value.lo);
    error = fused(size_of(value.lo), splat<V>(0x1p-51), error);
  }
  Estimate<V> estimate = times_power_of_two(value, error, whole);

  const Mask<V> too_large = exponent > (wide ? 1025.0 : 129.0);
  const Mask<V> too_small = exponent < (wide ? -1200.0 : -280.0);
  const Mask<V> undefined = (x < 0.0) & !whole_power;
  const Mask<V> special = !(is_finite(x) & is_finite(y) & (x != 0.0) & (y != 0.0));
  if (!Lanes<V>::any(too_large | too_small | undefined | special | (y == 2.0))) return estimate;
  // Squares of short numbers are often exactly halfway, which only an exact value can settle.
  if (Lanes<V>::any(y == 2.0)) {
    const Split<V> base = split(x);
    const auto square = exact_product(base.mantissa, base.mantissa);
    estimate = choose(y == 2.0, times_power_of_two(N{square.hi, square.lo}, V{}, base.exponent * 2.0), estimate);
  }
  estimate = choose(too_large, overflowing(sign, exponent + 2.0), choose(too_small, vanishing(sign, wide), estimate));
  estimate = choose(undefined, exactly(not_a_number<V>()), estimate);
  if (!Lanes<V>::any(special)) return estimate;
  const Mask<V> has_nan = (x != x) | (y != y);
  const Mask<V> gives_one = (y == 0.0) | (size_of(x) == 1.0);
  const V extreme = sign * pick((size_of(x) < 1.0) != (y < 0.0), V{}, splat<V>(ULPSCOPE_INFINITY));
  const V number = pick(gives_one, splat<V>(1), extreme);
  return choose(special, exactly(pick(Mask<V>(has_nan & (x != 1.0) & (y != 0.0)), not_a_number<V>(), number)),
                estimate);
}

// Splits |x|, giving zero an exponent far below any other.
template <class V>
inline Split<V> split_any(V x) {
  const Split<V> parts = split(x);
  return {pick(x == 0.0, V{}, parts.mantissa), pick(x == 0.0, splat<V>(-1e4), parts.exponent)};
}

// Doubles hold the squares and ratios of narrow arguments as they are.
template <bool wide, class V>
inline Split<V> split_if(V x) {
  return wide ? split_any(x) : Split<V>{size_of(x), V{}};
}

// The value relative to 2^exponent, but no less than 2^-300, below which only its being there matters.
template <class V>
inline V relative_to(Split<V> parts, V exponent) {
  return parts.mantissa * power_of_two(at_least(parts.exponent - exponent, splat<V>(-300)));
}

template <class V, bool wide>
inline Estimate<V> estimate_angle(const Screen<wide>& screen, V y, V x) {
  using N = Number<V, wide>;
  const Kernels<wide>& kernels = *screen.kernels;
  const Mask<V> has_nan = (x != x) | (y != y);
  const Mask<V> finite = is_finite(x) & is_finite(y);
  if (!Lanes<V>::all(finite)) {
    // Beside an infinity, a number is as nothing.
    const auto shrunk = [&](V side) {
      return pick(finite, side, flipped(pick(is_finite(side), V{}, splat<V>(1)), side));
    };
    x = shrunk(x);
    y = shrunk(y);
  }
  const Mask<V> steep = size_of(y) > size_of(x);
  const Split<V> shorter = split_if<wide>(pick(steep, x, y));
  const Split<V> longer = split_if<wide>(pick(steep, y, x));
  const V rise = wide ? relative_to(shorter, longer.exponent) : shorter.mantissa;
  const V run = at_least(longer.mantissa, splat<V>(0x1p-200));

  // Turns the vector back by atan(0), atan(1/2) or atan(1), to within a slope of 1/4.
  const Mask<V> low = rise * 4.0 < run;
  const Mask<V> high = rise * 4.0 > run * 3.0;
  const V slope = pick(low, V{}, pick(high, splat<V>(1), splat<V>(0.5)));
  const N quarter_pi = constant<V, wide>(kernels.quarter_pi);
  const N turn = choose(low, N{V{}}, choose(high, quarter_pi, constant<V, wide>(kernels.atan_half)));
  const N tangent = N{rise - slope * run} / (N{run} + N{slope * rise});
  const N octant = turn + odd_function(kernels.arctangent, tangent);

  const Mask<V> leftward = has_sign_bit(x);
  const V quarters = pick(steep, splat<V>(2), pick(leftward, splat<V>(4), V{}));
  const V direction = pick(steep != leftward, splat<V>(-1), splat<V>(1));
  const N angle = scaled(scaled(quarter_pi, quarters) + scaled(octant, direction), flipped(splat<V>(1), y));
  const V lost = wide ? pick(quarters == 0.0, at_most(shorter.exponent - longer.exponent + 300.0, V{}), V{}) : V{};
  const Estimate<V> estimate = times_power_of_two(angle, size_of(angle.hi) * kernels.arctangent.error, lost);

  const Mask<V> tiny = lost < -950.0;
  if (!Lanes<V>::any(tiny | (y == 0.0) | has_nan)) return estimate;
  const Estimate<V> of_numbers = choose((y == 0.0) & !leftward, exactly(y), choose(tiny, vanishing(y, wide), estimate));
  return choose(has_nan, exactly(not_a_number<V>()), of_numbers);
}

template <class V, bool wide>
inline Estimate<V> estimate_norm(const Screen<wide>& screen, V x, V y, V z) {
  using N = Number<V, wide>;
  const V pair_longer = at_least(size_of(x), size_of(y));
  const Split<V> longest = split_if<wide>(at_least(pair_longer, size_of(z)));
  const Mask<V> finite = is_finite(x) & is_finite(y) & is_finite(z);
  const bool reciprocal = screen.variant == Variant::reciprocal;
  const V shorter_sides = at_most(size_of(x), size_of(y)) + at_most(pair_longer, size_of(z));
  if (!reciprocal &&
      Lanes<V>::all(finite & (shorter_sides * (wide ? 0x1p62 : 0x1p48) < at_least(pair_longer, size_of(z))))) {
    const V excess = pick(shorter_sides > 0.0, longest.mantissa * negligible_remainder, V{});
    Estimate<V> estimate = times_power_of_two(N{longest.mantissa, excess}, V{}, longest.exponent);
    estimate.flat = finite;
    return estimate;
  }
  const auto relative = [&](V size) { return N{wide ? relative_to(split_any(size), longest.exponent) : size}; };
  const N second = relative(at_most(size_of(x), size_of(y)));
  N others = second * second;
  if (screen.signature.arity == 3) {
    const N third = relative(at_most(pair_longer, size_of(z)));
    others = others + third * third;
  }
  // The longest side plus an excess that is accurate relative to itself, however small.
  const N side{longest.mantissa};
  const N excess = others / (side + square_root(side * side + others));
  Estimate<V> estimate;
  if (reciprocal) {
    const N value = N{splat<V>(1)} / (side + excess);
    estimate = times_power_of_two(value, value.hi * (4 * Precision<wide>::rounding), -longest.exponent);
  } else {
    const auto sum = exact_sum(side.hi, excess.hi);
    const V lo = wide ? sum.lo + excess.lo : sum.lo;
    const V error = excess.hi * (4 * Precision<wide>::rounding) + size_of(lo) * 0x1p-51;
    estimate = times_power_of_two(N{sum.hi, lo}, error, longest.exponent);
  }

  if (Lanes<V>::all(finite & (longest.mantissa != 0.0))) return estimate;
  const V infinity = splat<V>(ULPSCOPE_INFINITY);
  const Mask<V> has_inf = (size_of(x) == infinity) | (size_of(y) == infinity) | (size_of(z) == infinity);
  return choose(finite, choose(longest.mantissa == 0.0, exactly(reciprocal ? infinity : V{}), estimate),
                exactly(pick(has_inf, reciprocal ? V{} : infinity, not_a_number<V>())));
}

}  // namespace ulpscope
