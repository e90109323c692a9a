#pragma once

#include <string>
#include <vector>

#include "harness/cli/options.hpp"
#include "reports/gate/gate.hpp"

namespace ulpscope {

// A project's suite, from `--config FILE`. Paths in the gate and the outputs already start at the file's folder; those
// in a run start at its `directory`.
struct Config {
  // One for each [[run]], or the top level alone. The results of runs[i] must carry `run = i + 1` for the gate.
  std::vector<Request> runs;
  GateOptions gate;
  std::string json;
  std::string html;
  std::string junit;
  std::string markdown;
  std::string csv;

  // The config's gate and the command line's together. Their limits all apply; a typed baseline replaces the config's.
  [[nodiscard]] GateOptions gate_with(GateOptions typed) const;
};

// Throws UsageError, naming the line.
Config load_config(const std::string& path);

}  // namespace ulpscope
