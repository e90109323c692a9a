#include "harness/search/locate.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// Part of a box that is gone over again.
struct Stint {
  const Sought* sought;
  u64 begin;
  u32 count;
  std::optional<u64> hit;

  // Extremes are floats, rounded to nearest.
  [[nodiscard]] double bar() const { return sought->error * (1 - 0x1p-22); }
};

void go_over(std::span<Stint> stints, Lane& lane, const Inputs& inputs, const FittedScreen& screen) {
  Batch batch;
  std::ranges::fill(batch.bars.ranks, Rank{sign_mask});
  for (const Stint& stint : stints) {
    Span span = span_of(inputs, *stint.sought->box, stint.begin, stint.count, 1);
    span.offset = std::exchange(batch.count, batch.count + stint.count);
    batch.bars.ranks[0] = {to_bits(stint.bar())};
    set_thresholds(span, batch.bars, screen.overload().signature.results[0]);
    batch.spans.push_back(span);
  }
  batch.bars.ranks[0] = {to_bits(stints[0].bar())};
  Harvest harvest;
  lane.evaluate(batch);
  lane.judge(batch, harvest);
  // Which referrals a full queue kept is a matter of timing.
  if (harvest.tally.counters[queued_counter] != harvest.referrals.size()) return;
  for (const Referral& referral : harvest.referrals) {
    Stint& stint = stints[referral.span];
    const u64 index = stint.begin + referral.n;
    Score score;
    if (index < stint.hit.value_or(~0ULL) &&
        screen.assess(inputs.at(index), {referral.got[0], referral.got[1]}, score) && score.ulp >= stint.bar()) {
      stint.hit = index;
    }
  }
}

}  // namespace

std::vector<std::optional<Args>> locate(const Sweep& sweep, const Inputs& inputs, std::span<const Sought> sought) {
  std::vector<std::optional<Args>> found(sought.size());
  if (sweep.screen == nullptr || needs_two_words(sweep.job.overload.signature)) return found;
  std::vector<Stint> stints;
  const u32 capacity = sweep.lanes[0]->capacity();
  const u32 longest = std::min(capacity, longest_span);
  for (const Sought& one : sought) {
    const u64 end = one.box->index + one.box->count;
    for (u64 begin = one.box->index; begin < end; begin += longest)
      stints.push_back({&one, begin, static_cast<u32>(std::min<u64>(end - begin, longest))});
  }
  // A batch has one bar, so it takes stints with like errors.
  std::ranges::stable_sort(stints, {}, &Stint::bar);
  std::vector<std::span<Stint>> batches;
  for (auto first = stints.begin(), last = first; first != stints.end(); first = last) {
    for (u64 count = 0; last != stints.end() && (count += last->count) <= capacity; ++last) {
      if (last->bar() > 2 * first->bar() || last - first == max_spans) break;
    }
    batches.emplace_back(first, last);
  }
  std::atomic<size_t> next = 0;
  parallel_for(sweep.lanes.size(), [&](size_t number) {
    for (size_t b = next++; b < batches.size() && !watch().stop; b = next++)
      go_over(batches[b], *sweep.lanes[number], inputs, *sweep.screen);
  });
  for (const Stint& stint : stints) {
    if (stint.hit) found[stint.sought - sought.data()] = inputs.at(*stint.hit);
  }
  return found;
}

}  // namespace ulpscope
