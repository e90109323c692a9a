#pragma once

// The judge's quick path, on one lane or many. It accepts only results that are certainly ordinary and no record, and
// counts them as the careful path would. Each test returns the lanes that it accepts, among those `held`.

#include "harness/judge/quick_rules.hpp"
#include "harness/judge/quick_tally.hpp"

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
    // Exact operations are seldom misrounded, so a shorter test usually serves every lane.
    if (expect == Expect::ties && rules_.rounding == Rounding::nearest && rules_.accepts_correct) {
      done |= within_half(held & !done);
      if (L::all(done)) return done;
    }
    done |= in_range<expect>(held & !done);
    if (L::any(held & !done)) done |= overflowed(held & !done);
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

  Mask<V> within_half(Mask<V> held) {
    const V binade = rules_.binade_at<wide>(size_of(y_), flipped(difference(), y_) > 0.0, estimate_.unscale);
    const V error = difference() * per_ulp(binade);
    held &= (y_ != 0.0) & (binade > least_scaled_binade) &
            (fused(estimate_.error, per_ulp(binade), size_of(error)) < almost_half);
    tally_.mark(held, error);
    return held;
  }

  // The size of the number of the format that is nearest the value, and how much larger the value is.
  Number<V, true> nearest_number(V value) const {
    const V binade = L::larger_size(binade_of(value), min_normal());
    // Adding it leaves no bits under the ulp. A double has none, unless it stands for a subnormal.
    V magic = binade * (rules_.relative_gap * 0x1p52);
    if (wide && rules_.format.precision == 53) magic = pick(size_of(value) < binade, magic, V{});
    const V size = (size_of(value) + magic) - magic;
    return {size, (flipped(estimate_.hi, value) - size) + flipped(estimate_.lo, value)};
  }

  // From a number's size to bits that count its steps from zero.
  V placed(V size) const { return size * power_of_two<double>(-1022 - rules_.format.emin); }

  // Between the result and the correct one, which has this size and sign.
  V steps_from(V size, V sign) const {
    const V own = placed(size_of(result_));
    const V right = placed(wide ? size * inverse_of(estimate_.unscale) : size);
    const V nearer = flipped(at_most(own, right), flipped(result_, sign));
    const auto further = to_bits(at_least(own, right));
    const V distance = pick(has_sign_bit(nearer), from_bits<V>(further + to_bits(size_of(nearer))),
                            from_bits<V>(further - to_bits(nearer)));
    return L::number(to_bits(distance) >> (53 - rules_.format.precision));
  }

  // Finite results, however far off, for a value that does not overflow.
  template <Expect expect>
  Mask<V> in_range(Mask<V> held) {
    const V value = estimate_.hi + estimate_.lo;
    const auto [near, rest] = nearest_number(value);
    const V binade = rules_.binade_at<wide>(near, rest < 0.0, estimate_.unscale);
    const V error = difference() * per_ulp(binade);
    const V slack = estimate_.error * per_ulp(binade);
    held &= (binade > least_scaled_binade) & (size_of(value) < rules_.largest * estimate_.unscale) &
            (size_of(value) > estimate_.error) & (slack < coarsest_slack);
    V size = near;
    if (rules_.rounding == Rounding::nearest) {
      Mask<V> certain = fused(size_of(rest), per_ulp(binade), slack) < almost_half;
      if (expect == Expect::ties) {
        certain |= (size_of(rest) * per_ulp(binade) == 0.5) & (estimate_.error == 0.0) &
                   ((estimate_.lo == 0.0) | (near == size_of(estimate_.hi)));
      }
      held &= certain;
    } else {
      held &= size_of(rest) >= estimate_.error * 2.0;
      const Mask<V> away = rounds_away_at(rules_.rounding, value);
      const Mask<V> moves = (away & (rest > 0.0)) | ((!away) & (rest < 0.0));
      size = near + pick(moves, flipped(binade * rules_.relative_gap, rest), V{});
    }
    const Mask<V> same_bits = to_bits(flipped(y_, value)) == to_bits(size);
    const Mask<V> no_record = is_no_record(error, slack);
    const Mask<V> right = held & same_bits & (no_record | L::every(rules_.accepts_correct));
    Mask<V> wrong = held & !same_bits & no_record;
    if (L::any(wrong)) {
      const Mask<V> within_binade = binade_of(size) != size;
      const Mask<V> adjacent = within_binade & (size_of(flipped(y_, value) - size) * per_ulp(binade) == 1.0);
      const V steps = L::any(wrong & !adjacent) ? steps_from(size, value) : splat<V>(1);
      // A zero may have been flushed. At a power of two the ulp is in doubt, and there is a ranking of its own.
      wrong &= (steps * (1 + 0x1p-50) < rules_.steps_below) & is_no_fault() &
               ((result_ != 0.0) | (near > min_normal())) & (within_binade | (size_of(rest) > estimate_.error));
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
    if (rules_.rounding != Rounding::nearest) held &= is_finite(estimate_.hi) | (estimate_.lo != 0.0);
    tally_.has_zero |= L::any(held);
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
