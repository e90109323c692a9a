#pragma once

#include <string>
#include <vector>

// Plots are most of a page's bytes, so each number of a plot is cut to a code of 12 bits.
namespace ulpscope::html {

// The sizes of error that a code can stand for, ascending from 0. One place past the last stands for infinity.
const std::vector<double>& error_levels();

// A signed error is code_of_zero plus or minus its place among the levels.
constexpr int code_of_zero = 2048;
constexpr int code_of_nothing = 0;

// The nearest codes on either side, so that a plot never understates an error.
int code_at_least(double error);
int code_at_most(double error);

// Two characters from '?' to '~' for a code, high half first; one from '#' to ';' repeats it 1 to 25 times.
std::string pack(const std::vector<int>& codes);

}  // namespace ulpscope::html
