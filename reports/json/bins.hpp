#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model.hpp"

namespace ulpscope {

constexpr size_t max_plot_bins = 4096;

// A plot's bins as text, at two to four characters a bin. docs/reports.md describes the code.
// Errors are rounded outward to multiples of 2^-8 with 8 significant bits.
std::string pack_bins(const std::vector<PlotBin>& bins);

// Throws UsageError.
std::vector<PlotBin> unpack_bins(std::string_view text);

}  // namespace ulpscope
