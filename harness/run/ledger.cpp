#include "harness/run/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "harness/run/cases.hpp"
#include "reference/support/errors.hpp"
#include "reference/support/names.hpp"
#include "reference/support/parallel.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

// Calls body(i) in parallel, in runs long enough to be worth a thread.
void in_runs(size_t count, size_t run, const std::function<void(size_t)>& body) {
  parallel_for((count + run - 1) / run, [&](size_t r) {
    for (size_t i = r * run; i < std::min(count, (r + 1) * run); ++i) body(i);
  });
}

// Eight significant bits, and nothing finer than 2^-8: enough to draw, and the screen knows errors far better.
float for_plot(double error) {
  const double step =
      std::ldexp(1.0, std::max(std::ilogb(std::max(std::abs(error), 1.0)) - 7, -8) - (std::abs(error) < 1 ? 1 : 0));
  return static_cast<float>(std::clamp(std::round(error / step) * step, -0x1p127, 0x1p127)) + 0.0F;
}

}  // namespace

void audit(const Signature& signature, const Sample& sample, const Score& screened, const Score& exact) {
  if (screened.kind == exact.kind && screened.steps == exact.steps && screened.misrounded == exact.misrounded &&
      exact.ulp <= screened.ulp * (1 + 0x1p-48) + 0x1p-96) {
    return;
  }
  throw MeasureError(fmt::format(
      "ulpscope's screen disagrees with MPFR on the result {} for {}: {} steps and at most {} ulp ({}), against {} "
      "steps and {} ulp ({}). "
      "That is a fault in ulpscope; --no-screen avoids it",
      format_value(result_value(signature, sample.got)), format_args(argument_values(signature, sample.args)),
      screened.steps, screened.ulp, kind_names[screened.kind], exact.steps, exact.ulp, kind_names[exact.kind]));
}

Ledger::Ledger(const Job& job, const Oracle& oracle, const Probes& probes, const FittedScreen* screen, Plot empty_plot)
    : job_(job),
      oracle_(oracle),
      probes_(probes),
      screen_(screen),
      plot_(std::move(empty_plot)),
      bins_(plot_.bins.size()) {
  for (const Probe& probe : probes.list()) {
    rules_.metrics[rules_.probes] = probe.metric;
    rules_.allowed[rules_.probes++] = probe.allowed;
  }
  bars_ = rules_;
  for (int channel = 0; channel < channel_count; ++channel) bars_.ranks[channel] = bar_of(channel);
}

size_t Ledger::room_in(int channel) const {
  return channel == 0 ? worst_kept : channel < kind_count ? examples_kept : 1;
}

Rank Ledger::bar_of(int channel) const {
  const std::vector<Entry>& ranking = rankings_[channel];
  return ranking.size() < room_in(channel) ? Rank{0, ~0ULL} : ranking.back().rank;
}

Bars Ledger::bars() const {
  const std::lock_guard lock(mutex_);
  return bars_;
}

void Ledger::add(const Tally& tally, u64 inputs) {
  const std::lock_guard lock(mutex_);
  for (int i = 0; i < counter_count; ++i) counters_[i] += tally.counters[i];
  for (int i = 0; i < kind_count; ++i) kind_steps_[i] = std::max(kind_steps_[i], tally.kind_steps[i]);
  inputs_ += inputs;
}

void Ledger::add_to_plot(int bin, const Extremes& extremes) {
  const std::lock_guard lock(mutex_);
  if (bin >= 0) bins_[bin].widen(extremes);
}

void Ledger::offer(int channel, const Entry& entry) {
  if (!entry.rank.beats(bar_of(channel))) return;
  std::vector<Entry>& ranking = rankings_[channel];
  // An input may be met twice, and is listed once.
  const auto twin = std::ranges::find(ranking, entry.sample.args, [](const Entry& other) { return other.sample.args; });
  if (twin != ranking.end()) {
    if (!entry.rank.beats(twin->rank)) return;
    ranking.erase(twin);
  }
  ranking.insert(std::ranges::find_if(ranking, [&](const Entry& other) { return entry.rank.beats(other.rank); }),
                 entry);
  if (ranking.size() > room_in(channel)) ranking.pop_back();
  if (channel < channel_count) bars_.ranks[channel] = bar_of(channel);
}

