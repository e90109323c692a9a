#pragma once

#include <vector>

#include "harness/inputs/inputs.hpp"

namespace ulpscope {

// The floats of one binade, seen by their phase within a turn of 2 pi. Far out, neighbouring floats have unrelated
// phases, but floats a convergent's denominator apart have nearly the same one. Phases are fractions of 2^128.
class Lattice {
 public:
  Lattice(const Format& format, int exponent);

  // `count` floats whose phases start near `phase` and spread over about `width`, if the binade has that many.
  [[nodiscard]] Box box(Bits phase, Bits width, u64 count, bool negative, Random& random) const;

  [[nodiscard]] Bits phase_of(Bits bits) const {
    return unit_ * (bits % format_.min_normal<Bits>() + format_.min_normal<Bits>());
  }

 private:
  struct Convergent {
    u64 steps;
    long double drift;  // of the phase, over that many steps
  };

  Format format_;
  int exponent_;
  Bits unit_ = 0;  // the phase of one step
  std::vector<Convergent> convergents_;
};

}  // namespace ulpscope
