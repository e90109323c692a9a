#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

enum ExitCode : int { exit_passed = 0, exit_gate_failed = 1, exit_bad_usage = 2, exit_not_measured = 3 };

// The user's command or file is wrong: exit 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request is fine but could not be carried out: exit 3.
struct MeasureError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline ExitCode exit_code_for(const std::exception& error) {
  return dynamic_cast<const UsageError*>(&error) != nullptr ? exit_bad_usage : exit_not_measured;
}

// "unknown function 'epx'; did you mean 'exp'?"
std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& known);

}  // namespace ulpscope
