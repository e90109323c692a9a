#pragma once

// Number formats as data. Device code includes this file, so it uses no standard header.

#include "reference/metrics.hpp"

namespace ulpscope {

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

// A value is held as its bit pattern in a word W. x87's format drops its explicit leading bit here, leaving 79.
struct Format {
  enum Category : int { real, signed_integer, unsigned_integer, boolean };
  enum Specials : int { ieee, nan_only, nan_at_minus_zero };

  Category category = real;
  int width = 0;
  int precision = 0;
  int emin = 0;
  Specials specials = ieee;
  bool saturates = false;  // overflow gives the largest finite value

  constexpr bool operator==(const Format& other) const {
    return category == other.category && width == other.width && precision == other.precision && emin == other.emin &&
           specials == other.specials && saturates == other.saturates;
  }

  constexpr bool is_real() const { return category == real; }
  constexpr int bytes() const { return width > 64 ? 16 : (width + 7) / 8; }
  constexpr int emax() const { return emin + (1 << (width - precision)) - (specials == ieee ? 3 : 2); }

  template <class W>
  constexpr W sign_bit() const {
    return W(1) << (width - 1);
  }
  template <class W>
  constexpr W min_normal() const {
    return W(1) << (precision - 1);
  }
  template <class W>
  constexpr W max_finite() const {
    const W reserved = specials == ieee ? min_normal<W>() : W(specials == nan_only);
    return sign_bit<W>() - 1 - reserved;
  }
  template <class W>
  constexpr W quiet_nan() const {
    if (specials == nan_at_minus_zero) return sign_bit<W>();
    return max_finite<W>() + 1 + (specials == ieee ? min_normal<W>() / 2 : 0);
  }
  template <class W>
  constexpr W magnitude(W bits) const {
    return bits & (sign_bit<W>() - 1);
  }
  template <class W>
  constexpr bool is_negative(W bits) const {
    return category <= signed_integer && (bits & sign_bit<W>()) != 0;
  }
  template <class W>
  constexpr W with_sign(W size, bool negative) const {
    return negative && (size != 0 || specials != nan_at_minus_zero) ? size | sign_bit<W>() : size;
  }
  template <class W>
  constexpr bool is_inf(W bits) const {
    return is_real() && specials == ieee && magnitude(bits) == max_finite<W>() + 1;
  }
  template <class W>
  constexpr bool is_nan(W bits) const {
    if (specials == nan_at_minus_zero) return bits == sign_bit<W>();
    return is_real() && magnitude(bits) > max_finite<W>() + W(specials == ieee);
  }
  template <class W>
  constexpr bool is_signalling(W bits) const {
    return specials == ieee && is_nan(bits) && magnitude(bits) < quiet_nan<W>();
  }
  template <class W>
  constexpr bool is_zero(W bits) const {
    return is_real() && magnitude(bits) == 0 && !is_nan(bits);
  }
  template <class W>
  constexpr bool is_subnormal(W bits) const {
    return is_real() && magnitude(bits) != 0 && magnitude(bits) < min_normal<W>();
  }
  template <class W>
  constexpr W flushed(W bits) const {
    return is_subnormal(bits) ? with_sign(W(0), is_negative(bits)) : bits;
  }
  constexpr i64 to_integer(u64 bits) const {
    return is_negative(bits) ? static_cast<i64>(bits | (~0ULL << (width - 1))) : static_cast<i64>(bits);
  }
  constexpr u64 from_integer(i64 value) const { return static_cast<u64>(value) & (~0ULL >> (64 - width)); }
};

constexpr Format binary32() { return {Format::real, 32, 24, -126}; }
constexpr Format binary64() { return {Format::real, 64, 53, -1022}; }

// Complex numbers count as two arguments or outputs, and so do the two lanes of a packed result.
constexpr int max_arity = 4;
constexpr int max_outputs = 2;

struct Signature {
  int arity = 0;
  int outputs = 0;
  Format args[max_arity];
  Format results[max_outputs];
  bool complex_args = false;
  bool complex_result = false;
  bool packed = false;    // both outputs are the one result, computed in each lane
  bool promotes = false;  // integer arguments are first converted to double, as in C++

  constexpr bool has_narrow_args() const {
    return args[0].width <= 32 && args[1].width <= 32 && args[2].width <= 32 && args[3].width <= 32;
  }
};

}  // namespace ulpscope
