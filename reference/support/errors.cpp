#include "reference/support/errors.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ulpscope {
namespace {

// Edits between two words, with a swap of neighbours counted as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& known) {
  name = name.substr(0, 80);
  const auto distance = [&](const std::string& other) { return edit_distance(name, other); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  std::string message = fmt::format("unknown {} '{}'", what, name);
  if (nearest != known.end() && distance(*nearest) <= 1 + name.size() / 3) {
    return fmt::format("{}; did you mean '{}'?", message, *nearest);
  }
  if (!known.empty() && known.size() <= 24) return fmt::format("{}; choose from {}", message, fmt::join(known, ", "));
  return message;
}

}  // namespace ulpscope
