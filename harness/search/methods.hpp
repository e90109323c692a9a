#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace ulpscope {

// A way to try a site.
struct Method {
  enum Kind { sample, sieve, scan };

  Kind kind = sample;
  size_t pool = 0;    // of a sieve
  double inputs = 0;  // that one hunt took in its last generation
  size_t hunts = 0;   // in that generation
};

// A larger pool is slower, and is needed where many rounding errors add up.
inline constexpr std::array sieves = {Method{Method::sieve, 40, 4096}, Method{Method::sieve, 80, 16384}};

// Shares generations between methods, by what each has lately yielded for its cost.
class Methods {
 public:
  Methods(int arity, bool on_host);

  // Hunts need a generation of some size for each line.
  [[nodiscard]] bool can_afford(double inputs_per_line) const;
  // Of one hunt. This and the sizes of generations are in sampled inputs.
  [[nodiscard]] double cost_of(const Method& method) const;
  [[nodiscard]] size_t hunts_in_generation(const Method& method, double inputs) const;

  Method& next();
  // For the last one.
  void charge(double cost, double yield);

 private:
  struct Account {
    Method method;
    double yield = 0;  // these two are fading sums
    double cost = 0;
    double credit = 0;
  };

  std::vector<Account> accounts_;  // sampling's is the first
  bool on_host_;
  size_t last_ = 0;
};

}  // namespace ulpscope
