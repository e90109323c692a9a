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
    if (kind != last_kind) {
      block.raise_steps(last_kind, most_steps);
      last_kind = kind;
      most_steps = 0;
    }
    most_steps = larger(most_steps, steps);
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
  Estimator<Shape::wide, recipe> estimator;
  ThreadSink sink{block, *launch};
  u32 taken = 0;
#pragma unroll 1
  for (u32 round = share.first; round < share.end; round += round_inputs) {
#pragma unroll 1
    for (unsigned left = share.left_at(round); left != 0; left &= left - 1) {
      const u32 n = round + 32 * (__ffs(left) - 1);
      u64 args[screened_arity] = {};
#pragma unroll
      for (int a = 0; a < arity; ++a) args[a] = span.argument(launch->list, arity, a, n);
      sink.referral = {{}, blockIdx.y, n, 0};
#pragma unroll
      for (int o = 0; o < outputs; ++o) {
        sink.referral.got[o] = load(launch->results[o], screen.signature.results[o].bytes(), span.offset + n);
      }
      Score score;
      const bool certain = assess(screen, estimator, args, sink.referral.got, score);
      count_or_refer(certain, score, launch->bars, span, n, args, sink);
      ++taken;
    }
  }
  block.plot(sink.extremes);
  block.raise_steps(sink.last_kind, sink.most_steps);
  block.add(left_counter, -taken);
}

}  // namespace ulpscope

extern "C" __global__ void __launch_bounds__(ulpscope::block_threads, 2)
    ulpscope_judge(const ulpscope::JudgeLaunch* launch) {
  __shared__ ulpscope::BlockState block;
  const ulpscope::Share share(*launch);
  if (share.block_count == 0 || *share.leftovers == 0) return;
  ulpscope::tally_block(launch, block, [&] { ulpscope::careful_pass(launch, block, share); });
}
