#pragma once

#include <string>

#include "reports/compare.hpp"
#include "reports/model.hpp"

namespace ulpscope {

// One file that needs no network.
std::string to_html(const Report& report);
std::string to_html(const Comparison& comparison);

}  // namespace ulpscope
