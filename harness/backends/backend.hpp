#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/judge/launch.hpp"
#include "harness/run/job.hpp"
#include "harness/screen/fitted_screen.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {

constexpr size_t max_spans = 1 << 14;  // in one batch

// Whether an argument is too wide for a span's words, as x87's are, so that inputs must be listed.
bool needs_two_words(const Signature& signature);

struct Batch {
  std::vector<Span> spans;  // their results lie end to end
  std::vector<u64> list;    // the arguments of listed spans as stored, in two words each if they need them
  Bars bars;
  u32 count = 0;

  void add_listed(const Signature& signature, std::span<const Args> inputs, u64 index, u32 step = 1);
};

struct Harvest {
  Tally tally{};
  std::vector<Extremes> extremes;   // one for each span
  std::vector<Referral> referrals;  // fewer than the tally's count if the queue overflowed
};

// Room for one batch of one job. Each lane is used by one thread at a time. Failures throw MeasureError.
class Lane {
 public:
  virtual ~Lane() = default;

  [[nodiscard]] virtual u32 capacity() const = 0;
  // Whether the judge is the host's.
  [[nodiscard]] virtual bool is_on_host() const = 0;
  // Runs the subject.
  virtual void evaluate(const Batch& batch) = 0;
  // Takes these arrays as if they were the subject's results.
  virtual void plant(const Batch& batch, const void* const* results) = 0;
  // After either of those: one output as an array in host memory, and the judge's verdict.
  virtual const void* results(const Batch& batch, int output) = 0;
  virtual void judge(const Batch& batch, Harvest& harvest) = 0;
};

using LaneSet = std::vector<std::unique_ptr<Lane>>;

// The subject's results for these inputs, which must fit the lane. The first has this index.
std::vector<Outputs> evaluate_list(Lane& lane, const Signature& signature, std::span<const Args> inputs, u64 index,
                                   u32 step = 1);

// The library has no such function: the result is unsupported, which is no error.
struct Unsupported : MeasureError {
  using MeasureError::MeasureError;
};

// What the lanes of a job are for.
struct LaneRequest {
  const FittedScreen* screen = nullptr;  // null if they will not judge
  u64 inputs = 0;
  bool for_host = false;        // the results will be read on the host, by as many threads as there are
  u32 largest_batch = 1 << 20;  // for the host
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Compiles what the jobs need, all together. It comes before the other calls, and leaves failures for them to throw.
  virtual void build(std::span<const Job* const> jobs) = 0;
  // The device, driver, compiler and library. Throws Unsupported or MeasureError if the job did not build.
  [[nodiscard]] virtual std::map<std::string, std::string> environment(const Job& job) = 0;
  // Lanes with a screen last until the next call; others as long as the backend.
  virtual LaneSet open(const Job& job, const LaneRequest& request) = 0;
  // More lanes like those last opened, if they are a device's.
  virtual LaneSet more_lanes(int /*count*/, u32 /*capacity*/) { return {}; }
  // After a job's last batch. Throws MeasureError if the subject then shows that it failed.
  virtual void finish() {}
};

// Which device or architecture to use.
struct Target {
  std::string backend;
  std::optional<int> device;  // all that are like the first, if none is named
  std::string architecture;   // to compile for it alone, with no device
};

// Throws MeasureError if there is no such device. A process that has called this must not fork.
std::unique_ptr<Backend> open_backend(const Target& target);

struct Availability {
  std::vector<std::string> devices;
  std::string detail;  // what was found, and what is missing
};

// Looks in a child process, so that the caller may still fork. With `devices_only` it stops at finding none.
Availability look_for(const std::string& backend, bool devices_only = false);
// Throws UsageError unless the target's compiler knows its architecture. It too asks in a child process, because
// hipRTC crashes on a name that it does not know.
void require_architecture(const Target& target);

}  // namespace ulpscope
