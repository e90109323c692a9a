#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/planner.hpp"
#include "harness/run/cases.hpp"
#include "harness/workers/supervisor.hpp"
#include "reference/formats.hpp"
#include "reference/support/files.hpp"
#include "reports/json.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

std::string shown(const Value& value) {
  const std::string exact = format_value(value);
  const std::string decimal = format_decimal(value);
  return exact == decimal ? exact : fmt::format("{}  ({})", exact, decimal);
}

std::string exact_values(const Job& job) {
  std::vector<std::string> parts;
  for (const Exact& exact : job.overload.oracle(job.rounding).exact(job.listed->front())) {
    const bool beyond = exact.value.is_regular() && std::abs(exact.value.exponent()) > mpfr_get_emax() - 8;
    if (exact.certainty == Exact::Certainty::undecided) {
      parts.emplace_back("undecided");
    } else if (exact.latitude == Latitude::any) {
      parts.emplace_back("unspecified");
    } else if (beyond) {
      parts.push_back(fmt::format(
          "{} and {}", exact.value.is_negative() ? "negative" : "positive",
          exact.value.exponent() > 0 ? "finite, but beyond 2^(2^29)" : "not zero, but within 2^-(2^29) of it"));
    } else {
      parts.push_back(to_decimal(exact.value, 30));
    }
  }
  return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
}

std::string rules_broken(const Result& result) {
  std::string text;
  for (const Consistency& rule : result.consistency)
    text += rule.violations == 0 ? "" : fmt::format("  violated {}\n", rule.rule);
  return text + fmt::format("  holding  {} of {} rules\n",
                            std::ranges::count(result.consistency, 0U, &Consistency::violations),
                            result.consistency.size());
}

std::string explain(const Job& job, const Result& result) {
  std::string text = printable(title(result)) + "\n";
  if (result.status != Status::measured)
    return text + fmt::format("  {}: {}\n", status_names[result.status], result.reason);
  for (const Value& value : argument_values(job.overload.signature, job.listed->front()))
    text += fmt::format("  input    {}\n", shown(value));
  if (!result.consistency.empty()) return text + rules_broken(result);
  if (result.undecided != 0) return text + "  exact    undecided\n";
  const Case& input = result.worst.empty() ? result.mismatches.begin()->second.examples.at(0) : result.worst[0];
  const std::string verdict = input.kind != Kind::none ? kind_names[input.kind]
                              : result.misrounded != 0 ? "misrounded"
                                                       : "correctly rounded";
  return text + fmt::format("  result   {}\n  exact    {}\n  rounded  {}\n  error    {} ulp, {} step{}, {}\n",
                            shown(input.got), exact_values(job), shown(input.rounded),
                            format_ulp(input.ulp, result.misrounded != 0 ? 0.5 : -1), format_steps(input.steps),
                            input.steps == 1 ? "" : "s", verdict);
}

}  // namespace

int evaluate_command(Arguments arguments) {
  arguments.outputs.require_writable(files_read(arguments, {arguments.request}));
  arguments.request.functions = {arguments.operands.at(0)};
  arguments.request.samples = "0";
  const std::vector<std::string> numbers(arguments.operands.begin() + 1, arguments.operands.end());
  Plan plan{plan_jobs(arguments.request)};
  // With no --type, a number that only a double can hold is no error.
  std::string refusal;
  std::erase_if(plan.jobs, [&](Job& job) {
    try {
      job.listed = std::make_shared<const std::vector<Args>>(1, parse_arguments(job.overload.signature, numbers));
    } catch (const UsageError& error) {
      if (!arguments.request.types.empty()) throw;
      refusal = error.what();
    }
    return !job.listed;
  });
  if (plan.jobs.empty()) throw UsageError(refusal);
  for (Job& job : plan.jobs) {
    const u64 position = arguments.position.empty() ? 0 : parse_count("--position", arguments.position);
    if (position >= static_cast<u64>(job.subject.positions))
      throw UsageError(fmt::format("--position must be under {}", job.subject.positions));
    job.first_index = job.subject.positions + position;
    job.screened = false;
    job.planned.note.clear();
    std::ranges::fill(job.ranges, std::nullopt);
  }
  const Report report = supervise(plan, "", false);
  if (!arguments.outputs.json.empty()) write_file(arguments.outputs.json, to_json(report));
  for (size_t i = 0; i < plan.jobs.size() && !arguments.outputs.takes_stdout(); ++i) {
    fmt::print("{}{}", i == 0 ? "" : "\n", explain(plan.jobs[i], report.results[i]));
  }
  return exit_code_of(report);
}

}  // namespace ulpscope
