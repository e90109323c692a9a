#include "reports/gate/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "reports/gate/baseline.hpp"
#include "reports/gate/checks.hpp"
#include "reports/gate/rules.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {

struct Gate::State {
  Vocabulary vocabulary;
  std::vector<gate::RuleSet> sets;
  std::vector<gate::Waiver> waivers;
  std::optional<gate::Baseline> baseline;
  bool bounded = false;  // some limit has a bound
};

namespace {

using namespace gate;
using Outcome = Finding::Outcome;
using Answer = Decision::Answer;
using Words = std::vector<std::string>;

// The inputs that are left to a limit by those of higher rank; nothing if none are.
std::optional<std::string> condition_left(const Limit& limit, const std::vector<const Limit*>& matching) {
  Words parts;
  for (const Limit* other : matching) {
    if (other->rank <= limit.rank || other->only_allows()) continue;
    if (other->where.empty()) return {};
    parts.push_back("!(" + other->where + ")");
  }
  if (!limit.where.empty()) parts.insert(parts.begin(), parts.empty() ? limit.where : "(" + limit.where + ")");
  return fmt::format("{}", fmt::join(parts, " && "));
}

// What applies to one result.
struct Terms {
  std::vector<Check> checks;
  Words notes;  // why a limit is lifted
  bool lifted = false;
  Kinds allowed = 0;  // under every check
};

Terms terms_for(const Gate::State& state, const Result& result) {
  Terms terms;
  Kinds allowed_by_user = 0;
  for (const Waiver& waiver : state.waivers) allowed_by_user |= waiver.selector.matches(result) ? waiver.kinds : 0;
  for (const RuleSet& set : state.sets) {
    // A published limit speaks of the catalogue's function, not of a user's formula under the same name.
    if (set.published && !result.exact.empty()) continue;
    std::vector<const Limit*> matching;
    Kinds allowed = 0;
    for (const Limit& limit : set.limits) {
      if (!limit.selector.matches(result)) continue;
      matching.push_back(&limit);
      if (limit.only_allows()) (set.published ? allowed : allowed_by_user) |= limit.allowed;
    }
    terms.allowed |= allowed;
    for (const Limit* limit : matching) {
      const std::optional<std::string> where = condition_left(*limit, matching);
      if (!where) continue;
      terms.lifted = terms.lifted || limit->ungated;
      if (limit->ungated && limit->where.empty() && !limit->note.empty()) terms.notes.push_back(limit->note);
      for (const Bound& bound : limit->bounds) {
        terms.checks.push_back({{bound.metric, bound.text, *where, allowed | limit->allowed}, bound.constant, limit});
      }
    }
  }
  terms.allowed = terms.checks.empty() ? terms.allowed | allowed_by_user : ~Kinds{0};
  for (Check& check : terms.checks) terms.allowed &= check.probe.allowed |= allowed_by_user;
  return terms;
}

// A rule's violations count as flushed on subnormal inputs, and as wrong values on any input.
std::uint64_t unexcused(const Consistency& rule, Kinds allowed) {
  if ((allowed & bit_of(Kind::wrong_value)) != 0) return 0;
  const bool flushes = (allowed & bit_of(Kind::flushed)) != 0 && rule.by_class.contains("subnormal");
  return rule.violations - (flushes ? rule.by_class.at("subnormal") : 0);
}

void require_match(const Rule& rule, std::string_view what, std::span<const Result> planned) {
  if (rule.optional) return;
  std::vector<const Result*> matched;
  for (const Result& result : planned) {
    if (rule.selector.matches(result)) matched.push_back(&result);
  }
  const auto refuse = [&](const std::string& why) {
    throw UsageError(fmt::format("{}: this {} matches nothing{}", rule.origin, what, printable(why)));
  };
  // One misspelt name in a list would leave its function ungated.
  for (size_t key = selector_keys.size(); key-- > 0;) {
    if (rule.selector.names[key].empty()) continue;
    std::set<std::string> present;
    for (const Result& result : planned) present.insert(selected_name(result, key));
    for (const std::string& name : rule.selector.names[key]) {
      if (present.contains(name)) continue;
      if (selector_keys[key] == "run") refuse(": no result came from its [[run]]");
      refuse(" among these results: " + unknown_name(selector_keys[key], name, {present.begin(), present.end()}));
    }
  }
  if (matched.empty()) refuse(": no result has all of its names at once");
}

void add_once(std::string& list, const std::string& item) {
  if ((", " + list + ", ").find(", " + item + ", ") == std::string::npos) list += (list.empty() ? "" : ", ") + item;
}

// Applies the gate to one report, and keeps track of which rules had an effect.
class Judgement {
 public:
  Judgement(const Gate::State& state, const Report& report) : state_(state), report_(report) {}

