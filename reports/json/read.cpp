#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "reference/formats.hpp"
#include "reference/support/files.hpp"
#include "reports/json.hpp"
#include "reports/json/bins.hpp"
#include "reports/json/fields.hpp"

namespace ulpscope {
namespace {

using Json = nlohmann::json;
constexpr int max_depth = 64;
constexpr size_t max_values = 16'000'000;
constexpr size_t max_total_bins = 64'000'000;

void require(bool condition, const char* message) {
  if (!condition) throw UsageError(message);
}

void validate(const auto& /*unused*/) {}

void validate(const Stretch& stretch) {
  require(stretch.bins > 0 && std::cmp_less_equal(stretch.bins, max_plot_bins) && stretch.from <= stretch.to &&
              std::isfinite(stretch.from) && std::isfinite(stretch.to) && (stretch.from > 0 || stretch.to < 0),
          "not a stretch of an axis");
}

size_t bins_along(const std::vector<Stretch>& axis) {
  size_t count = 0;
  for (const Stretch& stretch : axis) count += static_cast<size_t>(stretch.bins);
  return count;
}

void validate(const Plot& plot) {
  size_t count = plot.axes.empty() ? 0 : 1;
  for (const auto& axis : plot.axes) count *= std::min(bins_along(axis), max_plot_bins + 1);
  require(plot.axes.size() <= 2 && count == plot.bins.size(), "the bins do not fit the axes");
}

void validate(const Mismatch& mismatch) { require(mismatch.max_ulp >= 0, "an error is negative"); }
void validate(const ProbeResult& probe) { require(probe.ratio >= 0 && probe.error >= 0, "an error is negative"); }
void validate(const Shard& shard) { require(shard.index < shard.count, "the index is not below the count"); }

void validate(const Result& result) {
  require(result.max_ulp >= 0 && result.max_ulp_at_power_of_two >= 0, "an error is negative");
  require(!result.mismatches.contains(Kind::none), "'none' is not a kind of mismatch");
}

void validate(const Report& report) {
  require(!report.gate || report.gate->findings.size() == report.results.size(),
          "the gate's findings do not match the results in number");
  std::set<ResultKey> seen;
  for (const Result& result : report.results) {
    if (!seen.insert(key_of(result)).second) throw UsageError(title(result) + " appears twice");
  }
}

class Reader {
 public:
  // After an exception, the way to the field at fault.
  [[nodiscard]] const std::string& path() const { return path_; }

  static void read(const Json& node, std::string& value) {
    require(node.is_string(), "expected a string");
    value = node.get_ref<const std::string&>();
  }

  static void read(const Json& node, bool& value) {
    require(node.is_boolean(), "expected true or false");
    value = node.get<bool>();
  }

  template <std::floating_point T>
  static void read(const Json& node, T& value) {
    if (node.is_number()) {
      value = static_cast<T>(node.get<double>());
      return;
    }
    require(node == "inf" || node == "-inf", "expected a number or \"inf\"");
    value = node == "inf" ? std::numeric_limits<T>::infinity() : -std::numeric_limits<T>::infinity();
  }

  template <std::integral T>
  static void read(const Json& node, T& value) {
    // Tools that hold every number as a double write whole numbers as 1e9 or 2.0.
    const bool whole = node.is_number_float() && node >= 0 && node < 0x1p64 && node == std::floor(node.get<double>());
    const bool fits = node.is_number_unsigned() || whole
                          ? std::in_range<T>(node.get<std::uint64_t>())
                          : node.is_number_integer() && std::in_range<T>(node.get<std::int64_t>());
    require(fits, std::is_signed_v<T> ? "expected a whole number" : "expected a count");
    value = node.get<T>();
  }

  template <class T>
  requires std::is_enum_v<T>
  static void read(const Json& node, T& value) {
    std::string name;
    read(node, name);
    value = json::names_of(value).parse(name);
  }

  static void read(const Json& node, Scalar& value) {
    if (node.is_string()) return read(node, value.emplace<std::string>());
    if (node.is_boolean()) return read(node, value.emplace<bool>());
    read(node, value.emplace<std::int64_t>());
  }

  void read(const Json& node, Value& value) {
    if (node.is_array()) return read<Scalar>(node, value);
    read(node, value.emplace_back());
  }

  void read(const Json& node, std::vector<PlotBin>& bins) {
    std::string packed;
    read(node, packed);
    bins = unpack_bins(packed);
    require((bins_ += bins.size()) <= max_total_bins, "the plots are over the limit of 64 million bins");
  }

  template <class T>
  void read(const Json& node, std::optional<T>& value) {
    if (!node.is_null()) read(node, value.emplace(T{}));
  }

