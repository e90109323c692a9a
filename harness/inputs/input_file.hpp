#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reference/oracle.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {

// The file is sound, but was written for another type.
struct OtherType : UsageError {
  using UsageError::UsageError;
};

// The user's list or table of inputs; docs/own-code.md gives the rules. Failures throw UsageError, naming the line.
class InputFile {
 public:
  static constexpr size_t max_mebibytes = 512;
  static constexpr size_t max_cases = 1 << 23;

  // `columns` are names, or numbers from 1. With none, a line holds just one case's arguments.
  InputFile(const std::filesystem::path& path, std::string name, const std::vector<std::string>& columns);

  [[nodiscard]] std::vector<Args> cases(const Signature& signature) const;

 private:
  struct Line {
    u32 number;
    u32 first;  // of its values
    u32 count;
    std::string type;  // if the table has a dtype column
  };

  void read(std::string_view text, const std::vector<std::string>& columns);
  void settle_decimal_mark();
  [[nodiscard]] bool holds_bit_patterns(const Format& format, int argument) const;
  [[nodiscard]] Bits value_of(const Line& line, int argument, const Format& format, bool as_bits) const;
  [[nodiscard]] std::string at(size_t line, std::string_view message) const;

  std::string name_;
  bool is_core_math_;
  std::vector<std::string> header_;
  bool has_columns_;
  std::vector<Line> lines_;
  std::vector<std::string> values_;
};

}  // namespace ulpscope
