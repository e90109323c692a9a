#pragma once

#include <array>
#include <csignal>

#include "harness/workers/worker.hpp"

namespace ulpscope {

// One call of a subject may take this long, unless --timeout says otherwise.
constexpr double default_patience_seconds = 60;

inline constexpr std::array<int, 3> interrupt_signals = {SIGINT, SIGTERM, SIGHUP};

// Carries out a plan in worker processes, so that a crash, a hang or a poisoned GPU costs one result. An interrupt
// gives a partial report. Progress is kept in the cache under `journal`, if that is not empty, and taken up again if
// `resume`. The calling process must have no other threads.
Report supervise(const Plan& plan, const std::string& journal, bool resume);

// For when the results are safe elsewhere.
void forget_progress(const Plan& plan, const std::string& journal);

}  // namespace ulpscope