  template <class T>
  void read(const Json& node, std::vector<T>& items) {
    require(node.is_array(), "expected an array");
    for (const Json& item : node) {
      within(fmt::format("[{}]", items.size()), [&] { read(item, items.emplace_back()); });
    }
  }

  template <class T, size_t Count>
  void read(const Json& node, std::array<T, Count>& items) {
    require(node.is_array() && node.size() == Count, "the array has the wrong length");
    for (size_t i = 0; i < Count; ++i) read(node[i], items[i]);
  }

  template <class Key, class T>
  void read(const Json& node, std::map<Key, T>& items) {
    require(node.is_object(), "expected an object");
    for (const auto& item : node.items()) {
      Key key{};
      read(Json(item.key()), key);
      within("." + item.key(), [&] { read(item.value(), items[key]); });
    }
  }

  template <json::Record T>
  void read(const Json& node, T& record) {
    require(node.is_object(), "expected an object");
    json::fields(record, [&]<class Member>(const char* name, Member T::*member, unsigned flags) {
      const auto found = node.find(name);
      if (found == node.end()) {
        if ((flags & json::required) != 0) throw UsageError(fmt::format("'{}' is missing", name));
        return;
      }
      if constexpr (std::is_same_v<Member, std::uint64_t>) {
        if ((flags & json::steps) != 0 && *found == "inf") {
          record.*member = unbounded_steps;
          return;
        }
      }
      within(std::string(".") + name, [&] { read(*found, record.*member); });
    });
    if constexpr (std::is_same_v<T, Result>) {
      // Where the report does not say, assume the worst.
      if (record.status == Status::measured && !node.contains("max_ulp_at_power_of_two")) {
        record.max_ulp_at_power_of_two = record.max_ulp;
      }
    }
    validate(record);
  }

 private:
  void within(const std::string& step, const auto& action) {
    path_ += step;
    action();
    path_.resize(path_.size() - step.size());
  }

  std::string path_;
  size_t bins_ = 0;
};

// A parsed value takes many times its text in memory, so the shape is checked first.
void check_shape(std::string_view text) {
  int depth = 0;
  size_t values = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '[' || c == '{') require(++depth <= max_depth, "is nested over the limit of 64 levels");
    if (c == ']' || c == '}') --depth;
    if (c == ',' || c == '[' || c == '{') require(++values <= max_values, "is over the limit of 16 million values");
  }
}

Json parse_document(std::string_view text) {
  require(text.find_first_not_of(" \t\r\n\xEF\xBB\xBF") != std::string_view::npos, "is empty");
  check_shape(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    require(error.byte <= text.size(), "is cut off: its JSON ends too early");
    const std::string_view before = text.substr(0, error.byte - 1);
    throw UsageError(
        fmt::format("is not an ulpscope report: line {} is not JSON in UTF-8", 1 + std::ranges::count(before, '\n')));
  } catch (const Json::out_of_range&) {
    throw UsageError("holds a number too large for a double");
  }
}

Report read_report(std::string_view text) {
  const Json root = parse_document(text);
  require(root.is_object() && root.contains("format") && root["format"] == "ulpscope-report",
          R"(is not an ulpscope report: it lacks "format": "ulpscope-report")");
  require(root.contains("version") && root["version"].is_number() && root["version"] >= 1, "has no valid 'version'");
  if (root["version"] != report_version) {
    throw UsageError(fmt::format("is a version {} report and this ulpscope reads version {}; use a newer ulpscope",
                                 root["version"].dump(), report_version));
  }
  if (root.contains("results") && root["results"].size() > max_report_results) {
    throw UsageError(fmt::format("is over the limit of {} results", max_report_results));
  }
  Reader reader;
  Report report;
  try {
    reader.read(root, report);
    // Version 0.1.0 stored a count as it was typed.
    for (Result& result : report.results) {
      std::string& budget = result.input_set.search;
      if (!budget.empty() && !result.input_set.is_timed()) budget = std::to_string(parse_count("search", budget));
    }
  } catch (const UsageError& error) {
    const std::string place = reader.path().empty() ? "" : " at " + reader.path().substr(1);
    throw UsageError(printable(fmt::format("is damaged{}: {}", place, error.what())));
  }
  return report;
}

}  // namespace

Report parse_report(std::string_view text, std::string_view name) {
  try {
    return read_report(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} {}", name, error.what()));
  }
}

Report load_report(const std::filesystem::path& path) {
  return parse_report(read_file(path, max_report_mebibytes), path.string());
}

}  // namespace ulpscope
