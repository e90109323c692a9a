#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "reference/oracle.hpp"

namespace ulpscope {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

constexpr int max_threads = 1024;

// Memory that a worker shares with its supervisor, who can read it even after the worker has died.
struct Watch {
  // A thread's current call of the subject.
  struct alignas(64) Call {
    std::atomic<Clock::rep> entered;  // 0 outside a call
    volatile u32 at;                  // the input being evaluated
    const void* const* args;          // the worker's own arrays, or null where the subject runs elsewhere
    const Signature* signature;
  };

  std::array<Call, max_threads> calls;
  std::atomic<int> calls_used;
  std::atomic<Clock::rep> started;  // measuring the current result; 0 while it is being prepared
  std::atomic<u64> done;
  std::atomic<u64> total;
  std::atomic<bool> stop;  // finish the batches in hand, and report
  std::atomic<bool> has_culprit;
  Args culprit;

  // The longest that any call now under way has taken.
  [[nodiscard]] double longest_call() const;
};

// Call it once before forking.
Watch& watch();

// In a worker: a fatal signal or a call of exit first records the input being evaluated.
void record_culprit_on_death();

// Marks this thread as inside the subject while it lives.
class SubjectCall {
 public:
  explicit SubjectCall(const Signature* signature = nullptr, const void* const* args = nullptr);
  SubjectCall(const SubjectCall&) = delete;
  SubjectCall& operator=(const SubjectCall&) = delete;
  ~SubjectCall() { call_.entered = 0; }

  [[nodiscard]] volatile u32* at() const { return &call_.at; }

 private:
  Watch::Call& call_;
};

}  // namespace ulpscope
