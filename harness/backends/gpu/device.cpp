#include "harness/backends/gpu/device.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "harness/system/cache.hpp"
#include "harness/system/watch.hpp"

namespace ulpscope {
namespace {

constexpr u32 most_referrals = 1 << 19;
constexpr u32 least_capacity = 1 << 12;

template <class T>
T* as_pointer(DevicePointer pointer) {
  return std::bit_cast<T*>(pointer);
}

size_t results_bytes(const Signature& signature, size_t capacity) {
  return capacity * (signature.results[0].bytes() + (signature.outputs == 2 ? signature.results[1].bytes() : 0));
}

size_t leftovers_bytes(const Program& program, size_t capacity) {
  return program.judges[0] == nullptr ? 0 : leftovers_offset(capacity, std::min(capacity, max_spans) + 1);
}

class GpuLane final : public Lane {
 public:
  GpuLane(Vendor& vendor, int device, const Program& program, std::shared_ptr<Workspace> workspace, u32 capacity)
      : vendor_(vendor),
        driver_(vendor.driver()),
        device_(device),
        program_(program),
        lease_(std::move(workspace)),
        space_(*lease_),
        capacity_(capacity) {}

  [[nodiscard]] u32 capacity() const override { return capacity_; }
  [[nodiscard]] bool is_on_host() const override { return false; }

  void evaluate(const Batch& batch) override {
    describe(batch);
    DevicePointer evaluated =
        space_.control.at(tally_offset + offsetof(Tally, counters) + evaluated_counter * sizeof(u32));
    std::array<void*, 5> parameters = {&launch_.spans, &launch_.list, launch_.results, launch_.results + 1, &evaluated};
    start(program_.subject, batch, parameters.data());
    expected_ = batch.count;
  }

  void plant(const Batch& batch, const void* const* results) override {
    describe(batch);
    for (int o = 0; o < program_.signature->outputs; ++o) {
      upload(result_array(o), results[o], size_t{batch.count} * program_.signature->results[o].bytes());
    }
    wait();
    expected_ = 0;
  }

  const void* results(const Batch& batch, int output) override {
    if (output == 0) read_tally(0);
    std::vector<char>& copy = space_.on_host[output];
    const size_t bytes = size_t{batch.count} * program_.signature->results[output].bytes();
    copy.resize(std::max(copy.size(), bytes));
    download(copy.data(), result_array(output), bytes);
    return copy.data();
  }

  void judge(const Batch& batch, Harvest& harvest) override {
    DevicePointer launch = space_.control.at();
    std::array<void*, 1> parameters = {&launch};
    for (void* kernel : program_.judges) start(kernel, batch, parameters.data());
    harvest.extremes.resize(batch.spans.size());
    const std::string_view extremes = bytes_of(std::span(harvest.extremes));
    harvest.tally = read_tally(extremes.size());
    std::memcpy(harvest.extremes.data(), control_.data() + extremes_offset, extremes.size());
    if (harvest.tally.counters[judged_counter] != batch.count || harvest.tally.counters[left_counter] != 0)
      throw MeasureError("the judge's kernel did not run to its end");
    harvest.referrals.resize(std::min(harvest.tally.counters[queued_counter], launch_.queue_capacity));
    download(harvest.referrals.data(), space_.queue.at(), harvest.referrals.size() * sizeof(Referral));
  }

 private:
  static constexpr size_t tally_offset = sizeof(JudgeLaunch);
  static constexpr size_t extremes_offset = tally_offset + sizeof(Tally);

  [[nodiscard]] DevicePointer result_array(int output) const {
    return space_.results.at(output == 0 ? 0 : size_t{capacity_} * program_.signature->results[0].bytes());
  }

  // Sends the batch, with a cleared tally, in one copy.
  void describe(const Batch& batch) {
    vendor_.select(device_);
    control_.assign((extremes_offset + batch.spans.size() * sizeof(Extremes) + 15) / 16 * 16, '\0');
    const size_t spans_offset = control_.size();
    const size_t list_offset = control_.append(bytes_of(std::span(batch.spans))).size();
    control_.append(bytes_of(std::span(batch.list)));
    space_.control.reserve(vendor_, std::bit_ceil(std::max<size_t>(control_.size(), 1 << 21)));
    launch_ = {as_pointer<void>(program_.screen),
               as_pointer<Span>(space_.control.at(spans_offset)),
               as_pointer<u64>(space_.control.at(list_offset)),
               {as_pointer<void>(result_array(0)), as_pointer<void>(result_array(1))},
               batch.bars,
               as_pointer<Tally>(space_.control.at(tally_offset)),
               as_pointer<Extremes>(space_.control.at(extremes_offset)),
               as_pointer<Referral>(space_.queue.at()),
               std::min<u32>(capacity_, space_.queue.size() / sizeof(Referral)),
               as_pointer<unsigned char>(space_.results.at(results_bytes(*program_.signature, capacity_)))};
    std::memcpy(control_.data(), &launch_, sizeof launch_);
    upload(space_.control.at(), control_.data(), control_.size());
  }

  void start(void* kernel, const Batch& batch, void** parameters) {
    const u32 longest = std::ranges::max(batch.spans, {}, &Span::count).count;
    vendor_.check(driver_.launch(kernel, (longest + block_inputs - 1) / block_inputs, batch.spans.size(), 1,
                                 block_threads, 1, 1, 0, space_.stream, parameters, nullptr),
                  "launch a kernel");
  }

