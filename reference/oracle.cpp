#include "reference/oracle.hpp"

#include <algorithm>
#include <cfloat>

namespace ulpscope {
namespace {

// Leaves 100 bits or more below the last place of the result.
mpfr_prec_t working_precision(const Format& format) { return format.precision <= 24 ? 127 : 191; }

long gap_exponent(const Format& format, const Real& value) {
  const long exponent = value.is_zero() ? format.emin : std::clamp<long>(value.exponent(), format.emin, format.emax());
  return exponent - format.precision + 1;
}

// result - exact, rounded away from zero.
Real difference(const Format& format, Bits got, const Real& value) {
  Real result = decode(format, got);
  if (result.is_inf()) mpfr_set_si_2exp(result, result.is_negative() ? -1 : 1, format.emax() + 1, MPFR_RNDN);
  mpfr_sub(result, result, value, MPFR_RNDA);
  return result;
}

void set_errors(const Format& format, Real error, const Real& value, Score& score) {
  if (error.is_zero()) return;
  const bool below = error.is_negative();
  const long gap = gap_exponent(format, value);
  mpfr_abs(error, error, MPFR_RNDN);
  mpfr_mul_2si(error, error, -gap, MPFR_RNDU);
  score.ulp = std::max(error.to_double(MPFR_RNDU), ulp_resolution);
  mpfr_set_d(error, score.ulp, MPFR_RNDN);
  mpfr_mul_2si(error, error, gap, MPFR_RNDU);
  score.absolute = score.ulp > ulp_resolution ? error.to_double(MPFR_RNDU) : 0;
  if (value.is_zero() || value.exponent() < format.emin) {
    mpfr_mul_2si(error, error, -format.emin, MPFR_RNDU);
  } else {
    mpfr_div(error, error, value, MPFR_RNDA);
    score.power_of_two =
        mpfr_min_prec(value) == 1 && value.exponent() > format.emin && value.exponent() <= format.emax();
  }
  score.relative = std::abs(error.to_double(MPFR_RNDA));
  if (is_ordinary(score.kind)) {
    score.low = score.high = static_cast<float>(std::min<double>(score.ulp, FLT_MAX)) * (below ? -1.0F : 1.0F);
  }
}

Score score_output(const Oracle& oracle, const Format& format, const Exact& exact, Bits got, Bits& rounded_bits,
                   bool read_as_zero) {
  const Rounded<Bits> rounded = round_to(format, oracle.rounding, exact.value);
  rounded_bits = rounded.bits;
  Score score;
  if (got != rounded.bits && is_allowed(exact.latitude, format, got, rounded.bits)) {
    rounded_bits = got;
    score.low = score.high = 0;
  } else if (classify(format, oracle.range, got, rounded, read_as_zero, score)) {
    set_errors(format, difference(format, got, exact.value), exact.value, score);
  }
  return score;
}

void add_complex_parts(const Format& format, const std::vector<Exact>& values, const Outputs& got, Verdict& verdict) {
  if (!values[0].value.is_finite() || !values[1].value.is_finite()) return;
  if (format.magnitude(got[0]) > format.max_finite<Bits>() || format.magnitude(got[1]) > format.max_finite<Bits>())
    return;
  if (values[0].latitude == Latitude::any || values[1].latitude == Latitude::any) return;
  Real error;
  Real size;
  mpfr_hypot(error, difference(format, got[0], values[0].value), difference(format, got[1], values[1].value),
             MPFR_RNDU);
  mpfr_hypot(size, values[0].value, values[1].value, MPFR_RNDZ);
  if (size.is_regular() && size.exponent() > format.emax()) return;
  Score norm;
  set_errors(format, error, size, norm);
  verdict.parts[2] = norm.ulp;
  verdict.score.relative = norm.relative;
}

// Where both parts of a complex result may be NaN, C asks only for "an infinity": one infinite part, whatever the
// other.
Exact as_allowed(const Signature& signature, const std::vector<Exact>& values, const Outputs& got, int output) {
  Exact value = values[output];
  if (signature.complex_result && values[0].latitude == Latitude::or_nan && values[1].latitude == Latitude::or_nan) {
    const Format& format = signature.results[0];
    value.latitude = format.is_inf(got[0]) || format.is_inf(got[1]) ? Latitude::any : Latitude::none;
  }
  if (value.certainty == Exact::Certainty::near && value.value.is_zero()) value.latitude = Latitude::either_sign;
  return value;
}

}  // namespace

std::vector<Exact> Oracle::exact(const Args& args) const {
  std::vector<Real> reals;
  reals.reserve(signature.arity);
  bool signalling = false;
  for (int a = 0; a < signature.arity; ++a) {
    reals.push_back(decode(signature.args[a], args[a]));
    if (signature.promotes) mpfr_prec_round(reals.back(), DBL_MANT_DIG, to_mpfr(rounding));
    signalling = signalling || signature.args[a].is_signalling(args[a]);
  }
  std::vector<Exact> values;
  values.reserve(signature.outputs);
  const int distinct = signature.packed ? 1 : signature.outputs;
  for (int o = 0; o < distinct; ++o) values.push_back({Real(working_precision(signature.results[o]))});
  definition.evaluate({reals, signature.args[0], signature.results[0], rounding, signalling}, values);
  if (signature.packed) values.push_back(values[0]);
  return values;
}

Outputs Oracle::rounded(const std::vector<Exact>& values) const {
  Outputs bits{};
  for (int o = 0; o < signature.outputs; ++o) bits[o] = round_to(signature.results[o], rounding, values[o].value).bits;
  return bits;
}

Verdict Oracle::judge(const Args& args, const std::vector<Exact>& values, const Outputs& got) const {
  Args flushed = args;
  for (int a = 0; a < signature.arity; ++a) flushed[a] = signature.args[a].flushed(args[a]);
  Verdict verdict;
  for (int o = 0; o < signature.outputs; ++o) {
    const Format& format = signature.results[o];
    const Exact value = as_allowed(signature, values, got, o);
    verdict.undecided =
        verdict.undecided || value.certainty == Exact::Certainty::undecided ||
        (value.certainty == Exact::Certainty::near && is_rounding_boundary(format, rounding, value.value));
    Score score = score_output(*this, format, value, got[o], verdict.rounded[o], false);
    if ((score.misrounded || score.kind == Kind::zero_sign) && flushed != args) {
      const Exact at_zero = as_allowed(signature, exact(flushed), got, o);
      const Rounded<Bits> expected = round_to(format, rounding, at_zero.value);
      if (at_zero.certainty != Exact::Certainty::undecided &&
          (same_value(format, got[o], expected.bits) || is_allowed(at_zero.latitude, format, got[o], expected.bits) ||
           is_zero_for_subnormal(format, got[o], expected))) {
        score = score_output(*this, format, value, got[o], verdict.rounded[o], true);
      }
    }
    verdict.parts[o] = score.ulp;
    verdict.score = o == 0 ? score : combine(verdict.score, score);
  }
  if (signature.complex_result) add_complex_parts(signature.results[0], values, got, verdict);
  return verdict;
}

}  // namespace ulpscope
