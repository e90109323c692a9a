#include "reports/gate/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "reference/support/toml.hpp"
#include "reports/gate/gate.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace gate {
namespace {

using Words = std::vector<std::string>;

constexpr size_t mode_key = 3;
constexpr size_t run_key = 5;
constexpr unsigned conditional_rank = 1;
constexpr unsigned rank_of(size_t key) { return 2U << key; }
constexpr unsigned amending_rank = rank_of(8);

// Prefixes an error with its place.
template <class Action>
auto at(const std::string& origin, const Action& action) {
  try {
    return action();
  } catch (const UsageError& error) {
    throw UsageError(origin + ": " + error.what());
  }
}

Kinds parse_kinds(const Words& names, const std::string& origin) {
  const Words known(kind_names.names.begin() + 1, kind_names.names.end());
  Kinds kinds = 0;
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) throw UsageError(origin + ": " + unknown_name("kind", name, known));
    kinds |= bit_of(kind_names.parse(name));
  }
  return kinds;
}

Bound parse_bound(Metric metric, const std::string& text, const std::string& origin, const Vocabulary& vocabulary) {
  const Formula formula = at(origin, [&] { return Formula(text, vocabulary); });
  if (formula.arity() > 0) return {metric, text};
  const Interval value = formula.enclose({});
  if (!(value.low >= 0 && std::isfinite(value.high))) {
    throw UsageError(fmt::format("{}: a limit is a finite number, 0 or more, not '{}'", origin, printable(text)));
  }
  if (metric == Metric::steps && std::floor(value.high) < value.low) {
    throw UsageError(fmt::format("{}: steps are whole numbers, not '{}'", origin, printable(text)));
  }
  // The upper end, so that a figure copied from a report passes as its own limit.
  return {metric, text, value.high};
}

std::string parse_condition(const TomlTable& table, const Vocabulary& vocabulary) {
  Words parts;
  const Words ranges = table.texts("range");
  if (ranges.size() > 3) table.fail("range", "there is one range for each argument, so at most three");
  for (size_t i = 0; i < ranges.size(); ++i) {
    const size_t colon = ranges[i].find(':');
    if (colon == std::string::npos) table.fail("range", "write a range as \"LO:HI\", not '" + ranges[i] + "'");
    const std::array ends{ranges[i].substr(0, colon), ranges[i].substr(colon + 1)};
    const auto value = [&](const std::string& end) {
      const Formula formula = at(table.origin("range"), [&] { return Formula(end, vocabulary); });
      if (formula.arity() > 0) table.fail("range", "the ends of a range are constants; use 'where' for a condition");
      return formula.enclose({});
    };
    if (value(ends[0]).low > value(ends[1]).high) table.fail("range", "the range '" + ranges[i] + "' is empty");
    parts.push_back(fmt::format("{0} >= {1} && {0} <= {2}", "xyz"[i], ends[0], ends[1]));
  }
  if (table.has("where")) {
    const std::string where = table.text("where");
    at(table.origin("where"), [&] { return Formula(where, vocabulary); });
    parts.push_back(parts.empty() ? where : "(" + where + ")");
  }
  return fmt::format("{}", fmt::join(parts, " && "));
}

Words with_selectors(Words keys) {
  std::ranges::copy_if(selector_keys, std::back_inserter(keys), [](const auto& key) { return key != "run"; });
  return keys;
}

// Overrides the names that the table gives, and returns their rank.
unsigned read_selector(const TomlTable& table, Selector& selector) {
  unsigned rank = 0;
  for (size_t key = 0; key < selector_keys.size(); ++key) {
    const std::string& name = selector_keys[key];
    if (!table.has(name)) continue;
    Words& names = selector.names[key] = name == "subject" ? table.texts(name) : table.names(name);
    if (name != "subject") std::ranges::transform(names, names.begin(), lower_case);
    if (names.empty()) table.fail(name, "'" + name + "' is empty; leave it out to match any");
    if (names == Words{"*"}) names.clear();
    if (!names.empty()) rank |= rank_of(key);
  }
  return rank;
}

Limit read_limit(const TomlTable& table, const Selector& scope, const Vocabulary& vocabulary) {
  table.expect_keys(with_selectors({"ulp", "steps", "abs", "rel", "opencl_ulp", "max-ulp", "max-steps", "where",
                                    "range", "allow", "ungated", "note", "optional"}));
  Limit limit{{scope, table.origin(), table.flag("optional")}};
  limit.where = parse_condition(table, vocabulary);
  limit.rank = read_selector(table, limit.selector) | (limit.where.empty() ? 0 : conditional_rank);
  limit.allowed = parse_kinds(table.names("allow"), table.origin("allow"));
  limit.ungated = table.flag("ungated");
  limit.note = table.text("note");
  for (const std::string_view name : metric_names.names) {
    for (const std::string& key : {std::string(name), "max-" + std::string(name)}) {
      if (!table.has(key)) continue;
      limit.bounds.push_back(parse_bound(metric_names.parse(name), table.text(key), table.origin(key), vocabulary));
    }
  }
  if (limit.ungated && !limit.bounds.empty()) table.fail("ungated", "a limit with a bound cannot be ungated");
  if (limit.only_allows() && (limit.allowed == 0 || !limit.where.empty())) {
    table.fail("", "this limit has no bound; give ulp, steps, abs, rel or opencl_ulp");
  }
  return limit;
}

