#include <algorithm>
#include <cmath>

#include "functions/definitions/definitions.hpp"
#include "functions/screen/recurrence.hpp"

namespace ulpscope {
namespace {

constexpr mpfr_prec_t guard_bits = 32;

Real pi_to(mpfr_prec_t precision) {
  Real pi(precision);
  mpfr_const_pi(pi, MPFR_RNDN);
  return pi;
}

// Hankel's asymptotic sums P and Q. From |x| = 32 they reach 2^-92 for orders 0 and 1, which is all that a fit needs;
// the audit of each run checks the outcome against MPFR's own Bessel functions.
std::array<Real, 2> hankel_sums(int order, const Real& x, mpfr_prec_t precision) {
  std::array<Real, 2> sums = {Real(1, precision), Real(0.0, precision)};
  Real term(1, precision);
  for (long k = 1; k < 64 && (k < 3 || term.exponent() > sums[1].exponent() - precision); ++k) {
    mpfr_mul_si(term, term, 4L * order * order - (2 * k - 1) * (2 * k - 1), MPFR_RNDN);
    mpfr_div_si(term, term, (k % 2 == 0) == x.is_negative() ? 8 * k : -8 * k, MPFR_RNDN);
    mpfr_div(term, term, x, MPFR_RNDN);
    mpfr_add(sums[k % 2], sums[k % 2], term, MPFR_RNDN);
  }
  return sums;
}

// Steps up from orders 0 and 1, which is stable for Y, and for J while the order is under |x|.
void recur_upward(Real& out, long order, const Real& x, bool second_kind) {
  const mpfr_prec_t precision = out.precision() + 3 * guard_bits;
  Real older(precision);
  Real newer(precision);
  Real factor(precision);
  (second_kind ? mpfr_y0 : mpfr_j0)(older, x, MPFR_RNDN);
  (second_kind ? mpfr_y1 : mpfr_j1)(newer, x, MPFR_RNDN);
  for (long k = 1; k < order; ++k) {
    mpfr_si_div(factor, 2 * k, x, MPFR_RNDN);
    mpfr_fms(older, factor, newer, older, MPFR_RNDN);
    mpfr_swap(older, newer);
  }
  out.assign(newer);
}

}  // namespace

Definition log_gamma() {
  return from_mpfr([](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign = 0;
    return mpfr_lgamma(out, &sign, x, rounding);
  });
}

Definition reflected_gamma(bool logarithm) {
  return {1, [logarithm](const Call& call, std::span<Exact> out) {
            Real& value = out[0].value;
            Real gamma(value.precision() + guard_bits);
            Real pi = pi_to(gamma.precision());
            mpfr_ui_sub(gamma, 1, call.args[0], MPFR_RNDN);
            gamma.round_to_odd((logarithm ? mpfr_lngamma : mpfr_gamma)(gamma, gamma, MPFR_RNDN));
            if (logarithm) mpfr_log(pi, pi, MPFR_RNDN);
            value.round_to_odd((logarithm ? mpfr_sub : mpfr_div)(value, pi, gamma, MPFR_RNDN));
          }};
}

Definition bessel_modulus(int order) {
  return {1, [order](const Call& call, std::span<Exact> out) {
            const mpfr_prec_t precision = out[0].value.precision() + guard_bits;
            auto [p, q] = hankel_sums(order, call.args[0], precision);
            mpfr_fmma(p, p, p, q, q, MPFR_RNDN);
            mpfr_mul(q, pi_to(precision), call.args[0], MPFR_RNDN);
            mpfr_div(p, p, q, MPFR_RNDN);
            mpfr_mul_si(p, p, p.is_negative() ? -2 : 2, MPFR_RNDN);
            out[0].value.round_to_odd(mpfr_sqrt(out[0].value, p, MPFR_RNDN));
          }};
}

Definition bessel_lag(int order) {
  return {1, [order](const Call& call, std::span<Exact> out) {
            auto [p, q] = hankel_sums(order, call.args[0], out[0].value.precision() + guard_bits);
            mpfr_div(q, q, p, MPFR_RNDN);
            // Far under the error of any phase, and a constant is quicker to judge by.
            if (call.args[0].exponent() >= 104) mpfr_set_zero(q, 1);
            out[0].value.round_to_odd(mpfr_atanpi(out[0].value, q, MPFR_RNDN));
          }};
}

Definition bessel_of_order(bool second_kind) {
  return {2,
          [second_kind](const Call& call, std::span<Exact> out) {
            Real& value = out[0].value;
            const Real& x = call.args[1];
            // MPFR's expansion for large arguments is not used for negative orders, and its series then exhaust memory.
            const long order = std::abs(mpfr_get_si(call.args[0], MPFR_RNDZ));
            if (order > highest_order) {
              out[0].certainty = Exact::Certainty::undecided;
              return;
            }
            // Its series are also slow between the order and its square.
            if (order > 1 && x.is_regular() && (second_kind ? !x.is_negative() : mpfr_cmpabs_ui(x, order) > 0)) {
              recur_upward(value, order, x, second_kind);
            } else {
              value.round_to_odd((second_kind ? mpfr_yn : mpfr_jn)(value, order, x, MPFR_RNDN));
            }
            if (call.args[0].is_negative() && order % 2 != 0) mpfr_neg(value, value, MPFR_RNDN);
            // No standard gives the sign of these zeros.
            if (x.is_inf() || (x.is_zero() && value.is_zero())) out[0].latitude = Latitude::either_sign;
          },
          Definition::Shape::oscillating};
}

}  // namespace ulpscope
