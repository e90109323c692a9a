#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "reference/definition.hpp"
#include "reference/screen/interpolation.hpp"
#include "reference/screen/piece.hpp"

namespace ulpscope {

// 2^level consecutive doubles, from a multiple of that many.
struct Cell {
  u64 first = 0;
  int level = 52;

  [[nodiscard]] int binade() const { return static_cast<int>(first >> 52); }
  [[nodiscard]] u64 last() const { return first + ((1ULL << level) - 1); }
  // In units of the mantissa.
  [[nodiscard]] double radius() const { return power_of_two<double>(level - 53); }
};

// The exponent that a piece takes out of a value with this one.
template <bool wide>
long scale_for(long exponent) {
  return wide ? std::clamp(exponent, -static_cast<long>(max_scale), static_cast<long>(max_scale)) : 0;
}

// Fits one piece to a function, or finds that it takes several.
template <bool wide>
class CellFit {
 public:
  // Arguments are the doubles that `format` can hold, or that binary32 can if the fit is narrow.
  CellFit(const Definition& definition, const Format& format, Cell cell);

  // The piece, if the first few samples show the function to be flat here.
  [[nodiscard]] std::optional<Piece<wide>> flat() const;

  // Those samples, if they are plain numbers with no anchor. The first and last are at the cell's ends.
  [[nodiscard]] std::optional<std::vector<Real>> profile() const;
  [[nodiscard]] const std::vector<double>& mantissas() const { return mantissas_; }

  [[nodiscard]] bool is_anchored() const { return anchored_; }

  // The piece, or else how many times to halve the cell.
  std::optional<Piece<wide>> fit(int& halvings) const;

  static Piece<wide> unfit(Cell cell);

 private:
  [[nodiscard]] Real argument(const Real& mantissa) const;
  [[nodiscard]] Exact sample(const Real& mantissa, mpfr_prec_t precision) const;
  [[nodiscard]] Real remainder(const Real& value, const Real& mantissa) const;
  void choose_anchor(const Real& middle);
  [[nodiscard]] Piece<wide> anchored_piece(long scale) const;
  [[nodiscard]] std::optional<Piece<wide>> out_of_range_piece() const;

  const Definition& definition_;
  Format format_;
  Cell cell_;
  double centre_;
  bool usable_ = true;  // smooth, with one right answer at each sample
  bool certain_ = true;
  bool unspecified_ = false;  // any result is allowed
  bool anchored_ = false;
  Real offset_{0.0, 64};
  Real slope_{0.0, 64};
  std::vector<double> mantissas_;
  std::vector<Real> values_;
};

}  // namespace ulpscope