  void wait() {
    const SubjectCall call;
    vendor_.check(driver_.synchronize(space_.stream), "run a kernel");
  }

  void upload(DevicePointer to, const void* from, size_t bytes) {
    vendor_.check(driver_.upload(to, from, bytes, space_.stream), "copy to the device");
  }

  void download(void* to, DevicePointer from, size_t bytes) {
    if (bytes == 0) return;
    vendor_.check(driver_.download(to, from, bytes, space_.stream), "copy from the device");
    wait();
  }

  Tally read_tally(size_t more_bytes) {
    wait();
    download(control_.data() + tally_offset, space_.control.at(tally_offset), sizeof(Tally) + more_bytes);
    Tally tally{};
    std::memcpy(&tally, control_.data() + tally_offset, sizeof tally);
    if (tally.counters[evaluated_counter] != expected_)
      throw MeasureError("the subject's kernel did not run to its end");
    return tally;
  }

  Vendor& vendor_;
  const Driver& driver_;
  int device_;
  Program program_;
  std::shared_ptr<Workspace> lease_;
  Workspace& space_;
  u32 capacity_;
  std::string control_;
  JudgeLaunch launch_{};
  u32 expected_ = 0;
};

}  // namespace

bool DeviceBuffer::try_reserve(Vendor& vendor, size_t bytes) {
  if (bytes <= bytes_) return true;
  if (bytes_ != 0) vendor.check(vendor.driver().release(pointer_), "free memory");
  bytes_ = 0;
  const int status = vendor.driver().allocate(&pointer_, bytes);
  if (status == out_of_memory) return false;
  vendor.check(status, "allocate memory");
  bytes_ = bytes;
  return true;
}

void DeviceBuffer::reserve(Vendor& vendor, size_t bytes) {
  if (!try_reserve(vendor, bytes)) vendor.check(out_of_memory, "allocate memory");
}

void* Device::loaded(const Module& module) {
  void*& handle = modules_[&module];
  if (handle == nullptr)
    vendor_.check(vendor_.driver().load_module(&handle, module.binary.data()), "load compiled code");
  return handle;
}

void* Device::kernel(const Module& module, const std::string& name) {
  void* function = nullptr;
  vendor_.check(vendor_.driver().find_kernel(&function, loaded(module), name.c_str()), "find a kernel");
  return function;
}

std::shared_ptr<Workspace> Device::take_workspace() {
  std::shared_ptr<Workspace> space = workspaces_.take();
  if (space->stream == nullptr)
    vendor_.check(vendor_.driver().create_stream(&space->stream, non_blocking_stream), "create a stream");
  return space;
}

void Device::upload(DevicePointer to, std::string_view bytes) {
  void* stream = take_workspace()->stream;
  vendor_.check(vendor_.driver().upload(to, bytes.data(), bytes.size(), stream), "copy to the device");
  vendor_.check(vendor_.driver().synchronize(stream), "copy to the device");
}

Program Device::load(const Signature& signature, const Module& subject, const std::string& symbol, const Judges& judges,
                     const FittedScreen* screen) {
  vendor_.select(ordinal_);
  Program program{&signature, kernel(subject, symbol)};
  if (screen == nullptr) return program;
  for (size_t i = 0; i < judges.size(); ++i) {
    program.judges[i] = kernel(*judges[i], "ulpscope_judge");
    if (screen->kernels().empty()) continue;
    DevicePointer constants = 0;
    size_t bytes = 0;
    vendor_.check(vendor_.driver().find_global(&constants, &bytes, loaded(*judges[i]), "ulpscope_kernels"),
                  "find the judge's constants");
    upload(constants, screen->kernels().substr(0, bytes));
  }
  size_t used = 0;
  const auto place = [&](std::string_view bytes) {
    DeviceBuffer& buffer = screen_parts_.at(used++);
    buffer.reserve(vendor_, std::bit_ceil(std::max<size_t>(bytes.size(), 1 << 21)));
    upload(buffer.at(), bytes);
    return as_pointer<const void>(buffer.at());
  };
  program.screen = std::bit_cast<DevicePointer>(place(screen->placed(place)));
  return program;
}

void Device::add_lanes(const Program& program, int count, u32 capacity, LaneSet& lanes) {
  vendor_.select(ordinal_);
  // The small buffers first, so that the large ones take only what is left.
  std::vector<std::shared_ptr<Workspace>> spaces(count);
  for (std::shared_ptr<Workspace>& space : spaces) {
    space = take_workspace();
    space->control.reserve(vendor_, 1 << 21);
    space->queue.reserve(vendor_, least_capacity * sizeof(Referral));
  }
  capacity = std::max(capacity, least_capacity);
  for (const std::shared_ptr<Workspace>& space : spaces) {
    while (!space->results.try_reserve(
        vendor_, results_bytes(*program.signature, capacity) + leftovers_bytes(program, capacity))) {
      if (capacity <= least_capacity) vendor_.check(out_of_memory, "allocate memory");
      capacity /= 4;
    }
    lanes.push_back(std::make_unique<GpuLane>(vendor_, ordinal_, program, space, capacity));
  }
  for (const std::shared_ptr<Workspace>& space : spaces) {
    if (program.judges[0] != nullptr && !space->queue.try_reserve(vendor_, most_referrals * sizeof(Referral)))
      space->queue.reserve(vendor_, least_capacity * sizeof(Referral));
  }
}

}  // namespace ulpscope
