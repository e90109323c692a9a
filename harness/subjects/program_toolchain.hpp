#pragma once

#include "harness/subjects/builder.hpp"

namespace ulpscope {

// A compiler that is a program and takes GCC's options: g++, clang++, nvcc or hipcc.
class ProgramToolchain final : public Toolchain {
 public:
  // The user's flags come after `flags` and before `output_flags`. With `links`, libraries count as inputs too.
  ProgramToolchain(std::string program, std::string source_name, std::vector<std::string> flags,
                   std::vector<std::string> output_flags, bool links)
      : program_(std::move(program)),
        source_name_(std::move(source_name)),
        flags_(std::move(flags)),
        output_flags_(std::move(output_flags)),
        links_(links) {}

  [[nodiscard]] std::string identity(const Setting& setting) const override;
  [[nodiscard]] Compiled compile(const std::string& source, const Setting& setting) const override;

 private:
  [[nodiscard]] std::vector<std::string> program_for(const Setting& setting) const;

  std::string program_;
  std::string source_name_;
  std::vector<std::string> flags_;
  std::vector<std::string> output_flags_;
  bool links_;
};

// The words of the flags, each @FILE followed by those that it holds.
std::vector<std::string> expanded_flags(const std::string& flags, const std::string& directory);

// The same on any machine. The system's files are left out: the versions of compiler and library stand for them.
std::string digest_of_contents(const std::vector<std::string>& paths);

}  // namespace ulpscope
