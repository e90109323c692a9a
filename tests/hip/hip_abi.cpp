// It compiles only if all that we declare of HIP agrees with AMD's headers.

#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(bugprone-reserved-identifier): leaves one hipMalloc
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "harness/backends/gpu/hip.hpp"
#include "same_abi.hpp"

namespace ulpscope {

ULPSCOPE_HIP_DRIVER(ULPSCOPE_CHECK, Driver)
static_assert(ULPSCOPE_HIP_DRIVER(ULPSCOPE_BYTES, Driver) == sizeof(Driver));
ULPSCOPE_HIP_EXTRAS(ULPSCOPE_CHECK, HipExtras)
static_assert(ULPSCOPE_HIP_EXTRAS(ULPSCOPE_BYTES, HipExtras) == sizeof(HipExtras));
ULPSCOPE_HIP_RTC(ULPSCOPE_CHECK, Rtc)
constexpr HipProperties layout = HIP_VERSION_MAJOR < 6 ? hip_properties_5 : hip_properties_6;
static_assert(same_call<HipGetProperties, decltype(&hipGetDeviceProperties)>);
static_assert(sizeof(hipDeviceProp_t) == layout.size);
static_assert(offsetof(hipDeviceProp_t, gcnArchName) == layout.architecture_offset);
static_assert(HIP_VERSION == HIP_VERSION_MAJOR * 10'000'000 + HIP_VERSION_MINOR * 100'000 + HIP_VERSION_PATCH);
static_assert(hipSuccess == 0 && HIPRTC_SUCCESS == 0);
static_assert(hipErrorOutOfMemory == out_of_memory && hipStreamNonBlocking == non_blocking_stream);

}  // namespace ulpscope
