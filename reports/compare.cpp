#include "reports/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

using Words = std::vector<std::string>;
using Setting = std::string Result::*;

std::string spaced(Words words) {
  std::erase(words, "");
  return fmt::format("{}", fmt::join(words, " "));
}

// Which of backend, mode and rounding name the rows, and which the columns. One with a single value names neither.
struct Layout {
  std::vector<Setting> rows;
  std::vector<Setting> columns;

  explicit Layout(const std::vector<Report>& reports) {
    for (const Setting setting : {&Result::backend, &Result::mode, &Result::rounding}) {
      std::map<std::string, std::set<const Report*>> holders;
      for (const Report& report : reports) {
        for (const Result& result : report.results) holders[result.*setting].insert(&report);
      }
      if (holders.size() < 2) continue;
      const bool shared =
          std::ranges::any_of(holders, [&](const auto& it) { return it.second.size() == reports.size(); });
      (shared && reports.size() > 1 ? rows : columns).push_back(setting);
    }
  }
};

std::string values_of(const Result& result, const std::vector<Setting>& settings) {
  Words words;
  for (const Setting setting : settings) words.push_back(result.*setting);
  return spaced(words);
}

// Vendors spell one function differently, so a row ignores the subject. These are the exceptions, as function, type
// and subject: intrinsics, and subjects measured beside the backend's own function.
std::set<Words> subjects_with_own_rows(const std::vector<Report>& reports) {
  std::set<Words> named;
  for (const Report& report : reports) {
    std::map<ResultKey, std::vector<const Result*>> rivals;
    for (const Result& result : report.results) {
      ResultKey key = key_of(result);
      key.back().clear();
      if (result.route == "intrinsic") {
        named.insert({result.function, result.type, result.subject});
      } else {
        rivals[key].push_back(&result);
      }
    }
    for (auto& [key, group] : rivals) {
      const auto native = std::ranges::find(group, "native", &Result::route);
      if (group.size() == 1) continue;
      if (native != group.end()) group.erase(native);
      for (const Result* result : group) named.insert({result->function, result->type, result->subject});
    }
  }
  return named;
}

// Lower is better. Faults count as a share, since the columns may have tried different numbers of inputs.
std::pair<double, double> score(const Result& result) {
  double faults = 0;
  for (const auto& [kind, mismatch] : result.mismatches) faults += static_cast<double>(mismatch.count);
  for (const Consistency& rule : result.consistency) faults += static_cast<double>(rule.violations);
  return {faults / static_cast<double>(std::max<std::uint64_t>(result.inputs, 1)), result.max_ulp};
}

void mark(const Comparison& comparison, Comparison::Row& row) {
  const Result* reference = nullptr;
  bool against_first = false;
  std::map<size_t, std::pair<double, double>> scores;
  for (size_t column = 0; column < row.cells.size(); ++column) {
    const Result* result = comparison.result(row, column);
    if (result == nullptr) continue;
    Comparison::Cell& cell = row.cells[column];
    if (result->status != Status::measured) {
      if (against_first && result->status == Status::error) cell.regressions.emplace_back("it could not be measured");
      continue;
    }
    if (reference == nullptr) {
      reference = result;
      against_first = column == 0;
    }
    scores[column] = score(*result);
    const bool part = is_part(comparison.reports[comparison.columns[column].report], *result);
    cell.unlike = part || (result != reference && !same_inputs(*reference, *result));
    if (!against_first) continue;
    for (Rise& rise : rises(*reference, *result)) cell.regressions.push_back(std::move(rise.text));
  }
  if (scores.empty()) return;
  const auto [least, most] = std::ranges::minmax_element(scores, {}, [](const auto& it) { return it.second; });
  for (const auto& [column, value] : scores) row.cells[column].best = value == least->second && value != most->second;
}

}  // namespace

