#pragma once

#include <map>

#include "harness/cli/options.hpp"
#include "harness/inputs/input_file.hpp"
#include "harness/run/job.hpp"

namespace ulpscope {

// Gives jobs the cases of --inputs, reading them once for all jobs with the same arguments.
class ListedInputs {
 public:
  explicit ListedInputs(const Request& request);

  // Keeps those within the job's ranges. Returns false for a default type that the file was not written for.
  bool give_to(Job& job);

  // Why a type was last passed over.
  std::string refusal;

 private:
  struct Cases {
    std::shared_ptr<const std::vector<Args>> list;
    std::string digest;
  };

  [[nodiscard]] Cases read(const Job& job) const;

  const Request& request_;
  InputFile file_;
  std::map<std::string, Cases> by_arguments_;
};

}  // namespace ulpscope
