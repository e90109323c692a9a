#pragma once

#include "harness/backends/backend.hpp"

namespace ulpscope {

// A subject that is a program of its own; docs/own-code.md gives the protocol. Failures throw MeasureError.
class Command {
 public:
  explicit Command(const Job& job);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  // They take turns at the one program, so that a GPU framework is loaded only once.
  LaneSet lanes(const LaneRequest& request);

  // Ends the input. The program must then exit with status 0 and nothing more to say.
  void finish();

  static std::map<std::string, std::string> environment(const Job& job);

 private:
  class Program;

  void evaluate(u32 count, const void* const* args, void* const* results);
  [[nodiscard]] std::string fatal_input(u32 count, const void* const* args, void* const* results) const;

  const Job& job_;
  std::unique_ptr<Program> program_;
};

}  // namespace ulpscope
