// Within a small site, errors are as good as random under a ceiling that changes slowly or at seams. The search
// surveys everything, keeps many lines of descent from the best sites, lets each drift towards a higher ceiling, and
// gives the budget to fewer and fewer of them.

#include "harness/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/search/hunts/hunt.hpp"
#include "harness/search/hunts/hunters.hpp"
#include "harness/search/terrain/survey.hpp"
#include "harness/search/trials.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// Of the budget.
constexpr double survey_share = 0.1;
constexpr double strips_share = 0.05;
constexpr double largest_generation = 0.008;
// Where hunts go on meanwhile, this bounds how many of them wait to be collected.
constexpr double longest_generation = 0.1;  // seconds

// Of the way through the generations. Hunts wait until sampling has steered the lines.
constexpr double hunts_from = 0.25;
constexpr double one_line_from = 0.8;
// A small space, or one that needs MPFR, is used up long before a large budget.
constexpr double most_shares = 3.2;  // budgets' worth of generations
constexpr size_t most_hunts_at_once = 8192;
constexpr int sampling_threads = 6;  // that feed a GPU and breed for it, while the others hunt

class Search {
 public:
  Search(const Preparation& preparation, const Sweep& sweep, Backend& backend, Clock::time_point start)
      : job_(sweep.job),
        budget_(*job_.search),
        screened_(sweep.screen != nullptr),
        can_hunt_(screened_ && suits_hunts(job_.overload.signature)),
        ledger_(sweep.ledger),
        start_(start),
        terrain_(job_, preparation),
        trials_(job_, preparation, terrain_, sweep, [this] { return has_time(); }),
        side_lanes_(can_hunt_
                        ? backend.more_lanes(std::max(thread_count() - sampling_threads, (thread_count() + 1) / 2),
                                             hunting_batch)
                        : LaneSet()),
        hunts_meanwhile_(is_timed() && !side_lanes_.empty() && thread_count() > 1),
        generation_share_(hunts_meanwhile_ ? std::min(largest_generation, longest_generation / budget_.seconds)
                                           : largest_generation),
        hunters_({job_, side_lanes_.empty() ? sweep.lanes : side_lanes_, sweep.screen, ledger_}, preparation, terrain_,
                 [this] { return has_time(); }),
        methods_(terrain_.arity, side_lanes_.empty()),
        random_(job_.seed + 1) {}

  std::vector<Growth> run() {
    note_growth();
    lines_ = survey();
    first_lines_ = static_cast<double>(lines_.size());
    surveyed_at_ = spent();
    while (next_generation()) {
      if (!is_time_to_hunt()) {
        breed_by_sampling();
      } else if (hunts_meanwhile_) {
        sample_and_hunt();
      } else {
        breed_by_best_method();
      }
    }
    if (growth_.back().inputs != trials_.done())
      growth_.push_back({trials_.done(), seconds_since(start_), growth_.back().max_ulp});
    return growth_;
  }

 private:
  [[nodiscard]] bool is_timed() const { return budget_.inputs == 0; }

  [[nodiscard]] double spent() const {
    return is_timed() ? seconds_since(start_) / budget_.seconds
                      : static_cast<double>(trials_.done()) / static_cast<double>(budget_.inputs);
  }

  [[nodiscard]] bool go_on() const { return spent() < 1 && !watch().stop; }

  // Any thread may ask this. A count is kept by those who use it up.
  [[nodiscard]] bool has_time() const { return is_timed() ? go_on() : !watch().stop; }

  [[nodiscard]] double progress() const {
    return std::max((spent() - surveyed_at_) / (1 - surveyed_at_), generation_ * generation_share_ / most_shares);
  }

  // Thins the lines out for it, if there is to be one.
  bool next_generation() {
    if (lines_.empty() || !go_on() || progress() >= 1) return false;
    const double places = std::pow(first_lines_, std::max(1 - progress() / one_line_from, 0.0));
    thin_out(lines_, std::lround(places), 1 - progress(), terrain_);
    ++generation_;
    return true;
  }

