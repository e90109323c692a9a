#include "harness/backends/gpu/hip.hpp"

#include <fmt/format.h>

#include <array>

#include "harness/backends/shared_library.hpp"
#include "harness/subjects/program_toolchain.hpp"
#include "harness/system/once.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> roots() {
  return toolkit_roots({"ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"}, "hipcc", "/opt/rocm");
}

// Machines often hold several ROCm versions, so the one that the user names comes before the loader's choice.
SharedLibrary load_runtime() {
  const std::vector<std::string> names = {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
  for (const std::string& root : roots()) {
    for (const std::string& name : names) {
      if (const fs::path path = fs::path(root) / "lib" / name; fs::exists(path)) return {{path}, {}};
    }
  }
  return {names, {}};
}

class Hip final : public Vendor {
 public:
  [[nodiscard]] std::string name() const override { return "HIP"; }

  const Driver& driver() override {
    const Driver& driver = runtime().driver;
    started_.get([&] {
      const int status = driver.init(0);
      if (status != 0 && !fs::exists("/dev/kfd"))
        throw MeasureError(fmt::format("{} is installed, but there is no AMD GPU driver (/dev/kfd)", driver_version()));
      check(status, "start");
      return true;
    });
    return driver;
  }

  const Rtc& rtc() override {
    return rtc_.get([this] {
      // The compiler must be the runtime's own. Early versions have it in the runtime itself.
      const fs::path own = runtime().library.path();
      const fs::path apart = own.parent_path() / fmt::format("libhiprtc.so.{}", version()[0]);
      const SharedLibrary library({fs::exists(apart) ? apart : own}, {});
      Rtc table{};
      ULPSCOPE_HIP_RTC(ULPSCOPE_BIND, table)
      table.version = "hipRTC of " + driver_version();
      table.is_thread_safe = false;  // ROCm 5 crashes on two programs at once
      table.path = library.path();
      return table;
    });
  }

  std::string driver_version() override { return fmt::format("HIP {}", fmt::join(version(), ".")); }
  std::string describe(int status) override { return runtime().extras.error_text(status); }
  void select(int device) override { check(runtime().extras.set_device(device), "select the device"); }

  std::string architecture(int device) override {
    const SharedLibrary& library = runtime().library;
    const HipProperties& layout = library.has(hip_properties_6.symbol) ? hip_properties_6 : hip_properties_5;
    HipGetProperties get_properties = nullptr;
    library.bind(get_properties, {layout.symbol});
    alignas(16) std::array<char, hip_properties_6.size> properties{};
    check(get_properties(properties.data(), device), "describe the device");
    return &properties.at(layout.architecture_offset);
  }

  std::vector<std::string> rtc_options(const std::string& architecture) override {
    return {"--offload-arch=" + architecture, "-std=c++17", "-O3"};
  }

  [[nodiscard]] std::string judge_flags() const override { return "-ffp-contract=off"; }
  [[nodiscard]] std::pair<std::string, std::string> judge_brackets() const override {
    return {"#pragma clang force_cuda_host_device begin\n", "#pragma clang force_cuda_host_device end\n"};
  }

  bool needs_program(std::string_view prelude) override {
    const auto includes = [&](const char* header) { return prelude.find(header) != std::string_view::npos; };
    if (includes("<hip/hip_fp8.h>")) {
      const fs::path root = fs::path(toolkit_program(roots(), "hipcc")).parent_path().parent_path();
      return !root.empty() && fs::exists(root / "include/hip/hip_fp8.h");
    }
    return version()[0] < 6 && (includes("<hip/hip_bfloat16.h>") || includes("<hip/hip_complex.h>"));
  }

  std::unique_ptr<Toolchain> program_toolchain(const std::string& architecture) override {
    return std::make_unique<ProgramToolchain>(toolkit_program(roots(), "hipcc"), "subject.hip",
                                              rtc_options(architecture), std::vector<std::string>{"--genco"}, false);
  }

 private:
  struct Runtime {
    SharedLibrary library;
    Driver driver;
    HipExtras extras;
  };

  const Runtime& runtime() {
    return runtime_.get([] {
      const SharedLibrary library = load_runtime();
      Runtime loaded{library};
      ULPSCOPE_HIP_DRIVER(ULPSCOPE_BIND, loaded.driver)
      ULPSCOPE_HIP_EXTRAS(ULPSCOPE_BIND, loaded.extras)
      return loaded;
    });
  }

  // hiprtcVersion says 9.0 in ROCm 5 and 6 alike. This needs no GPU.
  std::array<int, 3> version() {
    int number = 0;
    check(runtime().driver.version(&number), "give its version");
    return {number / 10'000'000, number / 100'000 % 100, number % 100'000};
  }

  Once<Runtime> runtime_;
  Once<bool> started_;
  Once<Rtc> rtc_;
};

}  // namespace

std::unique_ptr<Vendor> hip_vendor() { return std::make_unique<Hip>(); }

}  // namespace ulpscope
