#pragma once

#include <map>

#include "harness/inputs/grid.hpp"

namespace ulpscope {

// The runs of neighbouring inputs that a search has enumerated, so that it never does so twice.
class Tried {
 public:
  // Takes a run of up to `count` untried inputs within `bounds`: the nearest to `from` upward, or else downward. It is
  // empty if there is none that way.
  Extent claim(Bits from, bool upward, u64 count, Extent bounds);

 private:
  std::map<Bits, Bits> runs_;  // from low to high; no two touch
};

}  // namespace ulpscope
