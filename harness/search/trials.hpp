#pragma once

#include <atomic>

#include "harness/run/sweep.hpp"
#include "harness/search/terrain/terrain.hpp"
#include "harness/search/tried.hpp"

namespace ulpscope {

// Tries sites on the subject, by sampling or enumerating them, and sets their errors.
class Trials {
 public:
  Trials(const Job& job, const Preparation& preparation, const Terrain& terrain, const Sweep& sweep,
         std::function<bool()> go_on);

  // How many inputs have been judged, the edge cases included.
  [[nodiscard]] u64 done() const { return done_; }
  [[nodiscard]] u64 left() const;
  void count_hunted(u64 inputs) { done_ += inputs; }

  // The best few in each brood, which is a run of so many sites, shrink to their worst inputs.
  struct Pins {
    size_t brood;
    size_t few;
  };

  struct Round {
    std::vector<Site> sites;
    Pins pins;
    u64 wanted;  // inputs in all, of which some sites get fewer
    Inputs inputs;
    std::vector<u64> ends;  // of each site's inputs
  };

  // With up to `count` inputs each. One thread may plan a round while another runs the last.
  Round plan(std::vector<Site> sites, u64 count, Pins pins, Random& random);
  void run(Round& round);

 private:
  [[nodiscard]] u64 affordable(const Site& site, u64 count, Random& random) const;
  u64 avoid_repeats(Site& site, u64 count, Random& random);
  void pin(Round& round, const std::vector<size_t>& worst_boxes) const;

  const Job& job_;
  const Preparation& preparation_;
  const Terrain& terrain_;
  const Sweep& sweep_;
  std::function<bool()> go_on_;
  Tried tried_;
  u64 next_index_;
  std::atomic<u64> done_;
};

}  // namespace ulpscope
