#pragma once

#include "harness/search/terrain/terrain.hpp"

namespace ulpscope {

// A site that is likely to be as bad as this one, and may be worse. `kin` is another bad one of the same line.
// `count` is the size of the sample that it will get, or 0 if it will be hunted.
Site child_of(const Terrain& terrain, const Site& parent, const Site& kin, u64 count, Random& random);

}  // namespace ulpscope