  // Hunts use few inputs, so they stop while there are still generations enough to finish a count.
  [[nodiscard]] bool is_time_to_hunt() const {
    return can_hunt_ && progress() >= hunts_from && generation_ * generation_share_ < most_shares * 2 / 3 &&
           (hunts_meanwhile_ || methods_.can_afford(inputs_in(generation_share_) / static_cast<double>(lines_.size())));
  }

  // How many sampled inputs make this share of the budget.
  [[nodiscard]] double inputs_in(double share) const {
    return std::max(std::min(share, 1 - spent()), 0.0) *
           (is_timed() ? rate_ * budget_.seconds : static_cast<double>(budget_.inputs));
  }

  [[nodiscard]] u64 each_of(size_t sites, double share) const {
    return static_cast<u64>(std::max(std::ceil(inputs_in(share) / static_cast<double>(sites)), 1.0));
  }

  // How many sites a generation samples.
  [[nodiscard]] size_t population() const {
    const double inputs = inputs_in(generation_share_);
    const double least = std::clamp(inputs / 128, 16.0, 256.0);
    return static_cast<size_t>(std::clamp(1.3 * std::pow(inputs, 0.4), least, 2048.0));
  }

  void note_growth() {
    const std::vector<Ledger::Entry> worst = ledger_.worst();
    const double most = worst.empty() ? 0 : worst[0].verdict.score.ulp;
    if (growth_.empty() || most > growth_.back().max_ulp)
      growth_.push_back({trials_.done(), seconds_since(start_), most});
    watch().total = 1000;
    watch().done = static_cast<u64>(std::min(spent(), 1.0) * 1000);
  }

  void note_round(const Trials::Round& round, Clock::time_point begun) {
    rate_ = static_cast<double>(round.wanted) / seconds_since(begun);
    note_growth();
  }

  std::vector<Site> surveyed(const std::vector<Site>& sites, u64 count) {
    const Clock::time_point begun = Clock::now();
    Trials::Round round = trials_.plan(sites, count, {sites.size(), std::min<size_t>(sites.size() / 12, 256)}, random_);
    trials_.run(round);
    note_round(round, begun);
    return std::move(round.sites);
  }

  std::vector<Line> survey() {
    std::vector<Args> known;
    for (const Ledger::Entry& entry : ledger_.worst()) known.push_back(entry.sample.args);
    const u64 most = !screened_ ? 512 : is_timed() ? ~0ULL : static_cast<u64>(inputs_in(survey_share)) / 256 + 16;
    const std::vector<Site> planned = survey_sites(terrain_, known, most, random_);
    if (planned.empty() || !go_on()) return {};

    // A timed search finds its pace by ever larger surveys, which also set the bars.
    const double end = spent() + survey_share;
    std::vector<Site> sites;
    for (u64 count = is_timed() ? 1 + 15 * screened_ : each_of(planned.size(), survey_share), last = 0; count > last;) {
      sites = surveyed(planned, count);
      last = count;
      if (is_timed()) count = std::min(each_of(planned.size(), end - spent()), 16 * count);
    }

    std::vector<Line> lines;
    for (const Site& site : sites) lines.emplace_back(site, lines.size());
    const std::vector<Site> strips = sites_under_powers_of_two(terrain_, sites, random_);
    if (!strips.empty() && go_on()) {
      for (const Site& site : surveyed(strips, each_of(std::max(strips.size(), sites.size() / 4), strips_share)))
        lines.emplace_back(site, lines.size());
    }
    thin_out(lines, population() / 2, 1, terrain_);
    return lines;
  }

  Trials::Round children_to_sample() {
    const size_t brood = std::max<size_t>(population() / lines_.size(), 2);
    const u64 count = each_of(brood * lines_.size(), generation_share_);
    std::vector<Site> children(brood * lines_.size());
    const u64 seed = random_.next();
    parallel_for(children.size(), [&](size_t i) {
      Random own(seed + i);
      children[i] = lines_[i / brood].child(terrain_, count, own);
    });
    return trials_.plan(std::move(children), count, {brood, Line::favourites_among(brood)}, random_);
  }

