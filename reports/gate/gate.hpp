#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "reference/formula/formula.hpp"
#include "reference/support/embedded.hpp"
#include "reports/model.hpp"

namespace ulpscope {

// As typed; empty means not given.
struct GateOptions {
  std::string max_ulp;
  std::string max_steps;
  std::string baseline;
  std::vector<std::string> limits;  // built-in names and paths
  std::vector<std::string> allow;
  std::string config;  // read for max-ulp, max-steps, allow, [[limit]] and [[waiver]]
};

// The one judge of reports, for `run` and `check` alike. Bad options, files and plans throw UsageError.
class Gate {
 public:
  Gate(const GateOptions& options, const Vocabulary& vocabulary, std::span<const EmbeddedFile> builtin_limits);

  // Whether no gate was asked for.
  [[nodiscard]] bool empty() const;

  // What the judge must watch. `planned` needs its six names, its route and its run.
  [[nodiscard]] std::vector<Probe> probes_for(const Result& planned) const;

  // The baseline's worst inputs. Trying them again may raise maxima and enter rankings, but must add to no count.
  [[nodiscard]] std::vector<Case> retries_for(const Result& planned) const;

  // Refuses a user's rule that matches nothing, and inputs unlike the baseline's. Also needs input_set and exact.
  void check_plan(std::span<const Result> planned) const;

  // Checks the plan too, unless the report is partial.
  [[nodiscard]] GateResult apply(const Report& report) const;

  struct State;

 private:
  std::shared_ptr<const State> state_;
};

// Throws UsageError for a timed search, which can neither be held to a baseline nor make one.
void require_repeatable(const Result& planned);

// Whether a value of --limits is a path, not the name of a built-in set.
bool names_limits_file(const std::string& name);

// The built-in sets, for `list limits`.
std::string list_limits(std::span<const EmbeddedFile> builtin_limits, const Vocabulary& vocabulary = {});

}  // namespace ulpscope
