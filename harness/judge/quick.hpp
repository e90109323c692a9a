#pragma once

// The judge's quick path, on one lane or many. It accepts only results that are certainly ordinary and no record, and
// counts them as the careful path would.

#include "functions/screen/estimate.hpp"
#include "harness/judge/tally.hpp"

namespace ulpscope {

// An integer that no double holds becomes NaN, so that it cannot pass for its neighbour.
inline double result_as_number(const Format& format, u64 bits) {
  const double value = to_number(format, bits);
  if (format.is_real() || size_of(value) < 0x1p53) return value;
  return value < 0x1p63 && static_cast<i64>(value) == format.to_integer(bits) ? value : not_a_number<double>();
}

// Whether a span's first argument only grows in size, so that a piece which holds the ends of a run holds it all.
inline bool is_sorted(const Span& span) {
  return span.source == Span::consecutive || (span.source == Span::even && span.axes[0].stride != 0);
}

// What stays the same for one output through one span.
struct QuickRules {
  u64 inverse_gap_bits;  // less a binade's bits, the reciprocal of its ulp
  double relative_gap;
  double min_normal;
  double top_binade;
  double arg_min_normal[screened_arity];
  double range_low = -ULPSCOPE_INFINITY;
  double range_high = ULPSCOPE_INFINITY;
  double ulp_below;
  double steps_below;
  double absolute_below;
  double centre;  // of the signed errors of correct results
  bool toward_zero;
  bool accepts_exact;
  bool accepts_negligible;
  bool accepts_ties;
  bool accepts_runs;

  template <bool wide>
  QuickRules(const Screen<wide>& screen, const Span& span, int output) {
    const Signature& signature = screen.signature;
    const Format& format = signature.results[output];
    inverse_gap_bits = static_cast<u64>(2046 + format.precision - 1) << 52;
    relative_gap = power_of_two<double>(1 - format.precision);
    min_normal = power_of_two<double>(format.emin);
    top_binade = format.is_real() ? power_of_two<double>(format.emax()) : 0;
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
    accepts_exact = span.ulp_below > 0;
    accepts_runs = nearest && signature.outputs == 1 && span.absolute_below == ULPSCOPE_INFINITY && is_sorted(span);
    accepts_ties = nearest && format.is_real() && format.specials == Format::ieee && span.ulp_below > 0.5 &&
                   span.absolute_below == ULPSCOPE_INFINITY;
    accepts_negligible = nearest && span.ulp_below > ulp_resolution;
    ulp_below = format.is_real() && span.ulp_below > ulp_resolution ? span.ulp_below * (1 - 0x1p-48) : 0;
    // Two outputs count as one input, and some formats end within a binade.
    steps_below = signature.outputs == 1 && format.specials == Format::ieee ? at_most(span.steps_below, 0x1p18) : 0;
    absolute_below = span.absolute_below * (1 - 0x1p-48);
    centre = nearest ? 0 : screen.rounding == Rounding::up ? 0.5 : -0.5;
    toward_zero = screen.rounding == Rounding::zero;
  }
};

template <class V>
struct QuickTally {
  V low = splat<V>(ULPSCOPE_INFINITY);
  V high = splat<V>(-ULPSCOPE_INFINITY);
  bool has_zero = false;
  typename Lanes<V>::Counter misrounded{};
  u32 further = 0;  // than one step
  V steps{};        // sums over results within two steps, apart from those above
  V squared_steps{};

  void mark(V error) {
    low = at_most(error, low);
    high = at_least(error, high);
  }

  void mark(Mask<V> mask, V error) {
    low = pick(Mask<V>(mask & (error < low)), error, low);
    high = pick(Mask<V>(mask & (error > high)), error, high);
  }