  GateResult conclude() && {
    for (const Result& result : report_.results) {
      Finding finding = against_limits(result);
      if (state_.baseline) state_.baseline->judge(report_, result, finding);
      if (result.undecided > 0 && (finding.outcome == Outcome::passed || finding.outcome == Outcome::waived)) {
        finding.outcome = Outcome::undecidable;
        finding.reasons.push_back("the exact value could not be settled for " + counted(result.undecided, "input"));
      }
      gate_.findings.push_back(std::move(finding));
    }
    find_problems();
    summarise();
    return std::move(gate_);
  }

 private:
  Finding against_limits(const Result& result) {
    if (result.status != Status::measured) return {.outcome = Outcome::unmeasured};
    const Terms terms = terms_for(state_, result);
    Finding finding{.line = limit_line(terms.checks, result.plot, state_.vocabulary)};
    std::set<Answer> answers;
    for (const Check& check : terms.checks) {
      const Decision decision = decide(check, result, state_.vocabulary);
      const bool met = decision.answer != Answer::no_inputs && result.inputs > 0;
      if (!check.limit->where.empty() && !check.limit->optional) met_inputs_[check.limit] |= met;
      if (!met) continue;
      answers.insert(decision.answer);
      add_once(finding.limit, in_words(check.probe.metric, check.probe.bound, check.limit->where));
      add_once(finding.source, check.limit->origin);
      finding.reasons.insert(finding.reasons.end(), decision.reasons.begin(), decision.reasons.end());
      finding.used = std::max(finding.used, decision.used);
      finding.exceeded = std::max(finding.exceeded, decision.exceeded);
      if (!finding.witness) finding.witness = decision.witness;
    }
    for (const Consistency& rule : result.consistency) {
      const std::uint64_t violations = unexcused(rule, terms.allowed);
      // Consistency needs no figure, so any limit asks for it.
      if (violations == 0 || (answers.empty() && (!state_.bounded || terms.lifted))) continue;
      answers.insert(Answer::fails);
      finding.reasons.push_back(fmt::format("'{}' fails on {}", rule.rule, counted(violations, "input")));
      if (!finding.witness) finding.witness = first_of(rule.examples);
    }
    if (answers.empty())
      return {.reasons = terms.checks.empty() ? terms.notes : Words{"no input met a limit's condition"}};
    finding.outcome = answers.contains(Answer::unknown) ? Outcome::undecidable : Outcome::passed;
    if (answers.contains(Answer::fails)) finding.outcome = Outcome::failed;
    waive(result, finding);
    return finding;
  }

  void waive(const Result& result, Finding& finding) {
    const Outcome found = finding.outcome;
    for (const Waiver& waiver : state_.waivers) {
      if (!waiver.selector.matches(result)) continue;
      const bool has_kind = std::ranges::any_of(result.mismatches, [&](const auto& entry) {
        return (waiver.kinds & bit_of(entry.first)) != 0 && entry.second.count > 0;
      });
      const bool needed = waiver.kinds != 0 ? has_kind : found != Outcome::passed;
      needed_[&waiver] |= needed;
      if (!needed || (waiver.kinds != 0 && found != Outcome::passed)) continue;
      finding.outcome = Outcome::waived;
      const std::string what = waiver.kinds != 0 ? kind_list(waiver.kinds) + " " : "";
      finding.reasons.push_back(fmt::format("{}waived at {}: {}", what, waiver.origin, waiver.reason));
    }
  }

  [[nodiscard]] size_t count(Outcome outcome) const {
    return static_cast<size_t>(std::ranges::count(gate_.findings, outcome, &Finding::outcome));
  }

  [[nodiscard]] size_t count(Status status) const {
    return static_cast<size_t>(std::ranges::count(report_.results, status, &Result::status));
  }

  void problem(ExitCode code, std::string text) {
    if (gate_.exit_code == exit_passed || code < gate_.exit_code) gate_.exit_code = code;
    gate_.problems.push_back(std::move(text));
  }

  void find_problems() {
    if (count(Outcome::undecidable) > 0) gate_.exit_code = exit_not_measured;
    if (count(Outcome::failed) > 0) gate_.exit_code = exit_gate_failed;
    if (count(Status::error) > 0)
      problem(exit_not_measured, counted(count(Status::error), "result") + " ended in an error");
    if (is_partial(report_)) return problem(exit_not_measured, "the report is partial: its run stopped early");
    if (report_.shard.count > 1) {
      return problem(exit_not_measured, fmt::format("this is shard {}/{} alone; merge the shards, then check the whole",
                                                    report_.shard.index, report_.shard.count));
    }
    if (state_.baseline) {
      const Words missing = state_.baseline->missing_from(report_);
      missing_ = missing.size();
      for (const std::string& text : missing) problem(exit_gate_failed, text);
    }
    if (count(Status::measured) == 0) {
      problem(exit_not_measured, "nothing was measured");
    } else if (count(Outcome::ungated) + count(Outcome::unmeasured) == gate_.findings.size()) {
      problem(exit_not_measured, "nothing was gated: no limit or baseline covers any measured result");
    }
    for (const RuleSet& set : state_.sets) {
      for (const Limit& limit : set.limits) {
        if (!met_inputs_.contains(&limit) || met_inputs_[&limit]) continue;
        problem(exit_bad_usage,
                fmt::format("{}: this limit matches nothing: no input met '{}'", limit.origin, limit.where));
      }
    }
    for (const auto& [waiver, needed] : needed_) {
      if (needed) continue;
      gate_.notes.push_back(
          fmt::format("{}: this waiver is stale, no longer needed: {}", waiver->origin, waiver->reason));
    }
  }

