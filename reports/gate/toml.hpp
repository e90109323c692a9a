#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

constexpr std::uint64_t max_toml_mebibytes = 1;

// Throws UsageError for text that would overflow the parser's stack: it recurses once for each part of a dotted key.
void refuse_deep_keys(std::string_view text, const std::string& name);

std::string lower_case(std::string text);

// A TOML table whose values are text, as they would be typed on the command line. Every getter throws a UsageError
// that names the line. In keys, letter case does not matter and '_' is '-'.
class TomlTable {
 public:
  static TomlTable parse(std::string_view text, const std::string& name);
  static TomlTable load(const std::string& path);

  // Refuses any other key. A known key may also be written in the plural.
  void expect_keys(const std::vector<std::string>& known) const;

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool has(const std::string& key) const { return find(key) != nullptr; }
  // These give an empty value for a missing key.
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;  // one value or an array
  [[nodiscard]] std::vector<std::string> names(const std::string& key) const;  // the same, also split at commas
  [[nodiscard]] std::string command_line(const std::string& key) const;        // one line, or an array of its words
  [[nodiscard]] std::vector<TomlTable> tables(const std::string& key) const;

  // "limits.toml:12": the line of the key, or else of the table.
  [[nodiscard]] std::string origin(const std::string& key = "") const;
  [[noreturn]] void fail(const std::string& key, const std::string& message) const;

  // This table, with the values of `defaults` for the keys that it lacks.
  [[nodiscard]] TomlTable with_defaults(const TomlTable& defaults) const;

 private:
  struct Entry {
    std::string origin;
    std::vector<std::string> values;
    std::vector<TomlTable> tables;
  };
  struct Builder;
  [[nodiscard]] const Entry* find(const std::string& key) const;

  std::string origin_;
  std::map<std::string, Entry> entries_;
};

}  // namespace ulpscope
