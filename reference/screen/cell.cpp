#include "reference/screen/cell.hpp"

#include <algorithm>
#include <cmath>

namespace ulpscope {
namespace {

template <bool wide>
constexpr Format widest_result = wide ? binary64() : binary32();

// An anchor's remainder is fitted to this relative accuracy, which is enough to rank errors and to round them.
constexpr int remainder_bits = 30;
// Interpolation errs most at the points checked; the rest of this factor covers the function's next derivative.
constexpr double safety = 4;

bool all_of(const std::vector<Real>& values, const auto& test) { return std::ranges::all_of(values, test); }

bool one_sign(const std::vector<Real>& values) {
  return all_of(values, [&](const Real& value) { return value.is_negative() == values[0].is_negative(); });
}

std::pair<long, long> exponent_span(const std::vector<Real>& values) {
  long least = 1L << 40;
  long most = -least;
  for (const Real& value : values) {
    if (!value.is_regular()) continue;
    least = std::min(least, value.exponent());
    most = std::max(most, value.exponent());
  }
  return {least, most};
}

}  // namespace

template <bool wide>
CellFit<wide>::CellFit(const Definition& definition, const Format& format, Cell cell)
    : definition_(definition), format_(format), cell_(cell), centre_(mantissa_of(from_bits<double>(cell.first))) {
  const u64 last = wide ? cell.last() : std::max(cell.first, cell.last() >> 29 << 29);
  mantissas_ = {centre_};
  if (cell.level > 0) {
    centre_ += cell.radius();
    for (const double t : Interpolation<wide>::checks()) mantissas_.push_back(centre_ + t * cell.radius());
    mantissas_.push_back(mantissa_of(from_bits<double>(last)));
  }
  const auto [low, high] = std::minmax({from_bits<double>(cell.first), from_bits<double>(last)});
  usable_ = !definition.is_smooth_on || !(low < high) || definition.is_smooth_on(low, high);
  if (!usable_) return;

  mpfr_prec_t precision = wide ? 127 : 63;
  choose_anchor(sample(Real(centre_, 53), precision).value);
  if (anchored_) precision += 64;
  unspecified_ = true;
  for (const double mantissa : mantissas_) {
    Exact exact = sample(Real(mantissa, 53), precision);
    unspecified_ = unspecified_ && exact.latitude == Latitude::any;
    usable_ = usable_ && exact.latitude == Latitude::none && exact.certainty != Exact::Certainty::undecided;
    certain_ = certain_ && exact.certainty == Exact::Certainty::known;
    values_.push_back(std::move(exact.value));
  }
}

template <bool wide>
Real CellFit<wide>::argument(const Real& mantissa) const {
  const int field = cell_.binade() % 2048;
  Real x = mantissa;
  if (field == 2047 && cell_.level > 0) {
    mpfr_set_nan(x);
  } else if (field == 2047) {
    mpfr_set_inf(x, 1);
  } else {
    if (field == 0) mpfr_sub_ui(x, x, 1, MPFR_RNDN);
    mpfr_mul_2si(x, x, std::max(field, 1) - 1023, MPFR_RNDN);
  }
  mpfr_setsign(x, x, cell_.binade() >= 2048, MPFR_RNDN);
  return x;
}

template <bool wide>
Exact CellFit<wide>::sample(const Real& mantissa, mpfr_prec_t precision) const {
  const Real x = argument(mantissa);
  Exact exact{Real(precision)};
  definition_.evaluate({std::span(&x, 1), format_, widest_result<wide>}, std::span(&exact, 1));
  return exact;
}

template <bool wide>
Real CellFit<wide>::remainder(const Real& value, const Real& mantissa) const {
  if (!anchored_) return value;
  Real rest(value.precision());
  mpfr_fma(rest, slope_, mantissa, offset_, MPFR_RNDN);
  mpfr_sub(rest, value, rest, MPFR_RNDN);
  return rest;
}

// Tries a short constant, as in cos(x) = 1 - ..., then a power of two times x, as in sin(x) = x - ...
template <bool wide>
void CellFit<wide>::choose_anchor(const Real& middle) {
  if (!middle.is_regular()) return;
  const Real centre(centre_, 53);
  const auto is_close = [&] {
    anchored_ = true;
    const Real rest = remainder(middle, centre);
    const int closeness = std::ilogb(Precision<wide>::tolerance) + remainder_bits;
    return rest.is_zero() || rest.exponent() < middle.exponent() + closeness;
  };
  const auto try_constant = [&] {
    Real constant(12);
    mpfr_set(constant, middle, MPFR_RNDN);
    offset_ = constant;
    mpfr_set_zero(slope_, 1);
    return is_close();
  };
  const auto try_slope = [&] {
    const bool subnormal = cell_.binade() % 2048 == 0;
    Real slope(1);
    mpfr_div_d(slope, middle, subnormal ? centre_ - 1 : centre_, MPFR_RNDN);
    slope_ = slope;
    mpfr_mul_si(offset_, slope_, subnormal ? -1 : 0, MPFR_RNDN);
    return slope.is_regular() && is_close();
  };
  // The middle of a cell is itself a short number, so a slope looks like a constant there, and a constant seldom
  // like a slope; the first end decides.
  const auto holds_at_end = [&] {
    const Real end(mantissas_[0], 53);
    const Real rest = remainder(sample(end, middle.precision()).value, end);
    return rest.is_zero() ||
           (rest.is_regular() &&
            rest.exponent() < middle.exponent() + 8 + std::ilogb(Precision<wide>::tolerance) + remainder_bits);
  };
  anchored_ = (try_slope() && holds_at_end()) || (try_constant() && holds_at_end());
  if (!anchored_) offset_ = slope_ = Real(0.0, 64);
}

template <bool wide>
Piece<wide> CellFit<wide>::unfit(Cell cell) {
  return {.error = HUGE_VAL, .unscale = 1, .first = cell.first, .last = cell.last(), .shape = Piece<wide>::unfit};
}

template <bool wide>
Piece<wide> CellFit<wide>::anchored_piece(long scale) const {
  return {.centre = centre_,
          .offset = to_wide(offset_, scale).hi,
          .slope = to_wide(slope_, scale).hi,
          .unscale = power_of_two(static_cast<double>(-scale)),
          .first = cell_.first,
          .last = cell_.last(),
          .shape = Piece<wide>::flat};
}

template <bool wide>
std::optional<Piece<wide>> CellFit<wide>::out_of_range_piece() const {
  constexpr Format result = widest_result<wide>;
  const double sign = values_[0].is_negative() ? -1 : 1;
  Piece<wide> piece = anchored_piece(0);
  piece.slope = sign * 0;
  if (all_of(values_, std::mem_fn(&Real::is_nan))) {
    piece.offset = NAN;
    return piece;
  }
  if (!one_sign(values_)) return {};
  if (all_of(values_, std::mem_fn(&Real::is_inf)) || all_of(values_, std::mem_fn(&Real::is_zero))) {
    piece.offset = values_[0].to_double();
    return piece;
  }
  if (!all_of(values_, std::mem_fn(&Real::is_regular))) return {};
  const auto [least, most] = exponent_span(values_);
  // The margin lets a recipe divide the value by as little as 2^-60.
  if (most < result.emin - result.precision - 130) {
    piece.offset = sign * 0;
    piece.polynomial.hi[0] = sign * negligible_value;
    piece.unscale = wide ? power_of_two(max_scale) : 1;
    return piece;
  }
  // A finite result here has an error that needs the value's size, until that error itself overflows.
  if (least > result.emax() && (most - least < 32 || least > result.emax() + 1100)) {
    piece.offset = sign * HUGE_VAL;
    piece.polynomial.hi[0] = static_cast<double>(most + 2);
    return piece;
  }
  return {};
}

template <bool wide>
std::optional<Piece<wide>> CellFit<wide>::flat() const {
  if (unspecified_) {
    Piece<wide> piece = anchored_piece(0);
    piece.shape = Piece<wide>::unspecified;
    return piece;
  }
  if (!usable_ || !certain_) return {};
  if (auto piece = out_of_range_piece()) return piece;
  if (!anchored_ || !all_of(values_, std::mem_fn(&Real::is_regular))) return {};
  std::vector<Real> rests;
  for (size_t i = 0; i < values_.size(); ++i) rests.push_back(remainder(values_[i], Real(mantissas_[i], 53)));
  const long least = exponent_span(values_).first;
  const long scale = scale_for<wide>(least);
  Piece<wide> piece = anchored_piece(scale);
  if (all_of(rests, std::mem_fn(&Real::is_zero))) return piece;
  if (!all_of(rests, std::mem_fn(&Real::is_regular)) || !one_sign(rests)) return {};
  if (exponent_span(rests).second >= least - widest_result<wide>.precision - 68) return {};
  piece.polynomial.hi[0] = std::ldexp(rests[0].is_negative() ? -negligible_remainder : negligible_remainder,
                                      static_cast<int>(least - scale));
  return piece;
}

template <bool wide>
std::optional<std::vector<Real>> CellFit<wide>::profile() const {
  if (!usable_ || anchored_ || !all_of(values_, std::mem_fn(&Real::is_regular)) || !one_sign(values_)) return {};
  const auto [least, most] = exponent_span(values_);
  if (most - least > 12) return {};
  return values_;
}

template <bool wide>
std::optional<Piece<wide>> CellFit<wide>::fit(int& halvings) const {
  halvings = 1;
  if (auto piece = flat()) return piece;
  if (!usable_ || !all_of(values_, std::mem_fn(&Real::is_finite))) return {};
  const auto [least, most] = exponent_span(values_);
  if (most < least || most - least > 200 || std::abs(most) > (wide ? 1500 : 500)) return {};
  if (most - least > 12 && (wide || most - least < 40) && one_sign(values_)) {
    halvings = wide ? 1 : 3;  // a wide fit stops at a size that a proxy can cover
    return {};
  }

  // One bound for a piece that starts at a zero, as log's does at 1, would leave millions of inputs there to MPFR.
  if (wide && !anchored_ && values_[0].is_zero()) return {};

  const long scale = scale_for<wide>(most);
  const double radius = cell_.radius();
  Piece<wide> piece = anchored_piece(scale);
  piece.shape = Piece<wide>::curved;
  if (cell_.level == 0) {
    const Wide value = to_wide(remainder(values_[0], Real(centre_, 53)), scale);
    piece.polynomial.hi[0] = value.hi;
    piece.polynomial.lo[0] = value.lo;
  } else {
    typename Interpolation<wide>::Values rests;
    for (size_t i = 0; i < rests.size(); ++i) {
      Real mantissa(centre_, 80);
      mpfr_add_d(mantissa, mantissa, Interpolation<wide>::nodes()[i] * radius, MPFR_RNDN);
      rests[i] = to_wide(remainder(sample(mantissa, values_[0].precision()).value, mantissa), scale);
    }
    piece.polynomial = Interpolation<wide>::through(rests, radius);
  }

  double miss = 0;
  double largest_rest = 0;
  double smallest = HUGE_VAL;
  double largest = 0;
  for (size_t i = 0; i < values_.size(); ++i) {
    const Wide rest = to_wide(remainder(values_[i], Real(mantissas_[i], 53)), scale);
    const auto fitted = horner<false>(piece.polynomial, Number<double, wide>{mantissas_[i] - centre_});
    const double distance = std::abs((rest - Wide{fitted.hi, fitted.lo}).hi);
    if (!is_finite(distance)) return {};
    miss = std::max(miss, distance);
    largest_rest = std::max(largest_rest, std::abs(rest.hi));
    const double size = std::abs(to_wide(values_[i], scale).hi);
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  // The last two terms: rounding where the anchor is added, and the samples' own precision.
  piece.error = safety * miss + Interpolation<wide>::rounding_error(piece.polynomial, radius) +
                0x1p-51 * std::min(largest_rest, wide ? 0x1p-51 * largest : largest) +
                std::ldexp(largest, 6 - static_cast<int>(values_[0].precision()));

  double tolerance = Precision<wide>::tolerance * std::max(smallest, largest / 4);
  if (anchored_) {
    const double finest = std::ldexp(largest, -widest_result<wide>.precision - 70);
    tolerance = std::min(tolerance, std::max(std::ldexp(largest_rest, -remainder_bits), finest));
  }
  if (piece.error <= tolerance && (!anchored_ || largest_rest < smallest)) return piece;
  halvings = std::clamp(std::ilogb(piece.error / tolerance) / Interpolation<wide>::node_count, 1, 3);
  return {};
}

template class CellFit<false>;
template class CellFit<true>;

}  // namespace ulpscope
