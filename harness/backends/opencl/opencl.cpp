#include "harness/backends/opencl/opencl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <mutex>

#include "harness/backends/host_lane.hpp"
#include "harness/backends/opencl/compiler.hpp"
#include "harness/backends/opencl/source.hpp"
#include "harness/backends/pool.hpp"
#include "harness/system/watch.hpp"
#include "reference/formats.hpp"

namespace ulpscope::opencl {
namespace {

// A lane waits for its own batch, so it is the other lanes that keep the bus, the device and the host's cores busy.
constexpr int most_lanes = 32;
constexpr u32 most_inputs = 1 << 18;
constexpr u32 least_inputs = 1 << 12;
constexpr size_t group_size = 128;
constexpr unsigned char poison = 0xa5;

// An array on the device, and its twin in pinned host memory.
struct Array {
  Owned<cl_mem> on_device{nullptr, nullptr};
  Owned<cl_mem> pinned{nullptr, nullptr};
  void* on_host = nullptr;
  size_t bytes = 0;
};

// Pinning memory is slow, so a queue and its arrays pass from job to job.
struct Station {
  cl_command_queue queue = nullptr;
  std::array<Array, max_arity + max_outputs> arrays;  // the arguments, and then the outputs

  void* reserve(cl_context context, size_t number, size_t bytes) {
    Array& array = arrays.at(number);
    if (bytes <= array.bytes) return array.on_host;
    if (array.bytes != 0)
      check(api().unmap(queue, array.pinned.get(), array.on_host, 0, nullptr, nullptr), "free memory");
    const auto buffer = [&](cl_mem_flags flags) {
      return Owned<cl_mem>(created("allocate memory", api().create_buffer, context, flags, bytes, nullptr),
                           api().release_buffer);
    };
    array = {buffer(CL_MEM_READ_WRITE), buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)};
    array.on_host = created("pin memory", api().map, queue, array.pinned.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                            bytes, 0, nullptr, nullptr);
    array.bytes = bytes;
    return array.on_host;
  }
};

// Runs one job's kernel at one station.
class Runner {
 public:
  Runner(const Job& job, cl_program program, const std::string& symbol, const DeviceFacts& device,
         std::shared_ptr<Station> station)
      : signature_(job.overload.signature),
        positions_(job.subject.positions),
        takes_turns_(!device.is_gpu),
        station_(std::move(station)),
        kernel_(created("find a kernel", api().create_kernel, program, symbol.c_str()), api().release_kernel) {
    check(api().kernel_info(kernel_.get(), device.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group_, &group_, nullptr),
          "describe a kernel");
    group_ = std::min(group_, group_size);
  }

  void evaluate(const Batch& batch, const void* const* args, void* const* results) const {
    // One kernel fills a CPU anyway, and PoCL aborts if it runs on grids of two sizes at once.
    static std::mutex mutex;
    const auto turn = takes_turns_ ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
    const SubjectCall call;
    cl_command_queue queue = station_->queue;
    const int arity = signature_.arity;
    const auto on_device = [this](int number) { return station_->arrays[number].on_device.get(); };
    const auto result_bytes = [&](int o) { return (size_t{batch.count} + 1) * signature_.results[o].bytes(); };
    for (int a = 0; a < arity; ++a) {
      check(api().write(queue, on_device(a), CL_FALSE, 0, size_t{batch.count} * signature_.args[a].bytes(), args[a], 0,
                        nullptr, nullptr),
            "copy to the device");
    }
    for (int o = 0; o < signature_.outputs; ++o)
      check(api().fill(queue, on_device(arity + o), &poison, 1, 0, result_bytes(o), 0, nullptr, nullptr),
            "fill memory");

    cl_uint set = 0;
    const auto pass = [&](const auto& value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
      check(api().set_argument(kernel_.get(), set++, sizeof value, static_cast<const void*>(&value)),
            "pass an argument");
    };
    for (int i = 0; i < arity + signature_.outputs; ++i) pass(on_device(i));
    pass(batch.count);
    pass(static_cast<cl_uint>(batch.spans.at(0).index % positions_));
    const size_t items = (batch.count + group_ - 1) / group_ * group_;
    check(api().launch(queue, kernel_.get(), 1, nullptr, &items, &group_, 0, nullptr, nullptr), "launch a kernel");

    for (int o = 0; o < signature_.outputs; ++o) {
      check(api().read(queue, on_device(arity + o), CL_TRUE, 0, result_bytes(o), results[o], 0, nullptr, nullptr),
            "run a kernel");
    }
    if (load_value(signature_.results[0], results[0], batch.count) != 0)
      throw MeasureError("the subject's kernel did not run to its end");
  }

