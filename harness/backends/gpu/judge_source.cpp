#include "harness/backends/gpu/judge_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/subjects/source.hpp"

namespace ulpscope {
namespace {

// From here a kernel made for the job's own formats saves a noticeable time, though few other jobs can share it.
constexpr long double many_inputs = 1 << 26;

bool is_common(const Format& format) {
  return format == binary32() || format == binary64() || format.category == Format::boolean;
}

std::string formats_in_code(std::span<const Format> formats, bool all) {
  std::string code;
  for (const Format& format : formats) {
    code += !all && !is_common(format)
                ? "Format{}, "
                : fmt::format("Format{{Format::Category({}), {}, {}, {}, Format::Specials({}), {}}}, ",
                              static_cast<int>(format.category), format.width, format.precision, format.emin,
                              static_cast<int>(format.specials), format.saturates);
  }
  return code;
}

// The members of the kernels' Shape.
std::string shape_of(const Job& job, bool tailored) {
  const Signature& signature = job.overload.signature;
  const std::span args(signature.args, signature.arity);
  const bool has_variant = job.overload.recipe != Recipe::table && (tailored || std::ranges::all_of(args, is_common));
  const bool dense = (job.search || job.ranges[0]) && job.overload.recipe < Recipe::power && job.overload.is_wide() &&
                     args[0] == binary64() && signature.outputs == 1;
  return fmt::format(
      "#define ULPSCOPE_SHAPE static constexpr bool wide = {}, narrow_args = {}, nearest = {}, dense = {}; static "
      "constexpr int "
      "recipe = {}, variant = {}; static constexpr Signature signature() {{ return {{{}, {}, {{{}}}, {{{}}}, false, "
      "false, {}}}; }}\n",
      job.overload.is_wide(), signature.has_narrow_args(), job.rounding == Rounding::nearest, dense,
      static_cast<int>(job.overload.recipe), has_variant ? static_cast<int>(job.overload.function->variant) : -1,
      signature.arity, signature.outputs, formats_in_code(args, tailored),
      formats_in_code({signature.results, static_cast<size_t>(signature.outputs)}, tailored), signature.packed);
}

}  // namespace

std::array<Unit, 2> judge_units(const Vendor& vendor, const Job& job) {
  static const std::array kernels = {flattened("harness/judge/gpu/quick.cuh"),
                                     flattened("harness/judge/gpu/careful.cuh")};
  const long double inputs =
      job.exhaustive ? Grid::size(job.overload.signature, job.ranges) : static_cast<long double>(job.samples);
  const std::array shapes = {shape_of(job, job.search || inputs >= many_inputs), shape_of(job, false)};
  const auto [before, after] = vendor.judge_brackets();
  std::array<Unit, 2> units;
  for (size_t i = 0; i < units.size(); ++i) {
    // All in the prelude, so that no two are compiled together.
    units[i] = {
        {fmt::format("{}{}{}{}", shapes[i], before, kernels[i], after), vendor.judge_flags()}, "", "ulpscope_judge"};
  }
  return units;
}

}  // namespace ulpscope
