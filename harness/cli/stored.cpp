// The commands that work on stored reports.

#include <fmt/format.h>

#include "functions/spelling.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/config.hpp"
#include "reference/support/errors.hpp"
#include "reference/support/files.hpp"
#include "reports/compare.hpp"
#include "reports/exports.hpp"
#include "reports/html/page.hpp"
#include "reports/json.hpp"
#include "reports/merge.hpp"
#include "reports/terminal.hpp"

namespace ulpscope {
namespace {

std::vector<std::string> inputs_of(const Arguments& arguments) {
  std::vector<std::string> inputs = files_read(arguments);
  inputs.insert(inputs.end(), arguments.operands.begin(), arguments.operands.end());
  return inputs;
}

std::vector<Report> load_reports(const Arguments& arguments) {
  arguments.outputs.require_writable(inputs_of(arguments));
  std::vector<Report> reports;
  for (const std::string& path : arguments.operands) reports.push_back(load_report(path));
  return reports;
}

// A config's JSON is the record of a measurement, which only a command that `completes` one may replace.
Gate adopt_gate(Arguments& arguments, bool completes) {
  if (!arguments.config.empty()) {
    Config config = load_config(arguments.config);
    if (!completes) config.json.clear();
    arguments.gate = config.gate_with(arguments.gate);
    arguments.outputs.adopt(config, inputs_of(arguments));
  }
  return {arguments.gate, vocabulary(), limit_files()};
}

}  // namespace

int check_command(Arguments arguments) {
  const Gate gate = adopt_gate(arguments, false);
  if (gate.empty()) throw UsageError("check needs a gate: --max-ulp, --max-steps, --limits, --baseline or --config");
  Report report = join_reports(load_reports(arguments));
  report.gate = gate.apply(report);
  arguments.outputs.write(report);
  return exit_code_of(report);
}

int merge_command(Arguments arguments) {
  const Gate gate = adopt_gate(arguments, true);
  std::vector<Report> shards = load_reports(arguments);
  if (gate.empty() && shards.at(0).gate)
    fmt::print(stderr, "warning: the shards had a gate, but the whole has none; give merge the same options\n");
  Report report = merge_shards(std::move(shards));
  if (!gate.empty()) report.gate = gate.apply(report);
  arguments.outputs.write(report);
  return exit_code_of(report);
}

int report_command(Arguments arguments) {
  arguments.outputs.write(load_reports(arguments).at(0));
  return exit_passed;
}

int compare_command(Arguments arguments) {
  const Destinations& to = arguments.outputs;
  const Comparison comparison = compare(load_reports(arguments), arguments.operands);
  if (!to.html.empty()) write_file(to.html, to_html(comparison));
  if (!to.markdown.empty()) write_file(to.markdown, to_markdown(comparison));
  if (!to.takes_stdout()) write_file("-", to_terminal(comparison, to.wants_colour()));
  return exit_passed;
}

}  // namespace ulpscope
