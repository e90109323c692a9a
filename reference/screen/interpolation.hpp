#pragma once

#include <array>

#include "reference/real.hpp"
#include "reference/screen/number.hpp"

namespace ulpscope {

using Wide = Number<double, true>;

// value * 2^-scale
Wide to_wide(const Real& value, long scale = 0);

// cos(pi * half_turns) to 14 bits, so that arguments made from it are exact.
double short_cosine(double half_turns);

// Interpolation near Chebyshev's nodes on [-1, 1].
template <bool wide>
struct Interpolation {
  static constexpr int node_count = Precision<wide>::degree + 1;
  using Values = std::array<Wide, node_count>;

  static const std::array<double, node_count>& nodes();

  // Between the nodes, where the interpolation's error peaks; it peaks at -1 and 1 too.
  static const std::array<double, 3>& checks();

  // The polynomial in t through values[i] at t = nodes()[i] * radius, for a radius that is a power of two.
  static Polynomial<wide> through(Values values, double radius);

  // A bound on what rounding costs horner() for |t| <= radius.
  static double rounding_error(const Polynomial<wide>& polynomial, double radius);
};

}  // namespace ulpscope
