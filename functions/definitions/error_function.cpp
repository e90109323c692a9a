// The error function's relatives, built from MPFR's operations with guard bits.

#include <algorithm>
#include <cmath>

#include "functions/definitions/definitions.hpp"

namespace ulpscope {
namespace {

constexpr mpfr_prec_t guard_bits = 40;
constexpr mpfr_rnd_t nearest = MPFR_RNDN;

Real root_pi(mpfr_prec_t precision) {
  Real value(precision);
  mpfr_const_pi(value, nearest);
  mpfr_sqrt(value, value, nearest);
  return value;
}

// exp(sign * x^2)
Real gaussian(const Real& x, int sign, mpfr_prec_t precision) {
  Real square(2 * x.precision());
  square.round_to_odd(mpfr_sqr(square, x, nearest));
  mpfr_mul_si(square, square, sign, nearest);
  Real value(precision);
  value.round_to_odd(mpfr_exp(value, square, nearest));
  return value;
}

// From here the continued fraction is much quicker than MPFR's series.
bool is_far_out(const Real& x, mpfr_prec_t precision) {
  return x.is_regular() && mpfr_cmp_d(x, std::sqrt(static_cast<double>(precision)) / 3) > 0;
}

// Laplace's fraction, x + (1/2) / (x + (2/2) / (x + ...)), whose successive convergents bracket its value.
Real erfcx_by_fraction(const Real& x, mpfr_prec_t precision) {
  std::array<Real, 2> numerators = {Real(0.0, precision), Real(1, precision)};
  std::array<Real, 2> denominators = {Real(1, precision), Real(precision)};
  mpfr_set(denominators[1], x, nearest);
  Real gap(1, 53);  // between the last two convergents, times both denominators
  Real term(precision);
  for (long k = 1; gap.exponent() - numerators[1].exponent() - denominators[0].exponent() > -precision; ++k) {
    for (auto* pair : {&numerators, &denominators}) {
      auto& [older, newer] = *pair;
      mpfr_mul_si(older, older, k, nearest);
      mpfr_div_2si(older, older, 1, nearest);
      mpfr_mul(term, newer, x, nearest);
      mpfr_add(older, older, term, nearest);
      mpfr_swap(older, newer);
    }
    mpfr_mul_d(gap, gap, static_cast<double>(k) / 2, nearest);
  }
  mpfr_mul(term, denominators[1], root_pi(precision), nearest);
  mpfr_div(term, numerators[1], term, nearest);
  return term;
}

Real erfcx(const Real& x, mpfr_prec_t precision) {
  if (is_far_out(x, precision) && x.exponent() < 1 << 20) return erfcx_by_fraction(x, precision);
  Real value(precision);
  if (!x.is_nan() && mpfr_cmp_ui_2exp(x, 1, 1 << 20) >= 0) {
    mpfr_mul(value, x, root_pi(precision), nearest);
    mpfr_ui_div(value, 1, value, nearest);
    return value;
  }
  value.round_to_odd(mpfr_erfc(value, x, nearest));
  // For a tiny x the factor would only hide which side of 1 the value is on.
  if (x.is_regular() && x.exponent() < -precision / 2) return value;
  value.round_to_odd(mpfr_mul(value, value, gaussian(x, 1, precision), nearest));
  return value;
}

// Newton's method from a rough start, doubling the precision once it has caught on. `step` gives x minus its successor.
Real solve(Real x, mpfr_prec_t precision, const std::function<Real(const Real&)>& step) {
  for (mpfr_prec_t working = 48;;) {
    mpfr_prec_round(x, working, nearest);
    const Real change = step(x);
    mpfr_sub(x, x, change, nearest);
    if (change.is_regular() && change.exponent() > x.exponent() - working / 2 + 4) continue;
    if (working == precision) return x;
    working = std::min(2 * working - 16, precision);
  }
}

// For |y| <= 1/2.
Real invert_erf(const Real& y, mpfr_prec_t precision) {
  Real start = root_pi(48);
  mpfr_mul(start, start, y, nearest);
  mpfr_div_2si(start, start, 1, nearest);
  return solve(start, precision, [&](const Real& x) {
    Real change(x.precision());
    mpfr_erf(change, x, nearest);
    mpfr_sub(change, change, y, nearest);
    mpfr_mul(change, change, gaussian(x, 1, x.precision()), nearest);
    mpfr_mul(change, change, root_pi(x.precision()), nearest);
    mpfr_div_2si(change, change, 1, nearest);
    return change;
  });
}

// For 0 < y <= 1/2, on the logarithm of erfc, which is concave.
Real invert_erfc(const Real& y, mpfr_prec_t precision) {
  Real log_y(precision);
  mpfr_log(log_y, y, nearest);
  Real start(48);
  mpfr_neg(start, log_y, nearest);
  mpfr_sqrt(start, start, nearest);
  return solve(start, precision, [&](const Real& x) {
    const Real scaled = erfcx(x, x.precision());
    Real change(x.precision());
    mpfr_log(change, scaled, nearest);
    mpfr_fms(change, x, x, change, nearest);
    mpfr_add(change, change, log_y, nearest);
    mpfr_mul(change, change, scaled, nearest);
    mpfr_mul(change, change, root_pi(x.precision()), nearest);
    mpfr_div_2si(change, change, 1, nearest);
    return change;
  });
}

Real subtracted_from(long whole, const Real& x) {
  Real difference(x.precision() + 2);
  mpfr_si_sub(difference, whole, x, nearest);
  return difference;
}

// The x with erfc(|x|) = tail, negative if asked.
Real from_tail(const Real& tail, bool negative, mpfr_prec_t precision) {
  Real x(precision);
  if (tail.is_zero()) mpfr_set_inf(x, 1);
  if (tail.is_regular() && !tail.is_negative()) x = invert_erfc(tail, precision);
  mpfr_setsign(x, x, negative, nearest);
  return x;
}

Real erfinv(const Real& y, mpfr_prec_t precision) {
  if (y.is_zero() || y.is_nan()) return y;
  Real size = y;
  mpfr_abs(size, size, nearest);
  if (mpfr_cmp_d(size, 0.5) <= 0) return invert_erf(y, precision);
  return from_tail(subtracted_from(1, size), y.is_negative(), precision);
}

Real erfcinv(const Real& y, mpfr_prec_t precision) {
  if (y.is_nan()) return y;
  if (mpfr_cmp_d(y, 0.5) < 0) return from_tail(y, false, precision);
  if (mpfr_cmp_d(y, 1.5) > 0) return from_tail(subtracted_from(2, y), true, precision);
  return erfinv(subtracted_from(1, y), precision);
}

Definition guarded(Real (*function)(const Real&, mpfr_prec_t)) {
  return {1, [function](const Call& call, std::span<Exact> out) {
            out[0].value.assign(function(call.args[0], out[0].value.precision() + guard_bits));
          }};
}

}  // namespace

Definition complementary_error() {
  return {1, [](const Call& call, std::span<Exact> out) {
            const Real& x = call.args[0];
            Real& value = out[0].value;
            const mpfr_prec_t precision = value.precision() + guard_bits;
            Real size = x;
            mpfr_abs(size, size, nearest);
            if (!is_far_out(size, precision)) return value.round_to_odd(mpfr_erfc(value, x, nearest));
            Real tail = gaussian(size, -1, precision);
            tail.round_to_odd(mpfr_mul(tail, tail, erfcx(size, precision), nearest));
            value.round_to_odd(x.is_negative() ? mpfr_ui_sub(value, 2, tail, nearest) : mpfr_set(value, tail, nearest));
          }};
}

Definition scaled_complementary_error() { return guarded(erfcx); }

Definition inverse_error(bool complementary) { return guarded(complementary ? erfcinv : erfinv); }

}  // namespace ulpscope
