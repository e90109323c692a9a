#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

// After <cstdint> and <cstdio>, which switch on parts of its interface.
#include <mpfr.h>

#include "reference/score.hpp"

namespace ulpscope {

// Wide enough for a value of any format.
__extension__ using Bits = unsigned __int128;

// An MPFR number that frees itself.
class Real {
 public:
  explicit Real(mpfr_prec_t precision = 64) { mpfr_init2(value_, precision); }
  Real(double value, mpfr_prec_t precision) : Real(precision) { mpfr_set_d(value_, value, MPFR_RNDN); }
  Real(const Real& other) : Real(other.precision()) { assign(other); }
  Real(Real&& other) noexcept : value_{other.value_[0]} { other.value_->_mpfr_d = nullptr; }
  Real& operator=(Real other) noexcept {
    mpfr_swap(value_, other.value_);
    return *this;
  }
  ~Real() {
    if (value_->_mpfr_d != nullptr) mpfr_clear(value_);
  }

  operator mpfr_ptr() { return value_; }           // NOLINT(google-explicit-constructor): it stands for an mpfr_t
  operator mpfr_srcptr() const { return value_; }  // NOLINT(google-explicit-constructor)
  mpfr_srcptr operator->() const { return value_; }

  [[nodiscard]] mpfr_prec_t precision() const { return mpfr_get_prec(value_); }
  [[nodiscard]] bool is_nan() const { return mpfr_nan_p(value_) != 0; }
  [[nodiscard]] bool is_inf() const { return mpfr_inf_p(value_) != 0; }
  [[nodiscard]] bool is_zero() const { return mpfr_zero_p(value_) != 0; }
  [[nodiscard]] bool is_finite() const { return mpfr_number_p(value_) != 0; }
  [[nodiscard]] bool is_regular() const { return mpfr_regular_p(value_) != 0; }
  [[nodiscard]] bool is_negative() const { return mpfr_signbit(value_) != 0; }
  // floor(log2 |value|) of a regular number.
  [[nodiscard]] long exponent() const { return mpfr_get_exp(value_) - 1; }
  [[nodiscard]] double to_double(mpfr_rnd_t rounding = MPFR_RNDN) const { return mpfr_get_d(value_, rounding); }

  // Turns the outcome of an MPFR call into the value rounded to odd: inexact if and only if its last bit is set.
  // Rounding that again to a narrower format, in any direction, is then correct. An overflow or underflow in MPFR's
  // own range becomes its largest or least number.
  void round_to_odd(int ternary);
  [[nodiscard]] bool is_odd() const { return is_regular() && mpfr_min_prec(value_) == precision(); }

  // Takes another's value rounded to odd, keeping the sign of a NaN.
  void assign(const Real& other);

 private:
  mpfr_t value_;
};

Real decode(const Format& format, Bits bits);

// The value in a format. For an integer format the value must be an integer in range.
Rounded<Bits> round_to(const Format& format, Rounding rounding, const Real& value);

// Whether the numbers just above and just below the value round differently.
bool is_rounding_boundary(const Format& format, Rounding rounding, const Real& value);

mpfr_rnd_t to_mpfr(Rounding rounding);

// printf's "%.*Rg".
std::string to_decimal(const Real& value, int digits);

}  // namespace ulpscope