  // These three return how many children joined an elite.
  size_t breed_by_sampling() {
    const Clock::time_point begun = Clock::now();
    Trials::Round round = children_to_sample();
    trials_.run(round);
    note_round(round, begun);
    return adopt(lines_, round.sites, terrain_);
  }

  size_t breed_by_hunting(Method& method) {
    const size_t wanted = methods_.hunts_in_generation(method, inputs_in(generation_share_));
    const u64 before = trials_.done();
    size_t joined = 0;
    method.hunts = 0;
    do {
      const size_t count = (std::min(wanted - method.hunts, most_hunts_at_once) / lines_.size() + 1) * lines_.size();
      hunters_.order({lines_, method, count, trials_.left() / count, random_.next()});
      hunters_.work();
      joined += adopt_hunted();
      note_growth();
      method.hunts += count;
    } while (method.hunts < wanted && go_on());
    method.inputs = static_cast<double>(trials_.done() - before) / static_cast<double>(method.hunts);
    return joined;
  }

  size_t adopt_hunted() {
    const Hunters::Bag bag = hunters_.collect();
    trials_.count_hunted(bag.inputs);
    return adopt(lines_, bag.sites, terrain_);
  }

  void breed_by_best_method() {
    Method& method = methods_.next();
    const Clock::time_point begun = Clock::now();
    const size_t joined = method.kind == Method::sample ? breed_by_sampling() : breed_by_hunting(method);
    // A search by count must not look at the clock.
    const double hunted = methods_.cost_of(method) * static_cast<double>(method.hunts);
    const double share =
        is_timed() ? seconds_since(begun) / budget_.seconds : hunted / static_cast<double>(budget_.inputs);
    methods_.charge(std::max(share, generation_share_),
                    static_cast<double>(joined) / static_cast<double>(lines_.size()));
  }

  // Sampling keeps a GPU busy, while the host hunts and breeds the generation after.
  void sample_and_hunt() {
    const auto order = [&] {
      hunters_.order({lines_, sieves.at(generation_ % sieves.size()), SIZE_MAX, ~0ULL, random_.next()});
    };
    const auto sample = [&] {
      const auto recall = [](Hunters* hunters) { hunters->order({}); };
      const std::unique_ptr<Hunters, decltype(recall)> recalled(&hunters_, recall);
      std::vector<Site> tried;
      for (Trials::Round round = children_to_sample(); next_generation(); order()) {
        const Clock::time_point begun = Clock::now();
        std::optional<Trials::Round> following;
        parallel_for(2, [&](size_t part) {
          if (part == 0) return trials_.run(round);
          adopt(lines_, tried, terrain_);
          adopt_hunted();
          following = children_to_sample();
        });
        note_round(round, begun);
        tried = std::exchange(round, std::move(*following)).sites;
      }
    };
    order();
    parallel_for(2, [&](size_t part) { part == 0 ? sample() : hunters_.work(); });
    adopt_hunted();
    note_growth();
  }

  const Job& job_;
  Budget budget_;
  bool screened_;
  bool can_hunt_;
  Ledger& ledger_;
  Clock::time_point start_;
  Terrain terrain_;
  Trials trials_;
  LaneSet side_lanes_;  // on a GPU, for hunts
  bool hunts_meanwhile_;
  double generation_share_;  // of the budget
  Hunters hunters_;
  Methods methods_;
  Random random_;
  std::vector<Line> lines_;
  double first_lines_ = 0;
  double surveyed_at_ = 0;  // of the budget
  int generation_ = 0;
  double rate_ = 0;  // sampled inputs a second
  std::vector<Growth> growth_;
};

}  // namespace

std::vector<Growth> search(const Preparation& preparation, const Sweep& sweep, Backend& backend,
                           Clock::time_point start) {
  return Search(preparation, sweep, backend, start).run();
}

}  // namespace ulpscope
