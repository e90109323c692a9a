#include "harness/search/hunts/hunters.hpp"

#include <algorithm>
#include <utility>

#include "harness/search/hunts/hunt.hpp"
#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// The most inputs for a scan, and for each place in a sieve's pool.
constexpr u64 scan_quota = 8192;
constexpr u64 sieve_quota = 1024;

// Each hunt has indices of its own, past those of any sample, so that ties fall the same way whichever thread is first.
constexpr u64 first_index = 1ULL << 61;
constexpr u64 indices_each = 1 << 20;

// A lane takes larger batches than this only if each costs a round trip, which many hunts must then share.
constexpr u32 largest_prompt_batch = 1 << 14;

}  // namespace

// A hunt under way.
struct Hunters::Chase {
  u64 number;
  Site site;
  Box box;
  std::unique_ptr<Hunt> hunt;
  std::span<const u64> args;
  std::vector<u64> results;
  u64 inputs = 0;
  Extremes extremes{};
};

Hunters::Hunters(Sweep sweep, const Preparation& preparation, const Terrain& terrain, std::function<bool()> go_on)
    : sweep_(sweep), preparation_(preparation), terrain_(terrain), go_on_(std::move(go_on)) {}

void Hunters::order(Orders orders) {
  auto shared = std::make_shared<const Orders>(std::move(orders));
  const std::lock_guard lock(mutex_);
  orders_.swap(shared);
  taken_ = 0;
}

std::optional<Hunters::Chase> Hunters::next() {
  std::unique_lock lock(mutex_);
  if (taken_ == orders_->count || !go_on_()) return {};
  const std::shared_ptr<const Orders> orders = orders_;
  const Line& line = orders->lines[taken_ % orders->lines.size()];
  Random random(orders->seed + taken_++);
  Chase chase{begun_++};
  lock.unlock();

  Site& site = chase.site = line.child(terrain_, 0, random);
  // A range of phases has no neighbours to hunt among.
  if (site.exponent != 0) return chase;
  const bool scans = orders->method.kind == Method::scan;
  const u64 quota = std::min<u64>(scans ? scan_quota : sieve_quota * orders->method.pool, orders->quota);
  Hunt::Task task{{}, {}, site.too_high, line.bar(), line.best().error, quota, random.next()};
  const Place middle = site.middle();
  Box box{.index = first_index + chase.number * indices_each, .count = 1};
  for (int a = 0; a < terrain_.arity; ++a) {
    // A quadratic holds for some way beyond the straight stretch.
    const int straight = terrain_.contours.straight_width(middle, a);
    const int start = std::max(straight + site.window, 4);
    task.start[a] = terrain_.around(a, middle[a], start);
    task.bounds[a] = terrain_.around(a, middle[a], scans ? std::min(straight + 4, scan_width) : start + 7);
    box.axes[a] = {least_bits(terrain_.grid.scales[a].format, task.bounds[a]), 0, task.bounds[a].size()};
  }
  box.bin = terrain_.grid.bin_of({box.axes[0].first, box.axes[1].first});
  chase.box = preparation_.probes.marked(*preparation_.inputs, box);
  chase.hunt = scans ? start_scan(task, *sweep_.screen) : start_sieve(task, orders->method.pool, *sweep_.screen);
  return chase;
}

void Hunters::answer(std::span<Chase> chases, Lane& lane, Pass& pass) const {
  pass.portion.clear();
  for (const Chase& chase : chases)
    pass.portion.add_words(chase.box, chase.args, terrain_.arity, chase.box.index + chase.inputs);
  // A queue always has room for one reply.
  if (!pass.screen(true)) {
    answer(chases.first(chases.size() / 2), lane, pass);
    return answer(chases.subspan(chases.size() / 2), lane, pass);
  }
  const Format& format = terrain_.overload.signature.results[0];
  const void* results = lane.results(pass.portion.batch, 0);
  for (size_t c = 0; c < chases.size(); ++c) {
    const Span& span = pass.portion.batch.spans[c];
    std::vector<u64>& own = chases[c].results;
    own.resize(span.count);
    chases[c].inputs += span.count;
    chases[c].extremes.widen(pass.extremes()[c]);
    if (format.bytes() == sizeof(u64)) {
      std::copy_n(static_cast<const u64*>(results) + span.offset, span.count, own.begin());
    } else {
      for (u32 n = 0; n < span.count; ++n) own[n] = static_cast<u64>(load_value(format, results, span.offset + n));
    }
  }
}

void Hunters::end(Chase& chase) {
  sweep_.ledger.add_to_plot(chase.box.bin, chase.extremes);
  const std::optional<Sample> worst = chase.hunt ? chase.hunt->worst() : std::nullopt;
  Score score;
  chase.site.error = 0;
  if (worst && sweep_.screen->assess(worst->args, worst->got, score) && score.low <= score.high) {
    chase.site.error = std::abs(score.high);
    terrain_.pin(chase.site, worst->args);
  }
  const std::lock_guard lock(mutex_);
  ended_.emplace(chase.number, chase.site);
  inputs_ += chase.inputs;
}

void Hunters::work() {
  parallel_for(sweep_.lanes.size(), [&](size_t number) {
    Lane& lane = *sweep_.lanes[number];
    const size_t together =
        lane.capacity() <= largest_prompt_batch ? 1 : std::min(lane.capacity(), hunting_batch) / Hunt::longest_reply;
    Pass pass(lane, terrain_.overload.signature, *preparation_.inputs, sweep_.ledger);
    std::vector<Chase> chases;
    for (bool has_orders = true; has_orders || !chases.empty();) {
      while (has_orders && chases.size() < together) {
        std::optional<Chase> chase = next();
        has_orders = chase.has_value();
        if (chase) chases.push_back(std::move(*chase));
      }
      for (size_t c = chases.size(); c-- > 0;) {
        Chase& chase = chases[c];
        chase.args = chase.hunt && go_on_() ? chase.hunt->reply(chase.results) : std::span<const u64>();
        if (!chase.args.empty()) continue;
        end(chase);
        std::swap(chase, chases.back());
        chases.pop_back();
      }
      if (!chases.empty()) answer(chases, lane, pass);
    }
  });
}

Hunters::Bag Hunters::collect() {
  std::unique_lock lock(mutex_);
  const std::map<u64, Site> ended = std::exchange(ended_, {});
  Bag bag{.inputs = std::exchange(inputs_, 0)};
  lock.unlock();
  for (const auto& [number, site] : ended) bag.sites.push_back(site);
  return bag;
}

}  // namespace ulpscope
