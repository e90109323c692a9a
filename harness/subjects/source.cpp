#include "harness/subjects/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/system/cache.hpp"
#include "reference/support/text.hpp"

namespace ulpscope {
namespace {

using Form = Spelling::Form;

constexpr std::string_view placeholder = symbol_placeholder;
constexpr std::array parameter_names = {"x", "y", "z"};

void write_flattened(std::string_view name, std::set<std::string, std::less<>>& seen, std::string& out) {
  if (!seen.emplace(name).second) return;
  const auto files = device_files();
  std::istringstream lines(std::string(std::ranges::find(files, name, &EmbeddedFile::name)->text));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#include \"")) {
      write_flattened(line.substr(10, line.size() - 11), seen, out);
    } else if (line != "#pragma once") {
      out += line + "\n";
    }
  }
}

template <class Write>
std::string joined(size_t count, Write write) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + write(i);
  return text;
}

std::string word_of(const Format& format) { return fmt::format("ulpscope::Word<{}>", format.bytes()); }

// The subject's code as a function of its own, so that none of our names is in its scope. The #line puts the code's
// own place, and the symbol, into the compiler's messages.
std::string code_function(const Spelling& spelling) {
  const bool batch = spelling.form == Form::batch;
  const bool pair = spelling.results.size() == 2;
  std::string parameters = joined(spelling.parameters.size(), [&](size_t i) {
    return fmt::format("[[maybe_unused]] {}{} {}", batch ? "const " : "", spelling.parameters[i] + (batch ? "*" : ""),
                       parameter_names.at(i));
  });
  for (size_t i = 0; i < spelling.results.size(); ++i) {
    parameters += fmt::format(", {}{} {}", spelling.results[i], batch ? "*" : "&",
                              i == 1           ? "second"
                              : batch && !pair ? "out"
                                               : "first");
  }
  std::string before;
  std::string after = ";";
  if (spelling.form == Form::expression && pair) {
    before = "const auto [ulpscope_first, ulpscope_second] = (";
    after = fmt::format("); first = static_cast<{}>(ulpscope_first); second = static_cast<{}>(ulpscope_second);",
                        spelling.results[0], spelling.results[1]);
  } else if (spelling.form == Form::expression) {
    before = fmt::format("first = static_cast<{}>((", spelling.results[0]);
    after = "));";
  }
  return fmt::format(
      "#line 1 \"{0}\"\nULPSCOPE_DEVICE inline void {0}_code({1}{2}) {{ {3}\n#line 1 \"the expression of "
      "{0}\"\n{4}\n{5} }}\n",
      placeholder, parameters, batch ? ", [[maybe_unused]] unsigned long n" : "", before, spelling.code, after);
}

// Calls the code on words a0, a1, ... and leaves words in r0 and r1.
std::string call_function(const Job& job) {
  const Spelling& spelling = job.subject.spelling;
  const Signature& signature = job.overload.signature;
  const bool lanes = signature.packed && !spelling.lane_by_lane;
  std::string text = fmt::format(
      "ULPSCOPE_DEVICE inline void {}_call({}, {}) {{\n", placeholder,
      joined(signature.arity, [&](size_t a) { return fmt::format("{} a{}", word_of(signature.args[a]), a); }),
      joined(signature.outputs, [&](size_t o) { return fmt::format("{}& r{}", word_of(signature.results[o]), o); }));
  // A packed subject is called twice, with the input in each lane in turn and an unrelated value in the other.
  for (int lane = 0; lane < (lanes ? 2 : 1); ++lane) {
    text += "  {\n";
    for (size_t i = 0; i < spelling.results.size(); ++i)
      text += fmt::format("    {} v{}{{}};\n", spelling.results[i], i);
    const std::string arguments = joined(spelling.parameters.size(), [&](size_t i) {
      std::string words = signature.complex_args ? fmt::format("a{}, a{}", 2 * i, 2 * i + 1) : fmt::format("a{}", i);
      if (lanes)
        words = fmt::format(fmt::runtime(lane == 0 ? "{0}, ulpscope::stranger({0})" : "ulpscope::stranger({0}), {0}"),
                            words);
      return fmt::format("static_cast<{}>(ulpscope::from_words<{}>({}))", spelling.parameters[i],
                         spelling.stored_parameters[i], words);
    });
    text +=
        fmt::format("    {}_code({}, {});\n", placeholder, arguments, spelling.results.size() == 2 ? "v0, v1" : "v0");
    for (int o = lanes ? lane : 0; o < (lanes ? lane + 1 : signature.outputs); ++o) {
      const size_t value = spelling.results.size() == 2 ? o : 0;
      const int part = lanes || signature.complex_result ? o : 0;
      const std::string stored = fmt::format("static_cast<{}>(v{})", spelling.stored_results[value], value);
      text += lanes && signature.results[o].category == Format::boolean
                  ? fmt::format("    r{} = ulpscope::to_word<ulpscope::Word<sizeof(v0) / 2>>(v0, {}) != 0;\n", o, part)
                  : fmt::format("    r{} = ulpscope::to_word<{}>({}, {});\n", o, word_of(signature.results[o]), stored,
                                part);
    }
    text += "  }\n";
  }
  return text + "}\n";
}

