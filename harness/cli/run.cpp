#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <set>
#include <utility>

#include "functions/definitions/definitions.hpp"
#include "harness/cli/cluster.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/config.hpp"
#include "harness/cli/planner.hpp"
#include "harness/run/cases.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/watch.hpp"
#include "harness/workers/supervisor.hpp"
#include "reference/formats.hpp"
#include "reference/support/files.hpp"
#include "reports/json.hpp"
#include "reports/merge.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

Shard parse_shard(const std::string& text) {
  if (text.empty()) return {};
  const size_t slash = text.find('/');
  if (slash == std::string::npos) throw UsageError(fmt::format("--shard: '{}' is not I/N", text));
  const Shard shard{parse_count("--shard", text.substr(0, slash)), parse_count("--shard", text.substr(slash + 1))};
  if (shard.index >= shard.count) throw UsageError(fmt::format("--shard {}: I runs from 0 to N - 1", text));
  return shard;
}

// The command line may say where a config's runs happen, but not what they are.
std::vector<Request> adopt_config(Arguments& arguments) {
  Request typed = arguments.request;
  const Request where{.backends = std::exchange(typed.backends, {}),
                      .devices = std::exchange(typed.devices, {}),
                      .threads = std::exchange(typed.threads, {}),
                      .timeout = std::exchange(typed.timeout, {})};
  if (typed != Request{})
    throw UsageError(
        "with --config, functions and what to measure go in the file; only --backend, --device, --threads and "
        "--timeout override it");
  Config config = load_config(arguments.config);
  arguments.gate = config.gate_with(arguments.gate);
  arguments.outputs.adopt(config);
  for (Request& run : config.runs) {
    if (!where.backends.empty()) run.backends = where.backends;
    if (!where.devices.empty()) run.devices = where.devices;
    if (!where.threads.empty()) run.threads = where.threads;
    if (!where.timeout.empty()) run.timeout = where.timeout;
  }
  return config.runs;
}

Plan plan_of(const std::vector<Request>& requests, const Arguments& arguments, const Shard& shard) {
  Plan plan{.shard = shard};
  std::set<ResultKey> keys;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (!requests[i].threads.empty()) {
      const u64 threads = parse_count("--threads", requests[i].threads);
      if (threads < 1 || threads > max_threads)
        throw UsageError(fmt::format("--threads must be from 1 to {}", max_threads));
      plan.threads = static_cast<int>(threads);
    }
    for (Job& job : plan_jobs(requests[i], plan.shard.count)) {
      job.planned.run = arguments.config.empty() ? 0 : static_cast<int>(i) + 1;
      if (!keys.insert(key_of(job.planned)).second) {
        throw UsageError(fmt::format("{}{} is asked for twice; give one of the two a label",
                                     requests[i].origin.empty() ? "" : requests[i].origin + ": ", title(job.planned)));
      }
      plan.jobs.push_back(std::move(job));
    }
    if (plan.jobs.size() > max_jobs)
      throw UsageError(fmt::format("that would be over {} results; ask for fewer at once", max_jobs));
  }
  return plan;
}

void tell_jobs_of_gate(Plan& plan, const Gate& gate) {
  std::vector<Result> planned;
  for (Job& job : plan.jobs) {
    planned.push_back(job.planned);
    if (job.planned.status != Status::measured) continue;
    job.probes = gate.probes_for(job.planned);
    (void)Probes(job.probes, job.overload.signature);
    for (const Case& input : gate.retries_for(job.planned))
      job.retries.push_back(parse_arguments(job.overload.signature, input.replay));
  }
  gate.check_plan(planned);
}

// Progress belongs to exactly these measurements, by this version.
std::string journal_of(const Plan& plan) {
  Report names{.tool_version = std::string(source_digest()), .shard = plan.shard};
  for (const Job& job : plan.jobs) {
    names.results.push_back(job.planned);
    names.results.back().note =
        job.subject.spelling.prelude + job.subject.directory + (job.screened ? "" : "unscreened");
    for (const Probe& probe : job.probes) names.results.back().probes.push_back({probe});
  }
  return "journal " + digest(to_json(names));
}

void describe_run(Report& report, const Arguments& arguments) {
  utsname system{};
  uname(&system);
  report.tool_version = ULPSCOPE_VERSION;
  report.created = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  report.command = arguments.command_line;
  report.environment = {{"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
                        {"cpu", cpu_name()},
                        {"mpfr", mpfr_get_version()},
                        {"mpc", mpc_get_version()}};
}

// Empty if there is none yet. Any file but a report is refused, so that it is never replaced.
Report baseline_to_update(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || std::filesystem::is_empty(path, ignored)) return {};
  try {
    return load_report(path);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--update-baseline replaces only a report, and {}", error.what()));
  }
}

