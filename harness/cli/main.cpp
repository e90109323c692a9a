#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

// Stands before a negative number, which would otherwise be taken for an option.
constexpr char shield = '\x01';

bool is_negative_number(std::string_view word) {
  if (word.size() < 2 || word[0] != '-') return false;
  const std::string rest = CLI::detail::to_lower(std::string(word.substr(1)));
  return std::isdigit(static_cast<unsigned char>(rest[0])) != 0 || rest[0] == '.' || rest.starts_with("inf") ||
         rest.starts_with("nan") || rest.starts_with("snan") || rest.starts_with("bits:");
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "ulpscope " ULPSCOPE_VERSION);
    app_.footer("Exit codes: 0 measured (and passed), 1 the gate failed, 2 bad usage or input, 3 could not measure.");
    Arguments& a = arguments_;

    command("run", "Measure functions; no names means the whole catalogue", run_command, "FUNCTION", 0, -1);
    what_options();
    input_options();
    code_options();
    gate_options();
    flag("--update-baseline", a.update_baseline, "Put the results into the --baseline file");
    output_options();
    group_ = "Long runs";
    text("--shard", a.shard, "I/N", "Do part I of N, from 0, for `merge`");
    flag("--resume", a.resume, "Go on from where this command was stopped");
    text("--timeout", a.request.timeout, "TIME", "Give up on one result after this long");

    command("eval", "One input: result, exact value, rounded value, error", evaluate_command, "FUNCTION_AND_ARGS", 2,
            -1);
    what_options();
    code_options();
    text("--position", a.position, "N", "The place in a batch subject's array");
    text("--timeout", a.request.timeout, "TIME", "Give up after this long");
    text("--json", a.outputs.json, "FILE", "Write a report; - is stdout");

    command("check", "Apply a gate to stored reports", check_command, "REPORT", 1, -1);
    gate_options();
    output_options();

    command("compare", "Vendors, versions or flags side by side", compare_command, "REPORT", 1, -1);
    output_options(true);

    command("report", "Render a stored report in another form", report_command, "REPORT", 1, 1);
    output_options();

    command("merge", "Join shards", merge_command, "REPORT", 1, -1);
    gate_options();
    output_options();

    command("compile", "Compile subjects and judges for a GPU that need not be here", compile_command, "FUNCTION", 0,
            -1);
    text("--arch", a.architecture, "NAME", "Such as sm_90 or gfx90a")->required();
    flag("--no-screen", a.request.no_screen, "Leave out the judges, which take the most time");
    what_options();
    code_options();

    command("list", "List the functions, types, backends or limits", list_command, "WHAT", 0, 1);
    text("--json", a.outputs.json, "FILE", "Write JSON; - is stdout");

    command("cache", "Show the cache; `cache clear` empties it", cache_command, "ACTION", 0, 1);
  }

  int run(int count, char** words) {
    arguments_.command_line.assign(words, words + count);
    arguments_.command_line[0] = "ulpscope";
    std::vector<std::string> reversed(arguments_.command_line.rbegin(), arguments_.command_line.rend() - 1);
    for (std::string& word : reversed) {
      if (is_negative_number(word)) word.insert(0, 1, shield);
    }
    if (!reversed.empty() && !reversed.back().starts_with('-') && !actions_.contains(reversed.back())) {
      std::vector<std::string> names;
      for (const auto& entry : actions_) names.push_back(entry.first);
      throw UsageError(unknown_name("command", reversed.back(), names));
    }
    try {
      app_.parse(reversed);
    } catch (const CLI::ExtrasError&) {
      throw UsageError(name_stranger());
    } catch (const CLI::ParseError& error) {
      if (count == 1) std::cerr << app_.help();
      return app_.exit(error) == 0 ? exit_passed : exit_bad_usage;
    }
    const int exit_code = actions_.at(app_.get_subcommands().at(0)->get_name())(arguments_);
    if (std::fflush(stdout) != 0) throw UsageError("cannot write stdout");
    return exit_code;
  }

 private:
  std::string name_stranger() {
    const std::string word = app_.remaining(true).at(0);
    std::vector<std::string> names;
    for (const CLI::App* chosen : app_.get_subcommands()) {
      for (const CLI::Option* option : chosen->get_options()) {
        if (option->nonpositional()) names.push_back(option->get_name());
      }
    }
    return word.starts_with('-') ? unknown_name("option", word, names) : fmt::format("'{}' is one word too many", word);
  }

  static CLI::Option* plain(CLI::Option* option) {
    return option->transform([](std::string value) {
      if (value.empty()) throw CLI::ValidationError("it is empty");
      return value.substr(value[0] == shield ? 1 : 0);
    });
  }

  void command(const char* name, const char* about, int (*action)(Arguments), const char* operand, int least,
               int most) {
    current_ = app_.add_subcommand(name, about);
    actions_[name] = action;
    group_ = "Options";
    CLI::Option* operands = plain(current_->add_option(operand, arguments_.operands))->type_name("");
    operands->required(least > 0)->expected(std::max(least, 1), most);
    if (most == 1) operands->allow_extra_args(false);
    if (action == run_command || action == compile_command) operands->delimiter(',');
  }

  CLI::Option* text(const char* name, std::string& value, const char* type, const char* about) {
    return plain(current_->add_option(name, value, about))->type_name(type)->group(group_);
  }

  // May be given more than once.
  CLI::Option* several(const char* name, std::vector<std::string>& values, const char* type, const char* about) {
    return plain(current_->add_option(name, values, about))->type_name(type)->group(group_)->allow_extra_args(false);
  }

  void list(const char* name, std::vector<std::string>& values, const char* about) {
    several(name, values, "LIST", about)->delimiter(',');
  }
  void flag(const char* name, bool& value, const char* about) { current_->add_flag(name, value, about)->group(group_); }

  void what_options() {
    Request& r = arguments_.request;
    group_ = "What and where";
    list("--type", r.types, "f32,f64 by default; `all`, or see `list types`");
    list("--mode", r.modes, "default, fast-math, ftz");
    list("--rounding", r.roundings, "nearest, up, down, zero");
    list("--backend", r.backends, "auto, host, cuda, hip, opencl; opencl:1 names a device");
    list("--device", r.devices, "All GPUs like the first by default");
    text("--threads", r.threads, "N", "All cores by default");
  }

  void input_options() {
    Request& r = arguments_.request;
    group_ = "Inputs";
    text("--samples", r.samples, "N", "Beside the edge cases: 2^32 on a GPU, 2^22 on the host");
    flag("--exhaustive", r.exhaustive, "Every input in the range");
    text("--seed", r.seed, "N", "0 by default");
    several("--range", r.ranges, "LO:HI", "Closed; once for each argument")->delimiter(',');
    text("--inputs", r.inputs, "FILE", "Just these, one case a line");
    list("--column", r.columns, "The columns of a CSV file to read, by name or from 1");
    text("--search", r.search, "BUDGET", "Hunt the worst input, for a time (10s) or a count (1e11)");
    flag("--no-screen", r.no_screen, "Send every input to MPFR");
  }

  void code_options() {
    Request& r = arguments_.request;
    group_ = "Whose code";
    several("--subject", r.subjects, "LABEL", "A variant such as __expf, or `all`");
    several("--include", r.includes, "HEADER", "For --expr or --batch");
    text("--expr", r.expr, "CODE", "An expression of x, y and z");
    text("--batch", r.batch, "CODE", "A statement that fills out[0..n) from the arrays x, y and z");
    text("--library", r.library, "NAME", "eigen, kokkos, alpaka, aten, or an adapter's path");
    text("--command", r.command, "LINE", "A program that reads and writes raw arrays");
    current_->add_option("--flags", r.flags, "For the compiler")->type_name("FLAGS")->group(group_);
    text("--compiler", r.compiler, "PATH", "$CXX or c++; nvcc; hipcc");
    text("--directory", r.directory, "PATH", "Where the code's relative paths start");
    text("--label", r.label, "TEXT", "The subject's name in reports");
    text("--exact", r.exact, "FORMULA", "The truth, for a function of your own");
  }

  void gate_options() {
    GateOptions& g = arguments_.gate;
    group_ = "Gate";
    text("--max-ulp", g.max_ulp, "X", "From the exact value");
    text("--max-steps", g.max_steps, "N", "From the correctly rounded value");
    list("--limits", g.limits, "cuda, ocml, opencl, opencl-relaxed, or a TOML file");
    text("--baseline", g.baseline, "REPORT", "Fail on anything worse or missing");
    list("--allow", g.allow, "Kinds of special fault to pass");
    text("--config", arguments_.config, "FILE", "A suite in TOML; like a makefile, it runs code");
  }

  void output_options(bool comparison = false) {
    Destinations& to = arguments_.outputs;
    group_ = "Output (- is stdout)";
    if (!comparison) text("--json", to.json, "FILE", "The whole report");
    text("--html", to.html, "FILE", "One page, with plots");
    text("--markdown", to.markdown, "FILE", "For a pull request or a step summary");
    if (!comparison) text("--junit", to.junit, "FILE", "JUnit XML");
    if (!comparison) text("--csv", to.csv, "FILE", "One row for each result");
    text("--color", to.colour, "WHEN", "auto, always or never")
        ->check(CLI::IsMember({"auto", "always", "never"}).description(""));
  }

  CLI::App app_{"Measures the accuracy of math functions on GPUs and CPUs, against MPFR.", "ulpscope"};
  CLI::App* current_ = nullptr;
  std::string group_;
  Arguments arguments_;
  std::map<std::string, int (*)(Arguments)> actions_;
};

}  // namespace
}  // namespace ulpscope

int main(int count, char** words) {
  try {
    return ulpscope::CommandLine().run(count, words);
  } catch (const std::exception& error) {
    std::cerr << "ulpscope: " << error.what() << '\n';
    return ulpscope::exit_code_for(error);
  }
}
