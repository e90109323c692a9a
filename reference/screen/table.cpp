#include "reference/screen/table.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "reference/screen/cell.hpp"
#include "reference/screen/proxy.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// One binade as another's values scaled, plus a line: f(m) = 2^shift * model(m) + offset + slope * m. Logarithms,
// roots and most functions of a tiny or huge argument repeat like this, which saves fitting thousands of binades.
struct Likeness {
  int model = -1;
  long shift = 0;
  long scale = 0;  // of the three below
  Wide offset{0};
  Wide slope{0};
  double error = 0;
};

template <bool wide>
class Fitter {
 public:
  explicit Fitter(const TableRequest& request) : request_(request) {}

  Table<wide> run() {
    parallel_for(binade_count, [this](size_t binade) { survey(static_cast<int>(binade)); });
    for (const int start : {1023, 2048 + 1023}) {
      find_likenesses(start, 1);
      find_likenesses(start - 1, -1);
    }
    refine();
    for (int binade = 0; binade < binade_count; ++binade) {
      if (binades_[binade].likeness.model >= 0) copy_from_model(binade);
    }
    refine();

    Table<wide> table;
    for (int binade = 0; binade < binade_count; ++binade) {
      auto& pieces = binades_[binade].pieces;
      std::ranges::sort(pieces, {}, &Piece<wide>::first);
      for (auto& piece : pieces) piece.folded = request_.folded[binade];
      table.starts.push_back(table.pieces.size());
      table.pieces.insert(table.pieces.end(), pieces.begin(), pieces.end());
    }
    table.starts.push_back(table.pieces.size());
    return table;
  }

 private:
  // Beside a singularity, halving stops here and MPFR judges the few inputs left.
  static constexpr int finest_level = wide ? 12 : 33;
  static constexpr int affordable_depth = wide ? 13 : 11;
  static constexpr size_t cell_budget = 4U << affordable_depth;  // for one binade
  // Where MPFR must judge whole binades anyway, closing in on hundreds of poles in the others saves little.
  static constexpr size_t cell_budget_despite_gaps = 1024;

  struct Open : Cell {
    std::shared_ptr<const Definition> proxy;
  };

  struct Attempt {
    std::optional<Piece<wide>> piece;
    int halvings = 1;
    std::shared_ptr<const Definition> proxy;  // for the parts
  };

  struct Binade {
    std::vector<Piece<wide>> pieces;
    std::vector<Open> open;
    size_t cells_tried = 0;
    bool hopeless = false;
    std::optional<std::vector<Real>> profile;
    std::vector<double> mantissas;
    Likeness likeness;
  };

  static Cell whole(int binade) { return {static_cast<u64>(binade) << 52}; }

  [[nodiscard]] const Definition* definition_for(int binade) const {
    if (!request_.wanted[binade]) return nullptr;
    return request_.folded[binade] ? request_.smooth_part : request_.function;
  }

  [[nodiscard]] CellFit<wide> examine(Cell cell) const {
    return {*definition_for(cell.binade()), request_.format, cell};
  }

  void survey(int index) {
    Binade& binade = binades_[index];
    const Cell cell = whole(index);
    const int field = index % 2048;
    if (definition_for(index) == nullptr) {
      binade.pieces = {CellFit<wide>::unfit(cell)};
    } else if (field == 2047) {
      const auto nans = examine(cell).flat();
      binade.open = {Open{{cell.first, 0}}};
      binade.pieces = {nans.value_or(CellFit<wide>::unfit(cell))};
      binade.pieces[0].first += 1;
    } else if (field == 0) {
      binade.open = {Open{{cell.first, 0}}};
      for (int level = 0; wide && level < 52; ++level) binade.open.push_back({{cell.first + (1ULL << level), level}});
    } else {
      const CellFit<wide> fit = examine(cell);
      if (const auto piece = fit.flat()) {
        binade.pieces = {*piece};
      } else if (is_hopeless(cell)) {
        binade.hopeless = true;
        binade.pieces = {CellFit<wide>::unfit(cell)};
      } else {
        binade.open = {Open{cell}};
        binade.profile = fit.profile();
        binade.mantissas = fit.mantissas();
      }
    }
  }

