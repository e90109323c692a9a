#include "harness/search/terrain.hpp"

#include <algorithm>
#include <cmath>

#include "harness/inputs/edges.hpp"
#include "harness/inputs/sampling.hpp"
#include "reference/formats.hpp"

namespace ulpscope {
namespace {

constexpr int least_phase_exponent = 12;
constexpr int phase_bits = 60;     // of a site's phases
constexpr double most_doubts = 1;  // expected in one sample

Extent part_of(const Extent& extent, int part, int parts) {
  const Bits start = extent.size() * part / parts;
  const Bits end = extent.size() * (part + 1) / parts;
  return start == end ? Extent{} : Extent{extent.low + start, extent.low + end - 1};
}

}  // namespace

Terrain::Terrain(const Job& job, const Preparation& preparation)
    : job_(job), preparation_(preparation), grid_(preparation.inputs->grid), arity_(preparation.inputs->arity()) {}

// Within the bin that holds the centre, or the nearest to it.
Extent Terrain::around(int argument, Bits centre, long double width) const {
  const Scale& scale = grid_.scales[argument];
  const int bin = scale.bin_of(from_order(scale.format, centre));
  if (bin < 0 || !scale.bins[bin].holds(centre)) return {};
  const auto reach = static_cast<Bits>(std::min(width / 2, 0x1p100L));
  return Extent{centre - std::min(centre, reach), centre + reach} & scale.bins[bin];
}

void Terrain::add_surroundings(const Args& args, int family, std::vector<Site>& sites) const {
  const int precision = grid_.scales[0].format.precision;
  for (int depth = 4; depth < precision; depth += 2 + depth / 2) {
    for (const int side : {-1, 1}) {
      Site site{.family = family};
      for (int a = 0; a < arity_; ++a) {
        const Format& format = grid_.scales[a].format;
        const Bits width = Bits{1} << std::max(format.precision - depth, 1);
        site.region[a] =
            around(a, to_order(format, args[a]) + (a == 0 ? side * (width / 2) : 0), static_cast<long double>(width));
      }
      sites.push_back(site);
    }
  }
}

void Terrain::add_binades(std::vector<Site>& sites, int parts) const {
  const Scale& scale = grid_.scales[0];
  const Interval domain = job_.overload.function->domain;
  for (size_t bin = 0; bin < scale.bins.size(); ++bin) {
    const Extent& extent = scale.bins[bin];
    const bool inside = !(extent & extent_between(scale.format, domain.low, domain.high)).empty();
    const auto binades = static_cast<int>(std::min<Bits>(extent.size() >> (scale.format.precision - 1), 256));
    const int count = !inside ? 1 : parts == 1 ? 1 + binades / 8 : std::max(binades, parts);
    for (int part = 0; part < count; ++part)
      sites.push_back({{part_of(extent, part, count)}, 0, false, static_cast<int>(bin / 4)});
  }
}

bool Terrain::has_phases(int exponent, bool negative) const {
  const Function& function = *job_.overload.function;
  const Scale& scale = grid_.scales[0];
  const bool in_radians =
      function.recipe == Recipe::bessel || (function.recipe == Recipe::periodic && function.variant < Variant::sinpi);
  if (!in_radians || arity_ != 1 || !(scale.format == binary64() || scale.format == binary32()) ||
      exponent < least_phase_exponent || exponent > scale.format.emax())
    return false;
  const Bits first = Bits(exponent - scale.format.emin + 1) << (scale.format.precision - 1);
  return scale.holds(scale.format.with_sign(first, negative)) &&
         scale.holds(scale.format.with_sign(first + scale.format.min_normal<Bits>() - 1, negative));
}

void Terrain::add_phases(std::vector<Site>& sites, Random& random) const {
  constexpr int parts = 64;
  for (int i = 0; i < 16 * parts; ++i) {
    // Libraries change their reduction somewhere in the first few dozen binades.
    const int exponent =
        random.between(least_phase_exponent, i / parts < 12 ? 64 : std::max(grid_.scales[0].format.emax(), 64));
    const bool negative = job_.overload.function->domain.low < 0 && random.below(2) == 0;
    if (!has_phases(exponent, negative)) continue;
    sites.push_back(
        {{part_of({0, (Bits{1} << phase_bits) - 1}, i % parts, parts)}, exponent, negative, -1 - i % parts});
  }
}

std::vector<Site> Terrain::survey(const std::vector<Args>& known, u64 most, Random& random) const {
  std::vector<Site> sites;
  if (arity_ == 1) {
    add_binades(sites, most > 4096 ? 4 : 1);
    add_phases(sites, random);
  }
  for (u64 i = 0; arity_ > 1 && i < std::min<u64>(most, 8192); ++i) {
    Site site{paired_region(grid_, job_.overload, random)};
    for (int a = 0; a < arity_ && (i % 3 == 0 || site.region[a].empty()); ++a) {
      site.region[a] = grid_.scales[a].bins[random.below(grid_.scales[a].bins.size())];
    }
    // A narrow site shows how bad its place can be, where a wide one shows only the average.
    for (int a = 0; a < arity_ && i % 2 == 0; ++a) {
      if (site.region[a].size() >= 8) site.region[a] = part_of(site.region[a], random.between(0, 7), 8);
    }
    Args corner{};
    for (int a = 0; a < arity_; ++a) corner[a] = from_order(grid_.scales[a].format, site.region[a].low);
    site.family = grid_.bin_of(corner);
    sites.push_back(site);
  }
  int family = 1 << 20;
  for (const Args& args : known) add_surroundings(args, family++, sites);
  for (const Landmark& landmark : landmarks_of(job_.overload)) {
    if (landmark.reach > 0) add_surroundings(landmark.args, family++, sites);
  }
  std::erase_if(sites, [&](const Site& site) { return preparation_.inputs->size_of(site.region) == 0; });
  return sites;
}

Site Terrain::near(const Site& parent, u64 count, Random& random) const {
  Site child = parent;
  // A site with few inputs to spare would only meet its own luckiest one again and again.
  const int spare_bits = parent.climbing ? -1 : 2 + grid_.scales[0].format.precision / 6;
  const long double least_width = std::pow(std::ldexp(static_cast<long double>(count), spare_bits), 1.0L / arity_);
  const int change = parent.climbing ? -random.between(0, 4) : random.between(-3, 2);
  for (int a = 0; a < arity_; ++a) {
    const Extent& extent = parent.region[a];
    const auto size = static_cast<long double>(extent.size());
    const long double width = std::ldexp(size, arity_ == 1 || random.below(2) == 0 ? change : random.between(-2, 2));
    const long double offset =
        (random.fraction() * 1.5 - 0.25) * size + (random.fraction() - 0.5) * std::max(width - size, 0.0L);
    const Bits centre = offset < 0 ? extent.low - static_cast<Bits>(-offset) : extent.low + static_cast<Bits>(offset);
    if (parent.exponent != 0) {
      const Bits start = centre + (Bits{1} << phase_bits);
      const auto span = static_cast<Bits>(std::clamp(width, 0x1p12L, 0x1p57L));
      child.region[0].low = (start - span / 2) % (Bits{1} << phase_bits);
      child.region[0].high = child.region[0].low + span;
      const int exponent = parent.exponent + (random.below(3) == 0 ? random.between(-4, 4) : 0);
      if (has_phases(exponent, parent.negative)) child.exponent = exponent;
    } else if (const Extent moved = around(a, centre, std::max(width, least_width)); !moved.empty()) {
      child.region[a] = moved;
    }
  }
  return child;
}

Site Terrain::between(const Site& first, const Site& second, u64 count, Random& random) const {
  Site moved = first;
  const long double along = 2 * random.fraction() - 0.75;
  for (int a = 0; a < arity_ && first.exponent == 0; ++a) {
    const auto middle = [a](const Site& site) { return site.region[a].low + site.region[a].size() / 2; };
    const Bits from = middle(first);
    const Bits to = middle(second);
    const long double distance =
        along * (to > from ? static_cast<long double>(to - from) : -static_cast<long double>(from - to));
    const Bits centre = distance < 0 ? from - static_cast<Bits>(-distance) : from + static_cast<Bits>(distance);
    const Extent extent =
        around(a, centre, static_cast<long double>(std::min(first.region[a].size(), second.region[a].size())));
    if (!extent.empty()) moved.region[a] = extent;
  }
  return near(moved, count, random);
}

u64 Terrain::affordable(const Region& region, u64 count) const {
  if (!preparation_.screen) return count;
  double doubt = 0;
  for (int point = 1; point < 6; point += 2) {
    Args args{};
    for (int a = 0; a < arity_; ++a)
      args[a] = from_order(grid_.scales[a].format, region[a].low + region[a].size() * point / 6);
    doubt = std::max(doubt, preparation_.screen->doubt_at(args));
  }
  return doubt * static_cast<double>(count) <= most_doubts ? count : static_cast<u64>(most_doubts / doubt) + 1;
}

void Terrain::sample(const Site& site, u64 count, Inputs& inputs, Random& random) {
  if (site.exponent == 0) return inputs.add_sampled(site.region, affordable(site.region, count));
  const Format& format = grid_.scales[0].format;
  const Lattice& lattice = lattices_.try_emplace(site.exponent, format, site.exponent).first->second;
  constexpr int shift = 128 - phase_bits;
  for (int boxes = 0; boxes < 4 && count > 0; ++boxes) {
    Box box = lattice.box(site.region[0].low << shift, site.region[0].size() << shift, count, site.negative, random);
    count -= box.count;
    const Bits middle = to_order(format, box.axes[0].first + box.count / 2 * box.axes[0].stride);
    box.count = affordable({Extent{middle, middle}}, box.count);
    box.bin = grid_.bin_of({box.axes[0].first});
    inputs.add_box(box);
  }
}

}  // namespace ulpscope
