#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "reports/exports.hpp"
#include "reports/phrases.hpp"
#include "reports/text/sections.hpp"

namespace ulpscope {
namespace {

// XML has no way to write most control characters.
void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = printable(value).c_str();
}

pugi::xml_node add_text(pugi::xml_node parent, const char* tag, const std::string& text) {
  std::string clean;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) clean += printable(line) + "\n";
  pugi::xml_node node = parent.append_child(tag);
  node.text() = clean.c_str();
  return node;
}

void mark(pugi::xml_node test, const char* tag, const std::string& message, const std::string& details = "") {
  set(add_text(test, tag, message + "\n" + details), "message", message.substr(0, message.find('\n')));
}

pugi::xml_node add_test(pugi::xml_node suite, const std::string& group, const std::string& name, double seconds = 0) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", "ulpscope." + group);
  set(test, "name", name);
  set(test, "time", fmt::format("{:.3f}", seconds));
  return test;
}

std::string reproduction(const Result& result, const std::optional<Case>& input) {
  return input ? describe(result, *input) + "\n" + eval_command(result, *input) : "";
}

void add_result(pugi::xml_node suite, const Report& report, size_t index) {
  using Outcome = Finding::Outcome;
  const Result& result = report.results[index];
  const Finding finding = report.gate ? *finding_of(report, index) : Finding{Outcome::passed};
  const pugi::xml_node test = add_test(suite, result.backend + "." + result.type, title(result), result.seconds);
  const std::string reasons = fmt::format("{}", fmt::join(finding.reasons, "; "));
  if (finding.outcome == Outcome::failed) {
    mark(test, "failure", reasons, result.reason + reproduction(result, finding.witness));
  } else if (result.status != Status::measured) {
    mark(test, result.status == Status::error ? "error" : "skipped",
         status_names[result.status] + ": " + result.reason);
  } else if (finding.outcome != Outcome::passed) {
    mark(test, finding.outcome == Outcome::undecidable ? "error" : "skipped",
         outcome_names[finding.outcome] + (reasons.empty() ? "" : ": ") + reasons);
  }
  if (result.status != Status::measured) return;
  const std::string faults = fault_counts(result);
  add_text(
      test, "system-out",
      fmt::format("max ulp {}, max steps {}, {} misrounded of {} ({}){}\n{}",
                  text::max_ulp_text(report, result, finding.exceeded), format_steps(result.max_steps),
                  format_count(result.misrounded), counted(result.inputs, "input"), coverage_names[result.coverage],
                  faults.empty() ? "" : "; " + faults, reproduction(result, first_of(result.worst))));
}

}  // namespace

std::string to_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  const pugi::xml_node suite = root.append_child("testsuite");
  for (size_t i = 0; i < report.results.size(); ++i) add_result(suite, report, i);
  if (report.gate) {
    const char* tag = report.gate->exit_code == exit_gate_failed ? "failure" : "error";
    for (const std::string& problem : report.gate->problems) mark(add_test(suite, "gate", problem), tag, problem);
    for (const std::string& note : report.gate->notes) mark(add_test(suite, "gate", note), "skipped", note);
  } else if (is_partial(report) || std::ranges::count(report.results, Status::measured, &Result::status) == 0) {
    mark(add_test(suite, "run", "complete"), "error",
         is_partial(report) ? "the run stopped early" : "nothing was measured");
  }
  double seconds = 0;
  for (const Result& result : report.results) seconds += result.seconds;
  for (const pugi::xml_node node : {root, suite}) {
    set(node, "name", "ulpscope");
    for (const auto& [name, path] : {std::pair{"tests", "testcase"},
                                     {"failures", "testcase/failure"},
                                     {"errors", "testcase/error"},
                                     {"skipped", "testcase/skipped"}}) {
      set(node, name, std::to_string(suite.select_nodes(path).size()));
    }
    set(node, "time", fmt::format("{:.3f}", seconds));
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace ulpscope
