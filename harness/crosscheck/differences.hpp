#pragma once

// Counts the inputs on which two backends, devices, modes or subjects give different bits.

#include <vector>

#include "harness/backends/backend.hpp"

namespace ulpscope {

// The places of jobs that have one function, type, rounding and input set.
using Peers = std::vector<size_t>;

// Those that span several backends or devices.
std::vector<Peers> find_peers(const std::vector<Job>& jobs);

struct Contender {
  const Job* job;
  Backend* backend;
};

// One for each pair, over the shard's part of the inputs. Incomplete if the watch says stop.
std::vector<Difference> count_differences(const std::vector<Contender>& contenders, const Shard& shard);

}  // namespace ulpscope
