#include "reference/support/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "reference/support/errors.hpp"
#include "reference/support/files.hpp"
#include "reference/support/text.hpp"

namespace ulpscope {
namespace {

constexpr std::uint64_t max_mebibytes = 1;

std::string normal_key(std::string_view written) {
  std::string key = lower_case(written);
  std::ranges::replace(key, '_', '-');
  return key;
}

std::string other_number(const std::string& key) {
  // A config has both: [[limit]] tables, and the names of sets in `limits`.
  if (key == "limit" || key == "limits") return key;
  return key.ends_with('s') ? key.substr(0, key.size() - 1) : key + "s";
}

// The length of the string or comment that starts the text, or else 1.
size_t token_length(std::string_view text) {
  if (text[0] == '#') return std::min(text.find('\n'), text.size());
  if (text[0] != '"' && text[0] != '\'') return 1;
  const bool long_form = text.starts_with(std::string(3, text[0]));
  const std::string_view quote = text.substr(0, long_form ? 3 : 1);
  size_t end = quote.size();
  while (end < text.size() && !text.substr(end).starts_with(quote)) end += text[0] == '"' && text[end] == '\\' ? 2 : 1;
  // A long string may end in quotes of its own.
  return std::min(long_form ? text.find_first_not_of(text[0], end) : end + 1, text.size());
}

// The parser recurses once for each part of a dotted key, and would overflow its stack.
void refuse_deep_keys(std::string_view text, const std::string& name) {
  int dots = 0;
  for (size_t at = 0; at < text.size(); at += token_length(text.substr(at))) {
    dots = text[at] == '\n' ? 0 : dots + (text[at] == '.' ? 1 : 0);
    if (dots <= 1000) continue;
    throw UsageError(fmt::format("{}:{}: the line is over the limit of 1000 dots outside strings", name,
                                 std::ranges::count(text.substr(0, at), '\n') + 1));
  }
}

}  // namespace

struct TomlTable::Builder {
  std::string name;

  [[nodiscard]] std::string origin(const toml::source_region& source) const {
    return fmt::format("{}:{}", name, source.begin.line);
  }

  void add(Entry& entry, const toml::node& node) const {
    if (const auto* table = node.as_table()) {
      entry.tables.push_back(build(*table));
    } else if (const auto* text = node.as_string()) {
      entry.values.push_back(text->get());
    } else if (const auto* whole = node.as_integer()) {
      entry.values.push_back(std::to_string(whole->get()));
    } else if (const auto* real = node.as_floating_point()) {
      entry.values.push_back(fmt::format("{}", real->get()));
    } else if (const auto* flag = node.as_boolean()) {
      entry.values.push_back(fmt::format("{}", flag->get()));
    } else {
      throw UsageError(entry.origin + ": expected a string, a number or an array of them");
    }
  }

  [[nodiscard]] TomlTable build(const toml::table& source) const {
    TomlTable table;
    table.origin_ = origin(source.source());
    for (const auto& [written, node] : source) {
      const std::string key = normal_key(written.str());
      Entry entry{std::string(written.str()), origin(written.source()), node.is_array()};
      if (table.has(key)) throw UsageError(fmt::format("{}: '{}' is set twice", entry.origin, printable(key)));
      if (const auto* array = node.as_array()) {
        for (const toml::node& item : *array) add(entry, item);
      } else {
        add(entry, node);
      }
      table.entries_[key] = std::move(entry);
    }
    return table;
  }
};

TomlTable TomlTable::parse(std::string_view text, const std::string& name) {
  refuse_deep_keys(text, name);
  const Builder builder{name};
  try {
    return builder.build(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw UsageError(
        fmt::format("{}: not valid TOML: {}", builder.origin(error.source()), printable(error.description())));
  }
}

TomlTable TomlTable::load(const std::string& path) { return parse(read_file(path, max_mebibytes), path); }

const TomlTable::Entry* TomlTable::find(const std::string& key) const {
  auto found = entries_.find(normal_key(key));
  if (found == entries_.end()) found = entries_.find(other_number(normal_key(key)));
  return found == entries_.end() ? nullptr : &found->second;
}

void TomlTable::expect_keys(const std::vector<std::string>& known) const {
  for (const auto& [key, entry] : entries_) {
    const auto names_it = [this, entry = &entry](const std::string& name) { return find(name) == entry; };
    if (std::ranges::none_of(known, names_it)) fail(key, unknown_name("key", key, known));
  }
}

std::string TomlTable::text(const std::string& key) const {
  const std::vector<std::string> values = texts(key);
  if (has(key) && values.size() != 1) fail(key, "'" + key + "' takes one value");
  return values.empty() ? "" : values.front();
}

bool TomlTable::flag(const std::string& key) const {
  const std::string value = text(key);
  if (has(key) && value != "true" && value != "false") fail(key, "'" + key + "' is true or false");
  return value == "true";
}

std::vector<std::string> TomlTable::texts(const std::string& key) const {
  const Entry* entry = find(key);
  if (entry == nullptr) return {};
  if (!entry->tables.empty()) {
    fail(key, "'" + key + "' takes values, not a table" + (key == "limits" ? "; did you mean [[limit]]?" : ""));
  }
  return entry->values;
}

std::vector<std::string> TomlTable::names(const std::string& key) const {
  std::vector<std::string> words;
  for (std::string value : texts(key)) {
    std::ranges::replace(value, ',', ' ');
    std::istringstream stream(value);
    for (std::string word; stream >> word;) words.push_back(word);
  }
  return words;
}

std::vector<TomlTable> TomlTable::tables(const std::string& key) const {
  const Entry* entry = find(key);
  if (entry == nullptr) return {};
  if (!entry->values.empty()) fail(key, fmt::format("write '{0}' as a table, under a line [[{0}]]", key));
  return entry->tables;
}

TomlTable TomlTable::table(const std::string& key) const {
  if (!has(key)) return {};
  if (!has_table(key)) fail(key, fmt::format("write '{0}' as a table, under a line [{0}]", key));
  return find(key)->tables.front();
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> written;
  for (const auto& [key, entry] : entries_) written.push_back(entry.key);
  return written;
}

std::string TomlTable::origin(const std::string& key) const {
  const Entry* entry = key.empty() ? nullptr : find(key);
  return entry != nullptr ? entry->origin : origin_;
}

void TomlTable::fail(const std::string& key, const std::string& message) const {
  throw UsageError(origin(key) + ": " + printable(message));
}

TomlTable TomlTable::with_defaults(const TomlTable& defaults) const {
  TomlTable merged = *this;
  for (const auto& [key, entry] : defaults.entries_) {
    if (!has(key) && entry.tables.empty()) merged.entries_[key] = entry;
  }
  return merged;
}

}  // namespace ulpscope
