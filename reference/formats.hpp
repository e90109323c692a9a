#pragma once

#include <span>
#include <string>
#include <string_view>

#include "reference/real.hpp"

namespace ulpscope {

struct NamedFormat {
  std::string_view name;
  Format format;
};

std::span<const NamedFormat> all_formats();
const Format& format_named(std::string_view name);
std::string_view name_of(const Format& format);

// Places a format's values in order, from 0: negative NaNs, -inf, ..., -0, +0, ..., +inf, positive NaNs.
Bits to_order(const Format& format, Bits bits);
Bits from_order(const Format& format, Bits order);

// The least and greatest values that are not NaN.
Bits lowest(const Format& format);
Bits highest(const Format& format);

// The bits as they lie in memory, which differ only for x87's format.
Bits to_stored(const Format& format, Bits bits);
Bits from_stored(const Format& format, Bits stored);

// One value of an array in a format's own size.
Bits load_value(const Format& format, const void* values, size_t at);
void store_value(const Format& format, void* values, size_t at, Bits bits);

// Reads a decimal, a hex float, bits:0x..., inf, nan or snan, signed or not. Throws UsageError, also for a finite
// number that would round to infinity and for a fraction where the format is an integer.
Bits parse_number(const Format& format, std::string_view text, Rounding rounding = Rounding::nearest);

// "0x1.8p+1", "-inf", "nan", or an integer in decimal.
std::string to_hex(const Format& format, Bits bits);

// Text from which parse_number gives these very bits.
std::string to_replay(const Format& format, Bits bits);

// The nearest double, or the largest or least one where the value is beyond them.
double to_double(const Format& format, Bits bits);

// Reads a count such as 1000, 1e9 or 2^32. Throws UsageError.
u64 parse_count(std::string_view what, std::string_view text);

}  // namespace ulpscope
