#include "reference/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "reference/support/errors.hpp"
#include "reference/support/text.hpp"

namespace ulpscope {
namespace {

constexpr auto formats = std::to_array<NamedFormat>({
    {"f32", binary32()},
    {"f64", binary64()},
    {"f16", {Format::real, 16, 11, -14}},
    {"bf16", {Format::real, 16, 8, -126}},
    {"f80", {Format::real, 79, 64, -16382}},
    {"e4m3", {Format::real, 8, 4, -6, Format::nan_only}},
    {"e5m2", {Format::real, 8, 3, -14}},
    {"e4m3fnuz", {Format::real, 8, 4, -7, Format::nan_at_minus_zero}},
    {"e5m2fnuz", {Format::real, 8, 3, -15, Format::nan_at_minus_zero}},
    {"e4m3_sat", {Format::real, 8, 4, -6, Format::nan_only, true}},
    {"e5m2_sat", {Format::real, 8, 3, -14, Format::ieee, true}},
    {"e4m3fnuz_sat", {Format::real, 8, 4, -7, Format::nan_at_minus_zero, true}},
    {"e5m2fnuz_sat", {Format::real, 8, 3, -15, Format::nan_at_minus_zero, true}},
    {"i8", {Format::signed_integer, 8, 8}},
    {"i16", {Format::signed_integer, 16, 16}},
    {"i32", {Format::signed_integer, 32, 32}},
    {"i64", {Format::signed_integer, 64, 64}},
    {"u8", {Format::unsigned_integer, 8, 8}},
    {"u16", {Format::unsigned_integer, 16, 16}},
    {"u32", {Format::unsigned_integer, 32, 32}},
    {"bool", {Format::boolean, 8, 1}},
});

constexpr size_t max_number_length = 20000;  // the longest exact decimal of x87's format has 16,447 characters

Bits all_ones(const Format& format) { return (Bits{1} << format.width) - 1; }

bool has_explicit_leading_bit(const Format& format) { return format.width > 64; }

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw UsageError(fmt::format("'{}' {}", text.substr(0, 80), why));
}

// Reads the whole text as a decimal or hex number, rounded to odd.
bool read_real(const std::string& text, Real& value) {
  if (text.empty() || text.size() > max_number_length) return false;
  if (text.find_first_not_of("0123456789abcdefxp+-.") != std::string::npos) return false;
  char* end = nullptr;
  value.round_to_odd(mpfr_strtofr(value, text.c_str(), &end, text.find('x') == std::string::npos ? 10 : 16, MPFR_RNDN));
  return *end == '\0';
}

Bits parse_bits(const Format& format, std::string_view text, std::string_view digits) {
  if (!digits.starts_with("0x") || digits.size() == 2 || digits.size() > 34 ||
      digits.find_first_not_of("0123456789abcdef", 2) != std::string_view::npos) {
    refuse(text, "is not a bit pattern such as bits:0x3f800000");
  }
  Bits stored = 0;
  for (const char digit : digits.substr(2)) stored = stored * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
  const Bits bits = from_stored(format, stored) & all_ones(format);
  if (to_stored(format, bits) != stored) refuse(text, fmt::format("is not a bit pattern of {}", name_of(format)));
  return bits;
}

}  // namespace

std::span<const NamedFormat> all_formats() { return formats; }

const Format& format_named(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &NamedFormat::name);
  if (found == formats.end()) throw UsageError(unknown_name("type", name, {}));
  return found->format;
}

std::string_view name_of(const Format& format) {
  return std::ranges::find(formats, format, &NamedFormat::format)->name;
}

Bits to_order(const Format& format, Bits bits) {
  if (format.category > Format::signed_integer) return bits;
  return bits ^ (format.is_real() && format.is_negative(bits) ? all_ones(format) : format.sign_bit<Bits>());
}

Bits from_order(const Format& format, Bits order) {
  if (format.category > Format::signed_integer) return order;
  return order ^ (format.is_real() && !format.is_negative(order) ? all_ones(format) : format.sign_bit<Bits>());
}

Bits highest(const Format& format) {
  if (!format.is_real()) return from_order(format, all_ones(format));
  return format.max_finite<Bits>() + (format.specials == Format::ieee ? 1 : 0);
}

Bits lowest(const Format& format) {
  return format.is_real() ? format.with_sign(highest(format), true) : from_order(format, 0);
}

Bits to_stored(const Format& format, Bits bits) {
  if (!has_explicit_leading_bit(format)) return bits;
  const Bits leading = format.min_normal<Bits>();
  return (bits / leading) << 64 | (format.magnitude(bits) >= leading ? leading : 0) | bits % leading;
}

Bits from_stored(const Format& format, Bits stored) {
  if (!has_explicit_leading_bit(format)) return stored;
  const Bits leading = format.min_normal<Bits>();
  return (stored >> 64 & 0xffff) * leading | stored % leading;
}

