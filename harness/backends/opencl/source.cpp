#include "harness/backends/opencl/source.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/subjects/source.hpp"
#include "reference/support/text.hpp"

namespace ulpscope::opencl {
namespace {

// A vector's other lanes follow from the input alone, so that no result depends on how inputs are batched. They are
// copies of an even word, and unrelated to an odd one, because libraries choose their path by the worst lane.
constexpr std::string_view support = R"(
ulong ulpscope_lane(ulong word, uint lane, uint position) {
  return lane == position || word % 2 == 0 ? word : (word + 2 * lane) * 0x9e3779b97f4a7c15UL;
}
)";

std::string suffix_of(int width) { return width == 1 ? "" : std::to_string(width); }

std::string_view word_of(const Format& format) {
  return std::array{"uchar", "ushort", "uint", "ulong"}.at(std::countr_zero(static_cast<unsigned>(format.bytes())));
}

class Writer {
 public:
  explicit Writer(const Job& job)
      : spelling_(job.subject.spelling),
        signature_(job.overload.signature),
        width_(job.subject.positions),
        n_(suffix_of(width_)) {}

  // A function of its own keeps our names out of the code's scope. An expression may set `second`, as in
  // frexp(x, &second).
  [[nodiscard]] std::string code_function() const {
    std::vector<std::string> parameters;
    std::string before;
    std::string after;
    for (int a = 0; a < signature_.arity; ++a)
      parameters.push_back(fmt::format("{}{} {}", spelling_.parameters.at(a), n_, "xyz"[a]));
    for (int o = 0; o < signature_.outputs; ++o) {
      const std::string_view name = o == 0 ? "first" : "second";
      parameters.push_back(fmt::format("{}{}* ulpscope_{}", spelling_.results.at(o), n_, name));
      before += fmt::format("{}{} {} = 0; ", spelling_.results[o], n_, name);
      after += fmt::format("*ulpscope_{0} = {0}; ", name);
    }
    // A vector's comparisons give -1 for true, in integers as wide as what was compared.
    const auto [open, close] = spelling_.form != Spelling::Form::expression        ? std::pair("", "")
                               : signature_.results[0].category != Format::boolean ? std::pair("first = (", ")")
                               : width_ == 1                                       ? std::pair("first = (", ") != 0")
                                             : std::pair("first = convert_uchar{0}(", ") & (uchar)1");
    return fmt::format(
        "#line 1 \"{0}\"\nvoid {0}_code({1}) {{ {2}{3}\n#line 1 \"the expression of {0}\"\n{4}\n{5}; {6}}}\n",
        symbol_placeholder, fmt::join(parameters, ", "), before, fmt::format(fmt::runtime(open), n_), spelling_.code,
        close, after);
  }

  [[nodiscard]] std::string kernel() const {
    std::string parameters;
    std::string before;
    std::string after;
    std::vector<std::string> arguments;
    for (int a = 0; a < signature_.arity; ++a) {
      const std::string_view word = word_of(signature_.args[a]);
      parameters += fmt::format("__global const {}* in{}, ", word, a);
      std::vector<std::string> lanes;
      for (int lane = 0; lane < width_; ++lane)
        lanes.push_back(fmt::format("({})ulpscope_lane(in{}[i], {}, position)", word, a, lane));
      const std::string words = fmt::format("({}{})({})", word, n_, fmt::join(lanes, ", "));
      arguments.push_back(converted(fmt::format("as_{}{}({})", spelling_.stored_parameters.at(a), n_, words),
                                    spelling_.stored_parameters[a], spelling_.parameters[a]));
    }
    for (int o = 0; o < signature_.outputs; ++o) {
      const std::string_view word = word_of(signature_.results[o]);
      parameters += fmt::format("__global {}* out{}, ", word, o);
      before += fmt::format("  {}{} v{};\n", spelling_.results.at(o), n_, o);
      arguments.push_back(fmt::format("&v{}", o));
      const std::string words = fmt::format(
          "as_{}{}({})", word, n_, converted(fmt::format("v{}", o), spelling_.results[o], spelling_.stored_results[o]));
      after += width_ == 1
                   ? fmt::format("  out{}[i] = {};\n", o, words)
                   : fmt::format("  {0} r{1}[{2}];\n  vstore{2}({3}, 0, r{1});\n  out{1}[i] = r{1}[position];\n", word,
                                 o, width_, words);
    }
    return fmt::format(
        "__kernel void {0}({1}uint count, uint first) {{\n"
        "  const uint i = get_global_id(0), position = (first + i) % {2};\n"
        "  if (i >= count) return;\n{3}  {0}_code({4});\n{5}"
        "  if (i == count - 1) out0[count] = 0;\n}}\n",
        symbol_placeholder, parameters, width_, before, fmt::join(arguments, ", "), after);
  }

 private:
  [[nodiscard]] std::string converted(const std::string& value, const std::string& from, const std::string& to) const {
    return from == to ? value : fmt::format("convert_{}{}({})", to, n_, value);
  }

  const Spelling& spelling_;
  const Signature& signature_;
  int width_;
  std::string n_;
};

}  // namespace

std::vector<Subject> with_vector_widths(std::vector<Subject> subjects, Rounding rounding) {
  for (const int width : {2, 3, 4, 8, 16}) {
    if (subjects.empty()) break;
    Subject vector = subjects[0];
    vector.spelling.label += fmt::format(".v{}", width);
    vector.positions = width;
    vector.may_be_absent = true;
    subjects.push_back(std::move(vector));
  }
  const std::string suffix = std::array{"_rte", "_rtp", "_rtn", "_rtz"}.at(static_cast<size_t>(rounding));
  for (Subject& subject : subjects) {
    std::string& code = subject.spelling.code;
    code = replace_all(replace_all(code, "{n}", suffix_of(subject.positions)), "{rt}", suffix);
  }
  return subjects;
}

Unit unit_for(const Job& job) {
  const Writer writer(job);
  return unit_of(job, std::string(support), writer.code_function() + writer.kernel());
}

}  // namespace ulpscope::opencl
