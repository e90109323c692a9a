#include "harness/backends/opencl/api.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "harness/backends/shared_library.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope::opencl {
namespace {

Api load() {
  const SharedLibrary library({"libOpenCL.so.1"}, {});
  Api api{};
  library.bind(api.platforms, {"clGetPlatformIDs"});
  library.bind(api.platform_info, {"clGetPlatformInfo"});
  library.bind(api.devices, {"clGetDeviceIDs"});
  library.bind(api.device_info, {"clGetDeviceInfo"});
  library.bind(api.create_context, {"clCreateContext"});
  library.bind(api.create_queue, {"clCreateCommandQueue"});
  library.bind(api.program_from_source, {"clCreateProgramWithSource"});
  library.bind(api.program_from_binary, {"clCreateProgramWithBinary"});
  library.bind(api.build, {"clBuildProgram"});
  library.bind(api.program_info, {"clGetProgramInfo"});
  library.bind(api.build_info, {"clGetProgramBuildInfo"});
  library.bind(api.release_program, {"clReleaseProgram"});
  library.bind(api.create_kernel, {"clCreateKernel"});
  library.bind(api.kernel_info, {"clGetKernelWorkGroupInfo"});
  library.bind(api.set_argument, {"clSetKernelArg"});
  library.bind(api.release_kernel, {"clReleaseKernel"});
  library.bind(api.create_buffer, {"clCreateBuffer"});
  library.bind(api.release_buffer, {"clReleaseMemObject"});
  library.bind(api.map, {"clEnqueueMapBuffer"});
  library.bind(api.unmap, {"clEnqueueUnmapMemObject"});
  library.bind(api.write, {"clEnqueueWriteBuffer"});
  library.bind(api.fill, {"clEnqueueFillBuffer"});
  library.bind(api.launch, {"clEnqueueNDRangeKernel"});
  library.bind(api.read, {"clEnqueueReadBuffer"});
  return api;
}

void add_devices(cl_platform_id platform, std::vector<DeviceFacts>& found) {
  cl_uint count = 0;
  // One vendor's broken driver must not hide the others' devices.
  if (api().devices(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) return;
  std::vector<cl_device_id> ids(count);
  check(api().devices(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "list its devices");
  const std::string name = fmt::format("{}, {}", text_of(api().platform_info, platform, CL_PLATFORM_NAME),
                                       text_of(api().platform_info, platform, CL_PLATFORM_VERSION));
  for (cl_device_id id : ids) {
    cl_device_type type = 0;
    check(api().device_info(id, CL_DEVICE_TYPE, sizeof type, &type, nullptr), "describe a device");
    found.push_back({id, (type & CL_DEVICE_TYPE_GPU) != 0, name, text_of(api().device_info, id, CL_DEVICE_NAME),
                     text_of(api().device_info, id, CL_DRIVER_VERSION),
                     text_of(api().device_info, id, CL_DEVICE_EXTENSIONS)});
  }
}

}  // namespace

const Api& api() {
  static const Api loaded = load();
  return loaded;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  static const std::map<cl_int, std::string_view> meanings = {
      {CL_DEVICE_NOT_AVAILABLE, "the device is not available"},
      {CL_COMPILER_NOT_AVAILABLE, "it has no compiler"},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, "out of device memory"},
      {CL_OUT_OF_RESOURCES, "out of resources, or a kernel failed"},
      {CL_OUT_OF_HOST_MEMORY, "out of host memory"},
      {CL_INVALID_BUILD_OPTIONS, "a flag is not valid"},
      {CL_PLATFORM_NOT_FOUND_KHR, "no vendor's driver is installed"}};
  throw MeasureError(fmt::format("OpenCL could not {}: {} (error {})", action,
                                 meanings.contains(status) ? meanings.at(status) : "see CL/cl.h", status));
}

std::vector<DeviceFacts> all_devices() {
  // Some drivers start up at the first of these calls, and cannot do so on two threads.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cl_uint count = 0;
  check(api().platforms(0, nullptr, &count), "find a platform");
  std::vector<cl_platform_id> platforms(count);
  if (count != 0) check(api().platforms(count, platforms.data(), nullptr), "find a platform");
  std::vector<DeviceFacts> found;
  for (cl_platform_id platform : platforms) add_devices(platform, found);
  std::ranges::stable_sort(found, {}, [](const DeviceFacts& it) { return std::pair(!it.is_gpu, it.platform); });
  return found;
}

}  // namespace ulpscope::opencl
