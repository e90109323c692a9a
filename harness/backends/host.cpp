#include "harness/backends/host.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <sys/mman.h>

#include <algorithm>
#include <cfenv>

#include "harness/backends/command.hpp"
#include "harness/backends/float_mode.hpp"
#include "harness/backends/host_lane.hpp"
#include "harness/backends/linking.hpp"
#include "harness/judge/host_judge.hpp"
#include "harness/subjects/builder.hpp"
#include "harness/subjects/program_toolchain.hpp"
#include "harness/subjects/source.hpp"
#include "harness/system/process.hpp"
#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// A batch's arrays stay within a core's own cache.
constexpr u32 batch_inputs = 1 << 14;

std::string default_compiler() { return environment_variable("CXX", "c++"); }

ProgramToolchain host_toolchain() {
  return {default_compiler(),
          "subject.cpp",
          {"-O2", "-std=gnu++17", "-fPIC"},
          {"-shared", "-Wl,-z,defs", "-Wl,-Bsymbolic-functions", "-lm"},
          true};
}

// A program linked with these flags starts with subnormals flushed, though newer compilers spare a shared object.
bool flushes_subnormals(const Job& job) {
  bool flushes = false;
  for (const std::string& flag : expanded_flags(job.subject.spelling.flags, job.subject.directory)) {
    if (flag == "-ffast-math" || flag == "-Ofast" || flag == "-funsafe-math-optimizations" || flag == "-mdaz-ftz")
      flushes = true;
    if (flag == "-fno-fast-math" || flag == "-mno-daz-ftz") flushes = false;
  }
  return flushes || job.planned.mode == "ftz";
}

class Host final : public Backend {
 public:
  void build(std::span<const Job* const> jobs) override {
    std::vector<Unit> units;
    for (const Job* job : jobs) {
      if (job->subject.command.empty()) units.push_back(host_unit(*job));
    }
    built_ = build_units(host_toolchain(), units);
  }

  std::map<std::string, std::string> environment(const Job& job) override {
    if (!job.subject.command.empty()) return Command::environment(job);
    std::map<std::string, std::string> facts = built_.at(host_unit(job).key()).environment();
    facts["device"] = cpu_;
    facts["library"] += fmt::format("{}glibc {}", facts["library"].empty() ? "" : ", ", gnu_get_libc_version());
    return facts;
  }

  LaneSet open(const Job& job, const LaneRequest& request) override {
    command_.reset();
    if (!job.subject.command.empty()) return command_.emplace(job).lanes(request);
    const Unit unit = host_unit(job);
    const Loaded& loaded = load(built_.at(unit.key()).module(), may_link_libraries(job));
    const auto kernel = reinterpret_cast<HostKernel>(dlsym(loaded.handle, unit.symbol.c_str()));
    if (kernel == nullptr) throw MeasureError("the compiled subject lacks its entry point");
    const FloatMode mode = loaded.mode.with(job.rounding, flushes_subnormals(job));
    const Signature& signature = job.overload.signature;

    const auto evaluate = [kernel, mode, &signature](const Batch& batch, const void* const* args,
                                                     void* const* results) {
      const SubjectCall call(&signature, args);
      const FloatMode own = FloatMode::current();
      mode.enter();
      for (const Span& span : batch.spans)
        kernel(args, results, span.offset, span.offset + span.count, span.index, call.at());
      const bool kept = FloatMode::current() == mode;
      own.enter();
      if (!kept)
        throw MeasureError("the subject changed the rounding mode or other floating-point settings, and left them so");
    };
    LaneSet lanes;
    for (int i = host_lane_count(request.inputs, request.screen != nullptr ? batch_inputs : 256); i > 0; --i) {
      lanes.push_back(std::make_unique<HostLane>(signature, request.screen, batch_inputs, evaluate));
    }
    return lanes;
  }

  void finish() override {
    if (command_) command_->finish();
  }

 private:
  struct Loaded {
    Descriptor file;  // kept open, so that no other module gets its name
    void* handle = nullptr;
    FloatMode mode;  // as the module's constructors left it
  };

  const Loaded& load(const Module& module, bool links) {
    if (const auto found = loaded_.find(&module); found != loaded_.end()) return found->second;
    Loaded loaded{Descriptor(memfd_create("subject", MFD_CLOEXEC))};
    if (!loaded.file.write_all(links ? module.binary : without_unique_symbols(module.binary)))
      throw MeasureError("cannot hold the compiled subject in memory");
    const SubjectCall call;
    const FloatMode own = FloatMode::current();
    loaded.handle = dlopen(fmt::format("/proc/self/fd/{}", loaded.file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
    loaded.mode = FloatMode::current();
    own.enter();
    if (loaded.handle == nullptr) throw MeasureError(fmt::format("cannot load the compiled subject: {}", dlerror()));
    prefer_own_math(loaded.handle);
    return loaded_.emplace(&module, std::move(loaded)).first->second;
  }

  std::string cpu_ = cpu_name();
  std::map<std::string, Built> built_;
  std::map<const Module*, Loaded> loaded_;
  std::optional<Command> command_;
};

}  // namespace

std::unique_ptr<Backend> open_host() { return std::make_unique<Host>(); }

Availability look_for_host() {
  const std::string compiler = find_program(split_words(default_compiler()).at(0), "");
  if (compiler.empty()) return {{}, fmt::format("no C++ compiler '{}'; install one, or set CXX", default_compiler())};
  return {{cpu_name()},
          fmt::format("{} threads, {} judge, glibc {}, {}", thread_count(), host_judge().instructions,
                      gnu_get_libc_version(), compiler)};
}

}  // namespace ulpscope