  void summarise() {
    std::string counts;
    const auto add = [&](size_t number, const std::string& what) {
      if (number > 0) add_once(counts, format_count(number) + " " + what);
    };
    for (const Outcome outcome : {Outcome::failed, Outcome::undecidable, Outcome::passed, Outcome::waived,
                                  Outcome::ungated, Outcome::unmeasured}) {
      add(count(outcome), outcome_names[outcome]);
    }
    std::string text = std::exchange(counts, "");
    using Change = Finding::Change;
    for (const Change change : {Change::worse, Change::better, Change::same, Change::added}) {
      add(static_cast<size_t>(std::ranges::count(gate_.findings, change, &Finding::change)), change_names[change]);
    }
    add(missing_, "missing");
    if (text.empty()) text = "no results";
    if (!counts.empty()) text += "; against the baseline, " + counts;
    if (!gate_.notes.empty()) text += "; " + counted(gate_.notes.size(), "stale waiver");
    if (gate_.exit_code > exit_gate_failed && !gate_.problems.empty()) text += "; " + gate_.problems.front();
    const char* word = gate_.exit_code == exit_gate_failed ? "FAILED" : "NOT PASSED";
    gate_.summary = fmt::format("{}: {}.", gate_.exit_code == exit_passed ? "PASSED" : word, text);
  }

  const Gate::State& state_;
  const Report& report_;
  GateResult gate_;
  std::map<const Limit*, bool> met_inputs_;
  std::map<const Waiver*, bool> needed_;
  size_t missing_ = 0;
};

}  // namespace

Gate::Gate(const GateOptions& options, const Vocabulary& vocabulary, std::span<const EmbeddedFile> builtin_limits) {
  State state{vocabulary, {option_rules(options.max_ulp, options.max_steps, options.allow, vocabulary)}};
  if (!options.config.empty()) state.sets.push_back(config_rules(options.config, vocabulary));
  for (const std::string& name : options.limits) state.sets.push_back(named_rules(name, builtin_limits, vocabulary));
  if (!options.baseline.empty()) state.baseline.emplace(options.baseline);
  const Rule* any = nullptr;
  for (const RuleSet& set : state.sets) {
    state.waivers.insert(state.waivers.end(), set.waivers.begin(), set.waivers.end());
    state.bounded |= std::ranges::any_of(set.limits, [](const Limit& limit) { return !limit.bounds.empty(); });
    if (!set.limits.empty()) any = set.limits.data();
    if (!set.waivers.empty()) any = set.waivers.data();
  }
  if (any != nullptr && !state.bounded && !state.baseline) {
    throw UsageError(any->origin + ": there is no limit to relax; set one with --max-ulp, --max-steps or --limits");
  }
  state_ = std::make_shared<const State>(std::move(state));
}

bool Gate::empty() const { return !state_->bounded && !state_->baseline; }

std::vector<Probe> Gate::probes_for(const Result& planned) const {
  std::vector<Probe> probes;
  for (const Check& check : terms_for(*state_, planned).checks) {
    if (!check.needs_probe() || std::ranges::count(probes, check.probe) > 0) continue;
    if (probes.size() == max_probes) {
      throw UsageError(
          fmt::format("{}: {} has over {} limits that depend on the input or are abs or rel; join some with "
                      "'condition ? bound : bound'",
                      check.limit->origin, title(planned), max_probes));
    }
    probes.push_back(check.probe);
  }
  return probes;
}

std::vector<Case> Gate::retries_for(const Result& planned) const {
  return state_->baseline ? state_->baseline->worst_inputs(planned) : std::vector<Case>();
}

void Gate::check_plan(std::span<const Result> planned) const {
  for (const RuleSet& set : state_->sets) {
    for (const Limit& limit : set.limits) require_match(limit, "limit", planned);
  }
  for (const Waiver& waiver : state_->waivers) require_match(waiver, "waiver", planned);
  for (const Result& result : planned) {
    if (!state_->baseline) break;
    require_repeatable(result);
    state_->baseline->check_plan(result);
  }
}

GateResult Gate::apply(const Report& report) const {
  if (!is_partial(report)) check_plan(report.results);
  return Judgement(*state_, report).conclude();
}

void require_repeatable(const Result& planned) {
  if (planned.status != Status::measured || !planned.input_set.is_timed()) return;
  throw UsageError(
      printable(fmt::format("{}: a search for {} never tries the same inputs twice, so a baseline cannot hold it; give "
                            "a count, such as --search 1e9",
                            title(planned), planned.input_set.search)));
}

}  // namespace ulpscope
