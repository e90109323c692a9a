#pragma once

// The commands, once the command line is parsed. Each returns the exit code, or throws UsageError or MeasureError.

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/config.hpp"
#include "harness/cli/options.hpp"
#include "reports/gate/gate.hpp"

namespace ulpscope {

// Paths to write to; "-" is stdout, and then the terminal's table is left out.
struct Destinations {
  std::string json;
  std::string html;
  std::string junit;
  std::string markdown;
  std::string csv;
  std::string colour = "auto";

  // Adds the config's outputs of the forms not yet asked for, unless their paths are taken or among `spared`.
  void adopt(const Config& config, std::vector<std::string> spared = {});
  // Before any work. None may be one of the `inputs`.
  void require_writable(const std::vector<std::string>& inputs = {}) const;
  void write(const Report& report) const;
  [[nodiscard]] bool wants_colour() const;
  [[nodiscard]] bool takes_stdout() const;
};

struct Arguments {
  std::vector<std::string> command_line;
  std::vector<std::string> operands;
  Request request;
  GateOptions gate;
  Destinations outputs;
  std::string config;
  std::string shard;
  std::string position;
  std::string architecture;
  bool resume = false;
  bool update_baseline = false;
};

int run_command(Arguments arguments);
int evaluate_command(Arguments arguments);
int compile_command(Arguments arguments);
int check_command(Arguments arguments);
int compare_command(Arguments arguments);
int report_command(Arguments arguments);
int merge_command(Arguments arguments);
int list_command(Arguments arguments);
int cache_command(Arguments arguments);

// The files that the gate and the requests name, which no output may replace.
std::vector<std::string> files_read(const Arguments& arguments, const std::vector<Request>& requests = {});

// For a report with no gate: 3 if anything failed, was cut short, or nothing was measured.
int exit_code_of(const Report& report);

}  // namespace ulpscope
