// Within a small site, errors are as good as random under a ceiling that changes slowly or at seams. The search
// surveys everything, keeps many lines of descent from the best sites, lets each drift towards a higher ceiling, and
// gives the budget to fewer and fewer of them.

#include "harness/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "harness/search/methods.hpp"
#include "harness/search/terrain/moves.hpp"
#include "harness/search/terrain/survey.hpp"
#include "harness/search/trials.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// Of the budget.
constexpr double survey_share = 0.1;
constexpr double strips_share = 0.05;
constexpr double generation_share = 0.008;

constexpr double one_line_from = 0.8;  // of the way through the generations
// A small space, or one that needs MPFR, is used up long before a large budget.
constexpr int most_generations = 400;
constexpr size_t most_hunts_at_once = 8192;  // each holds some kilobytes

class Search {
 public:
  Search(const Job& job, const Preparation& preparation, Sweep& sweep, Ledger& ledger, Clock::time_point start)
      : job_(job),
        budget_(*job.search),
        screened_(preparation.screen != nullptr),
        ledger_(ledger),
        start_(start),
        terrain_(job, preparation),
        trials_(job, preparation, terrain_, sweep, [this] { return is_timed() ? go_on() : !watch().stop; }),
        methods_(terrain_.arity, sweep.is_on_host(), is_timed()),
        random_(job.seed + 1) {}

  std::vector<Growth> run() {
    note_growth();
    std::vector<Line> lines = survey();
    const auto first_lines = static_cast<double>(lines.size());
    const double begun = spent();
    for (int generation = 0; generation < most_generations && !lines.empty() && go_on(); ++generation) {
      const double progress = std::max((spent() - begun) / (1 - begun), 1.0 * generation / most_generations);
      const double places = std::pow(first_lines, std::max(1 - progress / one_line_from, 0.0));
      thin_out(lines, std::lround(places), 1 - progress, terrain_);
      // Hunts use few inputs, so they stop while there are still generations enough to finish a count.
      if (trials_.can_hunt() && generation < most_generations * 2 / 3 &&
          methods_.are_ready(progress, inputs_in(generation_share) / static_cast<double>(lines.size()))) {
        breed_by_best_method(lines);
      } else {
        breed_by_sampling(lines);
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
    const double inputs = inputs_in(generation_share);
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

  std::vector<Site> sampled(std::vector<Site> sites, u64 count, Trials::Pins pins) {
    const Clock::time_point begun = Clock::now();
    trials_.sample(sites, count, pins, random_);
    rate_ = static_cast<double>(count * sites.size()) / seconds_since(begun);
    note_growth();
    return sites;
  }

  std::vector<Site> surveyed(const std::vector<Site>& sites, u64 count) {
    return sampled(sites, count, {sites.size(), std::min<size_t>(sites.size() / 12, 256)});
  }

  std::vector<Line> survey() {
    std::vector<Args> known = job_.retries;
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

    std::vector<Line> lines(sites.begin(), sites.end());
    const std::vector<Site> strips = sites_under_powers_of_two(terrain_, sites, random_);
    if (!strips.empty() && go_on()) {
      for (const Site& site : surveyed(strips, each_of(std::max(strips.size(), sites.size() / 4), strips_share)))
        lines.emplace_back(site);
    }
    thin_out(lines, population() / 2, 1, terrain_);
    return lines;
  }

  std::vector<Site> children_of(const std::vector<Line>& lines, size_t brood, u64 count) {
    std::vector<Site> children(brood * lines.size());
    const u64 seed = random_.next();
    parallel_for(children.size(), [&](size_t i) {
      Random own(seed + i);
      const Line& line = lines[i / brood];
      const Site& parent = line.any_parent(own);
      children[i] = child_of(terrain_, parent, line.any_parent(own), count, own);
    });
    return children;
  }

  // These two return how many children joined an elite.
  size_t breed_by_sampling(std::vector<Line>& lines) {
    const size_t brood = std::max<size_t>(population() / lines.size(), 2);
    const u64 count = each_of(brood * lines.size(), generation_share);
    const Trials::Pins pins{brood, Line::favourites_among(brood)};
    return adopt(lines, sampled(children_of(lines, brood, count), count, pins), terrain_);
  }

  size_t breed_by_hunting(std::vector<Line>& lines, Method& method) {
    const size_t wanted = methods_.hunts_in_generation(method, inputs_in(generation_share));
    const u64 before = trials_.done();
    size_t joined = 0;
    method.hunts = 0;
    do {
      const size_t brood = std::min(wanted - method.hunts, most_hunts_at_once) / lines.size() + 1;
      std::vector<Site> children = children_of(lines, brood, 0);
      trials_.hunt(children, lines, method, random_);
      joined += adopt(lines, children, terrain_);
      method.hunts += children.size();
      note_growth();
    } while (method.hunts < wanted && go_on());
    method.inputs = static_cast<double>(trials_.done() - before) / static_cast<double>(method.hunts);
    return joined;
  }

  void breed_by_best_method(std::vector<Line>& lines) {
    Method& method = methods_.next();
    const Clock::time_point begun = Clock::now();
    const size_t joined = method.kind == Method::sample ? breed_by_sampling(lines) : breed_by_hunting(lines, method);
    // A search by count must not look at the clock.
    const double hunted = methods_.cost_of(method) * static_cast<double>(method.hunts);
    const double share =
        is_timed() ? seconds_since(begun) / budget_.seconds : hunted / static_cast<double>(budget_.inputs);
    methods_.charge(std::max(share, generation_share), static_cast<double>(joined) / static_cast<double>(lines.size()));
  }

  const Job& job_;
  Budget budget_;
  bool screened_;
  Ledger& ledger_;
  Clock::time_point start_;
  Terrain terrain_;
  Trials trials_;
  Methods methods_;
  Random random_;
  double rate_ = 0;  // sampled inputs a second
  std::vector<Growth> growth_;
};

}  // namespace

std::vector<Growth> search(const Job& job, const Preparation& preparation, Sweep& sweep, Ledger& ledger,
                           Clock::time_point start) {
  return Search(job, preparation, sweep, ledger, start).run();
}

}  // namespace ulpscope
