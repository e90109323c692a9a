#pragma once

#include "harness/system/watch.hpp"
#include "harness/workers/worker.hpp"

namespace ulpscope {

// One line on stderr, drawn only on a terminal and only once a run has taken a moment.
class ProgressBar {
 public:
  explicit ProgressBar(const Plan& plan);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void draw(size_t task);

 private:
  const Plan& plan_;
  std::vector<double> work_before_;  // each task, and the end
  Clock::time_point start_ = Clock::now();
  // When measuring was first seen, and how far it had come: compiling and resuming say nothing of the pace.
  std::optional<std::pair<Clock::time_point, double>> first_seen_;
  bool drawn_ = false;
};

}  // namespace ulpscope
