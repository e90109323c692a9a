// Within a small site, errors are as good as random under a ceiling that changes slowly or at seams. The search
// surveys everything, keeps many lines of descent from the best sites, lets each drift towards a higher ceiling, and
// gives the budget to fewer and fewer of them.

#include "harness/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/search/terrain.hpp"

namespace ulpscope {
namespace {

constexpr double survey_share = 0.2;
constexpr double generation_share = 0.012;
constexpr double last_lines = 3;

constexpr size_t elite_size = 12;

struct Line {
  std::vector<Site> parents;  // the best of the last generation
  std::vector<Site> elite;    // the best of all, which show where the tail is heaviest

  // Luck in one sample should not keep a line alive for ever.
  [[nodiscard]] double promise() const { return elite[0].error + elite[elite.size() / 2].error; }
};

class Search {
 public:
  Search(const Job& job, const Preparation& preparation, Sweep& sweep, Ledger& ledger, Clock::time_point start)
      : job_(job),
        preparation_(preparation),
        sweep_(sweep),
        ledger_(ledger),
        start_(start),
        terrain_(job, preparation),
        random_(job.seed + 1),
        next_(preparation.inputs->end()) {}

  std::vector<Growth> run() {
    note_growth();
    std::vector<Line> lines = survey();
    const auto first_lines = static_cast<double>(lines.size());
    const double begun = spent();
    while (!lines.empty() && go_on()) {
      const double age = std::min((spent() - begun) / (1 - begun) / 0.85, 1.0);
      std::ranges::stable_sort(lines, std::greater(), &Line::promise);
      lines.resize(std::min(lines.size(),
                            static_cast<size_t>(std::ceil(first_lines * std::pow(last_lines / first_lines, age)))));
      breed(lines);
    }
    if (growth_.back().inputs != done()) growth_.push_back({done(), seconds_since(start_), growth_.back().max_ulp});
    return growth_;
  }

 private:
  [[nodiscard]] u64 done() const { return next_ - preparation_.inputs->begin(); }

  [[nodiscard]] double spent() const {
    const Budget& budget = *job_.search;
    return budget.inputs != 0 ? static_cast<double>(done()) / static_cast<double>(budget.inputs)
                              : seconds_since(start_) / budget.seconds;
  }

  // A small space is used up long before a large budget.
  [[nodiscard]] bool go_on() const { return spent() < 1 && generations_ < 2000 && !watch().stop; }

  // How many inputs make this share of the budget.
  [[nodiscard]] double inputs_in(double share) const {
    const Budget& budget = *job_.search;
    return std::min(share, 1 - spent()) *
           (budget.inputs != 0 ? static_cast<double>(budget.inputs) : rate_ * budget.seconds);
  }

  [[nodiscard]] size_t population() const {
    return static_cast<size_t>(std::clamp(std::pow(inputs_in(generation_share), 0.4) * 1.5, 16.0, 2048.0));
  }

  void note_growth() {
    const std::vector<Ledger::Entry> worst = ledger_.worst();
    const double most = worst.empty() ? 0 : worst[0].verdict.score.ulp;
    if (growth_.empty() || most > growth_.back().max_ulp) growth_.push_back({done(), seconds_since(start_), most});
    watch().total = 1000;
    watch().done = static_cast<u64>(std::min(spent(), 1.0) * 1000);
  }

  // Sets each site's error from a sample of this size.
  void visit(std::vector<Site>& sites, u64 count) {
    const Clock::time_point begun = Clock::now();
    Inputs inputs(preparation_.inputs->grid, job_.seed, next_);
    std::vector<u64> ends;
    for (const Site& site : sites) {
      terrain_.sample(site, count, inputs, random_);
      ends.push_back(inputs.end());
    }
    preparation_.probes.mark(inputs);
    std::vector<Extremes> extremes;
    const u64 end = job_.search->inputs == 0
                        ? inputs.end()
                        : std::min(inputs.end(), preparation_.inputs->begin() + job_.search->inputs);
    next_ = sweep_.run(
        inputs, next_, end, [this] { return job_.search->inputs != 0 ? !watch().stop : go_on(); }, &extremes);
    for (size_t s = 0, box = 0; s < sites.size(); ++s) {
      const double before = sites[s].error;
      sites[s].error = 0;
      for (; box < extremes.size() && inputs.boxes[box].index < ends[s]; ++box) {
        if (extremes[box].high == 0) continue;
        sites[s].error =
            std::max({sites[s].error, Extremes::error_of(extremes[box].low), Extremes::error_of(extremes[box].high)});
      }
      sites[s].climbing = before > 0 && sites[s].error > 1.3 * before;
    }
    rate_ = static_cast<double>(count * sites.size()) / seconds_since(begun);
    note_growth();
  }

