#pragma once

#include <vector>

#include "harness/run/job.hpp"
#include "harness/search/site.hpp"
#include "harness/search/terrain/lattice.hpp"

namespace ulpscope {

// The arguments of a function of radians, seen by their phase. Other functions have none.
class Phases {
 public:
  static constexpr Bits turn = Bits{1} << phase_bits;

  Phases(const Overload& overload, const Grid& grid);

  [[nodiscard]] bool exist() const { return !lattices_.empty(); }
  // Whether a phase has the same result in every turn, which a Bessel function's has not.
  [[nodiscard]] bool repeat() const { return exist() && repeat_; }

  // Whether a binade is far enough out to be sampled by phase, and wholly within the range.
  [[nodiscard]] bool fill(int exponent, bool negative) const;
  [[nodiscard]] int any_exponent(Random& random) const;

  // Up to `count` of a site's inputs, evenly spaced. A narrow site needs several such boxes.
  [[nodiscard]] Box box(const Site& site, u64 count, Random& random) const;
  [[nodiscard]] std::vector<Box> boxes(Site site, u64 count, Random& random) const;

  // Shrinks a site to the phase of one of its floats.
  void pin(Site& site, Bits bits) const;

  // The floats that have a site's phases after so many half turns.
  [[nodiscard]] Extent unfolded(const Site& site, u64 half_turns) const;
  // The phases of some floats of one sign, unless they span over an eighth of a turn.
  [[nodiscard]] Extent folded(const Extent& floats) const;

 private:
  const Grid& grid_;
  const Scale& scale_;
  bool repeat_;
  std::vector<Lattice> lattices_;
};

}  // namespace ulpscope
