// Evaluates formulas in interval arithmetic.

#include <algorithm>
#include <cmath>
#include <set>

#include "reference/formula/fraction.hpp"
#include "reference/formula/node.hpp"

namespace ulpscope {
namespace {

using Node = Formula::Node;
using Shape = Definition::Shape;

constexpr mpfr_prec_t max_precision = 8192;
constexpr mpfr_prec_t max_gamma_precision = 1640;
// Reducing an argument beyond this by a period would take MPFR too long.
constexpr long max_oscillating_exponent = 1 << 15;

// Beyond 2^1300 either way, a value is of no account beside any double.
constexpr long telling_exponent = 1300;

// One value (which may be NaN), or an interval that the value lies strictly within.
struct Enclosure {
  Real low;
  Real high;
  bool known = true;
  Fraction fraction;  // the value within the interval, where that is known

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
  hull.fraction.reset();
  if (!other.known || hull.low.is_nan() != other.low.is_nan()) hull.known = false;
  if (!hull.known || hull.low.is_nan()) return;
  if (mpfr_less_p(other.low, hull.low) != 0) hull.low = std::move(other.low);
  if (mpfr_greater_p(other.high, hull.high) != 0) hull.high = std::move(other.high);
}

// Widens an enclosure by a distance and two units in the last place.
void loosen(Enclosure& hull, const Real& distance) {
  mpfr_sub(hull.low, hull.low, distance, MPFR_RNDD);
  mpfr_add(hull.high, hull.high, distance, MPFR_RNDU);
  for (int step = 0; step < 2; ++step) {
    if (hull.low.is_regular()) mpfr_nextbelow(hull.low);
    if (hull.high.is_regular()) mpfr_nextabove(hull.high);
  }
}

// A value that matters and falls by 2^16 or more could hide a peak between a fit's nodes.
bool is_steep(const Enclosure& range) {
  if (range.is_point()) return false;
  const auto size = [](const Real& end) {
    return end.is_regular() ? end.exponent() : end.is_zero() ? -(1L << 40) : 1L << 40;
  };
  const auto [smaller, larger] = std::minmax({size(range.low), size(range.high)});
  // The logarithm of what overflowed MPFR has no upper bound, yet no pole.
  if (!range.straddles_zero() && larger == 1L << 40 && smaller >= 28) return false;
  return range.straddles_zero() || (larger > -telling_exponent && smaller < telling_exponent && larger - smaller > 16);
}

// An operand's ends, and the places between them where a function may have a pole, a jump or a lone value.
std::vector<Real> places_in(const Enclosure& operand) {
  if (operand.is_point()) return {operand.low};
  std::vector<Real> places = {operand.low, operand.high};
  if (operand.straddles_zero()) places.insert(places.end(), {Real(0.0, 2), Real(-0.0, 2)});
  Real half = operand.low;
  mpfr_mul_2si(half, half, 1, MPFR_RNDN);
  mpfr_floor(half, half);
  mpfr_mul_2si(half, half, -1, MPFR_RNDN);
  for (int step = 0; step < 2; ++step) {
    mpfr_add_d(half, half, 0.5, MPFR_RNDU);
    if (half.is_regular() && mpfr_less_p(half, operand.high) != 0) places.push_back(half);
  }
  return places;
}

class Evaluator {
 public:
  Evaluator(std::vector<Enclosure> args, mpfr_prec_t precision, const Format& format, double max_swing,
            bool with_fractions = false)
      : args_(std::move(args)),
        precision_(precision),
        format_(format),
        max_swing_(max_swing),
        with_fractions_(with_fractions) {}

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
  // The first comparison or step that could go either way, or null.
  [[nodiscard]] const Node* open_step() const { return open_step_; }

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
    Enclosure enclosure = around(number);
    if (with_fractions_) enclosure.fraction = fraction_of(text);
    return enclosure;
  }

  // Narrows the result of a call to its exact value, if that is a fraction.
  void sharpen(const Node& node, const std::vector<Enclosure>& operands, Enclosure& hull) const {
    std::vector<Fraction> fractions;
    fractions.reserve(operands.size());
    for (const Enclosure& it : operands) fractions.push_back(it.is_point() ? fraction_of(it.low) : it.fraction);
    Fraction exact = apply_to_fractions(node.name, fractions);
    if (!exact) return;
    Real number(precision_);
    number.round_to_odd(mpfr_set_q(number, exact->get_mpq_t(), MPFR_RNDN));
    hull = around(number);
    hull.fraction = std::move(exact);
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
    Enclosure hull = over_corners(function, operands);
    if (with_fractions_ && hull.known && !hull.is_point()) sharpen(node, operands, hull);
    if (!hull.known || std::ranges::all_of(operands, &Enclosure::is_point)) return hull;
    if (open_step_ == nullptr && function.shape == Shape::stepped && !hull.is_point()) open_step_ = &node;
    if (max_swing_ > 0) {
      if (function.shape == Shape::oscillating || node.hazard == Node::Hazard::turn)
        allow_for_turn(function, operands, hull);
      smooth_ = smooth_ && !is_rough(node, operands, hull);
    } else if (function.shape == Shape::oscillating && !hull.is_point()) {
      loosen(hull, Real(0.0, 2));  // a peak may lie between the ends
    }
    return hull;
  }

