#pragma once

// CUDA's driver API and HIP's module API match call for call, as NVRTC and hipRTC do. A vendor is the two symbol
// tables, and the few things that differ.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "harness/subjects/builder.hpp"

namespace ulpscope {

using DevicePointer = unsigned long long;

struct Driver {
  int (*init)(unsigned flags);
  int (*version)(int* version);
  int (*device_count)(int* count);
  int (*device_name)(char* name, int length, int device);
  int (*allocate)(DevicePointer* pointer, size_t bytes);
  int (*release)(DevicePointer pointer);
  int (*upload)(DevicePointer to, const void* from, size_t bytes, void* stream);
  int (*download)(void* to, DevicePointer from, size_t bytes, void* stream);
  int (*create_stream)(void** stream, unsigned flags);
  int (*synchronize)(void* stream);
  int (*load_module)(void** module, const void* image);
  int (*find_kernel)(void** kernel, void* module, const char* name);
  int (*find_global)(DevicePointer* pointer, size_t* bytes, void* module, const char* name);
  int (*launch)(void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                unsigned block_z, unsigned shared_bytes, void* stream, void** parameters, void** extra);
};

constexpr int out_of_memory = 2;
constexpr unsigned non_blocking_stream = 1;

struct Rtc {
  int (*create)(void** program, const char* source, const char* name, int headers, const char* const* texts,
                const char* const* names);
  int (*compile)(void* program, int count, const char* const* options);
  int (*log_size)(void* program, size_t* size);
  int (*log)(void* program, char* text);
  int (*code_size)(void* program, size_t* size);
  int (*code)(void* program, char* bytes);
  int (*destroy)(void** program);

  std::string version;
  std::string path;
  std::vector<std::string> options;  // for all code, such as where the vendor's headers are
  bool is_thread_safe = true;
};

// The libraries load at first use. Every call may throw MeasureError.
class Vendor {
 public:
  virtual ~Vendor() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  virtual const Driver& driver() = 0;  // initialised
  virtual const Rtc& rtc() = 0;
  virtual std::string driver_version() = 0;
  virtual std::string describe(int status) = 0;

  // Makes the device current for this thread.
  virtual void select(int device) = 0;
  virtual std::string architecture(int device) = 0;

  // Options of the run-time compiler: for the architecture, and those that keep the judge's arithmetic as written.
  virtual std::vector<std::string> rtc_options(const std::string& architecture) = 0;
  [[nodiscard]] virtual std::string judge_flags() const = 0;
  // What must come before the judge's source, and after it, to make its plain functions device code.
  [[nodiscard]] virtual std::pair<std::string, std::string> judge_brackets() const = 0;
  // Whether code that starts so includes a header that the run-time compiler cannot take.
  virtual bool needs_program(std::string_view /*prelude*/) { return false; }
  // nvcc or hipcc.
  virtual std::unique_ptr<Toolchain> program_toolchain(const std::string& architecture) = 0;

  // Throws unless the status is success.
  void check(int status, std::string_view action);
};

std::unique_ptr<Vendor> cuda_vendor();
std::unique_ptr<Vendor> hip_vendor();

std::unique_ptr<Toolchain> rtc_toolchain(Vendor& vendor, const std::string& architecture);

// Where a toolkit may be: each of these variables that is set, beside the program on PATH, and then the usual place.
std::vector<std::string> toolkit_roots(const std::vector<const char*>& variables, const std::string& program,
                                       const std::string& usual);
// The program of the first of them that has it, or else its bare name.
std::string toolkit_program(const std::vector<std::string>& roots, const std::string& name);

}  // namespace ulpscope

// Fills one entry of a vendor's list from the SharedLibrary named `library`.
#define ULPSCOPE_BIND(table, member, symbol) library.bind((table).member, {#symbol});
