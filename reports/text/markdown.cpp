#include <algorithm>
#include <cctype>
#include <sstream>

#include "reports/exports.hpp"
#include "reports/phrases.hpp"
#include "reports/text/sections.hpp"

namespace ulpscope {
namespace {

using text::Section;

std::string escaped(const std::string& raw) {
  const std::string plain = printable(raw);
  const auto in_word = [&](size_t i) {
    return i < plain.size() && std::isalnum(static_cast<unsigned char>(plain[i])) != 0;
  };
  std::string text;
  for (size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    if (c == '<' || c == '&') {
      text += c == '<' ? "&lt;" : "&amp;";
      continue;
    }
    const bool markup = std::string_view("\\`*[]|~$#").find(c) != std::string_view::npos;
    const bool emphasis = c == '_' && !(in_word(i - 1) && in_word(i + 1));
    const bool opens_block = i == 0 && (c == '>' || c == '-' || c == '+');
    text.append(markup || emphasis || opens_block ? "\\" : "").push_back(c);
  }
  return text;
}

std::string stressed(const text::Cell& cell) {
  return cell.tone == text::Tone::bad ? "**" + escaped(cell.text) + "**" : escaped(cell.text);
}

std::string table_of(const text::Table& table) {
  std::string names = "|";
  std::string rule = "|";
  for (const auto& column : table.columns) {
    names += " " + escaped(column.name) + " |";
    rule += column.numeric ? "--:|" : "---|";
  }
  std::string text = names + "\n" + rule + "\n";
  for (const auto& row : table.rows) {
    for (const text::Cell& cell : row) text += "| " + stressed(cell) + " ";
    text += "|\n";
  }
  return text + "\n";
}

std::string fenced(const std::string& verbatim) {
  const auto ticks = static_cast<size_t>(std::ranges::count(verbatim, '`'));
  const std::string fence = "  " + std::string(std::max<size_t>(3, ticks + 1), '`') + "\n";
  std::string text = fence;
  std::istringstream lines(verbatim);
  for (std::string line; std::getline(lines, line);) text += "  " + printable(line) + "\n";
  return text + fence;
}

std::string body_of(const Section& section) {
  std::string text = section.table.rows.empty() ? "" : table_of(section.table);
  for (const text::Item& item : section.items) {
    text += "- " + escaped(item.text) + "\n" + (item.verbatim.empty() ? "" : fenced(item.verbatim));
  }
  return section.items.empty() ? text : text + "\n";
}

std::string folded(const std::string& heading, const Section& section) {
  return section.empty() ? "" : "<details><summary>" + heading + "</summary>\n\n" + body_of(section) + "</details>\n\n";
}

std::string markdown_of(const text::Document& document) {
  std::string text = "## ulpscope\n\n" + stressed(document.verdict) + "\n\n";
  for (const Section& section : document.alarms) {
    if (!section.empty()) text += "### " + section.heading + "\n\n" + body_of(section);
  }
  text += "### Results\n\n" + body_of(document.figures);
  for (const Section& section : document.details) text += folded(section.heading, section);
  return text + folded("Environment", document.setting);
}

}  // namespace

std::string to_markdown(const Report& report) {
  return markdown_of(text::document(report, text::Order::failures_first));
}
std::string to_markdown(const Comparison& comparison) { return markdown_of(text::document(comparison)); }

}  // namespace ulpscope
