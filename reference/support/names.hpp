#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "reference/metrics.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {

// How users spell the values of an enumeration, in the enumeration's order.
template <class Enum, size_t Count>
struct Names {
  std::string_view what;
  std::array<std::string_view, Count> names;

  [[nodiscard]] std::string operator[](Enum value) const { return std::string(names.at(static_cast<size_t>(value))); }

  [[nodiscard]] Enum parse(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw UsageError(unknown_name(what, name, {names.begin(), names.end()}));
    return static_cast<Enum>(found - names.begin());
  }
};

inline constexpr Names<Kind, kind_count> kind_names{"kind",
                                                    {"none", "flushed", "spurious_nan", "missing_nan", "wrong_value",
                                                     "spurious_inf", "missing_inf", "zero_sign", "out_of_range"}};
inline constexpr Names<Metric, metric_count> metric_names{"metric", {"ulp", "steps", "abs", "rel", "opencl_ulp"}};
inline constexpr Names<Rounding, 4> rounding_names{"rounding", {"nearest", "up", "down", "zero"}};

}  // namespace ulpscope
