#include "reference/support/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace ulpscope {
namespace {

// The length of the printable UTF-8 character that starts the text, or 0.
size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least{0xA0, 0x800, 0x10000};
  const bool reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return code < least.at(length - 2) || reserved ? 0 : length;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string replace_all(std::string text, std::string_view old, std::string_view replacement) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
    text.replace(at, old.size(), replacement);
  return text;
}

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const size_t length = character_length(text);
    const bool blank = text.front() == '\n' || text.front() == '\r' || text.front() == '\t';
    clean += length > 0 ? text.substr(0, length) : blank ? " " : "\uFFFD";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return clean;
}

}  // namespace ulpscope
