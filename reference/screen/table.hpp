#pragma once

#include <bitset>
#include <vector>

#include "reference/definition.hpp"
#include "reference/screen/piece.hpp"

namespace ulpscope {

using Binades = std::bitset<binade_count>;

template <bool wide>
struct Table {
  std::vector<u32> starts;
  std::vector<Piece<wide>> pieces;

  [[nodiscard]] TableView<wide> view() const { return {starts.data(), pieces.data()}; }
};

struct TableRequest {
  const Definition* function = nullptr;
  Format format;  // of the argument, for functions such as isnormal
  Binades wanted;
  // Binades where only a smooth part is fitted, or nothing if there is none.
  Binades folded;
  const Definition* smooth_part = nullptr;
};

// Every binade has at least one piece, which is unfit where none was wanted or none could be found.
template <bool wide>
Table<wide> fit_table(const TableRequest& request);

}  // namespace ulpscope