Verdict Ledger::judge_and_rank(const Sample& sample, const Bars& earlier) {
  const Verdict verdict = oracle_.judge(sample.args, sample.got);
  ++mpfr_calls_;
  if (verdict.undecided) {
    const std::lock_guard lock(mutex_);
    if (!first_undecided_ || sample.index < first_undecided_->index) first_undecided_ = sample;
    return verdict;
  }
  const std::array<double, probe_count> bounds = probes_.bounds_at(sample.args);
  const auto enter = [&](int channel, u64 key) {
    // Bars only rise, so most samples need not queue for the lock.
    if (channel < channel_count && !Rank{key, sample.index}.beats(earlier.ranks[channel])) return;
    const std::lock_guard lock(mutex_);
    offer(channel, {{key, sample.index}, sample, verdict});
  };
  for_each_channel(
      verdict.score, rules_, [&](int probe) { return bounds.at(probe); }, enter);
  for (int part = 0; part < 3 && oracle_.signature.complex_result && is_ordinary(verdict.score.kind); ++part) {
    enter(first_part_channel + part, to_bits(verdict.parts[part]));
  }
  return verdict;
}

std::vector<Extremes> Ledger::decide(std::span<const Sample> samples, bool counted) {
  std::vector<Verdict> verdicts(samples.size());
  const Bars now = bars();
  in_runs(samples.size(), 4, [&](size_t i) { verdicts[i] = judge_and_rank(samples[i], now); });
  if (!counted) return {};
  TallySink sink;
  std::vector<Extremes> places(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    if (verdicts[i].undecided) {
      ++undecided_;
      continue;
    }
    count_score(verdicts[i].score, sink);
    places[i] = sink.extremes;
  }
  add(sink.tally, 0);
  return places;
}

void Ledger::consider(std::span<const Sample> samples) {
  if (samples.empty()) return;
  std::vector<Score> scores(samples.size());
  in_runs(samples.size(), 1024, [&](size_t i) {
    if (!screen_->assess(samples[i].args, samples[i].got, scores[i]))
      throw MeasureError("the device's judge and the host's disagree");
  });
  // For each channel, a heap of the most that each sample could score.
  using Claim = std::pair<Rank, u32>;
  const auto is_weaker = [](const Claim& a, const Claim& b) { return b.first.beats(a.first); };
  std::array<std::vector<Claim>, channel_count> claims;
  Bars now = bars();
  for (u32 i = 0; i < samples.size(); ++i) {
    const auto floor_of = [&](int probe) {
      return floor_at(*samples[i].box, probe, static_cast<u64>(samples[i].args[1]));
    };
    for_each_channel(scores[i], rules_, floor_of, [&](int channel, u64 key) {
      if (const Rank rank{key, samples[i].index}; rank.beats(now.ranks[channel])) claims[channel].emplace_back(rank, i);
    });
  }
  for (auto& heap : claims) std::ranges::make_heap(heap, is_weaker);

  std::vector<bool> asked(samples.size());
  for (size_t wave = 1;; wave *= 2, now = bars()) {
    std::vector<u32> chosen;
    for (int channel = 0; channel < channel_count; ++channel) {
      auto& heap = claims[channel];
      const size_t enough = chosen.size() + wave * room_in(channel);
      while (chosen.size() < enough && !heap.empty() && heap.front().first.beats(now.ranks[channel])) {
        if (!asked[heap.front().second]) chosen.push_back(heap.front().second);
        asked[heap.front().second] = true;
        std::ranges::pop_heap(heap, is_weaker);
        heap.pop_back();
      }
    }
    if (chosen.empty()) return;
    in_runs(chosen.size(), 4, [&](size_t c) {
      const Verdict verdict = judge_and_rank(samples[chosen[c]], now);
      if (!verdict.undecided) audit(oracle_.signature, samples[chosen[c]], scores[chosen[c]], verdict.score);
    });
  }
}

