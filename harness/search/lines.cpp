#include "harness/search/lines.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "harness/search/terrain/moves.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr size_t elite_size = 20;
constexpr double outsiders_hope = 5;
// Beside the errors themselves. Any more comes of a line that has yet to settle, and says nothing of its tail.
constexpr double widest_tail = 0.03;

}  // namespace

Line::Line(Site founder, size_t number) {
  founder.line = number;
  recent_ = elite_ = {{founder}};
}

Site Line::child(const Terrain& terrain, u64 count, Random& random) const {
  const Site& parent = any_parent(random);
  return child_of(terrain, parent, any_parent(random), count, random);
}

// A large brood's best are the better guide, since the elite clings to wherever most has been spent.
const Site& Line::any_parent(Random& random) const {
  const bool is_recent = random.fraction() < std::min(0.25 + 0.04 * static_cast<double>(recent_.size()), 0.7);
  const size_t choice = is_recent ? recent_.size() : std::min(elite_.size(), 1 + trials_ / 4);
  return (is_recent ? recent_ : elite_)[random.below(1 + random.below(choice))].site;
}

// The largest errors are about exponentially distributed. Their mean is far steadier than their maximum, and their
// mean excess over the next is what each further factor of e in effort would add.
double Line::promise(double hope) const {
  const size_t top = std::min(trials_ / 4, elite_.size() - 1);
  if (top == 0) return best().error;
  double sum = 0;
  for (size_t i = 0; i < top; ++i) sum += elite_[i].site.error;
  const auto count = static_cast<double>(top);
  const double mean = sum / count;
  return mean + std::min(mean - elite_[top].site.error, widest_tail * mean) * hope * count / (count + 3);
}

size_t Line::adopt(std::vector<const Site*> brood, const Terrain& terrain,
                   const std::function<bool(const Site&)>& is_free) {
  std::ranges::stable_sort(brood, std::greater(), &Site::error);
  trials_ += brood.size();
  const u64 near = 1ULL << std::max(terrain.overload.signature.results[0].precision / 2 - 3, 0);
  std::vector<Member> recent;
  size_t joined = 0;
  for (const Site* child : brood) {
    const bool is_recent = recent.size() < favourites_among(brood.size());
    if (!is_recent && elite_.size() == elite_size && child->error <= elite_.back().site.error) break;
    const Member member{*child, terrain.result_of(*child)};
    // Trials with almost the same result may share their luck, so only the best of them is evidence.
    const auto is_twin = [&](const Member& other) {
      if (member.result && other.result) return between(*member.result, *other.result).size() <= near;
      return child->error == other.site.error && !(child->region[0] & other.site.region[0]).empty();
    };
    const auto twin = std::ranges::find_if(elite_, is_twin);
    if ((twin != elite_.end() && twin->site.error >= child->error) || !is_free(*child)) continue;
    if (is_recent && std::ranges::none_of(recent, is_twin)) recent.push_back(member);
    joined += child->error > bar() ? 1 : 0;
    if (twin != elite_.end()) elite_.erase(twin);
    elite_.insert(std::ranges::find_if(elite_, [&](const Member& other) { return child->error > other.site.error; }),
                  member);
    elite_.resize(std::min(elite_.size(), elite_size));
  }
  if (!recent.empty()) recent_ = std::move(recent);
  return joined;
}

size_t adopt(std::vector<Line>& lines, std::span<const Site> children, const Terrain& terrain) {
  std::vector<i64> niches;
  std::map<i64, double> records;
  for (const Line& line : lines) {
    double& record = records[niches.emplace_back(terrain.niche_of(line.best()))];
    record = std::max(record, line.best().error);
  }
  std::vector<std::vector<const Site*>> broods(lines.size());
  for (const Site& child : children) {
    // Its line may have been thinned out while it was hunted.
    const auto line = std::ranges::lower_bound(lines, child.line, {}, [](const Line& one) { return one.best().line; });
    if (child.error > 0 && line != lines.end() && line->best().line == child.line)
      broods[line - lines.begin()].push_back(&child);
  }
  std::atomic<size_t> joined = 0;
  parallel_for(lines.size(), [&](size_t i) {
    joined += lines[i].adopt(std::move(broods[i]), terrain, [&](const Site& child) {
      const auto held = records.find(terrain.niche_of(child));
      return held == records.end() || held->first == niches[i] || child.error > held->second;
    });
  });
  return joined;
}

void thin_out(std::vector<Line>& lines, size_t places, double youth, const Terrain& terrain) {
  if (lines.size() <= places) return;
  const auto ranked_with = [&](double hope) {
    std::vector<std::pair<double, size_t>> ranked;
    for (size_t i = 0; i < lines.size(); ++i) ranked.emplace_back(-lines[i].promise(hope), i);
    std::ranges::sort(ranked);
    return ranked;
  };
  std::set<size_t> kept;
  std::set<i64> niches;
  const auto leaders = ranked_with(0);
  const auto outsiders = static_cast<size_t>(std::lround(static_cast<double>(places) * std::min(youth * 0.9, 0.49)));
  for (size_t rank = 0; rank < places - outsiders; ++rank) {
    kept.insert(leaders[rank].second);
    niches.insert(terrain.niche_of(lines[leaders[rank].second].best()));
  }
  for (const auto& [promise, i] : ranked_with(outsiders_hope)) {
    if (kept.size() < places && !kept.contains(i) && niches.insert(terrain.niche_of(lines[i].best())).second)
      kept.insert(i);
  }
  for (size_t rank = 0; kept.size() < places; ++rank) kept.insert(leaders[rank].second);
  std::vector<Line> survivors;
  for (const size_t i : kept) survivors.push_back(std::move(lines[i]));
  lines = std::move(survivors);
}

}  // namespace ulpscope
