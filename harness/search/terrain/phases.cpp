#include "harness/search/terrain/phases.hpp"

#include <algorithm>
#include <numbers>

#include "reference/formats.hpp"

namespace ulpscope {
namespace {

constexpr int least_exponent = 12;
constexpr size_t most_boxes = 32;
constexpr Bits half_turn = Phases::turn / 2;
constexpr long double radians_in_step = 2 * std::numbers::pi_v<long double> / Phases::turn;

}  // namespace

Phases::Phases(const Overload& overload, const Grid& grid)
    : grid_(grid), scale_(grid.scales[0]), repeat_(overload.function->recipe == Recipe::periodic) {
  const bool in_radians =
      repeat_ ? overload.function->variant < Variant::sinpi : overload.function->recipe == Recipe::bessel;
  if (!in_radians || grid.scales.size() != 1 || !(scale_.format == binary64() || scale_.format == binary32())) return;
  for (int exponent = least_exponent; exponent <= scale_.format.emax(); ++exponent)
    lattices_.emplace_back(scale_.format, exponent);
}

bool Phases::fill(int exponent, bool negative) const {
  if (exponent < least_exponent || exponent >= least_exponent + std::ssize(lattices_)) return false;
  const Format& format = scale_.format;
  const Bits first = Bits(exponent - format.emin + 1) << (format.precision - 1);
  return scale_.holds(format.with_sign(first, negative)) &&
         scale_.holds(format.with_sign(first + format.min_normal<Bits>() - 1, negative));
}

// Libraries change their reduction somewhere in the first few dozen binades.
int Phases::any_exponent(Random& random) const {
  return random.between(least_exponent, random.below(2) == 0 ? 64 : scale_.format.emax());
}

Box Phases::box(const Site& site, u64 count, Random& random) const {
  constexpr int shift = 128 - phase_bits;
  const Lattice& lattice = lattices_[site.exponent - least_exponent];
  Box box = lattice.box(site.region[0].low << shift, site.region[0].size() << shift, count, site.negative, random);
  box.bin = grid_.bin_of({box.axes[0].first});
  return box;
}

std::vector<Box> Phases::boxes(Site site, u64 count, Random& random) const {
  // Where one binade has too few floats with these phases, the others have more.
  const Bits supply = site.region[0].size() * scale_.format.min_normal<Bits>() / turn;
  const bool roams = repeat_ && supply < Bits{count} * 64;
  std::vector<Box> boxes;
  for (; count > 0 && boxes.size() < most_boxes; count -= boxes.back().count) {
    boxes.push_back(box(site, count, random));
    const int exponent = random.between(least_exponent, scale_.format.emax());
    if (roams && fill(exponent, site.negative)) site.exponent = exponent;
  }
  return boxes;
}

void Phases::pin(Site& site, Bits bits) const {
  site.exponent = std::ilogb(to_double(scale_.format, bits));
  site.region[0].low = lattices_[site.exponent - least_exponent].phase_of(bits) >> (128 - phase_bits);
  site.region[0].high = site.region[0].low;
}

Extent Phases::unfolded(const Site& site, u64 half_turns) const {
  const auto order_of = [&](Bits phase) {
    const auto size = static_cast<double>(static_cast<long double>(phase + half_turns * half_turn) * radians_in_step);
    const Bits bits = scale_.format == binary64() ? to_bits(size) : std::bit_cast<u32>(static_cast<float>(size));
    return to_order(scale_.format, scale_.format.with_sign(bits, site.negative));
  };
  return between(order_of(site.region[0].low), order_of(site.region[0].high));
}

Extent Phases::folded(const Extent& floats) const {
  const auto size_at = [&](Bits order) { return std::abs(to_double(scale_.format, from_order(scale_.format, order))); };
  const auto [least, most] = std::minmax({size_at(floats.low), size_at(floats.high)});
  // Further out, a long double no longer tells the phase.
  if (floats.empty() || !(most < 0x1p32 && most - least < std::numbers::pi / 4)) return {};
  const Bits low = static_cast<Bits>(least / radians_in_step) % turn;
  return {low, low + static_cast<Bits>((most - least) / radians_in_step)};
}

}  // namespace ulpscope
