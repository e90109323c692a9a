#include "functions/function.hpp"

#include <algorithm>

#include "reference/formula/node.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {

const Function& function_named(std::string_view name) {
  const auto found = std::ranges::find(catalogue(), name, &Function::name);
  if (found != catalogue().end()) return *found;
  std::vector<std::string> names;
  for (const Function& function : catalogue()) names.push_back(function.name);
  throw UsageError(unknown_name("function", name, names));
}

const Vocabulary& vocabulary() {
  static const Vocabulary words = [] {
    const auto is_usable = [](const Function& function) {
      return function.definition.evaluate && function.signature[1] == '(' && function.signature[2] != 'p' &&
             function.signature[0] != 't' && function.name != "predicates" && function.variant != Variant::nextafter &&
             // Interval arithmetic needs the operators == and != instead.
             function.variant != Variant::eq && function.variant != Variant::ne &&
             function.variant != Variant::lessgreater;
    };
    Vocabulary all{[is_usable](std::string_view name) -> const Definition* {
      const auto found = std::ranges::find(catalogue(), name, &Function::name);
      return found != catalogue().end() && is_usable(*found) ? &found->definition : nullptr;
    }};
    for (const Function& function : catalogue()) {
      if (is_usable(function)) all.names.push_back(function.name);
    }
    return all;
  }();
  return words;
}

Function function_from_formula(const std::string& name, const std::string& formula) {
  const Formula parsed(formula, vocabulary());
  const int arity = std::max(parsed.arity(), 1);
  const Definition definition = to_definition(parsed, arity);
  return {.name = name,
          .definition = definition,
          .signature = "r(" + std::string(arity, 'r') + ")",
          .recipe = arity == 1 && !resists_precision(definition) ? Recipe::table : Recipe::none,
          .pairing = Pairing::similar_size,
          .depends_on_format =
              formula.find("isnormal") != std::string::npos || formula.find("fpclassify") != std::string::npos,
          .formula = formula};
}

}  // namespace ulpscope
