#pragma once

// The `predicates` suite: checks a backend's predicates against each other and against the bit pattern.

#include "harness/run/measure.hpp"

namespace ulpscope {

inline bool is_suite(const Job& job) { return job.planned.function == "predicates" && !job.own_function; }

// A function whose answers the suite reads. Each is compiled as a part of the suite's job.
struct Predicate {
  std::string function;
  bool against_itself = false;  // the compiler sees that both arguments are x
};
const std::vector<Predicate>& suite_predicates();

// The environment of a job, or of the first of its parts that compiled. Throws as Backend::environment does.
std::map<std::string, std::string> environment_of(const Job& job, Backend& backend);

// Checks the shard's share of the inputs.
Progress check_consistency(const Job& job, const Inputs& inputs, Backend& backend, const Shard& shard);

}  // namespace ulpscope
