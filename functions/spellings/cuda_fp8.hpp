// Compiled into CUDA subjects. CUDA's fp8 types saturate when they are constructed; these ask it not to.

#ifndef ULPSCOPE_CUDA_FP8
#define ULPSCOPE_CUDA_FP8

#include <cuda_fp8.h>

namespace ulpscope {

template <class Fp8, __nv_fp8_interpretation_t kind>
struct Unsaturated : Fp8 {
  Unsaturated() = default;
  __device__ explicit Unsaturated(Fp8 value) : Fp8(value) {}
  __device__ explicit Unsaturated(float value) { this->__x = __nv_cvt_float_to_fp8(value, __NV_NOSAT, kind); }
  __device__ explicit Unsaturated(__half value) { this->__x = __nv_cvt_halfraw_to_fp8(value, __NV_NOSAT, kind); }
  __device__ explicit Unsaturated(__nv_bfloat16 value) {
    this->__x = __nv_cvt_bfloat16raw_to_fp8(value, __NV_NOSAT, kind);
  }
  template <class T>
  __device__ explicit Unsaturated(T value) {
    this->__x = __nv_cvt_double_to_fp8(static_cast<double>(value), __NV_NOSAT, kind);
  }

  __device__ Fp8 plain() const { return static_cast<const Fp8&>(*this); }
};

}  // namespace ulpscope

#endif
