#include "harness/subjects/program_toolchain.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>
#include <set>
#include <sstream>

#include "harness/system/cache.hpp"
#include "harness/system/process.hpp"
#include "reference/support/files.hpp"
#include "reference/support/text.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t largest_read = 16;  // MiB; the size stands for a larger file
constexpr std::array search_variables = {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};

bool is_systems(const std::string& path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib") || path.starts_with("/lib");
}

std::vector<std::string> operator+(std::vector<std::string> words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// The words of a makefile's rules, with its escapes undone.
std::vector<std::string> words_of_rules(const std::string& rules) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < rules.size(); ++i) {
    const bool escaped =
        (rules[i] == '\\' && (rules[i + 1] == ' ' || rules[i + 1] == '#')) || (rules[i] == '$' && rules[i + 1] == '$');
    if (escaped) ++i;
    if (escaped || (rules[i] != ' ' && rules[i] != '\n')) {
      words.back() += rules[i];
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// As GCC splits a file of options, which unlike a shell expands nothing.
std::vector<std::string> words_of_options(const std::string& text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? text[i] == '"' || text[i] == '\'' : text[i] == quote) {
      quote = quote == 0 ? text[i] : '\0';
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(text[i])) == 0) {
      words.back() += text[i];
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

// Whatever in the flags could be a path: a folder to search, or a file as in -Wl,@FILE, -specs=FILE or -optf FILE.
std::vector<std::string> paths_in(const std::vector<std::string>& flags) {
  std::vector<std::string> paths;
  for (const std::string& flag : flags) {
    std::istringstream parts(flag.starts_with("-D") ? "" : replace_all(flag, "=", ","));
    for (std::string part; std::getline(parts, part, ',');) {
      for (const std::string_view option : {"@", "-I", "-L", "-isystem", "-iquote", "-idirafter"}) {
        if (part.starts_with(option)) part.erase(0, option.size());
      }
      if (!part.empty() && !part.starts_with('-')) paths.push_back(part);
    }
  }
  return paths;
}

// By __has_include, which the compiler's list of inputs leaves out where the answer was no.
std::vector<std::string> headers_asked_after(const std::string& path) {
  const std::string text = fs::file_size(path) > largest_read << 20 ? "" : read_file(path, largest_read);
  std::vector<std::string> names;
  for (size_t at = 0; (at = text.find("__has_include", at)) != std::string::npos;) {
    const size_t open = text.find_first_of("<\")\n", at);
    at = text.find_first_of(">\"\n", open == std::string::npos ? open : open + 1);
    if (at != std::string::npos && text[at] != '\n') names.push_back(text.substr(open + 1, at - open - 1));
  }
  return names;
}

// The line with the number: nvcc's and hipcc's first lines have none.
std::string version_in(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.find('.') != std::string::npos && line.find_first_of("0123456789") != std::string::npos) return line;
  }
  return output.substr(0, output.find('\n'));
}

}  // namespace

std::vector<std::string> expanded_flags(const std::string& flags, const std::string& directory) {
  std::vector<std::string> words = split_words(flags);
  std::set<std::string> seen;  // a file may name itself
  for (size_t i = 0; i < words.size(); ++i) {
    // The other two are nvcc's.
    const bool follows = i > 0 && (words[i - 1] == "-optf" || words[i - 1] == "--options-file");
    if (!follows && !words[i].starts_with('@')) continue;
    const fs::path path = fs::path(directory) / words[i].substr(follows ? 0 : 1);
    if (std::error_code ignored; !fs::is_regular_file(path, ignored) || !seen.insert(path).second) continue;
    const std::vector<std::string> held = words_of_options(read_file(path, 16));
    words.insert(words.begin() + static_cast<long>(i) + 1, held.begin(), held.end());
  }
  return words;
}

std::string digest_of_contents(const std::vector<std::string>& paths) {
  std::set<std::string> parts;
  for (const std::string& path : std::set(paths.begin(), paths.end())) {
    if (is_systems(path)) continue;
    const size_t size = fs::file_size(path);
    parts.insert(size > largest_read << 20 ? std::to_string(size) : digest(read_file(path, largest_read)));
  }
  return parts.empty() ? "" : digest(pack({parts.begin(), parts.end()})).substr(0, 12);
}

