#pragma once

// The vocabulary of errors. Device code includes this file, so it uses no standard header.

namespace ulpscope {

// Special faults, in the order in which they are tried.
enum class Kind : int {
  none,
  flushed,
  spurious_nan,
  missing_nan,
  wrong_value,
  spurious_inf,
  missing_inf,
  zero_sign,
  out_of_range
};
constexpr int kind_count = 9;

// A set of kinds, one bit each.
using Kinds = unsigned;
constexpr Kinds bit_of(Kind kind) { return 1U << static_cast<int>(kind); }

// Whether a result of this kind counts towards max_ulp and max_steps.
constexpr bool is_ordinary(Kind kind) { return kind == Kind::none || kind == Kind::out_of_range; }

// opencl_ulp is ulp, except that an exact value which is a power of two takes the smaller gap beside it.
enum class Metric : int { ulp, steps, absolute, relative, opencl_ulp };
constexpr int metric_count = 5;

enum class Rounding : int { nearest, up, down, zero };

constexpr unsigned long long unbounded_steps = ~0ULL;

// Errors are rounded upward, and a non-zero error under this many ulp is rounded up to it.
constexpr double ulp_resolution = 0x1p-64;

// Histogram bins by steps: 0, 1, 2, 3-4, 5-8, and so on; the last takes everything larger.
constexpr int histogram_bins = 24;

}  // namespace ulpscope
