#include "reference/formula/fraction.hpp"

#include <algorithm>
#include <string>

namespace ulpscope {
namespace {

constexpr long most_bits = 1 << 14;

long bits_of(const mpq_class& value) {
  return static_cast<long>(mpz_sizeinbase(value.get_num_mpz_t(), 2) + mpz_sizeinbase(value.get_den_mpz_t(), 2));
}

Fraction power(const mpq_class& base, const mpq_class& exponent) {
  if (base == 0 || exponent.get_den() != 1 || abs(exponent) * bits_of(base) > most_bits) return {};
  mpq_class result;
  mpz_pow_ui(result.get_num_mpz_t(), base.get_num_mpz_t(), exponent.get_num().get_ui());
  mpz_pow_ui(result.get_den_mpz_t(), base.get_den_mpz_t(), exponent.get_num().get_ui());
  return exponent < 0 ? mpq_class(1 / result) : result;
}

}  // namespace

Fraction fraction_of(std::string_view literal) {
  if (literal == "e" || literal.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return {};
  const size_t mark = literal.find_first_of("eE");
  std::string digits(literal.substr(0, mark));
  mpq_class exponent;
  if (mark != std::string_view::npos)
    exponent = mpz_class(std::string(literal.substr(mark + (literal[mark + 1] == '+' ? 2 : 1))), 10);
  if (const size_t point = digits.find('.'); point != std::string::npos)
    exponent -= digits.erase(point, 1).size() - point;
  const Fraction scale = power(10, exponent);
  return scale ? Fraction(mpz_class(digits, 10) * *scale) : scale;
}

Fraction fraction_of(const Real& value) {
  if (!value.is_finite() || (value.is_regular() && std::abs(value.exponent()) > most_bits)) return {};
  mpq_class result;
  mpfr_get_q(result.get_mpq_t(), value);
  return result;
}

Fraction apply_to_fractions(std::string_view operation, std::span<const Fraction> operands) {
  if (std::ranges::any_of(operands, [](const Fraction& it) { return !it || bits_of(*it) > most_bits; })) return {};
  const mpq_class a = operands.front().value_or(0);
  const mpq_class b = operands.back().value_or(0);
  if (operation == "+") return a + b;
  if (operation == "-") return a - b;
  if (operation == "*") return a * b;
  if (operation == "/" && b != 0) return a / b;
  if (operation == "^") return power(a, b);
  if (operation == "<") return int{a < b};
  if (operation == "<=") return int{a <= b};
  if (operation == ">") return int{a > b};
  if (operation == ">=") return int{a >= b};
  if (operation == "neg") return -a;
  if (operation == "abs") return abs(a);
  if (operation == "min") return std::min(a, b);
  if (operation == "max") return std::max(a, b);
  return {};
}

}  // namespace ulpscope
