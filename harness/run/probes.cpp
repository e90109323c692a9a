#include "harness/run/probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cfloat>

#include "functions/function.hpp"
#include "reference/formats.hpp"
#include "reference/support/errors.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr u64 least_worth_cutting = 1 << 10;

using Intervals = std::array<Interval, max_arity>;

Interval interval_of(const Format& format, Bits first, Bits last) {
  const Real a = decode(format, first);
  const Real b = decode(format, last);
  if (a.is_nan() != b.is_nan()) return {-HUGE_VAL, HUGE_VAL};
  return {std::min(a.to_double(MPFR_RNDD), b.to_double(MPFR_RNDD)),
          std::max(a.to_double(MPFR_RNDU), b.to_double(MPFR_RNDU))};
}

// The least and greatest bit pattern that one argument takes in a box that is not listed.
Extent bits_of(const Box& box, int argument) {
  const Axis<Bits>& axis = box.axes[argument];
  const bool wraps = axis.mask != ~0ULL;
  const u64 first = wraps ? 0 : box.begin >> axis.shift;
  const u64 last = wraps ? axis.mask : (box.begin + box.count - 1) >> axis.shift;
  return {axis.first + first * axis.stride, axis.first + last * axis.stride + std::max<Bits>(axis.jitter, 1) - 1};
}

Intervals intervals_of(const Inputs& inputs, const Box& box) {
  Intervals intervals{};
  for (int a = 0; a < inputs.arity(); ++a) {
    const Format& format = inputs.grid.scales[a].format;
    if (box.listed) {
      Extent seen{~Bits{0}, 0};
      for (u64 n = 0; n < box.count; ++n) {
        const Bits place = to_order(format, inputs.at(box, n)[a]);
        seen = {std::min(seen.low, place), std::max(seen.high, place)};
      }
      const Bits low = from_order(format, seen.low);
      const Bits high = from_order(format, seen.high);
      intervals[a] =
          format.is_nan(low) || format.is_nan(high) ? Interval{-HUGE_VAL, HUGE_VAL} : interval_of(format, low, high);
      continue;
    }
    const Extent bits = bits_of(box, a);
    intervals[a] = interval_of(format, bits.low, bits.high);
  }
  return intervals;
}

// A box cannot be cut along its second argument without changing its inputs, so the judge is told which of those
// values to pass over: the runs at either end where the condition certainly fails.
std::array<u64, 2> window_of(const Formula& where, const Box& box, const Format& format, Intervals intervals) {
  const auto first = static_cast<u64>(bits_of(box, 1).low);
  const auto last = static_cast<u64>(bits_of(box, 1).high);
  const auto failing = [&](bool from_last) {
    u64 count = 0;
    for (u64 more = std::bit_floor(last - first + 1); more != 0; more /= 2) {
      if (count + more > last - first) continue;
      const u64 inner = count + more - 1;
      intervals[1] = from_last ? interval_of(format, last - inner, last) : interval_of(format, first, first + inner);
      if (const Interval applies = where.enclose(intervals); applies.low == 0 && applies.high == 0) count += more;
    }
    return count;
  };
  return {first + failing(false), last - failing(true)};
}

// The least key that is a record for inputs from this index on.
u64 least_record(const Rank& bar, u64 index) {
  return bar.key + (bar.index < index && bar.key != unbounded_steps ? 1 : 0);
}

}  // namespace

Probes::Probes(const std::vector<Probe>& probes, const Signature& signature) : probes_(probes), signature_(signature) {
  const auto parse = [&](const std::string& text) {
    Formula formula(text, vocabulary());
    if (formula.arity() > signature.arity)
      throw UsageError(fmt::format("the limit '{}' uses more arguments than the function has", text));
    return formula;
  };
  for (const Probe& probe : probes) {
    formulas_.push_back({parse(probe.bound), probe.where.empty() ? std::nullopt : std::optional(parse(probe.where))});
  }
}

