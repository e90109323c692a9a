#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

struct Definition;

// The functions that a formula may call, beside its operators.
struct Vocabulary {
  std::function<const Definition*(std::string_view)> find;
  std::vector<std::string> names;
};

// A closed interval of doubles.
struct Interval {
  double low = 0;
  double high = 0;
};

// An expression of x, y and z in exact real arithmetic: numbers, pi, e, inf, + - * / ^, comparisons, && || !, c ? a :
// b, abs floor ceil min max sqrt, and the vocabulary's functions. A condition is 1 or 0.
class Formula {
 public:
  static constexpr size_t max_length = 4096;
  static constexpr int max_depth = 64;

  // Throws UsageError, naming the column.
  explicit Formula(std::string_view text, const Vocabulary& vocabulary = {});

  // How many arguments it needs: 0 for a constant, 2 if y is the last that it uses.
  [[nodiscard]] int arity() const;

  // Holds the formula's value for all arguments in these intervals; (-inf, inf) where nothing better is known.
  [[nodiscard]] Interval enclose(std::span<const Interval> args) const;

  struct Node;
  [[nodiscard]] const Node& root() const { return *root_; }

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace ulpscope
