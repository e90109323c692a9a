#include "reports/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace ulpscope {
namespace {

std::string format_scalar(const Scalar& scalar) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, scalar);
}

std::string decimal_scalar(const Scalar& scalar) {
  const auto* text = std::get_if<std::string>(&scalar);
  if (text == nullptr || text->find("0x") == std::string::npos) return format_scalar(scalar);
  const long double wide = std::strtold(text->c_str(), nullptr);
  if (const auto narrow = static_cast<float>(wide); narrow == wide) return fmt::format("{:.9g}", narrow);
  if (const auto narrow = static_cast<double>(wide); narrow == wide) return fmt::format("{}", narrow);
  return fmt::format("{:.21g}", wide);
}

template <class Item>
std::string joined(const std::vector<Item>& items, std::string_view separator, std::string (*format)(const Item&)) {
  std::string text;
  for (const Item& item : items) text.append(&item == items.data() ? "" : separator).append(format(item));
  return text;
}

std::string bracketed(const Value& value, std::string (*format)(const Scalar&)) {
  const std::string text = joined(value, ", ", format);
  return value.size() == 1 ? text : "(" + text + ")";
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-.,/:=@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  // $'...' keeps a word with a line break on one line.
  const bool escaped = std::ranges::any_of(word, [](unsigned char c) { return c < ' '; });
  std::string quoted = escaped ? "$'" : "'";
  for (const char c : word) {
    if (escaped && (static_cast<unsigned char>(c) < ' ' || c == '\\' || c == '\'')) {
      quoted += fmt::format("\\{:03o}", static_cast<int>(c));
    } else {
      quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
  }
  return quoted + "'";
}

}  // namespace

ResultKey key_of(const Result& result) {
  return {result.function, result.type, result.backend, result.mode, result.rounding, result.subject};
}

std::string title(const Result& result) {
  std::string text = fmt::format("{} {} {}", result.function, result.type, result.backend);
  if (result.mode != "default") text += " " + result.mode;
  if (result.rounding != "nearest") text += " " + result.rounding;
  if (!result.subject.empty() && result.subject != result.function) text += " (" + result.subject + ")";
  return text;
}

const Finding* finding_of(const Report& report, size_t index) {
  return report.gate ? &report.gate->findings.at(index) : nullptr;
}

bool is_lower_bound(const Result& result) { return result.coverage != Coverage::exhaustive || result.partial; }

bool is_partial(const Report& report) {
  return report.partial || std::ranges::any_of(report.results, &Result::partial);
}

bool is_part(const Report& report, const Result& result) { return result.partial || report.shard.count > 1; }

std::optional<Case> first_of(const std::vector<Case>& cases) {
  return cases.empty() ? std::nullopt : std::optional(cases.front());
}

std::string format_ulp(double ulp, std::optional<double> apart_from) {
  const auto with = [](double value, int decimals) {
    const bool plain = value == 0 || (std::fabs(value) >= 1e-6 && std::fabs(value) < 1e12);
    return plain ? fmt::format("{:.{}f}", value, decimals) : fmt::format("{:.{}e}", value, decimals);
  };
  int decimals = 6;
  if (apart_from && *apart_from != ulp) {
    while (decimals < 24 && with(ulp, decimals) == with(*apart_from, decimals)) ++decimals;
  }
  return with(ulp, decimals);
}

std::string format_steps(std::uint64_t steps) { return steps == unbounded_steps ? "inf" : format_count(steps); }

std::string format_count(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_value(const Value& value) { return bracketed(value, format_scalar); }
std::string format_decimal(const Value& value) { return bracketed(value, decimal_scalar); }
std::string format_args(const std::vector<Value>& args) { return joined(args, ", ", format_value); }

std::string kind_list(Kinds kinds) {
  std::vector<std::string_view> names;
  for (const std::string_view name : kind_names.names) {
    if ((kinds & bit_of(kind_names.parse(name))) != 0) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string fault_counts(const Result& result) {
  std::vector<std::string> parts;
  for (const auto& [kind, mismatch] : result.mismatches) {
    if (mismatch.count > 0) parts.push_back(format_count(mismatch.count) + " " + kind_names[kind]);
  }
  if (result.undecided > 0) parts.push_back(format_count(result.undecided) + " undecided");
  const auto broken = std::ranges::count_if(result.consistency, [](const auto& rule) { return rule.violations > 0; });
  if (broken > 0) parts.push_back(counted(static_cast<std::uint64_t>(broken), "rule") + " violated");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_inputs(const Result& result) {
  const InputSet& inputs = result.input_set;
  std::string text = result.coverage == Coverage::exhaustive ? "all inputs" : "edge cases";
  if (!inputs.file.empty()) text = "the input file with digest " + inputs.file;
  // A run may take fewer than it was asked for, as with a formula that the screen cannot fit.
  const bool fewer = result.inputs != 0 && result.inputs < inputs.samples;
  if (inputs.samples > 0) text = (fewer ? "up to " : "") + counted(inputs.samples, "sample");
  if (!inputs.search.empty()) text += ", search " + inputs.search;
  if (inputs.samples > 0 || inputs.seed != 0) text += fmt::format(", seed {}", inputs.seed);
  if (!inputs.ranges.empty()) text += fmt::format(", range {}", fmt::join(inputs.ranges, " by "));
  if (inputs.revision != 0) text += fmt::format(", revision {}", inputs.revision);
  return text;
}

std::string describe(const Result& result, const Case& input) {
  std::string text = fmt::format("{}({})", result.function, format_args(input.args));
  if (!input.got.empty()) text += " = " + format_value(input.got);
  if (!input.rounded.empty() && input.rounded != input.got) text += ", should be " + format_value(input.rounded);
  if (input.position) text += fmt::format(", at position {} of its array", *input.position);
  return text;
}

std::string shell_line(const std::vector<std::string>& words) { return joined(words, " ", shell_word); }

std::string eval_command(const Result& result, const Case& input) {
  std::vector<std::string> words{"ulpscope", "eval", result.function};
  words.insert(words.end(), input.replay.begin(), input.replay.end());
  words.insert(words.end(), result.eval_options.begin(), result.eval_options.end());
  if (input.position) words.insert(words.end(), {"--position", std::to_string(*input.position)});
  return shell_line(words);
}

}  // namespace ulpscope
