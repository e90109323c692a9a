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
  void clear();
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

  struct Sought {
    const Box* box;  // not a listed one
    double error;
  };

  // Goes over some boxes again, uncounted, for an input of each that has the error given. It needs a screen.
  std::vector<std::optional<Args>> locate(const Inputs& inputs, std::span<const Sought> sought);

  // Given the bits of the results for a box's last inputs, or none at first, it returns its next inputs, or none at
  // the end. Each is one word for each argument, and there are at most `longest_reply` of them.
  using Reply = std::function<std::span<const u64>(size_t box, std::span<const u64> results)>;
  static constexpr u32 longest_reply = 1024;

  // Judges inputs that are chosen within each box in the light of earlier results, numbering them from the box's index.
  // Returns how many there were in all. It needs a screen, and a function with one output.
  u64 converse(const Inputs& inputs, const Reply& reply);

  [[nodiscard]] bool is_on_host() const { return lanes_[0]->is_on_host(); }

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
