#pragma once

#include <map>

#include "harness/run/measure.hpp"
#include "harness/search/lattice.hpp"

namespace ulpscope {

// Somewhere to sample: a region within one bin of the plot, or a range of phases within one binade.
struct Site {
  Region region{};
  int exponent = 0;  // not 0 for phases, which region[0] then holds
  bool negative = false;
  int family = 0;         // sites of one family are alike, so a search should not keep only one
  double error = 0;       // the largest in its last sample
  bool climbing = false;  // it did far better than its parent, as beside a zero or a pole
};

// Where a search may go, and how it moves.
class Terrain {
 public:
  Terrain(const Job& job, const Preparation& preparation);

  // Every binade, and the surroundings of every landmark and of these inputs at several scales.
  [[nodiscard]] std::vector<Site> survey(const std::vector<Args>& known, u64 most, Random& random) const;

  // A site near this one, narrower or wider, that is worth `count` samples.
  [[nodiscard]] Site near(const Site& parent, u64 count, Random& random) const;

  // A site about the line through two, which follows a ridge and narrows as they come together.
  [[nodiscard]] Site between(const Site& first, const Site& second, u64 count, Random& random) const;

  // Adds up to `count` of its inputs: fewer where MPFR would have to judge many.
  void sample(const Site& site, u64 count, Inputs& inputs, Random& random);

 private:
  [[nodiscard]] Extent around(int argument, Bits centre, long double width) const;
  void add_surroundings(const Args& args, int family, std::vector<Site>& sites) const;
  void add_binades(std::vector<Site>& sites, int parts) const;
  void add_phases(std::vector<Site>& sites, Random& random) const;
  [[nodiscard]] bool has_phases(int exponent, bool negative) const;
  [[nodiscard]] u64 affordable(const Region& region, u64 count) const;

  const Job& job_;
  const Preparation& preparation_;
  const Grid& grid_;
  int arity_;
  std::map<int, Lattice> lattices_;
};

}  // namespace ulpscope
