#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "harness/inputs/grid.hpp"
#include "harness/judge/span.hpp"

namespace ulpscope {

// Values of each argument, each extent of one sign.
using Region = std::array<Extent, max_arity>;

// The least bit pattern in an extent of one sign.
Bits least_bits(const Format& format, const Extent& extent);

// A run of consecutive indices whose inputs follow from a few numbers, or stand in a list.
struct Box {
  std::array<Axis<Bits>, max_arity> axes{};
  bool listed = false;
  u64 begin = 0;  // the first input's j, or its place in the list
  u64 index = 0;
  u64 count = 0;
  int bin = -1;
  std::array<double, 4> floors{};  // see Span
  std::array<std::array<u64, 2>, 4> windows{};
};

// An ordered set of inputs. Input i depends on i and the seed alone.
class Inputs {
 public:
  Inputs(Grid grid, u64 seed, u64 first_index = 0);

  // Each input `repeats` times running, to try it at several positions of a batch.
  void add_listed(std::vector<Args> list, int repeats = 1);
  void add_whole(const Region& region);
  // Spread evenly over the `swept` argument, with a random step within each share, and at random over the others.
  void add_sampled(const Region& region, u64 count, int swept = 0);
  void add_box(Box box);

  [[nodiscard]] Args at(const Box& box, u64 n) const;
  [[nodiscard]] Args at(u64 index) const { return at(boxes[box_of(index)], index - boxes[box_of(index)].index); }
  [[nodiscard]] size_t box_of(u64 index) const;
  [[nodiscard]] u64 begin() const { return begin_; }
  [[nodiscard]] u64 end() const { return end_; }
  [[nodiscard]] int arity() const { return static_cast<int>(grid.scales.size()); }
  [[nodiscard]] u64 stream(u64 index) const { return salt_ + index; }
  [[nodiscard]] long double size_of(const Region& region) const;
  [[nodiscard]] Bits first_bits(const Region& region, int argument) const {
    return least_bits(grid.scales[argument].format, region[argument]);
  }

  Grid grid;
  std::vector<Box> boxes;

 private:
  [[nodiscard]] int bin_of(const Region& region) const;
  void add_blocks(const Region& region, Box box, int argument);

  std::vector<Args> list_;
  u64 salt_;
  u64 begin_;
  u64 end_;
};

inline u64 scramble(u64 x) {
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93ULL;
  return x ^ x >> 32;
}

// Seeded random numbers that are the same on every platform.
class Random {
 public:
  explicit Random(u64 seed) : state_(scramble(seed ^ 0x2545f4914f6cdd1dULL)) {}
  u64 next() { return scramble(state_ += 0x9e3779b97f4a7c15ULL); }
  u64 below(u64 limit) { return high_product(next(), limit); }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  Bits within(const Extent& extent) { return extent.low + (Bits{next()} << 64 | next()) % extent.size(); }

 private:
  u64 state_;
};

}  // namespace ulpscope
