#pragma once

#include <string>

#include "reports/compare.hpp"
#include "reports/model.hpp"

namespace ulpscope {

// A test case for each result, and one for each problem of the whole. What was not gated is skipped.
std::string to_junit(const Report& report);

// For a pull request or a step summary: the verdict and the failures come first.
std::string to_markdown(const Report& report);
std::string to_markdown(const Comparison& comparison);

// A row for each result. No cell can start a spreadsheet formula.
std::string to_csv(const Report& report);

}  // namespace ulpscope
