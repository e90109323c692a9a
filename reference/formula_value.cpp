// Evaluates formulas in interval arithmetic.

#include <algorithm>
#include <cmath>

#include "reference/formula_node.hpp"

namespace ulpscope {
namespace {

using Node = Formula::Node;
using Shape = Definition::Shape;

constexpr mpfr_prec_t max_precision = 8192;
// Reducing an argument beyond this by a period would take MPFR too long.
constexpr long max_oscillating_exponent = 1 << 15;

// One value (which may be NaN), or an interval that the value lies strictly within.
struct Enclosure {
  Real low;
  Real high;
  bool known = true;

  [[nodiscard]] bool is_point() const { return known && (low.is_nan() || mpfr_equal_p(low, high) != 0); }
  [[nodiscard]] bool straddles_zero() const { return mpfr_sgn(low) < 0 && mpfr_sgn(high) > 0; }
};

Enclosure unknown() { return {Real(), Real(), false}; }

// From a value rounded to odd.
Enclosure around(const Real& value) {
  Enclosure enclosure{value, value};
  if (!value.is_odd()) return enclosure;
  mpfr_nextbelow(enclosure.low);
  mpfr_nextabove(enclosure.high);
  if (value.exponent() < mpfr_get_emin()) {
    mpfr_set_zero(value.is_negative() ? enclosure.high : enclosure.low, value.is_negative() ? -1 : 1);
  }
  return enclosure;
}

void widen(Enclosure& hull, Enclosure other) {
  if (!other.known || hull.low.is_nan() != other.low.is_nan()) hull.known = false;
  if (!hull.known || hull.low.is_nan()) return;
  if (mpfr_less_p(other.low, hull.low) != 0) hull.low = std::move(other.low);
  if (mpfr_greater_p(other.high, hull.high) != 0) hull.high = std::move(other.high);
}

class Evaluator {
 public:
  Evaluator(std::vector<Enclosure> args, mpfr_prec_t precision, const Format& format, double max_swing)
      : args_(std::move(args)), precision_(precision), format_(format), max_swing_(max_swing) {}

  Enclosure value(const Node& node) {
    switch (node.role) {
      case Node::Role::argument: return args_.at(node.argument);
      case Node::Role::literal: return literal(node.literal);
      case Node::Role::call: return call(node);
      case Node::Role::choice: break;
    }
    const Enclosure condition = value(node.operands[0]);
    if (condition.is_point()) return value(node.operands[condition.low.is_zero() ? 2 : 1]);
    if (condition.known && mpfr_sgn(condition.low) * mpfr_sgn(condition.high) > 0) return value(node.operands[1]);
    smooth_ = false;
    Enclosure hull = value(node.operands[1]);
    widen(hull, value(node.operands[2]));
    return hull;
  }

  // Whether no branch, step, pole or narrow peak may lie within the arguments' intervals.
  [[nodiscard]] bool was_smooth() const { return smooth_; }

 private:
  [[nodiscard]] Enclosure literal(const std::string& text) const {
    Real number(precision_);
    if (text == "pi") {
      number.round_to_odd(mpfr_const_pi(number, MPFR_RNDN));
    } else if (text == "e") {
      number.round_to_odd(mpfr_exp(number, Real(1, 2), MPFR_RNDN));
    } else {
      number.round_to_odd(mpfr_strtofr(number, text.c_str(), nullptr, 0, MPFR_RNDN));
    }
    return around(number);
  }

  [[nodiscard]] bool too_wide_to_trust_ends(const Enclosure& arg) const {
    if (arg.low.is_regular() && arg.low.exponent() > max_oscillating_exponent) return true;
    if (arg.is_point()) return false;
    Real width;
    mpfr_sub(width, arg.high, arg.low, MPFR_RNDU);
    return max_swing_ > 0 ? mpfr_cmp_d(width, max_swing_) > 0
                          : !width.is_regular() || width.exponent() > -precision_ / 2;
  }

  Enclosure call(const Node& node) {
    const Definition& function = *node.function;
    std::vector<Enclosure> operands;
    for (const Node& operand : node.operands) {
      operands.push_back(value(operand));
      if (!operands.back().known) return unknown();
      if (function.shape == Shape::oscillating && too_wide_to_trust_ends(operands.back())) return unknown();
    }
    std::vector<Real> corner;
    std::optional<Enclosure> hull;
    visit_corners(function, operands, corner, hull);
    if (max_swing_ > 0 && hull->known && !hull->is_point()) note_roughness(function, operands, *hull);
    return std::move(*hull);
  }

  void visit_corners(const Definition& function, const std::vector<Enclosure>& operands, std::vector<Real>& corner,
                     std::optional<Enclosure>& hull) const {
    if (corner.size() == operands.size()) {
      Exact exact{Real(precision_)};
      function.evaluate({corner, format_, format_}, std::span(&exact, 1));
      Enclosure found = exact.certainty == Exact::Certainty::known ? around(exact.value) : unknown();
      if (hull) return widen(*hull, std::move(found));
      hull = std::move(found);
      return;
    }
    const auto visit = [&](const Real& end) {
      corner.push_back(end);
      visit_corners(function, operands, corner, hull);
      corner.pop_back();
    };
    const Enclosure& operand = operands[corner.size()];
    visit(operand.low);
    if (operand.is_point()) return;
    visit(operand.high);
    if (!operand.straddles_zero()) return;
    visit(Real(0.0, 2));
    visit(Real(-0.0, 2));
  }

