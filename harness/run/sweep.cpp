#include "harness/run/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <numbers>
#include <utility>

#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr u32 longest_span = 1 << 20;

constexpr u32 unscreened_batch = 256;  // few enough for MPFR to finish soon after an interrupt

// A lane takes larger batches than this only if each costs a round trip, which many conversations must then share.
constexpr u32 largest_prompt_batch = 1 << 14;
constexpr size_t most_talks = 512;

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

void copy_limits(const Box& box, Span& span) {
  std::ranges::copy(box.floors, span.floors);
  for (size_t p = 0; p < box.windows.size(); ++p) std::ranges::copy(box.windows[p], span.windows[p]);
}

// A conversation about one box.
struct Talk {
  size_t box;
  u64 index;  // of its next input
  std::span<const u64> args;
  std::vector<u64> results;
};

// Part of a box that is gone over again.
struct Stint {
  const Sweep::Sought* sought;
  u64 begin;
  u32 count;
  std::optional<u64> hit;
};

}  // namespace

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
      if (sweep.screen_ == nullptr) {
        judge_all();
      } else if (!screen() && step == 1) {
        // The queue overflowed, so nothing was counted: go over the batch again in parts, under the bars just raised.
        const u64 part = (reached - begin + 3) / 4;
        for (u64 from = begin; from < reached; from += part) take(from, std::min(from + part, reached));
      }
      begin = reached;
    }
  }

  [[nodiscard]] Sample sample_at(u32 span, u32 n) const {
    const Box& box = *portion.boxes[span];
    const Span& source = portion.batch.spans[span];
    Sample sample{.index = source.index + u64{n} * step, .box = &box};
    if (source.source == Span::list && !needs_two_words(signature())) {
      std::copy_n(&portion.batch.list[(source.begin + n) * inputs.arity()], inputs.arity(), sample.args.begin());
    } else {
      sample.args = inputs.at(box, sample.index - box.index);
    }
    return sample;
  }

  void answer(std::span<Talk> talks) {
    Batch& batch = portion.batch;
    portion.clear();
    for (const Talk& talk : talks) {
      const auto count = static_cast<u32>(talk.args.size() / inputs.arity());
      batch.spans.push_back(
          {.begin = batch.count, .index = talk.index, .count = count, .offset = batch.count, .source = Span::list});
      copy_limits(inputs.boxes[talk.box], batch.spans.back());
      batch.list.insert(batch.list.end(), talk.args.begin(), talk.args.end());
      batch.count += count;
      portion.boxes.push_back(&inputs.boxes[talk.box]);
    }
    // A queue always has room for one reply.
    if (!screen()) {
      answer(talks.first(talks.size() / 2));
      return answer(talks.subspan(talks.size() / 2));
    }
    const Format& format = signature().results[0];
    const void* results = lane.results(batch, 0);
    for (size_t t = 0; t < talks.size(); ++t) {
      const Span& span = batch.spans[t];
      std::vector<u64>& own = talks[t].results;
      own.resize(span.count);
      talks[t].index += span.count;
      if (format.bytes() == sizeof(u64)) {
        std::copy_n(static_cast<const u64*>(results) + span.offset, span.count, own.begin());
      } else {
        for (u32 n = 0; n < span.count; ++n) own[n] = static_cast<u64>(load_value(format, results, span.offset + n));
      }
    }
  }

  void locate(std::span<Stint> stints) {
    // Extremes are floats, rounded to nearest.
    const auto bar_of = [](const Stint& stint) { return stint.sought->error * (1 - 0x1p-22); };
    Batch batch;
    std::ranges::fill(batch.bars.ranks, Rank{sign_mask});
    for (const Stint& stint : stints) {
      Span span = span_of(inputs, *stint.sought->box, stint.begin, stint.count, 1);
      span.offset = std::exchange(batch.count, batch.count + stint.count);
      batch.bars.ranks[0] = {to_bits(bar_of(stint))};
      set_thresholds(span, batch.bars, signature().results[0]);
      batch.spans.push_back(span);
    }
    batch.bars.ranks[0] = {to_bits(bar_of(stints[0]))};
    lane.evaluate(batch);
    lane.judge(batch, harvest);
    // Which referrals a full queue kept is a matter of timing.
    if (harvest.tally.counters[queued_counter] != harvest.referrals.size()) return;
    for (const Referral& referral : harvest.referrals) {
      Stint& stint = stints[referral.span];
      const u64 index = stint.begin + referral.n;
      Score score;
      if (index < stint.hit.value_or(~0ULL) &&
          sweep.screen_->assess(inputs.at(index), {referral.got[0], referral.got[1]}, score) &&
          score.ulp >= bar_of(stint)) {
        stint.hit = index;
      }
    }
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

  // Returns whether the batch was counted.
  bool screen() {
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
    }
    return counted;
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

std::vector<std::optional<Args>> Sweep::locate(const Inputs& inputs, std::span<const Sought> sought) {
  std::vector<std::optional<Args>> found(sought.size());
  if (screen_ == nullptr || needs_two_words(job_.overload.signature)) return found;
  std::vector<Stint> stints;
  const u32 capacity = lanes_[0]->capacity();
  const u32 longest = std::min(capacity, longest_span);
  for (const Sought& one : sought) {
    const u64 end = one.box->index + one.box->count;
    for (u64 begin = one.box->index; begin < end; begin += longest)
      stints.push_back({&one, begin, static_cast<u32>(std::min<u64>(end - begin, longest))});
  }
  // A batch has one bar, so it takes stints with like errors.
  std::ranges::stable_sort(stints, {}, [](const Stint& stint) { return stint.sought->error; });
  std::vector<std::span<Stint>> batches;
  for (auto first = stints.begin(), last = first; first != stints.end(); first = last) {
    for (u64 count = 0; last != stints.end() && (count += last->count) <= capacity; ++last) {
      if (last->sought->error > 2 * first->sought->error || last - first == max_spans) break;
    }
    batches.emplace_back(first, last);
  }
  std::atomic<size_t> next = 0;
  parallel_for(lanes_.size(), [&](size_t number) {
    Pass pass{*this, *lanes_[number], inputs, 1};
    for (size_t b = next++; b < batches.size() && !watch().stop; b = next++) pass.locate(batches[b]);
  });
  for (const Stint& stint : stints) {
    if (stint.hit) found[stint.sought - sought.data()] = inputs.at(*stint.hit);
  }
  return found;
}

u64 Sweep::converse(const Inputs& inputs, const Reply& reply) {
  const size_t boxes = inputs.boxes.size();
  const u32 capacity = lanes_[0]->capacity();
  const size_t together = capacity <= largest_prompt_batch
                              ? 1
                              : std::min({size_t{capacity / longest_reply}, most_talks, boxes / lanes_.size() + 1});
  std::atomic<size_t> next = 0;
  std::atomic<u64> count = 0;
  parallel_for(lanes_.size(), [&](size_t number) {
    Pass pass{*this, *lanes_[number], inputs, 1};
    std::vector<Talk> talks;
    do {
      for (size_t b = 0; talks.size() < together && (b = next++) < boxes;) talks.push_back({b, inputs.boxes[b].index});
      parallel_for(talks.size(), [&](size_t t) { talks[t].args = reply(talks[t].box, talks[t].results); });
      for (const Talk& talk : talks) {
        if (!talk.args.empty()) continue;
        ledger_.add_to_plot(inputs.boxes[talk.box].bin, pass.by_box[talk.box]);
        count += talk.index - inputs.boxes[talk.box].index;
      }
      std::erase_if(talks, [](const Talk& talk) { return talk.args.empty(); });
      if (!talks.empty()) pass.answer(talks);
    } while (!talks.empty() || next < boxes);
  });
  return count;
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
