#include "harness/run/pass.hpp"

#include <algorithm>
#include <utility>

#include "harness/system/watch.hpp"

namespace ulpscope {
namespace {

void copy_limits(const Box& box, Span& span) {
  std::ranges::copy(box.floors, span.floors);
  for (size_t p = 0; p < box.windows.size(); ++p) std::ranges::copy(box.windows[p], span.windows[p]);
}

}  // namespace

Span span_of(const Inputs& inputs, const Box& box, u64 index, u32 count, u32 step) {
  Span span{.begin = box.begin + (index - box.index),
            .index = index,
            .stream = inputs.stream(index),
            .count = count,
            .step = step};
  for (int a = 0; a < inputs.arity(); ++a) {
    const Axis<Bits>& axis = box.axes[a];
    span.axes[a] = {static_cast<u64>(axis.first), static_cast<u64>(axis.stride), static_cast<u64>(axis.jitter),
                    axis.mask, axis.shift};
  }
  const auto is_even = [](const Axis<Bits>& axis) {
    return axis.stride == 0 || (axis.shift == 0 && axis.mask == ~0ULL);
  };
  if (std::ranges::all_of(box.axes, is_even)) span.source = Span::even;
  if (inputs.arity() == 1 && box.axes[0].stride == 1 && box.axes[0].jitter <= 1) span.source = Span::consecutive;
  return span;
}

void Portion::clear() {
  batch.spans.clear();
  batch.list.clear();
  batch.count = 0;
  boxes.clear();
}

u64 Portion::fill(const Inputs& inputs, const Signature& signature, u64 begin, u64 end, u32 step) {
  clear();
  u64 index = begin;
  while (index < end && boxes.size() < max_spans) {
    const Box& box = inputs.boxes[inputs.box_of(index)];
    const u64 left = std::min(box.index + box.count, end) - index;
    const auto count = static_cast<u32>(std::min<u64>((left + step - 1) / step, longest_span));
    if (box.listed || needs_two_words(signature)) {
      std::vector<Args> listed(count);
      for (u32 n = 0; n < count; ++n) listed[n] = inputs.at(box, index - box.index + u64{n} * step);
      batch.add_listed(signature, listed, index, step);
    } else {
      batch.spans.push_back(span_of(inputs, box, index, count, step));
      batch.spans.back().offset = std::exchange(batch.count, batch.count + count);
    }
    copy_limits(box, batch.spans.back());
    boxes.push_back(&box);
    index += u64{count} * step;
  }
  return index;
}

void Portion::add_words(const Box& box, std::span<const u64> words, int arity, u64 index) {
  const auto count = static_cast<u32>(words.size() / arity);
  batch.spans.push_back(
      {.begin = batch.count, .index = index, .count = count, .offset = batch.count, .source = Span::list});
  copy_limits(box, batch.spans.back());
  batch.list.insert(batch.list.end(), words.begin(), words.end());
  batch.count += count;
  boxes.push_back(&box);
}

Sample Pass::sample_at(u32 span, u32 n) const {
  const Box& box = *portion.boxes[span];
  const Span& source = portion.batch.spans[span];
  Sample sample{.index = source.index + u64{n} * source.step, .box = &box};
  if (source.source == Span::list && !needs_two_words(signature_)) {
    std::copy_n(&portion.batch.list[(source.begin + n) * signature_.arity], signature_.arity, sample.args.begin());
  } else {
    sample.args = inputs_.at(box, sample.index - box.index);
  }
  return sample;
}

void Pass::decide(const std::vector<Sample>& samples, const std::vector<u32>& spans) {
  const std::vector<Extremes> places = ledger_.decide(samples, true);
  for (size_t i = 0; i < samples.size(); ++i) harvest_.extremes[spans[i]].widen(places[i]);
}

void Pass::judge_all() {
  const Batch& batch = portion.batch;
  lane_.evaluate(batch);
  std::vector<Sample> samples;
  std::vector<u32> spans;
  for (u32 span = 0; span < batch.spans.size(); ++span) {
    for (u32 n = 0; n < batch.spans[span].count; ++n) samples.push_back(sample_at(span, n));
    spans.resize(samples.size(), span);
  }
  for (int o = 0; o < signature_.outputs; ++o) {
    const void* results = lane_.results(batch, o);
    for (size_t i = 0; i < samples.size(); ++i) samples[i].got[o] = load_value(signature_.results[o], results, i);
  }
  harvest_.extremes.assign(batch.spans.size(), {});
  decide(samples, spans);
  ledger_.add({}, batch.count);
}

bool Pass::screen(bool counts) {
  Batch& batch = portion.batch;
  batch.bars = ledger_.bars();
  for (Span& span : batch.spans) set_thresholds(span, batch.bars, signature_.results[0]);
  lane_.evaluate(batch);
  lane_.judge(batch, harvest_);

  counts = counts && harvest_.tally.counters[queued_counter] == harvest_.referrals.size();
  std::vector<Sample> records;
  std::vector<Sample> doubtful;
  std::vector<u32> spans;
  for (const Referral& referral : harvest_.referrals) {
    if (referral.doubtful != 0 && !counts) continue;
    Sample& sample = (referral.doubtful != 0 ? doubtful : records).emplace_back(sample_at(referral.span, referral.n));
    sample.got = {referral.got[0], referral.got[1]};
    if (referral.doubtful != 0) spans.push_back(referral.span);
  }
  ledger_.consider(records);
  if (!counts) return false;
  if (!doubtful.empty()) decide(doubtful, spans);
  ledger_.add(harvest_.tally, batch.count);
  return true;
}

}  // namespace ulpscope
