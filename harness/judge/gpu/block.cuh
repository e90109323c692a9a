#pragma once

// What the judge's two CUDA or HIP kernels share: the quick one, and the careful one for what that leaves. Apart they
// compile side by side and need fewer registers. `Shape` is defined before this file, and says what the screen will
// hold, so that the compiler keeps only the code for that.

#include "functions/screen/screen.hpp"
#include "harness/judge/launch.hpp"

extern "C" {
__constant__ ulpscope::Kernels<Shape::wide> ulpscope_kernels;
}

namespace ulpscope {

using GpuScreen = Screen<Shape::wide>;

// The common formats go by their width; 0 leaves the format to be read at run time.
constexpr Format format_of(int width, const Format& other) {
  return width == 32 ? binary32() : width == 64 ? binary64() : width == 8 ? Format{Format::boolean, 8, 1} : other;
}

inline GpuScreen specialised(const JudgeLaunch& launch) {
  GpuScreen screen = *static_cast<const GpuScreen*>(launch.screen);
  screen.recipe = static_cast<Recipe>(Shape::recipe);
  screen.signature.arity = Shape::arity;
  screen.signature.outputs = Shape::outputs;
  screen.signature.packed = Shape::packed;
  screen.kernels = &ulpscope_kernels;
  if (Shape::variant >= 0) screen.variant = static_cast<Variant>(Shape::variant);
  if (Shape::nearest) screen.rounding = Rounding::nearest;
#pragma unroll
  for (Format& format : screen.signature.args) format = format_of(Shape::arg_width, format);
#pragma unroll
  for (Format& format : screen.signature.results) format = format_of(Shape::result_width, format);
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

// Each thread takes its inputs a few at a time, which lie close together: its warp's come 32 apart in one run.
constexpr bool is_light = static_cast<Recipe>(Shape::recipe) <= Recipe::gamma;
constexpr int depth = is_light && Shape::arg_width == 32 && Shape::outputs == 1 ? 8 : 4;
constexpr u32 round_inputs = depth * block_threads;

inline u32 place_in_round(int d) { return threadIdx.x / 32 * 32 * depth + threadIdx.x % 32 + 32 * d; }

// One block's inputs of its span.
struct Share {
  u32 begin;
  u32 end;
  // Whether the quick kernel left any input, and then for each round and thread a bit for each that it left.
  unsigned char* leftovers;

  explicit Share(const JudgeLaunch& launch) : begin(blockIdx.x * block_inputs) {
    const Span& span = launch.spans[blockIdx.y];
    end = smaller(begin + block_inputs, span.count);
    leftovers = launch.leftovers + leftovers_offset(span.offset + begin, blockIdx.y);
  }

  unsigned char& left_in(u32 round) const { return leftovers[block_threads + (round - begin) / depth + threadIdx.x]; }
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
