// The judge as a CUDA or HIP kernel. It is compiled at run time, with `Shape` defined before it: what the screen will
// hold, so that the compiler keeps only the code for that.

#include "harness/judge/careful.hpp"
#include "harness/judge/launch.hpp"
#include "harness/judge/quick.hpp"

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

inline double decoded(const Format& format, u64 bits, bool is_result) {
  const int width = is_result ? Shape::result_width : Shape::arg_width;
  if (width == 64) return from_bits<double>(bits);
  if (width != 32) return is_result ? result_as_number(format, bits) : to_number(format, bits);
  const double value = __uint_as_float(static_cast<u32>(bits));
  // Conversion need not keep the sign of a NaN, which only a predicate can see.
  return Shape::result_width == 32 ? value : from_bits<double>((to_bits(value) & ~sign_mask) | bits >> 31 << 63);
}

struct BlockState {
  Tally tally;
  Extremes extremes;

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

struct InputSink {
  BlockState& block;
  const JudgeLaunch& launch;
  Referral referral;

  void count(int counter) { block.count(counter); }
  void raise_steps(Kind kind, u64 steps) { block.raise_steps(kind, steps); }
  void plot(const Extremes& extremes) { block.plot(extremes); }
  void refer(bool doubtful) {
    referral.doubtful = doubtful;
    const u32 place = atomicAdd(&launch.tally->counters[queued_counter], 1U);
    if (place < launch.queue_capacity) launch.queue[place] = referral;
  }
};

// Each thread takes its inputs a few at a time, which lie close together: its warp's come 32 apart in one run.
constexpr bool is_light = static_cast<Recipe>(Shape::recipe) < Recipe::gamma;
constexpr int depth = is_light && Shape::arg_width == 32 && Shape::outputs == 1 ? 8 : 4;
constexpr int unrolled = is_light ? depth : 1;
constexpr u32 round_inputs = depth * block_threads;

inline u32 place_in_round(int d) { return threadIdx.x / 32 * 32 * depth + threadIdx.x % 32 + 32 * d; }

// A bit for each input that the quick path left.
using Leftovers = unsigned char[block_inputs / round_inputs][block_threads];

// Returns whether this thread has leftovers.
inline bool quick_pass(const JudgeLaunch* launch, BlockState& block, u32 begin, u32 end, Leftovers& leftovers) {
  constexpr int outputs = Shape::outputs;
  const GpuScreen screen = specialised(*launch);
  const Signature& signature = screen.signature;
  const Span span = launch->spans[blockIdx.y];
  const u64* list = launch->list;
  const void* results[max_outputs] = {launch->results[0], launch->results[1]};
  const QuickRules rules[max_outputs] = {{screen, span, 0}, {screen, span, outputs - 1}};
  Estimator<Shape::wide> estimator;
  QuickTally<double> tally;
  unsigned any_left = 0;

  // The next round's results are fetched ahead, to keep the memory busy. The array has room to read past the end.
  u64 ahead[outputs][depth];
  const auto fetch = [&](u32 round) {
#pragma unroll
    for (int i = 0; i < outputs * depth; ++i) {
      const int bytes = signature.results[i / depth].bytes();
      const char* first = static_cast<const char*>(results[i / depth]) +
                          static_cast<u64>(span.offset + round + place_in_round(0)) * bytes;
      ahead[i / depth][i % depth] = load(first, bytes, 32 * (i % depth));
    }
  };
  fetch(begin);
  for (u32 round = begin; round < end; round += round_inputs) {
    u64 got[outputs][depth];
#pragma unroll
    for (int i = 0; i < outputs * depth; ++i) got[i / depth][i % depth] = ahead[i / depth][i % depth];
    if (round + round_inputs < end) fetch(round + round_inputs);

    u64 bits[depth][screened_arity] = {};
    const u32 first = round + place_in_round(0);
    span.arguments<Shape::arity>(list, first, 32, end, bits);
    const unsigned present = first >= end ? 0 : (1U << smaller<u32>((end - first + 31) / 32, depth)) - 1;
    unsigned left = 0;
#pragma unroll
    for (int o = 0; o < outputs; ++o) {
      const double lead = decoded(signature.args[0], bits[0][0], false);
      estimator.template around<double>(screen, screen.recipe, o, lead, [&](auto estimate_at, auto reach) {
#pragma unroll unrolled
        for (int d = 0; d < depth; ++d) {
          Operands<double> args{{}, bits[d]};
#pragma unroll
          for (int a = 0; a < Shape::arity; ++a) args.values[a] = decoded(signature.args[a], bits[d][a], false);
          Latitude latitude = Latitude::none;
          const bool held = (present >> d & 1) != 0 && reach.holds(args.values[0]);
          const double result = decoded(signature.results[o], got[o][d], true);
          if (!judge_quickly<Shape::wide, decltype(reach)::flat>(
                  rules[o], Shape::arity, args, estimate_at(args, latitude), result, held, tally, block)) {
            left |= 1U << d;
          }
        }
      });
    }
    leftovers[(round - begin) / round_inputs][threadIdx.x] = left & present;
    any_left |= left & present;
  }
  tally.flush(block);
  return any_left != 0;
}

inline void careful_pass(const JudgeLaunch* launch, BlockState& block, u32 begin, u32 end, const Leftovers& leftovers) {
  const GpuScreen screen = specialised(*launch);
  const Span& span = launch->spans[blockIdx.y];
  Estimator<Shape::wide> estimator;
#pragma unroll 1
  for (u32 round = begin; round < end; round += round_inputs) {
    const unsigned left = leftovers[(round - begin) / round_inputs][threadIdx.x];
#pragma unroll 1
    for (int d = 0; left >> d != 0; ++d) {
      if ((left >> d & 1) == 0) continue;
      const u32 n = round + place_in_round(d);
      u64 args[1][screened_arity] = {};
      span.arguments<Shape::arity>(launch->list, n, 0, end, args);
      InputSink sink{block, *launch, {{}, blockIdx.y, n, 0}};
#pragma unroll
      for (int o = 0; o < Shape::outputs; ++o) {
        sink.referral.got[o] = load(launch->results[o], screen.signature.results[o].bytes(), span.offset + n);
      }
      judge_carefully(screen, estimator, launch->bars, span, n, args[0], sink.referral.got, sink);
    }
  }
}

}  // namespace ulpscope

extern "C" __global__ void __launch_bounds__(ulpscope::block_threads, 2)
    ulpscope_judge(const ulpscope::JudgeLaunch* launch) {
  using namespace ulpscope;
  const Span& span = launch->spans[blockIdx.y];
  const u32 begin = blockIdx.x * block_inputs;
  if (begin >= span.count) return;
  const u32 end = smaller(begin + block_inputs, span.count);
  __shared__ BlockState block;
  const u32 thread = threadIdx.x;
  if (thread < counter_count) block.tally.counters[thread] = thread == judged_counter ? end - begin : 0;
  if (thread < kind_count) block.tally.kind_steps[thread] = 0;
  if (thread == 0) block.extremes = {};
  __syncthreads();

  __shared__ Leftovers leftovers;
  if (quick_pass(launch, block, begin, end, leftovers)) careful_pass(launch, block, begin, end, leftovers);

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
