#pragma once

#include <optional>

#include "reference/screen/cell.hpp"

namespace ulpscope {

// How far a proxy may be from its function, relative to the function's value.
constexpr double proxy_error = 0x1p-84;

// A stand-in for a function over one cell: a single polynomial of high degree through MPFR's values, checked against
// more of them. Dozens of wide pieces can then be fitted for the MPFR calls of two. None if the function is not that
// smooth there, or comes near zero.
std::optional<Definition> proxy_for(const Definition& function, const Format& format, Cell cell);

}  // namespace ulpscope
