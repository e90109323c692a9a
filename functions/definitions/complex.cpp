// MPC's values, with the choices that C's Annex G leaves open.

#include <algorithm>
#include <cmath>

#include "functions/definitions/definitions.hpp"

namespace ulpscope {
namespace {

using Outs = std::span<Exact>;
using Unary = int (*)(mpc_ptr, mpc_srcptr, mpc_rnd_t);

constexpr mpfr_prec_t guard_bits = 64;
constexpr mpfr_rnd_t nearest = MPFR_RNDN;

// An MPC number that frees itself.
class Complex {
 public:
  explicit Complex(mpfr_prec_t precision) { mpc_init2(value_, precision); }
  explicit Complex(std::span<const Real> parts) : Complex(std::max(parts[0].precision(), parts[1].precision())) {
    mpc_set_fr_fr(value_, parts[0], parts[1], MPC_RNDNN);
  }
  Complex(const Complex&) = delete;
  Complex& operator=(const Complex&) = delete;
  ~Complex() { mpc_clear(value_); }

  operator mpc_ptr() { return value_; }  // NOLINT(google-explicit-constructor): it stands for an mpc_t
  mpfr_ptr part(int index) { return index == 0 ? mpc_realref(value_) : mpc_imagref(value_); }

  void store(int ternary, Outs out) {
    for (const int index : {0, 1}) {
      mpfr_swap(out[index].value, part(index));
      out[index].value.round_to_odd(index == 0 ? MPC_INEX_RE(ternary) : MPC_INEX_IM(ternary));
    }
  }

