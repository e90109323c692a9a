#pragma once

// Whether one result meets one bound.

#include <optional>
#include <string>
#include <vector>

#include "reference/formula/formula.hpp"
#include "reports/gate/rules.hpp"
#include "reports/model.hpp"

namespace ulpscope::gate {

// A bound as it applies to one result, once more specific limits and allowed kinds are taken into account.
struct Check {
  Probe probe;
  std::optional<double> constant;
  const Limit* limit = nullptr;

  // Whether the summary figures alone cannot decide it.
  [[nodiscard]] bool needs_probe() const;
};

struct Decision {
  enum class Answer { holds, fails, unknown, no_inputs };
  Answer answer = Answer::holds;
  std::vector<std::string> reasons;
  std::optional<Case> witness;
  std::optional<double> used;      // error / bound
  std::optional<double> exceeded;  // the bound, if max_ulp is over it
};

Decision decide(const Check& check, const Result& result, const Vocabulary& vocabulary);

// See Finding::line.
std::vector<float> limit_line(const std::vector<Check>& checks, const Plot& plot, const Vocabulary& vocabulary);

}  // namespace ulpscope::gate
