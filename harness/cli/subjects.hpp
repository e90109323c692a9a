#pragma once

#include "harness/cli/options.hpp"
#include "harness/run/job.hpp"

namespace ulpscope {

// Works out whose code a request means, on one backend.
class SubjectChooser {
 public:
  // Throws UsageError for options that contradict each other, or a missing file.
  SubjectChooser(const Request& request, const std::string& backend);

  [[nodiscard]] bool has_mode(const std::string& mode) const;

  // The usual subject first, if there is one, and then any variants. Empty if the backend has no way to do it.
  [[nodiscard]] std::vector<Subject> subjects(const Overload& overload, const Type& type, const std::string& mode,
                                              Rounding rounding) const;

  // Gives the `predicates` job its parts. Returns a subject that only names the whole, or none if there is no part.
  [[nodiscard]] std::vector<Subject> compose_suite(Job& job, const Type& type) const;

  // The options that make `eval` choose the same code.
  [[nodiscard]] std::vector<std::string> eval_options() const;

  // The function that an intrinsic such as __expf computes, and its type.
  [[nodiscard]] std::optional<std::pair<std::string, std::string>> find_variant(const std::string& label) const;

 private:
  const Request& request_;
  std::string backend_;
  Spellings spellings_;
  std::string includes_;
};

}  // namespace ulpscope
