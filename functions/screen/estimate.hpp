#pragma once

#include "functions/screen/exact.hpp"
#include "functions/screen/recurrence.hpp"

namespace ulpscope {

template <class V>
struct Operands {
  V values[screened_arity];
  const u64* bits;  // the arguments as given, or null for a vector
};

// What the estimates within a reach are like, so that the judge carries no code for the rest.
enum class Expect { anything, flat, curved, ties };

// The first arguments that one piece of a table holds.
struct Reach {
  static constexpr Expect expect = Expect::anything;
  u64 first = 0;
  u64 length = 0;

  template <class V>
  Mask<V> holds(V x) const {
    return Lanes<V>::within(to_bits(x), first, length);
  }
};

template <Expect shape>
struct ReachOf : Reach {
  static constexpr Expect expect = shape;
};

struct Everywhere {
  static constexpr Expect expect = Expect::anything;

  template <class V>
  Mask<V> holds(V /*x*/) const {
    return Lanes<V>::every(true);
  }
};

struct EverywhereExact : Everywhere {
  static constexpr Expect expect = Expect::ties;
};

// Chooses the code that estimates one output for inputs like a given one. It keeps its place in the tables, since
// neighbouring inputs nearly always share a piece. It has code for `only` that recipe, or for all if that is none.
template <bool wide, Recipe only = Recipe::none>
class Estimator {
 public:
  // Calls use(estimate, reach), where estimate(operands, latitude) serves any input whose first argument is within
  // `reach`, as `lead` is. A loop inside `use` is thus compiled for each kind of piece, with no lookup in it.
  template <class V, class Use>
  void around(const Screen<wide>& screen, int output, double lead, Use use) {
    using In = const Operands<V>&;
    constexpr bool one_wide_lane = wide && sizeof(V) == sizeof(double);
    const Recipe recipe = only == Recipe::none ? screen.recipe : only;
    const auto quieting = [&](In in, Latitude& latitude, const Estimate<V>& estimate) {
      if (has_signalling(screen.signature, in.bits)) latitude = Latitude::or_nan;
      return estimate;
    };
    if (screen.signature.packed) output = 0;
    if (recipe == Recipe::power) {
      if constexpr (has(Recipe::power)) {
        use(
            [&](In in, Latitude& latitude) {
              return quieting(in, latitude, estimate_power(screen, in.values[0], in.values[1]));
            },
            Everywhere{});
      }
    } else if (recipe == Recipe::angle) {
      if constexpr (has(Recipe::angle))
        use([&](In in, Latitude&) { return estimate_angle(screen, in.values[0], in.values[1]); }, Everywhere{});
    } else if (recipe == Recipe::norm) {
      if constexpr (has(Recipe::norm)) {
        use(
            [&](In in, Latitude& latitude) {
              return quieting(in, latitude, estimate_norm(screen, in.values[0], in.values[1], in.values[2]));
            },
            Everywhere{});
      }
    } else if (recipe == Recipe::recurrence) {
      if constexpr (has(Recipe::recurrence) && one_wide_lane)
        use([&](In in, Latitude& latitude) { return estimate_of_order(screen, in.values[0], in.values[1], latitude); },
            Everywhere{});
    } else if (recipe == Recipe::exact) {
      if constexpr (has(Recipe::exact) && wide) {
        use([&](In in, Latitude& latitude) { return estimate_exact(screen, in.bits, in.values, output, latitude); },
            EverywhereExact{});
      }
    } else if constexpr (only < Recipe::power) {
      around_piece<V>(screen, recipe, output, lead, use);
    }
  }

 private:
  static constexpr bool has(Recipe recipe) { return only == Recipe::none || only == recipe; }

#ifdef ULPSCOPE_ON_GPU
  using AtHand = const Piece<wide>;  // in registers
#else
  using AtHand = const Piece<wide>&;
#endif

  const Piece<wide>& seek(const Screen<wide>& screen, int table, double lead) {
    if (!reaches_[table].holds(lead)) {
      pieces_[table] = screen.tables[table].find(lead);
      reaches_[table] = {pieces_[table]->first, pieces_[table]->last - pieces_[table]->first + 1};
    }
    return *pieces_[table];
  }

  template <class V, class Use>
  void around_piece(const Screen<wide>& screen, Recipe recipe, int output, double lead, Use use) {
    using In = const Operands<V>&;
    const Piece<wide>& found = seek(screen, output, lead);
    const Reach reach = reaches_[output];
    if (recipe == Recipe::table || !found.folded) {
      if (found.is_flat()) {
        AtHand piece = found;
        use(
            [&](In in, Latitude& latitude) {
              if (piece.shape == Piece<wide>::unspecified) latitude = Latitude::any;
              return evaluate_flat(piece, in.values[0]);
            },
            ReachOf<Expect::flat>{reach});
      } else {
        AtHand piece = found;
        use([&](In in, Latitude&) { return evaluate_curved(piece, in.values[0]); }, ReachOf<Expect::curved>{reach});
      }
    } else if (recipe == Recipe::gamma && size_of(lead) >= (wide ? 0x1p52 : 0x1p23)) {  // NOLINT(*-branch-clone)
      if constexpr (has(Recipe::gamma))
        use([&](In, Latitude&) { return gamma_at_pole<V>(screen.variant); }, ReachOf<Expect::flat>{reach});
    } else if (recipe == Recipe::periodic) {
      if constexpr (has(Recipe::periodic))
        use([&](In in, Latitude&) { return estimate_periodic(screen, found, in.values[0], output); }, reach);
    } else if (recipe == Recipe::gamma) {
      if constexpr (has(Recipe::gamma))
        use([&](In in, Latitude&) { return estimate_gamma(screen, found, in.values[0]); }, reach);
    } else if constexpr (has(Recipe::bessel)) {
      const Piece<wide>& lag = seek(screen, 1, lead);
      // Pieces are aligned, so the shorter lies within the longer.
      use([&](In in, Latitude&) { return estimate_bessel(*screen.kernels, screen.variant, found, lag, in.values[0]); },
          reaches_[1].length < reach.length ? reaches_[1] : reach);
    }
  }

  Reach reaches_[2];
  const Piece<wide>* pieces_[2] = {};
};

}  // namespace ulpscope
