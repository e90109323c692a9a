// Reads the TOML files that say how backends and libraries spell the catalogue.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "functions/spelling.hpp"
#include "reference/support/names.hpp"

namespace ulpscope {
namespace {

const EmbeddedFile* own_file(const std::string& name) {
  const auto files = spelling_files();
  const auto file = std::ranges::find(files, "functions/spellings/" + name, &EmbeddedFile::name);
  return file == files.end() ? nullptr : &*file;
}

// Our own headers are on no disk, so they are written out.
std::string include_line(const std::string& header) {
  const EmbeddedFile* own = header.starts_with("ulpscope/") ? own_file(header.substr(9)) : nullptr;
  return own != nullptr ? std::string(own->text) : fmt::format("#include <{}>\n", header);
}

struct Reader {
  std::string name;
  std::string backend;

  [[noreturn]] void fail(const toml::node& node, std::string_view why) const {
    throw UsageError(fmt::format("{}:{}: {}", name, node.source().begin.line, why));
  }

  [[nodiscard]] const toml::table& table(const toml::node& node, const std::vector<std::string>& keys = {}) const {
    if (!node.is_table()) fail(node, "expected a table");
    for (const auto& [key, value] : *node.as_table()) {
      if (!keys.empty() && std::ranges::count(keys, key.str()) == 0) fail(value, unknown_name("key", key.str(), keys));
    }
    return *node.as_table();
  }

  template <class T>
  [[nodiscard]] T value(const toml::table& from, std::string_view key, T otherwise = {}) const {
    const toml::node* node = from.get(key);
    if (node == nullptr) return otherwise;
    if (!node->is<T>())
      fail(*node, fmt::format("'{}' must be {}", key, std::is_same_v<T, bool> ? "true or false" : "a string"));
    return *node->value<T>();
  }

  // An array of strings, or one string of words. `check` throws UsageError for a wrong one.
  [[nodiscard]] std::vector<std::string> words(const toml::table& from, std::string_view key,
                                               const std::function<void(const std::string&)>& check = {}) const {
    const toml::node* node = from.get(key);
    if (node == nullptr) return {};
    std::vector<std::string> found;
    if (const toml::array* array = node->as_array()) {
      for (const toml::node& item : *array) {
        if (!item.is_string()) fail(item, "expected a string");
        found.push_back(*item.value<std::string>());
      }
    } else {
      auto text = value<std::string>(from, key);
      std::ranges::replace(text, ',', ' ');
      std::istringstream stream(text);
      for (std::string word; stream >> word;) found.push_back(word);
    }
    try {
      if (check) std::ranges::for_each(found, check);
    } catch (const UsageError& error) {
      fail(*node, error.what());
    }
    return found;
  }

  [[nodiscard]] std::string prelude(const toml::table& from) const {
    std::string text;
    for (const std::string& header : words(from, "include")) text += include_line(header);
    const auto code = value<std::string>(from, "prelude");
    return code.empty() ? text : text + code + "\n";
  }

  [[nodiscard]] bool is_for_backend(const toml::table& from) const {
    const auto backends = words(from, "backends", [](const std::string& word) {
      const std::vector<std::string> known = {"host", "cuda", "hip", "opencl"};
      if (std::ranges::count(known, word) == 0) throw UsageError(unknown_name("backend", word, known));
    });
    return backends.empty() || std::ranges::count(backends, backend) != 0;
  }

