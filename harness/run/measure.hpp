#pragma once

#include <functional>

#include "harness/screen/self_test.hpp"

namespace ulpscope {

// A job's inputs, in the order of their indices.
Inputs inputs_of(const Job& job);

// Where part `index` of `count` starts.
inline u64 shard_start(const Inputs& inputs, u64 index, u64 count) {
  return inputs.begin() + static_cast<u64>(Bits{inputs.end() - inputs.begin()} * index / count);
}

// All that a job needs before its subject runs.
struct Preparation {
  explicit Preparation(const Job& job);

  Oracle oracle;
  Probes probes;
  std::unique_ptr<FittedScreen> screen;  // null if MPFR judges every input
  std::optional<Inputs> inputs;
  std::optional<SelfTest> self_test;
  std::string note;
};

// A result so far, and the index from which it goes on.
struct Progress {
  static constexpr u64 finished = ~0ULL;
  Result result;
  u64 next = 0;
};

// Measures the shard's part of a job, going on from `earlier` if that was the same measurement. `report` hears of the
// progress every few seconds. The result is partial if the watch says stop.
Progress measure(const Job& job, const Preparation& preparation, Backend& backend, const Shard& shard,
                 const std::optional<Progress>& earlier, const std::function<void(const Progress&)>& report);

}  // namespace ulpscope
