// Reads the TOML files that say how backends and libraries spell the catalogue.

#include <fmt/format.h>

#include <algorithm>

#include "functions/spelling.hpp"
#include "reference/support/names.hpp"
#include "reference/support/text.hpp"
#include "reference/support/toml.hpp"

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

void require_backend(const std::string& name) {
  if (std::ranges::count(backend_names(), name) == 0) throw UsageError(unknown_name("backend", name, backend_names()));
}

// `check` throws UsageError for a wrong one.
std::vector<std::string> checked_names(const TomlTable& table, const std::string& key,
                                       const std::function<void(const std::string&)>& check) {
  std::vector<std::string> names = table.names(key);
  try {
    std::ranges::for_each(names, check);
  } catch (const UsageError& error) {
    table.fail(key, error.what());
  }
  return names;
}

std::string prelude_of(const TomlTable& table) {
  std::string text;
  // In an array, a path may hold spaces.
  const std::vector<std::string> headers = table.is_array("include") ? table.texts("include") : table.names("include");
  for (const std::string& header : headers) text += include_line(header);
  const std::string code = table.text("prelude");
  return code.empty() ? text : text + code + "\n";
}

bool is_for(const std::string& backend, const TomlTable& table) {
  const std::vector<std::string> named = checked_names(table, "backends", require_backend);
  return named.empty() || std::ranges::count(named, backend) != 0;
}

Spellings::Rule rule_of(const TomlTable& table) {
  table.expect_keys({"functions", "types", "backends", "roundings", "expr", "statement", "batch", "widen", "lanes",
                     "label", "route", "variant", "include", "prelude"});
  const auto check_function = [](const std::string& word) {
    if (word != "*" && word != "to_*") function_named(word);
  };
  Spellings::Rule rule{
      .functions = checked_names(table, "functions", check_function),
      .types = checked_names(table, "types", type_named),
      .roundings = checked_names(table, "roundings", [](const std::string& word) { (void)rounding_names.parse(word); }),
      .label = table.text("label"),
      .route = table.text("route"),
      .prelude = prelude_of(table),
      .lanes = table.flag("lanes"),
      .variant = table.flag("variant")};
  for (const std::string& type : checked_names(table, "widen", type_named)) rule.widen = type;
  int ways = int{!rule.widen.empty()} + int{rule.lanes};
  for (const auto& [key, form] : {std::pair{"expr", Spelling::Form::expression},
                                  {"statement", Spelling::Form::statement},
                                  {"batch", Spelling::Form::batch}}) {
    if (!table.has(key)) continue;
    rule.code = table.text(key);
    rule.form = form;
    ++ways;
  }
  if (ways != 1) table.fail("", "a subject needs just one of expr, statement, batch, widen and lanes");
  if (rule.functions.empty() || rule.types.empty()) table.fail("", "a subject needs functions and types");
  if (!rule.widen.empty() &&
      ((rule.widen != "f32" && rule.widen != "f64") || std::ranges::count(rule.types, "f64") != 0 ||
       std::ranges::count(rule.types, rule.widen) != 0)) {
    table.fail("widen", "widen must be f32 or f64, and wider than the subject's types");
  }
  return rule;
}

}  // namespace

void Spellings::read(std::string_view text, const std::string& name) {
  const TomlTable file = TomlTable::parse(text, name);
  file.expect_keys({"backends", "include", "prelude", "flags", "follows_rounding", "modes", "types", "subject"});
  if (!is_for(backend_, file)) return;
  prelude_ += prelude_of(file);
  if (file.has("follows_rounding")) follows_rounding_ = file.flag("follows_rounding");
  if (file.has("flags")) {
    file.table("flags").expect_keys(backend_names());
    flags_ += " " + file.table("flags").text(backend_);
  }
  const TomlTable modes = file.table("modes");
  modes.expect_keys({"fast-math", "ftz"});
  for (const char* mode : {"fast-math", "ftz"}) {
    if (modes.has(mode)) modes_[mode] = modes.text(mode);
  }
  const TomlTable types = file.table("types");
  for (const std::string& key : types.keys()) {
    if (!types.has_table(key)) {
      types_[lower_case(key)] = {types.text(key)};
      continue;
    }
    const TomlTable type = types.table(key);
    type.expect_keys({"name", "include", "prelude", "emulated", "backends"});
    if (is_for(backend_, type)) types_[lower_case(key)] = {type.text("name"), prelude_of(type), type.flag("emulated")};
  }
  if (!file.has("subject")) throw UsageError(fmt::format("{}: there is no [[subject]] table", name));
  for (const TomlTable& subject : file.tables("subject")) {
    Rule rule = rule_of(subject);
    if (is_for(backend_, subject)) rules_.push_back(std::move(rule));
  }
}

const std::vector<std::string>& backend_names() {
  static const std::vector<std::string> names = {"host", "cuda", "hip", "opencl"};
  return names;
}

Spellings Spellings::of_backend(const std::string& backend) {
  require_backend(backend);
  const EmbeddedFile* own = own_file(backend + ".toml");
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
