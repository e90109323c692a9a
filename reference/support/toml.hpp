#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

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
  [[nodiscard]] bool is_array(const std::string& key) const { return has(key) && find(key)->is_array; }
  [[nodiscard]] bool has_table(const std::string& key) const { return has(key) && find(key)->tables.size() == 1; }
  [[nodiscard]] std::vector<std::string> keys() const;  // as they are written
  // These give an empty value for a missing key.
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;  // one value or an array
  [[nodiscard]] std::vector<std::string> names(const std::string& key) const;  // the same, also split at commas
  [[nodiscard]] TomlTable table(const std::string& key) const;
  [[nodiscard]] std::vector<TomlTable> tables(const std::string& key) const;

  // "limits.toml:12": the line of the key, or else of the table.
  [[nodiscard]] std::string origin(const std::string& key = "") const;
  [[noreturn]] void fail(const std::string& key, const std::string& message) const;

  // This table, with the values of `defaults` for the keys that it lacks.
  [[nodiscard]] TomlTable with_defaults(const TomlTable& defaults) const;

 private:
  struct Entry {
    std::string key;
    std::string origin;
    bool is_array = false;
    std::vector<std::string> values;
    std::vector<TomlTable> tables;
  };
  struct Builder;
  [[nodiscard]] const Entry* find(const std::string& key) const;

  std::string origin_;
  std::map<std::string, Entry> entries_;
};

}  // namespace ulpscope