  // `sink` is count_score's, with add(counter, count) too.
  template <class Sink>
  void flush(Sink& sink) const {
    double least = has_zero ? 0 : ULPSCOPE_INFINITY;
    double most = -least;
    double sum = 0;
    double squares = 0;
    for (int lane = 0; lane < Lanes<V>::count; ++lane) {
      least = at_most(Lanes<V>::lane(low, lane), least);
      most = at_least(Lanes<V>::lane(high, lane), most);
      sum += Lanes<V>::lane(steps, lane);
      squares += Lanes<V>::lane(squared_steps, lane);
    }
    const auto key_of = [](double error) { return Extremes::key_of(static_cast<float>(error)); };
    if (least <= most) sink.plot({key_of(-least), key_of(most), 0});
    const auto twos = static_cast<u32>(squares - sum) / 2;
    const u32 wrong = Lanes<V>::total(misrounded) + static_cast<u32>(sum) - twos;
    sink.add(histogram_bin(1), wrong - further - twos);
    sink.add(histogram_bin(2), twos);
    sink.add(misrounded_counter, wrong);
  }
};

// Returns the lanes that it has dealt with, among those `held`. In a flat piece it deals only with correct results.
template <bool wide, Expect expect, class V, class Sink>
inline Mask<V> judge_quickly(const QuickRules& rules, int arity, const Operands<V>& args, const Estimate<V>& estimate,
                             V result, Mask<V> held, QuickTally<V>& tally, Sink& sink) {
  using L = Lanes<V>;
  const V y = wide ? result * estimate.unscale : result;
  Mask<V> done = L::every(false);
  if (L::any(estimate.flat)) {
    const Mask<V> same = (to_bits(y) == to_bits(estimate.hi)) | ((y != y) & (estimate.hi != estimate.hi));
    done = held & estimate.flat & same;
    if (!rules.accepts_negligible) done &= (estimate.lo == 0.0) & L::every(rules.accepts_exact);
    tally.has_zero |= L::any(done);
    if (expect == Expect::flat || L::all(done)) return done;
    held &= !done;
  }

  const V size = size_of(y);
  const V difference = (y - estimate.hi) - estimate.lo;
  const V excess = flipped(difference, y);
  const V min_normal = binade_of(wide ? estimate.unscale * rules.min_normal : splat<V>(rules.min_normal));
  // The binade of the result's neighbour on the side of the exact value.
  const V binade =
      L::larger_size(binade_of(fused(pick(excess > 0.0, splat<V>(-0x1p-53), V{}), size, size)), min_normal);
  const V per_ulp = from_bits<V>(rules.inverse_gap_bits - to_bits(binade));
  const V error = difference * per_ulp;
  const V slack = estimate.error * per_ulp;
  const V exact_size = size - excess;  // negative if the result has the wrong sign
  if constexpr (expect == Expect::ties) {
    const bool exactly_known = estimate.error == 0 && (estimate.lo == 0 || y == estimate.hi);
    if (held && rules.accepts_ties && size_of(error) == 0.5 && exactly_known && size > 0x1p-800 &&
        !is_odd(size * per_ulp)) {
      tally.mark(error);
      return true;
    }
  }
  held &= (binade > 0x1p-800) & (exact_size > estimate.error) &
          (fused(slack, splat<V>(4), size_of(error)) < rules.ulp_below);
  if (rules.absolute_below < ULPSCOPE_INFINITY) {
    held &= size_of(difference) + estimate.error < rules.absolute_below * estimate.unscale;
  }
  V distance = size_of(error);
  if (rules.centre != 0)
    distance = size_of(error - (rules.toward_zero ? flipped(splat<V>(-0.5), y) : splat<V>(rules.centre)));
  constexpr double almost_half = 0.5 - 0x1p-30;
  Mask<V> ordinary = held & (distance + slack < almost_half);
  if (L::count > 1 && L::all(ordinary)) {
    tally.mark(error);
    return ordinary;
  }

  const V steps = (distance + 0x1p52) - 0x1p52;
  const V beyond = fused(flipped(binade, excess), splat<V>(-2 * rules.relative_gap), exact_size);
  Mask<V> wrong = held & !ordinary & (size_of(distance - steps) + slack < almost_half) & (steps < rules.steps_below) &
                  (beyond > 0.0) & (size > 0.0) &
                  (to_bits(L::larger_size(binade_of(beyond), min_normal)) == to_bits(binade)) &
                  (result >= rules.range_low) & (result <= rules.range_high);
  ULPSCOPE_UNROLL
  for (int a = 0; a < arity; ++a) wrong &= size_of(args.values[a]) >= rules.arg_min_normal[a];
  L::increment(tally.misrounded, wrong);
  if (L::any(wrong & (steps > 1.0))) {
    const V counted = pick(wrong, steps, V{});
    for (int lane = 0; lane < L::count; ++lane) {
      const double many = L::lane(counted, lane);
      if (many <= 1) continue;
      ++tally.further;
      sink.count(histogram_bin(static_cast<u32>(many)));
    }
  }
  ordinary |= wrong;
  tally.mark(ordinary, error);
  return done | ordinary;
}

}  // namespace ulpscope
