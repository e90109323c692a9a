#pragma once

#include "harness/crosscheck/differences.hpp"
#include "harness/run/measure.hpp"
#include "harness/system/process.hpp"

namespace ulpscope {

// What a run has to do. Its tasks are the jobs, in order, and then the comparisons.
struct Plan {
  std::vector<Job> jobs;
  Shard shard;
  int threads = 0;           // 0 for all cores
  std::string architecture;  // if set, the jobs are only compiled, for this GPU
  std::vector<Peers> comparisons;

  [[nodiscard]] size_t tasks() const { return jobs.size() + comparisons.size(); }
};

// What a worker says of a task: a report that holds its result, and the index from which it goes on.
struct Message {
  u64 task = 0;
  u64 next = Progress::finished;
  Report report;

  [[nodiscard]] bool send(const Descriptor& pipe) const;
  static std::optional<Message> receive(const Descriptor& pipe);
};

// The body of a worker process: does the tasks from `first` on. After an error that may have harmed the process,
// before a task that needs a fresh one, or when the watch says stop, it reports and exits. `earlier` has an entry for
// each job.
[[noreturn]] void work(const Plan& plan, size_t first, const std::vector<std::optional<Progress>>& earlier,
                       const Descriptor& pipe);

Result failed(const Job& job, Status status, std::string reason);

}  // namespace ulpscope
