#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/system/process.hpp"
#include "reference/support/errors.hpp"
#include "reference/support/files.hpp"
#include "reports/exports.hpp"
#include "reports/html/page.hpp"
#include "reports/json.hpp"
#include "reports/terminal.hpp"

namespace ulpscope {
namespace {

using Render = std::string (*)(const Report&);

std::vector<std::pair<std::string, Render>> wanted(const Destinations& to) {
  std::vector<std::pair<std::string, Render>> all = {
      {to.json, to_json}, {to.html, to_html}, {to.junit, to_junit}, {to.markdown, to_markdown}, {to.csv, to_csv}};
  std::erase_if(all, [](const auto& entry) { return entry.first.empty(); });
  return all;
}

std::filesystem::path identity_of(const std::string& path) {
  std::error_code ignored;
  return is_stdout(path) ? "-" : std::filesystem::weakly_canonical(std::filesystem::current_path() / path, ignored);
}

}  // namespace

void Destinations::adopt(const Config& config, std::vector<std::string> spared) {
  for (const auto& [path, render] : wanted(*this)) spared.push_back(path);
  for (const auto& [own, theirs] : {std::pair{&json, &config.json},
                                    {&html, &config.html},
                                    {&junit, &config.junit},
                                    {&markdown, &config.markdown},
                                    {&csv, &config.csv}}) {
    if (own->empty() && std::ranges::count(spared, identity_of(*theirs), identity_of) == 0) *own = *theirs;
  }
}

void Destinations::require_writable(const std::vector<std::string>& inputs) const {
  std::set<std::filesystem::path> taken;
  for (const auto& [path, render] : wanted(*this)) {
    ulpscope::require_writable(path);
    if (path == "/dev/null") continue;
    if (!taken.insert(identity_of(path)).second) throw UsageError(fmt::format("two outputs would both go to {}", path));
    for (const std::string& input : inputs) {
      if (!input.empty() && identity_of(input) == identity_of(path))
        throw UsageError(fmt::format("writing {} would overwrite an input", path));
    }
  }
}

bool Destinations::takes_stdout() const {
  return std::ranges::any_of(wanted(*this), [](const auto& entry) { return is_stdout(entry.first); });
}

bool Destinations::wants_colour() const {
  if (colour != "auto") return colour == "always";
  return isatty(STDOUT_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

void Destinations::write(const Report& report) const {
  // One file that cannot be written must not cost the results their other homes.
  std::string problems;
  for (const auto& [path, render] : wanted(*this)) {
    try {
      write_file(path, render(report));
    } catch (const UsageError& error) {
      problems += (problems.empty() ? "" : "; ") + std::string(error.what());
    }
  }
  if (!takes_stdout()) write_file("-", to_terminal(report, wants_colour()));
  if (takes_stdout() && report.gate) fmt::print(stderr, "{}\n", report.gate->summary);
  if (!problems.empty()) throw UsageError(problems);
}

std::vector<std::string> files_read(const Arguments& arguments, const std::vector<Request>& requests) {
  std::vector<std::string> files = arguments.gate.limits;
  files.insert(files.end(), {arguments.config, arguments.gate.baseline});
  for (const Request& request : requests) {
    std::vector<std::string> names = request.includes;
    names.insert(names.end(), {request.inputs, request.library});
    for (const std::string& name : names) {
      const std::filesystem::path path = std::filesystem::path(request.directory) / name;
      if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) files.push_back(path);
    }
  }
  return files;
}

int exit_code_of(const Report& report) {
  if (report.gate) return report.gate->exit_code;
  const auto count = [&](Status status) { return std::ranges::count(report.results, status, &Result::status); };
  return report.partial || count(Status::error) != 0 || count(Status::measured) == 0 ? exit_not_measured : exit_passed;
}

}  // namespace ulpscope
