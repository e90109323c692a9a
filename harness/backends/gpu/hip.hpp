#pragma once

// What we use of HIP. The tests check each entry against AMD's headers.

#include <cstddef>

#include "harness/backends/gpu/vendor.hpp"

namespace ulpscope {

struct HipExtras {
  int (*set_device)(int device);
  const char* (*error_text)(int status);
};

// hipDeviceProp_t was laid out anew in ROCm 6, and its function took a new name.
struct HipProperties {
  const char* symbol;
  size_t size;
  size_t architecture_offset;
};
constexpr HipProperties hip_properties_5{"hipGetDeviceProperties", 792, 396};
constexpr HipProperties hip_properties_6{"hipGetDevicePropertiesR0600", 1472, 1160};
using HipGetProperties = int (*)(void* properties, int device);

}  // namespace ulpscope

#define ULPSCOPE_HIP_DRIVER(X, table)               \
  X(table, init, hipInit)                           \
  X(table, version, hipRuntimeGetVersion)           \
  X(table, device_count, hipGetDeviceCount)         \
  X(table, device_name, hipDeviceGetName)           \
  X(table, allocate, hipMalloc)                     \
  X(table, release, hipFree)                        \
  X(table, upload, hipMemcpyHtoDAsync)              \
  X(table, download, hipMemcpyDtoHAsync)            \
  X(table, create_stream, hipStreamCreateWithFlags) \
  X(table, synchronize, hipStreamSynchronize)       \
  X(table, load_module, hipModuleLoadData)          \
  X(table, find_kernel, hipModuleGetFunction)       \
  X(table, find_global, hipModuleGetGlobal)         \
  X(table, launch, hipModuleLaunchKernel)

#define ULPSCOPE_HIP_EXTRAS(X, table) \
  X(table, set_device, hipSetDevice)  \
  X(table, error_text, hipGetErrorString)

#define ULPSCOPE_HIP_RTC(X, table)            \
  X(table, create, hiprtcCreateProgram)       \
  X(table, compile, hiprtcCompileProgram)     \
  X(table, log_size, hiprtcGetProgramLogSize) \
  X(table, log, hiprtcGetProgramLog)          \
  X(table, code_size, hiprtcGetCodeSize)      \
  X(table, code, hiprtcGetCode)               \
  X(table, destroy, hiprtcDestroyProgram)
