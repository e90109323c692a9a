#pragma once

#include <map>
#include <vector>

#include "harness/backends/backend.hpp"
#include "harness/backends/gpu/vendor.hpp"
#include "harness/backends/pool.hpp"

namespace ulpscope {

// Device memory that grows on demand, and lasts as long as the process.
class DeviceBuffer {
 public:
  // Returns false if the device has no room.
  bool try_reserve(Vendor& vendor, size_t bytes);
  void reserve(Vendor& vendor, size_t bytes);
  [[nodiscard]] DevicePointer at(size_t offset = 0) const { return pointer_ + offset; }
  [[nodiscard]] size_t size() const { return bytes_; }

 private:
  DevicePointer pointer_ = 0;
  size_t bytes_ = 0;
};

// One stream and the memory for its batch.
struct Workspace {
  void* stream = nullptr;
  DeviceBuffer results;
  DeviceBuffer control;  // the launch, spans, list, tally and extremes
  DeviceBuffer queue;
  std::vector<char> on_host[max_outputs];
};

using Judges = std::array<const Module*, 2>;  // the quick kernel and the careful one

// What one job runs on a device.
struct Program {
  const Signature* signature = nullptr;
  void* subject = nullptr;
  std::array<void*, 2> judges{};
  DevicePointer screen = 0;
};

class Device {
 public:
  Device(Vendor& vendor, int ordinal) : vendor_(vendor), ordinal_(ordinal) { vendor.select(ordinal); }

  Program load(const Signature& signature, const Module& subject, const std::string& symbol, const Judges& judges,
               const FittedScreen* screen);

  // Lanes for batches of up to `capacity` inputs, or smaller ones if memory is short.
  void add_lanes(const Program& program, int count, u32 capacity, LaneSet& lanes);

 private:
  void* loaded(const Module& module);
  void* kernel(const Module& module, const std::string& name);
  std::shared_ptr<Workspace> take_workspace();
  void upload(DevicePointer to, std::string_view bytes);

  Vendor& vendor_;
  int ordinal_;
  std::map<const Module*, void*> modules_;
  Pool<Workspace> workspaces_;
  std::array<DeviceBuffer, max_tables + 1> screen_parts_;
};

}  // namespace ulpscope
