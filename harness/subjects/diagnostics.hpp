#pragma once

#include <string>

namespace ulpscope {

// A compiler's messages without the places and names in our generated source, which the user never sees.
std::string as_the_user_sees(const std::string& log);

// What the compiler first objected to, without the place.
std::string first_error(const std::string& log);

// Whether the compiler objected to the code with this entry point, rather than being killed or short of room.
bool rejects_code(const std::string& log, const std::string& symbol);

}  // namespace ulpscope
