#pragma once

// Exact fractions. No binary precision shows that 0.1 * 5 is just 0.5, and at a tie that decides the rounding.

#include <gmpxx.h>

#include <optional>
#include <span>
#include <string_view>

#include "reference/real.hpp"

namespace ulpscope {

// Nothing stands for a value that is no fraction, or too long a one.
using Fraction = std::optional<mpq_class>;

// Of a decimal number, such as 1.5e-3.
Fraction fraction_of(std::string_view literal);
Fraction fraction_of(const Real& value);

// One of a formula's own operations, such as "+", "<=" or "min".
Fraction apply_to_fractions(std::string_view operation, std::span<const Fraction> operands);

}  // namespace ulpscope
