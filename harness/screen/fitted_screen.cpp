#include "harness/screen/fitted_screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>

#include "harness/judge/host_judge.hpp"
#include "harness/system/cache.hpp"
#include "reference/formats.hpp"

namespace ulpscope {
namespace {

// A stored table is its starts, padded to here, and then its pieces.
constexpr size_t pieces_offset = (binade_count + 4) * sizeof(u32);

template <bool wide>
TableView<wide> view_at(const void* table) {
  return {static_cast<const u32*>(table),
          reinterpret_cast<const Piece<wide>*>(static_cast<const char*>(table) + pieces_offset)};
}

Definition output_of(const Definition& pair, int output) {
  return {1, [pair, output](const Call& call, std::span<Exact> out) {
            std::array<Exact, 2> both = {out[0], out[0]};
            pair.evaluate(call, both);
            out[0] = both.at(output);
          }};
}

Binades folded_binades(const Function& function) {
  Binades folded;
  if (!function.folded) return folded;
  const auto [least, most] = std::minmax({std::abs(function.folded->low), std::abs(function.folded->high)});
  if (function.folded->high > 0) add_binades(folded, least, DBL_MAX);
  if (function.domain.low < 0) add_binades(folded, -least, -DBL_MAX);
  return folded;
}

Binades with_specials(Binades binades) {
  for (const int binade : {0, 2047, 2048, 4095}) binades.set(binade);
  return binades;
}

}  // namespace

void add_binades(Binades& binades, double low, double high) {
  const auto [first, last] = std::minmax({to_bits(low) >> 52, to_bits(high) >> 52});
  for (u64 binade = first; binade <= last; ++binade) binades.set(binade);
}

FittedScreen::FittedScreen(const Overload& overload, const Oracle& oracle, Binades wanted)
    : overload_(overload), oracle_(oracle), wide_(overload.is_wide()) {
  wanted = with_specials(wanted);
  const Function& function = *overload.function;
  if (overload.recipe < Recipe::power) wide_ ? fit<true>(function, wanted) : fit<false>(function, wanted);
  for (const std::string& name : function.first_orders) fit<true>(function_named(name), wanted);
  on_host_ = placed([](std::string_view table) { return table.data(); });
}

template <bool wide>
void FittedScreen::fit(const Function& function, const Binades& wanted) {
  const Signature& signature = overload_.signature;
  Binades all = with_specials({});
  for (const double sign : {1, -1})
    add_binades(all, sign * (wide ? DBL_MIN : FLT_TRUE_MIN), sign * (wide ? DBL_MAX : FLT_MAX));
  const Format format = function.depends_on_format ? signature.args[0] : wide ? binary64() : binary32();
  const bool paired = signature.outputs == 2 && !signature.packed;

  for (size_t part = 0; part < std::max<size_t>(paired ? 2 : 1, function.smooth_parts.size()); ++part) {
    const Definition definition = paired ? output_of(function.definition, static_cast<int>(part)) : function.definition;
    const auto key_for = [&](const Binades& binades) {
      return fmt::format("table {} {} {} {} {} {} {}", source_digest(), function.name, function.formula, part, wide,
                         name_of(format), binades.to_string());
    };
    std::optional<std::string> table = cache_load(key_for(all));
    // A table of everything serves every later range too, so it is worth some extra fitting.
    const Binades chosen = table || wanted.count() * 3 > all.count() ? all : wanted;
    if (!table) {
      table = cached(key_for(chosen), [&] {
        TableRequest request{&definition, format, chosen, folded_binades(function)};
        if (part < function.smooth_parts.size()) request.smooth_part = &function.smooth_parts[part];
        if (part > 0 && !paired) request.wanted &= request.folded;
        const Table<wide> fitted = fit_table<wide>(request);
        std::string bytes(bytes_of(std::span(fitted.starts)));
        bytes.resize(pieces_offset);
        return bytes.append(bytes_of(std::span(fitted.pieces)));
      });
    }
    tables_.push_back(std::move(*table));
  }

  if (function.formula.empty()) return;
  const TableView<wide> view = view_at<wide>(tables_[0].data());
  for (const Piece<wide>& piece : std::span(view.pieces, view.starts[binade_count])) {
    has_gaps_ |=
        wanted[piece.first >> 52] && piece.shape == Piece<wide>::unfit && piece.last - piece.first > 1ULL << 46;
  }
}

template <bool wide>
std::string FittedScreen::screen_bytes(const std::function<const void*(std::string_view)>& place) const {
  const Range<u64> range{static_cast<u64>(oracle_.range.low), static_cast<u64>(oracle_.range.high),
                         oracle_.range.bounded};
  Screen<wide> screen{overload_.recipe, overload_.function->variant, overload_.signature, oracle_.rounding, range};
  for (size_t i = 0; i < tables_.size(); ++i) screen.tables[i] = view_at<wide>(place(tables_[i]));
  screen.kernels = reinterpret_cast<const Kernels<wide>*>(kernels().data());
  return std::string(bytes_of(std::span(&screen, 1)));
}

std::string FittedScreen::placed(const std::function<const void*(std::string_view)>& place) const {
  return wide_ ? screen_bytes<true>(place) : screen_bytes<false>(place);
}

std::string_view FittedScreen::kernels() const {
  if (overload_.recipe == Recipe::table || overload_.recipe >= Recipe::norm) return {};
  return wide_ ? bytes_of(std::span(&fitted_kernels<true>(), 1)) : bytes_of(std::span(&fitted_kernels<false>(), 1));
}

bool FittedScreen::assess(const Args& args, const Outputs& got, Score& score) const {
  const std::array words{static_cast<u64>(args[0]), static_cast<u64>(args[1]), static_cast<u64>(args[2])};
  const std::array results{static_cast<u64>(got[0]), static_cast<u64>(got[1])};
  return host_judge().assess(on_host(), wide_, words.data(), results.data(), score);
}

}  // namespace ulpscope
