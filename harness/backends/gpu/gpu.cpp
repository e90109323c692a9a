#include "harness/backends/gpu/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <future>

#include "harness/backends/gpu/device.hpp"
#include "harness/backends/gpu/judge_source.hpp"
#include "harness/subjects/source.hpp"
#include "harness/system/process.hpp"
#include "reference/formats.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

// Several lanes keep a device busy: one's subject and MPFR calls overlap another's judge.
constexpr int lanes_per_device = 4;
constexpr size_t device_bytes = 1 << 30;

// Below this, opening another device takes longer than it saves.
u64 inputs_worth_sharing() {
  return parse_count("ULPSCOPE_SHARE_FROM", environment_variable("ULPSCOPE_SHARE_FROM", "2^31"));
}

std::unique_ptr<Vendor> vendor_of(const std::string& backend) {
  return backend == "cuda" ? cuda_vendor() : hip_vendor();
}

std::vector<std::string> device_names(Vendor& vendor) {
  int count = 0;
  vendor.check(vendor.driver().device_count(&count), "count its devices");
  std::vector<std::string> names;
  for (int device = 0; device < count; ++device) {
    std::array<char, 256> name{};
    vendor.check(vendor.driver().device_name(name.data(), name.size() - 1, device), "name a device");
    names.push_back(fmt::format("{} ({})", name.data(), vendor.architecture(device)));
  }
  return names;
}

class Gpu final : public Backend {
 public:
  explicit Gpu(const Target& target) : vendor_(vendor_of(target.backend)), architecture_(target.architecture) {
    if (!architecture_.empty()) return;
    // Loading the compiler, starting the driver and opening the device are each slow, and they overlap.
    const auto compiler = std::async(std::launch::async, [this] { vendor_->rtc(); });
    const std::vector<std::string> names = device_names(*vendor_);
    const int first = target.device.value_or(0);
    if (first >= std::ssize(names))
      throw MeasureError(fmt::format("{} has no device {}; it has {}", vendor_->name(), first, names.size()));
    name_ = names[first];
    architecture_ = vendor_->architecture(first);
    for (int device = first; device < (target.device ? first + 1 : std::ssize(names)); ++device) {
      if (names[device] == name_) ordinals_.push_back(device);
    }
    opened_ = std::async(std::launch::async, [this, first] { vendor_->select(first); });
  }

  void build(std::span<const Job* const> jobs) override {
    std::array<std::vector<Unit>, 2> units;  // for the run-time compiler, and for nvcc or hipcc
    for (const Job* job : jobs) {
      if (job->screened) std::ranges::move(judge_units(*vendor_, *job), std::back_inserter(units[0]));
    }
    for (const Job* job : jobs) {
      const bool by_program = job->subject.needs_headers || vendor_->needs_program(job->subject.spelling.prelude);
      units[by_program ? 1 : 0].push_back(gpu_unit(*job));
    }
    built_ = build_units(*rtc_toolchain(*vendor_, architecture_), units[0]);
    if (!units[1].empty()) built_.merge(build_units(*vendor_->program_toolchain(architecture_), units[1]));
  }

  std::map<std::string, std::string> environment(const Job& job) override {
    std::map<std::string, std::string> facts = built_.at(gpu_unit(job).key()).environment();
    if (job.screened) judges_of(job);
    facts["architecture"] = architecture_;
    if (ordinals_.empty()) return facts;
    facts["device"] = name_;
    facts["driver"] = vendor_->driver_version();
    return facts;
  }

  LaneSet open(const Job& job, const LaneRequest& request) override {
    const Signature& signature = job.overload.signature;
    const Unit unit = gpu_unit(job);
    const Module& subject = built_.at(unit.key()).module();
    const Judges judges = request.screen != nullptr ? judges_of(job) : Judges{};
    const size_t most = request.for_host ? request.largest_batch
                                         : device_bytes / lanes_per_device / signature.outputs /
                                               std::max(signature.results[0].bytes(), 4);
    const size_t sharing = request.inputs >= inputs_worth_sharing() && !request.for_host ? ordinals_.size() : 1;
    const auto capacity = static_cast<u32>(std::bit_ceil(std::min<u64>(request.inputs / sharing, most)));
    const int count = request.for_host ? thread_count() : request.inputs > most ? lanes_per_device : 1;
    std::vector<LaneSet> by_device(sharing);
    for (size_t i = 0; i < sharing; ++i) {
      Device& device = devices_.try_emplace(ordinals_[i], *vendor_, ordinals_[i]).first->second;
      const Program program = device.load(signature, subject, unit.symbol, judges, request.screen);
      if (i == 0) first_program_ = program;
      device.add_lanes(program, count, capacity, by_device[i]);
    }
    // The devices take turns, so that all have work even if there are fewer threads than lanes.
    LaneSet lanes;
    for (size_t i = 0; i < sharing * by_device[0].size(); ++i)
      lanes.push_back(std::move(by_device[i % sharing][i / sharing]));
    return lanes;
  }

  LaneSet more_lanes(int count, u32 capacity) override {
    LaneSet lanes;
    devices_.at(ordinals_[0]).add_lanes(first_program_, count, capacity, lanes);
    return lanes;
  }

 private:
  Judges judges_of(const Job& job) {
    const std::array<Unit, 2> units = judge_units(*vendor_, job);
    return {&built_.at(units[0].key()).module(), &built_.at(units[1].key()).module()};
  }

  std::unique_ptr<Vendor> vendor_;
  std::string architecture_;
  std::string name_;
  std::vector<int> ordinals_;
  std::future<void> opened_;  // a failure shows again at the next call
  std::map<int, Device> devices_;
  Program first_program_;
  std::map<std::string, Built> built_;
};

}  // namespace

std::unique_ptr<Backend> open_gpu(const Target& target) { return std::make_unique<Gpu>(target); }

std::string try_architecture(const Target& target) {
  const std::unique_ptr<Vendor> vendor = vendor_of(target.backend);
  const Unit unit{{}, "extern \"C\" __global__ void ulpscope_nothing() {}\n", "ulpscope_nothing"};
  const auto built = build_units(*rtc_toolchain(*vendor, target.architecture), {unit});
  try {
    (void)built.at(unit.key()).module();
  } catch (const MeasureError& error) {
    return error.what();
  }
  return "";
}

Availability look_for_gpu(const std::string& backend, bool devices_only) {
  Availability found;
  const std::unique_ptr<Vendor> vendor = vendor_of(backend);
  std::vector<std::string> facts;
  try {
    found.devices = device_names(*vendor);
    facts.push_back(
        fmt::format("driver {}{}", vendor->driver_version(), found.devices.empty() ? ", with no device" : ""));
  } catch (const MeasureError& error) {
    facts.push_back(fmt::format("no device: {}", error.what()));
  }
  if (devices_only) return found;
  try {
    facts.push_back(vendor->rtc().version);
  } catch (const MeasureError& error) {
    facts.push_back(fmt::format("no compiler: {}", error.what()));
    found.devices.clear();
  }
  found.detail = fmt::format("{}", fmt::join(facts, "; "));
  return found;
}

}  // namespace ulpscope
