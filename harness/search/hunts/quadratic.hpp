#pragma once

#include <optional>

#include "harness/search/terrain/contours.hpp"

namespace ulpscope {

// The exact result as a quadratic in the arguments' bits, which gives errors in a small region for a few operations
// each. They only steer a search, so it does no harm that they are wrong across a power of two.
template <int arity>
class Quadratic {
 public:
  // Through the screen's values within these bounds, unless one of them is in doubt.
  static std::optional<Quadratic> fit(const FittedScreen& screen, const Region& bounds) {
    Quadratic fitted;
    std::array<u64, arity>& centre = fitted.centre_;
    std::array<u64, arity> reach{};
    for (int a = 0; a < arity; ++a) {
      const auto size = static_cast<u64>(bounds[a].size());
      centre[a] = least_bits(screen.overload().signature.args[a], bounds[a]) + size / 2;
      reach[a] = size / 3;
      if (reach[a] == 0) return {};
    }
    bool known = true;
    const auto value_at = [&](int a, int a_side, int b = 0, int b_side = 0) {
      Args args{};
      for (int n = 0; n < arity; ++n) args[n] = centre[n] + reach[n] * ((n == a) * a_side + (n == b) * b_side);
      const Format& format = screen.overload().signature.results[0];
      const u64 rounded = rounded_result(screen, args).value_or(format.quiet_nan<u64>());
      Score rest;
      known = known && !format.is_nan(rounded) && screen.assess(args, {rounded}, rest) && rest.low == rest.high;
      if (a_side == 0) {
        fitted.origin_ = rounded;
        fitted.sign_ = format.is_negative(rounded) ? -1 : 1;
      }
      return fitted.offset_of(rounded) - fitted.sign_ * rest.high;
    };
    fitted.value_ = value_at(0, 0);
    std::array<double, arity> ahead{};
    for (int a = 0; a < arity; ++a) {
      const auto length = static_cast<double>(reach[a]);
      ahead[a] = value_at(a, 1);
      const double behind = value_at(a, -1);
      fitted.slopes_[a] = (ahead[a] - behind) / (2 * length);
      fitted.bends_[a][a] = (ahead[a] + behind - 2 * fitted.value_) / (2 * length * length);
      for (int b = 0; b < a; ++b) {
        fitted.bends_[a][b] =
            (value_at(a, 1, b, 1) - ahead[a] - ahead[b] + fitted.value_) / (length * static_cast<double>(reach[b]));
      }
    }
    return known ? std::optional(fitted) : std::nullopt;
  }

  // The rounded result in the middle.
  [[nodiscard]] u64 origin() const { return origin_; }

  // In ulp, and positive if the result is too high.
  [[nodiscard]] double error_of(const u64* args, u64 got) const {
    std::array<double, arity> distances{};
    double exact = value_;
    for (int a = 0; a < arity; ++a) {
      distances[a] = static_cast<double>(static_cast<i64>(args[a] - centre_[a]));
      double slope = slopes_[a];
      for (int b = 0; b <= a; ++b) slope += bends_[a][b] * distances[b];
      exact += slope * distances[a];
    }
    return sign_ * (offset_of(got) - exact);
  }

 private:
  [[nodiscard]] double offset_of(u64 result) const { return static_cast<double>(static_cast<i64>(result - origin_)); }

  std::array<u64, arity> centre_{};
  u64 origin_ = 0;
  double sign_ = 1;
  double value_ = 0;
  std::array<double, arity> slopes_{};
  std::array<std::array<double, arity>, arity> bends_{};
};

}  // namespace ulpscope
