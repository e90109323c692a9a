#include "harness/run/cases.hpp"

#include <fmt/format.h>

#include <sstream>

#include "reference/formats.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

Scalar scalar_of(const Format& format, Bits bits) {
  if (format.is_real()) return to_hex(format, bits);
  if (format.category == Format::boolean && bits <= 1) return bits != 0;
  return static_cast<std::int64_t>(format.to_integer(static_cast<u64>(bits)));
}

}  // namespace

std::vector<Value> argument_values(const Signature& signature, const Args& args) {
  std::vector<Value> values;
  for (int a = 0; a < signature.arity; ++a) {
    if (!signature.complex_args || a % 2 == 0) values.emplace_back();
    values.back().push_back(scalar_of(signature.args[a], args[a]));
  }
  return values;
}

Value result_value(const Signature& signature, const Outputs& outputs) {
  Value value;
  for (int o = 0; o < signature.outputs; ++o) value.push_back(scalar_of(signature.results[o], outputs[o]));
  return value;
}

Case to_case(const Signature& signature, const Args& args, const Outputs& got, const Verdict& verdict, u64 index,
             int positions) {
  Case input{.args = argument_values(signature, args),
             .got = result_value(signature, got),
             .rounded = result_value(signature, verdict.rounded),
             .ulp = verdict.score.ulp,
             .steps = verdict.score.steps,
             .kind = verdict.score.kind,
             .index = index};
  for (int a = 0; a < signature.arity; ++a) input.replay.push_back(to_replay(signature.args[a], args[a]));
  if (positions > 1) input.position = static_cast<int>(index % positions);
  return input;
}

Args parse_arguments(const Signature& signature, const std::vector<std::string>& words) {
  std::vector<std::string> numbers;
  for (const std::string& word : words) {
    std::istringstream parts(word);
    for (std::string part; std::getline(parts, part, ',');) numbers.push_back(part);
  }
  if (std::ssize(numbers) != signature.arity) {
    throw UsageError(fmt::format("expected {} number{}{}, but got {}", signature.arity, signature.arity == 1 ? "" : "s",
                                 signature.complex_args ? " (two for each argument)" : "", numbers.size()));
  }
  Args args{};
  for (int a = 0; a < signature.arity; ++a) args[a] = parse_number(signature.args[a], numbers[a]);
  return args;
}

}  // namespace ulpscope
