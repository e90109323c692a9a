#include "reference/real.hpp"

#include <algorithm>
#include <array>

namespace ulpscope {

void Real::round_to_odd(int ternary) {
  if (ternary == 0 || is_odd()) return;
  const bool least = is_regular() && mpfr_get_exp(value_) == mpfr_get_emin();
  if (is_zero() || least) ternary = is_negative() ? 1 : -1;
  const bool from_zero = is_zero();
  const auto step = ternary > 0 ? mpfr_nextbelow : mpfr_nextabove;
  step(value_);
  if (from_zero) step(value_);
}

void Real::assign(const Real& other) { round_to_odd(mpfr_setsign(value_, other, other.is_negative(), MPFR_RNDN)); }

Real decode(const Format& format, Bits bits) {
  Real value;
  if (!format.is_real()) {
    mpfr_set_sj(value, format.to_integer(static_cast<u64>(bits)), MPFR_RNDN);
    return value;
  }
  if (format.is_inf(bits)) {
    mpfr_set_inf(value, 1);
  } else if (!format.is_nan(bits)) {
    const Bits size = format.magnitude(bits);
    const Bits binade = std::max<Bits>(size >> (format.precision - 1), 1) - 1;
    mpfr_set_uj_2exp(value, static_cast<u64>(size - (binade << (format.precision - 1))),
                     static_cast<long>(binade) + format.emin - format.precision + 1, MPFR_RNDN);
  }
  mpfr_setsign(value, value, format.is_negative(bits), MPFR_RNDN);
  return value;
}

Rounded<Bits> round_to(const Format& format, Rounding rounding, const Real& value) {
  if (!format.is_real()) return {format.from_integer(mpfr_get_sj(value, MPFR_RNDZ))};
  if (value.is_nan()) return {format.quiet_nan<Bits>()};
  const bool negative = value.is_negative();
  if (value.is_zero()) return {format.with_sign(Bits{0}, negative)};
  if (value.is_inf() || value.exponent() > format.emax()) {
    return fit_to_range(format, rounding, negative, ~Bits{0}, value.is_inf());
  }
  const long exponent = std::max<long>(value.exponent(), format.emin);
  const bool normal = value.exponent() >= format.emin;
  Real units(std::max<mpfr_prec_t>(value.precision(), 66));
  mpfr_mul_2si(units, value, format.precision - 1 - exponent, MPFR_RNDN);
  mpfr_rint(units, units, to_mpfr(rounding));
  mpfr_abs(units, units, MPFR_RNDN);
  // Taking off the leading bit keeps 2^64, which x87's format can reach, within a word.
  const Bits leading = normal ? format.min_normal<Bits>() : 0;
  mpfr_sub_ui(units, units, static_cast<u64>(leading), MPFR_RNDN);
  const Bits size = (Bits(exponent - format.emin) << (format.precision - 1)) + leading + mpfr_get_uj(units, MPFR_RNDN);
  Rounded<Bits> rounded = fit_to_range(format, rounding, negative, size, false);
  rounded.subnormal = !normal;
  return rounded;
}

bool is_rounding_boundary(const Format& format, Rounding rounding, const Real& value) {
  if (value.is_zero()) return rounding != Rounding::nearest;
  Real above = value;
  Real below = value;
  mpfr_nextabove(above);
  mpfr_nextbelow(below);
  return round_to(format, rounding, above).bits != round_to(format, rounding, below).bits;
}

mpfr_rnd_t to_mpfr(Rounding rounding) {
  return std::array{MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ}.at(static_cast<size_t>(rounding));
}

std::string to_decimal(const Real& value, int digits) {
  std::string text(digits + 32, '\0');
  text.resize(mpfr_snprintf(text.data(), text.size(), "%.*Rg", digits, static_cast<mpfr_srcptr>(value)));
  return text;
}

}  // namespace ulpscope
