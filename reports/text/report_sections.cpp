#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "reports/phrases.hpp"
#include "reports/text/sections.hpp"

namespace ulpscope::text {
namespace {

using Outcome = Finding::Outcome;

bool needs_attention(const Finding* finding) {
  return finding != nullptr && (finding->outcome == Outcome::failed || finding->outcome == Outcome::undecidable);
}

Cell verdict_cell(const Finding& finding) {
  std::string word = finding.outcome == Outcome::failed ? "FAILED" : outcome_names[finding.outcome];
  if (finding.change != Finding::Change::none) word += ", " + change_names[finding.change];
  if (needs_attention(&finding)) return {word, Tone::bad};
  return {word, finding.outcome == Outcome::passed ? Tone::good : Tone::warning};
}

std::vector<Cell> row_of(const Report& report, size_t index) {
  const Result& result = report.results[index];
  const Finding* finding = finding_of(report, index);
  const bool unusual = result.route == "widened" || result.route == "formula" || result.route == "emulated";
  std::vector<Cell> row{{result.function}, {result.type},
                        {result.backend},  {result.mode},
                        {result.rounding}, {result.subject + (unusual ? " (" + result.route + ")" : "")}};
  if (result.status == Status::measured) {
    row.insert(row.end(), {{format_count(result.inputs)},
                           {result.partial ? "partial" : coverage_names[result.coverage]},
                           {max_ulp_text(report, result, finding != nullptr ? finding->exceeded : std::nullopt)},
                           {format_steps(result.max_steps)},
                           {format_count(result.misrounded)},
                           {fault_counts(result), Tone::warning}});
  } else {
    const Tone tone = result.status == Status::error ? Tone::bad : Tone::warning;
    row.insert(row.end(), {{}, {status_names[result.status], tone}, {}, {}, {}, {}});
  }
  row.push_back(finding != nullptr ? verdict_cell(*finding) : Cell{});
  row.push_back({finding != nullptr ? finding->limit : ""});
  return row;
}

Section figures(const Report& report, Order order) {
  Section section;
  section.table.columns = {{"function"},         {"type"},           {"backend"},  {"mode"},          {"rounding"},
                           {"subject"},          {"inputs", true},   {"coverage"}, {"max ulp", true}, {"steps", true},
                           {"misrounded", true}, {"special faults"}, {"verdict"},  {"limit"}};
  std::vector<size_t> indices(report.results.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (order == Order::failures_first) {
    std::ranges::stable_partition(indices, [&](size_t i) {
      return needs_attention(finding_of(report, i)) || report.results[i].status == Status::error;
    });
  }
  for (const size_t index : indices) section.table.rows.push_back(row_of(report, index));
  for (const auto& [column, usual] : {std::pair<size_t, std::string>{3, "default"}, {4, "nearest"}}) {
    const auto is_usual = [column = column, &usual = usual](const auto& row) { return row[column].text == usual; };
    if (!std::ranges::all_of(section.table.rows, is_usual)) continue;
    for (auto& row : section.table.rows) row[column] = {};
  }
  drop_empty_columns(section.table);
  const auto bounded = [&](const Result& result) { return max_ulp_text(report, result).starts_with(">="); };
  if (std::ranges::any_of(report.results, bounded)) {
    section.items.push_back({">= marks a lower bound: not every input was tried."});
  }
  return section;
}

// Adds each distinct line once.
void add_once(Section& section, std::set<std::string>& seen, const std::string& line) {
  if (seen.insert(line).second) section.items.push_back({line});
}

Section setting(const Report& report) {
  Section section;
  std::set<std::string> seen;
  for (const Result& result : report.results) {
    if (result.status != Status::measured) continue;
    std::map<std::string, std::string> shared = result.environment;
    shared.erase("expression");
    const std::string where = result.backend + (result.mode == "default" ? "" : " " + result.mode);
    if (!shared.empty()) add_once(section, seen, where + ": " + describe_environment(shared));
  }
  for (const Result& result : report.results) {
    if (result.status == Status::measured) add_once(section, seen, "inputs: " + describe_inputs(result));
  }
  return section;
}

Item case_item(const Result& result, const std::string& what, const Case& input) {
  return {fmt::format("{}: {}: {}", title(result), what, describe(result, input)), eval_command(result, input)};
}

Section worst_cases(const Report& report) {
  Section section{"Worst cases"};
  for (size_t i = 0; i < report.results.size(); ++i) {
    const Result& result = report.results[i];
    if (!result.worst.empty() && result.max_ulp > 0) {
      const std::string error =
          format_ulp(result.worst[0].ulp, report.gate ? finding_of(report, i)->exceeded : std::nullopt);
      section.items.push_back(case_item(result, error + " ulp", result.worst[0]));
    }
    for (const auto& [name, worst] : result.components) {
      if (worst.ulp > 0) section.items.push_back(case_item(result, name + " " + format_ulp(worst.ulp) + " ulp", worst));
    }
    for (const auto& [kind, mismatch] : result.mismatches) {
      if (!mismatch.examples.empty())
        section.items.push_back(case_item(result, kind_names[kind], mismatch.examples[0]));
    }
  }
  return section;
}

Section inconsistencies(const Report& report) {
  Section section{"Inconsistent predicates"};
  for (const Result& result : report.results) {
    for (const Consistency& rule : result.consistency) {
      if (rule.violations == 0) continue;
      Item item{fmt::format("{}: '{}' fails on {}", title(result), rule.rule, counted(rule.violations, "input"))};
      if (!rule.examples.empty()) {
        item.text += ", such as " + format_args(rule.examples[0].args);
        item.verbatim = eval_command(result, rule.examples[0]);
      }
      section.items.push_back(item);
    }
  }
  return section;
}

Section differences(const Report& report) {
  Section section{"Differences"};
  for (const Difference& it : report.differences) {
    std::string line = fmt::format("{} {}{}: {} and {} differ on {} of {}", it.function, it.type,
                                   it.rounding == "nearest" ? "" : " " + it.rounding, it.first, it.second,
                                   format_count(it.count), counted(it.inputs, "input"));
    if (!it.examples.empty()) {
      const Difference::Example& example = it.examples[0];
      line += fmt::format("; at {}: {} and {}", format_args(example.args), format_value(example.first),
                          format_value(example.second));
    }
    section.items.push_back({line});
  }
  return section;
}

Section searches(const Report& report) {
  Section section{"Search"};
  for (const Result& result : report.results) {
    if (result.growth.empty()) continue;
    const Growth& first = result.growth.front();
    const Growth& last = *std::ranges::max_element(result.growth, {}, &Growth::max_ulp);
    section.items.push_back({fmt::format("{}: from {} ulp, it reached {} after {} of {} ({:.1f} s)", title(result),
                                         format_ulp(first.max_ulp), format_ulp(last.max_ulp), format_count(last.inputs),
                                         counted(result.inputs, "input"), last.seconds)});
  }
  return section;
}

Section mode_costs(const Report& report) {
  Section section{"What each mode costs against default"};
  std::map<ResultKey, const Result*> measured;
  for (const Result& result : report.results) {
    if (result.status == Status::measured) measured[key_of(result)] = &result;
  }
  std::map<std::string, std::uint64_t> free;
  for (const Result& result : report.results) {
    if (result.mode == "default" || result.status != Status::measured) continue;
    const auto plain =
        measured.find({result.function, result.type, result.backend, "default", result.rounding, result.subject});
    if (plain == measured.end()) continue;
    std::vector<std::string> costs;
    for (const Rise& rise : rises(*plain->second, result)) costs.push_back(rise.text);
    if (costs.empty()) {
      ++free[result.mode];
    } else {
      section.items.push_back({fmt::format("{}: {}", title(result), fmt::join(costs, "; "))});
    }
  }
  for (const auto& [mode, count] : free) section.items.push_back({mode + ": no worse in " + counted(count, "result")});
  return section;
}

// Results that share a remark are listed together, so that one missing device takes one line.
Section remarks(const Report& report, const std::string& heading, Status status, std::string Result::*remark) {
  constexpr size_t named = 8;
  std::map<std::string, std::vector<std::string>> groups;
  for (const Result& result : report.results) {
    if (result.status == status && !(result.*remark).empty()) groups[result.*remark].push_back(title(result));
  }
  Section section{heading};
  for (auto& [text, titles] : groups) {
    const size_t more = titles.size() - std::min(titles.size(), named);
    titles.resize(titles.size() - more);
    const size_t line_end = std::min(text.find('\n'), text.size());
    section.items.push_back({fmt::format("{}{}: {}", fmt::join(titles, ", "),
                                         more > 0 ? fmt::format(" and {} more", more) : "", text.substr(0, line_end)),
                             text.substr(std::min(line_end + 1, text.size()))});
  }
  return section;
}

Section findings(const Report& report, const std::string& heading, Outcome outcome) {
  Section section{heading};
  for (size_t i = 0; report.gate && i < report.results.size(); ++i) {
    const Finding& finding = *finding_of(report, i);
    const Result& result = report.results[i];
    if (finding.outcome != outcome) continue;
    Item item{fmt::format("{}: {}", title(result), fmt::join(finding.reasons, "; "))};
    if (finding.witness && outcome == Outcome::failed) {
      item = {item.text + ": " + describe(result, *finding.witness), eval_command(result, *finding.witness)};
    }
    section.items.push_back(item);
  }
  return section;
}

Section lines(const std::string& heading, const std::vector<std::string>& texts) {
  Section section{heading};
  for (const std::string& text : texts) section.items.push_back({text});
  return section;
}

Cell verdict(const Report& report) {
  if (report.gate) return {report.gate->summary, report.gate->exit_code == exit_passed ? Tone::good : Tone::bad};
  const auto count = [&](Status status) { return std::ranges::count(report.results, status, &Result::status); };
  std::string text =
      fmt::format("Measured {} of {}", count(Status::measured), counted(report.results.size(), "result"));
  if (report.shard.count > 1)
    text += fmt::format(" on shard {}/{} of the inputs", report.shard.index, report.shard.count);
  text += report.partial ? "; the run is partial: it stopped early." : "; no gate was set.";
  const bool whole = !report.partial && count(Status::error) == 0 && count(Status::measured) > 0;
  return {text, whole ? Tone::plain : Tone::bad};
}

}  // namespace

std::string max_ulp_text(const Report& report, const Result& result, std::optional<double> apart_from) {
  const bool bound = result.status == Status::measured && (is_lower_bound(result) || is_part(report, result));
  return (bound ? ">=" : "") + format_ulp(result.max_ulp, apart_from);
}

std::string describe_environment(const std::map<std::string, std::string>& environment) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : environment) {
    if (!value.empty()) parts.push_back(fmt::format("{} {}", name, value));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

void drop_empty_columns(Table& table) {
  for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
    const auto is_empty = [&](const auto& row) { return row.begin()[column].text.empty(); };
    if (!std::ranges::all_of(table.rows, is_empty)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
}

Document document(const Report& report, Order order) {
  const std::vector<std::string> none;
  return {.setting = setting(report),
          .figures = figures(report, order),
          .details = {worst_cases(report), inconsistencies(report), differences(report), mode_costs(report),
                      searches(report), remarks(report, "Notes", Status::measured, &Result::note),
                      remarks(report, "Unsupported", Status::unsupported, &Result::reason),
                      findings(report, "Waived", Outcome::waived)},
          .alarms = {findings(report, "Failed", Outcome::failed), findings(report, "Undecidable", Outcome::undecidable),
                     remarks(report, "Could not measure", Status::error, &Result::reason),
                     lines("Problems", report.gate ? report.gate->problems : none),
                     lines("Warnings", report.gate ? report.gate->notes : none)},
          .verdict = verdict(report)};
}

}  // namespace ulpscope::text