void Probes::mark(const Inputs& inputs, Box box, std::vector<Box>& marked) const {
  const Intervals intervals = intervals_of(inputs, box);
  bool loose = false;
  for (size_t p = 0; p < formulas_.size(); ++p) {
    // A list may hold NaNs, which no interval does.
    const bool has_nans = box.listed && std::ranges::any_of(intervals, [](Interval in) { return in.low == -HUGE_VAL; });
    const Interval applies = formulas_[p].where ? formulas_[p].where->enclose(intervals) : Interval{1, 1};
    box.floors[p] = HUGE_VAL;
    if (applies.low == 0 && applies.high == 0 && !has_nans) continue;
    const Interval bound = formulas_[p].bound.enclose(intervals);
    box.floors[p] = std::clamp(bound.low, 0.0, DBL_MAX);
    box.windows[p] = {0, ~0ULL};
    const std::optional<Formula>& where = formulas_[p].where;
    if (where && where->arity() > 1 && applies.low <= 0 && !box.listed && box.count > least_worth_cutting / 8 &&
        signature_.args[1].width <= 64) {
      box.windows[p] = window_of(*where, box, signature_.args[1], intervals);
      if (box.windows[p][1] - box.windows[p][0] < bits_of(box, 1).size() - 1) continue;
    }
    // Once a bound is this large, hardly any error comes near it.
    loose = loose || (applies.low <= 0 && applies.high >= 0) ||
            (bound.high > 1.25 * box.floors[p] && bound.low < 0x1p16 && std::isfinite(bound.high));
  }
  if (loose && !box.listed && box.count > least_worth_cutting) {
    Box second = box;
    box.count = box.count / 2 / 256 * 256;
    second.count -= box.count;
    second.begin += box.count;
    second.index += box.count;
    const Interval part = intervals_of(inputs, box)[0];
    const bool first_argument_decides = signature_.arity == 1 || box.count >= 1 << 18;
    if (first_argument_decides && part.high - part.low < intervals[0].high - intervals[0].low) {
      mark(inputs, box, marked);
      return mark(inputs, second, marked);
    }
    box.count += second.count;
  }
  marked.push_back(box);
}

void Probes::mark(Inputs& inputs) const {
  if (probes_.empty()) return;
  std::vector<std::vector<Box>> marked(inputs.boxes.size());
  parallel_for(marked.size(), [&](size_t i) { mark(inputs, inputs.boxes[i], marked[i]); });
  inputs.boxes.clear();
  for (const std::vector<Box>& some : marked) inputs.boxes.insert(inputs.boxes.end(), some.begin(), some.end());
}

Box Probes::marked(const Inputs& inputs, const Box& box) const {
  if (probes_.empty()) return box;
  std::vector<Box> whole;
  mark(inputs, box, whole);
  return whole[0];
}

std::array<double, probe_count> Probes::bounds_at(const Args& args) const {
  std::array<double, probe_count> bounds{};
  Intervals point{};
  for (int a = 0; a < signature_.arity && !formulas_.empty(); ++a)
    point[a] = interval_of(signature_.args[a], args[a], args[a]);
  for (size_t p = 0; p < formulas_.size(); ++p) {
    const Interval applies = formulas_[p].where ? formulas_[p].where->enclose(point) : Interval{1, 1};
    // A bound that is no number here still forbids the faults whose error is unbounded.
    bounds[p] = applies.low == 0 && applies.high == 0
                    ? HUGE_VAL
                    : std::clamp(formulas_[p].bound.enclose(point).high, 0.0, DBL_MAX);
  }
  return bounds;
}

void set_thresholds(Span& span, const Bars& bars, const Format& result) {
  span.ulp_below = from_bits<double>(std::min(least_record(bars.ranks[0], span.index), exponent_mask));
  span.steps_below = static_cast<double>(least_record(bars.ranks[steps_channel], span.index));
  span.absolute_below = HUGE_VAL;
  for (int p = 0; p < bars.probes; ++p) {
    const u64 key = least_record(bars.ranks[first_probe_channel + p], span.index);
    if (span.floors[p] == HUGE_VAL || key > exponent_mask) continue;
    const double error = span.floors[p] == 0 ? 0 : from_bits<double>(key) * span.floors[p] * (1 - 0x1p-50);
    const auto lower_ulp = [&](double limit) {
      span.ulp_below = std::min(span.ulp_below, key == 0 ? 0 : std::max(limit, DBL_TRUE_MIN));
    };
    switch (bars.metrics[p]) {
      case Metric::steps:
        span.steps_below = std::min(span.steps_below, error);
        lower_ulp(HUGE_VAL);
        break;
      case Metric::absolute:
        span.absolute_below = std::min(span.absolute_below, error);
        lower_ulp(HUGE_VAL);
        break;
      case Metric::relative: lower_ulp(std::ldexp(error, result.precision - 1) * (1 - 0x1p-18)); break;
      default:
        lower_ulp(error);
        if (span.floors[p] <= 0.5) span.steps_below = 0;
    }
  }
}

}  // namespace ulpscope
