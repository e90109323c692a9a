#include "harness/backends/opencl/compiler.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "harness/system/cache.hpp"
#include "harness/system/process.hpp"

namespace ulpscope::opencl {
namespace {

// The compiler runs in this process, so folders to search are named in full.
std::string options_of(const Setting& setting) {
  const std::vector<std::string> flags = split_words(setting.flags);
  std::string options;
  for (size_t i = 0; i < flags.size(); ++i) {
    std::string word = flags[i];
    if (word.starts_with("-I")) {
      options += "-I ";
      word = std::filesystem::path(setting.directory) /
             (word == "-I" && i + 1 < flags.size() ? flags[++i] : word.substr(2));
    }
    options += word.find(' ') == std::string::npos ? word + " " : "\"" + word + "\" ";
  }
  return options;
}

// Drivers read their settings from variables such as these, and some change the code.
std::vector<std::string> driver_settings() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* start : {"POCL_", "AMD_OCL_", "IGC_", "RUSTICL_", "CL_CONFIG_", "NV_OPENCL_"}) {
      if (std::string_view(*entry).starts_with(start)) settings.emplace_back(*entry);
    }
  }
  return settings;
}

}  // namespace

std::string Compiler::identity(const Setting& setting) const {
  return pack({device_.platform, device_.name, device_.driver, device_.extensions, options_of(setting),
               pack(driver_settings())});
}

Compiled Compiler::compile(const std::string& source, const Setting& setting) const {
  if (!setting.compiler.empty()) return {nullptr, "--compiler does not apply to OpenCL, whose driver compiles"};
  // No driver says which headers it read, so code that may read the user's is kept out of our cache and of its own.
  const bool reads_files = !setting.directory.empty();
  const std::string text = reads_files ? fmt::format("{}\n// {}\n", source, std::random_device()()) : source;
  const char* start = text.c_str();
  const Owned<cl_program> program(created("take the source", api().program_from_source, context_, 1, &start, nullptr),
                                  api().release_program);
  const cl_int status = api().build(program.get(), 1, &device_.id, options_of(setting).c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    const std::string log = text_of(api().build_info, program.get(), device_.id, CL_PROGRAM_BUILD_LOG);
    return {nullptr, log.empty() ? "the compiler failed without a message" : log};
  }
  check(status, "compile");
  size_t size = 0;
  check(api().program_info(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "give its code");
  std::string binary(size, '\0');
  char* into = binary.data();
  check(api().program_info(program.get(), CL_PROGRAM_BINARIES, sizeof into, static_cast<void*>(&into), nullptr),
        "give its code");
  return {std::make_shared<Module>(Module{std::move(binary), device_.platform, reads_files ? unknown_stamps : ""})};
}

Owned<cl_program> Compiler::load(const Module& module, const Setting& setting) const {
  const size_t size = module.binary.size();
  const auto* binary = reinterpret_cast<const unsigned char*>(module.binary.data());
  Owned<cl_program> program(
      created("load compiled code", api().program_from_binary, context_, 1, &device_.id, &size, &binary, nullptr),
      api().release_program);
  // Some drivers make the machine code only now.
  check(api().build(program.get(), 1, &device_.id, options_of(setting).c_str(), nullptr, nullptr),
        "load compiled code");
  return program;
}

}  // namespace ulpscope::opencl
