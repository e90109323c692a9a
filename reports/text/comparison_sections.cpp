#include <fmt/format.h>

#include "reports/phrases.hpp"
#include "reports/text/sections.hpp"

namespace ulpscope::text {
namespace {

Cell cell_of(const Comparison& comparison, const Comparison::Row& row, size_t column) {
  const Result* result = comparison.result(row, column);
  if (result == nullptr) return {"-"};
  const Comparison::Cell& cell = row.cells[column];
  const bool worse = !cell.regressions.empty();
  if (result->status != Status::measured) return {status_names[result->status], worse ? Tone::bad : Tone::warning};
  const Result* first = comparison.result(row, 0);
  std::string text = max_ulp_text(comparison.reports[comparison.columns[column].report], *result,
                                  worse ? std::optional(first->max_ulp) : std::nullopt);
  if (const std::string faults = fault_counts(*result); !faults.empty()) text += " (" + faults + ")";
  if (cell.best) text += " best";
  if (worse) text += " WORSE";
  if (cell.unlike) text += " unlike";
  return {text, worse ? Tone::bad : cell.best ? Tone::good : Tone::plain};
}

Section setting(const Comparison& comparison) {
  Section section;
  for (size_t column = 0; column < comparison.columns.size(); ++column) {
    for (const Comparison::Row& row : comparison.rows) {
      const Result* result = comparison.result(row, column);
      if (result == nullptr || result->environment.empty()) continue;
      section.items.push_back({comparison.columns[column].name + ": " + describe_environment(result->environment)});
      break;
    }
  }
  return section;
}

}  // namespace

Document document(const Comparison& comparison) {
  Section figures;
  Section regressions{"Worse than the first column"};
  Section unlike{"Unlike inputs"};
  figures.table.columns = {{"function"}, {"type"}, {"variant"}};
  for (const auto& column : comparison.columns) figures.table.columns.push_back({column.name});
  for (const Comparison::Row& row : comparison.rows) {
    std::vector<Cell> cells{{row.function}, {row.type}, {row.variant}};
    for (size_t column = 0; column < row.cells.size(); ++column) {
      cells.push_back(cell_of(comparison, row, column));
      const Result* result = comparison.result(row, column);
      if (result == nullptr) continue;
      const Comparison::Cell& cell = row.cells[column];
      const std::string name = title(*result) + " in " + comparison.columns[column].name;
      if (cell.unlike)
        unlike.items.push_back(
            {fmt::format("{}: {} ({})", name, describe_inputs(*result), counted(result->inputs, "input"))});
      if (cell.regressions.empty()) continue;
      regressions.items.push_back({fmt::format("{}: {}", name, fmt::join(cell.regressions, "; "))});
    }
    figures.table.rows.push_back(std::move(cells));
  }
  drop_empty_columns(figures.table);
  figures.items = {{"Cells hold the largest error in ulp; >= marks a lower bound."},
                   {"The best has the smallest share of special faults, then the smallest error."}};
  const Cell verdict{fmt::format("Compared {}: {} worse than the first column, {} on unlike inputs.",
                                 counted(comparison.rows.size(), "row"), counted(regressions.items.size(), "result"),
                                 unlike.items.size()),
                     regressions.empty() ? Tone::plain : Tone::bad};
  return {setting(comparison), figures, {unlike}, {regressions}, verdict};
}

}  // namespace ulpscope::text