Waiver read_waiver(const TomlTable& table, const Selector& scope) {
  table.expect_keys(with_selectors({"kind", "reason", "optional"}));
  Waiver waiver{{scope, table.origin(), table.flag("optional")},
                parse_kinds(table.names("kind"), table.origin("kind")),
                table.text("reason")};
  if (waiver.reason.find_first_not_of(" \t\r\n") == std::string::npos) table.fail("reason", "a waiver needs a reason");
  if (read_selector(table, waiver.selector) == 0 && waiver.kinds == 0) {
    table.fail("", "this waiver would waive everything; name a function, subject or kind");
  }
  return waiver;
}

void read_rules(const TomlTable& file, const Selector& scope, const Vocabulary& vocabulary, RuleSet& set) {
  for (const TomlTable& table : file.tables("limit")) set.limits.push_back(read_limit(table, scope, vocabulary));
  for (const TomlTable& table : file.tables("waiver")) set.waivers.push_back(read_waiver(table, scope));
}

Selector read_scope(const TomlTable& file) {
  Selector scope;
  for (const TomlTable& table : file.tables("scope")) {
    table.expect_keys(with_selectors({}));
    read_selector(table, scope);
  }
  return scope;
}

// The max-ulp, max-steps and allow of a config's top level or of one of its runs.
void read_settings(const TomlTable& table, int run, const Vocabulary& vocabulary, RuleSet& set) {
  Limit limit{{.optional = run == 0}};
  if (run > 0) limit.selector.names[run_key] = {std::to_string(run)};
  limit.rank = run > 0 ? rank_of(run_key) : 0;
  if (const Kinds allowed = parse_kinds(table.names("allow"), table.origin("allow")); allowed != 0) {
    set.limits.push_back(limit);
    set.limits.back().origin = table.origin("allow");
    set.limits.back().allowed = allowed;
  }
  for (const Metric metric : {Metric::ulp, Metric::steps}) {
    const std::string key = "max-" + metric_names[metric];
    if (!table.has(key)) continue;
    limit.origin = table.origin(key);
    limit.bounds = {parse_bound(metric, table.text(key), limit.origin, vocabulary)};
    set.limits.push_back(limit);
  }
}

std::string set_name(const EmbeddedFile& file) { return std::filesystem::path(file.name).stem(); }
TomlTable table_of(const EmbeddedFile& file) { return TomlTable::parse(file.text, std::string(file.name)); }
std::string source_of(const TomlTable& file) { return file.text("source") + " " + file.text("version"); }

RuleSet published_rules(const TomlTable& file, const Selector& scope, const Vocabulary& vocabulary) {
  file.expect_keys({"source", "version", "note", "amends", "scope", "limit"});
  RuleSet set{.published = true};
  read_rules(file, scope, vocabulary, set);
  for (Limit& limit : set.limits) {
    limit.origin = source_of(file);
    limit.optional = true;
    if (file.has("amends")) limit.rank |= amending_rank;
  }
  return set;
}

// A set that amends another joins it for the modes in its scope or, if it is asked for by name, for every mode.
RuleSet builtin_rules(const EmbeddedFile& wanted, std::span<const EmbeddedFile> builtin, const Vocabulary& vocabulary) {
  const std::string base = table_of(wanted).text("amends");
  RuleSet set{.published = true};
  for (const EmbeddedFile& other : builtin) {
    const TomlTable file = table_of(other);
    if (&other != &wanted && set_name(other) != base && file.text("amends") != set_name(wanted)) continue;
    Selector scope = read_scope(file);
    if (&other == &wanted && !base.empty()) scope.names[mode_key].clear();
    std::ranges::move(published_rules(file, scope, vocabulary).limits, std::back_inserter(set.limits));
  }
  return set;
}

std::string selection_in_words(const Selector& selector, const Selector& scope = {}) {
  Words parts;
  for (size_t key = selector_keys.size(); key-- > 0;) {
    const Words& names = selector.names[key];
    if (names == scope.names[key]) continue;
    parts.push_back(names.empty() ? "any " + selector_keys[key]
                                  : fmt::format("{} {}", selector_keys[key], fmt::join(names, ", ")));
  }
  return parts.empty() ? "everything" : fmt::format("{}", fmt::join(parts, "; "));
}

