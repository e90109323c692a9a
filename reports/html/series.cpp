#include "reports/html/series.hpp"

#include <algorithm>

namespace ulpscope::html {

const std::vector<double>& error_levels() {
  static const std::vector<double> levels = [] {
    std::vector<double> all{0};
    double binade = 1;
    while (all.size() < code_of_zero - 1) {
      if (all.back() >= 2 * binade) binade *= 2;
      // Fine where limits lie, and coarse where only the order of magnitude matters.
      all.push_back(all.back() + binade / (binade < 4 ? 256 : binade < 1024 ? 64 : 8));
    }
    return all;
  }();
  return levels;
}

int code_at_least(double error) {
  const std::vector<double>& levels = error_levels();
  if (error < 0) return code_of_zero - static_cast<int>(std::ranges::upper_bound(levels, -error) - levels.begin() - 1);
  return code_of_zero + static_cast<int>(std::ranges::lower_bound(levels, error) - levels.begin());
}

int code_at_most(double error) { return 2 * code_of_zero - code_at_least(-error); }

std::string pack(const std::vector<int>& codes) {
  std::string text;
  int previous = -1;
  for (const int code : codes) {
    if (code != previous) {
      text += {static_cast<char>('?' + code / 64), static_cast<char>('?' + code % 64)};
    } else if (text.back() < ';') {
      ++text.back();
    } else {
      text += '#';
    }
    previous = code;
  }
  return text;
}

}  // namespace ulpscope::html
