#include "reports/json/bins.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr unsigned continued = 32;
constexpr char set_faults = '!';
constexpr char repeat = '*';

// Levels count 256ths up to 1, and then the top 16 bits of a float.
constexpr int level_of_one = 256;
constexpr int level_offset = 0x3F80 - level_of_one;
constexpr int level_of_infinity = 0x7F80 - level_offset;

int level_above(float value) {
  if (std::isnan(value)) return level_of_infinity;
  if (std::fabs(value) <= 1) return static_cast<int>(std::ceil(value * level_of_one));
  const auto bits = std::bit_cast<std::uint32_t>(std::fabs(value));
  const int size = static_cast<int>((bits + (value > 0 ? 0xFFFF : 0)) >> 16) - level_offset;
  return value > 0 ? size : -size;
}

[[noreturn]] void damaged() { throw UsageError("the packed bins are damaged"); }

float value_of(int level) {
  const int size = std::abs(level);
  if (size > level_of_infinity) damaged();
  if (size <= level_of_one) return static_cast<float>(level) / level_of_one;
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(size + level_offset) << 16);
  return level < 0 ? -value : value;
}

void put(std::string& text, unsigned number) {
  for (; number >= continued; number /= continued) text += digits[continued + number % continued];
  text += digits[number];
}

void move_to(std::string& text, int& level, int next) {
  put(text, static_cast<unsigned>(2 * std::abs(next - level)) + (next < level ? 1 : 0));
  level = next;
}

unsigned take(std::string_view& text) {
  unsigned number = 0;
  for (int shift = 0; shift < 20 && !text.empty(); shift += 5) {
    const size_t digit = digits.find(text.front());
    if (digit == std::string_view::npos) break;
    text.remove_prefix(1);
    number |= static_cast<unsigned>(digit % continued) << shift;
    if (digit < continued) return number;
  }
  damaged();
}

float take_move(std::string_view& text, int& level) {
  const auto number = static_cast<int>(take(text));
  level += number % 2 == 0 ? number / 2 : -(number / 2);
  return value_of(level);
}

bool take_mark(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(1);
  return found;
}

}  // namespace

std::string pack_bins(const std::vector<PlotBin>& bins) {
  std::string text;
  int low = 0;
  int high = 0;
  Kinds faults = 0;
  for (auto bin = bins.begin(); bin != bins.end();) {
    if (bin->faults != faults) put(text += set_faults, faults = bin->faults);
    move_to(text, low, -level_above(-bin->low));
    move_to(text, high, level_above(bin->high));
    const auto next = std::find_if(bin + 1, bins.end(), [&](const PlotBin& other) { return other != *bin; });
    if (next - bin > 1) put(text += repeat, static_cast<unsigned>(next - bin - 1));
    bin = next;
  }
  return text;
}

std::vector<PlotBin> unpack_bins(std::string_view text) {
  std::vector<PlotBin> bins;
  int low = 0;
  int high = 0;
  PlotBin bin;
  while (!text.empty()) {
    if (take_mark(text, set_faults)) bin.faults = take(text);
    bin.low = take_move(text, low);
    bin.high = take_move(text, high);
    const size_t count = 1 + (take_mark(text, repeat) ? take(text) : 0);
    if (bins.size() + count > max_plot_bins) damaged();
    bins.insert(bins.end(), count, bin);
  }
  return bins;
}

}  // namespace ulpscope
