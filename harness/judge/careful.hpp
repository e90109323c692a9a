#pragma once

// The judge's careful path: one input of any kind, with every bound kept.

#include "functions/screen/estimate.hpp"
#include "harness/judge/tally.hpp"

namespace ulpscope {

// x * 2^n, for any n.
inline double shifted(double x, double n) {
  const double half = nearest(clamped(n, -2040, 2040) * 0.5);
  return x * power_of_two(half) * power_of_two(clamped(n - half, -1022, 1023));
}

// a + b rounded upward, for a sum that is not negative.
inline double sum_upward(double a, double b) {
  const Pair sum = exact_sum(a, b);
  return sum.lo > 0 ? from_bits<double>(to_bits(sum.hi) + 1) : sum.hi;
}

// An estimate set on a format's grid.
struct Placed {
  bool certain = false;  // every value within the estimate's error rounds alike
  Rounded<u64> rounded;
  bool negative = false;
  double gap = 0;  // the exponent of the ulp
  // The size of the value in ulp is within slack of units + rest.
  double units = 0;
  double rest = 0;
  double slack = 0;
  bool power_of_two = false;  // it may be one
  bool gap_may_halve = false;
  bool vague = false;  // a wrong result's error is bounded, but not known well enough to plot
};

inline Placed place_special(const Format& format, Rounding rounding, const Estimate<double>& estimate) {
  Placed placed{estimate.error == 0, {}, has_sign_bit(estimate.hi), double(format.emin - format.precision + 1)};
  if (estimate.hi != estimate.hi) {
    placed.rounded.bits = format.quiet_nan<u64>();
  } else if (is_finite(estimate.hi)) {
    placed.rounded.bits = format.with_sign(0ULL, placed.negative);
  } else {
    placed.rounded = fit_to_range(format, rounding, placed.negative, ~0ULL, estimate.lo == 0);
    placed.gap = format.emax() - format.precision + 1;
    placed.slack = shifted(0.5, estimate.lo - placed.gap);
    placed.units = placed.slack;
    // The value is within 2^35 of its bound, so past this the error is off any plot.
    placed.vague = placed.slack < largest_plotted * 0x1p37;
  }
  return placed;
}

inline Placed place(const Format& format, Rounding rounding, const Estimate<double>& estimate) {
  if (!format.is_real()) {
    if (!estimate.flat) return {};
    return {true, {format.from_integer(static_cast<i64>(estimate.hi / estimate.unscale))}};
  }
  const Pair value = exact_sum(estimate.hi, estimate.lo);
  if (!is_finite(estimate.hi) || value.hi == 0) return place_special(format, rounding, estimate);
  if (!(estimate.error * 4 < size_of(value.hi))) return {};

  Placed placed{true, {}, value.hi < 0};
  const double scale = -split(estimate.unscale).exponent;
  const double lo = flipped(value.lo, value.hi);
  const double exponent = split(value.hi).exponent + scale - double(split(value.hi).mantissa == 1 && lo < 0);
  const double binade = clamped(exponent, format.emin, format.emax());
  placed.gap = binade - format.precision + 1;
  if (exponent < placed.gap - 200) {
    placed.units = negligible_remainder;
  } else {
    placed.units = shifted(size_of(value.hi), scale - placed.gap);
    placed.rest = shifted(lo, scale - placed.gap);
    placed.slack = shifted(estimate.error, scale - placed.gap);
  }
  const double bottom = power_of_two<double>(format.precision - 1);
  if (exponent > binade) {
    placed.rounded = fit_to_range(format, rounding, placed.negative, ~0ULL, false);
    placed.certain = placed.slack == 0 || (placed.units - 2 * bottom) + placed.rest > placed.slack;
    return placed;
  }

  const double whole = nearest(placed.units);
  const Pair fraction = exact_sum(placed.units - whole, placed.rest);
  const double past_half = (size_of(fraction.hi) - 0.5) + flipped(fraction.lo, fraction.hi);
  const double margin = size_of(rounding == Rounding::nearest ? past_half : fraction.hi);
  placed.certain = placed.slack == 0 || at_most(margin, coarsest_slack) > placed.slack;
  const bool moves = rounding == Rounding::nearest
                         ? past_half > 0 || (past_half == 0 && is_odd(whole))
                         : fraction.hi != 0 && (fraction.hi > 0) == rounds_away(rounding, placed.negative);
  const u64 size = (static_cast<u64>(binade - format.emin) << (format.precision - 1)) + static_cast<u64>(whole);
  placed.rounded = fit_to_range(format, rounding, placed.negative,
                                !moves            ? size
                                : fraction.hi > 0 ? size + 1
                                                  : size - 1,
                                false);
  placed.rounded.subnormal = exponent < binade;
  if ((whole == bottom || whole == 2 * bottom) && size_of(fraction.hi) <= placed.slack) {
    placed.power_of_two = size != format.min_normal<u64>();
    placed.vague = placed.power_of_two && placed.slack > 0;
    placed.gap_may_halve = placed.vague && whole == bottom;
    placed.certain = placed.certain && (placed.power_of_two || placed.slack == 0);
  }
  return placed;
}

inline void bound_errors(const Format& format, const Placed& placed, u64 got, Score& score) {
  const double size = format.is_inf(got) ? shifted(1, format.emax() + 1 - placed.gap)
                                         : shifted(size_of(to_number(format, got)), -placed.gap);
  const double nonzero = format.is_zero(got) ? 0 : at_least(size, negligible_value);
  const Pair head = exact_sum(format.is_negative(got) == placed.negative ? nonzero : -nonzero, -placed.units);
  const Pair tail = exact_sum(head.lo, -placed.rest);
  const Pair error = exact_sum(head.hi, tail.hi);
  const double slack = placed.slack * (1 + 0x1p-40) + 2 * size_of(tail.lo);
  const bool bounded = is_finite(error.hi) && is_finite(slack);
  double ulp = bounded ? sum_upward(size_of(error.hi), flipped(error.lo, error.hi) + slack) : ULPSCOPE_INFINITY;
  if (ulp == 0) return;
  if (placed.gap_may_halve) ulp *= 2;
  score.ulp = at_least(ulp, ulp_resolution);
  score.power_of_two = placed.power_of_two;
  score.absolute = ulp > ulp_resolution ? at_least(shifted(ulp, placed.gap), 0x1p-1022) : 0;
  const double least_units = at_least(placed.units - 2 * placed.slack, power_of_two<double>(format.precision - 1));
  score.relative = bounded ? score.ulp / least_units * (1 + 0x1p-20) : ulp;
  if (is_ordinary(score.kind)) {
    const double excess =
        bounded ? clamped(error.hi, -largest_plotted, largest_plotted)
                : flipped(largest_plotted,
                          nonzero > placed.units && format.is_negative(got) == placed.negative ? 1.0 : -1.0);
    score.low = score.high = static_cast<float>(placed.negative ? -excess : excess);
  }
}

// Whether a result is the placed value, or another that is allowed.
inline bool is_right(const Format& format, const Placed& placed, Latitude latitude, u64 got) {
  return same_value(format, got, placed.rounded.bits) || is_allowed(latitude, format, got, placed.rounded.bits);
}

// Scores one input from the screen alone. Returns false if only MPFR can.
template <bool wide, Recipe only>
inline bool assess(const Screen<wide>& screen, Estimator<wide, only>& estimator, const u64* args, const u64* got,
                   Score& total) {
  const Signature& signature = screen.signature;
  ULPSCOPE_UNROLL_ON_GPU
  for (int output = 0; output < signature.outputs; ++output) {
    const Format& format = signature.results[output];
    Placed exact;
    Score score;
    bool measurable = false;
    // The second round asks whether the result is what flushing the arguments would give.
    ULPSCOPE_KEEP_LOOP
    for (int round = 0; round < 2; ++round) {
      u64 bits[screened_arity] = {};
      Operands<double> operands{{}, bits};
      bool has_subnormal = false;
      ULPSCOPE_UNROLL_ON_GPU
      for (int a = 0; a < signature.arity; ++a) {
        has_subnormal = has_subnormal || signature.args[a].is_subnormal(args[a]);
        bits[a] = round == 0 ? args[a] : signature.args[a].flushed(args[a]);
        operands.values[a] = to_number(signature.args[a], bits[a]);
      }
      Latitude latitude = Latitude::none;
      Estimate<double> estimate = unknown<double>();
      estimator.template around<double>(screen, output, operands.values[0], [&](auto estimate_at, auto /*reach*/) {
        estimate = estimate_at(operands, latitude);
      });
      const Placed placed = place(format, screen.rounding, estimate);
      if (!placed.certain) return false;
      const bool right = is_right(format, placed, latitude, got[output]);
      if (round == 0) exact = placed;
      if (round == 0 && right && !same_value(format, got[output], placed.rounded.bits)) {
        score.low = score.high = 0;
        break;
      }
      score = {};
      const bool read_as_zero = round == 1 && (right || is_zero_for_subnormal(format, got[output], placed.rounded));
      measurable = classify(format, screen.range, got[output], exact.rounded, read_as_zero, score);
      const bool wrong = score.misrounded || score.kind == Kind::zero_sign;
      if (!wrong || !has_subnormal || score.kind == Kind::flushed) break;
    }
    if (measurable && exact.vague && score.misrounded && is_ordinary(score.kind)) return false;
    if (measurable) bound_errors(format, exact, got[output], score);
    total = output == 0 ? score : combine(total, score);
  }
  return true;
}

// Counts one assessed input, and refers it if MPFR must see it. `sink` is count_score's, with refer(doubtful) too.
template <class Sink>
inline void count_or_refer(bool certain, const Score& score, const Bars& bars, const Span& span, u32 n, const u64* args,
                           Sink& sink) {
  bool record = false;
  if (certain) {
    count_score(score, sink);
    const u64 index = span.index + static_cast<u64>(n) * span.step;
    for_each_channel(
        score, bars, [&](int probe) { return floor_at(span, probe, args[1]); },
        [&](int channel, u64 key) {
          record = record || Rank{key, index}.beats(bars.ranks[channel]);
        });
  }
  if (record || !certain) sink.refer(!certain);
}

}  // namespace ulpscope
