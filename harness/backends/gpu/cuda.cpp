#include "harness/backends/gpu/cuda.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "harness/backends/shared_library.hpp"
#include "harness/subjects/program_toolchain.hpp"
#include "harness/system/once.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> roots() {
  return toolkit_roots({"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}, "nvcc", "/usr/local/cuda");
}

Rtc load_nvrtc() {
  std::vector<std::string> folders;
  for (const std::string& root : roots()) folders.insert(folders.end(), {root + "/lib64", root + "/lib"});
  const SharedLibrary library({"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}, folders);
  Rtc rtc{};
  ULPSCOPE_CUDA_RTC(ULPSCOPE_BIND, rtc)
  NvrtcVersion version = nullptr;
  library.bind(version, {"nvrtcVersion"});
  int major = 0;
  int minor = 0;
  version(&major, &minor);
  rtc.version = fmt::format("NVRTC {}.{}", major, minor);
  rtc.path = library.path();
  // NVRTC opens this by name, and would miss it in a folder that the loader does not search.
  const fs::path folder = library.path().parent_path();
  const std::string builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  if (fs::exists(folder / builtins)) SharedLibrary({folder / builtins}, {});
  for (const fs::path& headers :
       {folder / "../include", folder / "../targets/x86_64-linux/include", folder / "../../include",
        folder / "../../cuda_runtime/include", fs::path("/usr/include")}) {
    if (rtc.options.empty() && fs::exists(headers / "cuda_fp16.h"))
      rtc.options = {"-I" + headers.string(), "-I" + (headers / "cccl").string()};
  }
  return rtc;
}

class Cuda final : public Vendor {
 public:
  [[nodiscard]] std::string name() const override { return "CUDA"; }

  const Driver& driver() override {
    return driver_.get([this] {
      const SharedLibrary library({"libcuda.so.1"}, {});
      Driver driver{};
      ULPSCOPE_CUDA_DRIVER(ULPSCOPE_BIND, driver)
      ULPSCOPE_CUDA_EXTRAS(ULPSCOPE_BIND, extras_)
      check(driver.init(0), "start");
      return driver;
    });
  }

  const Rtc& rtc() override { return rtc_.get(load_nvrtc); }

  std::string driver_version() override {
    int version = 0;
    check(driver().version(&version), "give its version");
    return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  }

  std::string describe(int status) override {
    const char* text = nullptr;
    return extras_.error_text(status, &text) == 0 ? text : fmt::format("error {}", status);
  }

  void select(int device) override {
    const std::lock_guard lock(mutex_);
    void*& context = contexts_[device];
    if (context == nullptr) check(extras_.retain_context(&context, device), "open the device");
    check(extras_.set_context(context), "select the device");
  }

  std::string architecture(int device) override {
    int major = 0;
    int minor = 0;
    check(extras_.attribute(&major, compute_capability_major, device), "describe the device");
    check(extras_.attribute(&minor, compute_capability_minor, device), "describe the device");
    return fmt::format("sm_{}{}", major, minor);
  }

  std::vector<std::string> rtc_options(const std::string& architecture) override {
    return {"--gpu-architecture=" + architecture, "--std=c++17"};
  }

  [[nodiscard]] std::string judge_flags() const override { return "--fmad=false -default-device"; }
  [[nodiscard]] std::pair<std::string, std::string> judge_brackets() const override { return {}; }

  std::unique_ptr<Toolchain> program_toolchain(const std::string& architecture) override {
    return std::make_unique<ProgramToolchain>(toolkit_program(roots(), "nvcc"), "subject.cu",
                                              std::vector<std::string>{"-arch=" + architecture},
                                              std::vector<std::string>{"-cubin"}, false);
  }

 private:
  Once<Driver> driver_;
  Once<Rtc> rtc_;
  CudaExtras extras_{};
  std::mutex mutex_;
  std::map<int, void*> contexts_;
};

}  // namespace

std::unique_ptr<Vendor> cuda_vendor() { return std::make_unique<Cuda>(); }

}  // namespace ulpscope
