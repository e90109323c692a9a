#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "reports/model.hpp"

namespace ulpscope {

constexpr int report_version = 1;
constexpr std::uint64_t max_report_mebibytes = 256;
constexpr size_t max_report_results = 50'000;

// The format of docs/report.schema.json. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Report& report);

// Both throw UsageError, which names the file and the faulty field.
Report parse_report(std::string_view text, std::string_view name);
Report load_report(const std::filesystem::path& path);

}  // namespace ulpscope
