#pragma once

// Words and numbers as every form of report shows them.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "reference/support/names.hpp"
#include "reference/support/text.hpp"
#include "reports/model.hpp"

namespace ulpscope {

inline constexpr Names<Status, 3> status_names{"status", {"measured", "unsupported", "error"}};
inline constexpr Names<Coverage, 3> coverage_names{"coverage", {"exhaustive", "sampled", "searched"}};
inline constexpr Names<Finding::Outcome, 6> outcome_names{
    "outcome", {"passed", "failed", "waived", "ungated", "unmeasured", "undecidable"}};
inline constexpr Names<Finding::Change, 5> change_names{"change", {"none", "same", "better", "worse", "new"}};

// Function, type, backend, mode, rounding and subject.
using ResultKey = std::array<std::string, 6>;
ResultKey key_of(const Result& result);

// "exp f32 cuda fast-math (expf)": the default mode and rounding go unsaid.
std::string title(const Result& result);

// The gate's finding for results[index], or null if there was no gate.
const Finding* finding_of(const Report& report, size_t index);

// Whether inputs that were not tried may be worse.
bool is_lower_bound(const Result& result);

// Whether the run, or any result of it, stopped early.
bool is_partial(const Report& report);

// Whether the result holds only some of its inputs: it stopped early, or is one shard's.
bool is_part(const Report& report, const Result& result);

std::optional<Case> first_of(const std::vector<Case>& cases);

// Six decimals, "1.930987", or as many more as it takes to tell the error from `apart_from`.
std::string format_ulp(double ulp, std::optional<double> apart_from = {});
std::string format_steps(std::uint64_t steps);
// "159,912,805"
std::string format_count(std::uint64_t count);
// "1 input", "2 inputs"
std::string counted(std::uint64_t count, std::string_view noun);
// "0x1.8p+1", "true" or "(0x1p+0, -inf)"
std::string format_value(const Value& value);
// "3", with the digits that identify a float if the value is one, else a double.
std::string format_decimal(const Value& value);
// "0x1p+0, 0x1p+1"
std::string format_args(const std::vector<Value>& args);

// "flushed, zero_sign"
std::string kind_list(Kinds kinds);
// "3 flushed, 1 zero_sign", with undecided inputs and violated rules; empty if there are none.
std::string fault_counts(const Result& result);
// "4,194,304 samples, seed 0, range -1:1"
std::string describe_inputs(const Result& result);
// "exp(-0x1.bcc73p+3) = 0x1.edb66ap-21, should be 0x1.edb666p-21"
std::string describe(const Result& result, const Case& input);

// The words as one line for a POSIX shell.
std::string shell_line(const std::vector<std::string>& words);
// The command that repeats one input.
std::string eval_command(const Result& result, const Case& input);

}  // namespace ulpscope
