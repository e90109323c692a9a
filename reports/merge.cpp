#include "reports/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

namespace ulpscope {
namespace {

constexpr std::string_view report_mark = " #";

// Ranking keys: the least comes first.
auto by_ulp(const Case& input) { return std::pair(-input.ulp, input.index); }
auto by_steps(const Case& input) { return std::pair(unbounded_steps - input.steps, input.index); }
auto by_ratio(const ProbeResult& probe) {
  return std::tuple(!probe.witness, -probe.ratio, probe.witness ? probe.witness->index : 0);
}

// An input that is met twice is listed once, at its best rank.
template <class Item, class Key, class Input = decltype(&Case::replay)>
void rank(std::vector<Item>& into, const std::vector<Item>& part, size_t kept, Key key, Input input = &Case::replay) {
  std::vector<Item> all = std::exchange(into, {});
  all.insert(all.end(), part.begin(), part.end());
  std::ranges::stable_sort(all, {}, key);
  for (Item& item : all) {
    if (into.size() < kept && std::ranges::count(into, item.*input, input) == 0) into.push_back(std::move(item));
  }
}

// Combines the items that share a key, and appends the rest.
template <class Item, class Key, class Combine>
void pair_up(std::vector<Item>& into, const std::vector<Item>& part, Key key, Combine combine) {
  for (const Item& item : part) {
    const auto found = std::ranges::find(into, std::invoke(key, item), key);
    if (found == into.end()) {
      into.push_back(item);
    } else {
      combine(*found, item);
    }
  }
}

void absorb(Plot& into, const Plot& part) {
  if (part.axes.empty()) return;
  if (into.axes.empty()) into = part;
  if (into.axes != part.axes) throw UsageError("the parts of a result have different plot axes");
  for (size_t i = 0; i < into.bins.size(); ++i) {
    PlotBin& bin = into.bins[i];
    const PlotBin& other = part.bins.at(i);
    bin.faults |= other.faults;
    if (other.low > other.high) continue;
    const bool empty = bin.low > bin.high;
    bin.low = empty ? other.low : std::min(bin.low, other.low);
    bin.high = empty ? other.high : std::max(bin.high, other.high);
  }
}

void absorb(Mismatch& into, const Mismatch& part) {
  into.count += part.count;
  into.max_ulp = std::max(into.max_ulp, part.max_ulp);
  into.max_steps = std::max(into.max_steps, part.max_steps);
  rank(into.examples, part.examples, examples_kept, by_ulp);
}

void absorb(Consistency& into, const Consistency& part) {
  into.violations += part.violations;
  rank(into.examples, part.examples, examples_kept, &Case::index, &Case::index);
  for (const auto& [name, count] : part.by_class) into.by_class[name] += count;
}

// Parts may run on different machines, and then each is named.
void absorb(std::map<std::string, std::string>& into, const std::map<std::string, std::string>& part) {
  for (const auto& [name, value] : part) {
    std::string& known = into[name];
    if (known.find(value) == std::string::npos) known += (known.empty() ? "" : ", ") + value;
  }
}

// What keeps two results from being parts of one; empty if nothing.
std::string mismatch_between(const Result& first, const Result& second) {
  if (key_of(first) != key_of(second)) return "it measured " + title(second) + " instead";
  if (first.status == Status::error || second.status == Status::error) return "";
  if (first.status != second.status) return "only one of them could measure it";
  if (first.input_set != second.input_set)
    return fmt::format("its inputs are {}, not {}", describe_inputs(second), describe_inputs(first));
  if (first.exact != second.exact) return "its exact formula differs";
  if (first.inputs == 0 || second.inputs == 0) return "";
  for (const char* name : {"compiler", "library", "flags", "expression", "command", "sources"}) {
    const auto value = [&](const Result& it) { return it.environment.contains(name) ? it.environment.at(name) : ""; };
    if (value(first) != value(second))
      return fmt::format("it has {} '{}', not '{}'", name, value(second), value(first));
  }
  const bool same_probes =
      std::ranges::equal(first.probes, second.probes, {}, &ProbeResult::probe, &ProbeResult::probe);
  return same_probes ? "" : "it ran under other limits";
}

void require_match(const Report& first, const Report& shard) {
  const auto refuse = [&](const std::string& why) {
    throw UsageError(
        printable(fmt::format("shard {} does not match shard {}: {}", shard.shard.index, first.shard.index, why)));
  };
  if (shard.tool_version != first.tool_version)
    refuse("it is from ulpscope " + shard.tool_version + ", not " + first.tool_version);
  if (shard.results.size() != first.results.size()) {
    refuse(fmt::format("it has {}, not {}", counted(shard.results.size(), "result"), first.results.size()));
  }
  for (size_t i = 0; i < first.results.size(); ++i) {
    const std::string why = mismatch_between(first.results[i], shard.results[i]);
    if (!why.empty()) refuse("for " + title(first.results[i]) + ", " + why);
  }
}

// `shards` is sorted by index.
void require_complete(const std::vector<Report>& shards) {
  if (shards.empty()) throw UsageError("there are no shards to merge");
  const std::uint64_t count = shards.front().shard.count;
  std::set<std::uint64_t> seen;
  for (const Report& report : shards) {
    const std::string name = fmt::format("shard {}/{}", report.shard.index, report.shard.count);
    if (report.shard.count != count)
      throw UsageError(fmt::format("{} does not belong to a run of {}", name, counted(count, "shard")));
    if (!seen.insert(report.shard.index).second) throw UsageError(name + " is given twice");
    if (is_partial(report)) throw UsageError(name + " is partial; finish it with --resume");
  }
  std::uint64_t absent = 0;
  while (seen.contains(absent)) ++absent;
  if (absent < count) throw UsageError(fmt::format("shard {}/{} is missing ({} given)", absent, count, seen.size()));
}

std::vector<std::string> without_shard_option(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  for (size_t i = 0; i < command.size(); ++i) {
    if (command[i] == "--shard") {
      ++i;
    } else if (!command[i].starts_with("--shard=")) {
      words.push_back(command[i]);
    }
  }
  return words;
}

}  // namespace

void absorb(Result& into, const Result& part) {
  if (into.status != Status::measured) return;
  if (part.status != Status::measured) {
    into = part;
    return;
  }
  for (const Growth& step : part.growth) {
    if (step.max_ulp > into.max_ulp)
      into.growth.push_back({into.inputs + step.inputs, into.seconds + step.seconds, step.max_ulp});
  }
  if (part.inputs > 0) into.coverage = into.inputs == 0 ? part.coverage : std::max(into.coverage, part.coverage);
  if (into.note.empty()) into.note = part.note;
  absorb(into.environment, part.environment);
  into.partial |= part.partial;
  into.inputs += part.inputs;
  into.misrounded += part.misrounded;
  into.undecided += part.undecided;
  into.seconds += part.seconds;
  into.mpfr_calls += part.mpfr_calls;
  into.max_ulp = std::max(into.max_ulp, part.max_ulp);
  into.max_steps = std::max(into.max_steps, part.max_steps);
  into.max_ulp_at_power_of_two = std::max(into.max_ulp_at_power_of_two, part.max_ulp_at_power_of_two);
  rank(into.worst, part.worst, worst_kept, by_ulp);
  if (part.worst_steps)
    into.worst_steps = std::ranges::min(into.worst_steps.value_or(*part.worst_steps), *part.worst_steps, {}, by_steps);
  for (const auto& [kind, mismatch] : part.mismatches) absorb(into.mismatches[kind], mismatch);
  std::ranges::transform(into.histogram, part.histogram, into.histogram.begin(), std::plus());
  absorb(into.plot, part.plot);
  pair_up(into.probes, part.probes, &ProbeResult::probe,
          [](auto& it, const auto& other) { it = std::ranges::min(it, other, {}, by_ratio); });
  pair_up(into.components, part.components, &Component::name,
          [](auto& it, const auto& other) { it.worst = std::ranges::min(it.worst, other.worst, {}, by_ulp); });
  pair_up(into.consistency, part.consistency, &Consistency::rule,
          [](auto& it, const auto& other) { absorb(it, other); });
}

void absorb(Difference& into, const Difference& part) {
  into.inputs += part.inputs;
  into.count += part.count;
  rank(into.examples, part.examples, examples_kept, &Difference::Example::index, &Difference::Example::index);
}

void absorb_shard(Report& into, const Report& shard) {
  require_match(into, shard);
  const auto pair_of = [](const Difference& it) {
    return std::tie(it.function, it.type, it.rounding, it.first, it.second);
  };
  for (size_t i = 0; i < into.results.size(); ++i) absorb(into.results[i], shard.results[i]);
  pair_up(into.differences, shard.differences, pair_of, [](auto& it, const auto& other) { absorb(it, other); });
  absorb(into.environment, shard.environment);
  into.created = std::max(into.created, shard.created);
  into.partial |= shard.partial;
}

void count_retried_faults(Result& whole) {
  for (auto& [kind, mismatch] : whole.mismatches) mismatch.count = std::max<std::uint64_t>(mismatch.count, 1);
}

void make_whole(Report& merged) {
  for (Result& result : merged.results) count_retried_faults(result);
  merged.command = without_shard_option(merged.command);
  merged.shard = {};
  merged.gate.reset();
}

Report merge_shards(std::vector<Report> shards) {
  std::ranges::sort(shards, {}, [](const Report& report) { return report.shard.index; });
  require_complete(shards);
  Report whole = std::move(shards.front());
  for (auto shard = shards.begin() + 1; shard != shards.end(); ++shard) absorb_shard(whole, *shard);
  make_whole(whole);
  return whole;
}

Report join_reports(std::vector<Report> reports) {
  const auto is_shard = [](const Report& report) { return report.shard.count > 1; };
  if (reports.empty() || (reports.size() > 1 && std::ranges::any_of(reports, is_shard)))
    return merge_shards(std::move(reports));
  Report whole = std::move(reports.front());
  whole.gate.reset();
  std::set<ResultKey> taken;
  for (const Result& result : whole.results) taken.insert(key_of(result));
  for (size_t i = 1; i < reports.size(); ++i) {
    for (Result& result : reports[i].results) {
      while (!taken.insert(key_of(result)).second) result.backend += fmt::format("{}{}", report_mark, i + 1);
      whole.results.push_back(std::move(result));
    }
    std::ranges::move(reports[i].differences, std::back_inserter(whole.differences));
    absorb(whole.environment, reports[i].environment);
    whole.partial |= reports[i].partial;
  }
  return whole;
}

size_t keep_other_results(Report& newer, const Report& earlier) {
  std::set<ResultKey> renewed;
  for (const Result& result : newer.results) renewed.insert(key_of(result));
  std::vector<Result> kept;
  std::ranges::copy_if(earlier.results, std::back_inserter(kept), [&](const Result& result) {
    return result.status == Status::measured && !is_part(earlier, result) && !renewed.contains(key_of(result));
  });
  newer.results.insert(newer.results.begin(), kept.begin(), kept.end());
  return kept.size();
}

ResultKey key_before_joining(const Result& result) {
  ResultKey key = key_of(result);
  key[2] = result.backend.substr(0, result.backend.find(report_mark));
  return key;
}

}  // namespace ulpscope
