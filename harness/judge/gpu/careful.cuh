#include "harness/judge/careful.hpp"
#include "harness/judge/gpu/block.cuh"

namespace ulpscope {

// Keeps maxima to itself until the end, since a warp's threads would queue for them in the block's memory.
struct ThreadSink {
  BlockState& block;
  const JudgeLaunch& launch;
  Referral referral{};
  Extremes extremes{};
  Kind last_kind = Kind::none;
  u64 most_steps = 0;

  void count(int counter) { block.count(counter); }
  void raise_steps(Kind kind, u64 steps) {
    if (last_kind != kind || steps > most_steps) block.raise_steps(last_kind = kind, most_steps = steps);
  }
  void plot(const Extremes& other) { extremes.widen(other); }
  void refer(bool doubtful) {
    referral.doubtful = doubtful;
    const u32 place = atomicAdd(&launch.tally->counters[queued_counter], 1U);
    if (place < launch.queue_capacity) launch.queue[place] = referral;
  }
};

inline void careful_pass(const JudgeLaunch* launch, BlockState& block, const Share& share) {
  const GpuScreen screen = specialised(*launch);
  const Span& span = launch->spans[blockIdx.y];
  Estimator<Shape::wide> estimator;
  ThreadSink sink{block, *launch};
  u32 taken = 0;
#pragma unroll 1
  for (u32 round = share.begin; round < share.end; round += round_inputs) {
    const unsigned left = share.left_in(round);
#pragma unroll 1
    for (int d = 0; left >> d != 0; ++d) {
      if ((left >> d & 1) == 0) continue;
      const u32 n = round + place_in_round(d);
      u64 args[1][screened_arity] = {};
      span.arguments<Shape::arity>(launch->list, n, 0, share.end, args);
      sink.referral = {{}, blockIdx.y, n, 0};
#pragma unroll
      for (int o = 0; o < Shape::outputs; ++o) {
        sink.referral.got[o] = load(launch->results[o], screen.signature.results[o].bytes(), span.offset + n);
      }
      Score score;
      const bool certain = assess(screen, estimator, args[0], sink.referral.got, score);
      count_or_refer(certain, score, launch->bars, span, n, args[0], sink);
      ++taken;
    }
  }
  block.plot(sink.extremes);
  block.add(left_counter, -taken);
}

}  // namespace ulpscope

extern "C" __global__ void __launch_bounds__(ulpscope::block_threads, 2)
    ulpscope_judge(const ulpscope::JudgeLaunch* launch) {
  __shared__ ulpscope::BlockState block;
  const ulpscope::Share share(*launch);
  if (share.begin >= share.end || *share.leftovers == 0) return;
  ulpscope::tally_block(launch, block, [&] { ulpscope::careful_pass(launch, block, share); });
}
