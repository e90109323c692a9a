// Compiled into subjects: what a backend lacks. It shares no code with the reference, which judges it like any other.
// Conversions work on bits, so that no math mode changes them.

#ifndef ULPSCOPE_EMULATED
#define ULPSCOPE_EMULATED

#if !defined(__CUDACC__) && !defined(__HIPCC__)
#define ULPSCOPE_ON_HOST
#include <fenv.h>
#endif

namespace ulpscope {

enum class Specials { ieee, nan_only, nan_at_minus_zero };

// A float of 8 or 16 bits. It widens to float, and any number converts to it with one rounding.
template <class Storage, int precision, int emin, Specials specials, bool saturates = false>
class Minifloat {
 public:
  Minifloat() = default;

  ULPSCOPE_DEVICE explicit Minifloat(float value) { set_binary<23, 8>(to_word<unsigned>(value, 0)); }
  ULPSCOPE_DEVICE explicit Minifloat(double value) { set_binary<52, 11>(to_word<Wide>(value, 0)); }

#ifdef ULPSCOPE_ON_HOST
  // Rounding to odd on the way keeps the second rounding right.
  explicit Minifloat(long double value) {
    const auto near = static_cast<double>(value);
    Wide bits = to_word<Wide>(near, 0);
    if (near != value) bits = (bits - (__builtin_fabsl(near) > __builtin_fabsl(value) ? 1 : 0)) | 1;
    set_binary<52, 11>(bits);
  }
#endif

  template <class T>
  ULPSCOPE_DEVICE explicit Minifloat(T value) {
    if constexpr (__is_class(T)) {
      *this = Minifloat(static_cast<float>(value));
    } else if constexpr (static_cast<T>(0.5F) != static_cast<T>(0) && sizeof(T) > 1) {
      *this = Minifloat(static_cast<double>(value));
    } else {
      const bool negative = value < static_cast<T>(0);
      set_finite(negative, negative ? 0 - static_cast<Wide>(value) : static_cast<Wide>(value), 0);
    }
  }

  ULPSCOPE_DEVICE operator float() const {
    const unsigned size = bits_ & (sign - 1);
    const unsigned fraction = (size & (min_normal - 1)) << (24 - precision);
    unsigned wide = (size << (24 - precision)) + (static_cast<unsigned>(126 + emin) << 23);
    if (specials == Specials::ieee && size > largest) {
      wide = 0x7f800000 | fraction;
    } else if (classify() == 0) {
      wide = 0x7fc00000;
    } else if (size < min_normal && emin > -126) {
      const unsigned unit = static_cast<unsigned>(128 + emin - precision) << 23;
      wide = to_word<unsigned>(static_cast<float>(size) * from_words<float>(unit), 0);
    }
    return from_words<float>((bits_ & sign) != 0 ? wide | 0x80000000 : wide);
  }

  // NaN, infinite, zero, subnormal or normal, from 0 to 4.
  ULPSCOPE_DEVICE int classify() const {
    const unsigned size = bits_ & (sign - 1);
    if (specials == Specials::nan_at_minus_zero && bits_ == sign) return 0;
    if (size > largest) return specials == Specials::ieee && size == largest + 1 ? 1 : 0;
    return size == 0 ? 2 : size < min_normal ? 3 : 4;
  }

 private:
  using Wide = unsigned long long;
  static constexpr unsigned sign = 1U << (8 * sizeof(Storage) - 1);
  static constexpr unsigned min_normal = 1U << (precision - 1);
  static constexpr unsigned largest =
      sign - 1 - (specials == Specials::ieee ? min_normal : specials == Specials::nan_only);

  template <int fraction_bits, int exponent_bits>
  ULPSCOPE_DEVICE void set_binary(Wide bits) {
    constexpr int top = (1 << exponent_bits) - 1;
    const bool negative = bits >> (fraction_bits + exponent_bits) != 0;
    const int field = static_cast<int>(bits >> fraction_bits) & top;
    const Wide fraction = bits & ((1ULL << fraction_bits) - 1);
    if (field == top) return fraction != 0 ? set_nan(negative) : set_infinite(negative);
    set_finite(negative, field == 0 ? fraction : fraction | 1ULL << fraction_bits,
               (field == 0 ? 1 : field) - top / 2 - fraction_bits);
  }

