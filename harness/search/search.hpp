#pragma once

#include "harness/run/measure.hpp"
#include "harness/run/sweep.hpp"
#include "harness/system/watch.hpp"

namespace ulpscope {

// Spends what is left of the job's budget looking for its worst input, and returns how the maximum grew.
std::vector<Growth> search(const Preparation& preparation, const Sweep& sweep, Backend& backend,
                           Clock::time_point start);

}  // namespace ulpscope
