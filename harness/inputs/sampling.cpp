#include "harness/inputs/sampling.hpp"

#include <algorithm>
#include <numeric>

#include "functions/screen/recurrence.hpp"
#include "reference/formats.hpp"

namespace ulpscope {
namespace {

constexpr int paired_regions = 1024;

struct Share {
  Region region;
  double weight;
};

// The non-empty bins and the NaNs, in the order of their bit patterns.
std::vector<Extent> extents_of(const Scale& scale) {
  std::vector<Extent> extents = scale.nans();
  std::ranges::copy_if(scale.bins, std::back_inserter(extents), [](const Extent& bin) { return !bin.empty(); });
  std::ranges::sort(extents, {}, [&](const Extent& extent) { return from_order(scale.format, extent.low); });
  return extents;
}

// Every combination of the first `arguments` arguments' extents.
std::vector<Region> crossed(const Grid& grid, size_t arguments) {
  std::vector<Region> regions(1);
  for (size_t a = 0; a < arguments; ++a) {
    const std::vector<Extent> extents = extents_of(grid.scales[a]);
    std::vector<Region> longer;
    for (Region region : regions) {
      for (const Extent& extent : extents) {
        region[a] = extent;
        longer.push_back(region);
      }
    }
    regions = std::move(longer);
  }
  return regions;
}

// Less goes to NaNs and to arguments outside the domain, where there is little to get wrong.
double weight_of(const Region& region, const Grid& grid, const Extent& domain) {
  double weight = (region[0] & domain).empty() ? 1.0 / 16 : 1;
  for (size_t a = 0; a < grid.scales.size(); ++a) {
    if (grid.scales[a].format.is_nan(from_order(grid.scales[a].format, region[a].low))) weight = 1.0 / 16;
  }
  return weight;
}

// A region smaller than its share is taken whole, and the others divide what that leaves.
void distribute(Inputs& inputs, const std::vector<Share>& shares, u64 count, int swept) {
  std::vector<size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> sizes;
  double weight = 0;
  for (const Share& share : shares) {
    sizes.push_back(static_cast<double>(inputs.size_of(share.region)));
    weight += share.weight;
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return sizes[i] / shares[i].weight; });
  std::vector<u64> counts(shares.size());
  double owed = 0;  // the fractions left over so far
  for (const size_t i : order) {
    const double due = std::max(static_cast<double>(count) - owed, 0.0) * shares[i].weight / weight + owed;
    counts[i] = std::min(count, static_cast<u64>(std::min({i == order.back() ? 0x1p63 : due, sizes[i], 0x1p63})));
    owed = std::clamp(due - static_cast<double>(counts[i]), 0.0, 1.0);
    count -= counts[i];
    weight -= shares[i].weight;
  }
  for (size_t i = 0; i < shares.size(); ++i) inputs.add_sampled(shares[i].region, counts[i], swept);
}

std::vector<Share> one_for_each_order(const std::vector<Share>& shares) {
  std::vector<Share> parts;
  for (const Share& share : shares) {
    const Extent orders = share.region[0];
    for (Bits order = orders.low; order <= orders.high; ++order)
      parts.push_back({{Extent{order, order}, share.region[1]}, share.weight / static_cast<double>(orders.size())});
  }
  return parts;
}

Extent binade(const Scale& scale, int exponent, bool negative) {
  const double low = std::ldexp(1.0, std::clamp(exponent, -1074, 1023));
  return negative ? extent_between(scale.format, -2 * low, -low) : extent_between(scale.format, low, 2 * low);
}

// Near 0 as often as not, and now and then at either end of the format.
int random_exponent(const Format& format, Random& random) {
  if (!format.is_real()) return random.between(0, format.width - 2);
  const int least = std::max(format.emin - format.precision + 1, -1074);
  const int most = std::min(format.emax(), 1023);
  switch (random.below(8)) {
    case 0: return random.between(least, least + 2 * format.precision);
    case 1: return random.between(most - 2, most);
    case 2:
    case 3: return random.between(least, most);
    default: return random.between(std::max(least, -8), std::min(most, 8));
  }
}

// x anywhere, or close to 1, and y such that the result is within the format's range.
void pair_for_power(const Grid& grid, const Format& result, Random& random, Region& region) {
  const Scale& base = grid.scales[0];
  const bool negative = random.below(8) == 0;
  int exponent = random_exponent(base.format, random);
  region[0] = binade(base, exponent, negative);
  int log_exponent = std::ilogb(std::abs(exponent + 0.5));
  if (base.format.is_real() && random.below(3) == 0) {
    log_exponent = -random.between(2, random.below(2) == 0 ? 6 : base.format.precision - 1);
    const double distance = std::ldexp(random.below(2) == 0 ? 1 : -0.5, log_exponent);
    const auto [low, high] = std::minmax({1 + distance, 1 + 2 * distance});
    region[0] = negative ? extent_between(base.format, -high, -low) : extent_between(base.format, low, high);
  }
  const int reach = std::ilogb(result.is_real() ? result.emax() + 1 : result.width) - log_exponent;
  region[1] = binade(grid.scales[1], reach - static_cast<int>(random.below(random.below(2) == 0 ? 3 : 12)),
                     random.below(2) == 0);
}

// A negative base has a real power only at whole exponents, which random numbers never hit.
void add_whole_powers(Inputs& inputs, Random& random, u64 count) {
  const Scale& power = inputs.grid.scales[1];
  const int exponent = random.between(0, std::min(6, power.format.precision - 1));
  const Region region = {binade(inputs.grid.scales[0], random.between(-3, 2), random.below(4) != 0),
                         binade(power, exponent, random.below(2) == 0)};
  Box box{.count = count};
  box.axes[0] = {inputs.first_bits(region, 0), 0, region[0].size() - 1};
  box.axes[1] = {inputs.first_bits(region, 1), power.format.min_normal<Bits>() >> exponent, 0, (1ULL << exponent) - 1};
  box.bin = inputs.grid.bin_of({box.axes[0].first, box.axes[1].first});
  inputs.add_box(box);
}

}  // namespace

