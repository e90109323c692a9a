#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <limits>

#include "reference/support/errors.hpp"
#include "reference/support/files.hpp"
#include "reports/model.hpp"

namespace ulpscope::samples {

constexpr double inf = std::numeric_limits<double>::infinity();

inline Case input(const std::string& arg, double ulp, std::uint64_t steps, std::uint64_t index = 0) {
  return {.args = {{arg}},
          .replay = {arg},
          .got = {"0x1.edb66ap-21"},
          .rounded = {"0x1.edb666p-21"},
          .ulp = ulp,
          .steps = steps,
          .index = index};
}

inline Result measured(const std::string& function = "exp", double ulp = 1.9309871, std::uint64_t steps = 2) {
  Result result{.function = function,
                .type = "f32",
                .backend = "cuda",
                .mode = "default",
                .rounding = "nearest",
                .subject = function + "f",
                .route = "native",
                .eval_options = {"--type", "f32"}};
  result.input_set.samples = result.inputs = 4096;
  result.misrounded = steps > 0 ? 100 : 0;
  result.max_ulp = ulp;
  result.max_steps = steps;
  result.worst = {input("-0x1.bcc73p+3", ulp, steps)};
  if (steps > 0) result.worst_steps = result.worst[0];
  return result;
}

inline Result unmeasured(const std::string& function, Status status) {
  return {.function = function,
          .type = "f32",
          .backend = "cuda",
          .mode = "default",
          .rounding = "nearest",
          .subject = function + "f",
          .status = status,
          .reason = "no such luck"};
}

inline Result with_fault(Result result, Kind kind, double ulp = inf, std::uint64_t steps = unbounded_steps) {
  Case example = input("0x1p-130", ulp, steps, 7);
  example.kind = kind;
  result.mismatches[kind] = {3, ulp, steps, {example}};
  result.misrounded += kind == Kind::zero_sign ? 0 : 3;
  return result;
}

inline Report report_of(std::vector<Result> results) {
  return {.tool_version = "0.1.0", .results = std::move(results)};
}

// The message of the UsageError that the action throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "(accepted)";
}

// A file that lasts until the test program ends.
inline std::string saved(const std::string& name, const std::string& text) {
  static const struct Folder {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("ulpscope-test-" + std::to_string(getpid()));
    Folder() { std::filesystem::create_directories(path); }
    ~Folder() { std::filesystem::remove_all(path); }
  } folder;
  write_file(folder.path / name, text);
  return folder.path / name;
}

// Every field of the model has a value other than its default.
inline Report full_report() {
  Result exp = with_fault(with_fault(measured(), Kind::flushed, 524288.25, 524288), Kind::spurious_nan);
  exp.exact = "exp(x)";
  exp.run = 1;
  exp.environment = {{"device", "NVIDIA H100"}, {"flags", "-O2"}};
  exp.note = "a reduced sample";
  exp.coverage = Coverage::searched;
  exp.partial = true;
  exp.input_set = {4096, ~0ULL, {"-100:1"}, "9f2c", "10s", 1};
  exp.undecided = 1;
  exp.max_ulp_at_power_of_two = 0.5 + 0x1p-53;
  exp.worst[0].position = 0;
  exp.histogram[0] = 3996;
  exp.plot = {{{{-100, -0x1p-149, 2}, {0x1p-149, 1, 2}}}, {{-1.5F, 0.25F}, {}, {}, {-0.5F, 0x1p100F, 6}}};
  exp.probes = {{{Metric::absolute, "2^-21", "x < 0", bit_of(Kind::flushed)}, 0.5, 0x1p-22, 0x1p-21, exp.worst[0]}};
  exp.components = {{"real", {.args = {{"0x1p+0", "-inf"}}, .got = {std::int64_t{-3}}, .rounded = {true}, .ulp = inf}}};
  exp.consistency = {{"isnan(x) is x != x", 2, {input("nan", 0, 0)}, {{"nan", 2}, {"zero", 0}}}};
  exp.growth = {{100, 0.25, 1.5}, {4000, 1.5, exp.max_ulp}};
  exp.seconds = 0.013;
  exp.mpfr_calls = 12;
  Report report = report_of({exp, unmeasured("sinpi", Status::unsupported)});
  report.created = "2027-01-02T03:04:05Z";
  report.command = {"ulpscope", "run"};
  report.environment = {{"mpfr", "4.2.0"}};
  report.shard = {1, 2};
  report.partial = true;
  report.differences = {{"exp", "f32", "nearest", "cuda default expf", "host default expf", 4096, 1}};
  report.differences[0].examples = {{{{"0x1p+0"}}, {"0x1p+1"}, {"nan"}, 5}};
  const Finding failed{Finding::Outcome::failed,
                       Finding::Change::added,
                       "1 ulp",
                       "--max-ulp",
                       {"too large"},
                       exp.worst[0],
                       inf,
                       1,
                       {1.5F}};
  report.gate = {
      1, "FAILED: 1 failed.", {failed, {Finding::Outcome::unmeasured}}, {"the run is partial"}, {"a stale waiver"}};
  return report;
}

}  // namespace ulpscope::samples
