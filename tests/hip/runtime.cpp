// A HIP runtime that runs kernels on the CPU, and refuses what a real one would: an address outside the device's
// memory, or another device's stream or kernel. The environment sets it up:
//
//   STAND_IN_DEVICES     how many devices there are (1)
//   STAND_IN_MEMORY      the bytes that each has (1 GiB)
//   STAND_IN_FAULT       launch, skip-subject, skip-judge or wrong-judge
//   STAND_IN_LOST_AFTER  the launches that a device survives
//   STAND_IN_LOG         a file that gets a line for each batch judged: the device, and whether the queue overflowed

#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(bugprone-reserved-identifier): leaves one hipMalloc
#include <dlfcn.h>
#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "fibers.hpp"
#include "harness/judge/launch.hpp"

struct ihipStream_t {
  int device;
};

struct ihipModule_t {
  int device;
  void* library;
};

struct ihipModuleSymbol_t {
  hipModule_t module;
  void (*entry)(void*, void*, void*, void*, void*);
  bool is_judge;
};

namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

bool has_fault(std::string_view fault) { return setting("STAND_IN_FAULT", "") == fault; }
int device_count() { return std::stoi(setting("STAND_IN_DEVICES", "1")); }

struct Device {
  std::map<const char*, size_t, std::greater<>> memory;  // sizes by address
  size_t used = 0;
  int launches = 0;

  [[nodiscard]] bool holds(const void* address, size_t bytes) const {
    const auto* start = static_cast<const char*>(address);
    const auto block = memory.lower_bound(start);
    return block != memory.end() && start + bytes <= block->first + block->second;
  }
  [[nodiscard]] bool is_lost() const { return launches > std::stoi(setting("STAND_IN_LOST_AFTER", "1000000000")); }
};

std::mutex mutex;
std::array<Device, 8> devices;
thread_local int current = 0;

hipError_t copy(void* to, const void* from, size_t bytes, const void* on_device, hipStream_t stream) {
  const std::lock_guard lock(mutex);
  if (devices.at(stream->device).is_lost()) return hipErrorNoDevice;
  if (!devices.at(stream->device).holds(on_device, bytes)) return hipErrorInvalidValue;
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

void after_judge(const ulpscope::JudgeLaunch& launch) {
  if (has_fault("wrong-judge")) ++launch.tally->counters[0];
  const bool overflowed = launch.tally->counters[ulpscope::queued_counter] > launch.queue_capacity;
  std::ofstream(setting("STAND_IN_LOG", "/dev/null"), std::ios::app)
      << current << (overflowed ? " overflowed\n" : " fit\n");
}

// ROCm 6.4 made the source const.
template <class Source>
Source second_parameter(hipError_t (*)(hipDeviceptr_t, Source, size_t, hipStream_t));
using HostSource = decltype(second_parameter(hipMemcpyHtoDAsync));

}  // namespace

hipError_t hipInit(unsigned /*flags*/) { return device_count() == 0 ? hipErrorNoDevice : hipSuccess; }

const char* hipGetErrorString(hipError_t hipError) {
  switch (hipError) {
    case hipErrorOutOfMemory: return "out of memory";
    case hipErrorNoDevice: return "no ROCm-capable device is detected";
    case hipErrorLaunchFailure: return "unspecified launch failure";
    default: return "invalid argument";
  }
}

hipError_t hipRuntimeGetVersion(int* runtimeVersion) {
  *runtimeVersion = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) {
  *count = device_count();
  return hipSuccess;
}

hipError_t hipDeviceGetName(char* name, int len, hipDevice_t /*device*/) {
  std::strncpy(name, "Stand-in", len);
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* prop, int /*deviceId*/) {
  *prop = {};
  std::strncpy(prop->gcnArchName, "gfx90a:sramecc+:xnack-", sizeof prop->gcnArchName);
  return hipSuccess;
}

hipError_t hipSetDevice(int deviceId) {
  if (deviceId >= device_count()) return hipErrorInvalidDevice;
  current = deviceId;
  return hipSuccess;
}

