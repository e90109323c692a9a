#pragma once

#include <array>
#include <vector>

#include "reference/definition.hpp"

namespace ulpscope {

using Args = std::array<Bits, max_arity>;
using Outputs = std::array<Bits, max_outputs>;

struct Verdict {
  Score score;
  Outputs rounded{};
  bool undecided = false;
  // For a complex result with no special fault: the error of the real part, the imaginary part, and by norm.
  std::array<double, 3> parts{};
};

// Judges results of one function, in one signature and rounding direction, by MPFR alone.
struct Oracle {
  Definition definition;
  Signature signature;
  Rounding rounding = Rounding::nearest;
  Range<Bits> range;

  // One for each output.
  [[nodiscard]] std::vector<Exact> exact(const Args& args) const;
  [[nodiscard]] Outputs rounded(const std::vector<Exact>& values) const;
  [[nodiscard]] Verdict judge(const Args& args, const Outputs& got) const { return judge(args, exact(args), got); }
  [[nodiscard]] Verdict judge(const Args& args, const std::vector<Exact>& values, const Outputs& got) const;
};

}  // namespace ulpscope
