#pragma once

// The judge's quick path, on one lane or many. It accepts only results that are certainly ordinary and no record, and
// counts them as the careful path would. Each test returns the lanes that it accepts, among those `held`.

#include "harness/judge/quick_rules.hpp"

namespace ulpscope {

// The result, or the estimated integer if the standards allow the result in its place.
template <class V>
inline V as_allowed(Latitude latitude, const Format& format, V expected, V result) {
  bool allowed = latitude == Latitude::any;
  if constexpr (Lanes<V>::count == 1) {
    const auto bits_of = [&](double whole) { return format.from_integer(static_cast<int>(whole)); };
    if (latitude == Latitude::low_three_bits)
      allowed = is_allowed(latitude, format, bits_of(result), bits_of(expected));
  }
  return pick(Lanes<V>::every(allowed), expected, result);
}

// One output of the inputs at hand. `miss(lanes, steps)` hears of the accepted results that are misrounded.
template <bool wide, class V, class Miss>
class QuickJudge {
  using L = Lanes<V>;

 public:
  QuickJudge(const QuickRules& rules, const Operands<V>& args, const Estimate<V>& estimate, V result,
             QuickTally<V>& tally, Miss miss)
      : rules_(rules), args_(args), estimate_(estimate), result_(result), tally_(tally), miss_(miss) {
    if (rules.format.specials == Format::nan_at_minus_zero) {
      const V sign = pick(estimate.lo == 0.0, estimate.hi, estimate.hi + estimate.lo);
      result_ = pick(result == 0.0, flipped(V{}, sign), result);
    }
    y_ = wide ? result_ * estimate.unscale : result_;
  }

  template <Expect expect>
  Mask<V> judge(Mask<V> held) {
    Mask<V> done = L::every(false);
    if (L::any(estimate_.flat)) {
      done = flat(held);
      if (L::all(done)) return done;
    }
    if (!rules_.format.is_real()) return done;
    if constexpr (expect != Expect::flat) {
      done |= nearby<expect>(held & !done);
      if (L::all(done)) return done;
    }
    if (!L::any(held & !done)) return done;
    done |= overflowed(held & !done);
    if (L::any(held & !done)) done |= anywhere(held & !done);
    return done;
  }

 private:
  static constexpr double almost_half = 0.5 - 0x1p-30;

  static Mask<V> same(V a, V b) { return (to_bits(a) == to_bits(b)) | ((a != a) & (b != b)); }

  V difference() const { return (y_ - estimate_.hi) - estimate_.lo; }
  V min_normal() const { return rules_.least_binade<wide>(estimate_.unscale); }
  V per_ulp(V binade) const { return rules_.per_ulp(binade); }

  Mask<V> is_no_record(V error, V slack) const {
    Mask<V> below = fused(slack, splat<V>(4), size_of(error)) < rules_.ulp_below;
    if (rules_.absolute_below < ULPSCOPE_INFINITY) {
      below &= size_of(difference()) + estimate_.error < rules_.absolute_below * estimate_.unscale;
    }
    return below;
  }

  // Whether a misrounded result can be neither out of range nor the work of a flushed argument.
  Mask<V> is_no_fault() const {
    const auto is_normal = [](V arg, double least) { return size_of(arg) >= least; };
    return (result_ >= rules_.range_low) & (result_ <= rules_.range_high) &
           is_normal(args_.values[0], rules_.arg_min_normal[0]) & is_normal(args_.values[1], rules_.arg_min_normal[1]) &
           is_normal(args_.values[2], rules_.arg_min_normal[2]);
  }

  // Right results where the value is a number of the format, or as good as one.
  Mask<V> flat(Mask<V> held) {
    held &= estimate_.flat & same(y_, estimate_.hi);
    // A saturating format may have infinities, but they are never right.
    if (rules_.format.saturates) held &= size_of(y_) != ULPSCOPE_INFINITY;
    if (!rules_.accepts_negligible) held &= (estimate_.lo == 0.0) & L::every(rules_.accepts_exact);
    tally_.has_zero |= L::any(held);
    return held;
  }