std::vector<Rise> rises(const Result& before, const Result& after) {
  std::vector<Rise> found;
  const auto whole = [&](const std::string& what, std::uint64_t from, std::uint64_t to, Kind kind,
                         const std::optional<Case>& witness) {
    if (to <= from) return;
    found.push_back({fmt::format("{} rose from {} to {}", what, format_steps(from), format_steps(to)), kind, witness});
  };
  const auto ulp = [&](const std::string& what, double from, double to, Kind kind, const std::optional<Case>& witness) {
    if (to <= from) return;
    found.push_back(
        {fmt::format("{} rose from {} to {}", what, format_ulp(from, to), format_ulp(to, from)), kind, witness});
  };
  ulp("max ulp", before.max_ulp, after.max_ulp, Kind::none, first_of(after.worst));
  whole("max steps", before.max_steps, after.max_steps, Kind::none, after.worst_steps);
  for (const auto& [kind, now] : after.mismatches) {
    const Mismatch then = before.mismatches.contains(kind) ? before.mismatches.at(kind) : Mismatch{};
    whole("the count of " + kind_names[kind], then.count, now.count, kind, first_of(now.examples));
    if (then.count == 0) continue;
    ulp("max ulp of " + kind_names[kind], then.max_ulp, now.max_ulp, kind, first_of(now.examples));
    whole("max steps of " + kind_names[kind], then.max_steps, now.max_steps, kind, first_of(now.examples));
  }
  for (const Consistency& now : after.consistency) {
    const auto then = std::ranges::find(before.consistency, now.rule, &Consistency::rule);
    whole(fmt::format("violations of '{}'", now.rule), then == before.consistency.end() ? 0 : then->violations,
          now.violations, Kind::none, first_of(now.examples));
  }
  return found;
}

bool same_inputs(const Result& first, const Result& second, bool is_part) {
  if (first.exact != second.exact || first.input_set.is_timed()) return false;
  // One sample can give two counts: a batch subject meets each edge case at every position.
  if (first.coverage == Coverage::sampled && (is_part ? second.inputs > first.inputs : second.inputs != first.inputs))
    return false;
  // A run that covered its whole range did not depend on the seed or the sample count.
  if (first.coverage == Coverage::exhaustive && second.coverage == Coverage::exhaustive) {
    return first.input_set.ranges == second.input_set.ranges && first.input_set.file == second.input_set.file;
  }
  return first.coverage == second.coverage && first.input_set == second.input_set;
}

Comparison compare(std::vector<Report> reports, const std::vector<std::string>& names) {
  Comparison comparison{.reports = std::move(reports)};
  const Layout layout(comparison.reports);
  const std::set<Words> named = subjects_with_own_rows(comparison.reports);
  std::map<Words, size_t> rows;
  for (size_t report = 0; report < comparison.reports.size(); ++report) {
    const std::vector<Result>& results = comparison.reports[report].results;
    if (results.empty()) comparison.columns.push_back({names.at(report), report});
    std::map<std::string, size_t> columns;
    for (size_t index = 0; index < results.size(); ++index) {
      const Result& result = results[index];
      const auto [column, new_column] = columns.emplace(values_of(result, layout.columns), comparison.columns.size());
      if (new_column) comparison.columns.push_back({spaced({names.at(report), column->first}), report});
      const bool own_row = named.contains({result.function, result.type, result.subject});
      const std::string variant = spaced({values_of(result, layout.rows), own_row ? result.subject : ""});
      const auto [row, new_row] = rows.emplace(Words{result.function, result.type, variant}, comparison.rows.size());
      if (new_row) comparison.rows.push_back({result.function, result.type, variant});
      std::vector<Comparison::Cell>& cells = comparison.rows[row->second].cells;
      cells.resize(comparison.columns.size());
      cells[column->second].result = index;
    }
  }
  for (Comparison::Row& row : comparison.rows) {
    row.cells.resize(comparison.columns.size());
    mark(comparison, row);
  }
  return comparison;
}

}  // namespace ulpscope
