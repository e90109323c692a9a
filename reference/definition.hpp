#pragma once

#include <array>
#include <functional>
#include <span>

#include "reference/real.hpp"

namespace ulpscope {

// One output of a function, rounded to odd at the precision that the caller gave `value`.
struct Exact {
  enum class Certainty {
    known,
    near,  // indistinguishable from `value` at the greatest precision tried, but perhaps not equal to it
    undecided
  };
  Real value;
  Latitude latitude = Latitude::none;
  Certainty certainty = Certainty::known;
};

struct Call {
  std::span<const Real> args;
  // For the few functions that depend on them: isnormal, nextafter, rint, fmax of a signalling NaN.
  Format arg_format = binary64();
  Format result_format = binary64();
  Rounding rounding = Rounding::nearest;
  bool signalling = false;
};

// What a function is, in MPFR's arithmetic.
struct Definition {
  using Evaluate = std::function<void(const Call&, std::span<Exact>)>;

  // For interval arithmetic: how the function behaves in each argument, on each side of zero.
  enum class Shape { monotone, stepped, oscillating };

  int arity = 1;
  Evaluate evaluate;
  Shape shape = Shape::monotone;
  // Whether a polynomial may be fitted between two arguments. Unset where the values alone show it.
  std::function<bool(double, double)> is_smooth_on;
};

// Definitions from MPFR's own functions.
Definition from_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t));
Definition from_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t));
Definition from_test(int (*predicate)(mpfr_srcptr, mpfr_srcptr));

inline Definition shaped(Definition::Shape shape, Definition definition) {
  definition.shape = shape;
  return definition;
}

// The first output for one argument.
Exact evaluate_at(const Definition& definition, const Real& x, mpfr_prec_t precision);

}  // namespace ulpscope
