#pragma once

#include "functions/overload.hpp"
#include "harness/inputs/inputs.hpp"

namespace ulpscope {

// Every input of the grid, NaNs included where it has no range.
void add_every_input(Inputs& inputs);

// `count` sweep and random inputs: an even share for each bin, and as many again where the arguments relate as the
// function's pairing says.
void add_samples(Inputs& inputs, const Overload& overload, u64 count, u64 seed);

// Whether the range of a first argument holds orders of jn or yn that the screen leaves undecided.
bool passes_highest_order(const Overload& overload, const std::optional<Extent>& orders);

// Whether add_samples spreads that many order by order.
bool samples_by_order(const Overload& overload, const std::optional<Extent>& orders, u64 count);

// A random region within one bin in which the arguments relate like that. It may be empty.
Region paired_region(const Grid& grid, const Overload& overload, Random& random);

}  // namespace ulpscope
