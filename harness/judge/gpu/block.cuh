#pragma once

// What the judge's two CUDA or HIP kernels share: the quick one, and the careful one for what that leaves. Apart they
// compile side by side and need fewer registers. `Shape` says what the screen will hold, so that the compiler keeps
// only the code for that.

#include "functions/screen/screen.hpp"
#include "harness/judge/launch.hpp"

namespace ulpscope {
struct Shape {
  ULPSCOPE_SHAPE
};
}  // namespace ulpscope

extern "C" {
__constant__ ulpscope::Kernels<ulpscope::Shape::wide> ulpscope_kernels;
}

namespace ulpscope {

using GpuScreen = Screen<Shape::wide>;
constexpr auto recipe = static_cast<Recipe>(Shape::recipe);
constexpr int arity = Shape::signature().arity;
constexpr int outputs = Shape::signature().outputs;

// The Shape leaves a format of no width, and a variant under 0, to be read at run time.
inline GpuScreen specialised(const JudgeLaunch& launch) {
  constexpr Signature known = Shape::signature();
  GpuScreen screen = *static_cast<const GpuScreen*>(launch.screen);
  screen.signature.arity = known.arity;
  screen.signature.outputs = known.outputs;
  screen.signature.packed = known.packed;
  screen.kernels = &ulpscope_kernels;
  if (Shape::variant >= 0) screen.variant = static_cast<Variant>(Shape::variant);
  if (Shape::nearest) screen.rounding = Rounding::nearest;
#pragma unroll
  for (int a = 0; a < max_arity; ++a) {
    if (a >= arity || known.args[a].width != 0) screen.signature.args[a] = known.args[a];
  }
#pragma unroll
  for (int o = 0; o < known.outputs; ++o) {
    if (known.results[o].width != 0) screen.signature.results[o] = known.results[o];
  }
  return screen;
}

inline u64 load(const void* results, int bytes, u32 at) {
  if (bytes == 8) return static_cast<const u64*>(results)[at];
  if (bytes == 4) return static_cast<const u32*>(results)[at];
  if (bytes == 2) return static_cast<const unsigned short*>(results)[at];
  return static_cast<const unsigned char*>(results)[at];
}

struct BlockState {
  Tally tally;
  Extremes extremes;
  u32 has_leftovers;

  void add(int counter, u32 amount) {
    if (amount != 0) atomicAdd(&tally.counters[counter], amount);
  }
  void count(int counter) { atomicAdd(&tally.counters[counter], 1U); }
  void raise_steps(Kind kind, u64 steps) { raise(tally.kind_steps[static_cast<int>(kind)], steps); }
  void plot(const Extremes& other) {
    raise(extremes.low, other.low);
    raise(extremes.high, other.high);
    if (other.faults != 0) atomicOr(&extremes.faults, other.faults);
  }

  template <class T>
  static void raise(T& most, T value) {
    if (value != 0) atomicMax(&most, value);
  }
};

// One thread's inputs of its span. A block's are dealt to its warps as runs of whole rounds, so that each warp stays
// long in one piece of a table, and a thread's come 32 apart.
struct Share {
  u32 block_count;
  u32 first;  // the thread's first input
  u32 end;    // of the warp's
  // Whether the quick kernel left any input, and then for each round and thread a bit for each that it left.
  unsigned char* leftovers;

  explicit Share(const JudgeLaunch& launch) {
    const Span& span = launch.spans[blockIdx.y];
    const u32 begin = blockIdx.x * block_inputs;
    block_count = smaller(span.count - smaller(begin, span.count), block_inputs);
    const u32 run = (block_count + round_depth * block_threads - 1) / (round_depth * block_threads) * round_inputs;
    first = begin + threadIdx.x / 32 * run + threadIdx.x % 32;
    end = begin + smaller<u32>((threadIdx.x / 32 + 1) * run, block_count);
    leftovers = launch.leftovers + leftovers_offset(span.offset + begin, blockIdx.y);
  }

  // For the round that starts with the thread's input n.
  unsigned char& left_at(u32 n) const {
    return leftovers[block_threads + (n - first) / round_inputs * block_threads + threadIdx.x];
  }
};

// Runs the pass, and adds what it found to the batch's tally.
template <class Pass>
inline void tally_block(const JudgeLaunch* launch, BlockState& block, Pass pass) {
  const u32 thread = threadIdx.x;
  if (thread < counter_count) block.tally.counters[thread] = 0;
  if (thread < kind_count) block.tally.kind_steps[thread] = 0;
  if (thread == 0) {
    block.extremes = {};
    block.has_leftovers = 0;
  }
  __syncthreads();
  pass();
  __syncthreads();
  if (thread < counter_count && block.tally.counters[thread] != 0) {
    atomicAdd(&launch->tally->counters[thread], block.tally.counters[thread]);
  }
  if (thread < kind_count) BlockState::raise(launch->tally->kind_steps[thread], block.tally.kind_steps[thread]);
  if (thread == 0) {
    Extremes& extremes = launch->extremes[blockIdx.y];
    BlockState::raise(extremes.low, block.extremes.low);
    BlockState::raise(extremes.high, block.extremes.high);
    if (block.extremes.faults != 0) atomicOr(&extremes.faults, block.extremes.faults);
  }
}

}  // namespace ulpscope
