#include "harness/run/sweep.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr u32 longest_span = 1 << 20;

constexpr u32 unscreened_batch = 256;  // few enough for MPFR to finish soon after an interrupt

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

}  // namespace

u64 Portion::fill(const Inputs& inputs, const Signature& signature, u64 begin, u64 end, u32 step) {
  batch.spans.clear();
  batch.list.clear();
  batch.count = 0;
  boxes.clear();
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
    std::ranges::copy(box.floors, batch.spans.back().floors);
    for (size_t p = 0; p < box.windows.size(); ++p) std::ranges::copy(box.windows[p], batch.spans.back().windows[p]);
    boxes.push_back(&box);
    index += u64{count} * step;
  }
  return index;
}

// One lane's work. A step over 1 is a pilot, which counts nothing.
struct Sweep::Pass {
  const Sweep& sweep;
  Lane& lane;
  const Inputs& inputs;
  u32 step;
  std::vector<Extremes> by_box = std::vector<Extremes>(inputs.boxes.size());
  Portion portion;
  Harvest harvest;

  [[nodiscard]] const Signature& signature() const { return sweep.job_.overload.signature; }

  void take(u64 begin, u64 end) {
    while (begin < end) {
      const u64 reached = portion.fill(inputs, signature(), begin, end, step);
      sweep.screen_ != nullptr ? screen(begin, std::min(reached, end)) : judge_all();
      begin = reached;
    }
  }

  [[nodiscard]] Sample sample_at(u32 span, u32 n) const {
    const Box& box = *portion.boxes[span];
    const u64 index = portion.batch.spans[span].index + u64{n} * step;
    return {inputs.at(box, index - box.index), {}, index, &box};
  }

  void decide(const std::vector<Sample>& samples) {
    const std::vector<Extremes> places = sweep.ledger_.decide(samples, true);
    for (size_t i = 0; i < samples.size(); ++i) by_box[samples[i].box - inputs.boxes.data()].widen(places[i]);
  }

  void judge_all() {
    const Batch& batch = portion.batch;
    lane.evaluate(batch);
    std::vector<Sample> samples;
    for (u32 span = 0; span < batch.spans.size(); ++span) {
      for (u32 n = 0; n < batch.spans[span].count; ++n) samples.push_back(sample_at(span, n));
    }
    for (int o = 0; o < signature().outputs; ++o) {
      const void* results = lane.results(batch, o);
      for (size_t i = 0; i < samples.size(); ++i) samples[i].got[o] = load_value(signature().results[o], results, i);
    }
    decide(samples);
    sweep.ledger_.add({}, batch.count);
  }

  void screen(u64 begin, u64 end) {
    Batch& batch = portion.batch;
    batch.bars = sweep.ledger_.bars();
    for (Span& span : batch.spans) set_thresholds(span, batch.bars, signature().results[0]);
    lane.evaluate(batch);
    lane.judge(batch, harvest);

    const u32 queued = harvest.tally.counters[queued_counter];
    const bool counted = step == 1 && queued == harvest.referrals.size();
    std::vector<Sample> doubtful;
    std::vector<Sample> records;
    for (const Referral& referral : harvest.referrals) {
      if (referral.doubtful != 0 && !counted) continue;
      Sample& sample = (referral.doubtful != 0 ? doubtful : records).emplace_back(sample_at(referral.span, referral.n));
      sample.got = {referral.got[0], referral.got[1]};
    }
    sweep.ledger_.consider(records);
    if (counted) {
      if (!doubtful.empty()) decide(doubtful);
      sweep.ledger_.add(harvest.tally, batch.count);
      for (size_t s = 0; s < portion.boxes.size(); ++s)
        by_box[portion.boxes[s] - inputs.boxes.data()].widen(harvest.extremes[s]);
    } else if (step == 1) {
      // The queue overflowed, so nothing was counted: go over the batch again in parts, under the bars just raised.
      const u64 part = (end - begin + 3) / 4;
      for (u64 from = begin; from < end; from += part) take(from, std::min(from + part, end));
    }
  }
};

u64 Sweep::drive(const Inputs& inputs, u64 begin, u64 end, u32 step, const std::function<bool()>& go_on,
                 std::vector<Extremes>* by_box) {
  std::mutex mutex;
  u64 next = begin;
  bool failed = false;
  std::vector<Extremes> extremes(inputs.boxes.size());
  parallel_for(lanes_.size(), [&](size_t number) {
    Pass pass{*this, *lanes_[number], inputs, step};
    const u64 reach = u64{step} * (screen_ != nullptr ? pass.lane.capacity() : unscreened_batch);
    std::unique_lock lock(mutex);
    while (next < end && !failed && go_on()) {
      const u64 from = next;
      const u64 to = next = from + std::min(reach, end - from);
      lock.unlock();
      try {
        pass.take(from, to);
      } catch (...) {
        lock.lock();
        failed = true;
        throw;
      }
      if (step == 1) watch().done += to - from;
      lock.lock();
    }
    for (size_t box = 0; box < extremes.size(); ++box) extremes[box].widen(pass.by_box[box]);
  });
  for (size_t box = 0; step == 1 && box < extremes.size(); ++box)
    ledger_.add_to_plot(inputs.boxes[box].bin, extremes[box]);
  if (by_box != nullptr) *by_box = std::move(extremes);
  return next;
}

void Sweep::pilot(const Inputs& inputs, u64 begin, u64 end) {
  if (screen_ == nullptr) return;
  // A step that is odd meets every pattern of low bits, and one past a multiple of the positions keeps them in order.
  const u64 period = 2ULL * job_.subject.positions;
  for (u64 count = 1 << 11; count * 64 <= end - begin; count <<= 9) {
    // Near a power of two, a step would leave the middle bits of an exhaustive sweep's inputs alike.
    const double stride =
        std::min(static_cast<double>(end - begin) / static_cast<double>(count), 0x1p30) / std::numbers::phi;
    const u64 step = static_cast<u64>(stride) / period * period + 1;
    if (step > 1)
      drive(
          inputs, begin, end, step, [] { return !watch().stop; }, nullptr);
  }
}

u64 Sweep::run(const Inputs& inputs, u64 begin, u64 end, const std::function<bool()>& go_on,
               std::vector<Extremes>* by_box) {
  return drive(inputs, begin, end, 1, go_on, by_box);
}

void Sweep::retry(const std::vector<Args>& inputs) {
  // Past every index of an input set, so that these win no tie.
  const u64 first = (1ULL << 62) / job_.subject.positions * job_.subject.positions;
  for (const Args& args : inputs) {
    const std::vector<Args> everywhere(job_.subject.positions, args);
    const std::vector<Outputs> got = evaluate_list(*lanes_[0], job_.overload.signature, everywhere, first);
    std::vector<Sample> samples;
    for (size_t i = 0; i < got.size(); ++i) samples.push_back({args, got[i], first + i});
    ledger_.decide(samples, false);
  }
}

}  // namespace ulpscope
