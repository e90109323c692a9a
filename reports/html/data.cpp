#include "reports/html/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "reports/html/series.hpp"
#include "reports/phrases.hpp"
#include "reports/text/sections.hpp"

namespace ulpscope::html {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

// Gives each distinct item a place, in the order of arrival.
template <class Item>
class Catalogue {
 public:
  size_t place_of(const Item& item) {
    const auto [entry, added] = places_.try_emplace(item, items_.size());
    if (added) items_.push_back(item);
    return entry->second;
  }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

 private:
  std::map<Item, size_t> places_;
  std::vector<Item> items_;
};

using Facts = std::vector<std::pair<std::string, std::string>>;

// JSON has no infinity, and these numbers only order and place things.
double finite(double value) { return std::fmin(value, std::numeric_limits<double>::max()); }

template <class Items, class Encode>
std::string packed(const Items& items, Encode encode) {
  std::vector<int> codes(items.size());
  std::ranges::transform(items, codes.begin(), encode);
  return pack(codes);
}

Words step_labels() {
  Words labels{"0", "1", "2"};
  for (std::uint64_t low = 2; labels.size() < histogram_bins; low *= 2) {
    const bool last = labels.size() + 1 == histogram_bins;
    labels.push_back(last ? "> " + format_count(low) : format_count(low + 1) + "–" + format_count(2 * low));
  }
  return labels;
}

// The largest error; whether the rules of a suite hold; or why nothing was measured.
std::string headline(const Report& report, const Result& result, std::optional<double> apart_from) {
  if (result.status != Status::measured) return result.reason;
  if (result.consistency.empty()) return text::max_ulp_text(report, result, apart_from);
  return std::ranges::any_of(result.consistency, &Consistency::violations) ? "inconsistent" : "consistent";
}

std::string coverage_of(const Report& report, const Result& result) {
  if (result.status != Status::measured) return status_names[result.status];
  return is_part(report, result) ? "partial" : coverage_names[result.coverage];
}

Json sections_json(const std::vector<text::Section>& sections) {
  Json all = Json::array();
  for (const text::Section& section : sections) {
    Json items = Json::array();
    for (const text::Item& item : section.items) items.push_back(Json::array({item.text, item.verbatim}));
    if (!items.empty()) all.push_back({{"heading", section.heading}, {"items", std::move(items)}});
  }
  return all;
}

Json difference_json(const Difference& difference) {
  Json examples = Json::array();
  for (const Difference::Example& example : difference.examples) {
    examples.push_back(Words{format_args(example.args), format_value(example.first), format_value(example.second)});
  }
  return {{"function", difference.function}, {"type", difference.type},        {"rounding", difference.rounding},
          {"first", difference.first},       {"second", difference.second},    {"count", difference.count},
          {"inputs", difference.inputs},     {"examples", std::move(examples)}};
}

class PageData {
 public:
  void add_run(const Report& report, const std::string& name) {
    Facts facts{{"ulpscope", report.tool_version}, {"created", report.created}};
    facts.insert(facts.end(), report.environment.begin(), report.environment.end());
    for (const Difference& it : report.differences)
      differences_.emplace_back(difference_json(it))["run"] = runs_.size();
    runs_.push_back({{"name", name}, {"command", shell_line(report.command)}, {"facts", facts}});
  }

  Json& add_result(const Report& report, size_t index, std::optional<double> apart_from) {
    const Result& result = report.results[index];
    const Facts setup{{"route", result.route}, {"exact value", result.exact}, {"inputs", describe_inputs(result)}};
    Json& json = results_.emplace_back(Json{
        {"function", result.function},
        {"type", result.type},
        {"backend", result.backend},
        {"mode", result.mode},
        {"rounding", result.rounding},
        {"subject", result.subject},
        {"route", result.route},
        {"setup", facts_.place_of(setup)},
        {"environment", facts_.place_of({result.environment.begin(), result.environment.end()})},
        {"coverage", coverage_of(report, result)},
        {"headline", headline(report, result, apart_from)},
    });
    const Finding* finding = finding_of(report, index);
    if (finding != nullptr) json["finding"] = finding_json(*finding);
    if (result.status == Status::measured) add_measurement(json, result, finding);
    return json;
  }

