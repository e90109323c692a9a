#include "harness/cli/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/backends/opencl/source.hpp"
#include "harness/crosscheck/consistency.hpp"
#include "harness/subjects/program_toolchain.hpp"
#include "harness/subjects/source.hpp"
#include "harness/system/process.hpp"
#include "reference/support/errors.hpp"
#include "reference/support/files.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

bool names_file(const std::string& library) {
  return library.find('/') != std::string::npos || library.ends_with(".toml");
}

Spellings spellings_for(const Request& request, const std::string& backend) {
  Spellings own = Spellings::of_backend(backend);
  if (request.library.empty()) return own;
  if (names_file(request.library))
    return own.with_library(read_file(fs::path(request.directory) / request.library, 4), request.library);
  std::vector<std::string> names;
  for (const EmbeddedFile& file : spelling_files()) {
    const fs::path path = file.name;
    if (path.parent_path().filename() != "libraries") continue;
    if (path.stem() == request.library) return own.with_library(file.text, path);
    names.push_back(path.stem());
  }
  throw UsageError(unknown_name("library", request.library, names));
}

// A header beside the user is named in full; any other is left to the compiler's search.
std::string include_line(const Request& request, const std::string& header) {
  const fs::path path = (fs::current_path() / request.directory / header).lexically_normal();
  const std::string name = fs::is_regular_file(path) ? path.string() : header;
  if (name.empty() || name.find_first_of("\"\n") != std::string::npos)
    throw UsageError(fmt::format("'{}' cannot be included", header));
  return name.starts_with('<') ? fmt::format("#include {}\n", name) : fmt::format("#include \"{}\"\n", name);
}

// A compiler passes over a mistyped -I in silence, and the system's copy of the library would be measured instead.
void check_folders(const Request& request) {
  const std::vector<std::string> flags = expanded_flags(request.flags, request.directory);
  for (size_t i = 0; i < flags.size() && !request.library.empty(); ++i) {
    for (const std::string_view option : {"-I", "-isystem"}) {
      if (!flags[i].starts_with(option)) continue;
      const std::string folder =
          flags[i] == option && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(option.size());
      if (!fs::is_directory(fs::current_path() / request.directory / folder.substr(folder.starts_with('=') ? 1 : 0)))
        throw UsageError(fmt::format("--flags: there is no folder '{}'", folder));
    }
  }
}

}  // namespace

SubjectChooser::SubjectChooser(const Request& request, const std::string& backend)
    : request_(request), backend_(backend), spellings_(spellings_for(request, backend)) {
  const std::array ways = {&request.expr, &request.batch, &request.command};
  const auto given = std::ranges::count_if(ways, [](const std::string* way) { return !way->empty(); });
  if (given > 1) throw UsageError("choose one of --expr, --batch and --command");
  if (given == 1 && request.functions.size() != 1)
    throw UsageError("--expr, --batch and --command need one function name, to say what is right");
  if (given == 0 && !request.includes.empty() && request.library.empty()) {
    throw UsageError(
        "--include needs --expr, --batch or --library, or the backend's own function would be measured instead");
  }
  if (!request.command.empty() && !(request.library + request.flags + request.compiler).empty()) {
    throw UsageError("--command runs a program, so --library, --flags and --compiler do not apply");
  }
  if (!request.batch.empty() && backend != "host") throw UsageError("--batch needs --backend host");
  if (!request.command.empty() && backend != "host")
    throw UsageError("--command needs --backend host; the program itself may use any device");
  if (!request.command.empty() && split_words(request.command).empty()) throw UsageError("--command is blank");
  check_folders(request);
  for (const std::string& header : request.includes) includes_ += include_line(request, header);
}

bool SubjectChooser::has_mode(const std::string& mode) const {
  return request_.command.empty() ? spellings_.mode_flags(mode).has_value() : mode == "default";
}

