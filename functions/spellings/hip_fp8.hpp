// Compiled into HIP subjects, after emulated.hpp, whose types carry the bits to and from AMD's fp8 conversions.

#ifndef ULPSCOPE_HIP_FP8
#define ULPSCOPE_HIP_FP8

#ifdef __HIPCC_RTC__

// Where AMD's header is installed, hipcc compiles this file.
namespace ulpscope {

template <class... T>
__device__ float convert_fp8(T&...) {
  static_assert(sizeof...(T) == 0, "this needs hipcc and hip/hip_fp8.h, of ROCm 6.2 or later");
}

}  // namespace ulpscope

#else

#include <hip/hip_fp8.h>

namespace ulpscope {

template <int precision, Specials specials>
__device__ inline __hip_fp8_interpretation_t interpretation() {
  if constexpr (specials == Specials::nan_at_minus_zero) {
#ifdef HIP_FP8_TYPE_FNUZ
    static_assert(HIP_FP8_TYPE_FNUZ || precision == 0, "this GPU has no FNUZ formats");
#endif
    return precision == 4 ? __HIP_E4M3_FNUZ : __HIP_E5M2_FNUZ;
  } else {
#if defined(HIP_FP8_TYPE_OCP) && HIP_FP8_TYPE_OCP
    return precision == 4 ? __HIP_E4M3 : __HIP_E5M2;
#else
    static_assert(precision == 0, "this GPU or this ROCm has no OCP formats");
#endif
  }
}

template <class Real, int precision, int emin, Specials specials, bool saturates>
__device__ inline void convert_fp8(Real x, Minifloat<unsigned char, precision, emin, specials, saturates>& result) {
  const auto saturation = saturates ? __HIP_SATFINITE : __HIP_NOSAT;
  const auto format = interpretation<precision, specials>();
  result = from_words<Minifloat<unsigned char, precision, emin, specials, saturates> >(
      sizeof x == 4 ? __hip_cvt_float_to_fp8(x, saturation, format) : __hip_cvt_double_to_fp8(x, saturation, format));
}

template <int precision, int emin, Specials specials>
__device__ inline __half convert_fp8(Minifloat<unsigned char, precision, emin, specials> x) {
  return __hip_cvt_fp8_to_halfraw(to_word<unsigned char>(x, 0), interpretation<precision, specials>());
}

}  // namespace ulpscope

#endif
#endif
