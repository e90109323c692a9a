#pragma once

#include "harness/backends/backend.hpp"
#include "harness/run/ledger.hpp"

namespace ulpscope {

// Before a job is measured, its screen and its lanes' judge must agree with MPFR on a spread of its inputs, with errors
// planted in some. A bad table or a first run on new hardware can then be refused, but not be wrong.
class SelfTest {
 public:
  // Throws MeasureError if the screen disagrees with MPFR.
  SelfTest(const Oracle& oracle, const FittedScreen& screen, const Inputs& inputs);

  // Throws MeasureError if the lane's judge does.
  void run(Lane& lane) const;

 private:
  Signature signature_;
  std::vector<Args> inputs_;
  std::array<std::vector<Bits>, max_outputs> results_;  // as arrays in their formats' own size
  Tally expected_{};
};

}  // namespace ulpscope
