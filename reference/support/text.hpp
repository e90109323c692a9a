#pragma once

#include <string>
#include <string_view>

namespace ulpscope {

std::string lower_case(std::string_view text);

// One line of valid UTF-8: line breaks and tabs become spaces, other control characters and stray bytes U+FFFD.
std::string printable(std::string_view text);

}  // namespace ulpscope
