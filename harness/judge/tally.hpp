#pragma once

// What passes between the judge and the rest of the program for one batch.

#include "harness/judge/span.hpp"
#include "reference/screen/lanes.hpp"

namespace ulpscope {

// A channel is one ranking of inputs. The first are the kinds' own, with Kind::none's ranking all ordinary errors.
constexpr int steps_channel = kind_count;
constexpr int power_of_two_channel = kind_count + 1;
constexpr int first_probe_channel = kind_count + 2;
constexpr int probe_count = 4;
constexpr int channel_count = first_probe_channel + probe_count;

// A place in a ranking: a greater key is worse, and of equal keys the lower index.
struct Rank {
  u64 key = 0;
  u64 index = 0;

  constexpr bool beats(const Rank& other) const { return key > other.key || (key == other.key && index < other.index); }
};

struct Bars {
  Rank ranks[channel_count];  // what an input must beat to matter
  Metric metrics[probe_count];
  Kinds allowed[probe_count];
  int probes = 0;
};

// A result that may leave the function's range must still be accurate.
constexpr Score as_limited(Score score, Kinds allowed) {
  if ((allowed & bit_of(score.kind)) != 0) score.kind = Kind::none;
  return score;
}

// A probe's least bound for one input of a span or box.
template <class Place>
inline double floor_at(const Place& place, int probe, u64 second_argument) {
  const bool within = place.windows[probe][0] <= second_argument && second_argument <= place.windows[probe][1];
  return within ? place.floors[probe] : ULPSCOPE_INFINITY;
}

// Calls visit(channel, key) for each ranking that an input with this score enters.
template <class Bound, class Visit>
inline void for_each_channel(const Score& score, const Bars& bars, Bound bound_of, Visit visit) {
  if (score.kind != Kind::none) visit(static_cast<int>(score.kind), to_bits(score.ulp));
  if (is_ordinary(score.kind)) {
    visit(0, to_bits(score.ulp));
    if (score.steps != 0) visit(steps_channel, score.steps);
    if (score.power_of_two && score.misrounded) visit(power_of_two_channel, to_bits(score.ulp));
  }
  for (int p = 0; p < bars.probes; ++p) {
    const bool allowed = (bars.allowed[p] & bit_of(score.kind)) != 0;
    const double bound = bound_of(p);
    if (bound == ULPSCOPE_INFINITY || (allowed && !is_ordinary(score.kind))) continue;
    visit(first_probe_channel + p, to_bits(limit_ratio(bars.metrics[p], as_limited(score, bars.allowed[p]), bound)));
  }
}

// Counters: the histogram's bins, then the kinds, then these. Correct results are what is left over.
constexpr int first_kind_counter = histogram_bins;
constexpr int misrounded_counter = first_kind_counter + kind_count;
constexpr int judged_counter = misrounded_counter + 1;
constexpr int left_counter = judged_counter + 1;  // by a GPU's quick kernel, and not yet taken up by its careful one
constexpr int evaluated_counter = left_counter + 1;
constexpr int queued_counter = evaluated_counter + 1;
constexpr int counter_count = queued_counter + 1;

inline int histogram_bin_of_several(double steps) {
  return smaller(static_cast<int>(to_bits(steps - 1) >> 52) - 1021, histogram_bins - 1);
}

inline int histogram_bin(u64 steps) {
  return steps <= 1 ? static_cast<int>(steps) : histogram_bin_of_several(static_cast<double>(steps));
}

struct Tally {
  u64 kind_steps[kind_count];  // the most steps of each kind
  u32 counters[counter_count];
};

constexpr double largest_plotted = 0x1.fffffep127;

// One span's share of a plot, as keys that start at zero and only rise.
struct Extremes {
  u32 low;
  u32 high;
  Kinds faults;

  constexpr void widen(const Extremes& other) {
    *this = {larger(low, other.low), larger(high, other.high), faults | other.faults};
  }

  // In the order of the values, and never zero. The low key is that of the negated error.
  static u32 key_of(double error) {
    const u64 bits = to_bits(error + 0.0);
    return static_cast<u32>((bits >= sign_mask ? ~bits : bits | sign_mask) >> 32);
  }
  static double error_of(u32 key) {
    const u64 bits = static_cast<u64>(key) << 32;
    return from_bits<double>(bits >= sign_mask ? bits ^ sign_mask : ~bits >> 32 << 32);
  }
};

// An input for MPFR: one that the screen could not decide and so did not count, or one that may be a record.
struct Referral {
  u64 got[max_outputs];
  u32 span;
  u32 n : 31;
  u32 doubtful : 1;
};

// `sink` has count(counter), raise_steps(kind, steps) and plot(extremes).
template <class Sink>
inline void count_score(const Score& score, Sink& sink) {
  if (score.misrounded) sink.count(misrounded_counter);
  if (is_ordinary(score.kind) && score.steps != 0) sink.count(histogram_bin(score.steps));
  if (score.kind != Kind::none) {
    sink.count(first_kind_counter + static_cast<int>(score.kind));
    sink.raise_steps(score.kind, score.steps);
  }
  const bool plotted = score.low <= score.high;
  sink.plot({plotted ? Extremes::key_of(-score.low) : 0, plotted ? Extremes::key_of(score.high) : 0,
             score.kind == Kind::none ? 0 : bit_of(score.kind)});
}

}  // namespace ulpscope
