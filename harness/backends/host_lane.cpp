#include "harness/backends/host_lane.hpp"

#include <algorithm>
#include <cstring>

#include "harness/judge/host_judge.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {

HostLane::HostLane(const Signature& signature, const FittedScreen* screen, u32 capacity, Evaluate evaluate,
                   const Allocate& allocate)
    : signature_(signature), screen_(screen), capacity_(capacity), evaluate_(std::move(evaluate)) {
  const auto array = [&](int number, const Format& format) -> void* {
    const size_t lines = size_t{capacity} * format.bytes() / sizeof(Line) + 5;  // the judge reads a vector past the end
    if (allocate) return allocate(number, lines * sizeof(Line));
    return memory_.emplace_back(std::make_unique_for_overwrite<Line[]>(lines)).get();
  };
  for (int a = 0; a < signature.arity; ++a) args_[a] = array(a, signature.args[a]);
  for (int o = 0; o < signature.outputs; ++o) results_[o] = array(signature.arity + o, signature.results[o]);
  if (screen != nullptr) queue_ = std::make_unique_for_overwrite<Referral[]>(capacity);
}

void HostLane::generate(const Batch& batch) {
  const int arity = signature_.arity;
  if (needs_two_words(signature_)) {
    for (size_t i = 0; i < batch.list.size() / 2; ++i) {
      const size_t bytes = signature_.args[i % arity].bytes();
      std::memcpy(static_cast<char*>(args_[i % arity]) + i / arity * bytes, &batch.list[2 * i], bytes);
    }
    return;
  }
  for (const Span& span : batch.spans) {
    for (int a = 0; a < arity; ++a)
      host_judge().generate(span, batch.list.data(), arity, a, signature_.args[a].bytes(), args_[a]);
  }
}

void HostLane::evaluate(const Batch& batch) {
  generate(batch);
  evaluate_(batch, args_.data(), results_.data());
}

void HostLane::plant(const Batch& batch, const void* const* results) {
  generate(batch);
  for (int o = 0; o < signature_.outputs; ++o) {
    std::memcpy(results_[o], results[o], size_t{batch.count} * signature_.results[o].bytes());
  }
}

void HostLane::judge(const Batch& batch, Harvest& harvest) {
  harvest.tally = {};
  harvest.extremes.assign(batch.spans.size(), {});
  const JudgeLaunch launch{screen_->on_host(),         batch.spans.data(), batch.list.data(),
                           {results_[0], results_[1]}, batch.bars,         &harvest.tally,
                           harvest.extremes.data(),    queue_.get(),       capacity_};
  host_judge().judge(launch, screen_->is_wide(), batch.spans.size(), args_.data());
  harvest.referrals.assign(queue_.get(), queue_.get() + harvest.tally.counters[queued_counter]);
}

int host_lane_count(u64 inputs, u32 capacity) {
  return static_cast<int>(std::min<u64>(thread_count(), inputs / capacity + 1));
}

}  // namespace ulpscope