  // A formula may oscillate or step without end, and then fitting would cost more than it saves.
  [[nodiscard]] bool is_hopeless(Cell cell) const {
    if (!definition_for(cell.binade())->is_smooth_on) return false;
    const int level = cell.level - affordable_depth;
    int halvings = 0;
    return std::ranges::none_of(std::array{0x1c6a9ULL << 32, 0x9e377ULL << 32}, [&](u64 place) {
      return examine({cell.first + (place >> level << level), level}).fit(halvings).has_value();
    });
  }

  [[nodiscard]] std::optional<Likeness> compare(int index, int model, long shift, bool with_line) const {
    const auto& values = *binades_[index].profile;
    const auto& mantissas = binades_[index].mantissas;
    Likeness likeness{model, shift, values[0].exponent()};
    std::vector<Wide> rests;
    double smallest = HUGE_VAL;
    for (size_t i = 0; i < values.size(); ++i) {
      const Wide value = to_wide(values[i], likeness.scale);
      const Wide scaled_model = to_wide((*binades_[model].profile)[i], likeness.scale - shift);
      // The model's errors come along, so its values must not be much the larger.
      if (!(std::abs(scaled_model.hi) <= 2 * std::abs(value.hi))) return {};
      smallest = std::min(smallest, std::abs(value.hi));
      rests.push_back(value - scaled_model);
    }
    if (with_line) {
      likeness.slope = (rests.back() - rests.front()) / Wide{mantissas.back() - 1};
      likeness.offset = rests.front() - likeness.slope;
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const Wide miss = rests[i] - likeness.offset - likeness.slope * Wide{mantissas[i]};
      likeness.error = std::max(likeness.error, 4 * std::abs(miss.hi) + Precision<wide>::rounding * smallest);
    }
    if (likeness.error > Precision<wide>::tolerance * smallest / 4) return {};
    return likeness;
  }

  // Walks away from 1, keeping the last three models: cube roots repeat every third binade.
  void find_likenesses(int start, int direction) {
    std::vector<int> models;
    for (int index = start; index % 2048 != 0 && index % 2048 != 2047; index += direction) {
      Binade& binade = binades_[index];
      if (!binade.profile) continue;
      std::optional<Likeness> found;
      for (const int model : models) {
        const long growth = (*binade.profile)[0].exponent() - (*binades_[model].profile)[0].exponent();
        if (!found) found = compare(index, model, growth, false);
        if (!found) found = compare(index, model, 0, true);
        if (!found) found = compare(index, model, index - model, true);
      }
      if (found) {
        binade.likeness = *found;
        binade.open.clear();
      } else {
        if (models.size() == 3) models.erase(models.begin());
        models.push_back(index);
      }
    }
  }

  void copy_from_model(int index) {
    Binade& binade = binades_[index];
    const Likeness& likeness = binade.likeness;
    const auto& originals = binades_[likeness.model].pieces;
    const auto is_plain = [](const Piece<wide>& piece) {
      return piece.shape == Piece<wide>::curved && piece.offset == 0 && piece.slope == 0;
    };
    if (!std::ranges::all_of(originals, is_plain)) {
      binade.open = {Open{whole(index)}};
      return;
    }
    const long scale = scale_for<wide>(likeness.scale);
    const double line_factor = std::ldexp(1, static_cast<int>(likeness.scale - scale));
    for (Piece<wide> piece : originals) {
      const double factor = std::ldexp(1, static_cast<int>(likeness.shift - scale) - std::ilogb(piece.unscale));
      Polynomial<wide>& polynomial = piece.polynomial;
      for (double& term : polynomial.hi) term *= factor;
      for (double& term : polynomial.lo) term *= factor;
      const std::array line{likeness.offset + likeness.slope * Wide{piece.centre}, likeness.slope};
      for (int i = 0; i < 2; ++i) {
        const Wide term = Wide{polynomial.hi[i], wide ? polynomial.lo[i] : 0} + scaled(line[i], line_factor);
        polynomial.hi[i] = term.hi;
        if constexpr (wide) polynomial.lo[i] = term.lo;
      }
      const double radius = piece.centre - mantissa_of(from_bits<double>(piece.first));
      piece.error =
          piece.error * factor + likeness.error * line_factor + Interpolation<wide>::rounding_error(polynomial, radius);
      piece.unscale = power_of_two(static_cast<double>(-scale));
      piece.first = whole(index).first | (piece.first & fraction_mask);
      piece.last = whole(index).first | (piece.last & fraction_mask);
      binade.pieces.push_back(piece);
    }
  }

