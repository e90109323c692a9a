#pragma once

#include "functions/screen/exact.hpp"
#include "functions/screen/periodic.hpp"

namespace ulpscope {

template <class V>
struct Operands {
  V values[screened_arity];
  double lead;      // the first argument in the first lane
  const u64* bits;  // the arguments as given, for the exact recipe
};

// Estimates a function's outputs by its recipe. It keeps its place in the tables, so use one for a run of inputs.
template <bool wide>
class Estimator {
 public:
  // `recipe` is the screen's, passed apart so that a constant selects the code. Lanes that need another piece than the
  // first are cleared in `held`.
  template <class V>
  Estimate<V> operator()(const Screen<wide>& screen, Recipe recipe, const Operands<V>& args, int output, Mask<V>& held,
                         Latitude& latitude) {
    const V x = args.values[0];
    if (screen.signature.packed) output = 0;
    switch (recipe) {
      case Recipe::power: return estimate_power(screen, x, args.values[1]);
      case Recipe::angle: return estimate_angle(screen, x, args.values[1]);
      case Recipe::norm: return estimate_norm(screen, x, args.values[1], args.values[2]);
      case Recipe::exact:
        if constexpr (wide && sizeof(V) == sizeof(double)) {
          return estimate_exact(screen, args.bits, args.values, output, latitude);
        }
        return unknown<V>();
      default: break;
    }
    const Piece<wide>& piece = cursors_[output].seek(screen.tables[output], x, args.lead, held);
    if (piece.shape == Piece<wide>::unspecified) latitude = Latitude::any;
    if (recipe == Recipe::table || !piece.folded) return evaluate_piece(piece, x);
    if (recipe == Recipe::periodic) return estimate_periodic(screen, piece, x, output);
    if (recipe == Recipe::gamma) return estimate_gamma(screen, piece, x);
    return estimate_bessel(screen, piece, cursors_[1].seek(screen.tables[1], x, args.lead, held), x);
  }

 private:
  Cursor<wide> cursors_[2];
};

}  // namespace ulpscope
