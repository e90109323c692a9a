#include "reports/gate/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "reports/phrases.hpp"

namespace ulpscope::gate {
namespace {

using Answer = Decision::Answer;
constexpr double unbounded = std::numeric_limits<double>::infinity();

bool is_ulp(Metric metric) { return metric == Metric::ulp || metric == Metric::opencl_ulp; }
bool in_summary(Metric metric) { return is_ulp(metric) || metric == Metric::steps; }
bool allows(const Probe& probe, Kind kind) { return (probe.allowed & bit_of(kind)) != 0; }
bool demands_rounding(Metric metric, double bound) { return is_ulp(metric) && bound <= 0.5; }
double ratio(double error, double bound) { return error == 0 ? 0 : error / bound; }

// Rounded upward, like every error.
double steps_error(std::uint64_t steps) {
  if (steps == unbounded_steps) return unbounded;
  const auto error = static_cast<double>(steps);
  return error < 0x1p64 && static_cast<std::uint64_t>(error) < steps ? std::nextafter(error, unbounded) : error;
}

// The error of a result of this kind; for a metric that the summary lacks, the least that it can be.
double own_error(Kind kind, double ulp, std::uint64_t steps, Metric metric) {
  const bool bounded =
      kind == Kind::none || kind == Kind::flushed || kind == Kind::spurious_inf || kind == Kind::missing_inf;
  if (!bounded || std::isinf(ulp)) return unbounded;
  if (metric == Metric::steps) return steps_error(steps);
  return is_ulp(metric) ? ulp : 0;
}

std::string error_in_words(Metric metric, double error, double bound) {
  if (std::isinf(error)) return "an unbounded error";
  if (is_ulp(metric)) return in_words(metric, format_ulp(error, bound), "");
  const bool brief = metric != Metric::steps && fmt::format("{:.6g}", error) != fmt::format("{:.6g}", bound);
  return in_words(metric, brief ? fmt::format("{:.6g}", error) : fmt::format("{}", error), "");
}

std::string limit_in_words(const Check& check) {
  return fmt::format("the limit of {} ({})", in_words(check.probe.metric, check.probe.bound, check.probe.where),
                     check.limit->origin);
}

void fail(Decision& decision, std::string reason, const std::optional<Case>& witness) {
  decision.answer = Answer::fails;
  decision.reasons.push_back(std::move(reason));
  if (!decision.witness) decision.witness = witness;
}

// Judges every input against one bound.
Decision from_summary(const Check& check, Metric metric, double bound, const Result& result) {
  double error = metric == Metric::steps ? steps_error(result.max_steps) : result.max_ulp;
  std::optional<Case> witness = metric == Metric::steps ? result.worst_steps : first_of(result.worst);
  std::string place;
  if (metric == Metric::opencl_ulp && 2 * result.max_ulp_at_power_of_two > error) {
    error = 2 * result.max_ulp_at_power_of_two;
    place = " at an exact power of two";
    if (result.max_ulp <= bound) witness.reset();
  }
  Decision decision{.used = ratio(error, bound)};
  if (error > bound) {
    fail(decision, fmt::format("{}{} is over {}", error_in_words(metric, error, bound), place, limit_in_words(check)),
         witness);
    if (is_ulp(metric) && result.max_ulp > bound) decision.exceeded = bound;
  }
  std::uint64_t misrounded = result.misrounded;
  for (const auto& [kind, mismatch] : result.mismatches) {
    if (mismatch.count == 0) continue;
    if (allows(check.probe, kind)) {
      if (kind != Kind::zero_sign) misrounded -= std::min(misrounded, mismatch.count);
      continue;
    }
    const double own = own_error(kind, mismatch.max_ulp, mismatch.max_steps, metric);
    decision.used = std::max(*decision.used, ratio(own, bound));
    if (own <= bound) continue;
    fail(decision,
         fmt::format("{} on {}, with {}, is over {}", kind_names[kind], counted(mismatch.count, "input"),
                     error_in_words(metric, own, bound), limit_in_words(check)),
         first_of(mismatch.examples));
  }
  if (decision.answer == Answer::holds && demands_rounding(metric, bound) && misrounded > 0) {
    fail(decision,
         fmt::format("{} misrounded, and {} allows none", counted(misrounded, "result"), limit_in_words(check)),
         result.worst_steps);
  }
  return decision;
}

Decision from_error(const Check& check, double error, double bound, double used, const Case& witness) {
  Decision decision{.used = used};
  if (used <= 1) return decision;
  const Metric metric = check.probe.metric;
  if (is_ulp(metric) && error > bound && witness.kind == Kind::none) decision.exceeded = bound;
  std::string what = error > bound ? error_in_words(metric, error, bound) : "a misrounded result";
  if (witness.kind != Kind::none) what = fmt::format("{}, with {},", kind_names[witness.kind], what);
  const std::string here = check.constant ? "" : fmt::format(", here {}", bound);
  fail(decision, fmt::format("{} is over {}{}", what, limit_in_words(check), here), witness);
  return decision;
}

bool same_formula(std::string first, std::string second) {
  std::erase(first, ' ');
  std::erase(second, ' ');
  return first == second;
}

std::optional<Decision> from_probe(const Check& check, const ProbeResult& stored, const Vocabulary& vocabulary) {
  const Probe& wanted = check.probe;
  const bool as_strict = (stored.probe.allowed & ~wanted.allowed) == 0;
  if (stored.probe.metric != wanted.metric || !same_formula(stored.probe.where, wanted.where)) return {};
  if (!stored.witness)
    return as_strict ? std::optional(Decision{stored.ratio > 1 ? Answer::unknown : Answer::no_inputs}) : std::nullopt;
  Decision decision;
  if (same_formula(stored.probe.bound, wanted.bound)) {
    decision = from_error(check, stored.error, stored.bound, stored.ratio, *stored.witness);
  } else if (check.constant && stored.bound > 0 && std::isfinite(stored.ratio) &&
             !demands_rounding(wanted.metric, std::min(stored.bound, *check.constant)) &&
             Formula(stored.probe.bound, vocabulary).arity() == 0) {
    // Under any constant bound the witness has the largest error, so it settles every other constant too.
    decision = from_error(check, stored.error, *check.constant, ratio(stored.error, *check.constant), *stored.witness);
  } else {
    return {};
  }
  const bool same_kinds = stored.probe.allowed == wanted.allowed;
  const bool proved =
      decision.answer == Answer::holds ? as_strict : same_kinds || !allows(wanted, stored.witness->kind);
  return proved ? std::optional(decision) : std::nullopt;
}

// Empty unless each argument is one double that is not NaN.
std::vector<Interval> arguments_of(const Case& input) {
  std::vector<Interval> args;
  for (const Value& arg : input.args) {
    const long double wide = std::strtold(format_value(arg).c_str(), nullptr);
    const auto value = static_cast<double>(wide);
    if (arg.size() != 1 || value != wide) return {};
    args.push_back({value, value});
  }
  return args;
}

// A check's formulas, for arguments that are known.
class Region {
 public:
  Region(const Probe& probe, const Vocabulary& vocabulary)
      : bound_(probe.bound, vocabulary), where_(probe.where.empty() ? "1" : probe.where, vocabulary) {}

