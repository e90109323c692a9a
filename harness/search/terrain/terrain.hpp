#pragma once

#include "harness/run/measure.hpp"
#include "harness/search/terrain/contours.hpp"
#include "harness/search/terrain/phases.hpp"

namespace ulpscope {

// Where a search may go, and what the mathematics says of it.
struct Terrain {
  Terrain(const Job& job, const Preparation& preparation);

  // Within the bin that holds the centre, and empty if none does.
  [[nodiscard]] Extent around(int argument, Bits centre, int width) const;

  // The site with these widths about this place, if the search may go there.
  [[nodiscard]] std::optional<Site> moved(Site site, const Place& centre) const;

  // Shrinks a site to one of its inputs.
  void pin(Site& site, const Args& args) const;

  // The site narrowed to one argument's values, or phases, whose results are just under a power of two.
  [[nodiscard]] std::optional<Site> under_power_of_two(Site site, int argument, Random& random) const;

  // Whether the result hardly changes across a site, and passes where it rounds the other way. The screen may then be
  // in doubt about every input, and searches are drawn to such places.
  [[nodiscard]] bool hugs_boundary(const Site& site) const;

  // The magnitude bits of the result in the middle of a site, if the screen knows it.
  [[nodiscard]] std::optional<u64> result_of(const Site& site) const;

  // Sites with about the same result are often mirrors or scaled copies of each other, so they share a niche.
  [[nodiscard]] i64 niche_of(const Site& site) const;

  const Overload& overload;
  const Grid& grid;
  int arity;
  Contours contours;
  Phases phases;
};

}  // namespace ulpscope