hipError_t hipMalloc(void** ptr, size_t size) {
  const std::lock_guard lock(mutex);
  Device& device = devices.at(current);
  if (device.used + size > std::stoull(setting("STAND_IN_MEMORY", "1073741824"))) return hipErrorOutOfMemory;
  device.used += size;
  *ptr = std::memset(new char[size], 0xcd, size);
  device.memory[static_cast<char*>(*ptr)] = size;
  return hipSuccess;
}

hipError_t hipFree(void* ptr) {
  const std::lock_guard lock(mutex);
  const auto block = devices.at(current).memory.extract(static_cast<char*>(ptr));
  if (block.empty()) return hipErrorInvalidValue;
  devices.at(current).used -= block.mapped();
  delete[] block.key();
  return hipSuccess;
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, HostSource src, size_t sizeBytes, hipStream_t stream) {
  return copy(dst, src, sizeBytes, dst, stream);
}

hipError_t hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream) {
  return copy(dst, src, sizeBytes, src, stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  *stream = new ihipStream_t{current};
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  const std::lock_guard lock(mutex);
  return devices.at(stream->device).is_lost() ? hipErrorNoDevice : hipSuccess;
}

// Each load is a file of its own, so that each device has its own constants.
hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  const auto& header = *static_cast<const Elf64_Ehdr*>(image);
  const int file = memfd_create("code", MFD_CLOEXEC);
  if (write(file, image, header.e_shoff + size_t{header.e_shnum} * header.e_shentsize) < 0) return hipErrorInvalidImage;
  void* library = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return hipErrorInvalidImage;
  *module = new ihipModule_t{current, library};
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* kname) {
  void* entry = dlsym(module->library, kname);
  if (entry == nullptr) return hipErrorNotFound;
  *function = new ihipModuleSymbol_t{module, reinterpret_cast<decltype(ihipModuleSymbol_t::entry)>(entry),
                                     std::string_view(kname) == "ulpscope_judge"};
  return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* dptr, size_t* bytes, hipModule_t hmod, const char* name) {
  const std::lock_guard lock(mutex);
  Dl_info place{};
  void* symbol = nullptr;
  *dptr = dlsym(hmod->library, name);
  if (*dptr == nullptr || dladdr1(*dptr, &place, &symbol, RTLD_DL_SYMENT) == 0) return hipErrorNotFound;
  *bytes = devices.at(hmod->device).memory[static_cast<char*>(*dptr)] = static_cast<Elf64_Sym*>(symbol)->st_size;
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY, unsigned /*gridDimZ*/,
                                 unsigned blockDimX, unsigned /*blockDimY*/, unsigned /*blockDimZ*/,
                                 unsigned /*sharedMemBytes*/, hipStream_t stream, void** kernelParams,
                                 void** /*extra*/) {
  const std::lock_guard lock(mutex);
  Device& device = devices.at(current);
  if (f->module->device != current || stream->device != current) return hipErrorInvalidHandle;
  if (gridDimX == 0 || gridDimY == 0 || gridDimY > 65535) return hipErrorInvalidValue;
  if (has_fault("launch")) return hipErrorLaunchFailure;
  if (has_fault(f->is_judge ? "skip-judge" : "skip-subject")) return hipSuccess;
  ++device.launches;
  // Every parameter of our kernels is a device address: the judge has one, and a subject five.
  std::array<void*, 5> addresses{};
  for (size_t i = 0; i < (f->is_judge ? 1 : addresses.size()); ++i) {
    std::memcpy(static_cast<void*>(&addresses[i]), kernelParams[i], sizeof(void*));
    if (!device.holds(addresses[i], 0)) return hipErrorInvalidValue;
  }
  auto& thread = *static_cast<stand_in::Thread*>(dlsym(f->module->library, "stand_in_thread"));
  for (unsigned block = 0; block < gridDimX * gridDimY; ++block) {
    thread.block = {block % gridDimX, block / gridDimX};
    stand_in::run_block(thread, blockDimX, [&] { std::apply(f->entry, addresses); });
  }
  if (f->is_judge) after_judge(*static_cast<const ulpscope::JudgeLaunch*>(addresses[0]));
  return hipSuccess;
}
