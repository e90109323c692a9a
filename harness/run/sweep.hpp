#pragma once

#include <functional>

#include "harness/run/pass.hpp"

namespace ulpscope {

// Takes an input set through all the lanes and into the ledger.
struct Sweep {
  const Job& job;
  const LaneSet& lanes;
  const FittedScreen* screen;  // null if MPFR judges every input
  Ledger& ledger;

  // Ranks a few of these inputs, and then a few more, without counting them. The bars then start near where they will
  // end, so that the full pass refers little, even where errors rise steadily from one input to the next.
  void pilot(const Inputs& inputs, u64 begin, u64 end) const;

  // Judges from `begin` until `end` or until `go_on` says no, and returns the index reached. `by_box`, if given, gets
  // each box's extremes.
  u64 run(const Inputs& inputs, u64 begin, u64 end, const std::function<bool()>& go_on,
          std::vector<Extremes>* by_box = nullptr) const;

  // Ranks these without counting them.
  void retry(const std::vector<Args>& inputs) const;
};

}  // namespace ulpscope
