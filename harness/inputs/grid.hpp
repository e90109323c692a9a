#pragma once

#include <optional>
#include <vector>

#include "reference/formats.hpp"
#include "reference/oracle.hpp"
#include "reports/model.hpp"

namespace ulpscope {

// A closed range of one format's values, as to_order places them. It is empty if low > high.
struct Extent {
  Bits low = 1;
  Bits high = 0;

  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] Bits size() const { return empty() ? 0 : high - low + 1; }
  [[nodiscard]] bool holds(Bits order) const { return low <= order && order <= high; }
  [[nodiscard]] Extent operator&(const Extent& other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
};

// Reads "LO:HI". Throws UsageError if it is malformed or holds no value of the format.
Extent parse_range(const Format& format, std::string_view text);

// The values from `low` to `high`, which may hold none.
Extent extent_between(const Format& format, double low, double high);

// One argument's values cut into bins, each of one sign, with the most bins for sizes near 1.
struct Scale {
  Format format;
  std::optional<Extent> range;  // as asked; without one the argument takes NaNs too
  std::vector<Stretch> stretches;
  std::vector<Extent> bins;  // ascending; some may be empty

  Scale(const Format& argument, const std::optional<Extent>& asked, int bin_count);

  [[nodiscard]] bool holds(Bits bits) const {
    return !range || (!format.is_nan(bits) && range->holds(to_order(format, bits)));
  }
  // -1 for a NaN.
  [[nodiscard]] int bin_of(Bits bits) const;
  [[nodiscard]] std::vector<Extent> nans() const;
};

// The plot's bins over all arguments.
struct Grid {
  std::vector<Scale> scales;

  // `ranges` has one entry for each argument.
  Grid(const Signature& signature, const std::vector<std::optional<Extent>>& ranges);

  [[nodiscard]] bool holds(const Args& args) const;
  // -1 if it has no place in the plot.
  [[nodiscard]] int bin_of(const Args& args) const;
  [[nodiscard]] Plot empty_plot() const;
  // How many inputs there are in all.
  static long double size(const Signature& signature, const std::vector<std::optional<Extent>>& ranges);
};

}  // namespace ulpscope
