#pragma once

#include "harness/backends/backend.hpp"

namespace ulpscope {

// CUDA or HIP.
std::unique_ptr<Backend> open_gpu(const Target& target);
Availability look_for_gpu(const std::string& backend, bool devices_only);

}  // namespace ulpscope
