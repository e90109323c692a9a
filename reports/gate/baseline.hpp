#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/model.hpp"
#include "reports/phrases.hpp"

namespace ulpscope::gate {

// A stored report that later ones must not fall below.
class Baseline {
 public:
  // Throws UsageError for a report that is partial, a shard, or has no figures.
  explicit Baseline(std::string path);

  [[nodiscard]] std::vector<Case> worst_inputs(const Result& planned) const;

  // Throws UsageError if the plan cannot try the inputs that the baseline tried.
  void check_plan(const Result& planned) const;

  // Adds the comparison to what the limits found.
  void judge(const Report& report, const Result& result, Finding& finding) const;

  // A sentence for each result that the report lacks.
  [[nodiscard]] std::vector<std::string> missing_from(const Report& report) const;

 private:
  [[nodiscard]] const Result* find(const Result& result) const;
  [[nodiscard]] std::string unlike(const Result& before, const Result& now) const;

  std::string path_;
  std::map<ResultKey, Result> measured_;
};

}  // namespace ulpscope::gate
