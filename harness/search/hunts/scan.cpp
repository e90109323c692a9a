// A result is a whole number of ulp, so the exact value alone fixes the fraction of its error. Where only errors from
// 1.920 to 1.923 are of interest, that rules out all but three inputs in a thousand, for an addition each.

#include <algorithm>

#include "harness/search/hunts/hunt.hpp"
#include "harness/search/hunts/quadratic.hpp"

namespace ulpscope {
namespace {

constexpr u32 straight_run = 256;
constexpr u32 vector_run = 32;

// In units of 2^-32.
u32 fraction_of(double value) { return static_cast<u32>(static_cast<u64>((value - std::floor(value)) * 0x1p32)); }

class Scan final : public Hunt {
 public:
  Scan(const Task& task, const FittedScreen& screen)
      : exact_(Quadratic<1>::fit(screen, task.bounds)),
        side_(task.too_high ? 1 : -1),
        bar_(task.bar),
        window_(fraction_of(std::clamp(2 * (task.record - task.bar), 0x1p-16, 0.25))),
        quota_(task.quota),
        next_(least_bits(screen.overload().signature.args[0], task.bounds[0])),
        end_(next_ + static_cast<u64>(task.bounds[0].size())) {}

  std::span<const u64> reply(std::span<const u64> results) override {
    for (size_t i = 0; i < results.size(); ++i) {
      const double error = side_ * exact_->error_of(&args_[i], results[i]);
      if (worst_ && error <= error_) continue;
      error_ = error;
      worst_ = Sample{{args_[i]}, {results[i]}};
    }
    args_.clear();
    const u64 room = std::min<u64>(quota_, longest_reply);
    for (; exact_ && next_ + straight_run <= end_ && args_.size() + straight_run <= room; next_ += straight_run) pick();
    quota_ -= args_.size();
    return args_;
  }

  [[nodiscard]] std::optional<Sample> worst() const override { return worst_; }

 private:
  // Of the error over the bar, give or take whole ulp.
  [[nodiscard]] double excess_at(u64 bits) const { return side_ * exact_->error_of(&bits, exact_->origin()) - bar_; }

  void pick() {
    const double first = excess_at(next_);
    const u32 step = fraction_of((excess_at(next_ + straight_run) - first) / straight_run);
    const u32 window = window_;
    u32 excess = fraction_of(first);
    for (u32 n = 0; n < straight_run; n += vector_run, excess += vector_run * step) {
      u32 hits = 0;
      for (u32 i = 0, here = excess; i < vector_run; ++i, here += step) hits += here < window ? 1 : 0;
      for (u32 i = 0; hits != 0; ++i) {
        if (excess + i * step >= window) continue;
        args_.push_back(next_ + n + i);
        --hits;
      }
    }
  }

  std::optional<Quadratic<1>> exact_;
  double side_;
  double bar_;
  u32 window_;
  u64 quota_;
  u64 next_;
  u64 end_;
  std::vector<u64> args_;
  std::optional<Sample> worst_;
  double error_ = 0;
};

}  // namespace

std::unique_ptr<Hunt> start_scan(const Hunt::Task& task, const FittedScreen& screen) {
  return std::make_unique<Scan>(task, screen);
}

}  // namespace ulpscope
