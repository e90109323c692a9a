#pragma once

// The keys of the JSON report, listed once for both the writer and the reader.

#include "reference/support/names.hpp"
#include "reports/phrases.hpp"

namespace ulpscope::json {

// A field with no flag is left out while it has its default value.
enum Flags : unsigned { required = 1, always = 2, steps = 4 };

constexpr const auto& names_of(Kind /*unused*/) { return kind_names; }
constexpr const auto& names_of(Metric /*unused*/) { return metric_names; }
constexpr const auto& names_of(Status /*unused*/) { return status_names; }
constexpr const auto& names_of(Coverage /*unused*/) { return coverage_names; }
constexpr const auto& names_of(Finding::Outcome /*unused*/) { return outcome_names; }
constexpr const auto& names_of(Finding::Change /*unused*/) { return change_names; }

void fields(const Case& /*unused*/, auto&& field) {
  field("args", &Case::args, required);
  field("got", &Case::got, required);
  field("rounded", &Case::rounded, required);
  field("ulp", &Case::ulp, always);
  field("steps", &Case::steps, always | steps);
  field("kind", &Case::kind, 0);
  field("index", &Case::index, 0);
  field("position", &Case::position, 0);
  field("replay", &Case::replay, 0);
}

void fields(const Mismatch& /*unused*/, auto&& field) {
  field("count", &Mismatch::count, required);
  field("max_ulp", &Mismatch::max_ulp, required);
  field("max_steps", &Mismatch::max_steps, required | steps);
  field("examples", &Mismatch::examples, always);
}

void fields(const Stretch& /*unused*/, auto&& field) {
  field("from", &Stretch::from, required);
  field("to", &Stretch::to, required);
  field("bins", &Stretch::bins, required);
}

void fields(const Plot& /*unused*/, auto&& field) {
  field("axes", &Plot::axes, required);
  field("bins", &Plot::bins, required);
}

void fields(const Probe& /*unused*/, auto&& field) {
  field("metric", &Probe::metric, required);
  field("bound", &Probe::bound, required);
  field("where", &Probe::where, 0);
  field("allowed", &Probe::allowed, 0);
}

void fields(const ProbeResult& /*unused*/, auto&& field) {
  field("probe", &ProbeResult::probe, required);
  field("ratio", &ProbeResult::ratio, required);
  field("error", &ProbeResult::error, required);
  field("bound", &ProbeResult::bound, required);
  field("witness", &ProbeResult::witness, 0);
}

void fields(const Consistency& /*unused*/, auto&& field) {
  field("rule", &Consistency::rule, required);
  field("violations", &Consistency::violations, required);
  field("examples", &Consistency::examples, always);
  field("by_class", &Consistency::by_class, 0);
}

void fields(const InputSet& /*unused*/, auto&& field) {
  field("samples", &InputSet::samples, always);
  field("seed", &InputSet::seed, always);
  field("ranges", &InputSet::ranges, always);
  field("file", &InputSet::file, 0);
  field("search", &InputSet::search, 0);
  field("revision", &InputSet::revision, 0);
}

void fields(const Growth& /*unused*/, auto&& field) {
  field("inputs", &Growth::inputs, required);
  field("seconds", &Growth::seconds, required);
  field("max_ulp", &Growth::max_ulp, required);
}

void fields(const Component& /*unused*/, auto&& field) {
  field("name", &Component::name, required);
  field("worst", &Component::worst, required);
}

void fields(const Result& result, auto&& field) {
  field("function", &Result::function, required);
  field("type", &Result::type, required);
  field("backend", &Result::backend, required);
  field("mode", &Result::mode, required);
  field("rounding", &Result::rounding, required);
  field("subject", &Result::subject, required);
  field("route", &Result::route, 0);
  field("run", &Result::run, 0);
  field("exact", &Result::exact, 0);
  field("status", &Result::status, required);
  // What was not measured has no figures, so that no script can take it for exact.
  const bool measured = result.status == Status::measured;
  const unsigned figure = measured ? required : 0U;
  const unsigned detail = measured ? always : 0U;
  field("reason", &Result::reason, measured ? 0U : always);
  field("note", &Result::note, 0);
  field("coverage", &Result::coverage, figure);
  field("partial", &Result::partial, 0);
  field("input_set", &Result::input_set, detail);
  field("inputs", &Result::inputs, figure);
  field("max_ulp", &Result::max_ulp, figure);
  field("max_steps", &Result::max_steps, figure | steps);
  field("misrounded", &Result::misrounded, figure);
  field("undecided", &Result::undecided, 0);
  field("max_ulp_at_power_of_two", &Result::max_ulp_at_power_of_two, detail);
  field("worst", &Result::worst, detail);
  field("worst_steps", &Result::worst_steps, 0);
  field("mismatches", &Result::mismatches, figure);
  field("components", &Result::components, 0);
  field("consistency", &Result::consistency, 0);
  field("probes", &Result::probes, 0);
  field("growth", &Result::growth, 0);
  field("histogram", &Result::histogram, 0);
  field("plot", &Result::plot, 0);
  field("environment", &Result::environment, 0);
  field("eval_options", &Result::eval_options, 0);
  field("seconds", &Result::seconds, detail);
  field("mpfr_calls", &Result::mpfr_calls, detail);
}

void fields(const Difference::Example& /*unused*/, auto&& field) {
  field("args", &Difference::Example::args, required);
  field("first", &Difference::Example::first, required);
  field("second", &Difference::Example::second, required);
  field("index", &Difference::Example::index, 0);
}

void fields(const Difference& /*unused*/, auto&& field) {
  field("function", &Difference::function, required);
  field("type", &Difference::type, required);
  field("rounding", &Difference::rounding, required);
  field("first", &Difference::first, required);
  field("second", &Difference::second, required);
  field("inputs", &Difference::inputs, required);
  field("count", &Difference::count, required);
  field("examples", &Difference::examples, always);
}

void fields(const Finding& /*unused*/, auto&& field) {
  field("outcome", &Finding::outcome, required);
  field("change", &Finding::change, 0);
  field("limit", &Finding::limit, 0);
  field("source", &Finding::source, 0);
  field("reasons", &Finding::reasons, 0);
  field("witness", &Finding::witness, 0);
  field("used", &Finding::used, 0);
  field("exceeded", &Finding::exceeded, 0);
  field("line", &Finding::line, 0);
}

void fields(const GateResult& /*unused*/, auto&& field) {
  field("exit_code", &GateResult::exit_code, required);
  field("summary", &GateResult::summary, required);
  field("problems", &GateResult::problems, always);
  field("notes", &GateResult::notes, always);
  field("findings", &GateResult::findings, required);
}

void fields(const Shard& /*unused*/, auto&& field) {
  field("index", &Shard::index, required);
  field("count", &Shard::count, required);
}

void fields(const Report& /*unused*/, auto&& field) {
  field("tool_version", &Report::tool_version, always);
  field("created", &Report::created, always);
  field("command", &Report::command, always);
  field("environment", &Report::environment, always);
  field("shard", &Report::shard, 0);
  field("partial", &Report::partial, always);
  field("results", &Report::results, required);
  field("differences", &Report::differences, 0);
  field("gate", &Report::gate, 0);
}

template <class T>
concept Record = std::is_aggregate_v<T> && !std::ranges::range<T>;

}  // namespace ulpscope::json
