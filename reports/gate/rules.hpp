#pragma once

// Limits and waivers, as the command line, a config or a limits file states them.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reference/formula/formula.hpp"
#include "reference/support/embedded.hpp"
#include "reports/model.hpp"

namespace ulpscope::gate {

// From the least specific to the most.
inline const std::vector<std::string> selector_keys{"type",  "backend", "rounding", "mode",
                                                    "route", "run",     "function", "subject"};

// For each of selector_keys, the names that a result may have; none for any.
struct Selector {
  std::vector<std::vector<std::string>> names{selector_keys.size()};

  [[nodiscard]] bool matches(const Result& result) const;
};

// A result's name under selector_keys[key].
std::string selected_name(const Result& result, size_t key);

struct Bound {
  Metric metric = Metric::ulp;
  std::string text;
  std::optional<double> constant;
};

// What limits and waivers share.
struct Rule {
  Selector selector;
  std::string origin;     // "limits.toml:12", or a publication
  bool optional = false;  // it need not match any result
};

// With no bound, a limit either lifts the less specific ones (`ungated`) or only allows kinds.
struct Limit : Rule {
  unsigned rank = 0;  // on the inputs that it covers, it replaces the limits of lower rank in its set
  std::vector<Bound> bounds;
  std::string where;
  Kinds allowed = 0;
  bool ungated = false;
  std::string note;

  [[nodiscard]] bool only_allows() const { return bounds.empty() && !ungated; }
};

struct Waiver : Rule {
  Kinds kinds = 0;  // none for any failure of a limit
  std::string reason;
};

// A result must meet every set.
struct RuleSet {
  bool published = false;  // then what it allows holds for its own limits alone
  std::vector<Limit> limits;
  std::vector<Waiver> waivers;
};

// Each throws UsageError.
RuleSet option_rules(const std::string& max_ulp, const std::string& max_steps, const std::vector<std::string>& allow,
                     const Vocabulary& vocabulary);
RuleSet config_rules(const std::string& path, const Vocabulary& vocabulary);
// `name` is a built-in set or a path.
RuleSet named_rules(const std::string& name, std::span<const EmbeddedFile> builtin, const Vocabulary& vocabulary);

// "2 steps where abs(x) < 8"
std::string in_words(Metric metric, const std::string& bound, const std::string& where);

}  // namespace ulpscope::gate
