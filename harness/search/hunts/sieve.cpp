// Over a few million neighbouring doubles, every value that a subject computes is very nearly linear in the argument,
// so each of its rounding errors is a sawtooth. If they are all near their peaks at a, b and c, they often are at
// a + b - c too, where the errors then add up in the same way. Combining the worst inputs so, round after round, finds
// about the worst of those millions in some ten thousand tries.

#include <algorithm>
#include <cstdint>

#include "harness/search/hunts/hunt.hpp"
#include "harness/search/hunts/quadratic.hpp"

namespace ulpscope {
namespace {

// In multiples of the pool.
constexpr size_t first_round = 3;
constexpr size_t later_round = 6;

// A sieve ends once it has admitted too few for some time: `rent` a round, short by a share of its pool.
constexpr double rent = 2;
constexpr double patience = 0.04;
constexpr double patience_over_bar = 0.5;

template <int arity>
class Sieve final : public Hunt {
 public:
  Sieve(const Task& task, size_t pool, const FittedScreen& screen)
      : task_(task),
        room_(pool),
        signature_(screen.overload().signature),
        random_(task.seed),
        exact_(Quadratic<arity>::fit(screen, task.bounds)) {
    for (int a = 0; a < arity; ++a) {
      least_[a] = least_bits(signature_.args[a], task.bounds[a]);
      sizes_[a] = static_cast<u64>(task.bounds[a].size());
    }
  }

  std::span<const u64> reply(std::span<const u64> results) override {
    credit_ = std::min(credit_ + static_cast<double>(admit(results)) - rent, 0.0);
    if (!exact_ || task_.quota < later_round * room_) return {};
    const size_t count = results.empty() ? scatter() : is_spent() ? 0 : combine();
    task_.quota -= count;
    return {args_.data(), count * arity};
  }

  [[nodiscard]] std::optional<Sample> worst() const override {
    if (pool_.empty()) return {};
    Sample sample{.got = {pool_[0].got}};
    std::ranges::copy(pool_[0].args, sample.args.begin());
    return sample;
  }

 private:
  using Words = std::array<u64, arity>;

  struct Point {
    Words args;
    u64 got;
    double error;  // positive on the side that is sought
  };

  [[nodiscard]] bool is_spent() const {
    return -credit_ > static_cast<double>(room_) * (pool_[0].error > task_.bar ? patience_over_bar : patience);
  }

  // Fills args_ at random, and returns how many.
  size_t scatter() {
    args_.resize(later_round * room_ * arity);
    const size_t count = first_round * room_;
    for (int a = 0; a < arity; ++a) {
      const u64 least = least_bits(signature_.args[a], task_.start[a]);
      for (size_t i = 0; i < count; ++i) args_[i * arity + a] = least + random_.below(task_.start[a].size());
    }
    return count;
  }

  // Fills args_ with sums that should be worse than some of the pool, and returns how many.
  size_t combine() {
    const size_t size = pool_.size();
    const size_t round = later_round * room_;
    const double bar = pool_.back().error;
    Random random(random_.next());
    size_t count = 0;
    for (size_t tries = 0; count < round && tries < 6 * round; ++tries) {
      const u64 dice = random.next();
      const auto die = [dice](int number) { return dice >> 12 * number & 4095; };
      // A product of two dice favours the worst inputs.
      const Point& a = pool_[die(0) * die(1) * size >> 24];
      const Point& b = pool_[die(2) * die(3) * size >> 24];
      const Point& c = pool_[die(4) * size >> 12];
      // No branches, since they could not be predicted.
      bool wanted = (a.error + b.error - c.error > bar) & (&c != &a) & (&c != &b);
      u64 hash = 0;
      for (int n = 0; n < arity; ++n) {
        const u64 sum = a.args[n] + b.args[n] - c.args[n];
        args_[count * arity + n] = sum;
        wanted &= sum - least_[n] < sizes_[n];
        hash = (hash + sum) * irrational(n);
      }
      std::uint16_t& slot = tried_[hash >> 52];
      const auto tag = static_cast<std::uint16_t>(hash >> 36);
      wanted &= slot != tag;
      slot = wanted ? tag : slot;
      count += wanted ? 1 : 0;
    }
    return count;
  }

  // Returns how many of args_ entered the pool.
  size_t admit(std::span<const u64> results) {
    const double side = task_.too_high ? 1 : -1;
    size_t entered = 0;
    for (size_t i = 0; i < results.size(); ++i) {
      Point point{{}, results[i], side * exact_->error_of(&args_[i * arity], results[i])};
      if (pool_.size() == room_ && point.error <= pool_.back().error) continue;
      std::copy_n(&args_[i * arity], arity, point.args.begin());
      const auto place = std::ranges::lower_bound(pool_, point.error, std::greater(), &Point::error);
      // An input that is already in the pool has this very error.
      if (place != pool_.end() && place->error == point.error) continue;
      pool_.insert(place, point);
      if (pool_.size() > room_) pool_.pop_back();
      ++entered;
    }
    return entered;
  }

  Task task_;
  size_t room_;  // in the pool
  const Signature& signature_;
  Random random_;
  std::optional<Quadratic<arity>> exact_;
  Words least_{};
  Words sizes_{};
  std::vector<Point> pool_;  // the worst first
  std::vector<u64> args_;
  std::array<std::uint16_t, 4096> tried_{};  // by hash, and forgetful
  double credit_ = 0;
};

}  // namespace

std::unique_ptr<Hunt> start_sieve(const Hunt::Task& task, size_t pool, const FittedScreen& screen) {
  switch (screen.overload().signature.arity) {
    case 1: return std::make_unique<Sieve<1>>(task, pool, screen);
    case 2: return std::make_unique<Sieve<2>>(task, pool, screen);
    default: return std::make_unique<Sieve<screened_arity>>(task, pool, screen);
  }
}

}  // namespace ulpscope