std::string limit_in_words(const Limit& limit) {
  Words parts;
  for (const Bound& bound : limit.bounds) parts.push_back(in_words(bound.metric, bound.text, limit.where));
  if (limit.ungated) parts.push_back(limit.where.empty() ? "no limit" : "no limit where " + limit.where);
  if (limit.allowed != 0) parts.push_back("allows " + kind_list(limit.allowed));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string selected_name(const Result& result, size_t key) {
  const std::string backend = result.backend.substr(0, result.backend.find_first_of(": "));
  const std::string route = result.route.empty() ? "native" : result.route;
  const std::string run = std::to_string(result.run);
  const std::string function = lower_case(result.function);
  return *std::array{&result.type, &backend, &result.rounding, &result.mode, &route, &run, &function, &result.subject}
              .at(key);
}

bool Selector::matches(const Result& result) const {
  for (size_t key = names.size(); key-- > 0;) {
    if (!names[key].empty() && std::ranges::count(names[key], selected_name(result, key)) == 0) return false;
  }
  return true;
}

RuleSet option_rules(const std::string& max_ulp, const std::string& max_steps, const Words& allow,
                     const Vocabulary& vocabulary) {
  RuleSet set;
  const auto add = [&](const std::string& option) -> Limit& {
    return set.limits.emplace_back(Limit{{.origin = option, .optional = true}});
  };
  if (!max_ulp.empty()) add("--max-ulp").bounds = {parse_bound(Metric::ulp, max_ulp, "--max-ulp", vocabulary)};
  if (!max_steps.empty())
    add("--max-steps").bounds = {parse_bound(Metric::steps, max_steps, "--max-steps", vocabulary)};
  if (!allow.empty()) add("--allow").allowed = parse_kinds(allow, "--allow");
  return set;
}

RuleSet config_rules(const std::string& path, const Vocabulary& vocabulary) {
  const TomlTable file = TomlTable::load(path);
  RuleSet set;
  read_settings(file, 0, vocabulary, set);
  int number = 0;
  for (const TomlTable& run : file.tables("run")) {
    ++number;
    const bool bounded = run.has("max-ulp") || run.has("max-steps");
    read_settings(bounded ? run.with_defaults(file) : run, number, vocabulary, set);
  }
  read_rules(file, {}, vocabulary, set);
  return set;
}

RuleSet named_rules(const std::string& name, std::span<const EmbeddedFile> builtin, const Vocabulary& vocabulary) {
  const auto found = std::ranges::find(builtin, name, set_name);
  if (found != builtin.end()) return builtin_rules(*found, builtin, vocabulary);
  if (std::error_code ignored; !names_limits_file(name) && !std::filesystem::exists(name, ignored)) {
    Words known;
    std::ranges::transform(builtin, std::back_inserter(known), set_name);
    throw UsageError(unknown_name("set of limits", name, known));
  }
  const TomlTable file = TomlTable::load(name);
  file.expect_keys({"source", "version", "note", "scope", "limit", "waiver"});
  RuleSet set;
  read_rules(file, read_scope(file), vocabulary, set);
  if (set.limits.empty() && set.waivers.empty()) throw UsageError(name + " has no [[limit]] and no [[waiver]]");
  return set;
}

std::string in_words(Metric metric, const std::string& bound, const std::string& where) {
  constexpr std::array<std::string_view, metric_count> units{"ulp", "steps", "absolute", "relative", "OpenCL ulp"};
  const std::string_view unit =
      metric == Metric::steps && bound == "1" ? "step" : units.at(static_cast<size_t>(metric));
  return fmt::format("{} {}{}", bound, unit, where.empty() ? "" : " where " + where);
}

}  // namespace gate

bool names_limits_file(const std::string& name) { return name.find_first_of("./") != std::string::npos; }

std::string list_limits(std::span<const EmbeddedFile> builtin_limits, const Vocabulary& vocabulary) {
  std::string text;
  for (const EmbeddedFile& embedded : builtin_limits) {
    const TomlTable file = gate::table_of(embedded);
    const gate::Selector scope = gate::read_scope(file);
    text += fmt::format("{}{}: {}\n  {}\n  For {}.\n", text.empty() ? "" : "\n", gate::set_name(embedded),
                        gate::source_of(file), file.text("note"), gate::selection_in_words(scope));
    for (const gate::Limit& limit : gate::published_rules(file, scope, vocabulary).limits) {
      text +=
          fmt::format("  {}\n      {}\n", gate::limit_in_words(limit), gate::selection_in_words(limit.selector, scope));
      if (!limit.note.empty()) text += "      " + limit.note + "\n";
    }
  }
  return text;
}

}  // namespace ulpscope
