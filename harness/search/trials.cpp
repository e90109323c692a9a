#include "harness/search/trials.hpp"

#include <algorithm>
#include <utility>

#include "harness/search/locate.hpp"
#include "reference/formats.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr u64 few_inputs = 4;
constexpr size_t no_box = ~size_t{0};

// Returns whether the site's error rose. It is kept finite, so that differences are numbers.
bool raise_error(Site& site, const Extremes& extremes) {
  if (extremes.high == 0) return false;
  const double error = std::min(Extremes::error_of(std::max(extremes.low, extremes.high)), 0x1p127);
  if (error <= site.error) return false;
  site.error = error;
  site.too_high = extremes.high >= extremes.low;
  return true;
}

}  // namespace

Trials::Trials(const Job& job, const Preparation& preparation, const Terrain& terrain, const Sweep& sweep,
               std::function<bool()> go_on)
    : job_(job),
      preparation_(preparation),
      terrain_(terrain),
      sweep_(sweep),
      go_on_(std::move(go_on)),
      next_index_(preparation.inputs->end()),
      done_(next_index_ - preparation.inputs->begin()) {}

u64 Trials::left() const {
  const u64 budget = job_.search->inputs;
  return budget == 0 ? 1ULL << 60 : budget - std::min(budget, done());
}

// Fewer inputs where MPFR would have to judge many.
u64 Trials::affordable(const Site& site, u64 count, Random& random) const {
  if (!preparation_.screen) return count;
  double doubt = 0;
  for (int point = 1; point < 6; point += 2) {
    Args args{};
    if (site.exponent != 0) {
      const Box box = terrain_.phases.box(site, count, random);
      args[0] = box.axes[0].first + box.count * point / 6 * box.axes[0].stride;
    }
    for (int a = 0; a < terrain_.arity && site.exponent == 0; ++a) {
      args[a] = from_order(terrain_.grid.scales[a].format, site.region[a].low + site.region[a].size() * point / 6);
    }
    doubt = std::max(doubt, preparation_.screen->doubt_at(args));
  }
  const double most_doubts = 1 + 0x1p-18 * static_cast<double>(count);
  return doubt * static_cast<double>(count) <= most_doubts ? count : static_cast<u64>(most_doubts / doubt) + 1;
}

// Samples of a narrow site would meet the same inputs again and again, so it gives way to a run of untried neighbours.
// Returns how many inputs there are to try.
u64 Trials::avoid_repeats(Site& site, u64 count, Random& random) {
  Extent& extent = site.region[0];
  if (terrain_.arity > 1 || site.exponent != 0 || extent.size() > Bits{count} * 256) return count;
  const Bits from = random.within(extent);
  const Extent bin = terrain_.around(0, from, terrain_.grid.scales[0].format.width + 1);
  const bool upward = random.below(2) == 0;
  Extent run = tried_.claim(from, upward, count, bin);
  if (run.empty()) run = tried_.claim(from, !upward, count, bin);
  if (run.empty()) return 0;
  extent = run;
  // The run may reach where the screen is in more doubt than in the site.
  return affordable(site, static_cast<u64>(run.size()), random);
}

Trials::Round Trials::plan(std::vector<Site> sites, u64 count, Pins pins, Random& random) {
  std::vector<u64> counts(sites.size());
  std::vector<std::vector<Box>> lattices(sites.size());
  const u64 seed = random.next();
  parallel_for(sites.size(), [&](size_t s) {
    Random own(seed + s);
    counts[s] = affordable(sites[s], count, own);
    if (sites[s].exponent != 0) lattices[s] = terrain_.phases.boxes(sites[s], counts[s], own);
  });
  for (size_t s = 0; s < sites.size(); ++s) counts[s] = avoid_repeats(sites[s], counts[s], random);
  parallel_for(sites.size(), [&](size_t s) {
    if (counts[s] > few_inputs && terrain_.hugs_boundary(sites[s])) counts[s] = few_inputs;
  });
  Inputs inputs(terrain_.grid, job_.seed, next_index_);
  inputs.boxes.reserve(2 * sites.size());
  std::vector<u64> ends;
  for (size_t s = 0; s < sites.size(); ++s) {
    for (const Box& box : lattices[s]) inputs.add_box(box);
    if (sites[s].exponent == 0) inputs.add_sampled(sites[s].region, counts[s]);
    sites[s].error = 0;
    ends.push_back(inputs.end());
  }
  preparation_.probes.mark(inputs);
  next_index_ = inputs.end();
  const u64 wanted = count * sites.size();
  return {std::move(sites), pins, wanted, std::move(inputs), std::move(ends)};
}

void Trials::run(Round& round) {
  const Inputs& inputs = round.inputs;
  const u64 end = std::min(inputs.end(), inputs.begin() + left());
  std::vector<Extremes> extremes;
  done_ += sweep_.run(inputs, inputs.begin(), end, go_on_, &extremes) - inputs.begin();

  std::vector<size_t> worst_boxes(round.sites.size(), no_box);
  for (size_t b = 0, s = 0; b < extremes.size(); ++b) {
    while (round.ends[s] <= inputs.boxes[b].index) ++s;
    if (raise_error(round.sites[s], extremes[b])) worst_boxes[s] = b;
  }
  if (left() > 0 && go_on_()) pin(round, worst_boxes);
}

void Trials::pin(Round& round, const std::vector<size_t>& worst_boxes) const {
  auto& [sites, pins, wanted, inputs, ends] = round;
  std::vector<size_t> chosen;
  for (size_t first = 0; first < sites.size(); first += pins.brood) {
    std::vector<std::pair<double, size_t>> ranked;
    for (size_t s = first; s < first + pins.brood; ++s) {
      if (worst_boxes[s] != no_box) ranked.emplace_back(-sites[s].error, s);
    }
    std::ranges::sort(ranked);
    for (size_t i = 0; i < std::min(pins.few, ranked.size()); ++i) {
      // A run of neighbours is narrow enough as it is.
      if (inputs.boxes[worst_boxes[ranked[i].second]].axes[0].stride != 1) chosen.push_back(ranked[i].second);
    }
  }
  std::vector<Sought> sought;
  for (const size_t s : chosen) sought.push_back({&inputs.boxes[worst_boxes[s]], sites[s].error});
  const std::vector<std::optional<Args>> found = locate(sweep_, inputs, sought);
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (found[i]) terrain_.pin(sites[chosen[i]], *found[i]);
  }
}

}  // namespace ulpscope
