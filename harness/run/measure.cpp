#include "harness/run/measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/inputs/edges.hpp"
#include "harness/inputs/sampling.hpp"
#include "harness/run/sweep.hpp"
#include "harness/search/search.hpp"
#include "harness/system/watch.hpp"
#include "reference/formats.hpp"
#include "reports/merge.hpp"

namespace ulpscope {
namespace {

constexpr double seconds_between_reports = 2;
// Up to here MPFR alone is quicker than loading a table.
constexpr u64 too_few_to_screen = 512;
constexpr u64 samples_despite_gaps = 1 << 18;

Binades binades_of(const Job& job) {
  const int a = job.overload.recipe == Recipe::recurrence ? 1 : 0;
  const Format& format = job.overload.signature.args[a];
  Binades binades;
  if (job.listed && !job.search) {
    for (const Args& args : *job.listed) add_binades(binades, to_double(format, args[a]), to_double(format, args[a]));
    return binades;
  }
  // The narrow tables are small, and one of everything serves all the small formats.
  const Scale scale(job.ranges[a] || job.overload.is_wide() ? format : binary32(), job.ranges[a], 2);
  for (const Stretch& stretch : scale.stretches) add_binades(binades, stretch.from, stretch.to);
  return binades;
}

}  // namespace

Inputs inputs_of(const Job& job) {
  Inputs inputs(Grid(job.overload.signature, job.ranges), job.seed, job.first_index);
  if (job.exhaustive) {
    add_every_input(inputs);
    return inputs;
  }
  // A batch subject meets each listed input at every position, or at as many as there is room for.
  const auto add_listed = [&](std::vector<Args> list) {
    const size_t repeats = std::clamp<size_t>((1 << 21) / (list.size() + 1), 1, job.subject.positions);
    inputs.add_listed(std::move(list), job.first_index == 0 ? static_cast<int>(repeats) : 1);
  };
  if (job.listed) add_listed(*job.listed);
  if (!job.listed || job.search) add_listed(edge_cases(job.overload, inputs.grid));
  if (!job.listed) add_samples(inputs, job.overload, job.samples, job.seed);
  return inputs;
}

Preparation::Preparation(const Job& job)
    : oracle(job.overload.oracle(job.rounding)), probes(job.probes, job.overload.signature) {
  inputs = inputs_of(job);
  if (job.screened && (job.search || inputs->end() - inputs->begin() > too_few_to_screen)) {
    screen = std::make_unique<FittedScreen>(job.overload, oracle, binades_of(job));
    if (screen->has_gaps() && job.default_samples && inputs->end() > 2 * samples_despite_gaps) {
      Job smaller = job;
      smaller.samples = samples_despite_gaps;
      smaller.exhaustive = false;
      inputs = inputs_of(smaller);
      note = "MPFR must judge much of this formula, so the default sample is smaller; --samples sets it";
    }
    self_test.emplace(oracle, *screen, *inputs);
  }
  probes.mark(*inputs);
}

Progress measure(const Job& job, const Preparation& preparation, Backend& backend, const Shard& shard,
                 const std::optional<Progress>& earlier, const std::function<void(const Progress&)>& report) {
  const Inputs& inputs = *preparation.inputs;
  Result blank = job.planned;
  blank.environment.merge(backend.environment(job));
  if (!preparation.note.empty()) {
    blank.note = preparation.note;
    blank.coverage = Coverage::sampled;
  }
  const bool resumes =
      earlier && earlier->result.environment == blank.environment && (!job.search || !earlier->result.partial);
  if (resumes && earlier->next == Progress::finished) return *earlier;

  // A search cannot be cut in parts, so the first shard does it all.
  const auto cut = [&](u64 part) {
    if (job.search) return part == 0 ? inputs.begin() : inputs.end();
    return shard_start(inputs, part, shard.count);
  };
  const u64 end = cut(shard.index + 1);
  u64 next = resumes ? earlier->next : cut(shard.index);
  watch().total = end - cut(shard.index);
  watch().done = next - cut(shard.index);

  const FittedScreen* screen = preparation.screen.get();
  const LaneSet lanes =
      backend.open(job, {screen, job.search ? 1ULL << 40 : std::max<u64>(end - next, 1), screen == nullptr});
  const Clock::time_point start = Clock::now();
  watch().started = start.time_since_epoch().count();
  for (size_t i = 0; preparation.self_test && i < lanes.size(); i += lanes[i]->is_on_host() ? lanes.size() : 1)
    preparation.self_test->run(*lanes[i]);

  Ledger ledger(job, preparation.oracle, preparation.probes, screen, inputs.grid.empty_plot());
  const auto progress = [&](bool partial) {
    Progress now{blank, partial ? next : Progress::finished};
    ledger.write(now.result);
    now.result.seconds = seconds_since(start);
    if (resumes) absorb(now.result, earlier->result);
    if (!partial && shard.count == 1) count_retried_faults(now.result);
    now.result.partial = partial;
    return now;
  };
  const Sweep sweep{job, lanes, screen, ledger};
  sweep.pilot(inputs, next, end);
  while (next < end && !watch().stop) {
    const Clock::time_point round = Clock::now();
    next =
        sweep.run(inputs, next, end, [&] { return !watch().stop && seconds_since(round) < seconds_between_reports; });
    if (next < end) report(progress(true));
  }
  if (job.search && shard.index == 0) blank.growth = search(preparation, sweep, backend, start);
  // After a search, which must take the same course as the baseline's did.
  if (shard.index == 0 && !watch().stop) sweep.retry(job.retries);
  backend.finish();
  return progress(next < end || (job.search && watch().stop));
}

}  // namespace ulpscope
