#include "reports/merge.hpp"

#include <random>

#include "samples.hpp"

namespace ulpscope::samples {
namespace {

using testing::HasSubstr;

// What a plain run finds for these inputs, which come in the order of their indices.
Result tally(std::vector<Case> inputs) {
  Result result = measured("exp", 0, 0);
  result.worst.clear();
  result.inputs = inputs.size();
  result.plot = {{{{1, 2, 7}}}, std::vector<PlotBin>(7)};
  result.probes = {{{Metric::ulp, "2", "x > 1"}}};
  for (const Case& input : inputs) {
    result.misrounded += input.steps > 0 ? 1 : 0;
    PlotBin& bin = result.plot.bins[input.index % 7];
    if (input.kind != Kind::none) {
      bin.faults |= bit_of(input.kind);
      continue;
    }
    const auto error = static_cast<float>(input.ulp) + 2;
    bin = bin.low > bin.high ? PlotBin{error, error, bin.faults}
                             : PlotBin{std::min(bin.low, error), std::max(bin.high, error), bin.faults};
    ++result.histogram[input.steps];
    if (input.steps > result.max_steps) result.worst_steps = input;
    result.max_steps = std::max(result.max_steps, input.steps);
  }
  std::ranges::stable_sort(inputs, std::greater(), &Case::ulp);
  for (const Case& input : inputs) {
    if (!result.probes[0].witness) result.probes[0] = {result.probes[0].probe, input.ulp / 2, input.ulp, 2, input};
    if (input.kind == Kind::none) {
      result.max_ulp = std::max(result.max_ulp, input.ulp);
      if (result.worst.size() < worst_kept) result.worst.push_back(input);
      continue;
    }
    Mismatch& mismatch = result.mismatches[input.kind];
    mismatch = {mismatch.count + 1, std::max(mismatch.max_ulp, input.ulp), std::max(mismatch.max_steps, input.steps),
                mismatch.examples};
    if (mismatch.examples.size() < examples_kept) mismatch.examples.push_back(input);
  }
  return result;
}

Report shard(std::uint64_t index, std::uint64_t count, Result result = measured()) {
  Report report = report_of({std::move(result)});
  report.shard = {index, count};
  return report;
}

TEST(Merge, AnySplitGivesThePlainRun) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Case> all;
    std::vector<std::vector<Case>> parts(1 + random() % 6);
    for (std::uint64_t index = random() % 40; index < 40; ++index) {
      all.push_back(input(std::to_string(index), static_cast<double>(random() % 4), random() % 3, index));
      all.back().kind = random() % 4 == 0 ? Kind::flushed : Kind::none;
      parts[random() % parts.size()].push_back(all.back());
    }
    std::vector<Report> shards;
    for (const auto& part : parts) shards.push_back(shard(shards.size(), parts.size(), tally(part)));
    std::ranges::shuffle(shards, random);
    ASSERT_EQ(merge_shards(shards), report_of({tally(all)})) << trial;
  }
}

TEST(Merge, SumsRulesAndDifferences) {
  Result into = full_report().results[0];
  absorb(into, full_report().results[0]);
  EXPECT_EQ(into.consistency[0].violations, 4);
  EXPECT_EQ(into.consistency[0].by_class["nan"], 4);
  EXPECT_EQ(into.undecided, 2);
  Difference difference{.inputs = 9, .count = 3, .examples = {{.index = 4}, {.index = 6}, {.index = 8}}};
  absorb(difference, {.inputs = 2, .count = 1, .examples = {{.index = 5}}});
  EXPECT_EQ(difference, (Difference{.inputs = 11, .count = 4, .examples = {{.index = 4}, {.index = 5}, {.index = 6}}}));
}

TEST(Merge, RefusesShardsThatAreNotOneRun) {
  const auto with = [](auto spoil) {
    Report second = shard(1, 2);
    spoil(second);
    return refusal([&] { merge_shards({shard(0, 2), second}); });
  };
  EXPECT_THAT(refusal([] { merge_shards({shard(0, 3), shard(2, 3)}); }), HasSubstr("shard 1/3 is missing"));
  EXPECT_THAT(with([](Report& it) { it.shard.index = 0; }), HasSubstr("given twice"));
  EXPECT_THAT(with([](Report& it) { it.shard.count = 3; }), HasSubstr("does not belong"));
  EXPECT_THAT(with([](Report& it) { it.partial = true; }), HasSubstr("partial"));
  EXPECT_THAT(with([](Report& it) { it.tool_version = "9"; }), HasSubstr("ulpscope 9"));
  EXPECT_THAT(with([](Report& it) { it.results.clear(); }), HasSubstr("0 results"));
  EXPECT_THAT(with([](Report& it) { it.results[0].type = "f64"; }), HasSubstr("exp f64"));
  EXPECT_THAT(with([](Report& it) { it.results[0].input_set.seed = 1; }), HasSubstr("seed 1"));
  EXPECT_THAT(with([](Report& it) { it.results[0].environment["flags"] = "-O0"; }), HasSubstr("flags '-O0'"));
}

TEST(Merge, AnErrorInOneShardSpoilsTheResult) {
  EXPECT_EQ(merge_shards({shard(0, 2), shard(1, 2, unmeasured("exp", Status::error))}).results[0].status,
            Status::error);
}

}  // namespace
}  // namespace ulpscope::samples
