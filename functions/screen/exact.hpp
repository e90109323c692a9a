#pragma once

// Operations whose results are often exact or exactly halfway, done in error-free arithmetic, one input at a time.

#include "functions/screen/binary.hpp"

namespace ulpscope {

using Pair = Number<double, true>;

// A value of any format up to binary64. An integer that no double holds is rounded.
inline double to_number(const Format& format, u64 bits) {
  if (!format.is_real()) return static_cast<double>(format.to_integer(bits));
  const u64 sign = format.is_negative(bits) ? sign_mask : 0;
  const u64 nan = sign | 0x7ff8ULL << 48;
  if (format.width == 64) return from_bits<double>(format.is_nan(bits) ? nan : bits);
  const auto word = static_cast<u32>(bits);
  // With its fields in a double's places, a number is right but for the exponent's bias, even if it is subnormal.
  const u64 moved = sign | static_cast<u64>(format.magnitude(word)) << (53 - format.precision);
  const u64 number = to_bits(from_bits<double>(moved) * power_of_two<double>(1022 + format.emin));
  return from_bits<double>(format.is_nan(word) ? nan : format.is_inf(word) ? sign | exponent_mask : number);
}

// Far enough from both ends of the doubles that a result and its rounding errors need no scaling.
inline bool is_moderate(double x) { return static_cast<u32>(to_bits(x) >> 52 & 0x7ff) - (1023 - 700) < 1700; }

// Whether the arguments are no wider than floats. Doubles then hold their products exactly, and need no scaling.
constexpr bool is_tame(const Signature& signature) {
  return signature.has_narrow_args() && signature.args[0].is_real();
}

// An exact double, scaled as an Estimate must be for its ulp to be in range.
inline Estimate<double> exact_value(double value, bool tame) {
  if (tame || is_moderate(value) || value == 0 || !is_finite(value)) return exactly(value);
  const double unscale = power_of_two(-clamped(split(value).exponent, -max_scale, max_scale));
  return {value * unscale, 0, 0, unscale, true};
}

// sum * 2^exponent, for a sum within a few hundred binades of 1.
inline Estimate<double> scaled_sum(Pair sum, double error, double exponent) {
  const double size = exponent + split(sum.hi).exponent;
  if (size > 1025) return overflowing(sum.hi, size + 2);
  if (size < -1200) return vanishing(sum.hi, true);
  Estimate<double> estimate = times_power_of_two(sum, error, exponent);
  estimate.flat = sum.lo == 0 && error == 0;
  return estimate;
}

inline Estimate<double> unscaled(Pair sum, double error) {
  return {sum.hi, sum.lo, error, 1, sum.lo == 0 && error == 0};
}

// A moderate sum, whose lesser parts may be too small to be counted in its ulp.
inline Estimate<double> moderate_sum(Pair sum, double error) {
  const double least = size_of(sum.hi) * negligible_remainder;
  if (size_of(sum.lo) < least) return {sum.hi, sum.lo == 0 ? 0 : flipped(least, sum.lo), 0, 1, true};
  return {sum.hi, sum.lo, error == 0 ? 0 : at_least(error, least * 0x1p-100), 1, false};
}

inline double zero_sum(double a, double b, Rounding rounding) { return rounding == Rounding::down ? -(-a - b) : a + b; }

inline double signed_mantissa(double x) { return flipped(split(x).mantissa, x); }

// product + addend, of sizes that need no scaling.
inline Estimate<double> sum_of_three(Pair product, double addend) {
  const Pair head = exact_sum(addend, product.hi);
  const Pair tail = exact_sum(head.lo, product.lo);
  const Pair sum = exact_sum(head.hi, tail.hi);
  const Pair rest = exact_sum(sum.lo, tail.lo);
  return unscaled({sum.hi, rest.hi}, size_of(rest.lo));
}

// x * y + z, or x + z where `plain` says that y is 1.
inline Estimate<double> estimate_fma(double x, double y, double z, bool plain, bool tame, Rounding rounding) {
  if (tame) {
    const Pair sum = exact_sum(x * y, z);
    return unscaled({sum.hi == 0 ? zero_sum(x * y, z, rounding) : sum.hi, is_finite(sum.hi) ? sum.lo : 0}, 0);
  }
  if (plain || is_moderate(x * y)) {
    const Estimate<double> sum = plain ? unscaled(exact_sum(x, z), 0) : sum_of_three(exact_product(x, y), z);
    if (is_moderate(sum.hi)) return moderate_sum({sum.hi, sum.lo}, sum.error);
  }
  if (!is_finite(x) || !is_finite(y)) return exactly(x * y + z);
  if (!is_finite(z)) return exactly(z);
  if (x == 0 || y == 0) return exact_value(zero_sum(x * y, z, rounding), false);
  const double product_exponent = split(x).exponent + split(y).exponent;
  const Split<double> addend = split_any(z);
  const double exponent = at_least(product_exponent, addend.exponent);
  const Pair product = exact_product(relative_to({signed_mantissa(x), product_exponent}, exponent), signed_mantissa(y));
  const Estimate<double> sum = sum_of_three(product, flipped(relative_to(addend, exponent), z));
  if (sum.hi == 0) return exactly(zero_sum(1, -1, rounding));
  return scaled_sum({sum.hi, sum.lo}, sum.error, exponent);
}

inline Estimate<double> estimate_product(double x, double y, bool tame) {
  if (tame) return exactly(x * y);
  if (is_moderate(x * y)) return unscaled(exact_product(x, y), 0);
  if (x == 0 || y == 0 || !is_finite(x) || !is_finite(y)) return exactly(x * y);
  return scaled_sum(exact_product(signed_mantissa(x), signed_mantissa(y)), 0, split(x).exponent + split(y).exponent);
}

inline Estimate<double> estimate_quotient(double x, double y, bool tame) {
  const bool moderate =
      tame || (is_moderate(x) && is_moderate(y) && is_moderate(binade_of(x) * inverse_of(binade_of(y))));
  if ((tame || !moderate) && (x == 0 || y == 0 || !is_finite(x) || !is_finite(y))) return exactly(x / y);
  const double a = moderate ? x : signed_mantissa(x);
  const double b = moderate ? y : signed_mantissa(y);
  const double inverse = 1 / b;
  const double quotient = fused(fused(-a * inverse, b, a), inverse, a * inverse);
  const double rest = fused(-quotient, b, a) * inverse;
  const double error = size_of(rest) * 0x1p-51;
  return moderate ? unscaled({quotient, rest}, error)
                  : scaled_sum({quotient, rest}, error, split(x).exponent - split(y).exponent);
}

// fmod, remainder, or (output 1) remquo's quotient, by long division 50 bits at a time.
inline Estimate<double> estimate_remainder(double x, double y, bool to_nearest, int output, bool tame,
                                           Latitude& latitude) {
  if (!is_finite(x) || y != y || y == 0) {
    if (output == 1) latitude = Latitude::any;
    return exactly(output == 1 ? 0 : not_a_number<double>());
  }
  if (output == 1) latitude = Latitude::low_three_bits;
  int shift = x == 0 || !is_finite(y) ? -2 : static_cast<int>(split(x).exponent - split(y).exponent);
  if (shift < -1) return exact_value(output == 1 ? 0 : x, tame);
  const double divisor = split(y).mantissa;
  const double inverse = 1 / divisor;
  double rest = split(x).mantissa;
  i64 quotient = 0;  // modulo 8
  const bool large = shift > 4;
  do {
    const int step = smaller(shift, 50);
    rest *= power_of_two<double>(step);
    const double digit = nearest(rest * inverse);
    rest = fused(-digit, divisor, rest);
    quotient = (step > 2 ? 0 : quotient * (1 << larger(step, 0))) + static_cast<i64>(digit);
    shift -= step;
  } while (shift > 0);
  const bool halfway = 2 * size_of(rest) == divisor;
  if (to_nearest ? 2 * size_of(rest) > divisor || (halfway && (quotient & 1) != 0) : rest < 0) {
    quotient += rest < 0 ? -1 : 1;
    rest -= flipped(divisor, rest);
  }
  if (output == 1) {
    const i64 low_bits = (quotient & 7) == 0 && (large || quotient != 0) ? 8 : quotient & 7;
    return exactly(flipped(flipped(static_cast<double>(low_bits), x), y) + 0.0);
  }
  if (rest == 0) return exactly(flipped(0.0, x));
  return tame ? exactly(flipped(rest, x) * binade_of(y)) : scaled_sum({flipped(rest, x)}, 0, split(y).exponent);
}

inline double to_whole(double x, Rounding rounding) {
  const double near = nearest(x);
  if (rounding == Rounding::nearest || near == x) return near;
  const bool away = rounds_away(rounding, x < 0);
  const double size = size_of(near);
  return flipped(size + (away ? double(size < size_of(x)) : -double(size > size_of(x))), x);
}

// A whole number as the result, which may be of an integer format that it does not fit.
inline double whole_result(const Format& format, double whole, Latitude& latitude) {
  if (format.is_real()) return whole;
  const bool is_signed = format.category == Format::signed_integer;
  const double limit = power_of_two<double>(format.width - int(is_signed));
  if (whole < limit && whole >= (is_signed ? -limit : 0)) return whole + 0.0;
  latitude = Latitude::any;
  return 0;
}

inline bool has_signalling(const Signature& signature, const u64* bits) {
  bool found = false;
  ULPSCOPE_UNROLL_ON_GPU
  for (int a = 0; a < screened_arity; ++a)
    found = found || (bits != nullptr && a < signature.arity && signature.args[a].is_signalling(bits[a]));
  return found;
}

inline double extreme_of(const Signature& signature, const u64* bits, double x, double y, bool maximum,
                         Latitude& latitude) {
  if (has_signalling(signature, bits)) latitude = Latitude::or_nan;
  if (x != x || y != y) return x != x ? y : x;
  if (x == 0 && y == 0 && has_sign_bit(x) != has_sign_bit(y)) {
    latitude = Latitude::either_sign;
    return maximum ? 0.0 : -0.0;
  }
  return (x < y) == maximum ? y : x;
}

inline double next_toward(const Format& format, u64 bits, double x, double y) {
  if (x != x || y != y) return not_a_number<double>();
  if (x == y) return y;
  if (x == 0) return flipped(to_number(format, 1), y);
  return to_number(format, (x < y) == (x > 0) ? bits + 1 : bits - 1);
}

inline Estimate<double> estimate_cast(const Signature& signature, u64 bits, double x, Latitude& latitude) {
  if (!signature.results[0].is_real())
    return exactly(whole_result(signature.results[0], to_whole(x, Rounding::zero), latitude));
  if (signature.args[0].is_real()) return exact_value(x, is_tame(signature));
  if (signature.args[0].width <= 32) return exactly(x);
  const i64 whole = signature.args[0].to_integer(bits);
  const Pair sum = exact_sum(static_cast<double>(whole & ~0xffffLL), static_cast<double>(whole & 0xffff));
  return unscaled(sum, 0);
}

// Whether an operation looks at its arguments' bits as well as their values.
constexpr bool needs_bits(Variant variant) {
  return variant == Variant::fmax || variant == Variant::fmin || variant == Variant::copysign ||
         variant == Variant::nextafter || variant == Variant::cast;
}

inline Estimate<double> estimate_exact(const Screen<true>& screen, const u64* bits, const double* args, int output,
                                       Latitude& latitude) {
  const Signature& signature = screen.signature;
  const Format& format = signature.results[0];
  const double x = args[0];
  const double y = args[1];
  const bool tame = is_tame(signature);
  const auto whole = [&](double number) { return exact_value(whole_result(format, number, latitude), tame); };
  switch (screen.variant) {
    case Variant::fdim:
      if (x <= y) return exactly(0.0);
      [[fallthrough]];
    case Variant::add:
    case Variant::sub:
    case Variant::fma: {
      const bool fma = screen.variant == Variant::fma;
      return estimate_fma(x, fma ? y : 1,
                          fma                              ? args[2]
                          : screen.variant == Variant::add ? y
                                                           : -y,
                          !fma, tame, screen.rounding);
    }
    case Variant::mul: return estimate_product(x, y, tame);
    case Variant::div: return estimate_quotient(x, y, tame);
    case Variant::fmax:
    case Variant::fmin:
      return exact_value(extreme_of(signature, bits, x, y, screen.variant == Variant::fmax, latitude), tame);
    case Variant::fmod:
    case Variant::remainder:
    case Variant::remquo: return estimate_remainder(x, y, screen.variant != Variant::fmod, output, tame, latitude);
    case Variant::copysign:
      return exact_value(flipped(size_of(x), signature.args[1].is_negative(bits[1]) ? -1.0 : 1.0), tame);
    case Variant::nextafter: return exact_value(next_toward(format, bits[0], x, y), tame);
    case Variant::ldexp:
      if (tame && size_of(y) < 300) return exactly(x * power_of_two(y));
      return x == 0 || !is_finite(x) ? exactly(x) : scaled_sum({signed_mantissa(x)}, 0, split(x).exponent + y);
    case Variant::floor: return whole(to_whole(x, Rounding::down));
    case Variant::ceil: return whole(to_whole(x, Rounding::up));
    case Variant::trunc: return whole(to_whole(x, Rounding::zero));
    case Variant::rint: return whole(to_whole(x, screen.rounding));
    case Variant::round: {
      const double head = to_whole(x, Rounding::zero);
      return whole(size_of(x - head) >= 0.5 ? head + flipped(1.0, x) : head);
    }
    case Variant::modf: {
      const double head = to_whole(x, Rounding::zero);
      return exact_value(output == 1 ? head : flipped(x == head ? 0.0 : size_of(x - head), x), tame);
    }
    case Variant::cast: return estimate_cast(signature, bits[0], x, latitude);
    case Variant::eq: return exactly<double>(x == y);
    case Variant::ne: return exactly<double>(x != y);
    case Variant::lt: return exactly<double>(x < y);
    case Variant::le: return exactly<double>(x <= y);
    case Variant::gt: return exactly<double>(x > y);
    case Variant::ge: return exactly<double>(x >= y);
    case Variant::lessgreater: return exactly<double>(x < y || x > y);
    case Variant::unordered: return exactly<double>(x != x || y != y);
    default: return unknown<double>();
  }
}

}  // namespace ulpscope
