#include "harness/screen/self_test.hpp"

#include <algorithm>

#include "reference/formats.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr u32 test_inputs = 96;
// They are repeated to fill a round, since a GPU's quick kernel takes nothing less.
constexpr u32 batch_inputs = round_inputs;

// Every other result is left right; the rest are a few steps off, of the other sign, or any bits at all.
Bits planted(const Format& format, Bits rounded, u32 number, Random& random) {
  const Bits all = format.category == Format::boolean ? 1 : (Bits{1} << format.width) - 1;
  if (number % 2 == 0) return rounded;
  if (number % 16 == 1) return random.next() & all;
  if (number % 16 == 3) return (rounded ^ format.sign_bit<Bits>()) & all;
  return (rounded + random.between(-3, 3)) & all;
}

}  // namespace

SelfTest::SelfTest(const Oracle& oracle, const FittedScreen& screen, const Inputs& inputs)
    : signature_(oracle.signature) {
  std::vector<Sample> samples(test_inputs);
  std::vector<std::optional<Score>> scores(test_inputs);
  parallel_for(test_inputs, [&](size_t i) {
    Random random(inputs.stream(i));
    const Box& box = inputs.boxes[random.below(inputs.boxes.size())];
    Sample& sample = samples[i];
    sample.args = inputs.at(box, random.below(box.count));
    const std::vector<Exact> exact = oracle.exact(sample.args);
    sample.got = oracle.rounded(exact);
    for (int o = 0; o < signature_.outputs; ++o)
      sample.got[o] = planted(signature_.results[o], sample.got[o], i, random);
    Score screened;
    if (!screen.assess(sample.args, sample.got, screened)) return;
    const Verdict verdict = oracle.judge(sample.args, exact, sample.got);
    if (!verdict.undecided) audit(signature_, sample, screened, verdict.score);
    scores[i] = screened;
  });
  TallySink sink;
  for (auto& array : results_) array.resize(batch_inputs);
  if (std::ranges::none_of(scores, &std::optional<Score>::has_value)) return;
  for (u32 i = 0; inputs_.size() < batch_inputs; i = (i + 1) % test_inputs) {
    if (!scores[i]) continue;
    for (int o = 0; o < signature_.outputs; ++o)
      store_value(signature_.results[o], results_[o].data(), inputs_.size(), samples[i].got[o]);
    inputs_.push_back(samples[i].args);
    count_score(*scores[i], sink);
  }
  expected_ = sink.tally;
}

void SelfTest::run(Lane& lane) const {
  if (inputs_.empty()) return;
  Batch batch;
  batch.add_listed(signature_, inputs_, 1);
  const std::array<const void*, max_outputs> results = {results_[0].data(), results_[1].data()};
  // Under bars that nothing beats the quick path does most of the work; under bars that all beat, the careful path.
  for (const Rank bar : {Rank{exponent_mask + 1, 0}, Rank{0, ~0ULL}}) {
    std::ranges::fill(batch.bars.ranks, bar);
    batch.bars.ranks[steps_channel].key = bar.key == 0 ? 0 : unbounded_steps;
    set_thresholds(batch.spans[0], batch.bars, signature_.results[0]);
    Harvest harvest;
    lane.plant(batch, results.data());
    lane.judge(batch, harvest);
    const Tally& tally = harvest.tally;
    if (!std::equal(tally.counters, tally.counters + judged_counter, expected_.counters) ||
        !std::ranges::equal(tally.kind_steps, expected_.kind_steps) ||
        harvest.referrals.size() != (bar.key == 0 ? inputs_.size() : 0)) {
      throw MeasureError("the judge failed its self-test: it disagrees with MPFR on a batch with planted errors");
    }
  }
}

}  // namespace ulpscope
