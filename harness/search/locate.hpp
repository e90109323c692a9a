#pragma once

#include "harness/run/sweep.hpp"

namespace ulpscope {

struct Sought {
  const Box* box;  // not a listed one
  double error;
};

// Goes over some boxes again, uncounted, for an input of each that has the error given. It needs a screen.
std::vector<std::optional<Args>> locate(const Sweep& sweep, const Inputs& inputs, std::span<const Sought> sought);

}  // namespace ulpscope
