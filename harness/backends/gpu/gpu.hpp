#pragma once

#include "harness/backends/backend.hpp"

namespace ulpscope {

// CUDA or HIP.
std::unique_ptr<Backend> open_gpu(const Target& target);
// Compiles an empty kernel, and returns the complaint if that fails. Throws MeasureError if there is no compiler.
std::string try_architecture(const Target& target);
Availability look_for_gpu(const std::string& backend, bool devices_only);

}  // namespace ulpscope