  std::string finish(Json page, const text::Document& document) {
    constexpr std::array tones{"none", "passed", "undecidable", "failed"};
    page["verdict"] = {{"text", document.verdict.text}, {"tone", tones.at(static_cast<size_t>(document.verdict.tone))}};
    page["alarms"] = sections_json(document.alarms);
    page["runs"] = std::move(runs_);
    page["results"] = std::move(results_);
    page["differences"] = std::move(differences_);
    page["kinds"] = kind_names.names;
    page["steps"] = step_labels();
    page["levels"] = error_levels();
    page["texts"] = texts_.items();
    page["facts"] = facts_.items();
    page["axes"] = axes_.items();
    return page.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

 private:
  using Axis = std::vector<std::tuple<double, double, int>>;

  void add_measurement(Json& json, const Result& result, const Finding* finding) {
    json["figures"] = {{"ulp", finite(result.max_ulp)},
                       {"steps", format_steps(result.max_steps)},
                       {"inputs", result.inputs},
                       {"misrounded", result.misrounded},
                       {"seconds", result.seconds}};
    json["cases"] = case_lists(result, finding);
    if (const std::string faults = fault_counts(result); !faults.empty()) json["faults"] = faults;
    if (!result.note.empty()) json["note"] = texts_.place_of(result.note);
    if (!result.plot.bins.empty()) json["plot"] = plot_json(result.plot);
    std::vector<std::uint64_t> histogram(result.histogram.begin(), result.histogram.end());
    while (!histogram.empty() && histogram.back() == 0) histogram.pop_back();
    if (!histogram.empty()) json["histogram"] = histogram;
    for (const Growth& point : result.growth) json["growth"].push_back({point.inputs, finite(point.max_ulp)});
    for (const Consistency& rule : result.consistency) {
      json["rules"].push_back({{"rule", rule.rule}, {"violations", rule.violations}, {"classes", rule.by_class}});
    }
  }

  Json finding_json(const Finding& finding) {
    Json json{{"outcome", outcome_names[finding.outcome]},
              {"limit", finding.limit},
              {"source", texts_.place_of(finding.source)},
              {"reasons", finding.reasons}};
    if (finding.change != Finding::Change::none) json["change"] = change_names[finding.change];
    if (finding.used) json["used"] = finite(*finding.used);
    const auto code = [](float limit) { return limit < 0 ? code_of_nothing : code_at_least(limit); };
    if (!finding.line.empty()) json["line"] = texts_.place_of(packed(finding.line, code));
    return json;
  }

  Json plot_json(const Plot& plot) {
    const auto series = [&](auto code) {
      return packed(plot.bins, [&](const PlotBin& bin) { return bin.low <= bin.high ? code(bin) : code_of_nothing; });
    };
    Json json{{"faults", packed(plot.bins, [](const PlotBin& bin) { return static_cast<int>(bin.faults % 4096); })}};
    if (plot.axes.size() == 1) {
      json["low"] = series([](const PlotBin& bin) { return code_at_most(bin.low); });
      json["high"] = series([](const PlotBin& bin) { return code_at_least(bin.high); });
    } else {
      json["low"] = "";
      json["high"] = series([](const PlotBin& bin) { return code_at_least(std::max(-bin.low, bin.high)); });
    }
    for (const std::vector<Stretch>& stretches : plot.axes) {
      Axis axis;
      for (const Stretch& stretch : stretches) axis.emplace_back(stretch.from, stretch.to, stretch.bins);
      json["axes"].push_back(axes_.place_of(axis));
    }
    return json;
  }

  // The commands of a result differ only in the input, so each keeps just what it adds to the command without one.
  Json case_json(const Result& result, const Case& input) {
    const std::string bare = eval_command(result, {});
    const std::string command = eval_command(result, input);
    const std::string head(command.begin(), std::ranges::mismatch(command, bare).in1);
    const std::string rest = bare.substr(head.size());
    const std::string tail = command.substr(head.size()).ends_with(rest) ? rest : "";
    Words decimals;
    for (const Value& arg : input.args) decimals.push_back(format_decimal(arg));
    const std::string place = input.position ? fmt::format(", at position {}", *input.position) : "";
    return Json::array({format_args(input.args), fmt::format("{}{}", fmt::join(decimals, ", "), place),
                        format_value(input.got), format_decimal(input.got), format_value(input.rounded),
                        format_decimal(input.rounded), format_ulp(input.ulp), format_steps(input.steps),
                        texts_.place_of(head), command.substr(head.size(), command.size() - head.size() - tail.size()),
                        texts_.place_of(tail)});
  }

  Json case_lists(const Result& result, const Finding* finding) {
    Json lists = Json::array();
    const auto add = [&](const std::string& heading, const std::vector<Case>& cases) {
      Json list = Json::array();
      for (const Case& input : cases) list.push_back(case_json(result, input));
      if (!cases.empty()) lists.push_back(Json::array({heading, std::move(list)}));
    };
    if (finding != nullptr && finding->witness && finding->outcome == Finding::Outcome::failed) {
      add("Failing input", {*finding->witness});
    }
    add("Worst cases", result.worst);
    if (result.worst_steps && std::ranges::count(result.worst, *result.worst_steps) == 0) {
      add("Most steps", {*result.worst_steps});
    }
    for (const Component& part : result.components) add("Worst case by component: " + part.name, {part.worst});
    for (const auto& [kind, mismatch] : result.mismatches) {
      add(fmt::format("Special fault {}: {}", kind_names[kind], counted(mismatch.count, "input")), mismatch.examples);
    }
    for (const auto& [probe, ratio, error, bound, witness] : result.probes) {
      if (!witness) continue;
      add(fmt::format("Against {} ≤ {}{}: {:.6g} where {:.6g} is allowed", metric_names[probe.metric], probe.bound,
                      probe.where.empty() ? "" : " for " + probe.where, error, bound),
          {*witness});
    }
    for (const Consistency& rule : result.consistency) {
      add(fmt::format("{}: {}", rule.rule, counted(rule.violations, "violation")), rule.examples);
    }
    return lists;
  }

  Json runs_ = Json::array();
  Json results_ = Json::array();
  Json differences_ = Json::array();
  Catalogue<std::string> texts_;
  Catalogue<Facts> facts_;
  Catalogue<Axis> axes_;
};

// The columns of a report's matrix, with those of one type together.
std::vector<Words> columns_of(const Report& report) {
  Catalogue<std::string> types;
  Catalogue<Words> columns;
  for (const Result& result : report.results) {
    types.place_of(result.type);
    columns.place_of({result.type, result.backend, result.mode, result.rounding});
  }
  std::vector<Words> sorted = columns.items();
  std::ranges::stable_sort(sorted, {}, [&](const Words& column) { return types.place_of(column[0]); });
  return sorted;
}

}  // namespace

std::string page_data(const Report& report) {
  PageData data;
  data.add_run(report, "");
  Catalogue<Words> rows;
  Catalogue<Words> columns;
  std::vector<Words> headings;
  for (const Words& column : columns_of(report)) {
    columns.place_of(column);
    headings.push_back({column[0] + " " + column[1], column[2] + (column[3] == "nearest" ? "" : ", " + column[3])});
  }
  for (size_t index = 0; index < report.results.size(); ++index) {
    const Result& result = report.results[index];
    const Finding* finding = finding_of(report, index);
    Json& json = data.add_result(report, index, finding != nullptr ? finding->exceeded : std::nullopt);
    json["run"] = 0;
    json["row"] = rows.place_of({result.function, ""});
    json["column"] = columns.place_of({result.type, result.backend, result.mode, result.rounding});
  }
  text::Document document = text::document(report, text::Order::failures_first);
  // The page has its own, fuller form of the other details.
  std::erase_if(document.details, [](const text::Section& it) { return !it.heading.starts_with("What each mode"); });
  return data.finish({{"comparison", false},
                      {"rows", rows.items()},
                      {"columns", headings},
                      {"remarks", sections_json(document.details)}},
                     document);
}

std::string page_data(const Comparison& comparison) {
  PageData data;
  std::vector<Words> headings;
  std::vector<Words> names(comparison.reports.size());
  for (const Comparison::Column& column : comparison.columns) {
    headings.push_back({column.name, ""});
    names.at(column.report).push_back(column.name);
  }
  for (size_t run = 0; run < names.size(); ++run) {
    data.add_run(comparison.reports[run], fmt::format("{}", fmt::join(names[run], ", ")));
  }
  std::vector<Words> rows;
  for (const Comparison::Row& row : comparison.rows) {
    const Result* first = comparison.result(row, 0);
    for (size_t column = 0; column < row.cells.size(); ++column) {
      const Comparison::Cell& cell = row.cells[column];
      if (!cell.result) continue;
      const size_t run = comparison.columns[column].report;
      const bool worse = !cell.regressions.empty() && first != nullptr;
      Json& json =
          data.add_result(comparison.reports[run], *cell.result, worse ? std::optional(first->max_ulp) : std::nullopt);
      json.update({{"run", run}, {"row", rows.size()}, {"column", column}, {"regressions", cell.regressions}});
      if (cell.best) json["marks"].push_back("best");
      if (worse) json["marks"].push_back("regression");
      if (cell.unlike) json["marks"].push_back("unlike inputs");
    }
    rows.push_back({row.function, row.type + " " + row.variant});
  }
  const text::Document document = text::document(comparison);
  return data.finish(
      {{"comparison", true}, {"rows", rows}, {"columns", headings}, {"remarks", sections_json(document.details)}},
      document);
}

}  // namespace ulpscope::html