std::vector<Ledger::Entry> Ledger::worst() const {
  const std::lock_guard lock(mutex_);
  return rankings_[0];
}

Case Ledger::case_of(const Entry& entry) const {
  return to_case(oracle_.signature, entry.sample.args, entry.sample.got, entry.verdict, entry.sample.index,
                 job_.subject.positions);
}

void Ledger::write_probes(Result& result) const {
  for (int p = 0; p < rules_.probes; ++p) {
    ProbeResult& found = result.probes.emplace_back(ProbeResult{probes_.list()[p]});
    for (const Entry& entry : rankings_[first_probe_channel + p]) {
      found.ratio = from_bits<double>(entry.rank.key);
      found.error = own_error(rules_.metrics[p], as_limited(entry.verdict.score, rules_.allowed[p]));
      found.bound = probes_.bounds_at(entry.sample.args)[p];
      found.witness = case_of(entry);
    }
  }
}

void Ledger::write(Result& result) const {
  const std::lock_guard lock(mutex_);
  result.inputs = inputs_;
  result.misrounded = counters_[misrounded_counter];
  result.undecided = undecided_;
  if (first_undecided_ && result.undecided != 0) {
    result.note += fmt::format("{}the first undecided input is {}", result.note.empty() ? "" : "; ",
                               format_args(argument_values(oracle_.signature, first_undecided_->args)));
  }
  result.mpfr_calls = mpfr_calls_;
  for (const Entry& entry : rankings_[0]) result.worst.push_back(case_of(entry));
  if (!result.worst.empty()) result.max_ulp = result.worst[0].ulp;
  for (const Entry& entry : rankings_[steps_channel]) {
    result.worst_steps = case_of(entry);
    result.max_steps = entry.rank.key;
  }
  for (const Entry& entry : rankings_[power_of_two_channel]) result.max_ulp_at_power_of_two = entry.verdict.score.ulp;

  u64 ordinary = inputs_ - result.undecided;
  for (int k = 1; k < kind_count; ++k) {
    const auto kind = static_cast<Kind>(k);
    if (rankings_[k].empty()) continue;
    Mismatch& mismatch = result.mismatches[kind];
    mismatch = {counters_[first_kind_counter + k], own_error(Metric::ulp, rankings_[k][0].verdict.score),
                kind_steps_[k]};
    for (const Entry& entry : rankings_[k]) {
      mismatch.examples.push_back(case_of(entry));
      mismatch.max_steps = std::max<u64>(mismatch.max_steps, entry.verdict.score.steps);
    }
    if (!is_ordinary(kind)) ordinary -= mismatch.count;
  }
  std::copy_n(counters_.begin(), histogram_bins, result.histogram.begin());
  result.histogram[0] = ordinary - std::accumulate(result.histogram.begin() + 1, result.histogram.end(), 0ULL);

  result.plot = plot_;
  for (size_t bin = 0; bin < bins_.size(); ++bin) {
    const Extremes& found = bins_[bin];
    if (found.high != 0)
      result.plot.bins[bin] = {for_plot(-Extremes::error_of(found.low)), for_plot(Extremes::error_of(found.high))};
    result.plot.bins[bin].faults = found.faults;
  }
  write_probes(result);
  for (int part = 0; part < 3; ++part) {
    for (const Entry& entry : rankings_[first_part_channel + part]) {
      result.components.push_back({std::array{"real", "imag", "norm"}[part], case_of(entry)});
      result.components.back().worst.ulp = entry.verdict.parts[part];
    }
  }
}

}  // namespace ulpscope
