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

// Out of line, to keep its registers out of the quick loop.
__attribute__((noinline)) inline void judge_one(const JudgeLaunch* launch, BlockState* block, u32 n, u64 first,
                                                u64 second) {
  const GpuScreen screen = specialised(*launch);
  const Span& span = launch->spans[blockIdx.y];
  u64 args[screened_arity] = {};
#pragma unroll
  for (int a = 0; a < Shape::arity; ++a) args[a] = span.argument(launch->list, Shape::arity, a, n);
  const u64 got[max_outputs] = {first, second};
  InputSink sink{*block, *launch, {{first, second}, blockIdx.y, n, 0}};
  Estimator<Shape::wide> estimator;
  judge_carefully(screen, estimator, launch->bars, span, n, args, got, sink);
}

// `source` is the span's, as a constant for the common cases.
template <Span::Source source>
inline void judge_block(const JudgeLaunch* launch, BlockState& block, u32 begin, u32 end) {
  constexpr int depth = 4;  // results fetched ahead, to keep the memory busy
  constexpr int outputs = Shape::outputs;
  const GpuScreen screen = specialised(*launch);
  const Signature& signature = screen.signature;
  Span span = launch->spans[blockIdx.y];
  if (source == Span::consecutive) span.source = source;
  const u64* list = launch->list;
  const void* results[max_outputs] = {launch->results[0], launch->results[1]};
  const QuickRules rules[max_outputs] = {{screen, span, 0}, {screen, span, outputs - 1}};
  Estimator<Shape::wide> estimator;
  QuickTally<double> tally;

  u64 ahead[depth][outputs];
  const auto fetch = [&](u32 from) {
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      const u32 at = span.offset + smaller(from + d * block_threads, end - 1);
#pragma unroll
      for (int o = 0; o < outputs; ++o) ahead[d][o] = load(results[o], signature.results[o].bytes(), at);
    }
  };
  u32 n = begin + threadIdx.x;
  fetch(n);
  while (n < end) {
    u64 got[depth][outputs];
#pragma unroll
    for (int i = 0; i < depth * outputs; ++i) got[i / outputs][i % outputs] = ahead[i / outputs][i % outputs];
    fetch(n + depth * block_threads);
    constexpr int unrolled = Shape::arg_width == 32 && static_cast<Recipe>(Shape::recipe) == Recipe::table ? depth : 1;
#pragma unroll unrolled
    for (int d = 0; d < depth; ++d, n += block_threads) {
      if (n >= end) break;
      u64 bits[screened_arity] = {};
      Operands<double> args{{}, 0, bits};
#pragma unroll
      for (int a = 0; a < Shape::arity; ++a) {
        bits[a] = span.argument(list, Shape::arity, a, n);
        args.values[a] = decoded(signature.args[a], bits[a], false);
      }
      args.lead = args.values[0];
      bool done = true;
#pragma unroll
      for (int o = 0; o < outputs; ++o) {
        bool held = true;
        Latitude latitude = Latitude::none;
        const Estimate<double> estimate = estimator(screen, screen.recipe, args, o, held, latitude);
        const double result = decoded(signature.results[o], got[0][o], true);
        done &= judge_quickly<Shape::wide>(rules[o], Shape::arity, args, estimate, result, held, tally, block);
      }
      if (!done) judge_one(launch, &block, n, got[0][0], outputs == 2 ? got[0][outputs - 1] : 0);
#pragma unroll
      for (int i = outputs; i < depth * outputs; ++i) got[i / outputs - 1][i % outputs] = got[i / outputs][i % outputs];
    }
  }
  tally.flush(block);
}

}  // namespace ulpscope

extern "C" __global__ void __launch_bounds__(ulpscope::block_threads, Shape::wide ? 2 : 3)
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

  if (Shape::arity == 1 && Shape::arg_width == 32 && span.source == Span::consecutive) {
    judge_block<Span::consecutive>(launch, block, begin, end);
  } else {
    judge_block<Span::box>(launch, block, begin, end);
  }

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