  // To the value whole * 2^exponent.
  ULPSCOPE_DEVICE void set_finite(bool negative, Wide whole, int exponent) {
    if (whole == 0) return set(negative, 0);
    const int zeros = leading_zeros(whole);
    const int binade = exponent + 63 - zeros;
    const int dropped = 64 - precision + (binade < emin ? emin - binade : 0);
    whole <<= zeros;
    const Wide kept = dropped < 64 ? whole >> dropped : 0;
    const Wide rest = dropped < 64 ? whole << (64 - dropped) : dropped == 64 ? whole : 1;
    const int way = direction(negative);
    const bool up = way == 0 ? rest > (1ULL << 63) - (kept & 1) : way > 0 && rest != 0;
    const Wide size = (static_cast<Wide>(binade < emin ? 0 : binade - emin) << (precision - 1)) + kept + (up ? 1 : 0);
    if (size > largest && way >= 0) return set_infinite(negative);
    set(negative, size > largest ? largest : static_cast<unsigned>(size));
  }

  ULPSCOPE_DEVICE void set_infinite(bool negative) {
    if (!saturates && specials != Specials::ieee) return set_nan(negative);
    set(negative, saturates ? largest : largest + 1);
  }

  ULPSCOPE_DEVICE void set_nan(bool negative) {
    set(negative, specials == Specials::nan_at_minus_zero ? sign : sign - 1);
  }

  ULPSCOPE_DEVICE void set(bool negative, unsigned size) {
    bits_ =
        static_cast<Storage>(negative && (size != 0 || specials != Specials::nan_at_minus_zero) ? size | sign : size);
  }

  // 0 to round to nearest, 1 away from zero and -1 towards it.
  ULPSCOPE_DEVICE static int direction([[maybe_unused]] bool negative) {
#ifdef ULPSCOPE_ON_HOST
    const int rounding = fegetround();
    if (rounding != FE_TONEAREST) return rounding == (negative ? FE_DOWNWARD : FE_UPWARD) ? 1 : -1;
#endif
    return 0;
  }

  ULPSCOPE_DEVICE static int leading_zeros(Wide whole) {
#ifdef __CUDACC__
    return __clzll(static_cast<long long>(whole));
#else
    return __builtin_clzll(whole);
#endif
  }

  Storage bits_;
};

#if defined(ULPSCOPE_ON_HOST) && defined(__FLT16_MANT_DIG__)
using Half = _Float16;
#else
using Half = Minifloat<unsigned short, 11, -14, Specials::ieee>;
#endif
using Bfloat16 = Minifloat<unsigned short, 8, -126, Specials::ieee>;
template <bool saturates>
using E4m3 = Minifloat<unsigned char, 4, -6, Specials::nan_only, saturates>;
template <bool saturates>
using E5m2 = Minifloat<unsigned char, 3, -14, Specials::ieee, saturates>;
template <bool saturates>
using E4m3fnuz = Minifloat<unsigned char, 4, -7, Specials::nan_at_minus_zero, saturates>;
template <bool saturates>
using E5m2fnuz = Minifloat<unsigned char, 3, -15, Specials::nan_at_minus_zero, saturates>;

template <class T>
struct Lanes {
  T x, y;

  template <class Other>
  ULPSCOPE_DEVICE explicit operator Lanes<Other>() const {
    return {static_cast<Other>(x), static_cast<Other>(y)};
  }
};

// By repeated squaring. A negative exponent truncates towards zero.
ULPSCOPE_DEVICE inline long long integer_power(long long base, long long exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  unsigned long long power = 1;
  for (auto square = static_cast<unsigned long long>(base); exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return static_cast<long long>(power);
}

}  // namespace ulpscope

#endif
