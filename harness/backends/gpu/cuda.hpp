#pragma once

// The parts of CUDA's driver API that HIP has in another form.

namespace ulpscope {

struct CudaExtras {
  int (*attribute)(int* value, int attribute, int device);
  int (*retain_context)(void** context, int device);
  int (*set_context)(void* context);
  int (*error_text)(int status, const char** text);
};

constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;

}  // namespace ulpscope