  [[nodiscard]] Attempt attempt(const Open& cell) const {
    Attempt outcome{.proxy = cell.proxy};
    // An anchor's remainder is too fine for a proxy.
    if (cell.proxy) {
      if (const CellFit<wide> fit(*cell.proxy, request_.format, cell); !fit.is_anchored()) {
        outcome.piece = fit.fit(outcome.halvings);
        if (outcome.piece && outcome.piece->is_flat()) return attempt({{cell.first, cell.level}});
        if (outcome.piece) outcome.piece->error += 4 * proxy_error * reach_of(*outcome.piece, cell.radius());
        return outcome;
      }
    }
    const CellFit<wide> fit = examine(cell);
    outcome.piece = fit.fit(outcome.halvings);
    if (wide && !outcome.piece && !cell.proxy && outcome.halvings > 1 && fit.profile()) {
      if (auto proxy = proxy_for(*definition_for(cell.binade()), request_.format, cell))
        outcome.proxy = std::make_shared<Definition>(*proxy);
    }
    return outcome;
  }

  // A bound on the size of a piece's polynomial.
  static double reach_of(const Piece<wide>& piece, double radius) {
    double size = 0;
    for (int i = Precision<wide>::degree; i >= 0; --i) size = size * radius + std::abs(piece.polynomial.hi[i]);
    return size;
  }

  // Fits the open cells in rounds, so that the outcome does not depend on the threads.
  void refine() {
    const size_t budget = std::ranges::any_of(binades_, &Binade::hopeless) ? cell_budget_despite_gaps : cell_budget;
    for (;;) {
      std::vector<Open> cells;
      for (Binade& binade : binades_) {
        binade.cells_tried += binade.open.size();
        cells.insert(cells.end(), binade.open.begin(), binade.open.end());
        binade.open.clear();
      }
      if (cells.empty()) return;
      std::vector<Attempt> attempts(cells.size());
      parallel_for(cells.size(), [&](size_t i) { attempts[i] = attempt(cells[i]); });
      for (size_t i = 0; i < cells.size(); ++i) {
        const Cell& cell = cells[i];
        Binade& binade = binades_[cell.binade()];
        if (attempts[i].piece || cell.level <= finest_level || binade.cells_tried + binade.open.size() > budget) {
          binade.pieces.push_back(attempts[i].piece.value_or(CellFit<wide>::unfit(cell)));
          continue;
        }
        const int level = std::max(cell.level - attempts[i].halvings, finest_level);
        for (u64 part = 0; part >> (cell.level - level) == 0; ++part) {
          binade.open.push_back({{cell.first + (part << level), level}, attempts[i].proxy});
        }
      }
    }
  }

  const TableRequest& request_;
  std::vector<Binade> binades_{binade_count};
};

}  // namespace

template <bool wide>
Table<wide> fit_table(const TableRequest& request) {
  return Fitter<wide>(request).run();
}

template Table<false> fit_table(const TableRequest&);
template Table<true> fit_table(const TableRequest&);

}  // namespace ulpscope
