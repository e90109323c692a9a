#include "harness/backends/gpu/vendor.hpp"

#include <fmt/format.h>

#include <mutex>

#include "harness/system/cache.hpp"
#include "harness/system/process.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

class RtcToolchain final : public Toolchain {
 public:
  RtcToolchain(Vendor& vendor, const std::string& architecture)
      : rtc_(vendor.rtc()), options_(vendor.rtc_options(architecture)) {
    options_.insert(options_.end(), rtc_.options.begin(), rtc_.options.end());
  }

  [[nodiscard]] std::string identity(const Setting& setting) const override {
    return pack({rtc_.version, stamps_of({rtc_.path}), pack(options_), pack(split_words(setting.flags))});
  }

  [[nodiscard]] Compiled compile(const std::string& source, const Setting& setting) const override {
    const std::vector<std::string> flags = split_words(setting.flags);
    std::vector<const char*> options;
    for (const auto* some : {&options_, &flags}) {
      for (const std::string& option : *some) options.push_back(option.c_str());
    }
    static std::mutex mutex;
    const auto lock = rtc_.is_thread_safe ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
    void* program = nullptr;
    if (rtc_.create(&program, source.c_str(), "subject.cu", 0, nullptr, nullptr) != 0)
      return {nullptr, "the run-time compiler did not start"};
    const auto fetch = [program](int (*size_of)(void*, size_t*), int (*get)(void*, char*)) {
      size_t size = 0;
      std::string text(size_of(program, &size) == 0 ? size : 0, '\0');
      return !text.empty() && get(program, text.data()) == 0 ? text : "";
    };
    Compiled compiled;
    const int status = rtc_.compile(program, static_cast<int>(options.size()), options.data());
    if (std::string code = status == 0 ? fetch(rtc_.code_size, rtc_.code) : ""; !code.empty()) {
      // It does not say which files it read, so code whose flags may bring some in is not used again.
      const bool reads_files =
          setting.flags.find("-include") != std::string::npos || setting.flags.find('@') != std::string::npos;
      compiled.module =
          std::make_shared<Module>(Module{std::move(code), rtc_.version, reads_files ? unknown_stamps : ""});
    } else {
      compiled.log = fetch(rtc_.log_size, rtc_.log).c_str();  // NOLINT(readability-redundant-string-cstr): to its NUL
      if (compiled.log.empty()) compiled.log = fmt::format("{} failed with status {}", rtc_.version, status);
    }
    rtc_.destroy(&program);
    return compiled;
  }

 private:
  const Rtc& rtc_;
  std::vector<std::string> options_;
};

}  // namespace

void Vendor::check(int status, std::string_view action) {
  if (status != 0) throw MeasureError(fmt::format("{} could not {}: {}", name(), action, describe(status)));
}

std::unique_ptr<Toolchain> rtc_toolchain(Vendor& vendor, const std::string& architecture) {
  return std::make_unique<RtcToolchain>(vendor, architecture);
}

std::vector<std::string> toolkit_roots(const std::vector<const char*>& variables, const std::string& program,
                                       const std::string& usual) {
  std::vector<std::string> roots;
  for (const char* variable : variables) {
    if (const std::string root = environment_variable(variable); !root.empty()) roots.push_back(root);
  }
  if (const auto found = find_program(program, ""); !found.empty()) roots.push_back(found.parent_path().parent_path());
  roots.push_back(usual);
  return roots;
}

std::string toolkit_program(const std::vector<std::string>& roots, const std::string& name) {
  for (const std::string& root : roots) {
    if (const auto found = find_program(fmt::format("{}/bin/{}", root, name), ""); !found.empty()) return found;
  }
  return name;
}

}  // namespace ulpscope