Bits load_value(const Format& format, const void* values, size_t at) {
  Bits stored = 0;
  std::memcpy(&stored, static_cast<const char*>(values) + at * format.bytes(), format.bytes());
  return from_stored(format, stored);
}

void store_value(const Format& format, void* values, size_t at, Bits bits) {
  const Bits stored = to_stored(format, bits);
  std::memcpy(static_cast<char*>(values) + at * format.bytes(), &stored, format.bytes());
}

Bits parse_number(const Format& format, std::string_view text, Rounding rounding) {
  const std::string lower = lower_case(text);
  const bool negative = lower.starts_with('-');
  const std::string_view body = std::string_view(lower).substr(negative || lower.starts_with('+') ? 1 : 0);
  if (body.starts_with("bits:") && (format.is_real() || !negative)) {
    return parse_bits(format, text, body.substr(5)) ^ (negative ? format.sign_bit<Bits>() : 0);
  }
  const bool infinite = body == "inf" || body == "infinity";
  if (infinite || body == "nan" || body == "snan") {
    if (!format.is_real() || (body != "nan" && format.specials != Format::ieee)) {
      refuse(text, fmt::format("is not a value of {}", name_of(format)));
    }
    const Bits signalling = highest(format) + std::max<Bits>(format.min_normal<Bits>() / 4, 1);
    return format.with_sign(infinite        ? highest(format)
                            : body == "nan" ? format.quiet_nan<Bits>()
                                            : signalling,
                            negative);
  }
  Real value(127);
  if (!read_real(lower, value)) refuse(text, "is not a number (write 1.5, 0x1.8p0, bits:0x3fc00000, inf, nan or snan)");
  if (!format.is_real()) {
    if (mpfr_integer_p(value) == 0 || mpfr_less_p(value, decode(format, lowest(format))) != 0 ||
        mpfr_greater_p(value, decode(format, highest(format))) != 0) {
      refuse(text, fmt::format("is not a value of {}", name_of(format)));
    }
  }
  const Rounded<Bits> rounded = round_to(format, rounding, value);
  if (rounded.overflowed && rounding == Rounding::nearest) refuse(text, fmt::format("overflows {}", name_of(format)));
  return rounded.bits;
}

std::string to_hex(const Format& format, Bits bits) {
  if (!format.is_real()) return std::to_string(format.to_integer(static_cast<u64>(bits)));
  const char* sign = format.is_negative(bits) ? "-" : "";
  if (format.is_nan(bits)) return fmt::format("{}nan", sign);
  if (format.is_inf(bits)) return fmt::format("{}inf", sign);
  if (format.is_zero(bits)) return fmt::format("{}0x0p+0", sign);
  Bits size = format.magnitude(bits);
  const Bits leading = format.min_normal<Bits>();
  int exponent = static_cast<int>(std::max<Bits>(size / leading, 1)) - 1 + format.emin;
  for (; size < leading; size *= 2) --exponent;
  std::string fraction = fmt::format(".{:016x}", static_cast<u64>(size % leading << (65 - format.precision)));
  fraction.erase(fraction.find_last_not_of("0.") + 1);
  return fmt::format("{}0x1{}p{:+}", sign, fraction, exponent);
}

std::string to_replay(const Format& format, Bits bits) {
  if (!format.is_nan(bits)) return to_hex(format, bits);
  for (const char* name : {"nan", "-nan", "snan", "-snan"}) {
    if (parse_number(format, name) == bits) return name;
  }
  return fmt::format("bits:{:#x}", to_stored(format, bits));
}

double to_double(const Format& format, Bits bits) {
  const Real value = decode(format, bits);
  const double nearest = value.to_double();
  if (!value.is_regular()) return nearest;
  return std::copysign(std::clamp(std::abs(nearest), DBL_TRUE_MIN, DBL_MAX), nearest);
}

u64 parse_count(std::string_view what, std::string_view text) {
  const std::string lower = lower_case(text);
  const size_t caret = lower.find('^');
  Real value(127);
  Real power(1, 127);
  const bool readable = read_real(lower.substr(0, caret), value) &&
                        (caret == std::string::npos || read_real(lower.substr(caret + 1), power));
  if (readable) value.round_to_odd(mpfr_pow(value, value, power, MPFR_RNDN));
  if (!readable || mpfr_integer_p(value) == 0 || value.is_negative() || mpfr_fits_uintmax_p(value, MPFR_RNDN) == 0) {
    throw UsageError(
        fmt::format("{}: '{}' is not a whole number under 2^64, such as 1000, 1e9 or 2^32", what, text.substr(0, 80)));
  }
  return mpfr_get_uj(value, MPFR_RNDN);
}

}  // namespace ulpscope
