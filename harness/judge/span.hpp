#pragma once

// How inputs follow from their index. GPU subjects include this file, and it uses integers alone, so no floating-point
// flag can reach it.

#ifndef ULPSCOPE_DEVICE
#define ULPSCOPE_DEVICE
#endif

namespace ulpscope {

using u32 = unsigned;
using u64 = unsigned long long;

// One argument of the j-th input of a box, as a bit pattern: first + digit * stride + a quasi-random number under
// jitter, where the digit is a field of j.
template <class W>
struct Axis {
  W first = 0;
  W stride = 0;
  W jitter = 0;
  u64 mask = 0;
  int shift = 0;
};

ULPSCOPE_DEVICE inline u64 high_product(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

// Multiples of these fractions of 2^64, one for each argument, fill a line, square or cube more evenly than random
// numbers do, and the next costs one addition. They are 1 / phi and the roots of 2, 3 and 7, less their whole parts.
ULPSCOPE_DEVICE inline u64 irrational(int argument) {
  return argument == 0   ? 0x9e3779b97f4a7c15ULL
         : argument == 1 ? 0x6a09e667f3bcc909ULL
         : argument == 2 ? 0xbb67ae8584caa73bULL
                         : 0xa54ff53a5f1d36f1ULL;
}

// `stream` is the input's index plus a number made from the seed.
template <class W>
ULPSCOPE_DEVICE inline W axis_value(const Axis<W>& axis, u64 j, u64 stream, int argument) {
  const u64 fraction = stream * irrational(argument);
  W value =
      axis.first + (j >> axis.shift & axis.mask) * axis.stride + high_product(fraction, static_cast<u64>(axis.jitter));
  if constexpr (sizeof(W) > sizeof(u64)) value += (axis.jitter >> 64) * fraction;
  return value;
}

// axis_value for evenly spaced inputs of an axis whose digit is j itself or nothing.
struct Walk {
  u64 value;
  u64 value_step;
  u64 fraction;
  u64 fraction_step;
  u64 jitter;

  ULPSCOPE_DEVICE u64 next() {
    const u64 here = value + high_product(fraction, jitter);
    value += value_step;
    fraction += fraction_step;
    return here;
  }
};

// Part of a box or of a list. Its n-th input is the box's (begin + n * step)-th.
struct Span {
  enum Source : int { box, even, consecutive, list };  // even and consecutive are boxes that a Walk serves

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
  // Nor does it apply where the second argument's bits are outside these.
  u64 windows[4][2] = {};

  ULPSCOPE_DEVICE u64 argument(const u64* values, int arity, int which, u32 n) const {
    const u64 distance = static_cast<u64>(n) * step;
    if (source == list) return values[(begin + n) * arity + which];
    return axis_value(axes[which], begin + distance, stream + distance, which);
  }

  // One argument of inputs n, n + gap, and so on.
  ULPSCOPE_DEVICE Walk walk(int which, u32 n, u32 gap) const {
    const Axis<u64>& axis = axes[which];
    const u64 distance = static_cast<u64>(n) * step;
    const u64 leap = static_cast<u64>(gap) * step;
    return {axis.first + (begin + distance) * axis.stride, leap * axis.stride, (stream + distance) * irrational(which),
            leap * irrational(which), axis.jitter};
  }
};

// A GPU block takes this many inputs of one span, neighbouring threads taking neighbouring inputs.
constexpr u32 block_threads = 256;
constexpr u32 block_inputs = 1U << 16;

}  // namespace ulpscope
