#include "reference/screen/interpolation.hpp"

#include <cmath>

namespace ulpscope {

double short_cosine(double half_turns) {
  Real cosine(14);
  mpfr_cospi(cosine, Real(half_turns, 53), MPFR_RNDN);
  return cosine.to_double();
}

Wide to_wide(const Real& value, long scale) {
  Real rest = value;
  mpfr_mul_2si(rest, rest, -scale, MPFR_RNDN);
  const double hi = rest.to_double();
  mpfr_sub_d(rest, rest, hi, MPFR_RNDN);
  return {hi, rest.to_double()};
}

template <bool wide>
auto Interpolation<wide>::nodes() -> const std::array<double, node_count>& {
  static const auto all = [] {
    std::array<double, node_count> points{};
    for (int i = 0; i < node_count; ++i) points[i] = short_cosine((i + 0.5) / node_count);
    return points;
  }();
  return all;
}

template <bool wide>
const std::array<double, 3>& Interpolation<wide>::checks() {
  static const std::array points{0.0, short_cosine(2.0 / node_count), short_cosine(1 - 3.0 / node_count)};
  return points;
}

template <bool wide>
Polynomial<wide> Interpolation<wide>::through(Values values, double radius) {
  const auto& t = nodes();
  // Newton's divided differences, then his form multiplied out.
  for (int order = 1; order < node_count; ++order) {
    for (int i = node_count - 1; i >= order; --i) values[i] = (values[i] - values[i - 1]) / Wide{t[i] - t[i - order]};
  }
  for (int k = node_count - 2; k >= 0; --k) {
    for (int i = k; i < node_count - 1; ++i) values[i] = values[i] - values[i + 1] * Wide{t[k]};
  }
  Polynomial<wide> polynomial{};
  double factor = 1;
  for (int i = 0; i < node_count; ++i, factor /= radius) {
    polynomial.hi[i] = values[i].hi * factor;
    if (i < Precision<wide>::wide_terms) polynomial.lo[i] = values[i].lo * factor;
  }
  return polynomial;
}

template <bool wide>
double Interpolation<wide>::rounding_error(const Polynomial<wide>& polynomial, double radius) {
  double error = 0;
  double above = 0;  // bounds the partial sum of the higher terms
  for (int i = node_count - 1; i >= 0; --i) {
    const double term = std::abs(polynomial.hi[i]);
    const double product = above * radius;
    error *= radius;
    if (i >= Precision<wide>::wide_terms) {
      error += 0x1p-52 * (term + product);
    } else {
      error += 0x1p-101 * (term + product) + (product <= term / 2 || i == 0 ? 0 : 0x1p-53 * product);
    }
    above = term + product;
  }
  return error;
}

template struct Interpolation<false>;
template struct Interpolation<true>;

}  // namespace ulpscope