std::string result_places(const Signature& signature) {
  return joined(signature.outputs,
                [&](size_t o) { return fmt::format("static_cast<{}*>(out{})[i]", word_of(signature.results[o]), o); });
}

std::string host_entry(const Job& job) {
  const Spelling& spelling = job.subject.spelling;
  const Signature& signature = job.overload.signature;
  std::string text = fmt::format(
      "extern \"C\" __attribute__((visibility(\"default\"))) void {}(const void* const* args, void* const* results, "
      "unsigned begin, unsigned end, [[maybe_unused]] unsigned long long index, volatile unsigned* at) noexcept {{\n",
      placeholder);
  if (spelling.form == Form::batch) {
    const auto columns = [](const std::vector<std::string>& types, const char* array, int parts) {
      return joined(types.size(), [&](size_t i) {
        return fmt::format("ulpscope::Column<{}, {}, {}>{{{} + {}}}", types[i], parts, batch_length, array, i * parts);
      });
    };
    return text +
           fmt::format("  ulpscope::run_batches<{}, {}>(begin, end, index, at, {}_code, {}, {});\n}}\n", batch_length,
                       spelling.parameters.size(), placeholder,
                       columns(spelling.parameters, "const_cast<void* const*>(args)", signature.complex_args ? 2 : 1),
                       columns(spelling.results, "results", signature.complex_result ? 2 : 1));
  }
  for (int a = 0; a < signature.arity; ++a)
    text += fmt::format("  const auto* in{0} = static_cast<const {1}*>(args[{0}]);\n", a, word_of(signature.args[a]));
  for (int o = 0; o < signature.outputs; ++o) text += fmt::format("  void* const out{0} = results[{0}];\n", o);
  // The volatile store also keeps the loop scalar, so that no result depends on its place.
  return call_function(job) + text +
         fmt::format(
             "  for (unsigned long i = begin; i < end; ++i) {{\n    *at = static_cast<unsigned>(i);\n    {}_call({}, "
             "{});\n  }}\n}}\n",
             placeholder, joined(signature.arity, [](size_t a) { return fmt::format("in{}[i]", a); }),
             result_places(signature));
}

std::string gpu_entry(const Job& job) {
  const Signature& signature = job.overload.signature;
  const std::string arguments = joined(
      signature.arity, [&](size_t a) { return fmt::format("static_cast<{}>(in[{}])", word_of(signature.args[a]), a); });
  return call_function(job) +
         fmt::format(
             "extern \"C\" __global__ void __launch_bounds__(ulpscope::block_threads) {0}(const ulpscope::Span* spans, "
             "const ulpscope::u64* list, void* out0, void* out1, unsigned* evaluated) {{\n"
             "  ulpscope::run_block<{1}, {4}>(spans, list, evaluated, [=](const ulpscope::u64* in, unsigned i) {{ "
             "{0}_call({2}, {3}); }});\n}}\n",
             placeholder, signature.arity, arguments, result_places(signature), signature.has_narrow_args());
}

}  // namespace

std::string flattened(std::string_view name) {
  std::set<std::string, std::less<>> seen;
  std::string text;
  write_flattened(name, seen, text);
  return text;
}

Unit unit_of(const Job& job, const std::string& support, const std::string& body) {
  const Subject& subject = job.subject;
  Unit unit{{support + subject.spelling.prelude, subject.spelling.flags, subject.compiler, subject.directory}, body};
  unit.may_be_absent = subject.may_be_absent;
  unit.symbol = "ulpscope_" + digest(unit.body).substr(0, 16);
  unit.body = replace_all(body, placeholder, unit.symbol);
  return unit;
}

Unit host_unit(const Job& job) {
  static const std::string support = flattened("harness/subjects/support/host.hpp");
  return unit_of(job, support, code_function(job.subject.spelling) + host_entry(job));
}

Unit gpu_unit(const Job& job) {
  static const std::string support = flattened("harness/subjects/support/gpu.cuh");
  return unit_of(job, support, code_function(job.subject.spelling) + gpu_entry(job));
}

}  // namespace ulpscope