  // Results in the value's own binade, which is the usual case and the cheapest.
  template <Expect expect>
  Mask<V> nearby(Mask<V> held) {
    const V size = size_of(y_);
    const V excess = flipped(difference(), y_);
    // The binade of the result's neighbour on the side of the exact value.
    const V binade = rules_.binade_at<wide>(size, excess > 0.0, estimate_.unscale);
    const V error = difference() * per_ulp(binade);
    const V slack = estimate_.error * per_ulp(binade);
    const V exact_size = size - excess;  // negative if the result has the wrong sign
    Mask<V> tied = L::every(false);
    if (expect == Expect::ties && rules_.accepts_ties && L::any(size_of(error) == 0.5)) {
      tied = held & (size_of(error) == 0.5) & (estimate_.error == 0.0) &
             ((estimate_.lo == 0.0) | (y_ == estimate_.hi)) & (size > least_scaled_binade) &
             !is_odd(size * per_ulp(binade));
    }
    held &= (binade > least_scaled_binade) & (exact_size > estimate_.error) & is_no_record(error, slack);
    const V distance = rules_.off_centre(error, y_);
    const Mask<V> right = tied | (held & (distance + slack < almost_half));
    if (L::count > 1 && L::all(right)) {
      tally_.mark(error);
      return right;
    }
    Mask<V> wrong = L::every(false);
    // Exact operations are seldom misrounded, and formats that are not IEEE's may end within a binade.
    if (expect != Expect::ties && rules_.format.specials == Format::ieee) {
      const V steps = (distance + 0x1p52) - 0x1p52;
      const V beyond = fused(flipped(binade, excess), splat<V>(-2 * rules_.relative_gap), exact_size);
      wrong = held & !right & (size_of(distance - steps) + slack < almost_half) &
              (steps < at_most(rules_.steps_below, 0x1p18)) & (beyond > 0.0) & (size > 0.0) &
              (to_bits(L::larger_size(binade_of(beyond), min_normal())) == to_bits(binade)) & is_no_fault();
      miss_(wrong, steps);
    }
    tally_.mark(right | wrong, error);
    return right | wrong;
  }

  // Right results for a value past the format's last binade.
  Mask<V> overflowed(Mask<V> held) {
    const V value = estimate_.hi + estimate_.lo;
    const V right = pick(value < 0.0, splat<V>(rules_.overflowed[1]), splat<V>(rules_.overflowed[0]));
    held &= (size_of(value) * 0.5 > fused(estimate_.unscale, splat<V>(rules_.top_binade), estimate_.error)) &
            same(result_, right) & L::every(rules_.accepts_exact);
    if (rules_.centre != 0) held &= is_finite(estimate_.hi) | (estimate_.lo != 0.0);
    tally_.has_zero |= L::any(held);
    return held;
  }

  // Finite results however far from a finite value. Steps are the distance between places in the order of the format's
  // numbers, and a number's place, in binades, is its binade's rank plus its own size in that binade.
  Mask<V> anywhere(Mask<V> held) {
    const V value = estimate_.hi + estimate_.lo;
    const V size = size_of(value);
    const V rest = flipped((estimate_.hi - value) + estimate_.lo, value);
    const V binade = rules_.binade_at<wide>(size, rest < 0.0, estimate_.unscale);
    const Mask<V> normal = (size - binade) + rest > estimate_.error;
    const V error = difference() * per_ulp(binade);
    const V slack = estimate_.error * per_ulp(binade);
    held &= (binade > least_scaled_binade) & (normal | ((binade == min_normal()) & (result_ != 0.0))) &
            ((binade * 2.0 - size) - rest > estimate_.error) &
            (size + estimate_.error < rules_.largest * estimate_.unscale) & (size_of(result_) < 0x1p1023) &
            is_no_record(error, slack);

    const auto inverse = [](V power) { return from_bits<V>((2046ULL << 52) - to_bits(power)); };
    const V least = exponent_field(splat<V>(rules_.min_normal));
    const V own_binade = L::larger_size(binade_of(result_), splat<V>(rules_.min_normal));
    const V rank = exponent_field(binade) - (wide ? exponent_field(estimate_.unscale) + (least - 1023.0) : least);
    const V binades = (flipped(exponent_field(own_binade) - least, result_) - flipped(rank, value)) +
                      (result_ * inverse(own_binade) - value * inverse(binade));
    const V signed_steps = binades * (1 / rules_.relative_gap) - flipped(rest, value) * per_ulp(binade);
    const V distance = rules_.off_centre(signed_steps, value);
    const V steps = nearest(distance);
    // From 2^30 steps on the count may be a little off, which no bin of the histogram can tell.
    const Mask<V> wrong = steps > 0.0;
    held &= (size_of(distance - steps) + slack < 0.5 - 0x1p-20) &
            ((!wrong) | ((steps * (1 + 0x1p-30) < rules_.steps_below) & is_no_fault()));
    miss_(Mask<V>(held & wrong), steps);
    tally_.mark(held, error);
    return held;
  }

  const QuickRules& rules_;

  const Operands<V>& args_;
  const Estimate<V>& estimate_;
  V result_;
  V y_;  // the result, scaled as the estimate is
  QuickTally<V>& tally_;
  Miss miss_;
};

template <bool wide, Expect expect, class V, class Miss>
inline Mask<V> judge_quickly(const QuickRules& rules, const Operands<V>& args, const Estimate<V>& estimate, V result,
                             Mask<V> held, QuickTally<V>& tally, Miss miss) {
  return QuickJudge<wide, V, Miss>(rules, args, estimate, result, tally, miss).template judge<expect>(held);
}

}  // namespace ulpscope
