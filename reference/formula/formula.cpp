#include "reference/formula/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "reference/formula/node.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

using Node = Formula::Node;

const std::map<std::string, Definition, std::less<>>& operations() {
  constexpr auto stepped = Definition::Shape::stepped;
  static const std::map<std::string, Definition, std::less<>> table = {
      {"+", from_mpfr(mpfr_add)},
      {"-", from_mpfr(mpfr_sub)},
      {"*", from_mpfr(mpfr_mul)},
      {"/", from_mpfr(mpfr_div)},
      {"^", from_mpfr(mpfr_pow)},
      {"<", from_test(mpfr_less_p)},
      {"<=", from_test(mpfr_lessequal_p)},
      {">", from_test(mpfr_greater_p)},
      {">=", from_test(mpfr_greaterequal_p)},
      {"neg", from_mpfr(mpfr_neg)},
      {"abs", from_mpfr(mpfr_abs)},
      {"sqrt", from_mpfr(mpfr_sqrt)},
      {"floor", shaped(stepped, from_mpfr(mpfr_rint_floor))},
      {"ceil", shaped(stepped, from_mpfr(mpfr_rint_ceil))},
      {"min", from_mpfr(mpfr_min)},
      {"max", from_mpfr(mpfr_max)},
  };
  return table;
}

Node literal(std::string text) { return {.literal = std::move(text)}; }

Node::Hazard hazard_of(std::string_view name) {
  using enum Node::Hazard;
  static const std::map<std::string_view, Node::Hazard> table = {
      {"+", none},       {"-", none},         {"*", none},        {"neg", none},      {"add", none},
      {"sub", none},     {"mul", none},       {"fma", none},      {"/", divisor},     {"div", divisor},
      {"min", crossing}, {"max", crossing},   {"fmin", crossing}, {"fmax", crossing}, {"fdim", crossing},
      {"gelu", turn},    {"gelu_tanh", turn}, {"silu", turn},     {"fmod", anywhere}, {"remainder", anywhere}};
  return table.contains(name) ? table.at(name) : extremes;
}

Node operation(std::string_view name, std::vector<Node> operands) {
  return {.role = Node::Role::call,
          .hazard = hazard_of(name),
          .name = std::string(name),
          .function = &operations().find(name)->second,
          .operands = std::move(operands)};
}

Node choice(Node condition, Node yes, Node no) {
  return {.role = Node::Role::choice, .operands = {std::move(condition), std::move(yes), std::move(no)}};
}

Node truth_of(Node condition) { return choice(std::move(condition), literal("1"), literal("0")); }
Node negation_of(Node condition) { return choice(std::move(condition), literal("0"), literal("1")); }

size_t size_of(const Node& node) {
  size_t size = 1;
  for (const Node& operand : node.operands) size += size_of(operand);
  return size;
}

class Parser {
 public:
  Parser(std::string_view text, const Vocabulary& vocabulary) : text_(text), vocabulary_(vocabulary) {}

  Node whole() {
    if (text_.size() > Formula::max_length) fail(fmt::format("it is over {} characters long", Formula::max_length));
    Node node = conditional();
    if (peek() != '\0' || at_ < text_.size()) fail("expected an operator");
    return node;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw UsageError(fmt::format("in '{}', column {}: {}", text_.substr(0, 200), at_ + 1, why));
  }

