#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "functions/spelling.hpp"
#include "harness/inputs/grid.hpp"
#include "reports/model.hpp"

namespace ulpscope {

// The code under test, and how to build it.
struct Subject {
  Spelling spelling;     // with the user's includes in its prelude, and the mode's and user's flags in its flags
  std::string compiler;  // empty for the backend's own choice
  std::string directory;
  std::string command;         // a program to stream inputs to, instead of code
  bool needs_headers = false;  // of the user or a library, which a GPU's run-time compiler cannot take
  bool may_be_absent = false;  // if it does not compile it is unsupported, and no error
  int positions = 1;           // input i goes to position i % positions of an array or vector
};

struct Budget {
  u64 inputs = 0;  // one or the other
  double seconds = 0;
};

inline bool judges_on_gpu(std::string_view backend) { return backend == "cuda" || backend == "hip"; }

// One result to measure.
struct Job {
  Result planned;  // its names; the status is `measured` unless it is already known not to be
  std::shared_ptr<const Function> own_function;  // the user's formula, which `overload` then points to
  Overload overload;
  Rounding rounding = Rounding::nearest;
  Subject subject;
  std::vector<Job> parts;  // of the `predicates` suite, which has no subject of its own
  std::string backend;
  std::optional<int> device;

  std::vector<std::optional<Extent>> ranges;  // one for each of the signature's arguments
  u64 samples = 0;
  bool default_samples = false;
  bool exhaustive = false;
  u64 seed = 0;
  std::shared_ptr<const std::vector<Args>> listed;  // the user's inputs
  u64 first_index = 0;                              // sets the position of a lone input
  std::optional<Budget> search;
  std::vector<Args> retries;  // ranked, but not counted

  bool screened = true;
  std::vector<Probe> probes;
  double timeout = 0;  // seconds, or 0 for none
};

}  // namespace ulpscope
