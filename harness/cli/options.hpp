#pragma once

#include <string>
#include <vector>

namespace ulpscope {

// What to measure, as typed on the command line or in one [[run]] of a config. Empty means the default.
struct Request {
  std::vector<std::string> functions;
  std::vector<std::string> types;
  std::vector<std::string> modes;
  std::vector<std::string> roundings;
  std::vector<std::string> backends;
  std::vector<std::string> devices;
  std::string threads;

  std::string samples;
  bool exhaustive = false;
  std::string seed;
  std::vector<std::string> ranges;
  std::string inputs;
  std::vector<std::string> columns;
  std::string search;

  std::vector<std::string> includes;
  std::string expr;
  std::string batch;
  std::string label;
  std::string flags;
  std::string compiler;
  std::string library;
  std::string command;
  std::vector<std::string> subjects;  // labels to keep, such as __expf

  std::string exact;
  bool no_screen = false;
  std::string timeout;

  std::string directory;  // where relative paths start and compilers and commands run: a config's own folder
  std::string origin;     // "ulpscope.toml:12", for messages

  bool operator==(const Request&) const = default;
};

}  // namespace ulpscope
