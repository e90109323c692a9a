#include "harness/cli/config.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "reference/support/errors.hpp"
#include "reference/support/toml.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

template <class Owner, class Member>
using Keys = std::map<std::string, Member Owner::*>;

const Keys<Request, Words> comma_lists{{"function", &Request::functions}, {"type", &Request::types},
                                       {"mode", &Request::modes},         {"rounding", &Request::roundings},
                                       {"backend", &Request::backends},   {"device", &Request::devices}};
const Keys<Request, Words> arrays{{"range", &Request::ranges},
                                  {"column", &Request::columns},
                                  {"include", &Request::includes},
                                  {"subject", &Request::subjects}};
const Keys<Request, std::string> texts{
    {"threads", &Request::threads}, {"samples", &Request::samples}, {"seed", &Request::seed},
    {"inputs", &Request::inputs},   {"search", &Request::search},   {"expr", &Request::expr},
    {"batch", &Request::batch},     {"label", &Request::label},     {"compiler", &Request::compiler},
    {"library", &Request::library}, {"exact", &Request::exact},     {"timeout", &Request::timeout}};
const Keys<Request, std::string> shell_lines{{"flags", &Request::flags}, {"command", &Request::command}};
const Keys<Request, bool> switches{{"exhaustive", &Request::exhaustive}, {"no-screen", &Request::no_screen}};
const Keys<Config, std::string> outputs{{"json", &Config::json},
                                        {"html", &Config::html},
                                        {"junit", &Config::junit},
                                        {"markdown", &Config::markdown},
                                        {"csv", &Config::csv}};

template <class... Tables>
Words keys_of(Words keys, const Tables&... tables) {
  const auto add = [&](const auto& table) {
    for (const auto& entry : table) keys.push_back(entry.first);
  };
  (add(tables), ...);
  return keys;
}

Request read_request(const TomlTable& table, const std::string& directory) {
  Request request{.directory = directory, .origin = table.origin()};
  for (const auto& [key, member] : comma_lists) {
    request.*member = table.names(key);
    if (table.has(key) && (request.*member).empty())
      table.fail(key, "'" + key + "' is empty; leave it out for the default");
  }
  for (const auto& [key, member] : arrays) request.*member = table.texts(key);
  for (const auto& [key, member] : texts) request.*member = table.text(key);
  for (const auto& [key, member] : switches) request.*member = table.flag(key);
  for (const auto& [key, member] : shell_lines) {
    const Words words = table.texts(key);
    request.*member = words.size() == 1 ? words.front() : shell_line(words);
  }
  return request;
}

// What a run says of its inputs replaces the defaults that would contradict it.
void drop_contradicted_defaults(const TomlTable& own, Request& request) {
  const bool exhaustive = own.flag("exhaustive");
  const bool sampled = !own.text("samples").empty();
  // A file and a search go together: the search starts from its inputs.
  const bool chosen = !own.text("inputs").empty() || !own.text("search").empty();
  if ((sampled || chosen) && !exhaustive) request.exhaustive = false;
  if ((exhaustive || chosen) && !sampled) request.samples.clear();
  if ((exhaustive || sampled) && !chosen) request.inputs = request.search = "";
  if (request.inputs.empty() && !own.has("column")) request.columns.clear();
}

}  // namespace

GateOptions Config::gate_with(GateOptions typed) const {
  typed.config = gate.config;
  typed.limits.insert(typed.limits.end(), gate.limits.begin(), gate.limits.end());
  if (typed.baseline.empty()) typed.baseline = gate.baseline;
  return typed;
}

Config load_config(const std::string& path) {
  const TomlTable file = TomlTable::load(path);
  if (file.empty()) throw UsageError(path + " is empty; add a [[run]] that says what to measure");
  const Words run_keys = keys_of({"max-ulp", "max-steps", "allow"}, comma_lists, arrays, texts, shell_lines, switches);
  const Words suite_keys = keys_of({"limits", "baseline"}, outputs);
  Words file_keys{"run", "limit", "waiver"};
  for (const Words& keys : {run_keys, suite_keys}) file_keys.insert(file_keys.end(), keys.begin(), keys.end());
  file.expect_keys(file_keys);

  const fs::path folder = fs::path(path).parent_path();
  const auto beside = [&](const std::string& name) {
    return name.empty() || name == "-" ? name : (folder / name).string();
  };
  const std::string directory = fs::absolute(path).parent_path();
  Config config{.gate = {.baseline = beside(file.text("baseline")), .config = path}};
  for (const auto& [key, member] : outputs) config.*member = beside(file.text(key));
  // A path may hold spaces and commas.
  const Words written = file.texts("limits");
  for (const std::string& name : std::ranges::any_of(written, names_limits_file) ? written : file.names("limits")) {
    config.gate.limits.push_back(names_limits_file(name) ? beside(name) : name);
  }
  for (const TomlTable& run : file.tables("run")) {
    for (const std::string& key : suite_keys) {
      if (run.has(key)) run.fail(key, "'" + key + "' belongs at the top of the file, before the first [[run]]");
    }
    run.expect_keys(run_keys);
    drop_contradicted_defaults(run, config.runs.emplace_back(read_request(run.with_defaults(file), directory)));
  }
  if (config.runs.empty()) config.runs.push_back(read_request(file, directory));
  return config;
}

}  // namespace ulpscope
