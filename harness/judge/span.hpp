#pragma once

// How inputs follow from their index. GPU subjects include this file and nothing else of ours, and it uses integers
// alone, so no floating-point flag can reach it.

#ifndef ULPSCOPE_DEVICE
#define ULPSCOPE_DEVICE
#endif

namespace ulpscope {

using u32 = unsigned;
using u64 = unsigned long long;

// One argument of the j-th input of a box, as a bit pattern: first + digit * stride + a random number under jitter,
// where the digit is a field of j.
template <class W>
struct Axis {
  W first = 0;
  W stride = 0;
  W jitter = 0;
  u64 mask = 0;
  int shift = 0;
};

ULPSCOPE_DEVICE inline u64 scramble(u64 x) {
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  return x ^ x >> 32;
}

ULPSCOPE_DEVICE inline u64 high_product(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

// `stream` is the input's index plus a number made from the seed.
template <class W>
ULPSCOPE_DEVICE inline W axis_value(const Axis<W>& axis, u64 j, u64 stream, int argument) {
  W value = axis.first + (j >> axis.shift & axis.mask) * axis.stride;
  if (axis.jitter > 1) {
    const u64 random = scramble(stream + 0x9e3779b97f4a7c15ULL * static_cast<u64>(argument));
    value += high_product(random, static_cast<u64>(axis.jitter));
    if constexpr (sizeof(W) > sizeof(u64)) value += (axis.jitter >> 64) * random;
  }
  return value;
}

// Part of a box or of a list. Its n-th input is the box's (begin + n * step)-th.
struct Span {
  enum Source : int { box, consecutive, list };

  Axis<u64> axes[4];
  u64 begin = 0;
  u64 index = 0;  // of the first input, in the whole input set
  u64 stream = 0;
  u32 count = 0;
  u32 step = 1;
  u32 offset = 0;  // of its results in the batch
  Source source = box;

  // An error under all of these is no record, so it need only be counted.
  double ulp_below = 0;
  double steps_below = 0;
  double absolute_below = 0;
  // For each probe, its least bound here: infinite where the probe does not apply.
  double floors[4] = {};

  ULPSCOPE_DEVICE u64 argument(const u64* values, int arity, int which, u32 n) const {
    const u64 distance = static_cast<u64>(n) * step;
    if (source == consecutive) return axes[0].first + begin + distance;
    if (source == list) return values[(begin + n) * arity + which];
    return axis_value(axes[which], begin + distance, stream + distance, which);
  }

  // The arguments of inputs n, n + gap, and so on. Those from `end` on are of no use, but safe to ask for.
  template <int arity, int depth, int room>
  ULPSCOPE_DEVICE void arguments(const u64* values, u32 n, u32 gap, u32 end, u64 (&args)[depth][room]) const {
    if (arity == 1 && source == consecutive) {
      for (int d = 0; d < depth; ++d) args[d][0] = argument(values, 1, 0, n) + static_cast<u64>(gap) * step * d;
    } else if (source == list) {
      for (int i = 0; i < depth * arity; ++i) {
        args[i / arity][i % arity] =
            values[(begin + (n + gap * (i / arity) < end ? n + gap * (i / arity) : 0)) * arity + i % arity];
      }
    } else {
      for (int i = 0; i < depth * arity; ++i) {
        const u64 distance = static_cast<u64>(n + gap * (i / arity)) * step;
        args[i / arity][i % arity] = axis_value(axes[i % arity], begin + distance, stream + distance, i % arity);
      }
    }
  }
};

// A GPU block takes this many inputs of one span, neighbouring threads taking neighbouring inputs.
constexpr u32 block_threads = 256;
constexpr u32 block_inputs = 1U << 16;
// The judge may read this far past the last result.
constexpr u32 overrun_bytes = 1U << 14;

}  // namespace ulpscope