void update_baseline(const std::string& path, Report report) {
  const std::optional<GateResult> gate = std::exchange(report.gate, {});
  const bool failed = gate && (gate->exit_code == exit_gate_failed || gate->exit_code == exit_bad_usage);
  if (failed || exit_code_of(report) != exit_passed) {
    fmt::print(stderr, "The baseline {} was left as it was, since {}.\n", path,
               failed ? "the gate failed" : "not everything was measured");
    return;
  }
  const size_t kept = keep_other_results(report, baseline_to_update(path));
  write_file(path, to_json(report));
  fmt::print(stderr, "The baseline {} was updated.\n", path);
  if (kept > 0)
    fmt::print(stderr, "It keeps {} from other runs; to drop those, delete it and update again.\n",
               counted(kept, "result"));
}

// Applies the gate and writes the outputs.
Outcome conclude(Report report, const Gate& gate, const Destinations& outputs, const std::string& new_baseline) {
  const bool complete = exit_code_of(report) == exit_passed;
  // A rule that turns out to match nothing is an error, but the figures are still worth keeping.
  std::exception_ptr problem;
  try {
    if (!gate.empty()) report.gate = gate.apply(report);
    if (!new_baseline.empty()) update_baseline(new_baseline, report);
  } catch (const UsageError&) {
    problem = std::current_exception();
  }
  outputs.write(report);
  if (problem) std::rethrow_exception(problem);
  return {exit_code_of(report), complete};
}

}  // namespace

int run_command(Arguments arguments) {
  arguments.request.functions = arguments.operands;
  const std::vector<Request> requests =
      arguments.config.empty() ? std::vector{arguments.request} : adopt_config(arguments);
  const std::vector<std::string> inputs = files_read(arguments, requests);
  std::string new_baseline;
  if (arguments.update_baseline) {
    new_baseline = std::exchange(arguments.gate.baseline, "");
    if (new_baseline.empty() || !arguments.shard.empty())
      throw UsageError("--update-baseline needs --baseline, and a whole run");
  }
  const auto check_outputs = [&] {
    arguments.outputs.require_writable(inputs);
    if (new_baseline.empty()) return;
    require_writable(new_baseline);
    baseline_to_update(new_baseline);
  };
  const std::unique_ptr<Cluster> cluster =
      arguments.shard.empty() ? Cluster::from_environment(arguments.command_line) : nullptr;
  if (!cluster) check_outputs();
  const Gate gate(arguments.gate, vocabulary(), limit_files());
  Plan plan = plan_of(requests, arguments, cluster ? cluster->shard() : parse_shard(arguments.shard));
  for (const Job& job : plan.jobs) {
    if (arguments.update_baseline) require_repeatable(job.planned);
  }
  plan.comparisons = find_peers(plan.jobs);
  if (!gate.empty()) tell_jobs_of_gate(plan, gate);
  if (cluster) cluster->assign_devices(plan);

  const std::string journal = journal_of(plan);
  const auto measure_share = [&] {
    Report report = supervise(plan, journal, arguments.resume);
    describe_run(report, arguments);
    return report;
  };
  const auto finish = [&](Report whole) { return conclude(std::move(whole), gate, arguments.outputs, new_baseline); };
  const Outcome outcome = cluster ? cluster->run(check_outputs, measure_share, finish) : finish(measure_share());
  if (outcome.complete) forget_progress(plan, journal);
  return outcome.exit_code;
}

int compile_command(Arguments arguments) {
  arguments.request.functions = arguments.operands;
  const std::vector<std::string>& backends = arguments.request.backends;
  if (backends.size() != 1 || !judges_on_gpu(backends[0]))
    throw UsageError("compile needs --backend cuda or --backend hip");
  Plan plan = plan_of({arguments.request}, arguments, {});
  plan.architecture = arguments.architecture;
  require_architecture({backends[0], {}, plan.architecture});
  const Report report = supervise(plan, "", false);
  std::array<size_t, 3> counts{};
  for (const Result& result : report.results) {
    ++counts.at(static_cast<size_t>(result.status));
    fmt::print("{}: {}\n", printable(title(result)),
               result.status == Status::measured ? "compiled"
                                                 : fmt::format("{}: {}", status_names[result.status], result.reason));
  }
  fmt::print("For {}: {} compiled, {} unsupported, {} failed. Nothing was run.\n", plan.architecture, counts[0],
             counts[1], counts[2]);
  return exit_code_of(report);
}

}  // namespace ulpscope
