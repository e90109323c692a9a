#pragma once

#include <array>

#include "harness/backends/gpu/vendor.hpp"
#include "harness/run/job.hpp"

namespace ulpscope {

// The quick kernel and the careful one. They serve every job of the same shape.
std::array<Unit, 2> judge_units(const Vendor& vendor, const Job& job);

}  // namespace ulpscope
