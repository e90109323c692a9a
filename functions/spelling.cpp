#include "functions/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reference/formats.hpp"
#include "reference/support/names.hpp"
#include "reference/support/text.hpp"

namespace ulpscope {
namespace {

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string filled(std::string text, const std::map<std::string, std::string>& values) {
  for (const auto& [key, value] : values) text = replace_all(std::move(text), key, value);
  return text;
}

void append_once(std::string& text, const std::string& part) {
  if (text.find(part) == std::string::npos) text += part;
}

std::map<std::string, std::string> placeholders(const Overload& overload, const Type& type, Rounding rounding) {
  using Table = std::map<std::string, std::string>;
  static const Table suffixes = {{"f32", "f"}, {"f80", "l"}};
  static const Table operators = {{"add", "+"}, {"sub", "-"}, {"mul", "*"},        {"div", "/"},
                                  {"eq", "=="}, {"ne", "!="}, {"lt", "<"},         {"le", "<="},
                                  {"gt", ">"},  {"ge", ">="}, {"reduce_sum", "+"}, {"reduce_prod", "*"}};
  static const Table in_intrinsics = {{"f32", "float"}, {"f64", "double"}, {"i16", "short"}, {"u16", "ushort"},
                                      {"i32", "int"},   {"u32", "uint"},   {"i64", "ll"}};
  const auto in = [](const Table& table, const std::string& key) { return table.contains(key) ? table.at(key) : ""; };
  return {{"{name}", overload.function->name},
          {"{args}", std::string("x, y, z").substr(0, 3 * overload.parameter_types.size() - 2)},
          {"{f}", in(suffixes, type.name)},
          {"{op}", in(operators, overload.function->name)},
          {"{2}", type.form == Type::Form::packed ? "2" : ""},
          {"{from}", in(in_intrinsics, type.name)},
          {"{r}", std::array{"rn", "ru", "rd", "rz"}.at(static_cast<size_t>(rounding))}};
}

// A packed overload as the scalar one that computes each lane.
Overload one_lane(Overload overload) {
  for (auto* types : {&overload.parameter_types, &overload.result_types}) {
    for (std::string& type : *types) {
      if (type.ends_with("x2")) type.resize(type.size() - 2);
    }
  }
  return overload;
}

}  // namespace

std::optional<std::string> Spellings::mode_flags(const std::string& mode) const {
  if (mode == "default") return "";
  const auto found = modes_.find(mode);
  return found == modes_.end() ? std::nullopt : std::optional(found->second);
}

bool Spellings::name_types(const Overload& overload, Spelling& spelling) const {
  const auto name_all = [&](const std::vector<std::string>& types, std::vector<std::string>& names) {
    names.clear();
    for (const std::string& type : types) {
      auto found = types_.find(type);
      // A packed comparison gives its answers in the lanes of the type compared, unless the file says otherwise.
      if (found == types_.end() && type == "boolx2") found = types_.find(overload.parameter_types[0]);
      if (found == types_.end()) return false;
      names.push_back(found->second.name);
      append_once(spelling.prelude, found->second.prelude);
      if (found->second.emulated && spelling.route == "native") spelling.route = "emulated";
    }
    return true;
  };
  return name_all(overload.parameter_types, spelling.stored_parameters) &&
         name_all(overload.result_types, spelling.stored_results);
}

bool Spellings::applies(const Rule& rule, const Function& function, const Type& type, Rounding rounding) const {
  const bool named = has(rule.functions, function.name) || (has(rule.functions, "to_*") && !function.target.empty()) ||
                     (has(rule.functions, "*") && function.target.empty());
  const bool rounds = rule.roundings.empty() ? rounding == Rounding::nearest || follows_rounding_
                                             : has(rule.roundings, rounding_names[rounding]);
  return named && rounds && has(rule.types, type.name);
}

std::optional<Spelling> Spellings::widened(const Rule& rule, const Overload& overload, Rounding rounding) const {
  const Function& function = *overload.function;
  // A wider type has other neighbours, and other subnormals.
  const bool needs_own_format = has({"nextafter", "isnormal", "fpclassify"}, function.name);
  if (overload.signature.complex_args || (needs_own_format && overload.signature.args[0].is_real())) return {};
  const std::vector<Spelling> inner = spell(function, type_named(rule.widen), rounding);
  if (inner.empty() || inner[0].route == "intrinsic" || inner[0].form == Spelling::Form::batch) return {};
  Spelling spelling = inner[0];
  // Naming the types tells whether one is emulated.
  spelling.route = "native";
  if (!name_types(one_lane(overload), spelling)) return {};
  if (spelling.route == "emulated") spelling.label += " on an emulated type";
  spelling.route = rule.route.empty() ? "widened" : rule.route;
  spelling.lane_by_lane = overload.signature.packed;
  return spelling;
}

std::optional<Spelling> Spellings::apply(const Rule& rule, const Overload& overload, const Type& type,
                                         Rounding rounding) const {
  const Function& function = *overload.function;
  if (!rule.widen.empty()) return widened(rule, overload, rounding);
  if (rule.lanes) {
    if (!overload.signature.packed) return {};
    std::vector<Spelling> scalar = spell(function, type_named(name_of(type.format)), rounding);
    if (scalar.empty() || scalar[0].route == "intrinsic" || scalar[0].form == Spelling::Form::batch) return {};
    scalar[0].lane_by_lane = true;
    return scalar[0];
  }
  const std::map<std::string, std::string> values = placeholders(overload, type, rounding);
  Spelling spelling{.route = rule.route.empty() ? (rule.variant ? "intrinsic" : route_) : rule.route,
                    .code = filled(rule.code, values),
                    .form = rule.form,
                    .prelude = prelude_,
                    .flags = flags_};
  if (!name_types(overload, spelling)) return {};
  spelling.prelude += rule.prelude;
  spelling.parameters = spelling.stored_parameters;
  spelling.results = spelling.stored_results;
  // A plain call is known by its name, anything else by its text.
  const size_t open = spelling.code.find('(');
  const bool is_call = open != std::string::npos && spelling.code.compare(open, 2, "(x") == 0 &&
                       spelling.code.find(' ') > open && spelling.code.find(')') + 2 >= spelling.code.size();
  spelling.label =
      !rule.label.empty() ? filled(rule.label, values) : spelling.code.substr(0, is_call ? open : std::string::npos);
  return spelling;
}

std::vector<Spelling> Spellings::spell(const Function& function, const Type& type, Rounding rounding) const {
  const std::optional<Overload> overload = overload_of(function, type);
  std::vector<Spelling> found;
  bool has_usual = false;
  for (const Rule& rule : rules_) {
    if (!overload || (has_usual && !rule.variant) || !applies(rule, function, type, rounding)) continue;
    if (std::optional<Spelling> spelling = apply(rule, *overload, type, rounding)) {
      found.insert(rule.variant ? found.end() : found.begin(), std::move(*spelling));
      has_usual = has_usual || !rule.variant;
    }
  }
  return found;
}

std::optional<Spelling> Spellings::spell(const Overload& overload, const std::string& code, Spelling::Form form) const {
  Spelling spelling{.label = code, .route = "user", .code = code, .form = form, .prelude = prelude_, .flags = flags_};
  if (!name_types(overload, spelling)) return {};
  spelling.parameters = spelling.stored_parameters;
  spelling.results = spelling.stored_results;
  return spelling;
}

}  // namespace ulpscope
