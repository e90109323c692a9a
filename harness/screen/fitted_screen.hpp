#pragma once

#include <functional>
#include <string>

#include "functions/overload.hpp"
#include "reference/screen/table.hpp"

namespace ulpscope {

// An overload's screen with its tables, from the cache or newly fitted.
class FittedScreen {
 public:
  // `wanted` are the binades of the first real argument that will be met.
  FittedScreen(const Overload& overload, const Oracle& oracle, Binades wanted);
  FittedScreen(const FittedScreen&) = delete;
  FittedScreen& operator=(const FittedScreen&) = delete;

  [[nodiscard]] bool is_wide() const { return wide_; }
  [[nodiscard]] const Overload& overload() const { return overload_; }
  [[nodiscard]] Rounding rounding() const { return oracle_.rounding; }

  // A Screen<true> or Screen<false> for the host.
  [[nodiscard]] const void* on_host() const { return on_host_.data(); }
  // The bytes of one whose tables are wherever `place` puts them.
  [[nodiscard]] std::string placed(const std::function<const void*(std::string_view)>& place) const;
  // The bytes of its Kernels, or none if the recipe has no use for them.
  [[nodiscard]] std::string_view kernels() const;

  // Whether some whole binade could not be fitted, so that MPFR must judge a good share of the inputs.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }

  // About what share of the inputs near this one MPFR must judge.
  [[nodiscard]] double doubt_at(const Args& args) const;

  // Returns false if only MPFR can score this result.
  bool assess(const Args& args, const Outputs& got, Score& score) const;

 private:
  template <bool wide>
  void fit(const Function& function, const Binades& wanted);
  template <bool wide>
  [[nodiscard]] std::string screen_bytes(const std::function<const void*(std::string_view)>& place) const;

  Overload overload_;
  Oracle oracle_;
  bool wide_;
  bool has_gaps_ = false;
  std::vector<std::string> tables_;
  std::string on_host_;
};

// The binades that values from `low` to `high`, of one sign, fall in.
void add_binades(Binades& binades, double low, double high);

}  // namespace ulpscope
