#include <algorithm>

#include "functions/definitions/definitions.hpp"

namespace ulpscope {
namespace {

// An MPC number that frees itself.
class Complex {
 public:
  explicit Complex(mpfr_prec_t precision) { mpc_init2(value_, precision); }
  Complex(const Real& real, const Real& imag) : Complex(real.precision()) {
    mpc_set_fr_fr(value_, real, imag, MPC_RNDNN);
  }
  Complex(const Complex&) = delete;
  Complex& operator=(const Complex&) = delete;
  ~Complex() { mpc_clear(value_); }

  operator mpc_ptr() { return value_; }  // NOLINT(google-explicit-constructor): it stands for an mpc_t

  void store(int ternary, std::span<Exact> out) {
    mpfr_swap(out[0].value, mpc_realref(value_));
    mpfr_swap(out[1].value, mpc_imagref(value_));
    out[0].value.round_to_odd(MPC_INEX_RE(ternary));
    out[1].value.round_to_odd(MPC_INEX_IM(ternary));
  }

 private:
  mpc_t value_;
};

bool all_finite(const Call& call) { return std::ranges::all_of(call.args, &Real::is_finite); }

// Annex G leaves signs open where an argument has a NaN, or where an infinite angle leaves no direction.
void allow_open_signs(const Call& call, std::span<Exact> out) {
  const bool has_nan = std::ranges::any_of(call.args, &Real::is_nan) || out[0].value.is_nan() || out[1].value.is_nan();
  const bool both_infinite = call.args[0].is_inf() && call.args[1].is_inf();
  for (Exact& part : out) {
    if (has_nan || (both_infinite && part.value.is_zero())) part.latitude = Latitude::either_sign;
  }
}

}  // namespace

Definition from_mpc(int (*function)(mpc_ptr, mpc_srcptr, mpc_rnd_t)) {
  return {2, [function](const Call& call, std::span<Exact> out) {
            Complex result(out[0].value.precision());
            result.store(function(result, Complex(call.args[0], call.args[1]), MPC_RNDNN), out);
            allow_open_signs(call, out);
          }};
}

Definition complex_to_real(int (*function)(mpfr_ptr, mpc_srcptr, mpfr_rnd_t)) {
  return quieting({2, [function](const Call& call, std::span<Exact> out) {
                     out[0].value.round_to_odd(function(out[0].value, Complex(call.args[0], call.args[1]), MPFR_RNDN));
                   }});
}

Definition complex_arithmetic(int (*function)(mpc_ptr, mpc_srcptr, mpc_srcptr, mpc_rnd_t)) {
  return {4, [function](const Call& call, std::span<Exact> out) {
            Complex result(out[0].value.precision());
            result.store(
                function(result, Complex(call.args[0], call.args[1]), Complex(call.args[2], call.args[3]), MPC_RNDNN),
                out);
            for (Exact& part : out) {
              if (part.value.is_zero()) part.latitude = Latitude::either_sign;
              if (!all_finite(call) && part.value.is_nan()) part.latitude = Latitude::any;
            }
          }};
}

Definition complex_tangent(bool hyperbolic) { return from_mpc(hyperbolic ? mpc_tanh : mpc_tan); }

Definition complex_power() { return complex_arithmetic(mpc_pow); }

Definition conjugate() {
  return {2, [](const Call& call, std::span<Exact> out) {
            out[0].value.assign(call.args[0]);
            mpfr_neg(out[1].value, call.args[1], MPFR_RNDN);
          }};
}

}  // namespace ulpscope
