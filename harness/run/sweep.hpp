#pragma once

#include <functional>

#include "harness/backends/backend.hpp"
#include "harness/run/ledger.hpp"

namespace ulpscope {

// Part of an input set as a batch, with the box that each span came from.
struct Portion {
  Batch batch;
  std::vector<const Box*> boxes;

  // Every step-th index from `begin` to `end`, or as many of them as one batch can describe. Returns where it stopped.
  u64 fill(const Inputs& inputs, const Signature& signature, u64 begin, u64 end, u32 step = 1);
};

// Takes inputs through the lanes and into the ledger.
class Sweep {
 public:
  Sweep(const Job& job, const LaneSet& lanes, const FittedScreen* screen, Ledger& ledger)
      : job_(job), lanes_(lanes), screen_(screen), ledger_(ledger) {}

  // Ranks a few of these inputs, and then a few more, without counting them. The bars then start near where they will
  // end, so that the full pass refers little, even where errors rise steadily from one input to the next.
  void pilot(const Inputs& inputs, u64 begin, u64 end);

  // Judges from `begin` until `end` or until `go_on` says no, and returns the index reached. `by_box`, if given, gets
  // each box's extremes.
  u64 run(const Inputs& inputs, u64 begin, u64 end, const std::function<bool()>& go_on,
          std::vector<Extremes>* by_box = nullptr);

  // Ranks these without counting them.
  void retry(const std::vector<Args>& inputs);

 private:
  struct Pass;
  u64 drive(const Inputs& inputs, u64 begin, u64 end, u32 step, const std::function<bool()>& go_on,
            std::vector<Extremes>* by_box);

  const Job& job_;
  const LaneSet& lanes_;
  const FittedScreen* screen_;
  Ledger& ledger_;
};

}  // namespace ulpscope
