#pragma once

// The recipe for operations whose exact results doubles can give: operators, roundings, casts and comparisons.

#include "functions/screen/arithmetic.hpp"

namespace ulpscope {

// Of a format of up to 32 bits. It has no branches, so that a loop of it is vectorised.
inline double real_to_number(const Format& format, u32 bits) {
  const u32 size = format.magnitude(bits);
  const u32 largest = format.max_finite<u32>();
  const u64 sign = static_cast<u64>(bits & format.sign_bit<u32>()) << (64 - format.width);
  // With its fields in a double's places, a number is right but for the exponent's bias, even if it is subnormal.
  const u64 number = to_bits(from_bits<double>(static_cast<u64>(size) << (53 - format.precision)) *
                             power_of_two<double>(1022 + format.emin));
  const bool is_nan = (size > largest + u32{format.specials == Format::ieee}) | (bits == format.quiet_nan<u32>());
  const u32 special = (size > largest ? 0x7ff00000 : 0) | (is_nan ? 0x7ff80000 : 0);
  return from_bits<double>(sign | number | static_cast<u64>(special) << 32);
}

// A value of any format up to binary64. An integer that no double holds is rounded.
inline double to_number(const Format& format, u64 bits) {
  if (!format.is_real()) return static_cast<double>(format.to_integer(bits));
  if (format.width <= 32) return real_to_number(format, static_cast<u32>(bits));
  return from_bits<double>(format.is_nan(bits) ? (bits & sign_mask) | 0x7ff8ULL << 48 : bits);
}

constexpr bool is_tame(const Signature& signature) {
  return signature.has_narrow_args() && signature.args[0].is_real();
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
  return tame ? exactly(flipped(rest, x) * binade_of(y)) : scaled_sum<double>({flipped(rest, x)}, 0, split(y).exponent);
}

template <class V>
inline V to_whole(V x, Rounding rounding) {
  const V size = size_of(nearest(x));
  if (rounding == Rounding::nearest) return nearest(x);
  const Mask<V> away = rounds_away_at(rounding, x);
  return flipped(size + pick(Mask<V>(away & (size < size_of(x))), splat<V>(1),
                             pick(Mask<V>((!away) & (size > size_of(x))), splat<V>(-1), V{})),
                 x);
}

// A whole number as the result, which may be of an integer format that it does not fit. Any result is then right, 0
// too.
template <class V>
inline V whole_result(const Format& format, V whole, Latitude& latitude) {
  if (format.is_real()) return whole;
  const bool is_signed = format.category == Format::signed_integer;
  const double limit = power_of_two<double>(format.width - int(is_signed));
  const Mask<V> fits = (whole < limit) & (whole >= (is_signed ? -limit : 0));
  if (!Lanes<V>::any(fits)) latitude = Latitude::any;
  return pick(fits, whole + 0.0, V{});
}

inline bool has_signalling(const Signature& signature, const u64* bits) {
  bool found = false;
  ULPSCOPE_UNROLL_ON_GPU
  for (int a = 0; a < screened_arity; ++a)
    found = found || (bits != nullptr && a < signature.arity && signature.args[a].is_signalling(bits[a]));
  return found;
}

template <class V>
inline V extreme_of(V x, V y, bool maximum, Latitude& latitude) {
  const Mask<V> opposite_zeros = (x == 0.0) & (y == 0.0) & has_sign_bit(flipped(x, y));
  if (Lanes<V>::all(opposite_zeros)) latitude = Latitude::either_sign;
  const Mask<V> second = (x != x) | (maximum ? x < y : x > y);
  return pick(opposite_zeros, splat<V>(maximum ? 0.0 : -0.0), pick(second, y, x));
}

inline double next_toward(const Format& format, u64 bits, double x, double y) {
  if (x != x || y != y) return not_a_number<double>();
  if (x == y) return y;
  if (x == 0) return flipped(to_number(format, 1), y);
  const u64 size = format.magnitude(bits);
  return to_number(format, format.with_sign((x < y) == (x > 0) ? size + 1 : size - 1, x < 0));
}

// Whether an operation needs its arguments' bits or a loop, and so takes one input at a time.
constexpr bool is_scalar(Variant variant, const Signature& signature) {
  return variant == Variant::fmod || variant == Variant::remainder || variant == Variant::remquo ||
         variant == Variant::nextafter ||
         (variant == Variant::cast && !signature.args[0].is_real() && signature.args[0].width > 32 &&
          signature.results[0].is_real());
}

inline Estimate<double> estimate_scalar(const Screen<true>& screen, const u64* bits, double x, double y, int output,
                                        Latitude& latitude) {
  const Signature& signature = screen.signature;
  const bool tame = is_tame(signature);
  if (screen.variant == Variant::nextafter) return exact_value(next_toward(signature.results[0], bits[0], x, y), tame);
  if (screen.variant != Variant::cast)
    return estimate_remainder(x, y, screen.variant != Variant::fmod, output, tame, latitude);
  const i64 whole = signature.args[0].to_integer(bits[0]);
  return unscaled(exact_sum(static_cast<double>(whole & ~0xffffLL), static_cast<double>(whole & 0xffff)), 0.0);
}

// `bits` is null for a vector.
template <class V>
inline Estimate<V> estimate_exact(const Screen<true>& screen, const u64* bits, const V* args, int output,
                                  Latitude& latitude) {
  const Signature& signature = screen.signature;
  const Format& format = signature.results[0];
  const V x = args[0];
  const V y = args[1];
  if constexpr (Lanes<V>::count == 1) {
    if (is_scalar(screen.variant, signature)) return estimate_scalar(screen, bits, x, y, output, latitude);
  }
  const bool tame = is_tame(signature);
  const auto whole = [&](V number) { return exact_value(whole_result(format, number, latitude), tame); };
  const auto truth = [](Mask<V> holds) { return exactly(pick(holds, splat<V>(1), V{})); };
  switch (screen.variant) {
    case Variant::fdim:
    case Variant::add:
    case Variant::sub:
    case Variant::fma: {
      const bool fma = screen.variant == Variant::fma;
      const V addend = fma ? args[2] : screen.variant == Variant::add ? y : -y;
      return either<V>(
          Lanes<V>::every(screen.variant == Variant::fdim) & (x <= y), [] { return exactly(V{}); },
          [&] { return estimate_fma(x, fma ? y : splat<V>(1), addend, !fma, tame, screen.rounding); });
    }
    case Variant::mul: return estimate_product(x, y, tame);
    case Variant::div: return estimate_quotient(x, y, tame);
    case Variant::fmax:
    case Variant::fmin:
      if (has_signalling(signature, bits)) latitude = Latitude::or_nan;
      return exact_value(extreme_of(x, y, screen.variant == Variant::fmax, latitude), tame);
    case Variant::copysign: {
      // A GPU's conversion need not keep the sign of a NaN.
      const V sign = bits == nullptr ? y : splat<V>(signature.args[1].is_negative(bits[1]) ? -1 : 1);
      return exact_value(flipped(size_of(x), sign), tame);
    }
    case Variant::ldexp: return estimate_scaling(x, y, tame);
    case Variant::floor: return whole(to_whole(x, Rounding::down));
    case Variant::ceil: return whole(to_whole(x, Rounding::up));
    case Variant::trunc: return whole(to_whole(x, Rounding::zero));
    case Variant::rint: return whole(to_whole(x, screen.rounding));
    case Variant::round: {
      const V head = to_whole(x, Rounding::zero);
      return whole(pick(size_of(x - head) >= 0.5, head + flipped(splat<V>(1), x), head));
    }
    case Variant::modf: {
      const V head = to_whole(x, Rounding::zero);
      return exact_value(output == 1 ? head : flipped(pick(x == head, V{}, size_of(x - head)), x), tame);
    }
    case Variant::cast:
      if (!format.is_real()) return exactly(whole_result(format, to_whole(x, Rounding::zero), latitude));
      return exact_value(x, signature.has_narrow_args());
    case Variant::eq: return truth(x == y);
    case Variant::ne: return truth(x != y);
    case Variant::lt: return truth(x < y);
    case Variant::le: return truth(x <= y);
    case Variant::gt: return truth(x > y);
    case Variant::ge: return truth(x >= y);
    case Variant::lessgreater: return truth((x < y) | (x > y));
    case Variant::unordered: return truth((x != x) | (y != y));
    default: return unknown<V>();
  }
}

}  // namespace ulpscope
