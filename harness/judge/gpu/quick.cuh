#include "harness/judge/gpu/block.cuh"
#include "harness/judge/steady.hpp"

namespace ulpscope {

constexpr int unrolled = is_light ? depth : 1;

inline double decoded(const Format& format, u64 bits, bool is_result) {
  const int width = is_result ? Shape::result_width : Shape::arg_width;
  if (width == 64) return from_bits<double>(bits);
  if (width != 32) return is_result ? result_as_number(format, bits) : to_number(format, bits);
  const double value = __uint_as_float(static_cast<u32>(bits));
  // Conversion need not keep the sign of a NaN, which only a predicate can see.
  return Shape::result_width == 32 ? value : from_bits<double>((to_bits(value) & ~sign_mask) | bits >> 31 << 63);
}

inline void quick_pass(const JudgeLaunch* launch, BlockState& block, const Share& share) {
  const u32 begin = share.begin;
  const u32 end = share.end;
  constexpr int outputs = Shape::outputs;
  const GpuScreen screen = specialised(*launch);
  const Signature& signature = screen.signature;
  const Span& span = launch->spans[blockIdx.y];
  const u32 offset = span.offset;
  const u64* list = launch->list;
  const void* results[max_outputs] = {launch->results[0], launch->results[1]};
  const QuickRules rules[max_outputs] = {{screen, span, 0}, {screen, span, outputs - 1}};
  Estimator<Shape::wide> estimator;
  QuickTally<double> tally;
  u32 left_count = 0;

  // The next round's results are fetched ahead, to keep the memory busy.
  u64 ahead[outputs][depth];
  const auto fetch = [&](u32 round) {
#pragma unroll
    for (int o = 0; o < outputs; ++o) {
      const int bytes = signature.results[o].bytes();
      const u32 first = round + place_in_round(0);
      const char* from = static_cast<const char*>(results[o]) + static_cast<u64>(offset + first) * bytes;
      // Testing each load would cost a fifth of the time.
      if (round + round_inputs <= end) {
#pragma unroll
        for (int d = 0; d < depth; ++d) ahead[o][d] = load(from, bytes, 32 * d);
      } else {
#pragma unroll
        for (int d = 0; d < depth; ++d) ahead[o][d] = first + 32 * d < end ? load(from, bytes, 32 * d) : 0;
      }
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
        constexpr bool curved = decltype(reach)::expect == Expect::curved && outputs == 1;
        if constexpr (curved) {
          const auto argument = [&](int d) { return decoded(signature.args[0], bits[d][0], false); };
          const auto at = [&](int d) {
            Latitude latitude = Latitude::none;
            return Judged<double>{estimate_at({{argument(d)}}, latitude),
                                  decoded(signature.results[0], got[0][d], true)};
          };
          if (present + 1 == 1U << depth && reach.holds(argument(depth - 1)) &&
              judge_steadily<Shape::wide, depth>(rules[0], lead, at, tally))
            return;
        }
#pragma unroll unrolled
        for (int d = 0; d < depth; ++d) {
          Operands<double> args{{}, bits[d]};
#pragma unroll
          for (int a = 0; a < Shape::arity; ++a) args.values[a] = decoded(signature.args[a], bits[d][a], false);
          Latitude latitude = Latitude::none;
          const bool held = (present >> d & 1) != 0 && reach.holds(args.values[0]);
          const double result = decoded(signature.results[o], got[o][d], true);
          if (!judge_quickly<Shape::wide, decltype(reach)::expect>(
                  rules[o], Shape::arity, args, estimate_at(args, latitude), result, held, tally, block)) {
            left |= 1U << d;
          }
        }
      });
    }
    share.left_in(round) = left & present;
    for (left &= present; left != 0; left &= left - 1) ++left_count;
  }
  tally.flush(block);
  if (left_count != 0) block.raise(block.has_leftovers, 1U);
  if (threadIdx.x == 0) block.add(judged_counter, end - begin);
  block.add(left_counter, left_count);
}

}  // namespace ulpscope

extern "C" __global__ void __launch_bounds__(ulpscope::block_threads, 2)
    ulpscope_judge(const ulpscope::JudgeLaunch* launch) {
  __shared__ ulpscope::BlockState block;
  const ulpscope::Share share(*launch);
  if (share.begin >= share.end) return;
  ulpscope::tally_block(launch, block, [&] { ulpscope::quick_pass(launch, block, share); });
  if (threadIdx.x == 0) *share.leftovers = block.has_leftovers;
}
