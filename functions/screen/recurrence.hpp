#pragma once

// The recipe for jn and yn: from the tables of orders 0 and 1, by f(k + 1) + f(k - 1) = 2k / x * f(k).

#include "functions/screen/arithmetic.hpp"
#include "functions/screen/periodic.hpp"

namespace ulpscope {

// The time for one value grows with the order.
constexpr int highest_order = 1024;

inline Estimate<double> bessel_from_tables(const Screen<true>& screen, int order, double x) {
  const TableView<true> values = order == 0 ? screen.tables[0] : screen.tables[2];
  const TableView<true> lags = order == 0 ? screen.tables[1] : screen.tables[3];
  const Piece<true>& piece = *values.find(x);
  if (!piece.folded) return evaluate_piece(piece, x);
  const Variant variant = screen.variant == Variant::y0 ? (order == 0 ? Variant::y0 : Variant::y1)
                          : order == 0                  ? Variant::j0
                                                        : Variant::j1;
  return estimate_bessel(*screen.kernels, variant, piece, *lags.find(x), x);
}

// Two neighbouring terms. They grow by as much as 1 / x a step, which is taken out as a power of two, and so is any
// other great growth: after n steps the newer term stands for newer * 2^(n * growth + excess).
struct Recurrence {
  Pair older;
  Pair newer;
  double growth;
  double excess = 0;
  double damping;      // 2^(-2 * growth)
  Pair twice_inverse;  // 2 / x, less the growth

  explicit Recurrence(double x) : older{0}, newer{1} {
    const Split<double> parts = split(x);
    growth = at_least(-parts.exponent, 0.0);
    damping = growth < 300 ? power_of_two(-2 * growth) : 0;
    twice_inverse = Pair{flipped(2.0, x) * power_of_two(-clamped(parts.exponent, 0, 600))} / Pair{parts.mantissa};
  }

  // Passes order k, either way. Returns whether it took 2^200 out of the terms.
  bool step(double k) {
    const Pair next = Pair{k} * twice_inverse * newer - scaled(older, damping);
    older = newer;
    newer = next;
    if (!(size_of(next.hi) > 0x1p200)) return false;
    older = scaled(older, 0x1p-200);
    newer = scaled(newer, 0x1p-200);
    excess += 200;
    return true;
  }
};

// Covers the rounding of a whole recurrence, and what starting it from above leaves out.
constexpr double recurrence_error = 0x1p-82;

inline Estimate<double> times_two_to(Pair value, double error, double exponent) {
  if (!(error * 4 < size_of(value.hi))) return unknown<double>();
  const double size = split(value.hi).exponent;
  return scaled_sum(scaled(value, power_of_two(-size)), error * power_of_two(-size), exponent + size);
}

// Stable for Y, and for J while the order is under |x|. The outcome is a sum of multiples of the first two terms, so
// the same recurrence on each one's error, in plain doubles, says what the tables' errors come to.
inline Estimate<double> recur_upward(const Screen<true>& screen, int order, double x) {
  Estimate<double> starts[2] = {};
  ULPSCOPE_KEEP_LOOP
  for (int k = 0; k < 2; ++k) {
    starts[0] = starts[1];
    starts[1] = bessel_from_tables(screen, k, x);
  }
  if (!is_finite(starts[1].hi)) return overflowing(-1.0, 1100.0 * order);
  Recurrence terms(x);
  const double scale = -split(starts[1].unscale).exponent - terms.growth;
  const double factor = power_of_two(clamped(-split(starts[0].unscale).exponent - scale, -500, 500));
  terms.older = scaled(exact_sum(starts[0].hi, starts[0].lo), factor);
  terms.newer = exact_sum(starts[1].hi, starts[1].lo);
  double errors[2][2] = {{starts[0].error * factor, 0}, {0, starts[1].error}};
  for (double k = 1; k < order; ++k) {
    const bool shrunk = terms.step(k);
    for (auto& error : errors) {
      const double next = fused(k * terms.twice_inverse.hi, error[1], -terms.damping * error[0]);
      error[0] = shrunk ? error[1] * 0x1p-200 : error[1];
      error[1] = shrunk ? next * 0x1p-200 : next;
    }
  }
  const double rounding = (size_of(terms.older.hi) + size_of(terms.newer.hi)) * recurrence_error;
  return times_two_to(terms.newer, size_of(errors[0][1]) + size_of(errors[1][1]) + rounding,
                      scale + order * terms.growth + terms.excess);
}

// Miller's way for J of an order over |x|: from nothing at a high enough order down to 0, where a table gives the
// common factor. The start is where a solution that runs the other way has grown by the root of the accuracy needed.
inline Estimate<double> recur_downward(const Screen<true>& screen, int order, double x) {
  const double twice_inverse = 2 / size_of(x);
  double k = order;
  for (double older = 0, newer = 1; newer < 0x1p48; ++k) {
    const double next = fused(k * twice_inverse, newer, -older);
    older = newer;
    newer = next;
  }
  Recurrence terms(x);
  Pair wanted{0};
  for (; k > 0; --k) {
    if (k == order) {
      wanted = terms.newer;
      terms.excess = 0;
    }
    terms.step(k);
  }
  // The two have no zero in common.
  const int known = terms.growth == 0 && size_of(terms.older.hi) > size_of(terms.newer.hi) ? 1 : 0;
  const Estimate<double> start = bessel_from_tables(screen, known, x);
  const Pair ratio = wanted / (known == 1 ? terms.older : terms.newer);
  const Pair value = ratio * exact_sum(start.hi, start.lo);
  return times_two_to(value, fused(size_of(value.hi), recurrence_error, size_of(ratio.hi) * start.error),
                      -split(start.unscale).exponent - order * terms.growth - terms.excess);
}

inline Estimate<double> estimate_of_order(const Screen<true>& screen, double n, double x, Latitude& latitude) {
  const bool second_kind = screen.variant == Variant::y0;
  if (size_of(n) > highest_order) return unknown<double>();
  if (x != x || (second_kind && x < 0)) return exactly(not_a_number<double>());
  const auto order = static_cast<int>(size_of(n));
  const bool fades = !is_finite(x) || (x == 0 && order != 0 && !second_kind);
  if (fades) latitude = Latitude::either_sign;
  Estimate<double> estimate = fades                               ? exactly(x == 0 && order % 2 != 0 ? x : 0.0)
                              : order < 2 || x == 0               ? bessel_from_tables(screen, order, x)
                              : second_kind || size_of(x) > order ? recur_upward(screen, order, x)
                                                                  : recur_downward(screen, order, x);
  if (n < 0 && order % 2 != 0) {
    estimate.hi = -estimate.hi;
    if (is_finite(estimate.hi)) estimate.lo = -estimate.lo;
  }
  return estimate;
}

}  // namespace ulpscope
