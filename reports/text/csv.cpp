#include <fmt/format.h>

#include "reports/exports.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

std::string field(const std::string& raw) {
  std::string text = printable(raw);
  const size_t start = text.find_first_not_of(' ');
  if (start != std::string::npos && text.find_first_of("=+-@") == start) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

std::vector<std::pair<std::string, std::string>> columns_of(const Result& result, const Finding* finding) {
  const auto figure = [&](const auto& value) {
    return result.status == Status::measured ? fmt::format("{}", value) : "";
  };
  std::vector<std::pair<std::string, std::string>> columns{
      {"function", result.function},
      {"type", result.type},
      {"backend", result.backend},
      {"mode", result.mode},
      {"rounding", result.rounding},
      {"subject", result.subject},
      {"route", result.route},
      {"status", status_names[result.status]},
      {"coverage", figure(result.partial ? "partial" : coverage_names[result.coverage])},
      {"inputs", figure(result.inputs)},
      {"max_ulp", figure(result.max_ulp)},
      {"max_steps", result.max_steps == unbounded_steps ? "inf" : figure(result.max_steps)},
      {"misrounded", figure(result.misrounded)},
      {"undecided", figure(result.undecided)}};
  for (int index = 1; index < kind_count; ++index) {
    const auto kind = static_cast<Kind>(index);
    columns.emplace_back(kind_names[kind],
                         figure(result.mismatches.contains(kind) ? result.mismatches.at(kind).count : 0));
  }
  std::uint64_t violations = 0;
  for (const Consistency& rule : result.consistency) violations += rule.violations;
  std::vector<std::string> reasons = finding != nullptr ? finding->reasons : std::vector<std::string>();
  if (!result.reason.empty()) reasons.push_back(result.reason);
  columns.insert(
      columns.end(),
      {{"violations", figure(violations)},
       {"verdict", finding != nullptr ? outcome_names[finding->outcome] : ""},
       {"change", finding != nullptr && finding->change != Finding::Change::none ? change_names[finding->change] : ""},
       {"limit", finding != nullptr ? finding->limit : ""},
       {"reason", fmt::format("{}", fmt::join(reasons, "; "))},
       {"worst", result.worst.empty() ? "" : describe(result, result.worst[0])},
       {"command", result.worst.empty() ? "" : eval_command(result, result.worst[0])}});
  return columns;
}

}  // namespace

std::string to_csv(const Report& report) {
  std::string text;
  for (const auto& [name, value] : columns_of({}, nullptr)) text += name + ",";
  text.back() = '\n';
  for (size_t i = 0; i < report.results.size(); ++i) {
    Result result = report.results[i];
    result.partial = is_part(report, result);
    for (const auto& [name, value] : columns_of(result, finding_of(report, i))) text += field(value) + ",";
    text.back() = '\n';
  }
  return text;
}

}  // namespace ulpscope
