#include "harness/inputs/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "reference/formats.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

// The place of the first value at or above this one, or of the last at or below it.
Bits place_near(const Format& format, double value, Rounding direction) {
  if (value <= to_double(format, lowest(format))) return to_order(format, lowest(format));
  if (value >= to_double(format, highest(format))) return to_order(format, highest(format));
  if (!format.is_real()) value = direction == Rounding::up ? std::ceil(value) : std::floor(value);
  return to_order(format, round_to(format, direction, Real(value, 53)).bits);
}

Extent numbers_of(const Format& format) {
  return {to_order(format, lowest(format)), to_order(format, highest(format))};
}

// The negative values, then the others.
std::array<Extent, 2> sides_of(const Format& format) {
  const Extent all = numbers_of(format);
  const Bits zero = to_order(format, 0);
  const Bits gap = format.specials == Format::nan_at_minus_zero ? 2 : 1;
  return {zero == 0 ? Extent{} : Extent{all.low, zero - gap}, Extent{zero, all.high}};
}

// The size of a value for the plot's axis, on which zero and infinity stand at the nearest number.
double plotted_size(const Format& format, Bits order) {
  const double largest = to_double(format, format.is_real() ? format.max_finite<Bits>() : highest(format));
  return std::clamp(std::abs(to_double(format, from_order(format, order))), to_double(format, 1), largest);
}

struct Band {
  double from;
  double to;
  double weight;
};

// Libraries do their work within 2^10 of 1, take shortcuts out to 2^64, and little changes beyond.
std::vector<Band> bands_between(const Format& format, double least, double most) {
  const double outer = 16.0 / std::clamp(format.is_real() ? format.emax() - 64 : 0, 64, 960);
  const std::array<Band, 5> all = {{{0, 0x1p-64, outer},
                                    {0x1p-64, 0x1p-10, 0.6},
                                    {0x1p-10, 0x1p10, 8},
                                    {0x1p10, 0x1p64, 0.6},
                                    {0x1p64, HUGE_VAL, outer}}};
  std::vector<Band> bands;
  for (const Band& band : all) {
    const double from = std::max(band.from, least);
    const double to = std::min(band.to, most);
    if (from >= to) continue;
    const auto length = static_cast<double>(std::bit_cast<u64>(to) - std::bit_cast<u64>(from));
    bands.push_back({from, to, band.weight * length});
  }
  if (bands.empty()) bands.push_back({least, most, 1});
  return bands;
}

}  // namespace

Extent parse_range(const Format& format, std::string_view text) {
  // An end may itself hold a colon, as in bits:0x0.
  const size_t skipped = text.substr(0, 6).find("bits:");
  const size_t colon = text.find(':', skipped == std::string_view::npos ? 0 : skipped + 5);
  if (colon == std::string_view::npos) throw UsageError(fmt::format("range '{}' is not LO:HI", text));
  const auto end = [&](std::string_view number, Rounding inward) {
    const bool lower = inward == Rounding::up;
    if (number == "0") return to_order(format, format.is_real() ? format.with_sign(Bits{0}, lower) : 0);
    const bool finite_format = !format.is_real() || format.specials != Format::ieee;
    const Format& precise = format_named("f80");
    if (finite_format && number.find("bits:") == std::string_view::npos) {
      // Ends beyond the format's values, infinity among them, are as good as its last value.
      const Real value = decode(precise, parse_number(precise, number, inward));
      if (!value.is_nan()) {
        const int below = mpfr_cmp(value, decode(format, lowest(format)));
        const int above = mpfr_cmp(value, decode(format, highest(format)));
        if (lower ? above > 0 : below < 0)
          throw UsageError(fmt::format("range '{}' holds no {} value", text, name_of(format)));
        if (below <= 0 || above >= 0) return to_order(format, below <= 0 ? lowest(format) : highest(format));
        Real whole = value;
        if (!format.is_real()) mpfr_rint(whole, value, to_mpfr(inward));
        return to_order(format, round_to(format, inward, whole).bits);
      }
    }
    const Bits bits = parse_number(format, number, inward);
    if (format.is_nan(bits)) throw UsageError(fmt::format("range '{}' ends in NaN, which no range holds", text));
    return to_order(format, bits);
  };
  const Extent extent{end(text.substr(0, colon), Rounding::up), end(text.substr(colon + 1), Rounding::down)};
  if (extent.empty()) throw UsageError(fmt::format("range '{}' holds no {} value", text, name_of(format)));
  return extent;
}

Extent extent_between(const Format& format, double low, double high) {
  return {place_near(format, low, Rounding::up), place_near(format, high, Rounding::down)};
}