  [[nodiscard]] Enclosure at(const Definition& function, std::span<const Real> args) const {
    Exact exact{Real(precision_)};
    function.evaluate({args, format_, format_}, std::span(&exact, 1));
    return exact.certainty == Exact::Certainty::known ? around(exact.value) : unknown();
  }

  [[nodiscard]] Enclosure over_corners(const Definition& function, const std::vector<Enclosure>& operands) const {
    std::vector<std::vector<Real>> places;
    size_t corners = 1;
    for (const Enclosure& operand : operands) corners *= places.emplace_back(places_in(operand)).size();
    std::optional<Enclosure> hull;
    for (size_t number = 0; number < corners; ++number) {
      std::vector<Real> corner;
      for (size_t rest = number; const std::vector<Real>& choices : places) {
        corner.push_back(choices[rest % choices.size()]);
        rest /= choices.size();
      }
      if (hull) widen(*hull, at(function, corner));
      if (!hull) hull = at(function, corner);
    }
    return std::move(*hull);
  }

  // Over a wide interval a function may turn between the ends, which its bulge in the middle shows.
  void allow_for_turn(const Definition& function, const std::vector<Enclosure>& operands, Enclosure& hull) {
    if (!hull.low.is_finite() || !hull.high.is_finite()) return;
    std::array<std::vector<Real>, 3> args;
    for (const Enclosure& operand : operands) {
      Real middle(precision_);
      mpfr_add(middle, operand.low, operand.high, MPFR_RNDN);
      mpfr_mul_2si(middle, middle, -1, MPFR_RNDN);
      args[0].push_back(operand.low);
      args[1].push_back(middle);
      args[2].push_back(operand.high);
    }
    // Near a peak the three values may be one double.
    const Real centre = at(function, args[1]).low;
    const auto from_centre = [&](const std::vector<Real>& end) {
      Real rise = at(function, end).low;
      mpfr_sub(rise, rise, centre, MPFR_RNDN);
      return rise.to_double();
    };
    const double first = from_centre(args[0]);
    const double last = from_centre(args[2]);
    const double bulge = std::abs(first + last) / 2;
    const double size = std::max(std::abs(centre.to_double() + first), std::abs(centre.to_double() + last));
    if (bulge <= std::ldexp(size, 8 - static_cast<int>(precision_)) || 8 * bulge <= std::abs(last - first)) return;
    loosen(hull, Real(2 * bulge, 53));
    smooth_ = smooth_ && 4 * bulge < size;
  }

  static bool is_rough(const Node& node, const std::vector<Enclosure>& operands, const Enclosure& result) {
    if (node.hazard == Node::Hazard::anywhere) return true;
    if (result.is_point() || node.hazard == Node::Hazard::none) return false;
    if (node.function->shape == Shape::stepped) return true;
    if (node.hazard == Node::Hazard::divisor) return is_steep(operands[1]);
    if (node.hazard == Node::Hazard::crossing)
      return mpfr_less_p(operands[0].low, operands[1].high) != 0 && mpfr_less_p(operands[1].low, operands[0].high) != 0;
    // A plain zero of the result is no hazard, but a pole is.
    const bool steep = result.straddles_zero() ? result.low.is_inf() || result.high.is_inf() : is_steep(result);
    return steep || std::ranges::any_of(operands, is_steep);
  }

