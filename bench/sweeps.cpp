// Times each measurement of a suite beside two baselines on the same inputs: the bare subject, which is its floor, and
// MPFR on every input with all cores. Usage: ulpscope-bench SUITE.toml [FUNCTION...]

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "harness/backends/host_lane.hpp"
#include "harness/cli/config.hpp"
#include "harness/cli/planner.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/sweep.hpp"
#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

// The least of a few runs, or of one if that is slow.
double best_time(const std::function<void()>& work) {
  double best = HUGE_VAL;
  const Clock::time_point first = Clock::now();
  for (int run = 0; run < 3 && seconds_since(first) < 0.5; ++run) {
    const Clock::time_point start = Clock::now();
    work();
    best = std::min(best, seconds_since(start));
  }
  return best;
}

void evaluate_all(const Job& job, const Inputs& inputs, const LaneSet& lanes) {
  std::atomic<u64> next = inputs.begin();
  parallel_for(lanes.size(), [&](size_t number) {
    Lane& lane = *lanes[number];
    Portion portion;
    for (u64 begin = 0; (begin = next.fetch_add(lane.capacity())) < inputs.end();) {
      for (const u64 end = std::min(begin + lane.capacity(), inputs.end()); begin < end;) {
        begin = portion.fill(inputs, job.overload.signature, begin, end);
        lane.evaluate(portion.batch);
      }
    }
    // Reading one result waits for a GPU to finish.
    evaluate_list(lane, job.overload.signature, std::vector<Args>{inputs.at(inputs.begin())}, 0);
  });
}

// On the host, making the inputs is no part of the floor. A GPU's kernel cannot do without.
double bare_time(const Job& job, const Preparation& preparation, Backend& backend) {
  const Inputs& inputs = *preparation.inputs;
  const LaneSet lanes = backend.open(job, {preparation.screen.get(), inputs.end(), !preparation.screen});
  const double time = best_time([&] { evaluate_all(job, inputs, lanes); });
  if (!lanes[0]->is_on_host()) return time;
  LaneSet idle;
  for (const auto& lane : lanes) {
    idle.push_back(std::make_unique<HostLane>(job.overload.signature, nullptr, lane->capacity(), [](auto&&...) {}));
  }
  return std::max(time - best_time([&] { evaluate_all(job, inputs, idle); }), time / 4);
}

// Scaled up from a sample.
double mpfr_time(const Preparation& preparation) {
  const Inputs& inputs = *preparation.inputs;
  const u64 sample = std::min<u64>(inputs.end(), 256ULL * thread_count());
  const Clock::time_point start = Clock::now();
  parallel_for(sample, [&](size_t i) { (void)preparation.oracle.exact(inputs.at(Random(i).below(inputs.end()))); });
  return seconds_since(start) * static_cast<double>(inputs.end()) / static_cast<double>(sample);
}

void time_job(const Job& job, Backend& backend) {
  const Preparation preparation(job);
  Result result;
  const double time =
      best_time([&] { result = measure(job, preparation, backend, {}, {}, [](const Progress&) {}).result; });
  const double bare = bare_time(job, preparation, backend);
  const double mpfr = mpfr_time(preparation);
  const double threads = judges_on_gpu(job.backend) ? 1 : thread_count();
  fmt::print("{}\t{}\t{:.2f}\t{:.2f}\t{:.2f}\t{:.3g}\t{:.3g}\t{:.0f}\t{}\n", printable(title(result)), result.inputs,
             time * 1e3, bare * 1e3, time / bare, (time - bare) * threads * 1e9 / static_cast<double>(result.inputs),
             mpfr, mpfr / time, result.mpfr_calls);
  std::fflush(stdout);
}

void time_suite(const std::string& path, const std::vector<std::string>& only) {
  std::vector<Job> jobs;
  for (const Request& run : load_config(path).runs) {
    for (Job& job : plan_jobs(run)) {
      const bool wanted = only.empty() || std::ranges::count(only, job.planned.function) != 0;
      if (wanted && job.planned.status == Status::measured && job.planned.function != "predicates")
        jobs.push_back(std::move(job));
    }
  }
  std::map<std::string, std::vector<const Job*>> by_backend;
  for (const Job& job : jobs) by_backend[job.backend].push_back(&job);
  fmt::print("result\tinputs\tms\tbare ms\tratio\tadded ns/input\tMPFR s\tspeed-up\tMPFR calls\n");
  for (const auto& [name, own] : by_backend) {
    const std::unique_ptr<Backend> backend = open_backend({name});
    backend->build(own);
    for (const Job* job : own) {
      try {
        time_job(*job, *backend);
      } catch (const Unsupported&) {
        fmt::print(stderr, "{} is unsupported\n", title(job->planned));
      }
    }
  }
}

}  // namespace
}  // namespace ulpscope

int main(int count, char** words) {
  try {
    if (count < 2) throw ulpscope::UsageError("usage: ulpscope-bench SUITE.toml [FUNCTION...]");
    ulpscope::time_suite(words[1], {words + 2, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
