#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope::opencl {

// The loader's functions, so that the program starts without it.
struct Api {
  decltype(&clGetPlatformIDs) platforms;
  decltype(&clGetPlatformInfo) platform_info;
  decltype(&clGetDeviceIDs) devices;
  decltype(&clGetDeviceInfo) device_info;
  decltype(&clCreateContext) create_context;
  decltype(&clCreateCommandQueue) create_queue;
  decltype(&clCreateProgramWithSource) program_from_source;
  decltype(&clCreateProgramWithBinary) program_from_binary;
  decltype(&clBuildProgram) build;
  decltype(&clGetProgramInfo) program_info;
  decltype(&clGetProgramBuildInfo) build_info;
  decltype(&clReleaseProgram) release_program;
  decltype(&clCreateKernel) create_kernel;
  decltype(&clGetKernelWorkGroupInfo) kernel_info;
  decltype(&clSetKernelArg) set_argument;
  decltype(&clReleaseKernel) release_kernel;
  decltype(&clCreateBuffer) create_buffer;
  decltype(&clReleaseMemObject) release_buffer;
  decltype(&clEnqueueMapBuffer) map;
  decltype(&clEnqueueUnmapMemObject) unmap;
  decltype(&clEnqueueWriteBuffer) write;
  decltype(&clEnqueueFillBuffer) fill;
  decltype(&clEnqueueNDRangeKernel) launch;
  decltype(&clEnqueueReadBuffer) read;
};

// Throws MeasureError if there is no loader.
const Api& api();

// Throws MeasureError unless the status is success.
void check(cl_int status, std::string_view action);

// Calls a function that returns an object and leaves its status in its last argument.
template <class Create, class... Arguments>
auto created(std::string_view action, Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = create(arguments..., &status);
  check(status, action);
  return object;
}

// Calls one of the clGet...Info functions for a string.
template <class Get, class... Arguments>
std::string text_of(Get get, Arguments... arguments) {
  size_t size = 0;
  check(get(arguments..., 0, nullptr, &size), "describe itself");
  std::string text(size + 1, '\0');
  check(get(arguments..., size, text.data(), nullptr), "describe itself");
  text.resize(text.find('\0'));
  return text;
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

struct DeviceFacts {
  cl_device_id id = nullptr;
  bool is_gpu = false;
  std::string platform;  // its name and version
  std::string name;
  std::string driver;
  std::string extensions;
};

// Those of every platform, GPUs first.
std::vector<DeviceFacts> all_devices();

}  // namespace ulpscope::opencl
