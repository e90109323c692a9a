// One record a function.

#include <numbers>

#include "functions/definitions/definitions.hpp"
#include "functions/function.hpp"
#include "reference/formats.hpp"

namespace ulpscope {
namespace {

using Records = std::vector<Function>;
using Shape = Definition::Shape;
using std::numbers::pi;

constexpr double inf = HUGE_VAL;

// clang-format off

Records exponentials() {
  const std::pair<std::string, std::string> positive = {"0", "inf"};
  return {
    {.name = "exp", .definition = from_mpfr(mpfr_exp), .range = positive, .complex = from_mpc(mpc_exp)},
    {.name = "exp2", .definition = from_mpfr(mpfr_exp2), .range = positive},
    {.name = "exp10", .definition = from_mpfr(mpfr_exp10), .range = positive},
    {.name = "expm1", .definition = from_mpfr(mpfr_expm1), .range = {"-1", "inf"}},
    {.name = "log", .definition = from_mpfr(mpfr_log), .domain = {0, inf}, .complex = from_mpc(mpc_log)},
    {.name = "log2", .definition = from_mpfr(mpfr_log2), .domain = {0, inf}},
    {.name = "log10", .definition = from_mpfr(mpfr_log10), .domain = {0, inf}, .points = {10, 1e10}},
    {.name = "log1p", .definition = from_mpfr(mpfr_log1p), .domain = {-1, inf}},
    {.name = "sqrt", .definition = from_mpfr(mpfr_sqrt), .range = positive, .domain = {0, inf}, .complex = from_mpc(mpc_sqrt)},
    {.name = "rsqrt", .definition = reciprocal_square_root(), .domain = {0, inf}},
    {.name = "cbrt", .definition = from_mpfr(mpfr_cbrt), .points = {8, 27}},
    {.name = "rcbrt", .definition = reciprocal_cube_root(), .points = {8, 27}},
    {.name = "pow", .definition = quieting(from_mpfr(mpfr_pow)), .signature = "r(rr)", .recipe = Recipe::power,
     .pairing = Pairing::power, .complex = complex_power(), .integer = integer_power()},
    {.name = "pown", .definition = quieting(from_mpfr(mpfr_pow)), .signature = "r(ri)", .recipe = Recipe::power,
     .pairing = Pairing::power},
    {.name = "hypot", .definition = quieting(from_mpfr(mpfr_hypot)), .signature = "r(rr)", .recipe = Recipe::norm,
     .range = positive, .pairing = Pairing::similar_size},
    {.name = "hypot3", .definition = quieting(three_argument_norm()), .signature = "r(rrr)", .recipe = Recipe::norm,
     .range = positive, .pairing = Pairing::similar_size},
    {.name = "norm3d", .definition = quieting(three_argument_norm()), .signature = "r(rrr)", .recipe = Recipe::norm,
     .range = positive, .pairing = Pairing::similar_size},
    {.name = "rhypot", .definition = quieting(composed("1 / hypot(x, y)")), .signature = "r(rr)", .recipe = Recipe::norm,
     .variant = Variant::reciprocal, .range = positive, .pairing = Pairing::similar_size},
  };
}

Function periodic(std::string name, Variant variant, Definition definition, Definition complex = {}) {
  const bool bounded = variant != Variant::tan && variant != Variant::tanpi;
  const double half_turn = variant < Variant::sinpi ? pi : 1;
  return {.name = std::move(name), .definition = shaped(Shape::oscillating, std::move(definition)),
          .signature = variant == Variant::sincos || variant == Variant::sincospi ? "rr(r)" : "r(r)",
          .recipe = Recipe::periodic, .variant = variant, .range = {bounded ? "-1" : "", bounded ? "1" : ""},
          .points = {half_turn / 4, half_turn / 2, half_turn, 3 * half_turn / 2, 2 * half_turn},
          .folded = Interval{1, inf}, .complex = std::move(complex)};
}

Records trigonometry() {
  return {
    periodic("sin", Variant::sin, from_mpfr(mpfr_sin), from_mpc(mpc_sin)),
    periodic("cos", Variant::cos, from_mpfr(mpfr_cos), from_mpc(mpc_cos)),
    periodic("tan", Variant::tan, from_mpfr(mpfr_tan), complex_tangent(false)),
    periodic("sincos", Variant::sincos, both(from_mpfr(mpfr_sin), from_mpfr(mpfr_cos))),
    periodic("sinpi", Variant::sinpi, from_mpfr(mpfr_sinpi)),
    periodic("cospi", Variant::cospi, from_mpfr(mpfr_cospi)),
    periodic("tanpi", Variant::tanpi, from_mpfr(mpfr_tanpi)),
    periodic("sincospi", Variant::sincospi, both(from_mpfr(mpfr_sinpi), from_mpfr(mpfr_cospi))),
    {.name = "asin", .definition = from_mpfr(mpfr_asin), .range = {"-pi / 2", "pi / 2"}, .domain = {-1, 1}, .complex = from_mpc(mpc_asin)},
    {.name = "acos", .definition = from_mpfr(mpfr_acos), .range = {"0", "pi"}, .domain = {-1, 1}, .complex = from_mpc(mpc_acos)},
    {.name = "atan", .definition = from_mpfr(mpfr_atan), .range = {"-pi / 2", "pi / 2"}, .complex = from_mpc(mpc_atan)},
    {.name = "atan2", .definition = from_mpfr(mpfr_atan2), .signature = "r(rr)", .recipe = Recipe::angle,
     .range = {"-pi", "pi"}, .pairing = Pairing::similar_size},
    {.name = "sinh", .definition = from_mpfr(mpfr_sinh), .complex = from_mpc(mpc_sinh)},
    {.name = "cosh", .definition = from_mpfr(mpfr_cosh), .range = {"1", "inf"}, .complex = from_mpc(mpc_cosh)},
    {.name = "tanh", .definition = from_mpfr(mpfr_tanh), .range = {"-1", "1"}, .complex = complex_tangent(true)},
    {.name = "asinh", .definition = from_mpfr(mpfr_asinh), .complex = from_mpc(mpc_asinh)},
    {.name = "acosh", .definition = from_mpfr(mpfr_acosh), .range = {"0", "inf"}, .domain = {1, inf}, .complex = complex_area_cosine()},
    {.name = "atanh", .definition = from_mpfr(mpfr_atanh), .domain = {-1, 1}, .complex = from_mpc(mpc_atanh)},
  };
}

Function bessel(std::string name, Variant variant, int order, Definition definition) {
  return {.name = std::move(name), .definition = shaped(Shape::oscillating, fading(std::move(definition))),
          .recipe = Recipe::bessel, .variant = variant, .domain = {variant >= Variant::y0 ? 0 : -inf, inf},
          .folded = Interval{32, inf}, .smooth_parts = {bessel_modulus(order), bessel_lag(order)}};
}

Records special_functions() {
  const std::vector<double> poles = {2, 3, 4, 5, 10};
  return {
    {.name = "erf", .definition = from_mpfr(mpfr_erf), .range = {"-1", "1"}},
    {.name = "erfc", .definition = complementary_error(), .range = {"0", "2"}},
    {.name = "erfcx", .definition = scaled_complementary_error(), .range = {"0", "inf"}},
    {.name = "erfinv", .definition = inverse_error(false), .domain = {-1, 1}},
    {.name = "erfcinv", .definition = with_either_zero(inverse_error(true)), .domain = {0, 2}},
    {.name = "normcdf", .definition = composed("erfc(-x / sqrt(2)) / 2"), .range = {"0", "1"}},
    {.name = "normcdfinv", .definition = with_either_zero(composed("0 - sqrt(2) * erfcinv(2 * x)")), .domain = {0, 1}, .points = {0.5}},
    {.name = "tgamma", .definition = shaped(Shape::oscillating, from_mpfr(mpfr_gamma)), .recipe = Recipe::gamma,
     .variant = Variant::tgamma, .points = poles, .folded = Interval{-inf, -1}, .smooth_parts = {reflected_gamma(false)}},
    {.name = "lgamma", .definition = shaped(Shape::oscillating, log_gamma()), .recipe = Recipe::gamma,
     .variant = Variant::lgamma, .points = poles, .folded = Interval{-inf, -1}, .smooth_parts = {reflected_gamma(true)}},
    bessel("j0", Variant::j0, 0, from_mpfr(mpfr_j0)),
    bessel("j1", Variant::j1, 1, from_mpfr(mpfr_j1)),
    bessel("y0", Variant::y0, 0, from_mpfr(mpfr_y0)),
    bessel("y1", Variant::y1, 1, from_mpfr(mpfr_y1)),
    {.name = "jn", .definition = bessel_of_order(false), .signature = "r(ir)", .recipe = Recipe::recurrence,
     .first_orders = {"j0", "j1"}, .max_order = 128},
    {.name = "yn", .definition = bessel_of_order(true), .signature = "r(ir)", .recipe = Recipe::recurrence,
     .variant = Variant::y0, .first_orders = {"y0", "y1"}, .max_order = 128},
  };
}

Records activations() {
  return {
    {.name = "sigmoid", .definition = composed("1 / (1 + exp(-x))"), .range = {"0", "1"}, .promotes = false},
    {.name = "silu", .definition = composed("x == -inf ? -0 : x / (1 + exp(-x))"), .promotes = false},
    {.name = "gelu", .definition = composed("x == -inf ? -0 : x * erfc(-x / sqrt(2)) / 2"), .promotes = false},
    {.name = "gelu_tanh", .definition = composed("x == -inf ? -0 : x / (1 + exp(-sqrt(8 / pi) * (x + 0.044715 * x^3)))"), .promotes = false},
    {.name = "softplus", .definition = composed("x > 0 ? x + log1p(exp(-x)) : log1p(exp(x))"), .range = {"0", "inf"}, .points = {20}, .promotes = false},
    {.name = "logit", .definition = with_either_zero(composed("log(x / (1 - x))")), .domain = {0, 1}, .points = {0.5}, .promotes = false},
  };
}

Function exact(std::string name, std::string signature, Variant variant, Definition definition) {
  const bool product = variant == Variant::fma;
  return {.name = std::move(name), .definition = std::move(definition), .signature = std::move(signature),
          .recipe = Recipe::exact, .variant = variant, .points = {0.5, 1.5, 2.5},
          .pairing = product ? Pairing::product : Pairing::similar_size,
          .promotes = variant != Variant::nextafter && variant != Variant::copysign};
}

Function an_operator(Function function, Definition complex = {}) {
  function.promotes = false;
  function.complex = std::move(complex);
  return function;
}

Records arithmetic() {
  const auto stepped = [](Definition definition) { return shaped(Shape::stepped, std::move(definition)); };
  return {
    an_operator(exact("add", "r(rr)", Variant::add, from_mpfr(mpfr_add))),
    an_operator(exact("sub", "r(rr)", Variant::sub, from_mpfr(mpfr_sub))),
    an_operator(exact("mul", "r(rr)", Variant::mul, from_mpfr(mpfr_mul)), complex_arithmetic(false)),
    an_operator(exact("div", "r(rr)", Variant::div, from_mpfr(mpfr_div)), complex_arithmetic(true)),
    an_operator({.name = "neg", .definition = from_mpfr(mpfr_neg)}),
    an_operator({.name = "rcp", .definition = composed("1 / x")}),
    {.name = "fabs", .definition = from_mpfr(mpfr_abs)},
    exact("fma", "r(rrr)", Variant::fma, fused_multiply_add()),
    exact("fdim", "r(rr)", Variant::fdim, from_mpfr(mpfr_dim)),
    exact("fmax", "r(rr)", Variant::fmax, extreme(true)),
    exact("fmin", "r(rr)", Variant::fmin, extreme(false)),
    exact("fmod", "r(rr)", Variant::fmod, shaped(Shape::oscillating, from_mpfr(mpfr_fmod))),
    exact("remainder", "r(rr)", Variant::remainder, shaped(Shape::oscillating, from_mpfr(mpfr_remainder))),
    exact("remquo", "ri(rr)", Variant::remquo, remainder_and_quotient()),
    exact("copysign", "r(rr)", Variant::copysign, stepped(from_mpfr(mpfr_copysign))),
    exact("nextafter", "r(rr)", Variant::nextafter, next_after()),
    exact("ldexp", "r(ri)", Variant::ldexp, times_two_to_the()),
    exact("scalbn", "r(ri)", Variant::ldexp, times_two_to_the()),
    exact("ceil", "r(r)", Variant::ceil, to_whole_number(MPFR_RNDU)),
    exact("floor", "r(r)", Variant::floor, to_whole_number(MPFR_RNDD)),
    exact("trunc", "r(r)", Variant::trunc, to_whole_number(MPFR_RNDZ)),
    exact("round", "r(r)", Variant::round, to_whole_number(MPFR_RNDNA)),
    exact("rint", "r(r)", Variant::rint, to_whole_number({})),
    exact("nearbyint", "r(r)", Variant::rint, to_whole_number({})),
    exact("lround", "l(r)", Variant::round, to_whole_number(MPFR_RNDNA)),
    exact("llround", "l(r)", Variant::round, to_whole_number(MPFR_RNDNA)),
    exact("lrint", "l(r)", Variant::rint, to_whole_number({})),
    exact("llrint", "l(r)", Variant::rint, to_whole_number({})),
    exact("modf", "rr(r)", Variant::modf, both(fractional_part(), to_whole_number(MPFR_RNDZ))),
    {.name = "frexp", .definition = fraction_and_exponent(), .signature = "ri(r)"},
    {.name = "ilogb", .definition = binary_exponent(true), .signature = "i(r)"},
    {.name = "logb", .definition = binary_exponent(false)},
    an_operator(exact("reduce_sum", "r(p)", Variant::add, from_mpfr(mpfr_add))),
    an_operator(exact("reduce_prod", "r(p)", Variant::mul, from_mpfr(mpfr_mul))),
    an_operator(exact("reduce_max", "r(p)", Variant::fmax, extreme(true))),
    an_operator(exact("reduce_min", "r(p)", Variant::fmin, extreme(false))),
  };
}

Records integer_and_complex() {
  const auto extremum = [](std::string name, bool maximum) {
    return Function{.name = std::move(name), .signature = "r(rr)", .pairing = Pairing::similar_size, .integer = extreme(maximum)};
  };
  return {
    {.name = "abs", .complex = complex_to_real(mpc_abs), .integer = integer_result(from_mpfr(mpfr_abs))},
    {.name = "arg", .complex = complex_to_real(mpc_arg)},
    {.name = "conj", .complex = conjugate()},
    extremum("max", true),
    extremum("min", false),
  };
}

Records predicates() {
  const auto test = [](std::string name, int (*predicate)(const Real&, const Format&), std::string signature = "b(r)") {
    return Function{.name = std::move(name), .definition = classification(predicate), .signature = std::move(signature),
                    .depends_on_format = true};
  };
  const auto comparison = [](std::string name, Variant variant, int (*predicate)(mpfr_srcptr, mpfr_srcptr)) {
    return an_operator(exact(std::move(name), "b(rr)", variant, from_test(predicate)));
  };
  return {
    test("isnan", [](const Real& x, const Format&) -> int { return x.is_nan(); }),
    test("isinf", [](const Real& x, const Format&) -> int { return x.is_inf(); }),
    test("isfinite", [](const Real& x, const Format&) -> int { return x.is_finite(); }),
    test("isnormal", [](const Real& x, const Format& format) -> int { return class_of(x, format) == normal_class; }),
    test("signbit", [](const Real& x, const Format&) -> int { return x.is_negative(); }),
    test("fpclassify", [](const Real& x, const Format& format) -> int { return class_of(x, format); }, "i(r)"),
    comparison("eq", Variant::eq, mpfr_equal_p),
    comparison("ne", Variant::ne, [](mpfr_srcptr x, mpfr_srcptr y) -> int { return mpfr_equal_p(x, y) == 0; }),
    comparison("lt", Variant::lt, mpfr_less_p),
    comparison("le", Variant::le, mpfr_lessequal_p),
    comparison("gt", Variant::gt, mpfr_greater_p),
    comparison("ge", Variant::ge, mpfr_greaterequal_p),
    comparison("isless", Variant::lt, mpfr_less_p),
    comparison("islessequal", Variant::le, mpfr_lessequal_p),
    comparison("isgreater", Variant::gt, mpfr_greater_p),
    comparison("isgreaterequal", Variant::ge, mpfr_greaterequal_p),
    comparison("islessgreater", Variant::lessgreater, mpfr_lessgreater_p),
    comparison("isunordered", Variant::unordered, mpfr_unordered_p),
    // The consistency suite: its value is whether a rule holds.
    {.name = "predicates", .definition = from_test([](mpfr_srcptr, mpfr_srcptr) { return 1; }), .signature = "b(rr)",
     .recipe = Recipe::none, .pairing = Pairing::similar_size, .promotes = false},
  };
}

// clang-format on

Records casts() {
  std::vector<std::string> targets = {"f16x2", "bf16x2"};
  for (const auto& [name, format] : all_formats()) {
    if (format.category != Format::boolean && name != "f80") targets.emplace_back(name);
  }
  Records records;
  for (const std::string& target : targets) {
    records.push_back(an_operator(exact("to_" + target, "t(r)", Variant::cast, conversion())));
    records.back().target = target;
  }
  return records;
}

}  // namespace

const std::vector<Function>& catalogue() {
  static const Records all = [] {
    Records records;
    for (const auto family : {exponentials, trigonometry, special_functions, activations, arithmetic,
                              integer_and_complex, predicates, casts}) {
      for (Function& function : family()) records.push_back(std::move(function));
    }
    return records;
  }();
  return all;
}

}  // namespace ulpscope