Region paired_region(const Grid& grid, const Overload& overload, Random& random) {
  const Pairing pairing = overload.function->pairing;
  Region region{};
  if (pairing == Pairing::power && grid.scales.size() == 2 && !overload.signature.complex_args) {
    pair_for_power(grid, overload.signature.results[0], random, region);
  } else {
    std::array<int, max_arity> exponents{random_exponent(grid.scales[0].format, random)};
    for (size_t a = 0; a < grid.scales.size(); ++a) {
      const Format& format = grid.scales[a].format;
      const int spread = random.below(2) == 0 ? 1 : format.precision + 2;
      if (a > 0) exponents[a] = exponents[0] + random.between(-spread, spread);
      if (pairing == Pairing::product && a == 1) exponents[a] = random_exponent(format, random);
      if (pairing == Pairing::product && a == 2) exponents[a] += exponents[1];
      if (!format.is_real() && a > 0) exponents[a] = random.between(0, 11);
      region[a] = binade(grid.scales[a], exponents[a], random.below(2) == 0);
    }
  }
  for (size_t a = 0; a < grid.scales.size(); ++a) {
    const Scale& scale = grid.scales[a];
    if (scale.range) region[a] = region[a] & *scale.range;
    if (region[a].empty()) return {};
    const int bin = scale.bin_of(from_order(scale.format, region[a].low + region[a].size() / 2));
    region[a] = bin < 0 ? Extent{} : region[a] & scale.bins[bin];
  }
  return region;
}

bool passes_highest_order(const Overload& overload, const std::optional<Extent>& orders) {
  if (overload.recipe != Recipe::recurrence || !orders) return false;
  const Extent known = extent_between(overload.signature.args[0], -highest_order, highest_order);
  return (known & *orders).size() < orders->size();
}

// Neighbouring inputs then share their recurrence's length and their piece of a table, and a limit that depends on
// the order is one number for a whole box. A smaller sample would leave the boxes too small.
bool samples_by_order(const Overload& overload, const std::optional<Extent>& orders, u64 count) {
  return overload.recipe == Recipe::recurrence && count > 1 << 20 && orders && !passes_highest_order(overload, orders);
}

void add_every_input(Inputs& inputs) {
  for (const Region& region : crossed(inputs.grid, inputs.grid.scales.size())) inputs.add_whole(region);
}

void add_samples(Inputs& inputs, const Overload& overload, u64 count, u64 seed) {
  const Grid& grid = inputs.grid;
  const size_t arity = grid.scales.size();
  const Interval limits = overload.signature.complex_args ? Interval{-HUGE_VAL, HUGE_VAL} : overload.function->domain;
  const Extent domain = extent_between(grid.scales[0].format, limits.low, limits.high);
  Random random(seed);

  std::vector<Share> shares;
  std::array<std::vector<Extent>, max_arity> others;
  for (size_t a = 2; a < arity; ++a) others[a] = extents_of(grid.scales[a]);
  for (Region region : crossed(grid, std::min<size_t>(arity, 2))) {
    for (int variant = 0; variant < (arity > 2 ? 4 : 1); ++variant) {
      for (size_t a = 2; a < arity; ++a) region[a] = others[a][random.below(others[a].size())];
      shares.push_back({region, weight_of(region, grid, domain)});
    }
  }
  if (arity > 1 && (overload.function->pairing != Pairing::independent || overload.signature.complex_args)) {
    const double weight = arity > 2 ? 4 : 1;
    for (int i = 0; i < paired_regions; ++i) {
      const Region region = paired_region(grid, overload, random);
      if (inputs.size_of(region) > 0) shares.push_back({region, weight});
    }
  }
  const auto is_free_real = [](const Scale& scale) { return scale.format.is_real() && !scale.range; };
  if (overload.function->pairing == Pairing::power && arity == 2 && std::ranges::all_of(grid.scales, is_free_real)) {
    const u64 each = count / 1024;
    for (int i = 0; i < 64; ++i, count -= each) add_whole_powers(inputs, random, each);
  }
  const bool by_order = samples_by_order(overload, grid.scales[0].range, count);
  distribute(inputs, by_order ? one_for_each_order(shares) : shares, count, by_order ? 1 : 0);
}

}  // namespace ulpscope
