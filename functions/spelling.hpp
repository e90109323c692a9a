#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "functions/overload.hpp"
#include "reference/support/embedded.hpp"

namespace ulpscope {

// functions/spellings/* and functions/libraries/*.toml, and functions/limits/*.toml.
std::span<const EmbeddedFile> spelling_files();
std::span<const EmbeddedFile> limit_files();

const std::vector<std::string>& backend_names();

// How one backend, library or user writes one overload.
struct Spelling {
  enum class Form {
    expression,  // of x, y and z
    statement,   // that sets `first` and `second`
    batch        // a statement over the arrays x, y, z and out (or first and second), of n elements
  };
  std::string label;
  std::string route;
  std::string code;
  Form form = Form::expression;
  std::string prelude;  // what the code needs before it
  std::string flags;
  // The C++ types that arguments and results are held in, and those that the code sees, which differ if it is widened.
  std::vector<std::string> stored_parameters;
  std::vector<std::string> stored_results;
  std::vector<std::string> parameters;
  std::vector<std::string> results;
  bool lane_by_lane = false;  // a packed overload done with scalars
};

// A backend's own math library, or another library on top of a backend. docs/libraries.md gives the file's keys.
class Spellings {
 public:
  // Throws UsageError, naming the line.
  static Spellings of_backend(const std::string& backend);
  [[nodiscard]] Spellings with_library(std::string_view text, const std::string& name) const;

  // The usual spelling, if there is one, and then any variants, such as intrinsics.
  [[nodiscard]] std::vector<Spelling> spell(const Function& function, const Type& type, Rounding rounding) const;

  // For the user's own code. None if the backend lacks one of the types.
  [[nodiscard]] std::optional<Spelling> spell(const Overload& overload, const std::string& code,
                                              Spelling::Form form) const;

  // The flags for "default", "fast-math" or "ftz", if the backend has that mode.
  [[nodiscard]] std::optional<std::string> mode_flags(const std::string& mode) const;

  struct TypeSpelling {
    std::string name;
    std::string prelude;
    bool emulated = false;
  };

  struct Rule {
    std::vector<std::string> functions;  // "to_*" stands for every cast
    std::vector<std::string> types;
    std::vector<std::string> roundings;
    std::string code;
    Spelling::Form form = Spelling::Form::expression;
    std::string label;
    std::string route;
    std::string prelude;
    std::string widen;   // the type whose spelling to use instead of code
    bool lanes = false;  // use the scalar type's spelling in each lane
    bool variant = false;
  };

 private:
  void read(std::string_view text, const std::string& name);
  [[nodiscard]] bool applies(const Rule& rule, const Function& function, const Type& type, Rounding rounding) const;
  [[nodiscard]] std::optional<Spelling> apply(const Rule& rule, const Overload& overload, const Type& type,
                                              Rounding rounding) const;
  [[nodiscard]] std::optional<Spelling> widened(const Rule& rule, const Overload& overload, Rounding rounding) const;
  [[nodiscard]] bool name_types(const Overload& overload, Spelling& spelling) const;

  std::string backend_;
  std::string prelude_;
  std::string flags_;
  std::string route_ = "native";
  bool follows_rounding_ = false;  // all code rounds as the environment says
  std::map<std::string, std::string> modes_;
  std::map<std::string, TypeSpelling> types_;
  std::vector<Rule> rules_;
};

}  // namespace ulpscope
