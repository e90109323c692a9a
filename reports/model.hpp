#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reference/metrics.hpp"

namespace ulpscope {

// A real number as a hex float ("0x1.8p+1", "-inf", "nan"), an integer or a boolean.
using Scalar = std::variant<std::string, std::int64_t, bool>;
// One scalar, or two: a complex number, a pair of results, or the two lanes of a packed type.
using Value = std::vector<Scalar>;

// One input, certified by MPFR. An unbounded error is infinity or unbounded_steps.
struct Case {
  std::vector<Value> args;
  std::vector<std::string> replay;  // what follows `eval FUNCTION` to name this very input, NaN payloads included
  Value got;
  Value rounded;
  double ulp = 0;
  std::uint64_t steps = 0;
  Kind kind = Kind::none;
  std::uint64_t index = 0;      // place in the input set: of two equal errors the lower index ranks first
  std::optional<int> position;  // place in the array given to a batch subject

  bool operator==(const Case&) const = default;
};

// How many cases a ranking keeps.
constexpr size_t worst_kept = 5;
constexpr size_t examples_kept = 3;

struct Mismatch {
  std::uint64_t count = 0;
  double max_ulp = 0;
  std::uint64_t max_steps = 0;
  std::vector<Case> examples;  // largest error first

  bool operator==(const Mismatch&) const = default;
};

// Part of a plot's axis: `bins` bins, evenly spaced in the bit patterns of doubles, from `from` up to `to`. Both ends
// have one sign and are finite and not zero; zeros and infinities fall in the nearest bin of their sign.
struct Stretch {
  double from = 0;
  double to = 0;
  int bins = 0;

  bool operator==(const Stretch&) const = default;
};

struct PlotBin {
  float low = 1;  // extremes of the signed error (result - exact) in ulp; low > high where no ordinary result fell
  float high = -1;
  Kinds faults = 0;

  bool operator==(const PlotBin&) const = default;
};

// One axis for one argument. Two for more (the first two arguments, or the parts of a complex one), and then the bin
// of (i, j) is bins[i * columns + j]. Stretches ascend. There are at most about 600 bins for one axis, 1,100 for two.
struct Plot {
  std::vector<std::vector<Stretch>> axes;
  std::vector<PlotBin> bins;

  bool operator==(const Plot&) const = default;
};

// A limit that the summary figures cannot decide, so the judge must watch it input by input.
struct Probe {
  Metric metric = Metric::ulp;
  std::string bound;  // a formula of x, y and z
  std::string where;  // a condition on x, y and z; empty for every input
  Kinds allowed = 0;  // results of these kinds are passed over, but out_of_range then counts as an ordinary result

  bool operator==(const Probe&) const = default;
};
constexpr size_t max_probes = 4;  // for one result

// The input that came nearest to a probe's bound, or passed it furthest. A special fault counts with its own error,
// and a misrounded result counts as over a bound of 0.5 ulp or less. The probe holds if ratio <= 1.
struct ProbeResult {
  Probe probe;
  double ratio = 0;  // error / bound
  double error = 0;
  double bound = 0;
  std::optional<Case> witness;  // none if no input met the condition

  bool operator==(const ProbeResult&) const = default;
};

// One rule of the `predicates` suite. A result of that suite fails any gate that covers it if a rule is violated.
struct Consistency {
  std::string rule;
  std::uint64_t violations = 0;
  std::vector<Case> examples;
  std::map<std::string, std::uint64_t> by_class;  // violations for each class of input tried: "nan", "subnormal", ...

  bool operator==(const Consistency&) const = default;
};

// Which inputs were asked for. Two results are comparable only if these are equal.
struct InputSet {
  std::uint64_t samples = 0;  // 0 for an exhaustive run or a file
  std::uint64_t seed = 0;
  std::vector<std::string> ranges;  // "LO:HI" for each argument, or none
  std::string file;                 // a digest of the inputs read from a file
  std::string search;               // the budget: a count in decimal, or a time as typed
  std::uint64_t revision = 0;       // rises when the fields above come to mean other inputs

  [[nodiscard]] bool is_timed() const {
    return search.ends_with('s') || search.ends_with('m') || search.ends_with('h');
  }
  bool operator==(const InputSet&) const = default;
};

struct Growth {
  std::uint64_t inputs = 0;
  double seconds = 0;
  double max_ulp = 0;

