#include "harness/inputs/inputs.hpp"

#include <algorithm>
#include <bit>

#include "reference/formats.hpp"

namespace ulpscope {

Inputs::Inputs(Grid plot_grid, u64 seed, u64 first_index)
    : grid(std::move(plot_grid)), salt_(Random(seed).next()), begin_(first_index), end_(first_index) {}

void Inputs::add_box(Box box) {
  if (box.count == 0) return;
  box.index = end_;
  end_ += box.count;
  boxes.push_back(box);
}

void Inputs::add_listed(std::vector<Args> list, int repeats) {
  std::vector<std::pair<int, u32>> order;
  order.reserve(list.size());
  for (u32 i = 0; i < list.size(); ++i) order.emplace_back(grid.bin_of(list[i]), i);
  // Positive bins first, so that of two mirrored worst cases the positive one is reported.
  std::ranges::sort(order, {}, [](const auto& entry) { return std::pair(-entry.first, entry.second); });
  for (size_t i = 0; i < order.size();) {
    Box box{.listed = true, .begin = list_.size(), .bin = order[i].first};
    for (; i < order.size() && order[i].first == box.bin; ++i)
      list_.insert(list_.end(), repeats, list[order[i].second]);
    box.count = list_.size() - box.begin;
    add_box(box);
  }
}

Bits least_bits(const Format& format, const Extent& extent) {
  return std::min(from_order(format, extent.low), from_order(format, extent.high));
}

int Inputs::bin_of(const Region& region) const {
  Args corner{};
  for (int a = 0; a < arity(); ++a) corner[a] = first_bits(region, a);
  return grid.bin_of(corner);
}

long double Inputs::size_of(const Region& region) const {
  long double size = 1;
  for (int a = 0; a < arity(); ++a) size *= static_cast<long double>(region[a].size());
  return size;
}

// Every argument but the first is cut into blocks of a power of two, so that its digit is a field of j.
void Inputs::add_blocks(const Region& region, Box box, int argument) {
  const int shift = std::countr_zero(box.count);
  Bits first = first_bits(region, argument);
  auto left = static_cast<u64>(region[argument].size());
  if (argument == 0) {
    box.axes[0] = {first, 1, 0, ~0ULL, shift};
    box.count *= left;
    return add_box(box);
  }
  while (left != 0) {
    const u64 block = std::bit_floor(left);
    Box part = box;
    part.axes[argument] = {first, 1, 0, block - 1, shift};
    part.count *= block;
    add_blocks(region, part, argument - 1);
    first += block;
    left -= block;
  }
}

void Inputs::add_whole(const Region& region) {
  if (size_of(region) > 0) add_blocks(region, {.count = 1, .bin = bin_of(region)}, arity() - 1);
}

void Inputs::add_sampled(const Region& region, u64 count, int swept) {
  if (count == 0) return;
  if (size_of(region) <= static_cast<long double>(count)) return add_whole(region);
  Box box{.count = count, .bin = bin_of(region)};
  for (int a = 0; a < arity(); ++a) box.axes[a] = {first_bits(region, a), 0, region[a].size()};
  const Bits stride = region[swept].size() / count;
  if (stride == 0) return add_box(box);
  // Shares of two lengths cover the extent exactly.
  const Bits first = box.axes[swept].first;
  box.count = static_cast<u64>(region[swept].size() % count);
  box.axes[swept] = {first, stride + 1, stride + 1, ~0ULL};
  add_box(box);
  box.axes[swept] = {first + box.count * (stride + 1), stride, stride, ~0ULL};
  box.count = count - box.count;
  add_box(box);
}

Args Inputs::at(const Box& box, u64 n) const {
  if (box.listed) return list_[box.begin + n];
  Args args{};
  for (int a = 0; a < arity(); ++a) args[a] = axis_value(box.axes[a], box.begin + n, stream(box.index + n), a);
  return args;
}

size_t Inputs::box_of(u64 index) const {
  return std::ranges::upper_bound(boxes, index, {}, &Box::index) - boxes.begin() - 1;
}

}  // namespace ulpscope
