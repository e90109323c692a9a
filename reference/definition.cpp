#include "reference/definition.hpp"

namespace ulpscope {

Definition from_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return {1, [function](const Call& call, std::span<Exact> out) {
            out[0].value.round_to_odd(function(out[0].value, call.args[0], MPFR_RNDN));
          }};
}

Definition from_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return {2, [function](const Call& call, std::span<Exact> out) {
            // The direction matters only for the sign of an exact zero, as in x - x.
            out[0].value.round_to_odd(function(out[0].value, call.args[0], call.args[1], to_mpfr(call.rounding)));
          }};
}

Definition from_test(int (*predicate)(mpfr_srcptr, mpfr_srcptr)) {
  return {2,
          [predicate](const Call& call, std::span<Exact> out) {
            mpfr_set_ui(out[0].value, predicate(call.args[0], call.args[1]) != 0 ? 1 : 0, MPFR_RNDN);
          },
          Definition::Shape::stepped};
}

Exact evaluate_at(const Definition& definition, const Real& x, mpfr_prec_t precision) {
  Exact exact{Real(precision)};
  definition.evaluate({std::span(&x, 1)}, std::span(&exact, 1));
  return exact;
}

}  // namespace ulpscope