  bool operator==(const Growth&) const = default;
};

// The largest error of one part of a result: "real", "imag" and "norm" for complex numbers.
struct Component {
  std::string name;
  Case worst;  // its ulp is this part's error

  bool operator==(const Component&) const = default;
};

enum class Status { measured, unsupported, error };
enum class Coverage { exhaustive, sampled, searched };

struct Result {
  // These six name a result, and no two results of a report share them all.
  std::string function;
  std::string type;
  std::string backend;  // "host", "cuda", "hip", "opencl"; "opencl:1" where one run has several devices of a backend
  std::string mode;
  std::string rounding;
  std::string subject;

  std::string route;  // "native", "intrinsic", "widened", "formula", "emulated", "library", "user" or "command"
  int run = 0;        // which [[run]] of a config asked for it, from 1
  std::string exact;  // the user's own formula for the truth, if any
  std::map<std::string, std::string> environment;  // device, driver, compiler, library, flags, expression
  std::vector<std::string> eval_options;           // what follows a case's replay to repeat it
  Status status = Status::measured;
  std::string reason;  // why it was not measured
  std::string note;    // something to know about a measured result, such as a reduced sample

  Coverage coverage = Coverage::sampled;
  bool partial = false;  // stopped early
  InputSet input_set;
  std::uint64_t inputs = 0;
  std::uint64_t misrounded = 0;
  std::uint64_t undecided = 0;  // inputs whose exact value could not be settled; they pass no gate
  double max_ulp = 0;
  std::uint64_t max_steps = 0;
  std::vector<Case> worst;             // by ulp, largest first
  std::optional<Case> worst_steps;     // the first input with max_steps, if that is not 0
  double max_ulp_at_power_of_two = 0;  // among exact values that are powers of two, where opencl_ulp is twice ulp
  std::map<Kind, Mismatch> mismatches;
  std::array<std::uint64_t, histogram_bins> histogram{};  // ordinary results by steps
  Plot plot;
  std::vector<ProbeResult> probes;
  std::vector<Component> components;
  std::vector<Consistency> consistency;
  std::vector<Growth> growth;  // how a search's maximum rose

  // The cost, which unlike the rest varies from run to run.
  double seconds = 0;
  std::uint64_t mpfr_calls = 0;

  bool operator==(const Result&) const = default;
};

// Inputs on which two backends or modes gave different bits (all NaNs count as one).
struct Difference {
  struct Example {
    std::vector<Value> args;
    Value first;
    Value second;
    std::uint64_t index = 0;

    bool operator==(const Example&) const = default;
  };
  std::string function;
  std::string type;
  std::string rounding;
  std::string first;  // "backend mode subject"
  std::string second;
  std::uint64_t inputs = 0;
  std::uint64_t count = 0;
  std::vector<Example> examples;  // lowest indices first

  bool operator==(const Difference&) const = default;
};

// What a gate found for one result.
struct Finding {
  enum class Outcome { passed, failed, waived, ungated, unmeasured, undecidable };
  enum class Change { none, same, better, worse, added };  // against a baseline
  Outcome outcome = Outcome::ungated;
  Change change = Change::none;
  std::string limit;                 // in words: "2 steps"
  std::string source;                // where the limit comes from
  std::vector<std::string> reasons;  // why it failed, was waived or cannot be decided
  std::optional<Case> witness;
  std::optional<double> used;      // the largest error / bound
  std::optional<double> exceeded;  // the limit or baseline figure that max_ulp is over, so the two print apart
  // The limit in ulp at each bin of a one-axis plot (one value if constant; negative where there is none).
  std::vector<float> line;

  bool operator==(const Finding&) const = default;
};

struct GateResult {
  int exit_code = 0;
  std::string summary;                // one sentence: the verdict and its counts
  std::vector<Finding> findings;      // one for each result, in their order
  std::vector<std::string> problems;  // failures of the whole: results missing from a baseline, a partial run
  std::vector<std::string> notes;     // waivers no longer needed

  bool operator==(const GateResult&) const = default;
};

struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  bool operator==(const Shard&) const = default;
};

struct Report {
  std::string tool_version;
  std::string created;  // ISO 8601, UTC
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;  // system, cpu, mpfr
  Shard shard;
  bool partial = false;  // interrupted: it passes no gate
  std::vector<Result> results;
  std::vector<Difference> differences;
  std::optional<GateResult> gate;

  bool operator==(const Report&) const = default;
};

}  // namespace ulpscope
