#include "harness/run/sweep.hpp"

#include <algorithm>
#include <numbers>

#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr u32 unscreened_batch = 256;  // few enough for MPFR to finish soon after an interrupt

// One lane's part of a sweep. A step over 1 is a pilot, which counts nothing.
struct Leg {
  const Sweep& sweep;
  const Inputs& inputs;
  u32 step;
  Pass pass;
  std::vector<Extremes> by_box = std::vector<Extremes>(inputs.boxes.size());

  void take(u64 begin, u64 end) {
    while (begin < end) {
      const u64 reached = pass.portion.fill(inputs, sweep.job.overload.signature, begin, end, step);
      if (sweep.screen == nullptr) pass.judge_all();
      if (sweep.screen == nullptr || pass.screen(step == 1)) {
        for (size_t s = 0; s < pass.portion.boxes.size(); ++s)
          by_box[pass.portion.boxes[s] - inputs.boxes.data()].widen(pass.extremes()[s]);
      } else if (step == 1) {
        // The queue overflowed, so nothing was counted: go over the batch again in parts, under the bars just raised.
        const u64 part = (reached - begin + 3) / 4;
        for (u64 from = begin; from < reached; from += part) take(from, std::min(from + part, reached));
      }
      begin = reached;
    }
  }
};

u64 drive(const Sweep& sweep, const Inputs& inputs, u64 begin, u64 end, u32 step, const std::function<bool()>& go_on,
          std::vector<Extremes>* by_box) {
  std::mutex mutex;
  u64 next = begin;
  bool failed = false;
  std::vector<Extremes> extremes(inputs.boxes.size());
  parallel_for(sweep.lanes.size(), [&](size_t number) {
    Lane& lane = *sweep.lanes[number];
    Leg leg{sweep, inputs, step, {lane, sweep.job.overload.signature, inputs, sweep.ledger}};
    const u64 reach = u64{step} * (sweep.screen != nullptr ? lane.capacity() : unscreened_batch);
    std::unique_lock lock(mutex);
    while (next < end && !failed && go_on()) {
      const u64 from = next;
      const u64 to = next = from + std::min(reach, end - from);
      lock.unlock();
      try {
        leg.take(from, to);
      } catch (...) {
        lock.lock();
        failed = true;
        throw;
      }
      if (step == 1) watch().done += to - from;
      lock.lock();
    }
    for (size_t box = 0; box < extremes.size(); ++box) extremes[box].widen(leg.by_box[box]);
  });
  for (size_t box = 0; step == 1 && box < extremes.size(); ++box)
    sweep.ledger.add_to_plot(inputs.boxes[box].bin, extremes[box]);
  if (by_box != nullptr) *by_box = std::move(extremes);
  return next;
}

}  // namespace

void Sweep::pilot(const Inputs& inputs, u64 begin, u64 end) const {
  if (screen == nullptr) return;
  // A step that is odd meets every pattern of low bits, and one past a multiple of the positions keeps them in order.
  const u64 period = 2ULL * job.subject.positions;
  for (u64 count = 1 << 11; count * 64 <= end - begin; count <<= 9) {
    // Near a power of two, a step would leave the middle bits of an exhaustive sweep's inputs alike.
    const double stride =
        std::min(static_cast<double>(end - begin) / static_cast<double>(count), 0x1p30) / std::numbers::phi;
    const u64 step = static_cast<u64>(stride) / period * period + 1;
    if (step > 1)
      drive(
          *this, inputs, begin, end, step, [] { return !watch().stop; }, nullptr);
  }
}

u64 Sweep::run(const Inputs& inputs, u64 begin, u64 end, const std::function<bool()>& go_on,
               std::vector<Extremes>* by_box) const {
  return drive(*this, inputs, begin, end, 1, go_on, by_box);
}

void Sweep::retry(const std::vector<Args>& inputs) const {
  // Past every index of an input set, so that these win no tie.
  const u64 first = (1ULL << 62) / job.subject.positions * job.subject.positions;
  for (const Args& args : inputs) {
    const std::vector<Args> everywhere(job.subject.positions, args);
    const std::vector<Outputs> got = evaluate_list(*lanes[0], job.overload.signature, everywhere, first);
    std::vector<Sample> samples;
    for (size_t i = 0; i < got.size(); ++i) samples.push_back({args, got[i], first + i});
    ledger.decide(samples, false);
  }
}

}  // namespace ulpscope
