#pragma once

#include <functional>

#include "harness/backends/backend.hpp"

namespace ulpscope {

// A lane whose inputs are made and whose results are judged on the host, wherever the subject runs.
class HostLane final : public Lane {
 public:
  // Fills one array for each output from one for each argument, all of batch.count values in their formats' own size.
  using Evaluate = std::function<void(const Batch& batch, const void* const* args, void* const* results)>;

  // Memory for an array, numbered through the arguments and then the outputs, that outlasts the lane.
  using Allocate = std::function<void*(size_t number, size_t bytes)>;

  // Each array has room for one value more than the capacity.
  HostLane(const Signature& signature, const FittedScreen* screen, u32 capacity, Evaluate evaluate,
           const Allocate& allocate = {});

  [[nodiscard]] u32 capacity() const override { return capacity_; }
  [[nodiscard]] bool is_on_host() const override { return true; }
  void evaluate(const Batch& batch) override;
  void plant(const Batch& batch, const void* const* results) override;
  const void* results(const Batch& /*batch*/, int output) override { return results_.at(output); }
  void judge(const Batch& batch, Harvest& harvest) override;

 private:
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };

  void generate(const Batch& batch);

  Signature signature_;
  const FittedScreen* screen_;
  u32 capacity_;
  Evaluate evaluate_;
  std::vector<std::unique_ptr<Line[]>> memory_;
  std::array<void*, max_arity> args_{};
  std::array<void*, max_outputs> results_{};
  std::unique_ptr<Referral[]> queue_;
};

// How many lanes of this capacity the host's threads can keep busy.
int host_lane_count(u64 inputs, u32 capacity);

}  // namespace ulpscope
