#pragma once

#include <string>
#include <vector>

#include "harness/cli/options.hpp"
#include "harness/run/job.hpp"

namespace ulpscope {

constexpr size_t max_jobs = 20'000;

// The jobs that a request asks for: each function with each type, backend, mode, rounding and subject. Throws
// UsageError. `shards` is how many share the work.
std::vector<Job> plan_jobs(const Request& request, u64 shards = 1);

// "90", "1.5s", "200ms", "5m" or "2h", in seconds. Throws UsageError.
double parse_duration(std::string_view what, const std::string& text);

}  // namespace ulpscope