  std::vector<Enclosure> args_;
  mpfr_prec_t precision_;
  Format format_;
  double max_swing_;  // the widest interval on which an oscillating function is taken as monotone; 0 to be rigorous
  bool with_fractions_;
  bool smooth_ = true;
  const Node* open_step_ = nullptr;
};

// The value just inside one end of an open interval, rounded to odd.
Real just_inside(const Real& end, int direction, mpfr_prec_t precision) {
  Real inside(precision);
  const int ternary = mpfr_set(inside, end, MPFR_RNDN);
  if (inside.is_zero()) mpfr_set_zero(inside, direction);
  inside.round_to_odd(ternary != 0 ? ternary : -direction);
  return inside;
}

// Sets the value if every number in the enclosure would be judged alike, or if they all lie close about one number.
void settle(const Enclosure& enclosure, const Format& format, Exact& out) {
  out.certainty = enclosure.known ? Exact::Certainty::known : Exact::Certainty::undecided;
  if (!enclosure.known) return;
  if (enclosure.is_point()) return out.value.assign(enclosure.low);
  Real low = just_inside(enclosure.low, 1, out.value.precision());
  Real high = just_inside(enclosure.high, -1, out.value.precision());
  const long negligible = format.emin - format.precision - 140;
  const long overwhelming = format.emax() + 1200;
  const bool tiny = std::max(low.exponent(), high.exponent()) < negligible;
  const bool one_sign = low.is_negative() == high.is_negative();
  if (mpfr_equal_p(low, high) != 0 ||
      (one_sign && (tiny || std::min(low.exponent(), high.exponent()) > overwhelming))) {
    out.value = low.is_negative() == tiny ? low : high;
    return;
  }
  mpfr_nextabove(low);
  mpfr_nextbelow(high);
  out.value = tiny ? Real(0.0, low.precision()) : low;
  out.certainty = tiny || mpfr_equal_p(low, high) != 0 ? Exact::Certainty::near : Exact::Certainty::undecided;
}

// No precision tells exp(log(x)) from x. Unless the side decides the rounding, enough to see x^4 beside 1 will do.
bool is_near_enough(const Call& call, const Format& format, const Real& value, mpfr_prec_t precision) {
  long enough = 512;
  for (const Real& arg : call.args)
    enough = std::max(enough, arg.is_regular() ? 512 + 4 * std::abs(arg.exponent()) : 0);
  if (precision < enough || call.rounding != Rounding::nearest || value.precision() > 256) return false;
  return !is_rounding_boundary(format, call.rounding, value);
}

// MPFR needs seconds for these at the top precision.
bool calls_gamma(const Node& node) {
  return node.name.ends_with("gamma") || std::ranges::any_of(node.operands, calls_gamma);
}

// The comparisons and steps that hang on an identity, as in exp(log(x)) == x. More precision is wasted on them.
using Identities = std::set<const Node*>;

void evaluate(const Node& root, const Identities& identities, const Call& call, Exact& out) {
  std::vector<Enclosure> args;
  for (const Real& arg : call.args) args.push_back({arg, arg});
  const Format format = call.result_format.is_real() ? call.result_format : binary64();
  const mpfr_prec_t first = out.value.precision() + 64;
  const mpfr_prec_t last = std::max(calls_gamma(root) ? max_gamma_precision : max_precision, 2 * first);
  for (mpfr_prec_t precision = first;; precision = std::min(precision * 5 / 2 + 128, last)) {
    Evaluator evaluator(args, precision, call.arg_format, 0, precision > first);
    settle(evaluator.value(root), format, out);
    if (out.certainty == Exact::Certainty::known || precision == last) break;
    if (out.certainty == Exact::Certainty::undecided && identities.contains(evaluator.open_step())) break;
    if (out.certainty == Exact::Certainty::near && is_near_enough(call, format, out.value, precision)) break;
  }
  if (out.certainty == Exact::Certainty::undecided) mpfr_set_nan(out.value);
}

void find_identities(const Node& node, Identities& found) {
  for (const Node& operand : node.operands) find_identities(operand, found);
  if (node.role != Node::Role::call || node.function->shape != Shape::stepped) return;
  const auto value = [&](const Call& call, std::span<Exact> out) { evaluate(node, found, call, out[0]); };
  if (resists_precision({3, value})) found.insert(&node);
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
  Identities identities;
  find_identities(formula.root(), identities);
  definition.evaluate = [formula, identities](const Call& call, std::span<Exact> out) {
    evaluate(formula.root(), identities, call, out[0]);
  };
  definition.is_smooth_on = [formula, identities](double low, double high) {
    const Interval piece{low, high};
    const int smallness = std::max(-std::ilogb(std::max(std::abs(low), std::abs(high))), 0);
    Evaluator evaluator(enclosures_of(std::span(&piece, 1)), 127 + 2 * smallness, binary64(), 1);
    if (!evaluator.value(formula.root()).known || !evaluator.was_smooth()) return false;
    // Values that no precision settles are slow to get, and no fit to them would decide anything.
    const Real x(low + (high - low) * 0.618, 53);
    Exact exact{Real(127)};
    evaluate(formula.root(), identities, {std::span(&x, 1)}, exact);
    return exact.certainty == Exact::Certainty::known;
  };
  return definition;
}

bool resists_precision(const Definition& definition) {
  int unsettled = 0;
  for (const double first : {0.31, 0.87, 1.43, 5.9, -0.57, -2.3}) {
    const std::array args = {Real(first, 24), Real(first * 1.7, 24), Real(first / 2.9, 24)};
    Exact exact{Real(127)};
    definition.evaluate({std::span(args).first(definition.arity)}, std::span(&exact, 1));
    unsettled += exact.certainty == Exact::Certainty::known ? 0 : 1;
  }
  return unsettled > 1;
}

}  // namespace ulpscope