std::vector<Subject> SubjectChooser::subjects(const Overload& overload, const Type& type, const std::string& mode,
                                              Rounding rounding) const {
  if (!request_.command.empty()) {
    if (type.form == Type::Form::packed || overload.signature.packed || rounding != Rounding::nearest) return {};
    return {{.spelling = {.label = request_.label.empty() ? request_.command : request_.label, .route = "command"},
             .directory = request_.directory,
             .command = request_.command}};
  }
  const bool own_code = !request_.expr.empty() || !request_.batch.empty();
  std::vector<Spelling> spellings;
  if (!own_code) {
    spellings = spellings_.spell(*overload.function, type, rounding);
  } else if (auto spelling =
                 spellings_.spell(overload, request_.expr + request_.batch,
                                  request_.expr.empty() ? Spelling::Form::batch : Spelling::Form::expression)) {
    spellings = {*spelling};
  }
  std::vector<Subject> subjects;
  for (Spelling& spelling : spellings) {
    if (own_code && !request_.label.empty()) spelling.label = request_.label;
    if (!own_code && !request_.label.empty()) spelling.label = fmt::format("{}: {}", request_.label, spelling.label);
    spelling.prelude += includes_;
    const bool directed = backend_ == "host" && rounding != Rounding::nearest;
    for (const std::string& flags :
         {spellings_.mode_flags(mode).value_or(""), std::string(directed ? "-frounding-math" : ""), request_.flags}) {
      if (!flags.empty()) spelling.flags += " " + flags;
    }
    spelling.flags.erase(0, spelling.flags.find_first_not_of(' '));
    const bool uses_files = !includes_.empty() || !request_.library.empty() || !request_.compiler.empty();
    subjects.push_back(
        {.spelling = spelling,
         .compiler = request_.compiler,
         .directory = uses_files || !request_.flags.empty() ? (fs::current_path() / request_.directory).string() : "",
         .needs_headers = uses_files,
         .may_be_absent = !own_code,
         .positions = spelling.form == Spelling::Form::batch ? batch_length : 1});
  }
  return backend_ == "opencl" ? opencl::with_vector_widths(subjects, rounding) : subjects;
}

std::vector<Subject> SubjectChooser::compose_suite(Job& job, const Type& type) const {
  if (!(request_.expr + request_.batch + request_.command).empty())
    throw UsageError("predicates checks many functions at once, so name yours in a --library file");
  std::vector<Job> parts;
  std::vector<Subject> whole;
  for (const auto& [name, against_itself] : suite_predicates()) {
    Job& part = parts.emplace_back(job);
    part.overload = overload_of(function_named(name), type).value();
    const std::vector<Subject> found = subjects(part.overload, type, job.planned.mode, job.rounding);
    if (found.empty()) {
      part.planned.status = Status::unsupported;
      continue;
    }
    part.subject = found[0];
    Spelling& spelling = part.subject.spelling;
    if (against_itself && spelling.form == Spelling::Form::expression) spelling.code = "y = x, " + spelling.code;
    whole = {{.spelling = {.label = request_.label.empty() ? "consistency" : request_.label,
                           .route = request_.library.empty() ? "native" : "library",
                           .flags = spelling.flags},
              .positions = std::max(part.subject.positions, whole.empty() ? 1 : whole[0].positions)}};
  }
  if (!whole.empty()) job.parts = std::move(parts);
  return whole;
}

std::vector<std::string> SubjectChooser::eval_options() const {
  std::vector<std::string> options;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) options.insert(options.end(), {name, value});
  };
  const bool has_paths =
      !(includes_ + request_.library + request_.command + request_.compiler + request_.flags).empty();
  if (has_paths && request_.directory != ".") add("--directory", request_.directory);
  add("--library", request_.library);
  for (const std::string& header : request_.includes) add("--include", header);
  add("--expr", request_.expr);
  add("--batch", request_.batch);
  add("--command", request_.command);
  add("--compiler", request_.compiler);
  add("--flags", request_.flags);
  add("--exact", request_.exact);
  return options;
}

std::optional<std::pair<std::string, std::string>> SubjectChooser::find_variant(const std::string& label) const {
  for (const Type& type : all_types()) {
    for (const Function& function : catalogue()) {
      for (const Spelling& spelling : spellings_.spell(function, type, Rounding::nearest)) {
        if (spelling.route == "intrinsic" && spelling.label == label) return std::pair(function.name, type.name);
      }
    }
  }
  return {};
}

}  // namespace ulpscope
