#pragma once

#include "functions/overload.hpp"
#include "harness/inputs/inputs.hpp"

namespace ulpscope {

// The inputs that are tried whatever the sample: sorted, without repeats, and within the grid's ranges.
std::vector<Args> edge_cases(const Overload& overload, const Grid& grid);

// Where the function overflows, underflows, saturates or crosses zero, found by bisection with MPFR, and the
// arguments closest to multiples of pi / 2.
struct Landmark {
  Args args;
  u64 argument;  // the one whose neighbours matter too
  u64 reach;
};
std::vector<Landmark> landmarks_of(const Overload& overload);

}  // namespace ulpscope
