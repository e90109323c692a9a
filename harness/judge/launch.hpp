#pragma once

#include "harness/judge/tally.hpp"

namespace ulpscope {

// Everything that the judge reads and writes for one batch. On a GPU the pointers are the device's.
struct JudgeLaunch {
  const void* screen;  // a Screen<false> or Screen<true>
  const Span* spans;
  const u64* list;
  const void* results[max_outputs];
  Bars bars;
  Tally* tally;
  Extremes* extremes;  // one for each span
  Referral* queue;
  u32 queue_capacity;        // the tally counts referrals past it too, so that the batch can be done again in parts
  unsigned char* leftovers;  // between a GPU's two kernels
};

// In one round, each of the 32 threads of a GPU's warp takes a few inputs.
constexpr u32 round_depth = 8;
constexpr u32 round_inputs = 32 * round_depth;

// Where the leftovers of the block that starts at this input of the batch are. Each block has two rows to spare.
constexpr u64 leftovers_offset(u64 input, u64 span) {
  return input / round_depth + (span + input / block_inputs) * 2 * block_threads;
}

}  // namespace ulpscope
