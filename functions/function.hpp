#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "functions/screen/screen.hpp"
#include "reference/definition.hpp"
#include "reference/formula/formula.hpp"

namespace ulpscope {

// How a function's arguments must relate for its result to be interesting.
enum class Pairing { independent, similar_size, power, product };

// Everything known of one function, for every type and backend.
struct Function {
  std::string name;
  Definition definition;  // for real arguments; unset if it takes none

  // The results, then the arguments: r is the measured type, b a boolean, i an int, l a long, t the target of a cast,
  // and p both lanes of a packed value.
  std::string signature = "r(r)";
  Recipe recipe = Recipe::table;
  Variant variant = Variant::none;
  std::pair<std::string, std::string> range;  // formulas for the least and greatest result, if it has them
  Interval domain = {-HUGE_VAL, HUGE_VAL};    // of the first argument
  std::vector<double> points;                 // worth a close look in any argument, beside 0, 1 and the derived ones
  Pairing pairing = Pairing::independent;

  // The recipe takes over for arguments in this interval, whose ends are powers of two, and for their negatives too if
  // the domain has them. Tables then hold only these parts of the function.
  std::optional<Interval> folded;
  std::vector<Definition> smooth_parts;
  std::vector<std::string> first_orders;  // the functions whose tables a recurrence starts from

  Definition complex;
  Definition integer;
  std::string target;              // the type that a cast gives
  bool promotes = true;            // it takes integers, or a float with a double, and computes in double
  bool depends_on_format = false;  // as isnormal does
  int max_order = 0;               // bounds an integer argument unless the user gives a range
  std::string formula;             // the user's own definition
};

const std::vector<Function>& catalogue();

// Throws UsageError, suggesting the nearest name.
const Function& function_named(std::string_view name);

// The catalogue's functions of real numbers, for formulas.
const Vocabulary& vocabulary();

// A user's function of as many arguments as the formula uses.
Function function_from_formula(const std::string& name, const std::string& formula);

}  // namespace ulpscope
