#pragma once

// The judge's quickest path, for the usual case in a sweep: a run of neighbouring inputs whose values share one ulp,
// and whose results are all within two steps and no record. It keeps only sums and extremes, and checks them at the
// end.

#include "harness/judge/quick.hpp"

namespace ulpscope {

template <class V>
struct Judged {
  Estimate<V> estimate;
  V result;
};

// Counts inputs at(0) to at(depth - 1) of one curved piece, or returns false having counted none. `least` is the first
// one's argument, which is the least in size unless they are integers.
template <bool wide, int depth, class V, class At>
inline bool judge_steadily(const QuickRules& rules, V least, At at, QuickTally<V>& tally) {
  using L = Lanes<V>;
  using Q = Rough<V>;
  using R = typename Q::Type;
  if (!rules.accepts_runs) return false;
  Judged<V> input = at(0);
  const V unscale = input.estimate.unscale;
  const V value = input.estimate.hi + input.estimate.lo;
  const V rest = flipped((input.estimate.hi - value) + input.estimate.lo, value);
  const V binade = rules.binade_at<wide>(size_of(value), rest < 0.0, unscale);
  const V per_ulp = rules.per_ulp(binade);
  const V slack = input.estimate.error * per_ulp;

  V lowest = input.result;
  V highest = input.result;
  R low = R(splat<V>(ULPSCOPE_INFINITY));
  R high = -low;
  R off_grid{};
  R sum{};
  R squares{};
  ULPSCOPE_UNROLL_ON_GPU
  for (int d = 0; d < depth; ++d) {
    if (d > 0) input = at(d);
    const V y = wide ? input.result * unscale : input.result;
    const R error = R(((y - input.estimate.hi) - input.estimate.lo) * per_ulp);
    const R steps = (Q::absolute(error) + Q::whole) - Q::whole;
    // Rough numbers hold narrow results exactly.
    lowest = wide ? at_most(input.result, lowest) : V(Q::lesser(R(input.result), R(lowest)));
    highest = wide ? at_least(input.result, highest) : V(Q::greater(R(input.result), R(highest)));
    low = Q::lesser(error, low);
    high = Q::greater(error, high);
    off_grid = Q::greater(Q::absolute(Q::absolute(error) - steps), off_grid);
    sum = sum + steps;
    squares = Q::fused(steps, steps, squares);  // unlike the extremes, this keeps a NaN
  }

  // From here on everything is in sizes, as if the values were positive.
  const Mask<V> negative = value < 0.0;
  const V smallest = pick(negative, -highest, lowest) * unscale;
  const V largest = pick(negative, -lowest, highest) * unscale;
  const V over = pick(negative, -V(low), V(high));
  const V under = pick(negative, V(high), -V(low));
  const V worst = fused(at_least(over, under), splat<V>(1 + Q::error), slack);
  const V margin = fused(worst, splat<V>(Q::error), slack);
  const Mask<V> counted = (V(squares) < 1e6) & (slack < coarsest_slack) & (V(off_grid) + margin < 0.5 - 0x1p-30) &
                          (worst < rules.ulp_below) & (worst < clamped(rules.steps_below, 1, 3) - 0.5);
  // Subnormals share the least binade's ulp.
  const V bottom = pick(binade == rules.least_binade<wide>(unscale), V{}, binade);
  const V top = at_most(binade * 2.0, unscale * rules.largest);
  const Mask<V> in_binade = (smallest >= bottom) & (largest <= top) & ((smallest - bottom) * per_ulp > over + margin) &
                            ((top - largest) * per_ulp > under + margin);
  const Mask<V> ordinary = (binade > least_scaled_binade) & (smallest > 0.0) & (lowest >= rules.range_low) &
                           (highest <= rules.range_high) & (size_of(least) >= rules.arg_min_normal[0]);
  if (!L::all(counted & in_binade & ordinary)) return false;
  tally.mark(low, high);
  tally.steps = tally.steps + sum;
  tally.squared_steps = tally.squared_steps + squares;
  return true;
}

}  // namespace ulpscope
