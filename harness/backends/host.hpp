#pragma once

#include "harness/backends/backend.hpp"

namespace ulpscope {

std::unique_ptr<Backend> open_host();
Availability look_for_host();

}  // namespace ulpscope
