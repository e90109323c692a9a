// Compiled once for each instruction set. Every function here has internal linkage and is flattened, so the linker
// never meets a shared inline function built with instructions that the CPU may lack.

#include "harness/judge/careful.hpp"
#include "harness/judge/host_judge.hpp"
#include "harness/judge/simd/tile.hpp"
#include "harness/judge/steady.hpp"

namespace ulpscope {
namespace {

constexpr int steady_depth = 16;

template <class T>
void generate_as(const Span& span, const u64* list, int arity, int which, T* __restrict args) {
  const Span local = span;
  if (local.source == Span::consecutive) {
    T value = static_cast<T>(local.walk(0, 0, 1).value);
    for (u32 n = 0; n < local.count; ++n, value += local.step) args[n] = value;
  } else if (local.source == Span::even) {
    Walk walk = local.walk(which, 0, 1);
    for (u32 n = 0; n < local.count; ++n) args[n] = static_cast<T>(walk.next());
  } else {
    for (u32 n = 0; n < local.count; ++n) args[n] = static_cast<T>(local.argument(list, arity, which, n));
  }
}

ULPSCOPE_FLAT void generate(const Span& span, const u64* list, int arity, int which, int bytes, void* args) {
  switch (bytes) {
    case 1: return generate_as(span, list, arity, which, static_cast<unsigned char*>(args) + span.offset);
    case 2: return generate_as(span, list, arity, which, static_cast<unsigned short*>(args) + span.offset);
    case 4: return generate_as(span, list, arity, which, static_cast<u32*>(args) + span.offset);
    default: return generate_as(span, list, arity, which, static_cast<u64*>(args) + span.offset);
  }
}

// Estimates that were made one at a time, to be judged as vectors.
struct EstimateRows {
  static constexpr u32 room = 64;
  double hi[room] = {};
  double lo[room] = {};
  double error[room] = {};
  double unscale[room] = {};
  double flat[room] = {};
  double result[room] = {};

  void set(u32 i, const Estimate<double>& estimate) {
    hi[i] = estimate.hi;
    lo[i] = estimate.lo;
    error[i] = estimate.error;
    unscale[i] = estimate.unscale;
    flat[i] = estimate.flat ? 1 : 0;
  }

