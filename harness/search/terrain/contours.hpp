#pragma once

#include <optional>

#include "harness/screen/fitted_screen.hpp"
#include "harness/search/site.hpp"

namespace ulpscope {

// The bits of the correctly rounded result, unless the screen is in doubt. An infinite value gives NaN.
std::optional<u64> rounded_result(const FittedScreen& screen, const Args& args);

// Where the exact function takes a given size, by bisection on the screen. Without a screen it finds nothing.
class Contours {
 public:
  Contours(const Signature& signature, const FittedScreen* screen) : signature_(signature), screen_(screen) {}

  // The magnitude bits of the rounded result, unless it is a NaN or in doubt.
  [[nodiscard]] std::optional<u64> size_at(const Place& place) const;

  // Whether the results at two places are one step apart, or either is in doubt.
  [[nodiscard]] bool is_doubtful_between(const Place& one, const Place& other) const;

  // About the nearest value of one argument at which the result is just under this size.
  [[nodiscard]] std::optional<Bits> reach(Place from, int argument, u64 size) const;

  // The nearby values of one argument whose results are within 2^-depth under the next power of two. An ulp is
  // smallest there beside the result, so that any relative error counts the most.
  [[nodiscard]] Extent under_power_of_two(Place from, int argument, int depth) const;

  // The nearby value of one argument whose result is 2^doublings times that at `like`.
  [[nodiscard]] std::optional<Bits> echo(const Place& from, int argument, const Place& like, int doublings) const;

  // log2 of how far one argument can go before the result strays from a straight line by a few ulp.
  [[nodiscard]] int straight_width(const Place& from, int argument) const;

 private:
  [[nodiscard]] std::optional<u64> magnitude_at(const Place& place) const;

  const Signature& signature_;
  const FittedScreen* screen_;
};

}  // namespace ulpscope