  void note_roughness(const Definition& function, const std::vector<Enclosure>& operands, const Enclosure& result) {
    const bool crosses = std::ranges::any_of(operands, &Enclosure::straddles_zero);
    // A result that falls from a value that matters by 2^64 or more could hide a peak between the fit's nodes.
    const auto size = [](const Real& end) {
      return end.is_regular() ? end.exponent() : end.is_zero() ? -(1L << 40) : 1L << 40;
    };
    const long larger_end = std::max(size(result.low), size(result.high));
    const long smaller_end = std::min(size(result.low), size(result.high));
    const bool steep = function.arity == 1 && larger_end > -256 && smaller_end < 256 && larger_end - smaller_end > 64;
    const bool pole = (result.low.is_inf() && result.high.is_inf()) || (larger_end == 1L << 40 && smaller_end < 256);
    if (function.shape == Shape::stepped || pole || steep || (crosses && function.arity == 1)) {
      smooth_ = false;
    }
  }

  std::vector<Enclosure> args_;
  mpfr_prec_t precision_;
  Format format_;
  double max_swing_;  // the widest interval on which an oscillating function is taken as monotone; 0 to be rigorous
  bool smooth_ = true;
};

// The value just inside one end of an open interval, rounded to odd.
Real just_inside(const Real& end, int direction, mpfr_prec_t precision) {
  Real inside(precision);
  const int ternary = mpfr_set(inside, end, MPFR_RNDN);
  if (inside.is_zero()) mpfr_set_zero(inside, direction);
  inside.round_to_odd(ternary != 0 ? ternary : -direction);
  return inside;
}

// Sets the value if every number in the enclosure would be judged alike.
bool settle(const Enclosure& enclosure, const Format& format, bool last_try, Exact& out) {
  if (!enclosure.known) return false;
  if (enclosure.is_point()) {
    out.value.assign(enclosure.low);
    return true;
  }
  Real low = just_inside(enclosure.low, 1, out.value.precision());
  Real high = just_inside(enclosure.high, -1, out.value.precision());
  const long negligible = format.emin - format.precision - 140;
  const long overwhelming = format.emax() + 1200;
  const bool tiny = std::max(low.exponent(), high.exponent()) < negligible;
  const bool one_sign = low.is_negative() == high.is_negative();
  if (mpfr_equal_p(low, high) != 0 ||
      (one_sign && (tiny || std::min(low.exponent(), high.exponent()) > overwhelming))) {
    out.value = low.is_negative() == tiny ? low : high;
    return true;
  }
  if (!last_try) return false;
  mpfr_nextabove(low);
  mpfr_nextbelow(high);
  if (!tiny && mpfr_equal_p(low, high) == 0) return false;
  out.value = tiny ? Real(0.0, low.precision()) : low;
  out.certainty = Exact::Certainty::near;
  return true;
}

std::vector<Enclosure> enclosures_of(std::span<const Interval> intervals) {
  std::vector<Enclosure> args;
  for (const Interval& interval : intervals) args.push_back({Real(interval.low, 53), Real(interval.high, 53)});
  return args;
}

}  // namespace

Interval Formula::enclose(std::span<const Interval> args) const {
  const Enclosure result = Evaluator(enclosures_of(args), 127, binary64(), 0).value(*root_);
  if (!result.known || result.low.is_nan()) return {-HUGE_VAL, HUGE_VAL};
  return {result.low.to_double(MPFR_RNDD), result.high.to_double(MPFR_RNDU)};
}

Definition to_definition(const Formula& formula, int arity) {
  Definition definition{arity};
  definition.shape = Shape::oscillating;
  definition.evaluate = [formula](const Call& call, std::span<Exact> out) {
    std::vector<Enclosure> args;
    for (const Real& arg : call.args) args.push_back({arg, arg});
    const mpfr_prec_t first = out[0].value.precision() + 64;
    const mpfr_prec_t last = std::max(max_precision, 2 * first);
    for (mpfr_prec_t precision = first;; precision = std::min(3 * precision, last)) {
      const Enclosure result = Evaluator(args, precision, call.arg_format, 0).value(formula.root());
      if (settle(result, call.result_format.is_real() ? call.result_format : binary64(), precision == last, out[0]))
        return;
      if (precision == last) break;
    }
    mpfr_set_nan(out[0].value);
    out[0].certainty = Exact::Certainty::undecided;
  };
  definition.is_smooth_on = [formula](double low, double high) {
    const Interval piece{low, high};
    Evaluator evaluator(enclosures_of(std::span(&piece, 1)), 127, binary64(), 1);
    return evaluator.value(formula.root()).known && evaluator.was_smooth();
  };
  return definition;
}

}  // namespace ulpscope