  unsigned char peek() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(std::string_view token) {
    peek();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("expected '{}'", token));
  }

  Node nested(Node (Parser::*rule)()) {
    if (++depth_ > Formula::max_depth) fail(fmt::format("it nests more than {} deep", Formula::max_depth));
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node conditional() {
    Node condition = disjunction();
    if (!take("?")) return condition;
    Node yes = nested(&Parser::conditional);
    expect(":");
    return choice(std::move(condition), std::move(yes), nested(&Parser::conditional));
  }

  Node disjunction() {
    Node node = conjunction();
    while (take("||")) node = choice(std::move(node), literal("1"), truth_of(conjunction()));
    return node;
  }

  Node conjunction() {
    Node node = comparison();
    while (take("&&")) node = choice(std::move(node), truth_of(comparison()), literal("0"));
    return node;
  }

  Node comparison() {
    Node left = sum();
    for (const std::string_view name : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!take(name)) continue;
      Node right = sum();
      if (peek() == '<' || peek() == '>') fail("join two comparisons with &&");
      if (name != "==" && name != "!=") return operation(name, {std::move(left), std::move(right)});
      // Equality is not monotone, as interval arithmetic needs, but its two halves are.
      Node equal = choice(operation("<=", {left, right}), operation(">=", {left, right}), literal("0"));
      if (size_of(equal) > 4 * Formula::max_length) fail("it nests too many equalities");
      return name == "==" ? equal : negation_of(std::move(equal));
    }
    return left;
  }

  Node chain(std::string_view operators, Node (Parser::*operand)()) {
    Node node = (this->*operand)();
    while (operators.find(static_cast<char>(peek())) != std::string_view::npos) {
      node = operation(text_.substr(at_++, 1), single(std::move(node)));
      node.operands.push_back((this->*operand)());
    }
    return node;
  }

  static std::vector<Node> single(Node node) {
    std::vector<Node> nodes;
    nodes.push_back(std::move(node));
    return nodes;
  }

  Node sum() { return chain("+-", &Parser::product); }
  Node product() { return chain("*/", &Parser::prefixed); }

  Node prefixed() {
    if (take("-")) return operation("neg", single(nested(&Parser::prefixed)));
    if (take("+")) return nested(&Parser::prefixed);
    if (take("!")) return negation_of(nested(&Parser::prefixed));
    Node base = primary();
    if (take("^") || take("**")) return operation("^", {std::move(base), nested(&Parser::prefixed)});
    return base;
  }

  Node primary() {
    if (take("(")) {
      Node node = nested(&Parser::conditional);
      expect(")");
      return node;
    }
    if (std::isdigit(peek()) != 0 || peek() == '.') return number();
    if (std::isalpha(peek()) == 0) fail("expected a number, a name or '('");
    const size_t start = at_;
    while (at_ < text_.size() && (std::isalnum(static_cast<unsigned char>(text_[at_])) != 0 || text_[at_] == '_'))
      ++at_;
    const std::string_view name = text_.substr(start, at_ - start);
    if (take("(")) return call(name, start);
    if (name == "x" || name == "y" || name == "z") return {.role = Node::Role::argument, .argument = name[0] - 'x'};
    if (name == "pi" || name == "e" || name == "inf" || name == "nan") return literal(std::string(name));
    at_ = start;
    fail(unknown_name("name", name, {"x", "y", "z", "pi", "e", "inf", "nan"}));
  }

  Node number() {
    const std::string rest(text_.substr(at_));
    char* end = nullptr;
    Real value;
    mpfr_strtofr(value, rest.c_str(), &end, 0, MPFR_RNDN);
    const size_t length = end - rest.c_str();
    if (length == 0) fail("expected a number");
    at_ += length;
    return literal(rest.substr(0, length));
  }

  Node call(std::string_view name, size_t start) {
    const auto own = operations().find(name);
    const Definition* function = own != operations().end() ? &own->second : nullptr;
    if (function == nullptr && vocabulary_.find) function = vocabulary_.find(name);
    if (function == nullptr) {
      at_ = start;
      fail(unknown_name("function", name, vocabulary_.names));
    }
    Node node{.role = Node::Role::call, .hazard = hazard_of(name), .name = std::string(name), .function = function};
    do {
      node.operands.push_back(nested(&Parser::conditional));
    } while (take(","));
    if (static_cast<int>(node.operands.size()) != function->arity) {
      fail(fmt::format("{} takes {} argument{}", name, function->arity, function->arity == 1 ? "" : "s"));
    }
    expect(")");
    return node;
  }

  std::string_view text_;
  const Vocabulary& vocabulary_;
  size_t at_ = 0;
  int depth_ = 0;
};

int arity_of(const Node& node) {
  int arity = node.role == Node::Role::argument ? node.argument + 1 : 0;
  for (const Node& operand : node.operands) arity = std::max(arity, arity_of(operand));
  return arity;
}

}  // namespace

Formula::Formula(std::string_view text, const Vocabulary& vocabulary)
    : root_(std::make_shared<const Node>(Parser(text, vocabulary).whole())) {}

int Formula::arity() const { return arity_of(*root_); }

}  // namespace ulpscope
