// It compiles only if all that we declare of CUDA agrees with NVIDIA's headers.

#include <cuda.h>
#include <nvrtc.h>

#include "harness/backends/gpu/cuda.hpp"
#include "same_abi.hpp"

namespace ulpscope {

ULPSCOPE_CUDA_DRIVER(ULPSCOPE_CHECK, Driver)
static_assert(ULPSCOPE_CUDA_DRIVER(ULPSCOPE_BYTES, Driver) == sizeof(Driver));
ULPSCOPE_CUDA_EXTRAS(ULPSCOPE_CHECK, CudaExtras)
static_assert(ULPSCOPE_CUDA_EXTRAS(ULPSCOPE_BYTES, CudaExtras) == sizeof(CudaExtras));
ULPSCOPE_CUDA_RTC(ULPSCOPE_CHECK, Rtc)
static_assert(same_call<NvrtcVersion, decltype(&nvrtcVersion)>);
static_assert(CUDA_SUCCESS == 0 && NVRTC_SUCCESS == 0);
static_assert(CUDA_ERROR_OUT_OF_MEMORY == out_of_memory && CU_STREAM_NON_BLOCKING == non_blocking_stream);
static_assert(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR == compute_capability_major);
static_assert(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR == compute_capability_minor);

}  // namespace ulpscope