Scale::Scale(const Format& argument, const std::optional<Extent>& asked, int bin_count)
    : format(argument), range(asked) {
  std::array<Extent, 2> sides = sides_of(format);
  std::array<std::vector<Band>, 2> bands;
  double total = 0;
  for (int side = 0; side < 2; ++side) {
    if (range) sides[side] = sides[side] & *range;
    if (sides[side].empty()) continue;
    const auto [least, most] =
        std::minmax({plotted_size(format, sides[side].low), plotted_size(format, sides[side].high)});
    bands[side] = bands_between(format, least, most);
    for (const Band& band : bands[side]) total += band.weight;
  }
  std::ranges::reverse(bands[0]);

  for (int side = 0; side < 2; ++side) {
    std::vector<Bits> starts;
    for (const Band& band : bands[side]) {
      const u64 from = std::bit_cast<u64>(band.from);
      const u64 length = std::bit_cast<u64>(band.to) - from;
      const Bits values = std::max<Bits>(extent_between(format, band.from, band.to).size(), 2) - 1;
      const auto share = static_cast<Bits>(std::max(std::floor(bin_count * band.weight / total + 0.25), 1.0));
      const int count = static_cast<int>(std::min(share, values));
      stretches.push_back(side == 0 ? Stretch{-band.to, -band.from, count} : Stretch{band.from, band.to, count});
      for (int bin = 0; bin < count; ++bin) {
        const auto size =
            std::bit_cast<double>(from + static_cast<u64>(Bits{length} * (side == 0 ? count - bin : bin) / count));
        const Bits start = place_near(format, side == 0 ? -size : size, Rounding::up);
        // Aligned starts let vectors and warps fall evenly on the screen's pieces.
        starts.push_back(values / count >= 1 << 16 ? (start + 128) / 256 * 256 : start);
      }
    }
    for (size_t i = 0; i < starts.size(); ++i) {
      const bool last = i + 1 == starts.size();
      const auto within = [&](Bits start) { return std::clamp(start, sides[side].low, sides[side].high + 1); };
      const Bits low = i == 0 ? sides[side].low : within(starts[i]);
      const Bits end = last ? sides[side].high + 1 : within(starts[i + 1]);
      bins.push_back(end == 0 ? Extent{} : Extent{low, end - 1});
    }
  }
}

int Scale::bin_of(Bits bits) const {
  if (format.is_nan(bits)) return -1;
  auto bin = std::ranges::lower_bound(bins, to_order(format, bits), {}, &Extent::high);
  while (bin != bins.end() && bin->empty()) ++bin;
  return bin == bins.end() ? -1 : static_cast<int>(bin - bins.begin());
}

std::vector<Extent> Scale::nans() const {
  if (range || !format.is_real()) return {};
  if (format.specials == Format::nan_at_minus_zero)
    return {{to_order(format, format.quiet_nan<Bits>()), to_order(format, format.quiet_nan<Bits>())}};
  const Extent numbers = numbers_of(format);
  return {{0, numbers.low - 1}, {numbers.high + 1, (Bits{1} << format.width) - 1}};
}

Grid::Grid(const Signature& signature, const std::vector<std::optional<Extent>>& ranges) {
  for (int a = 0; a < signature.arity; ++a) {
    scales.emplace_back(signature.args[a], ranges.at(a), signature.arity == 1 ? 512 : a < 2 ? 30 : 16);
  }
}

bool Grid::holds(const Args& args) const {
  for (size_t a = 0; a < scales.size(); ++a) {
    if (!scales[a].holds(args[a])) return false;
  }
  return true;
}

int Grid::bin_of(const Args& args) const {
  const int row = scales[0].bin_of(args[0]);
  if (scales.size() == 1 || row < 0) return row;
  const int column = scales[1].bin_of(args[1]);
  return column < 0 ? -1 : row * static_cast<int>(scales[1].bins.size()) + column;
}

Plot Grid::empty_plot() const {
  Plot plot;
  size_t bins = 1;
  for (size_t a = 0; a < std::min<size_t>(scales.size(), 2); ++a) {
    plot.axes.push_back(scales[a].stretches);
    bins *= scales[a].bins.size();
  }
  plot.bins.resize(bins);
  return plot;
}

long double Grid::size(const Signature& signature, const std::vector<std::optional<Extent>>& ranges) {
  long double total = 1;
  for (int a = 0; a < signature.arity; ++a) {
    Bits values = ranges[a] ? 0 : Bits{1} << signature.args[a].width;
    for (const Extent& side : sides_of(signature.args[a])) values += ranges[a] ? (side & *ranges[a]).size() : 0;
    total *= static_cast<long double>(values);
  }
  return total;
}

}  // namespace ulpscope
