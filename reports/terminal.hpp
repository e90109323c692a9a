#pragma once

#include <string>

#include "reports/compare.hpp"
#include "reports/model.hpp"

namespace ulpscope {

// The table first and the verdict last, where a terminal leaves the eye.
std::string to_terminal(const Report& report, bool colour);
std::string to_terminal(const Comparison& comparison, bool colour);

}  // namespace ulpscope