  [[nodiscard]] Spellings::Rule rule(const toml::table& from) const {
    Spellings::Rule rule{
        .functions = words(from, "functions",
                           [](const std::string& word) {
                             if (word != "*" && word != "to_*") function_named(word);
                           }),
        .types = words(from, "types", type_named),
        .roundings = words(from, "roundings", [](const std::string& word) { (void)rounding_names.parse(word); }),
        .label = value<std::string>(from, "label"),
        .route = value<std::string>(from, "route"),
        .prelude = prelude(from),
        .lanes = value<bool>(from, "lanes"),
        .variant = value<bool>(from, "variant")};
    for (const std::string& type : words(from, "widen", type_named)) rule.widen = type;
    int ways = int{!rule.widen.empty()} + int{rule.lanes};
    for (const auto& [key, form] : {std::pair{"expr", Spelling::Form::expression},
                                    {"statement", Spelling::Form::statement},
                                    {"batch", Spelling::Form::batch}}) {
      if (!from.contains(key)) continue;
      rule.code = value<std::string>(from, key);
      rule.form = form;
      ++ways;
    }
    if (ways != 1) fail(from, "a subject needs just one of expr, statement, batch, widen and lanes");
    if (rule.functions.empty() || rule.types.empty()) fail(from, "a subject needs functions and types");
    if (!rule.widen.empty() &&
        ((rule.widen != "f32" && rule.widen != "f64") || std::ranges::count(rule.types, "f64") != 0 ||
         std::ranges::count(rule.types, rule.widen) != 0)) {
      fail(from, "widen must be f32 or f64, and wider than the subject's types");
    }
    return rule;
  }
};

}  // namespace

void Spellings::read(std::string_view text, const std::string& name) {
  const Reader reader{name, backend_};
  toml::table parsed;
  try {
    parsed = toml::parse(text, name);
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}:{}: {}", name, error.source().begin.line, error.description()));
  }
  const toml::table& file = reader.table(
      parsed, {"backends", "include", "prelude", "flags", "follows_rounding", "modes", "types", "subject"});
  if (!reader.is_for_backend(file)) return;
  prelude_ += reader.prelude(file);
  follows_rounding_ = reader.value<bool>(file, "follows_rounding", follows_rounding_);
  if (const toml::node* flags = file.get("flags")) {
    flags_ += " " + reader.value<std::string>(reader.table(*flags, {"host", "cuda", "hip", "opencl"}), backend_);
  }
  if (const toml::node* node = file.get("modes")) {
    const toml::table& modes = reader.table(*node, {"fast-math", "ftz"});
    for (const auto& entry : modes)
      modes_[std::string(entry.first.str())] = reader.value<std::string>(modes, entry.first.str());
  }
  if (const toml::node* types = file.get("types")) {
    for (const auto& [key, node] : reader.table(*types)) {
      if (node.is_string()) {
        types_[std::string(key.str())] = {*node.value<std::string>()};
      } else if (const auto& type = reader.table(node, {"name", "include", "prelude", "emulated", "backends"});
                 reader.is_for_backend(type)) {
        types_[std::string(key.str())] = {reader.value<std::string>(type, "name"), reader.prelude(type),
                                          reader.value<bool>(type, "emulated")};
      }
    }
  }
  const toml::array* subjects = file["subject"].as_array();
  if (subjects == nullptr) throw UsageError(fmt::format("{}: there is no [[subject]] table", name));
  for (const toml::node& node : *subjects) {
    const toml::table& subject =
        reader.table(node, {"functions", "types", "backends", "roundings", "expr", "statement", "batch", "widen",
                            "lanes", "label", "route", "variant", "include", "prelude"});
    Rule rule = reader.rule(subject);
    if (reader.is_for_backend(subject)) rules_.push_back(std::move(rule));
  }
}

Spellings Spellings::of_backend(const std::string& backend) {
  const EmbeddedFile* own = backend == "common" ? nullptr : own_file(backend + ".toml");
  if (own == nullptr) throw UsageError(unknown_name("backend", backend, {"auto", "host", "cuda", "hip", "opencl"}));
  Spellings spellings;
  spellings.backend_ = backend;
  for (const EmbeddedFile* file : {own, own_file("common.toml")}) spellings.read(file->text, std::string(file->name));
  return spellings;
}

Spellings Spellings::with_library(std::string_view text, const std::string& name) const {
  Spellings spellings = *this;
  spellings.rules_.clear();
  spellings.route_ = "library";
  spellings.read(text, name);
  return spellings;
}

}  // namespace ulpscope
