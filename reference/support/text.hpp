#pragma once

#include <string>
#include <string_view>

namespace ulpscope {

std::string lower_case(std::string_view text);

std::string replace_all(std::string text, std::string_view old, std::string_view replacement);

// One line of valid UTF-8: line breaks and tabs become spaces, other control characters and stray bytes U+FFFD.
std::string printable(std::string_view text);

}  // namespace ulpscope
