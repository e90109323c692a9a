#pragma once

#include "harness/inputs/inputs.hpp"
#include "reference/formats.hpp"

namespace ulpscope {

// One value of each argument, as to_order places it.
using Place = std::array<Bits, max_arity>;

// A site's phases are fractions of a turn, with this many bits.
constexpr int phase_bits = 60;

// Somewhere to try: a region within one bin of the plot, or a range of phases within one binade.
struct Site {
  Region region{};                     // once tried, it may shrink to its worst input
  std::array<int, max_arity> width{};  // log2 of the sizes that the region was meant to have
  int exponent = 0;                    // not 0 for phases, which region[0] then holds
  bool negative = false;               // of the floats that have those phases
  int window = -5;                     // log2 of the part of the straight stretch that a sieve starts in
  bool too_high = false;               // the sign of its error, which a hunt must be told
  double error = 0;
  size_t line = 0;  // that it was bred from

  [[nodiscard]] Place middle() const {
    Place place{};
    for (size_t a = 0; a < place.size(); ++a) place[a] = region[a].low + region[a].size() / 2;
    return place;
  }
};

// Rounded down, and 0 for 0.
inline int log2_of(Bits size) { return size == 0 ? 0 : std::ilogb(static_cast<long double>(size)); }

inline Extent between(Bits one, Bits other) { return {std::min(one, other), std::max(one, other)}; }

}  // namespace ulpscope
