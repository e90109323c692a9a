#include "harness/cli/listed_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/system/cache.hpp"
#include "reference/formats.hpp"

namespace ulpscope {

ListedInputs::ListedInputs(const Request& request)
    : request_(request),
      file_(request.inputs == "-" ? "/dev/stdin" : std::filesystem::path(request.directory) / request.inputs,
            request.inputs, request.columns) {}

ListedInputs::Cases ListedInputs::read(const Job& job) const {
  std::vector<Args> list = file_.cases(job.overload.signature);
  const Grid grid(job.overload.signature, job.ranges);
  std::erase_if(list, [&](const Args& args) { return !grid.holds(args); });
  if (list.empty()) throw UsageError(fmt::format("no input of {} lies within --range", request_.inputs));
  std::string name = digest(bytes_of(std::span(list))).substr(0, 16);
  return {std::make_shared<const std::vector<Args>>(std::move(list)), std::move(name)};
}

bool ListedInputs::give_to(Job& job) {
  const Signature& signature = job.overload.signature;
  std::string key = signature.complex_args ? "complex" : "";
  for (int a = 0; a < signature.arity; ++a) key += fmt::format(" {}", name_of(signature.args[a]));
  const auto [entry, is_new] = by_arguments_.try_emplace(key);
  try {
    if (is_new) entry->second = read(job);
  } catch (const OtherType& error) {
    if (!request_.types.empty()) throw;
    refusal = error.what();
    fmt::print(stderr, "warning: {} is left out: {}\n", job.planned.type, refusal);
  }
  job.listed = entry->second.list;
  job.planned.input_set.file = entry->second.digest;
  return job.listed != nullptr;
}

}  // namespace ulpscope
