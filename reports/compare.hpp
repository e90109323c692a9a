#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model.hpp"

namespace ulpscope {

// Reports side by side. A backend, mode or rounding that all reports share names rows; otherwise it names columns.
struct Comparison {
  struct Column {
    std::string name;  // the report's name, with the backend, mode or rounding that sets the column apart
    size_t report = 0;
  };
  struct Cell {
    std::optional<size_t> result;          // in the column's report; none if it has no such result
    bool best = false;                     // fewest special faults, then least max_ulp; unset where all are equal
    bool unlike = false;                   // other inputs than the row's first measured cell
    std::vector<std::string> regressions;  // how it is worse than the first column
  };
  struct Row {
    std::string function;
    std::string type;
    std::string variant;      // the backend, mode, rounding or subject that sets the row apart; often empty
    std::vector<Cell> cells;  // one for each column
  };

  std::vector<Report> reports;
  std::vector<Column> columns;
  std::vector<Row> rows;

  // Null for an empty cell.
  [[nodiscard]] const Result* result(const Row& row, size_t column) const {
    const auto& index = row.cells.at(column).result;
    return index ? &reports.at(columns.at(column).report).results.at(*index) : nullptr;
  }
};

// `names` has one name for each report, such as its path.
Comparison compare(std::vector<Report> reports, const std::vector<std::string>& names);

// A figure that is larger in one result than in another.
struct Rise {
  std::string text;        // "max ulp rose from 0.500000 to 0.750000"
  Kind kind = Kind::none;  // the special fault concerned, if any
  std::optional<Case> witness;
};

// Every rise in max_ulp, max_steps, a kind's count or error, or a rule's violations.
std::vector<Rise> rises(const Result& before, const Result& after);

// Whether the two tried the same inputs against the same truth. With `is_part`, the second may have tried fewer.
bool same_inputs(const Result& first, const Result& second, bool is_part = false);

}  // namespace ulpscope
