#pragma once

// A search samples narrow windows of doubles densely. There a line through the ends and a short polynomial for the rest
// are nearly as good as the screen's own estimates, for a fifth of the work. Like a piece of a table, they are checked
// where interpolation errs most.

#include "functions/screen/estimate.hpp"

namespace ulpscope {

class Chord {
 public:
  // For the arguments with these bits, which `estimate_at` must serve. Returns whether it fits them.
  template <class EstimateAt, class AnyReach>
  bool fit(u64 first, u64 last, EstimateAt estimate_at, AnyReach served) {
    const u64 half_gap = (last - first) / halves + 1;
    reach = {{first, halves * half_gap + 1}};
    const double start = from_bits<double>(first);
    const double end = from_bits<double>(first + halves * half_gap);
    // Nodes that are whole periods apart would agree on anything.
    if (!served.holds(end) || !(AnyReach::expect == Expect::curved || size_of(end - start) < 0x1p-4)) return false;
    origin_ = mantissa_of(start);
    const double half = static_cast<double>(half_gap) * 0x1p-52;

    double rests[nodes + 2];
    double noise = 0;
    ULPSCOPE_KEEP_LOOP
    for (int i = 0; i < nodes + 2; ++i) {
      const int point = i == 1 ? nodes - 1 : i == nodes - 1 ? 1 : i;  // the ends first
      Latitude latitude = Latitude::none;
      const Estimate<double> at = estimate_at({{from_bits<double>(first + place_of(point) * half_gap)}}, latitude);
      if (i == 0) {
        base_ = at.hi;
        unscale_ = at.unscale;
      }
      const double rise = at.hi - base_;
      if (at.flat || at.unscale != unscale_ || !(size_of(rise) * 4 < size_of(base_))) return false;
      if (i == 1) slope_ = rise / (halves * half);
      rests[point] = fused(-slope_, place_of(point) * half, rise) + at.lo;
      noise = at_least(fused(size_of(rests[point]), 0x1p-50, at.error), noise);
    }
    interpolate(rests, 2 * half);
    const auto miss_at = [&](int point) { return size_of(rest_at(place_of(point) * half) - rests[point]); };
    const double miss = miss_at(nodes) + miss_at(nodes + 1);
    // Interpolation triples the nodes' errors at most, and they may hide as much again of a miss.
    error_ = 2 * miss + 8 * noise;
    return error_ < size_of(base_) * (128 * Precision<true>::tolerance);
  }

  Estimate<double> operator()(const Operands<double>& in, Latitude& /*latitude*/) const {
    const double t = mantissa_of(in.values[0]) - origin_;
    const double hi = fused(slope_, t, base_);
    return {hi, fused(slope_, t, base_ - hi) + rest_at(t), error_, unscale_, false};
  }

  ReachOf<Expect::curved> reach;

 private:
  static constexpr int nodes = 6;
  static constexpr int halves = 2 * (nodes - 1);

  // In halves of the gap between nodes. After the nodes come the two checks.
  static int place_of(int point) { return point < nodes ? 2 * point : point == nodes ? 1 : halves - 1; }

  // Newton's divided differences, multiplied out.
  void interpolate(const double* values, double gap) {
    const double inverse = 1 / gap;
    ULPSCOPE_UNROLL
    for (int i = 0; i < nodes; ++i) terms_[i] = values[i];
    ULPSCOPE_UNROLL
    for (int order = 1; order < nodes; ++order) {
      ULPSCOPE_UNROLL
      for (int i = nodes - 1; i >= order; --i) terms_[i] = (terms_[i] - terms_[i - 1]) * (inverse * (1.0 / order));
    }
    ULPSCOPE_UNROLL
    for (int node = nodes - 2; node > 0; --node) {
      ULPSCOPE_UNROLL
      for (int i = node; i < nodes - 1; ++i) terms_[i] = fused(-node * gap, terms_[i + 1], terms_[i]);
    }
  }

  double rest_at(double t) const {
    double sum = terms_[nodes - 1];
    ULPSCOPE_UNROLL
    for (int i = nodes - 2; i >= 0; --i) sum = fused(sum, t, terms_[i]);
    return sum;
  }

  double origin_ = 0;  // the first argument's mantissa
  double base_ = 0;
  double slope_ = 0;
  double terms_[nodes] = {};
  double error_ = 0;
  double unscale_ = 1;
};

}  // namespace ulpscope