  // The most that the bound can be, if the condition surely holds.
  [[nodiscard]] std::optional<double> bound_at(std::span<const Interval> args) const {
    if (std::max(bound_.arity(), where_.arity()) > std::ssize(args) || !(where_.enclose(args).low > 0)) return {};
    return bound_.enclose(args).high;
  }

  [[nodiscard]] double least_bound() const {
    const Interval any{-unbounded, unbounded};
    return bound_.enclose(std::array{any, any, any}).low;
  }

 private:
  Formula bound_;
  Formula where_;
};

// With no probe, the summary may still prove a pass, and a stored case a failure.
Decision from_stored_figures(const Check& check, const Result& result, const Vocabulary& vocabulary) {
  const Metric metric = check.probe.metric;
  const Region region(check.probe, vocabulary);
  const double least = check.constant.value_or(region.least_bound());
  const Decision everywhere =
      in_summary(metric) ? from_summary(check, metric, least, result) : from_summary(check, Metric::ulp, 0, result);
  if (least >= 0 && everywhere.answer == Answer::holds) return {};
  std::vector<Case> cases = result.worst;
  if (result.worst_steps) cases.push_back(*result.worst_steps);
  for (const auto& [kind, mismatch] : result.mismatches) {
    if (allows(check.probe, kind)) continue;
    for (const Case& example : mismatch.examples) cases.emplace_back(example).kind = kind;
  }
  for (const Case& input : cases) {
    const std::optional<double> bound = region.bound_at(arguments_of(input));
    const double error =
        own_error(allows(check.probe, input.kind) ? Kind::none : input.kind, input.ulp, input.steps, metric);
    if (bound && error > *bound) return from_error(check, error, *bound, ratio(error, std::max(*bound, 0.0)), input);
  }
  return {Answer::unknown};
}

double middle_of(const Stretch& stretch, int bin) {
  const auto from = static_cast<long double>(std::bit_cast<std::uint64_t>(stretch.from));
  const auto to = static_cast<long double>(std::bit_cast<std::uint64_t>(stretch.to));
  return std::bit_cast<double>(static_cast<std::uint64_t>(from + (to - from) * (bin + 0.5L) / stretch.bins));
}

}  // namespace

bool Check::needs_probe() const { return !constant || !probe.where.empty() || !in_summary(probe.metric); }

Decision decide(const Check& check, const Result& result, const Vocabulary& vocabulary) {
  if (check.constant && !check.needs_probe()) return from_summary(check, check.probe.metric, *check.constant, result);
  std::optional<Decision> decision;
  for (const ProbeResult& stored : result.probes) {
    if (!decision || stored.probe == check.probe) decision = from_probe(check, stored, vocabulary);
  }
  if (!decision) decision = from_stored_figures(check, result, vocabulary);
  if (decision->answer == Answer::unknown) {
    decision->reasons = {
        fmt::format("the report lacks what {} needs; measure again with that limit", limit_in_words(check))};
  }
  return *decision;
}

std::vector<float> limit_line(const std::vector<Check>& checks, const Plot& plot, const Vocabulary& vocabulary) {
  if (plot.axes.size() != 1) return {};
  std::vector<float> line(plot.bins.size(), -1);
  for (const Check& check : checks) {
    if (!in_summary(check.probe.metric)) continue;
    const std::optional<Region> region =
        check.needs_probe() ? std::optional(Region(check.probe, vocabulary)) : std::nullopt;
    auto point = line.begin();
    for (const Stretch& stretch : plot.axes[0]) {
      for (int bin = 0; bin < stretch.bins; ++bin, ++point) {
        const double x = middle_of(stretch, bin);
        const std::optional<double> bound = region ? region->bound_at(std::array{Interval{x, x}}) : check.constant;
        if (!bound || !(*bound < std::numeric_limits<float>::max())) continue;
        // N steps from the rounded value reach about N + 0.5 ulp from the exact one.
        const auto ulp = static_cast<float>(*bound + (check.probe.metric == Metric::steps ? 0.5 : 0));
        *point = *point < 0 ? ulp : std::min(*point, ulp);
      }
    }
  }
  if (std::ranges::adjacent_find(line, std::not_equal_to()) == line.end())
    line.resize(!line.empty() && line[0] >= 0 ? 1 : 0);
  return line;
}

}  // namespace ulpscope::gate
