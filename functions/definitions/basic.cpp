#include <algorithm>
#include <climits>
#include <memory>
#include <mutex>

#include "functions/definitions/definitions.hpp"
#include "functions/function.hpp"
#include "reference/formats.hpp"
#include "reference/formula/node.hpp"

namespace ulpscope {
namespace {

using Outs = std::span<Exact>;
using Shape = Definition::Shape;

// The definition, followed by an amendment to its first output.
Definition amended(Definition definition, std::function<void(const Call&, Exact&)> amend) {
  definition.evaluate = [evaluate = std::move(definition.evaluate), amend = std::move(amend)](const Call& call,
                                                                                              Outs out) {
    evaluate(call, out);
    amend(call, out[0]);
  };
  return definition;
}

void allow_anything(Exact& out) {
  mpfr_set_zero(out.value, 1);
  out.latitude = Latitude::any;
}

}  // namespace

Definition composed(const std::string& formula) {
  // Parsed at first use, when the catalogue that it calls on is complete.
  struct Parsed {
    std::once_flag once;
    Definition definition;
  };
  const int arity = formula.find(", y") == std::string::npos ? 1 : 2;
  return {arity, [formula, arity, parsed = std::make_shared<Parsed>()](const Call& call, Outs out) {
            std::call_once(parsed->once,
                           [&] { parsed->definition = to_definition(Formula(formula, vocabulary()), arity); });
            parsed->definition.evaluate(call, out);
          }};
}

Definition both(Definition first, Definition second) {
  return {1, [first = std::move(first), second = std::move(second)](const Call& call, Outs out) {
            first.evaluate(call, out.first(1));
            second.evaluate(call, out.subspan(1));
          }};
}

Definition quieting(Definition definition) {
  return amended(std::move(definition), [](const Call& call, Exact& out) {
    if (call.signalling) out.latitude = Latitude::or_nan;
  });
}

Definition with_either_zero(Definition definition) {
  return amended(std::move(definition), [](const Call& /*call*/, Exact& out) {
    if (out.value.is_zero()) out.latitude = Latitude::either_sign;
  });
}

Definition fading(Definition definition) {
  return amended(std::move(definition), [](const Call& call, Exact& out) {
    if (call.args[0].is_inf() && out.value.is_zero()) out.latitude = Latitude::either_sign;
  });
}

Definition integer_result(Definition definition) {
  return amended(std::move(definition), [](const Call& call, Exact& out) {
    const Format& format = call.result_format;
    if (format.is_real()) return;
    mpfr_trunc(out.value, out.value);
    if (!out.value.is_finite() || mpfr_less_p(out.value, decode(format, lowest(format))) != 0 ||
        mpfr_greater_p(out.value, decode(format, highest(format))) != 0) {
      allow_anything(out);
    }
  });
}

Definition reciprocal_square_root() {
  // IEEE 754 gives -inf for -0, where MPFR gives +inf.
  return amended(from_mpfr(mpfr_rec_sqrt), [](const Call& call, Exact& out) {
    if (call.args[0].is_zero()) mpfr_copysign(out.value, out.value, call.args[0], MPFR_RNDN);
  });
}

Definition reciprocal_cube_root() {
  return from_mpfr(
      [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_rootn_si(out, x, -3, rounding); });
}

Definition three_argument_norm() {
  return {3, [](const Call& call, Outs out) {
            if (std::ranges::any_of(call.args, &Real::is_inf)) return mpfr_set_inf(out[0].value, 1);
            std::vector<Real> squares;
            squares.reserve(3);
            std::vector<mpfr_ptr> terms;
            for (const Real& side : call.args) {
              terms.push_back(squares.emplace_back(2 * side.precision()));
              mpfr_sqr(terms.back(), side, MPFR_RNDN);
            }
            Real sum(2 * out[0].value.precision() + 4);
            sum.round_to_odd(mpfr_sum(sum, terms.data(), terms.size(), MPFR_RNDN));
            out[0].value.round_to_odd(mpfr_sqrt(out[0].value, sum, MPFR_RNDN));
          }};
}

Definition fused_multiply_add() {
  return {3, [](const Call& call, Outs out) {
            out[0].value.round_to_odd(
                mpfr_fma(out[0].value, call.args[0], call.args[1], call.args[2], to_mpfr(call.rounding)));
          }};
}

Definition extreme(bool maximum) {
  return quieting(amended(from_mpfr(maximum ? mpfr_max : mpfr_min), [](const Call& call, Exact& out) {
    const Real& x = call.args[0];
    const Real& y = call.args[1];
    if (x.is_zero() && y.is_zero() && x.is_negative() != y.is_negative()) out.latitude = Latitude::either_sign;
  }));
}

Definition remainder_and_quotient() {
  return {2, [](const Call& call, Outs out) {
            const Real& x = call.args[0];
            const Real& y = call.args[1];
            long quotient = 0;
            out[0].value.round_to_odd(mpfr_remquo(out[0].value, &quotient, x, y, MPFR_RNDN));
            if (out[0].value.is_nan()) return allow_anything(out[1]);
            // C promises the sign and the low three bits; 8 stands for a quotient that is not zero though they are.
            const bool large = quotient != 0 || mpfr_cmpabs(x, y) >= 0;
            const long low_bits = quotient % 8 == 0 && large ? 8 : std::abs(quotient % 8);
            mpfr_set_si(out[1].value, x.is_negative() != y.is_negative() ? -low_bits : low_bits, MPFR_RNDN);
            out[1].latitude = Latitude::low_three_bits;
          }};
}

Definition next_after() {
  return {2, [](const Call& call, Outs out) {
            const Real& x = call.args[0];
            const Real& y = call.args[1];
            if (x.is_nan() || y.is_nan()) return mpfr_set_nan(out[0].value);
            if (mpfr_equal_p(x, y) != 0) return out[0].value.assign(y);
            const Format& format = call.arg_format;
            const Bits bits = round_to(format, Rounding::nearest, x).bits;
            const bool outward = (mpfr_less_p(x, y) != 0) != x.is_negative();
            const Bits size = x.is_zero() ? 1 : outward ? format.magnitude(bits) + 1 : format.magnitude(bits) - 1;
            out[0].value.assign(decode(format, format.with_sign(size, (x.is_zero() ? y : x).is_negative())));
          }};
}

Definition times_two_to_the() {
  return from_mpfr([](mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr n, mpfr_rnd_t rounding) {
    return mpfr_mul_2si(out, x, std::clamp(mpfr_get_si(n, MPFR_RNDZ), -(1L << 20), 1L << 20), rounding);
  });
}

Definition to_whole_number(std::optional<mpfr_rnd_t> direction) {
  return integer_result({1,
                         [direction](const Call& call, Outs out) {
                           Real whole = call.args[0];
                           if (direction == MPFR_RNDNA) {
                             mpfr_round(whole, whole);
                           } else {
                             mpfr_rint(whole, whole, direction.value_or(to_mpfr(call.rounding)));
                           }
                           out[0].value.assign(whole);
                         },
                         Shape::stepped});
}

Definition fractional_part() { return from_mpfr(mpfr_frac); }

Definition fraction_and_exponent() {
  return {1, [](const Call& call, Outs out) {
            mpfr_exp_t exponent = 0;
            out[0].value.round_to_odd(mpfr_frexp(&exponent, out[0].value, call.args[0], MPFR_RNDN));
            if (!call.args[0].is_finite()) return allow_anything(out[1]);
            mpfr_set_si(out[1].value, exponent, MPFR_RNDN);
          }};
}

Definition binary_exponent(bool as_integer) {
  return {1,
          [as_integer](const Call& call, Outs out) {
            const Real& x = call.args[0];
            if (x.is_regular() || (as_integer && x.is_inf())) {
              mpfr_set_si(out[0].value, x.is_inf() ? INT_MAX : x.exponent(), MPFR_RNDN);
            } else if (as_integer) {
              allow_anything(out[0]);  // FP_ILOGB0 and FP_ILOGBNAN are each platform's own
            } else if (x.is_nan()) {
              mpfr_set_nan(out[0].value);
            } else {
              mpfr_set_inf(out[0].value, x.is_zero() ? -1 : 1);
            }
          },
          Shape::stepped};
}

// Negative exponents truncate towards zero, so only 1 and -1 survive them.
Definition integer_power() { return integer_result(from_mpfr(mpfr_pow)); }

Definition conversion() { return integer_result(from_mpfr(mpfr_set)); }

Definition classification(int (*predicate)(const Real&, const Format&)) {
  return {1,
          [predicate](const Call& call, Outs out) {
            // An integer is promoted to double first.
            const Format format = call.arg_format.is_real() ? call.arg_format : binary64();
            mpfr_set_si(out[0].value, predicate(call.args[0], format), MPFR_RNDN);
          },
          Shape::stepped};
}

Class class_of(const Real& x, const Format& format) {
  if (x.is_regular()) return x.exponent() < format.emin ? subnormal_class : normal_class;
  return x.is_nan() ? nan_class : x.is_inf() ? infinite_class : zero_class;
}

}  // namespace ulpscope
