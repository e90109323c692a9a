#include "functions/overload.hpp"

#include <algorithm>

#include "reference/formats.hpp"
#include "reference/formula/node.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

using Form = Type::Form;

class Builder {
 public:
  Builder(const Function& function, const Definition& definition, Recipe recipe) {
    overload_ = {&function, &definition, {}, recipe};
  }

  Signature& signature() { return overload_.signature; }

  void parameter(const Format& format, std::string type, int parts = 1) {
    for (int i = 0; i < parts; ++i) signature().args[signature().arity++] = format;
    overload_.parameter_types.push_back(std::move(type));
    if (format.width > 64) overload_.recipe = Recipe::none;
  }

  void result(const Format& format, std::string type, int parts = 1) {
    for (int i = 0; i < parts; ++i) signature().results[signature().outputs++] = format;
    overload_.result_types.push_back(std::move(type));
  }

  [[nodiscard]] Overload done() const { return overload_; }

 private:
  Overload overload_;
};

std::string_view parameters_of(const Function& function) {
  const std::string_view signature = function.signature;
  const size_t open = signature.find('(');
  return signature.substr(open + 1, signature.size() - open - 2);
}

std::string_view results_of(const Function& function) {
  return std::string_view(function.signature).substr(0, function.signature.find('('));
}

const Format& fixed_format(char letter) { return format_named(letter == 'b' ? "bool" : letter == 'i' ? "i32" : "i64"); }

std::optional<Overload> complex_overload(const Function& function, const Type& type) {
  if (!function.complex.evaluate) return {};
  Builder builder(function, function.complex, Recipe::none);
  for (int i = 0; i < function.complex.arity / 2; ++i) builder.parameter(type.format, type.name, 2);
  const bool real_result = function.name == "abs" || function.name == "arg";
  builder.result(type.format, real_result ? std::string(name_of(type.format)) : type.name, real_result ? 1 : 2);
  builder.signature().complex_args = true;
  builder.signature().complex_result = !real_result;
  return builder.done();
}

std::optional<Overload> cast_overload(const Function& function, const Type& type) {
  const bool packed_target = function.target.ends_with("x2");
  const bool packed = packed_target || type.form == Form::packed;
  const Format& target = format_named(function.target.substr(0, function.target.size() - (packed_target ? 2 : 0)));
  Format plain_target = target;
  plain_target.saturates = false;
  if (type.form == Form::mixed || plain_target == type.format || !(target.is_real() || type.format.is_real()))
    return {};
  if (packed && !((packed_target ? type.format : target) == binary32())) return {};
  Builder builder(function, function.definition, function.recipe);
  builder.parameter(type.format, std::string(name_of(type.format)) + (packed ? "x2" : ""));
  builder.result(target, std::string(name_of(target)) + (packed ? "x2" : ""), packed ? 2 : 1);
  builder.signature().packed = packed;
  return builder.done();
}

std::optional<Overload> packed_overload(const Function& function, const Type& type) {
  Builder builder(function, function.definition, function.recipe);
  if (parameters_of(function) == "p") {
    builder.parameter(type.format, type.name, 2);
    builder.result(type.format, std::string(name_of(type.format)));
    builder.signature().complex_args = true;
    return builder.done();
  }
  const std::string_view result = results_of(function);
  if (result.size() != 1 || parameters_of(function).find('i') != std::string_view::npos) return {};
  for (size_t i = 0; i < parameters_of(function).size(); ++i) builder.parameter(type.format, type.name);
  const Format& format = result == "r" ? type.format : fixed_format(result[0]);
  builder.result(format, std::string(name_of(format)) + "x2", 2);
  builder.signature().packed = true;
  return builder.done();
}

std::optional<Overload> scalar_overload(const Function& function, const Type& type) {
  const std::string_view parameters = parameters_of(function);
  const bool mixed = type.form == Form::mixed;
  const bool as_integer = !type.format.is_real() && function.integer.evaluate;
  const bool promoted = mixed || (!type.format.is_real() && !as_integer);
  if (parameters == "p" || (!as_integer && !function.definition.evaluate)) return {};
  if (promoted && (!function.promotes || std::ranges::count(parameters, 'r') < (mixed ? 2 : 1))) return {};
  if (!type.format.is_real() && type.name != "i32" && type.name != "i64") return {};

  Builder builder(function, as_integer ? function.integer : function.definition,
                  as_integer ? Recipe::none : function.recipe);
  const Format computed = promoted ? binary64() : type.format;
  for (const char letter : parameters) {
    const bool first = builder.signature().arity == 0;
    const Format format = letter != 'r' ? fixed_format(letter) : mixed && !first ? binary64() : type.format;
    builder.parameter(format, std::string(name_of(format)));
  }
  for (const char letter : results_of(function)) {
    const Format format = letter == 'r' ? computed : fixed_format(letter);
    builder.result(format, std::string(name_of(format)));
  }
  builder.signature().promotes = promoted && !mixed;
  return builder.done();
}

Bits range_end(const std::string& formula, const Format& format, Rounding outward) {
  return round_to(format, outward, evaluate_at(to_definition(Formula(formula), 1), Real(0.0, 2), 127).value).bits;
}

}  // namespace

const std::vector<Type>& all_types() {
  static const std::vector<Type> types = [] {
    std::vector<Type> all;
    for (const auto& [name, format] : all_formats()) {
      if (!format.saturates && format.category != Format::boolean) all.push_back({std::string(name), format});
    }
    all.push_back({"f16x2", format_named("f16"), Form::packed});
    all.push_back({"bf16x2", format_named("bf16"), Form::packed});
    all.push_back({"c64", binary32(), Form::complex});
    all.push_back({"c128", binary64(), Form::complex});
    all.push_back({"f32_f64", binary32(), Form::mixed});
    return all;
  }();
  return types;
}

const Type& type_named(std::string_view name) {
  const auto found = std::ranges::find(all_types(), name, &Type::name);
  if (found != all_types().end()) return *found;
  std::vector<std::string> names;
  for (const Type& type : all_types()) names.push_back(type.name);
  throw UsageError(unknown_name("type", name, names));
}

std::optional<Overload> overload_of(const Function& function, const Type& type) {
  if (type.form == Form::complex) return complex_overload(function, type);
  if (!function.target.empty()) return cast_overload(function, type);
  if (type.form == Form::packed) return function.definition.evaluate ? packed_overload(function, type) : std::nullopt;
  return scalar_overload(function, type);
}

Oracle Overload::oracle(Rounding rounding) const {
  Oracle oracle{*definition, signature, rounding};
  const Format& format = signature.results[0];
  if (!function->range.first.empty() && definition == &function->definition && format.specials == Format::ieee) {
    oracle.range = {range_end(function->range.first, format, Rounding::down),
                    range_end(function->range.second, format, Rounding::up), true};
  }
  return oracle;
}

bool Overload::is_wide() const {
  const auto is_narrow = [](const Format& format) { return format.precision <= 24; };
  return recipe == Recipe::exact || recipe == Recipe::recurrence ||
         !std::all_of(signature.args, signature.args + signature.arity, is_narrow) ||
         (signature.results[0].is_real() && !is_narrow(signature.results[0]));
}

}  // namespace ulpscope