 private:
  mpc_t value_;
};

bool is_infinity(std::span<const Real> parts) { return std::ranges::any_of(parts, &Real::is_inf); }
bool is_finite(std::span<const Real> parts) { return std::ranges::all_of(parts, &Real::is_finite); }
bool is_zero(std::span<const Real> parts) { return std::ranges::all_of(parts, &Real::is_zero); }

void allow(Latitude latitude, Outs out) {
  for (Exact& part : out) part.latitude = latitude;
}

// A sign is open if it would depend on a part that is unknown: a NaN, or an infinite angle. Trying a few numbers in
// their place tells which.
void allow_open_signs(Unary function, const Call& call, Outs out) {
  for (const int size : {100, 102, 104}) {
    for (const int nan_sign : {1, -1}) {
      Complex tried(call.args);
      for (const int index : {0, 1}) {
        const Real& part = call.args[index];
        if (!part.is_finite())
          mpfr_set_si(tried.part(index), size * long{part.is_nan() ? nan_sign : mpfr_sgn(part)}, nearest);
      }
      Complex result(8);
      function(result, tried, MPC_RNDNN);
      for (const int index : {0, 1}) {
        if ((mpfr_signbit(result.part(index)) != 0) != out[index].value.is_negative())
          out[index].latitude = Latitude::either_sign;
      }
    }
  }
}

// tan or tanh, which grow with this part. Far along it MPC would take as many bits as the part is large, to find on
// which side of 1 the result lies.
template <int growing>
int tangent(mpc_ptr out, mpc_srcptr z, mpc_rnd_t rounding) {
  const mpfr_srcptr growth = growing == 0 ? mpc_realref(z) : mpc_imagref(z);
  const mpfr_srcptr angle = growing == 0 ? mpc_imagref(z) : mpc_realref(z);
  const mpfr_prec_t precision = mpc_get_prec(out);
  if (mpfr_regular_p(growth) == 0 || mpfr_number_p(angle) == 0 ||
      mpfr_cmpabs_ui(growth, std::max(precision, guard_bits) / 2) < 0) {
    return (growing == 0 ? mpc_tanh : mpc_tan)(out, z, rounding);
  }
  // tanh(g + ia) = (sinh 2g + i sin 2a) / (cosh 2g + cos 2a)
  Real sine(precision + guard_bits);
  Real cosine = sine;
  Real divisor = sine;
  mpfr_mul_2si(divisor, angle, 1, nearest);
  mpfr_sin_cos(sine, cosine, divisor, nearest);
  mpfr_mul_2si(divisor, growth, 1, nearest);
  mpfr_cosh(divisor, divisor, nearest);
  mpfr_add(divisor, divisor, cosine, nearest);
  mpfr_set_si(growing == 0 ? mpc_realref(out) : mpc_imagref(out), mpfr_sgn(growth), nearest);
  const int near_one = mpfr_sgn(growth) * mpfr_sgn(cosine);
  const int divided = mpfr_div(growing == 0 ? mpc_imagref(out) : mpc_realref(out), sine, divisor, nearest);
  const int small = sine.is_zero() ? 0 : divided | 1;
  return growing == 0 ? MPC_INEX(near_one, small) : MPC_INEX(small, near_one);
}

// Products, quotients and powers promise no sign for a zero, and for an overflow only "an infinity".
void allow_for_arithmetic(const Format& format, Outs out) {
  for (Exact& part : out) {
    const Real& value = part.value;
    if (value.is_zero() || (value.is_regular() && value.exponent() < format.emin - format.precision + 1))
      part.latitude = Latitude::either_sign;
  }
  const auto overflows = [&](const Exact& part) { return round_to(format, Rounding::nearest, part.value).overflowed; };
  if (std::ranges::any_of(out, overflows)) allow(Latitude::or_nan, out);
}

enum class Outcome { infinity, zero, nan };

// Annex G.5.1, for operands that are not both finite, or a zero divisor.
Outcome special_outcome(bool divides, std::span<const Real> x, std::span<const Real> y) {
  const auto is_nonzero = [](std::span<const Real> z) { return is_infinity(z) || (is_finite(z) && !is_zero(z)); };
  if (!divides) return is_nonzero(x) && is_nonzero(y) ? Outcome::infinity : Outcome::nan;
  if ((is_infinity(x) && is_finite(y)) || (is_nonzero(x) && is_zero(y))) return Outcome::infinity;
  return is_finite(x) && is_infinity(y) ? Outcome::zero : Outcome::nan;
}

// y * log(x)
void exponent_of_power(const Call& call, mpfr_prec_t precision, Complex& product) {
  mpc_set_prec(product, precision);
  mpc_log(product, Complex(call.args), MPC_RNDNN);
  mpc_mul(product, product, Complex(call.args.subspan(2)), MPC_RNDNN);
}

// MPC's exact cases ignore the sign of a zero on the cut, so the lower side is taken from the upper by symmetry.
void power(const Call& call, Outs out) {
  Complex x(call.args);
  Complex y(call.args.subspan(2));
  const bool below = call.args[1].is_negative();
  if (below) mpc_conj(x, x, MPC_RNDNN);
  if (below) mpc_conj(y, y, MPC_RNDNN);
  Complex result(out[0].value.precision());
  result.store(mpc_pow(result, x, y, MPC_RNDNN), out);
  if (below) mpfr_neg(out[1].value, out[1].value, nearest);
}

long exponent_or_zero(mpfr_srcptr value) { return mpfr_regular_p(value) != 0 ? mpfr_get_exp(value) : 0; }

}  // namespace

Definition from_mpc(Unary function) {
  return {2, [function](const Call& call, Outs out) {
            Complex result(out[0].value.precision());
            result.store(function(result, Complex(call.args), MPC_RNDNN), out);
            if (!is_finite(call.args)) allow_open_signs(function, call, out);
            if (call.signalling) allow(Latitude::any, out);
          }};
}

Definition complex_to_real(int (*function)(mpfr_ptr, mpc_srcptr, mpfr_rnd_t)) {
  return quieting({2, [function](const Call& call, Outs out) {
                     out[0].value.round_to_odd(function(out[0].value, Complex(call.args), nearest));
                   }});
}

Definition complex_arithmetic(bool divides) {
  return {4, [divides](const Call& call, Outs out) {
            const auto x = call.args.first(2);
            const auto y = call.args.subspan(2);
            if (is_finite(call.args) && !(divides && is_zero(y))) {
              Complex result(out[0].value.precision());
              result.store((divides ? mpc_div : mpc_mul)(result, Complex(x), Complex(y), MPC_RNDNN), out);
              return allow_for_arithmetic(call.result_format, out);
            }
            const Outcome outcome = special_outcome(divides, x, y);
            for (Exact& part : out)
              mpfr_set_d(part.value, std::array{HUGE_VAL, 0.0, double{NAN}}.at(static_cast<size_t>(outcome)), nearest);
            // The standard's own sample code makes an infinity of some operands with a NaN.
            if (outcome == Outcome::infinity || std::ranges::any_of(call.args, &Real::is_nan))
              allow(Latitude::or_nan, out);
            if (outcome == Outcome::zero) allow(Latitude::either_sign, out);
          }};
}

Definition complex_tangent(bool hyperbolic) {
  const int growing = hyperbolic ? 0 : 1;
  return {2, [growing, plain = from_mpc(hyperbolic ? tangent<0> : tangent<1>)](const Call& call, Outs out) {
            plain.evaluate(call, out);
            // tanh(0 + i inf) has a real part of NaN in C11, and of 0 in C17.
            if (!call.args[growing].is_zero() || call.args[1 - growing].is_finite() || call.signalling) return;
            out[growing].value.assign(call.args[growing]);
            out[growing].latitude = Latitude::or_nan;
          }};
}

Definition complex_area_cosine() {
  return {2, [plain = from_mpc(mpc_acosh)](const Call& call, Outs out) {
            plain.evaluate(call, out);
            // acosh(0 + i NaN) has an imaginary part of NaN in C11, and of pi / 2 with either sign in C17.
            if (call.args[0].is_zero() && call.args[1].is_nan()) out[1].latitude = Latitude::any;
          }};
}

// C lets it be exp(y * log(x)), so it has no special values, and no bit of it is sure once that product is too large
// to hold an angle.
Definition complex_power() {
  return {4, [](const Call& call, Outs out) {
            if (!is_finite(call.args) || is_zero(call.args.first(2))) return allow(Latitude::any, out);
            const mpfr_prec_t precision = out[0].value.precision();
            Complex product(guard_bits);
            exponent_of_power(call, guard_bits, product);
            const long growth = exponent_or_zero(product.part(0));
            const long size = std::max(growth, exponent_or_zero(product.part(1)));
            const long last_place = size - call.result_format.precision;
            const bool out_of_range = growth > std::max(12L, last_place + 8);
            if (size >= call.result_format.emax() || (!out_of_range && last_place > 0))
              return allow(Latitude::any, out);
            if (out_of_range) {
              exponent_of_power(call, precision + size + guard_bits, product);
              Complex result(precision);
              result.store(mpc_exp(result, product, MPC_RNDNN), out);
            } else {
              power(call, out);
            }
            allow_for_arithmetic(call.result_format, out);
          }};
}

Definition conjugate() {
  return {2, [](const Call& call, Outs out) {
            out[0].value.assign(call.args[0]);
            mpfr_neg(out[1].value, call.args[1], nearest);
          }};
}

}  // namespace ulpscope
