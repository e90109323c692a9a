#include "reports/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "reports/phrases.hpp"
#include "reports/text/sections.hpp"

namespace ulpscope {
namespace {

using text::Cell;
using text::Section;

size_t width_of(const std::string& text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](unsigned char c) { return c >> 6 != 2; }));
}

class Screen {
 public:
  explicit Screen(bool colour) : colour_(colour) {}

  std::string show(const text::Document& document) && {
    add(document.setting);
    add(document.figures);
    for (const Section& section : document.details) add(section);
    for (const Section& section : document.alarms) add(section);
    return out_ + painted(document.verdict) + "\n";
  }

 private:
  [[nodiscard]] std::string styled(const std::string& text, std::string_view code) const {
    return colour_ && !code.empty() && !text.empty() ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
  }

  [[nodiscard]] std::string painted(const Cell& cell) const {
    constexpr std::array<std::string_view, 4> codes{"", "32", "33", "1;31"};
    return styled(printable(cell.text), codes.at(static_cast<size_t>(cell.tone)));
  }

  void add(const text::Table& table) {
    // One long cell, such as a user's expression, must not push every row off the screen.
    constexpr size_t widest = 44;
    std::vector<Cell> header;
    std::vector<size_t> widths;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      header.push_back({table.columns[i].name});
      widths.push_back(width_of(header[i].text));
      for (const auto& row : table.rows) widths[i] = std::max(widths[i], std::min(width_of(row[i].text), widest));
    }
    const auto line = [&](const std::vector<Cell>& row) {
      std::string text;
      for (size_t i = 0; i < row.size(); ++i) {
        const std::string padding(widths[i] - std::min(widths[i], width_of(row[i].text)), ' ');
        text += (table.columns[i].numeric ? padding + painted(row[i]) : painted(row[i]) + padding) + "  ";
      }
      return text.erase(text.find_last_not_of(' ') + 1);
    };
    out_ += styled(line(header), "1") + "\n";
    for (const auto& row : table.rows) out_ += line(row) + "\n";
  }

  void add(const Section& section) {
    if (section.empty()) return;
    const std::string indent = section.heading.empty() ? "" : "  ";
    if (!section.heading.empty()) out_ += styled(section.heading, "1") + "\n";
    if (!section.table.rows.empty()) add(section.table);
    for (const text::Item& item : section.items) {
      out_ += indent + printable(item.text) + "\n";
      std::istringstream verbatim(item.verbatim);
      for (std::string line; std::getline(verbatim, line);) out_ += "      " + styled(printable(line), "36") + "\n";
    }
    out_ += "\n";
  }

  bool colour_;
  std::string out_;
};

}  // namespace

std::string to_terminal(const Report& report, bool colour) {
  return Screen(colour).show(text::document(report, text::Order::as_measured));
}

std::string to_terminal(const Comparison& comparison, bool colour) {
  return Screen(colour).show(text::document(comparison));
}

}  // namespace ulpscope