std::vector<std::string> ProgramToolchain::program_for(const Setting& setting) const {
  const std::string& name = setting.compiler.empty() ? program_ : setting.compiler;
  // One path, or a launcher and a compiler, as in CXX="ccache g++".
  return find_program(name, setting.directory).empty() ? split_words(name) : std::vector{name};
}

std::string ProgramToolchain::identity(const Setting& setting) const {
  std::vector<std::string> programs;
  for (const std::string& word : program_for(setting)) programs.push_back(find_program(word, setting.directory));
  const std::vector<std::string> user_flags = expanded_flags(setting.flags, setting.directory);
  std::vector<std::string> parts = flags_ + output_flags_ + program_for(setting) + user_flags;
  parts.push_back(stamps_of(programs));
  if (pack(user_flags).find("native") != std::string::npos) parts.push_back(cpu_name());
  for (const auto& names :
       {search_variables, {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "HIPCC_COMPILE_FLAGS_APPEND"}}) {
    for (const char* name : names) parts.push_back(environment_variable(name));
  }
  return pack(parts);
}

Compiled ProgramToolchain::compile(const std::string& source, const Setting& setting) const {
  const TemporaryFolder folder;
  const std::string source_path = folder / source_name_;
  write_file(source_path, source);
  struct stat written {};
  stat(source_path.c_str(), &written);
  const fs::path base = fs::current_path() / setting.directory;
  const std::vector<std::string> user_flags = expanded_flags(setting.flags, setting.directory);
  const std::vector<std::string> common =
      program_for(setting) + flags_ + std::vector{source_path} + split_words(setting.flags);

  std::vector<std::string> command = common + output_flags_ + std::vector<std::string>{"-o", folder / "subject.out"};
  for (size_t i = 0; links_ && i < user_flags.size(); ++i) {
    if (!user_flags[i].starts_with("-L") || (user_flags[i] == "-L" && i + 1 == user_flags.size())) continue;
    command.push_back("-Wl,-rpath," +
                      (base / (user_flags[i] == "-L" ? user_flags[i + 1] : user_flags[i].substr(2))).string());
  }
  if (links_) command.push_back("-Wl,--dependency-file=" + folder / "linked");

  // Asking apart lists the headers of every source file among the flags, which -MD would not.
  auto asked = std::async(std::launch::async, [&] {
    return std::array{
        run_program(program_for(setting) + std::vector<std::string>{"--version"}, setting.directory).output,
        run_program(common + std::vector<std::string>{"-M", "-w"}, setting.directory).output};
  });
  const Finished finished = run_program(command, setting.directory);
  const auto [version, headers] = asked.get();
  if (!finished.succeeded)
    return {nullptr, finished.output.empty() ? "the compiler failed without a message" : finished.output};

  const auto is_newer_file = [&](const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
           std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
               std::tie(written.st_ctim.tv_sec, written.st_ctim.tv_nsec);
  };
  std::vector<std::string> inputs;
  for (const std::string& word : words_of_rules(headers + "\n" + (links_ ? read_file(folder / "linked", 64) : ""))) {
    const std::string path = base / word;
    if (std::error_code ignored; !path.starts_with(folder / "") && fs::is_regular_file(path, ignored))
      inputs.push_back(path);
  }
  const bool edited_meanwhile = std::ranges::any_of(inputs, is_newer_file);
  // A new file in a folder that is searched may hide one of the inputs.
  std::vector<std::string> watched = inputs + std::vector<std::string>{"/usr/local/include", "/usr/local/lib"};
  for (const std::string& path : paths_in(user_flags)) {
    // The flags also name what the compiler writes.
    if (!is_newer_file(base / path)) watched.push_back(base / path);
  }
  for (const char* variable : search_variables) {
    std::istringstream folders(environment_variable(variable));
    for (std::string path; std::getline(folders, path, ':');) watched.push_back(base / path);
  }
  for (const std::string& path : inputs) {
    if (setting.directory.empty() || is_systems(path)) continue;
    watched.push_back(fs::path(path).parent_path());
    for (const std::string& name : headers_asked_after(path)) watched.push_back("/usr/include/" + name);
  }
  const std::string stamps =
      edited_meanwhile || headers.find(source_name_) == std::string::npos ? unknown_stamps : stamps_of(watched);
  return {std::make_shared<Module>(
      Module{read_file(folder / "subject.out", 1024), version_in(version), stamps, digest_of_contents(inputs)})};
}

}  // namespace ulpscope
