#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "harness/inputs/edges.hpp"
#include "harness/system/cache.hpp"
#include "reference/formats.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr size_t most_crossings = 48;  // along one line; an oscillating function has no end of them

// One argument running through its values, with the others held.
struct Line {
  const Oracle& oracle;
  Args args;
  int argument;

  [[nodiscard]] const Format& format() const { return oracle.signature.args[argument]; }

  // The sign and class of the rounded results, with 1 and 2, where functions saturate, as classes of their own.
  [[nodiscard]] int character(Bits order) const {
    Args at = args;
    at[argument] = from_order(format(), order);
    const Format& result = oracle.signature.results[0];
    const Bits bits = oracle.rounded(oracle.exact(at))[0];
    if (result.is_nan(bits)) return 0;
    const double size = std::abs(to_double(result, bits));
    const int kind = result.is_zero(bits)        ? 1
                     : result.is_subnormal(bits) ? 2
                     : result.is_inf(bits)       ? 3
                     : size == 1                 ? 4
                     : size == 2                 ? 5
                                                 : 6;
    return result.is_negative(bits) ? -kind : kind;
  }

  // Each change of character between two places, as far as bisection sees them.
  void bisect(Bits low, int at_low, Bits high, int at_high, std::vector<Landmark>& found) const {
    if (at_low == at_high || found.size() > 6) return;
    if (high - low == 1) {
      found.push_back({args, static_cast<u64>(argument), 16});
      found.back().args[argument] = from_order(format(), high);
      return;
    }
    const Bits middle = low + (high - low) / 2;
    const int at_middle = character(middle);
    bisect(low, at_low, middle, at_middle, found);
    bisect(middle, at_middle, high, at_high, found);
  }
};

// Places to look at first: fine where zeros and poles crowd, and away from short numbers, where the poles are.
std::vector<Bits> stations(const Format& format, bool fine) {
  std::vector<Bits> places = {to_order(format, 1), to_order(format, format.max_finite<Bits>())};
  const int least = format.emin - format.precision + 1;
  for (int exponent = least; exponent <= format.emax();
       exponent += std::abs(exponent) < 16 ? 1 : 1 + std::abs(exponent) / 4) {
    const int parts = fine && exponent >= 0 && exponent < 5 ? 32 : 1;
    for (int part = 0; part < parts; ++part) {
      Real value(1 + (part + 0.318) / parts, 53);
      mpfr_mul_2si(value, value, exponent, MPFR_RNDN);
      places.push_back(to_order(format, round_to(format, Rounding::zero, value).bits));
    }
  }
  for (size_t i = places.size(); i-- > 0;)
    places.push_back(to_order(format, format.with_sign(from_order(format, places[i]), true)));
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

void add_crossings(const Line& line, bool fine, std::vector<Landmark>& landmarks) {
  const std::vector<Bits> places = stations(line.format(), fine);
  std::vector<int> characters(places.size());
  parallel_for(places.size(), [&](size_t i) { characters[i] = line.character(places[i]); });
  std::vector<size_t> changes;
  for (size_t i = 1; i < places.size(); ++i) {
    if (characters[i] != characters[i - 1]) changes.push_back(i);
  }
  // Changes of class come before mere changes of sign, and of those the nearest to zero first.
  std::ranges::stable_sort(changes, {}, [&](size_t i) {
    return std::pair(characters[i] == -characters[i - 1],
                     line.format().magnitude(from_order(line.format(), places[i])));
  });
  changes.resize(std::min(changes.size(), most_crossings));
  std::vector<std::vector<Landmark>> found(changes.size());
  parallel_for(changes.size(), [&](size_t c) {
    const size_t i = changes[c];
    line.bisect(places[i - 1], characters[i - 1], places[i], characters[i], found[c]);
  });
  for (const auto& some : found) landmarks.insert(landmarks.end(), some.begin(), some.end());
}

// In each binade, the multiple of the unit that comes closest to a multiple of pi / 2: a denominator of the continued
// fraction of unit / (pi / 2). Argument reduction loses the most bits there.
void add_near_quarter_turns(const Format& format, std::vector<Landmark>& landmarks) {
  Real turns(format.emax() + 4 * format.precision + 64);
  mpfr_const_pi(turns, MPFR_RNDN);
  mpfr_ui_div(turns, 2, turns, MPFR_RNDN);
  for (int exponent = 0; exponent <= format.emax(); exponent += exponent < 1024 ? 1 : 64) {
    const int unit = exponent - format.precision + 1;
    Real scaled = turns;
    mpfr_mul_2si(scaled, scaled, unit, MPFR_RNDN);
    Real rest(4 * format.precision + 32);
    mpfr_frac(rest, scaled, MPFR_RNDN);
    Bits older = 0;
    Bits newer = 1;
    while (rest.is_regular()) {
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      if (rest.exponent() >= format.precision) break;
      const Bits next = mpfr_get_uj(rest, MPFR_RNDZ) * newer + older;
      if (next >> format.precision != 0) break;
      older = std::exchange(newer, next);
      mpfr_frac(rest, rest, MPFR_RNDN);
    }
    Real x;
    mpfr_set_uj_2exp(x, static_cast<u64>(newer), unit, MPFR_RNDN);
    const Bits size = round_to(format, Rounding::zero, x).bits;
    landmarks.push_back({{format.with_sign(size, exponent % 2 != 0)}, 0, 0});
  }
}

std::vector<Landmark> find_landmarks(const Overload& overload) {
  const Signature& signature = overload.signature;
  const Oracle oracle = overload.oracle(Rounding::nearest);
  std::vector<Landmark> landmarks;
  for (int a = 0; a < signature.arity && signature.results[0].is_real() && !signature.complex_args; ++a) {
    if (!signature.args[a].is_real()) continue;
    for (const double held : {3.0, 0.5, -2.0, 10.0}) {
      Args args{};
      for (int b = 0; b < signature.arity; ++b)
        args[b] = round_to(signature.args[b], Rounding::nearest, Real(held, 53)).bits;
      add_crossings({oracle, args, a}, signature.arity == 1, landmarks);
      if (signature.arity == 1) break;
    }
  }
  const Function& function = *overload.function;
  if (function.recipe == Recipe::periodic && function.variant < Variant::sinpi && !signature.complex_args &&
      signature.args[0].is_real()) {
    add_near_quarter_turns(signature.args[0], landmarks);
  }
  return landmarks;
}

}  // namespace

std::vector<Landmark> landmarks_of(const Overload& overload) {
  const std::string key = fmt::format("landmarks {} {} {} {}", source_digest(), overload.function->name,
                                      overload.function->formula, fmt::join(overload.parameter_types, " "));
  const std::string bytes = cached(key, [&] {
    const std::vector<Landmark> found = find_landmarks(overload);
    return std::string(bytes_of(std::span(found)));
  });
  std::vector<Landmark> landmarks(bytes.size() / sizeof(Landmark));
  if (!landmarks.empty()) std::memcpy(landmarks.data(), bytes.data(), bytes.size());
  return landmarks;
}

}  // namespace ulpscope
