#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "harness/run/job.hpp"
#include "harness/run/probes.hpp"
#include "harness/screen/fitted_screen.hpp"

namespace ulpscope {

// One input and what the subject gave for it.
struct Sample {
  Args args{};
  Outputs got{};
  u64 index = 0;
  const Box* box = nullptr;
};

// A job's counts and rankings. Only MPFR's verdicts enter a ranking. Any thread may call it.
class Ledger {
 public:
  struct Entry {
    Rank rank;
    Sample sample;
    Verdict verdict;
  };

  Ledger(const Job& job, const Oracle& oracle, const Probes& probes, const FittedScreen* screen, Plot empty_plot);

  [[nodiscard]] Bars bars() const;

  // What the judge counted for itself.
  void add(const Tally& tally, u64 inputs);
  void add_to_plot(int bin, const Extremes& extremes);

  // Judges each sample by MPFR and ranks it. If `counted`, it also counts them, and returns each one's place in a plot.
  std::vector<Extremes> decide(std::span<const Sample> samples, bool counted);

  // Ranks samples that the judge has counted and thinks may be records, asking MPFR about as few as will do.
  void consider(std::span<const Sample> samples);

  [[nodiscard]] std::vector<Entry> worst() const;

  // Fills in the result's figures.
  void write(Result& result) const;

 private:
  static constexpr int first_part_channel = channel_count;  // the real part, the imaginary part, the norm

  [[nodiscard]] size_t room_in(int channel) const;
  [[nodiscard]] Rank bar_of(int channel) const;
  void offer(int channel, const Entry& entry);
  Verdict judge_and_rank(const Sample& sample, const Bars& earlier);
  [[nodiscard]] Case case_of(const Entry& entry) const;
  void write_probes(Result& result) const;

  const Job& job_;
  const Oracle& oracle_;
  const Probes& probes_;
  const FittedScreen* screen_;
  Bars rules_;

  mutable std::mutex mutex_;
  Bars bars_;
  std::array<std::vector<Entry>, first_part_channel + 3> rankings_;
  std::array<u64, counter_count> counters_{};
  std::array<u64, kind_count> kind_steps_{};
  Plot plot_;
  std::vector<Extremes> bins_;
  u64 inputs_ = 0;
  std::optional<Sample> first_undecided_;
  std::atomic<u64> undecided_ = 0;
  std::atomic<u64> mpfr_calls_ = 0;
};

// Counts scores as the judge does.
struct TallySink {
  Tally tally{};
  Extremes extremes{};

  void count(int counter) { ++tally.counters[counter]; }
  void raise_steps(Kind kind, u64 steps) {
    u64& most = tally.kind_steps[static_cast<int>(kind)];
    most = std::max(most, steps);
  }
  void plot(const Extremes& other) { extremes = other; }
};

// Throws MeasureError unless the screen's score of a sample bears out MPFR's.
void audit(const Signature& signature, const Sample& sample, const Score& screened, const Score& exact);

}  // namespace ulpscope
