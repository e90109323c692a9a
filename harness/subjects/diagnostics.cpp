#include "harness/subjects/diagnostics.hpp"

#include <algorithm>
#include <sstream>

namespace ulpscope {
namespace {

constexpr size_t absent = std::string::npos;
constexpr size_t longest_log = 6000;
constexpr std::string_view expression_mark = "the expression of ";
constexpr std::string_view symbol_mark = "ulpscope_";
constexpr size_t symbol_length = symbol_mark.size() + 16;

// Where the name of our source file or object ends, if the line begins with it.
size_t end_of_own_place(const std::string& line) {
  const std::string place = line.substr(0, line.find(": "));
  const bool is_own = place.starts_with(symbol_mark) || place.starts_with("subject.c") ||
                      (place.find("/ulpscope-") != absent && place.find("/subject.c") != absent);
  return is_own && place.size() < line.size() ? place.size() + 2 : absent;
}

bool is_about_own_source(const std::string& line) {
  const bool includes = line.find("from ") != absent && line.find("/ulpscope-") != absent && line.ends_with(':');
  const bool names_function =
      line.find("n function ") != absent && line.find(symbol_mark, line.find("n function ")) != absent;
  return includes || names_function ||
         (end_of_own_place(line) != absent && line.find("error") == absent && line.find("undefined") == absent);
}

}  // namespace

std::string as_the_user_sees(const std::string& log) {
  std::string text;
  std::istringstream lines(log);
  bool hides_excerpt = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_message = !line.starts_with(' ') && (line.find(": ") != absent || line.ends_with("generated."));
    const size_t own_place = end_of_own_place(line);
    if (is_message) hides_excerpt = own_place != absent;
    if (is_about_own_source(line) || (hides_excerpt && !is_message) || line.find("in the compilation of") != absent)
      continue;
    if (own_place != absent) line.erase(0, own_place);
    for (size_t at = 0; (at = line.find(std::string(expression_mark) + std::string(symbol_mark))) != absent;)
      line.replace(at, expression_mark.size() + symbol_length, "<expression>");
    text += line + "\n";
  }
  // Warnings must not crowd out the error.
  const size_t error = text.find("error");
  if (error != absent && error > longest_log / 2) text.erase(0, text.rfind('\n', error - longest_log / 4) + 1);
  return text.empty() ? log.substr(0, longest_log) : text.substr(0, longest_log);
}

std::string first_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    for (const std::string_view mark : {"error: ", "error   : ", "undefined reference"}) {
      if (const size_t at = line.find(mark); at != absent)
        return line.substr(mark.back() == ' ' ? at + mark.size() : at);
    }
  }
  return log.substr(0, log.find('\n'));
}

bool rejects_code(const std::string& log, const std::string& symbol) {
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return log.find(phrase) != absent; });
  };
  // A warning may name the code before the compiler breaks down.
  if (says({"Killed", "by signal", "with signal", "to signal", "signal terminated", "internal compiler error",
            "No space left", "Disk quota", "File too large", "out of memory", "Cannot allocate", "memory exhausted"}))
    return false;
  // Assemblers and linkers may name only what is missing.
  return says({symbol, "undefined ", "Unresolved extern", "Cannot find symbol", "requires .target"});
}

}  // namespace ulpscope