  std::vector<Line> survey() {
    std::vector<Args> known = job_.retries;
    for (const Ledger::Entry& entry : ledger_.worst()) known.push_back(entry.sample.args);
    const bool timed = job_.search->inputs == 0;
    const u64 most = !preparation_.screen ? 512
                     : timed              ? ~0ULL
                                          : static_cast<u64>(std::max(inputs_in(survey_share), 0.0)) / 256 + 16;
    std::vector<Site> sites = terrain_.survey(known, most, random_);
    if (sites.empty() || !go_on()) return {};
    const auto share_of = [&](double inputs) {
      return static_cast<u64>(std::max(inputs / static_cast<double>(sites.size()), 1.0));
    };
    // A timed search first finds its pace, which also sets the bars.
    for (u64 count = preparation_.screen ? 16 : 1; timed && go_on(); count *= 8) {
      visit(sites, count);
      if (count * 16 > share_of(inputs_in(survey_share))) break;
    }
    if (go_on()) visit(sites, share_of(inputs_in(survey_share)));

    // Half of the lines start at the best sites of all, and half at the best of other families.
    std::ranges::stable_sort(sites, std::greater(), &Site::error);
    const size_t wanted = population() / 2;
    std::map<int, int> taken;
    std::vector<Line> lines;
    for (Site& site : sites) {
      site.climbing = false;
      if (lines.size() < wanted && taken[site.family]++ < (lines.size() < wanted / 2 ? 3 : 1))
        lines.push_back({{site}, {site}});
    }
    return lines;
  }

  void breed(std::vector<Line>& lines) {
    ++generations_;
    const size_t brood = std::max<size_t>(population() / lines.size(), 3);
    const auto count = static_cast<u64>(
        std::max(std::ceil(inputs_in(generation_share) / static_cast<double>(brood * lines.size())), 2.0));
    std::vector<Site> children;
    for (const Line& line : lines) {
      for (size_t i = 0; i < brood; ++i) {
        const auto any_of = [&](const std::vector<Site>& sites) -> const Site& {
          return sites[random_.below(1 + random_.below(sites.size()))];
        };
        const Site& parent = any_of(i % 3 == 0 ? line.parents : line.elite);
        children.push_back(i % 3 == 2 ? terrain_.between(parent, any_of(line.elite), count, random_)
                                      : terrain_.near(parent, count, random_));
      }
    }
    visit(children, count);
    auto first = children.begin();
    for (Line& line : lines) {
      line.parents.assign(first, first + static_cast<long>(brood));
      first += static_cast<long>(brood);
      std::ranges::stable_sort(line.parents, std::greater(), &Site::error);
      line.parents.resize(1 + brood / 8);
      line.elite.insert(line.elite.end(), line.parents.begin(), line.parents.end());
      std::ranges::stable_sort(line.elite, std::greater(), &Site::error);
      line.elite.resize(std::min(line.elite.size(), elite_size));
    }
  }

  const Job& job_;
  const Preparation& preparation_;
  Sweep& sweep_;
  Ledger& ledger_;
  Clock::time_point start_;
  Terrain terrain_;
  Random random_;
  u64 next_;
  double rate_ = 0;  // inputs a second
  int generations_ = 0;
  std::vector<Growth> growth_;
};

}  // namespace

std::vector<Growth> search(const Job& job, const Preparation& preparation, Sweep& sweep, Ledger& ledger,
                           Clock::time_point start) {
  return Search(job, preparation, sweep, ledger, start).run();
}

}  // namespace ulpscope