  [[nodiscard]] Estimate<Vector> from(u32 i) const {
    using L = Lanes<Vector>;
    return {L::load(hi + i), L::load(lo + i), L::load(error + i), L::load(unscale + i), L::load(flat + i) != 0.0};
  }
};

// For what takes one input at a time.
template <Recipe recipe>
ULPSCOPE_FLAT void scalar_pass(const Screen<true>& shared, Tile& tile, int output, const double* const* columns,
                               const double* results, Findings& findings) {
  using L = Lanes<Vector>;
  const Screen<true> screen = shared;
  const QuickRules rules(screen, tile.launch.spans[tile.span], output);
  const u32 offset = tile.offset();
  QuickTally<Vector> tally;
  EstimateRows rows;
  Estimator<true, recipe>().template around<double>(screen, output, 0, [&](auto estimate_at, auto reach) {
    for (u32 begin = 0; begin < tile.size; begin += EstimateRows::room) {
      const u32 end = smaller(begin + EstimateRows::room, tile.size);
      for (u32 i = begin; i < end; ++i) {
        const u64 bits[screened_arity] = {load(tile.args[0], screen.signature.args[0], offset + i)};
        Latitude latitude = Latitude::none;
        const Estimate<double> estimate = estimate_at({{columns[0][i], columns[1][i], columns[2][i]}, bits}, latitude);
        rows.set(i - begin, estimate);
        rows.result[i - begin] = as_allowed(latitude, rules.format, estimate.hi, results[i]);
      }
      for (u32 i = begin; i < end; i += L::count) {
        const Operands<Vector> args{{L::load(columns[0] + i), L::load(columns[1] + i), L::load(columns[2] + i)}};
        findings.judge<true, decltype(reach)::expect>(rules, i, args, rows.from(i - begin),
                                                      L::load(rows.result + i - begin),
                                                      L::first(static_cast<int>(end - i)), tally, tile);
      }
    }
  });
  tally.flush(tile);
}

template <bool wide, Recipe recipe, class Element>
ULPSCOPE_FLAT void quick_pass(const Screen<wide>& shared, Tile& tile, int output, const Element* const* columns,
                              const Element* results, Findings& findings) {
  using L = Lanes<Vector>;
  const Screen<wide> screen = shared;
  const QuickRules rules(screen, tile.launch.spans[tile.span], output);
  constexpr int arity = recipe < Recipe::power ? 1 : recipe < Recipe::norm ? 2 : 3;
  const Element* const x = columns[0];
  const Element* const y = columns[1];
  const Element* const z = columns[2];
  const size_t size = tile.size;
  Estimator<wide, recipe> estimator;
  QuickTally<Vector> tally;
  for (size_t i = 0; i < size;) {
    estimator.template around<Vector>(screen, output, x[i], [&](auto estimate_at, auto reach) {
      size_t unsteady_until = 0;
      for (size_t taken = L::count; taken == L::count && i < size; i += taken) {
        if constexpr (decltype(reach)::expect == Expect::curved) {
          constexpr size_t run = steady_depth * L::count;
          const auto at = [&](int d) {
            Latitude latitude = Latitude::none;
            return Judged<Vector>{estimate_at({{L::load(x + i + d * L::count)}}, latitude),
                                  L::load(results + i + d * L::count)};
          };
          while (i >= unsteady_until && i + run <= size && reach.holds(double{x[i]}) &&
                 reach.holds(double{x[i + run - 1]})) {
            if (judge_steadily<wide, steady_depth>(rules, L::load(x + i), at, tally)) {
              i += run;
            } else {
              unsteady_until = i + run;
            }
          }
          if (i == size) return;
        }

        const Operands<Vector> args{
            {L::load(x + i), arity > 1 ? L::load(y + i) : Vector{}, arity > 2 ? L::load(z + i) : Vector{}}};
        L::Mask held = L::every(true);
        if (const L::Mask reached = reach.holds(args.values[0]); !L::all(reached) || size - i < L::count) {
          taken = smaller<size_t>(__builtin_ctzll(~L::packed(reached)), size - i);
          if (taken == 0) return;
          held = L::first(taken);
        }
        Latitude latitude = Latitude::none;
        // Not const: GCC would then keep it in memory.
        Estimate<Vector> estimate = estimate_at(args, latitude);
        const Vector got = as_allowed(latitude, rules.format, estimate.hi, L::load(results + i));
        findings.judge<wide, decltype(reach)::expect>(rules, i, args, estimate, got, held, tally, tile);
      }
    });
  }
  tally.flush(tile);
}

template <bool wide>
ULPSCOPE_FLAT bool assess_with(const Screen<wide>& screen, Estimator<wide>& estimator, const u64* args, const u64* got,
                               Score& score) {
  return assess(screen, estimator, args, got, score);
}

template <bool wide>
ULPSCOPE_FLAT void careful_pass(const Screen<wide>& screen, Tile& tile, u32 first, u64 left) {
  const Signature& signature = screen.signature;
  Estimator<wide> estimator;
  for (; left != 0; left &= left - 1) {
    const u32 i = first + __builtin_ctzll(left);
    u64 args[screened_arity] = {};
    for (int a = 0; a < signature.arity; ++a) args[a] = load(tile.args[a], signature.args[a], tile.offset() + i);
    tile.referral = {{}, tile.span, tile.begin + i, 0};
    for (int o = 0; o < signature.outputs; ++o) {
      tile.referral.got[o] = load(tile.launch.results[o], signature.results[o], tile.offset() + i);
    }
    Score score;
    const bool certain = assess_with(screen, estimator, args, tile.referral.got, score);
    count_or_refer(certain, score, tile.launch.bars, tile.launch.spans[tile.span], tile.begin + i, args, tile);
  }
}

template <bool wide>
ULPSCOPE_FLAT void judge_tile(const Screen<wide>& screen, Tile& tile) {
  using Element = typename Column<wide>::Element;
  static const Element zeros[tile_inputs + Lanes<Vector>::count] = {};
  const Signature& signature = screen.signature;
  Column<wide> buffers[screened_arity + 1];
  const Element* columns[screened_arity] = {zeros, zeros, zeros};
  for (int a = 0; a < signature.arity; ++a)
    columns[a] = buffers[a].decode(tile.args[a], signature.args[a], tile, false);

  Findings findings;
  double steps[tile_inputs + Lanes<Vector>::count];
  if (signature.outputs == 2) findings.steps = static_cast<double*>(__builtin_memset(steps, 0, sizeof steps));
  for (int o = 0; o < signature.outputs; ++o) {
    const Element* results = buffers[screened_arity].decode(tile.launch.results[o], signature.results[o], tile, true);
    switch (screen.recipe) {
      case Recipe::table: quick_pass<wide, Recipe::table>(screen, tile, o, columns, results, findings); break;
      case Recipe::periodic: quick_pass<wide, Recipe::periodic>(screen, tile, o, columns, results, findings); break;
      case Recipe::gamma: quick_pass<wide, Recipe::gamma>(screen, tile, o, columns, results, findings); break;
      case Recipe::bessel: quick_pass<wide, Recipe::bessel>(screen, tile, o, columns, results, findings); break;
      case Recipe::power: quick_pass<wide, Recipe::power>(screen, tile, o, columns, results, findings); break;
      case Recipe::angle: quick_pass<wide, Recipe::angle>(screen, tile, o, columns, results, findings); break;
      case Recipe::norm: quick_pass<wide, Recipe::norm>(screen, tile, o, columns, results, findings); break;
      case Recipe::recurrence:
        if constexpr (wide) scalar_pass<Recipe::recurrence>(screen, tile, o, columns, results, findings);
        break;
      default:
        if constexpr (wide) {
          const bool scalar = is_scalar(screen.variant, signature);
          (scalar ? scalar_pass<Recipe::exact> : quick_pass<wide, Recipe::exact, double>)(screen, tile, o, columns,
                                                                                          results, findings);
        }
    }
  }
  if (findings.has_steps) findings.count_steps(tile);
  for (u32 word = 0; word < tile_inputs / 64; ++word) {
    if (findings.left[word] != 0) careful_pass(screen, tile, 64 * word, findings.left[word]);
  }
  tile.add(judged_counter, tile.size);
}

ULPSCOPE_FLAT void judge(const JudgeLaunch& launch, bool wide, u32 span_count, const void* const* args) {
  for (u32 span = 0; span < span_count; ++span) {
    const u32 count = launch.spans[span].count;
    for (u32 begin = 0; begin < count; begin += tile_inputs) {
      Tile tile{launch, args, span, begin, smaller(tile_inputs, count - begin)};
      if (wide) {
        judge_tile(*static_cast<const Screen<true>*>(launch.screen), tile);
      } else {
        judge_tile(*static_cast<const Screen<false>*>(launch.screen), tile);
      }
    }
  }
}

ULPSCOPE_FLAT bool assess_one(const void* screen, bool wide, const u64* args, const u64* got, Score& score) {
  Estimator<true> for_wide;
  Estimator<false> for_narrow;
  return wide ? assess_with(*static_cast<const Screen<true>*>(screen), for_wide, args, got, score)
              : assess_with(*static_cast<const Screen<false>*>(screen), for_narrow, args, got, score);
}

}  // namespace

extern const HostJudge ULPSCOPE_HOST_JUDGE;
const HostJudge ULPSCOPE_HOST_JUDGE = {ULPSCOPE_INSTRUCTIONS, generate, judge, assess_one};

}  // namespace ulpscope
