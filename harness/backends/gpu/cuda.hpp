#pragma once

// What we use of CUDA. The tests check each entry against NVIDIA's headers.

#include "harness/backends/gpu/vendor.hpp"

namespace ulpscope {

struct CudaExtras {
  int (*attribute)(int* value, int attribute, int device);
  int (*retain_context)(void** context, int device);
  int (*set_context)(void* context);
  int (*error_text)(int status, const char** text);
};

using NvrtcVersion = int (*)(int* major, int* minor);

constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;

}  // namespace ulpscope

#define ULPSCOPE_CUDA_DRIVER(X, table)        \
  X(table, init, cuInit)                      \
  X(table, version, cuDriverGetVersion)       \
  X(table, device_count, cuDeviceGetCount)    \
  X(table, device_name, cuDeviceGetName)      \
  X(table, allocate, cuMemAlloc_v2)           \
  X(table, release, cuMemFree_v2)             \
  X(table, upload, cuMemcpyHtoDAsync_v2)      \
  X(table, download, cuMemcpyDtoHAsync_v2)    \
  X(table, create_stream, cuStreamCreate)     \
  X(table, synchronize, cuStreamSynchronize)  \
  X(table, load_module, cuModuleLoadData)     \
  X(table, find_kernel, cuModuleGetFunction)  \
  X(table, find_global, cuModuleGetGlobal_v2) \
  X(table, launch, cuLaunchKernel)

#define ULPSCOPE_CUDA_EXTRAS(X, table)               \
  X(table, attribute, cuDeviceGetAttribute)          \
  X(table, retain_context, cuDevicePrimaryCtxRetain) \
  X(table, set_context, cuCtxSetCurrent)             \
  X(table, error_text, cuGetErrorString)

#define ULPSCOPE_CUDA_RTC(X, table)          \
  X(table, create, nvrtcCreateProgram)       \
  X(table, compile, nvrtcCompileProgram)     \
  X(table, log_size, nvrtcGetProgramLogSize) \
  X(table, log, nvrtcGetProgramLog)          \
  X(table, code_size, nvrtcGetCUBINSize)     \
  X(table, code, nvrtcGetCUBIN)              \
  X(table, destroy, nvrtcDestroyProgram)
