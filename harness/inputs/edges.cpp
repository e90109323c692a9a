#include "harness/inputs/edges.hpp"

#include <algorithm>
#include <set>

#include "reference/formats.hpp"

namespace ulpscope {
namespace {

// One argument's edge values, the most telling first.
class Values {
 public:
  explicit Values(const Scale& scale) : scale_(scale), format_(scale.format) {}

  void add(Bits bits) {
    if (scale_.holds(bits) && seen_.insert(bits).second) list.push_back(bits);
  }

  // With `reach` neighbours each way.
  void walk(Bits bits, int reach) {
    const Bits centre = to_order(format_, bits);
    add(bits);
    for (Bits step = 1; step <= static_cast<Bits>(reach); ++step) {
      if (centre + step <= to_order(format_, highest(format_))) add(from_order(format_, centre + step));
      if (centre >= to_order(format_, lowest(format_)) + step) add(from_order(format_, centre - step));
    }
  }

  void walk_both_signs(Bits size, int reach) {
    walk(size, reach);
    walk(format_.is_real() ? format_.with_sign(size, true) : format_.from_integer(-static_cast<i64>(size)), reach);
  }

  void walk_number(double size, int exponent, int reach) {
    Real value(std::abs(size), 53);
    mpfr_mul_2si(value, value, exponent, MPFR_RNDN);
    if (mpfr_greater_p(value, decode(format_, highest(format_))) != 0) return;
    const Rounded<Bits> rounded = round_to(format_, Rounding::nearest, value);
    if (!rounded.overflowed) walk_both_signs(rounded.bits, reach);
  }

  std::vector<Bits> list;

