#pragma once

#include "functions/screen/estimate.hpp"
#include "harness/judge/tally.hpp"

namespace ulpscope {

// An integer that no double holds becomes NaN, so that it cannot pass for its neighbour.
inline double result_as_number(const Format& format, u64 bits) {
  const double value = to_number(format, bits);
  if (format.is_real() || format.width <= 32 || size_of(value) < 0x1p53) return value;
  return value < 0x1p63 && static_cast<i64>(value) == format.to_integer(bits) ? value : not_a_number<double>();
}

// Whether a span's first argument only rises or only falls, so that a piece which holds the ends of a run holds it all.
inline bool is_sorted(const Span& span) {
  return span.source == Span::consecutive || (span.source == Span::even && span.axes[0].stride != 0);
}

// Under this, the reciprocal of a scaled value's ulp might overflow.
constexpr double least_scaled_binade = 0x1p-800;

// What stays the same for one output through one span.
struct QuickRules {
  Format format;
  u64 inverse_gap_bits;  // less a binade's bits, the reciprocal of its ulp
  double relative_gap;
  double min_normal;
  double top_binade;
  double largest = 0;
  double overflowed[2] = {};  // the right result for a positive and a negative value that is too large
  double arg_min_normal[screened_arity];
  double range_low = -ULPSCOPE_INFINITY;
  double range_high = ULPSCOPE_INFINITY;
  double ulp_below;
  double steps_below;
  double absolute_below;
  Rounding rounding;
  bool accepts_exact;
  bool accepts_negligible;
  bool accepts_correct;
  bool accepts_runs;

  template <bool wide>
  QuickRules(const Screen<wide>& screen, const Span& span, int output) : format(screen.signature.results[output]) {
    const Signature& signature = screen.signature;
    inverse_gap_bits = static_cast<u64>(2046 + format.precision - 1) << 52;
    relative_gap = power_of_two<double>(1 - format.precision);
    min_normal = power_of_two<double>(format.emin);
    top_binade = format.is_real() ? power_of_two<double>(format.emax()) : 0;
    if (format.is_real()) {
      largest = to_number(format, format.max_finite<u64>());
      overflowed[0] = to_number(format, fit_to_range(format, screen.rounding, false, ~0ULL, false).bits);
      overflowed[1] = to_number(format, fit_to_range(format, screen.rounding, true, ~0ULL, false).bits);
    }
    ULPSCOPE_UNROLL
    for (int a = 0; a < screened_arity; ++a) {
      arg_min_normal[a] =
          a < signature.arity && signature.args[a].is_real() ? power_of_two<double>(signature.args[a].emin) : 0;
    }
    if (screen.range.bounded) {
      range_low = to_number(format, screen.range.low);
      range_high = to_number(format, screen.range.high);
    }
    const bool nearest = screen.rounding == Rounding::nearest;
    const bool ieee = format.is_real() && format.specials == Format::ieee;
    const bool in_ulp_alone = span.absolute_below == ULPSCOPE_INFINITY;
    accepts_exact = span.ulp_below > 0;
    accepts_runs = nearest && ieee && in_ulp_alone && signature.outputs == 1 && is_sorted(span);
    accepts_correct = in_ulp_alone && span.ulp_below > (nearest ? 0.5 : 1);
    accepts_negligible = nearest && span.ulp_below > ulp_resolution;
    ulp_below = span.ulp_below > ulp_resolution ? span.ulp_below * (1 - 0x1p-48) : 0;
    steps_below = span.steps_below;
    absolute_below = span.absolute_below * (1 - 0x1p-48);
    rounding = screen.rounding;
  }

  template <bool wide, class V>
  V least_binade(V unscale) const {
    return binade_of(wide ? unscale * min_normal : splat<V>(min_normal));
  }

  // The binade that sets the ulp of a scaled value, which lies at this size or, where `under`, barely under it.
  template <bool wide, class V>
  V binade_at(V size, Mask<V> under, V unscale) const {
    return Lanes<V>::larger_size(binade_of(fused(pick(under, splat<V>(-0x1p-53), V{}), size, size)),
                                 least_binade<wide>(unscale));
  }

  template <class V>
  V per_ulp(V binade) const {
    return from_bits<V>(inverse_gap_bits - to_bits(binade));
  }
};

}  // namespace ulpscope
