#pragma once

#include <optional>

#include "harness/inputs/inputs.hpp"
#include "harness/judge/tally.hpp"
#include "reference/formula/formula.hpp"

namespace ulpscope {

// The limits that the judge watches input by input. The judge knows only each one's least bound over a span; whether an
// input meets the condition, and its own bound, are worked out here for the few that it refers.
class Probes {
 public:
  // Throws UsageError for a formula that uses more arguments than there are.
  Probes(const std::vector<Probe>& probes, const Signature& signature);

  [[nodiscard]] const std::vector<Probe>& list() const { return probes_; }

  // Sets each box's floors, first cutting it where that makes them tighter.
  void mark(Inputs& inputs) const;
  // The same for a box that is too small to cut.
  [[nodiscard]] Box marked(const Inputs& inputs, const Box& box) const;

  // Each probe's bound at one input: infinite where it does not apply.
  [[nodiscard]] std::array<double, probe_count> bounds_at(const Args& args) const;

 private:
  struct Formulas {
    Formula bound;
    std::optional<Formula> where;
  };

  void mark(const Inputs& inputs, Box box, std::vector<Box>& marked) const;

  std::vector<Probe> probes_;
  std::vector<Formulas> formulas_;
  Signature signature_;
};

// Sets the errors under which the quick path may pass over a span's inputs.
void set_thresholds(Span& span, const Bars& bars, const Format& result);

}  // namespace ulpscope
