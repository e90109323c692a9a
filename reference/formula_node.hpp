#pragma once

#include <string>
#include <vector>

#include "reference/definition.hpp"
#include "reference/formula.hpp"

namespace ulpscope {

struct Formula::Node {
  enum class Role { argument, literal, call, choice };
  Role role = Role::literal;
  int argument = 0;
  std::string literal;  // kept as text, to be read at whatever precision is needed
  const Definition* function = nullptr;
  std::vector<Node> operands;  // a choice has a condition and two branches
};

// The formula as a function of `arity` arguments. Its precision rises until the result is certain.
Definition to_definition(const Formula& formula, int arity);

}  // namespace ulpscope
