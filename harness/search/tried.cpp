#include "harness/search/tried.hpp"

#include <algorithm>

namespace ulpscope {

Extent Tried::claim(Bits from, bool upward, u64 count, Extent bounds) {
  auto above = runs_.upper_bound(from);
  if (above != runs_.begin() && std::prev(above)->second >= from) {
    if (!upward && (--above)->first == 0) return {};
    from = upward ? std::prev(above)->second + 1 : above->first - 1;
  }
  const auto below = above == runs_.begin() ? runs_.end() : std::prev(above);
  if (above != runs_.end()) bounds.high = std::min(bounds.high, above->first - 1);
  if (below != runs_.end()) bounds.low = std::max(bounds.low, below->second + 1);
  const Extent run =
      bounds & (upward ? Extent{from, from + count - 1} : Extent{from - std::min<Bits>(from, count - 1), from});
  if (run.empty()) return {};

  Bits& high = below != runs_.end() && below->second + 1 == run.low ? below->second : runs_[run.low];
  high = run.high;
  if (above != runs_.end() && above->first == run.high + 1) {
    high = above->second;
    runs_.erase(above);
  }
  return run;
}

}  // namespace ulpscope
