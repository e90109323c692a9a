#pragma once

#include <optional>
#include <string>
#include <vector>

#include "functions/function.hpp"
#include "reference/oracle.hpp"

namespace ulpscope {

// What --type names.
struct Type {
  enum class Form { scalar, packed, complex, mixed };
  std::string name;
  Format format;  // of one part; for the mixed type, of the first argument, the others being doubles
  Form form = Form::scalar;
};

const std::vector<Type>& all_types();
const Type& type_named(std::string_view name);

// A function for one type.
struct Overload {
  const Function* function = nullptr;
  const Definition* definition = nullptr;
  Signature signature;
  Recipe recipe = Recipe::none;  // none if only MPFR or MPC can judge it
  // The types of the parameters and results as a program sees them, such as "c64" or "f16x2".
  std::vector<std::string> parameter_types;
  std::vector<std::string> result_types;

  [[nodiscard]] Oracle oracle(Rounding rounding) const;
  // Whether the screen needs two doubles for each number.
  [[nodiscard]] bool is_wide() const;
};

// None if the function has no meaning for the type.
std::optional<Overload> overload_of(const Function& function, const Type& type);

}  // namespace ulpscope
