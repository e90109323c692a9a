#pragma once

// What a report says, apart from how the terminal or Markdown lays it out. All text is raw: each form escapes it.

#include <string>
#include <vector>

#include "reports/compare.hpp"
#include "reports/model.hpp"

namespace ulpscope::text {

enum class Tone { plain, good, warning, bad };

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

struct Table {
  struct Column {
    std::string name;
    bool numeric = false;
  };
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

struct Item {
  std::string text;
  std::string verbatim;  // a command to copy or a compiler's output, shown under the text
};

// An empty section is not shown.
struct Section {
  std::string heading;
  Table table;
  std::vector<Item> items;

  [[nodiscard]] bool empty() const { return table.rows.empty() && items.empty(); }
};

struct Document {
  Section setting;               // where and how it ran
  Section figures;               // the main table, and how to read it
  std::vector<Section> details;  // worst cases and the like
  std::vector<Section> alarms;   // what needs attention
  Cell verdict;
};

enum class Order { as_measured, failures_first };

Document document(const Report& report, Order order);
Document document(const Comparison& comparison);

// ">=1.930987" for a lower bound.
std::string max_ulp_text(const Report& report, const Result& result, std::optional<double> apart_from = {});

// "device NVIDIA H100; driver 580"
std::string describe_environment(const std::map<std::string, std::string>& environment);

// Removes the columns in which every cell is empty.
void drop_empty_columns(Table& table);

}  // namespace ulpscope::text
