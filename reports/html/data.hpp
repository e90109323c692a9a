#pragma once

#include <string>

#include "reports/compare.hpp"
#include "reports/model.hpp"

namespace ulpscope::html {

// What the page's scripts show, as the JSON that assets/model.d.ts describes.
std::string page_data(const Report& report);
std::string page_data(const Comparison& comparison);

}  // namespace ulpscope::html
