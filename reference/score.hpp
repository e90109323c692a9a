#pragma once

// How a result is scored once its correctly rounded value is known. MPFR's verdicts and the screen's share these
// rules. Device code includes this file, so it uses no standard header.

#include "reference/format.hpp"

namespace ulpscope {

#ifdef __CUDACC_RTC__
#define ULPSCOPE_INFINITY __longlong_as_double(0x7ff0000000000000LL)
#else
#define ULPSCOPE_INFINITY __builtin_inf()
#endif

// Other answers that C or IEEE 754 allow beside the exact one.
enum class Latitude : int { none, any, either_sign, or_nan, low_three_bits };

template <class W>
constexpr bool is_allowed(Latitude latitude, const Format& format, W got, W rounded) {
  switch (latitude) {
    case Latitude::none: return false;
    case Latitude::any: return true;
    case Latitude::either_sign: return format.magnitude(got) == format.magnitude(rounded) && !format.is_nan(got);
    case Latitude::or_nan: return format.is_nan(got);
    case Latitude::low_three_bits: break;
  }
  const i64 a = format.to_integer(static_cast<u64>(got));
  const i64 b = format.to_integer(static_cast<u64>(rounded));
  // remquo's quotient: b has the quotient's sign, and is 0 only if the whole quotient is.
  return (a - b) % 8 == 0 && (a == 0 || b == 0 || (a < 0) == (b < 0));
}

template <class W>
struct Rounded {
  W bits = 0;
  bool overflowed = false;
  bool subnormal = false;  // the exact value is under the least normal number
  bool infinite = false;   // the exact value is
};

// Whether a directed rounding moves a value of this sign away from zero.
constexpr bool rounds_away(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

// `size` is a value's magnitude bits after rounding with no upper limit on the exponent.
template <class W>
constexpr Rounded<W> fit_to_range(const Format& format, Rounding rounding, bool negative, W size, bool infinite) {
  const W largest = format.max_finite<W>();
  if (size <= largest) return {format.with_sign(size, negative), false, false, false};
  const bool escapes = infinite || rounding == Rounding::nearest || rounds_away(rounding, negative);
  if (format.saturates || !escapes) return {format.with_sign(largest, negative), true, false, infinite};
  if (format.specials != Format::ieee) return {format.quiet_nan<W>(), true, false, infinite};
  return {format.with_sign(largest + 1, negative), true, false, infinite};
}

template <class W>
constexpr bool same_value(const Format& format, W a, W b) {
  return a == b || (format.is_nan(a) && format.is_nan(b));
}

template <class W>
constexpr bool is_misrounded(const Format& format, W got, W rounded) {
  return !same_value(format, got, rounded) && !(format.is_zero(got) && format.is_zero(rounded));
}

// The function's range as bit patterns, its ends rounded outward.
template <class W>
struct Range {
  W low = 0;
  W high = 0;
  bool bounded = false;
};

template <class W>
constexpr bool is_less(const Format& format, W a, W b) {
  if (format.is_negative(a) == format.is_negative(b)) return format.is_negative(a) ? a > b : a < b;
  return format.is_negative(a) && (format.magnitude(a) | format.magnitude(b)) != 0;
}

struct Score {
  Kind kind = Kind::none;
  bool misrounded = false;
  bool power_of_two = false;  // the exact value is, or for the screen may be, a power of two
  u64 steps = 0;
  double ulp = 0;  // the screen gives upper bounds for these three
  double absolute = 0;
  double relative = 0;
  float low = 1;  // the signed errors of the ordinary outputs, for plots
  float high = -1;
};

template <class W>
constexpr bool is_zero_for_subnormal(const Format& format, W got, const Rounded<W>& rounded) {
  return format.is_zero(got) && rounded.subnormal;
}

// Sets the kind and steps, and returns whether the error is the distance to the exact value, which the caller then
// fills in. `read_as_zero` says that the result is the one for the arguments with their subnormals flushed.
template <class W>
constexpr bool classify(const Format& format, const Range<W>& range, W got, const Rounded<W>& rounded,
                        bool read_as_zero, Score& score) {
  const W right = rounded.bits;
  if (same_value(format, got, right)) {
    score.low = score.high = 0;
    return format.is_real() && !format.is_nan(got) && !rounded.overflowed;
  }
  score.misrounded = is_misrounded(format, got, right);
  const bool has_nan = format.is_nan(got) || format.is_nan(right);
  const bool has_inf = format.is_inf(got) || format.is_inf(right);
  const bool opposite = format.is_negative(got) != format.is_negative(right);
  if (!score.misrounded && !read_as_zero) {
    score.kind = Kind::zero_sign;
  } else if (read_as_zero || is_zero_for_subnormal(format, got, rounded)) {
    score.kind = Kind::flushed;
  } else if (has_nan) {
    score.kind = format.is_nan(got) ? Kind::spurious_nan : Kind::missing_nan;
  } else if (!format.is_real() || (format.is_inf(got) && opposite)) {
    score.kind = Kind::wrong_value;
  } else if (has_inf) {
    score.kind = format.is_inf(got) ? Kind::spurious_inf : Kind::missing_inf;
  } else if (range.bounded && (is_less(format, got, range.low) || is_less(format, range.high, got))) {
    score.kind = Kind::out_of_range;
  }

  if (has_nan || rounded.infinite || !format.is_real() || score.kind == Kind::wrong_value ||
      score.kind == Kind::zero_sign || (has_inf && score.kind == Kind::flushed)) {
    score.steps = score.misrounded ? unbounded_steps : 0;
    score.ulp = score.absolute = score.relative = ULPSCOPE_INFINITY;
    return false;
  }
  const W a = format.magnitude(got);
  const W b = format.magnitude(right);
  const W steps = opposite ? a + b : a > b ? a - b : b - a;
  score.steps = steps < unbounded_steps ? static_cast<u64>(steps) : unbounded_steps - 1;
  return true;
}

template <class T>
constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

// An input with two outputs takes the first kind that either has, and the larger error of that kind.
constexpr Score combine(const Score& a, const Score& b) {
  const bool b_leads = b.kind != Kind::none && (a.kind == Kind::none || b.kind < a.kind);
  Score both = b_leads ? b : a;
  const Score& other = b_leads ? a : b;
  if (other.kind == both.kind || is_ordinary(both.kind)) {
    both.power_of_two = other.ulp > both.ulp ? other.power_of_two : both.power_of_two;
    both.steps = larger(a.steps, b.steps);
    both.ulp = larger(a.ulp, b.ulp);
    both.absolute = larger(a.absolute, b.absolute);
    both.relative = larger(a.relative, b.relative);
  }
  both.misrounded = a.misrounded || b.misrounded;
  if (other.low <= other.high) {
    const bool empty = both.low > both.high;
    both.low = empty ? other.low : smaller(a.low, b.low);
    both.high = empty ? other.high : larger(a.high, b.high);
  }
  return both;
}

// A result's own error, by which a limit judges it.
constexpr double own_error(Metric metric, const Score& score) {
  if (score.kind == Kind::zero_sign || score.kind == Kind::out_of_range || score.steps == unbounded_steps) {
    return ULPSCOPE_INFINITY;
  }
  switch (metric) {
    case Metric::steps: return static_cast<double>(score.steps);
    case Metric::absolute: return score.absolute;
    case Metric::relative: return score.relative;
    case Metric::opencl_ulp: return score.power_of_two ? 2 * score.ulp : score.ulp;
    case Metric::ulp: break;
  }
  return score.ulp;
}

// Over 1 if the result breaks the bound. It never rises as the bound rises.
constexpr double limit_ratio(Metric metric, const Score& score, double bound) {
  const double error = own_error(metric, score);
  if (error == 0 || bound == ULPSCOPE_INFINITY) return 0;
  const double ratio = bound > 0 ? error / bound : ULPSCOPE_INFINITY;
  const bool must_round_correctly = (metric == Metric::ulp || metric == Metric::opencl_ulp) && bound <= 0.5;
  return error > bound || (must_round_correctly && score.misrounded) ? larger(ratio, 1 + 0x1p-52) : ratio;
}

}  // namespace ulpscope
