#pragma once

#include "harness/backends/backend.hpp"

namespace ulpscope {

std::unique_ptr<Backend> open_opencl(const Target& target);
Availability look_for_opencl();

}  // namespace ulpscope
