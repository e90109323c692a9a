#include "reports/gate/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/compare.hpp"
#include "reports/json.hpp"
#include "reports/merge.hpp"

namespace ulpscope::gate {

Baseline::Baseline(std::string path) : path_(std::move(path)) {
  Report report = load_report(path_);
  if (report.shard.count > 1) throw UsageError("the baseline " + path_ + " is one shard; merge the shards first");
  if (is_partial(report)) throw UsageError("the baseline " + path_ + " is partial: its run stopped early");
  for (Result& result : report.results) {
    if (result.status == Status::measured) measured_[key_of(result)] = std::move(result);
  }
  if (measured_.empty()) throw UsageError("the baseline " + path_ + " has no measured result");
}

const Result* Baseline::find(const Result& result) const {
  const auto found = measured_.find(key_before_joining(result));
  return found == measured_.end() ? nullptr : &found->second;
}

std::string Baseline::unlike(const Result& before, const Result& now) const {
  if (before.exact != now.exact) {
    return fmt::format("the baseline {} has another exact formula: '{}', not '{}'", path_, before.exact, now.exact);
  }
  const bool only_count = before.input_set == now.input_set && before.coverage == now.coverage;
  const auto describe = [&](const Result& it) { return only_count ? format_count(it.inputs) : describe_inputs(it); };
  return fmt::format("the baseline {} has other inputs: {} there, {} here", path_, describe(before), describe(now));
}

std::vector<Case> Baseline::worst_inputs(const Result& planned) const {
  const Result* before = find(planned);
  std::vector<Case> inputs;
  if (before == nullptr) return inputs;
  const auto add = [&](const Case& input) {
    const auto same = [&](const Case& other) { return other.args == input.args && other.replay == input.replay; };
    if (std::ranges::none_of(inputs, same)) inputs.push_back(input);
  };
  std::ranges::for_each(before->worst, add);
  if (before->worst_steps) add(*before->worst_steps);
  for (const auto& [kind, mismatch] : before->mismatches) std::ranges::for_each(mismatch.examples, add);
  return inputs;
}

void Baseline::check_plan(const Result& planned) const {
  const Result* before = find(planned);
  if (before == nullptr || planned.status != Status::measured) return;
  // Before measuring, the coverage may be unknown: give it the benefit of the doubt if the sample is large enough.
  Result hoped{.exact = planned.exact, .coverage = before->coverage, .input_set = planned.input_set};
  const std::uint64_t samples = planned.input_set.samples;
  const bool too_few = planned.coverage != Coverage::exhaustive && planned.input_set != before->input_set &&
                       samples > 0 && samples < before->inputs;
  if (too_few || !same_inputs(*before, hoped, true))
    throw UsageError(printable(title(planned) + ": " + unlike(*before, planned)));
}

void Baseline::judge(const Report& report, const Result& result, Finding& finding) const {
  using Outcome = Finding::Outcome;
  const Result* before = find(result);
  if (before == nullptr) {
    if (result.status == Status::measured) finding.change = Finding::Change::added;
    return;
  }
  if (result.status == Status::measured && !same_inputs(*before, result, is_part(report, result))) {
    if (finding.outcome != Outcome::failed) finding.outcome = Outcome::undecidable;
    finding.reasons.push_back(unlike(*before, result));
    return;
  }
  if (finding.outcome == Outcome::ungated) {
    finding = {Outcome::passed, {}, "baseline " + format_ulp(before->max_ulp) + " ulp", path_};
  }
  std::vector<Rise> worse = rises(*before, result);
  if (result.status != Status::measured) worse = {{"it is no longer measured"}};
  if (worse.empty()) {
    finding.change = rises(result, *before).empty() ? Finding::Change::same : Finding::Change::better;
    return;
  }
  finding.change = Finding::Change::worse;
  if (finding.outcome != Outcome::failed) finding.witness = worse.front().witness;
  finding.outcome = Outcome::failed;
  if (!finding.exceeded && result.max_ulp > before->max_ulp) finding.exceeded = before->max_ulp;
  for (const Rise& rise : worse) finding.reasons.push_back("against the baseline, " + rise.text);
}

std::vector<std::string> Baseline::missing_from(const Report& report) const {
  std::set<ResultKey> present;
  for (const Result& result : report.results) present.insert(key_before_joining(result));
  std::vector<std::string> missing;
  for (const auto& [key, result] : measured_) {
    if (!present.contains(key)) missing.push_back(title(result) + " is in the baseline but missing here");
  }
  return missing;
}

}  // namespace ulpscope::gate
