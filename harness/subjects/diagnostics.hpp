#pragma once

#include <string>

namespace ulpscope {

// A compiler's messages without the places and names in our generated source, which the user never sees.
std::string as_the_user_sees(const std::string& log);

// What the compiler first objected to, without the place.
std::string first_error(const std::string& log);

}  // namespace ulpscope
