#include "harness/search/terrain/terrain.hpp"

#include <algorithm>

#include "reference/formats.hpp"

namespace ulpscope {

Terrain::Terrain(const Job& job, const Preparation& preparation)
    : overload(job.overload),
      grid(preparation.inputs->grid),
      arity(preparation.inputs->arity()),
      contours(job.overload.signature, preparation.screen.get()),
      phases(job.overload, grid) {}

Extent Terrain::around(int argument, Bits centre, int width) const {
  const Scale& scale = grid.scales[argument];
  const int bin = scale.bin_of(from_order(scale.format, centre));
  if (bin < 0 || !scale.bins[bin].holds(centre)) return {};
  const Bits reach = Bits{1} << std::clamp(width, 0, 100) >> 1;
  return Extent{centre - std::min(centre, reach), centre + reach} & scale.bins[bin];
}

std::optional<Site> Terrain::moved(Site site, const Place& centre) const {
  if (site.exponent != 0) {
    site.width[0] = std::clamp(site.width[0], 12, phase_bits - 3);
    const Bits span = Bits{1} << site.width[0];
    site.region[0].low = (centre[0] - span / 2) % Phases::turn;
    site.region[0].high = site.region[0].low + span;
    return phases.fill(site.exponent, site.negative) ? std::optional(site) : std::nullopt;
  }
  for (int a = 0; a < arity; ++a) {
    site.width[a] = std::clamp(site.width[a], 0, grid.scales[a].format.width);
    site.region[a] = around(a, centre[a], site.width[a]);
    if (site.region[a].empty()) return {};
  }
  return site;
}

void Terrain::pin(Site& site, const Args& args) const {
  if (site.exponent != 0) return phases.pin(site, args[0]);
  for (int a = 0; a < arity; ++a) site.region[a].low = site.region[a].high = to_order(grid.scales[a].format, args[a]);
}

std::optional<Site> Terrain::under_power_of_two(Site site, int argument, Random& random) const {
  const bool by_phase = site.exponent != 0;
  if (by_phase && !phases.repeat()) return {};
  Place from = site.middle();
  if (by_phase) from[0] = phases.unfolded(site, 2).low;
  Extent strip = contours.under_power_of_two(from, argument, random.between(5, 13));
  if (by_phase) strip = phases.folded(strip);
  if (strip.empty()) return {};
  from[argument] = strip.low + strip.size() / 2;
  const int width = log2_of(strip.size());
  // The strip may be slanted, so the other arguments must keep as close.
  for (int a = 0; a < arity; ++a) site.width[a] = a == argument ? width : std::min(site.width[a], width);
  return moved(site, from);
}

bool Terrain::hugs_boundary(const Site& site) const {
  // A narrow result passes through a boundary's doubt within a few inputs.
  if (site.exponent != 0 || overload.signature.results[0].precision <= 24) return false;
  Place low{};
  Place high{};
  for (int a = 0; a < arity; ++a) {
    low[a] = site.region[a].low;
    high[a] = site.region[a].high;
  }
  return contours.is_doubtful_between(low, high);
}

std::optional<u64> Terrain::result_of(const Site& site) const {
  Place middle = site.middle();
  if (site.exponent != 0) middle[0] = phases.unfolded(site, 2).low;
  return contours.size_at(middle);
}

i64 Terrain::niche_of(const Site& site) const {
  if (const std::optional<u64> size = result_of(site))
    return static_cast<i64>(*size >> std::max(overload.signature.results[0].precision - 4, 0));
  Args args{};
  for (int a = 0; a < arity; ++a) args[a] = from_order(grid.scales[a].format, site.middle()[a]);
  return -2 - grid.bin_of(args);
}

}  // namespace ulpscope
