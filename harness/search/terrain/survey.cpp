#include "harness/search/terrain/survey.hpp"

#include <algorithm>

#include "harness/inputs/edges.hpp"
#include "harness/inputs/sampling.hpp"
#include "reference/formats.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

Extent part_of(const Extent& extent, int part, int parts) {
  const Bits start = extent.size() * part / parts;
  const Bits end = extent.size() * (part + 1) / parts;
  return start == end ? Extent{} : Extent{extent.low + start, extent.low + end - 1};
}

void add_surroundings(const Terrain& terrain, const Args& args, std::vector<Site>& sites) {
  const std::vector<Scale>& scales = terrain.grid.scales;
  for (int depth = 4; depth < scales[0].format.precision; depth += 2 + depth / 2) {
    for (const int side : {-1, 1}) {
      Site& site = sites.emplace_back();
      for (int a = 0; a < terrain.arity; ++a) {
        const int width = std::max(scales[a].format.precision - depth, 1);
        const Bits aside = a == 0 ? side * (Bits{1} << (width - 1)) : 0;
        site.region[a] = terrain.around(a, to_order(scales[a].format, args[a]) + aside, width);
      }
    }
  }
}

void add_binades(const Terrain& terrain, int parts, std::vector<Site>& sites) {
  const Scale& scale = terrain.grid.scales[0];
  const Interval domain = terrain.overload.function->domain;
  const Extent defined = extent_between(scale.format, domain.low, domain.high);
  for (const Extent& bin : scale.bins) {
    const auto binades = static_cast<int>(std::min<Bits>(bin.size() >> (scale.format.precision - 1), 256));
    const int count = (bin & defined).empty() ? 1 : parts == 1 ? 1 + binades / 8 : std::max(binades, parts);
    for (int part = 0; part < count; ++part) sites.push_back({{part_of(bin, part, count)}});
  }
}

void add_phases(const Terrain& terrain, std::vector<Site>& sites, Random& random) {
  constexpr int parts = 64;
  for (int i = 0; i < 16 * parts; ++i) {
    const Site site{.region = {part_of({0, Phases::turn - 1}, i % parts, parts)},
                    .exponent = terrain.phases.any_exponent(random),
                    .negative = terrain.overload.function->domain.low < 0 && random.below(2) == 0};
    if (terrain.phases.fill(site.exponent, site.negative)) sites.push_back(site);
  }
}

// In each binade, the floats nearest to a Bessel function's zeros have phases in two narrow windows, half a turn apart.
void add_phases_of_zeros(const Terrain& terrain, std::vector<Site>& sites) {
  constexpr int copies = 8;
  const Function& function = *terrain.overload.function;
  const auto phase_at = [&](int exponent, int half_turns) {
    const std::array x = {Real(std::ldexp(1.0, exponent), 53)};
    std::array lag = {Exact{Real(64)}};
    function.smooth_parts[1].evaluate({x}, lag);
    return static_cast<Bits>(
        std::ldexp(half_turns - lead_of(function.variant) - lag[0].value.to_double(), phase_bits - 1));
  };
  const Bits margin = Phases::turn >> (terrain.grid.scales[0].format.precision - 12);
  for (int exponent = 0; exponent < 64; ++exponent) {
    const bool negative = !terrain.phases.fill(exponent, false);
    for (int half = 1; half <= 2 && terrain.phases.fill(exponent, negative); ++half) {
      const Extent window = between(phase_at(exponent, half), phase_at(exponent + 1, half));
      sites.insert(
          sites.end(), copies,
          {.region = {Extent{window.low - margin, window.high + margin}}, .exponent = exponent, .negative = negative});
    }
  }
}

void add_combinations(const Terrain& terrain, u64 count, std::vector<Site>& sites, Random& random) {
  for (u64 i = 0; i < count; ++i) {
    Site site{paired_region(terrain.grid, terrain.overload, random)};
    for (int a = 0; a < terrain.arity && (i % 3 == 0 || site.region[a].empty()); ++a) {
      const std::vector<Extent>& bins = terrain.grid.scales[a].bins;
      site.region[a] = bins[random.below(bins.size())];
    }
    // A narrow site shows how bad its place can be, where a wide one shows only the average.
    for (int a = 0; a < terrain.arity && i % 2 == 0; ++a) {
      if (site.region[a].size() >= 8) site.region[a] = part_of(site.region[a], random.between(0, 7), 8);
    }
    sites.push_back(site);
  }
}

}  // namespace

std::vector<Site> survey_sites(const Terrain& terrain, const std::vector<Args>& known, u64 most, Random& random) {
  std::vector<Site> sites;
  if (terrain.arity == 1) {
    add_binades(terrain, most > 4096 ? 4 : 1, sites);
  } else {
    add_combinations(terrain, std::min<u64>(most, 1 << 14), sites, random);
  }
  if (terrain.phases.exist()) add_phases(terrain, sites, random);
  if (terrain.overload.recipe == Recipe::bessel) add_phases_of_zeros(terrain, sites);
  for (const Args& args : known) add_surroundings(terrain, args, sites);
  for (const Landmark& landmark : landmarks_of(terrain.overload)) {
    if (landmark.reach > 0) add_surroundings(terrain, landmark.args, sites);
  }
  std::erase_if(sites, [&](const Site& site) {
    return std::any_of(site.region.begin(), site.region.begin() + terrain.arity, std::mem_fn(&Extent::empty));
  });
  for (Site& site : sites) {
    for (int a = 0; a < terrain.arity; ++a) site.width[a] = log2_of(site.region[a].size());
  }
  return sites;
}

std::vector<Site> sites_under_powers_of_two(const Terrain& terrain, std::span<const Site> sites, Random& random) {
  std::vector<std::optional<Site>> found(sites.size());
  const u64 seed = random.next();
  parallel_for(sites.size(), [&](size_t s) {
    // Results that never come near being misrounded are exact, or nearly constant.
    if (sites[s].error < 0.45) return;
    Random own(seed + s);
    found[s] = terrain.under_power_of_two(sites[s], own.between(0, terrain.arity - 1), own);
  });
  std::vector<Site> strips;
  for (const std::optional<Site>& site : found) {
    if (site) strips.push_back(*site);
  }
  return strips;
}

}  // namespace ulpscope
