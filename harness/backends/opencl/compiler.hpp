#pragma once

#include "harness/backends/opencl/api.hpp"
#include "harness/subjects/builder.hpp"

namespace ulpscope::opencl {

// The driver's compiler for one device. Its modules are program binaries.
class Compiler final : public Toolchain {
 public:
  Compiler(cl_context context, DeviceFacts device) : context_(context), device_(std::move(device)) {}

  [[nodiscard]] std::string identity(const Setting& setting) const override;
  [[nodiscard]] Compiled compile(const std::string& source, const Setting& setting) const override;
  // Ready for kernels to be made from it.
  [[nodiscard]] Owned<cl_program> load(const Module& module, const Setting& setting) const;

 private:
  cl_context context_;
  DeviceFacts device_;
};

}  // namespace ulpscope::opencl