 private:
  const Signature& signature_;
  int positions_;
  bool takes_turns_;
  std::shared_ptr<Station> station_;
  Owned<cl_kernel> kernel_;
  size_t group_ = 0;
};

DeviceFacts device_numbered(int number) {
  const std::vector<DeviceFacts> devices = all_devices();
  if (number >= std::ssize(devices))
    throw MeasureError(fmt::format("OpenCL has no device {}; it has {}", number, devices.size()));
  return devices[number];
}

class OpenCl final : public Backend {
 public:
  explicit OpenCl(const Target& target)
      : device_(device_numbered(target.device.value_or(0))),
        context_(created("open the device", api().create_context, nullptr, 1, &device_.id, nullptr, nullptr)),
        compiler_(context_, device_) {}

  void build(std::span<const Job* const> jobs) override {
    std::vector<Unit> units;
    for (const Job* job : jobs) {
      if (missing_extension(*job).empty()) units.push_back(unit_for(*job));
    }
    built_ = build_units(compiler_, units);
  }

  std::map<std::string, std::string> environment(const Job& job) override {
    if (const std::string missing = missing_extension(job); !missing.empty())
      throw Unsupported(fmt::format("the device lacks {}", missing));
    std::map<std::string, std::string> facts = built_.at(unit_for(job).key()).environment();
    facts["device"] = device_.name;
    facts["driver"] = device_.driver;
    return facts;
  }

  LaneSet open(const Job& job, const LaneRequest& request) override {
    const Unit unit = unit_for(job);
    const Module& module = built_.at(unit.key()).module();
    if (!programs_.contains(&module)) programs_.emplace(&module, compiler_.load(module, unit.setting));
    const u32 most = request.for_host ? std::min(request.largest_batch, most_inputs) : most_inputs;
    const auto capacity = static_cast<u32>(std::bit_ceil(std::clamp<u64>(request.inputs, least_inputs, most)));
    LaneSet lanes;
    for (int i = std::min(host_lane_count(request.inputs, request.for_host ? 256 : capacity), most_lanes); i > 0; --i) {
      const std::shared_ptr<Station> station = stations_.take();
      if (station->queue == nullptr)
        station->queue = created("create a queue", api().create_queue, context_, device_.id, 0);
      const auto runner = std::make_shared<Runner>(job, programs_.at(&module).get(), unit.symbol, device_, station);
      lanes.push_back(std::make_unique<HostLane>(
          job.overload.signature, request.screen, capacity, std::bind_front(&Runner::evaluate, runner),
          [&](size_t number, size_t bytes) { return station->reserve(context_, number, bytes); }));
    }
    return lanes;
  }

 private:
  [[nodiscard]] std::string missing_extension(const Job& job) const {
    const Spelling& spelling = job.subject.spelling;
    for (const auto& [type, extension] : {std::pair{"half", "cl_khr_fp16"}, {"double", "cl_khr_fp64"}}) {
      if (device_.extensions.find(extension) != std::string::npos) continue;
      for (const auto* types : {&spelling.stored_parameters, &spelling.stored_results, &spelling.parameters}) {
        if (std::ranges::count(*types, type) != 0) return extension;
      }
    }
    return "";
  }

  DeviceFacts device_;
  cl_context context_;
  Compiler compiler_;
  std::map<std::string, Built> built_;
  std::map<const Module*, Owned<cl_program>> programs_;
  Pool<Station> stations_;
};

}  // namespace
}  // namespace ulpscope::opencl

std::unique_ptr<ulpscope::Backend> ulpscope::open_opencl(const Target& target) {
  return std::make_unique<opencl::OpenCl>(target);
}

ulpscope::Availability ulpscope::look_for_opencl() {
  Availability found;
  std::vector<std::string> platforms;
  try {
    for (const opencl::DeviceFacts& device : opencl::all_devices()) {
      found.devices.push_back(fmt::format("{} (driver {})", device.name, device.driver));
      if (std::ranges::count(platforms, device.platform) == 0) platforms.push_back(device.platform);
    }
  } catch (const MeasureError& error) {
    return {{}, fmt::format("no device: {}", error.what())};
  }
  found.detail = platforms.empty() ? "no platform has a device" : fmt::format("{}", fmt::join(platforms, "; "));
  return found;
}
