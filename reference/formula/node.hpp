#pragma once

#include <string>
#include <vector>

#include "reference/definition.hpp"
#include "reference/formula/formula.hpp"

namespace ulpscope {

struct Formula::Node {
  enum class Role { argument, literal, call, choice };
  // Where a call can make a narrow feature out of smooth operands.
  enum class Hazard {
    extremes,  // where an operand nears zero, or the result changes by orders of magnitude
    turn,      // there too, and at a minimum that its shape does not declare
    none,
    divisor,   // where the second operand nears zero
    crossing,  // where the operands meet
    anywhere
  };
  Role role = Role::literal;
  Hazard hazard = Hazard::extremes;
  int argument = 0;
  std::string literal;  // kept as text, to be read at whatever precision is needed
  std::string name;     // of a call
  const Definition* function = nullptr;
  std::vector<Node> operands;  // a choice has a condition and two branches
};

// The formula as a function of `arity` arguments. Its precision rises until the result is certain.
Definition to_definition(const Formula& formula, int arity);

// Whether precision fails to settle the value at ordinary arguments, as for exp(log(x)). Such a formula is slow.
bool resists_precision(const Definition& definition);

}  // namespace ulpscope