 private:
  const Scale& scale_;
  Format format_;
  std::set<Bits> seen_;
};

void add_real_anchors(Values& values, const Format& format, const Function& function, int reach) {
  const auto number = [&](double size, int exponent = 0) { values.walk_number(size, exponent, reach); };
  values.walk_both_signs(0, reach);
  values.walk_both_signs(highest(format), reach);
  values.add(format.quiet_nan<Bits>());
  number(1);
  number(2);
  number(0.5);
  for (const Bits size : {Bits{1}, format.max_finite<Bits>()}) values.walk_both_signs(size, reach);
  // The squares of these two overflow and underflow.
  number(1.25, format.emax() / 2 + 2);
  number(1.25, (format.emin - format.precision) / 2 - 2);
  values.walk_both_signs(format.min_normal<Bits>(), reach);
  number(3);
  for (const Bits nan : {highest(format) + 1, format.quiet_nan<Bits>(), format.sign_bit<Bits>() - 1}) {
    if (!format.is_nan(nan)) continue;
    values.add(nan);
    values.add(nan | format.sign_bit<Bits>());
  }
  values.walk_both_signs(format.min_normal<Bits>() - 1, reach);
  for (const double point : function.points) number(point);
  for (const double end : {function.domain.low, function.domain.high}) {
    if (std::isfinite(end)) number(end);
  }
  for (const double size : {1.5, 2.5, 0.25, 4.0, 5.0, 10.0, 100.0, 1000.0, 0.1, 1.0 / 3}) number(size);
  for (const int exponent :
       {format.precision - 1, format.precision, 31, 32, 63, 64, -format.precision, format.emax(), format.emin / 2}) {
    number(1, exponent);
  }
}

void add_integer_anchors(Values& values, const Format& format, const Format& result, int reach) {
  values.walk(0, std::max(reach, 4));
  values.walk(lowest(format), reach);
  values.walk(highest(format), reach);
  if (result.is_real()) {
    const int span = result.emax() - result.emin + result.precision;
    for (const int size : {result.precision, -result.emin, result.emax() + 1, result.precision - result.emin, span}) {
      values.walk_number(size, 0, std::max(reach, 1));
    }
  }
  for (const int exponent : {3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53}) values.walk_number(1, exponent, reach);
}

// Chosen exponents joined to significands of one bit set, one bit clear, and runs of ones from either end.
void add_patterns(Values& values, const Format& format) {
  const int bits = format.is_real() ? format.precision - 1 : format.width - 1;
  const Bits all = (Bits{1} << bits) - 1;
  std::set<Bits> fields = {0};
  for (const int centre :
       {format.emin, -format.precision, -format.precision / 2, 0, 7, format.precision, 31, 63, format.emax() - 1}) {
    for (int exponent = centre - 2; format.is_real() && exponent <= centre + 1; ++exponent) {
      if (exponent >= format.emin - 1 && exponent <= format.emax()) fields.insert(exponent - format.emin + 1);
    }
  }
  for (const Bits field : fields) {
    for (int bit = 0; bit < bits; ++bit) {
      const Bits one = Bits{1} << bit;
      values.walk_both_signs(field << bits | one, field == 0 ? 1 : 0);
      for (const Bits pattern : {all ^ one, one - 1, all ^ (one - 1)})
        values.walk_both_signs(field << bits | pattern, 0);
    }
  }
}

std::vector<Bits> edge_values(const Overload& overload, const Scale& scale, bool alone) {
  Values values(scale);
  for (const int reach : {0, 1, alone ? 100 : 2}) {
    if (scale.range) {
      values.walk(from_order(scale.format, scale.range->low), reach);
      values.walk(from_order(scale.format, scale.range->high), reach);
    }
    if (scale.format.is_real()) {
      add_real_anchors(values, scale.format, *overload.function, reach);
    } else {
      add_integer_anchors(values, scale.format, overload.signature.results[0], reach);
    }
  }
  if (!alone) return values.list;
  for (int half = 1; half <= 400; ++half) values.walk_number(half, -1, 1);
  if (overload.recipe != Recipe::none) add_patterns(values, scale.format);
  return values.list;
}

// On and beside the midpoints of the result's format: all of them for a small one. Rounding twice shows only there.
void add_midpoints(const Signature& signature, std::vector<Args>& cases) {
  const Format& source = signature.args[0];
  const Format& target = signature.results[0];
  if (!target.is_real() || target.precision >= source.precision) return;
  Random random(0);
  const auto largest = static_cast<u64>(target.max_finite<Bits>());
  for (u64 i = 0; i <= std::min<u64>(largest, 1 << 15); ++i) {
    const Bits below = target.width <= 16 ? i : i < 64 ? i : i < 128 ? largest - (i - 64) : random.below(largest);
    Real middle = decode(target, below);
    Real half_gap(2);
    mpfr_set_si_2exp(
        half_gap, 1,
        (middle.is_zero() ? target.emin : std::max<long>(middle.exponent(), target.emin)) - target.precision,
        MPFR_RNDN);
    mpfr_add(middle, middle, half_gap, MPFR_RNDN);
    if (mpfr_greater_p(middle, decode(source, highest(source) - 1)) != 0) continue;
    const Bits centre = round_to(source, Rounding::nearest, middle).bits;
    for (const Bits size : {centre - (centre > 0 ? 1 : 0), centre, centre + 1}) {
      cases.push_back({size});
      cases.push_back({source.is_real() ? source.with_sign(size, true) : source.from_integer(-static_cast<i64>(size))});
    }
  }
}

// Arguments that cancel or tie, which independent values seldom do.
void add_relations(const Overload& overload, std::vector<Args>& cases) {
  const Signature& signature = overload.signature;
  const Format& format = signature.args[0];
  const auto is_same = [&](const Format& other) { return other == format; };
  if (!format.is_real() || !std::all_of(signature.args, signature.args + signature.arity, is_same)) return;
  Random random(0);
  const Extent moderate = extent_between(format, 0x1p-5, 0x1p5);
  const Extent anywhere = {to_order(format, 1), to_order(format, format.max_finite<Bits>())};
  const auto any_sign = [&](Bits bits) { return format.with_sign(bits, random.below(2) == 0); };
  for (int i = 0; i < (overload.recipe == Recipe::none ? 256 : 8192); ++i) {
    // Short significands make products and quotients exact, or exactly halfway.
    const auto pick = [&](const Extent& extent) {
      const int cleared = random.below(2) == 0 ? 0 : random.between(0, format.precision - 1);
      return from_order(format, random.within(extent)) >> cleared << cleared;
    };
    const Bits x = pick(i % 2 == 0 ? moderate : anywhere);
    const Bits factor = pick(moderate);
    Real product(128);
    mpfr_mul(product, decode(format, x), decode(format, factor), MPFR_RNDN);
    const Bits rounded = format.magnitude(round_to(format, Rounding::zero, product).bits);
    if (overload.function->pairing == Pairing::product) {
      cases.push_back({any_sign(x), any_sign(factor), any_sign(rounded + random.below(2))});
    } else if (signature.arity == 2) {
      mpfr_mul_d(product, decode(format, x), random.between(1, 40) / 2.0, MPFR_RNDN);
      const Bits multiple = format.magnitude(round_to(format, Rounding::zero, product).bits);
      cases.push_back({any_sign(multiple), any_sign(x)});
      cases.push_back({any_sign(x + random.below(2)), any_sign(x)});
    }
  }
}

// Long exact multiples of a short divisor: their remainder is a zero, whose sign a staged reduction can lose.
void add_multiples(const Signature& signature, std::vector<Args>& cases) {
  const Format& format = signature.args[0];
  if (!format.is_real() || !(signature.args[1] == format) || format.precision < 8) return;
  Random random(0);
  for (int i = 0; i < 4096; ++i) {
    Real value(128);
    mpfr_set_si_2exp(value, random.between(1, 15),
                     random.between(format.emin - format.precision + 1, format.emax() - 4), MPFR_RNDN);
    const Bits divisor = round_to(format, Rounding::zero, value).bits;
    mpfr_mul_ui(value, value, random.next() >> (68 - format.precision), MPFR_RNDN);
    mpfr_mul_2si(value, value, random.between(0, 4 * format.precision), MPFR_RNDN);
    cases.push_back({format.with_sign(round_to(format, Rounding::zero, value).bits, i % 2 != 0), divisor});
  }
}

}  // namespace

std::vector<Args> edge_cases(const Overload& overload, const Grid& grid) {
  const Signature& signature = overload.signature;
  const int arity = signature.arity;
  // How many values of each argument are crossed: fewer where MPFR or MPC is slow, or must judge every case.
  const size_t most = overload.recipe == Recipe::none || overload.recipe == Recipe::recurrence
                          ? std::array{~0U, 64U, 20U, 11U}[arity - 1]
                          : std::array{~0U, 200U, 40U, 16U}[arity - 1];
  std::vector<Args> cases(1);
  for (int a = 0; a < arity; ++a) {
    std::vector<Bits> values = edge_values(overload, grid.scales[a], arity == 1);
    values.resize(std::min(values.size(), most));
    std::vector<Args> longer;
    longer.reserve(cases.size() * values.size());
    for (Args args : cases) {
      for (const Bits value : values) {
        args[a] = value;
        longer.push_back(args);
      }
    }
    cases = std::move(longer);
  }

  for (Landmark landmark : landmarks_of(overload)) {
    const auto argument = landmark.argument;
    Values neighbours(grid.scales[argument]);
    neighbours.walk(landmark.args[argument], static_cast<int>(landmark.reach));
    for (const Bits value : neighbours.list) {
      landmark.args[argument] = value;
      cases.push_back(landmark.args);
    }
  }
  const Variant variant = overload.function->variant;
  if (variant == Variant::cast) add_midpoints(signature, cases);
  if (arity > 1) add_relations(overload, cases);
  if (variant == Variant::fmod || variant == Variant::remainder || variant == Variant::remquo)
    add_multiples(signature, cases);

  std::erase_if(cases, [&](const Args& args) { return !grid.holds(args); });
  std::ranges::sort(cases);
  cases.erase(std::ranges::unique(cases).begin(), cases.end());
  return cases;
}

}  // namespace ulpscope
