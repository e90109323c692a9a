#include "harness/backends/backend.hpp"

#include "harness/backends/gpu/gpu.hpp"
#include "harness/backends/host.hpp"
#include "harness/backends/opencl/opencl.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/process.hpp"
#include "harness/system/watch.hpp"
#include "reference/formats.hpp"

namespace ulpscope {

void Batch::add_listed(const Signature& signature, std::span<const Args> inputs, u64 index, u32 step) {
  const bool two_words = signature.args[0].bytes() > 8 || signature.args[1].bytes() > 8;
  const u32 size = inputs.size();
  spans.push_back({.begin = list.size() / (signature.arity * (two_words ? 2UL : 1UL)),
                   .index = index,
                   .count = size,
                   .step = step,
                   .offset = count,
                   .source = Span::list});
  count += size;
  for (const Args& args : inputs) {
    for (int a = 0; a < signature.arity; ++a) {
      const Bits stored = to_stored(signature.args[a], args[a]);
      list.push_back(static_cast<u64>(stored));
      if (two_words) list.push_back(static_cast<u64>(stored >> 64));
    }
  }
}

std::vector<Outputs> evaluate_list(Lane& lane, const Signature& signature, std::span<const Args> inputs, u64 index,
                                   u32 step) {
  Batch batch;
  batch.add_listed(signature, inputs, index, step);
  lane.evaluate(batch);
  std::vector<Outputs> outputs(inputs.size());
  for (int o = 0; o < signature.outputs; ++o) {
    const void* results = lane.results(batch, o);
    for (size_t i = 0; i < outputs.size(); ++i) outputs[i][o] = load_value(signature.results[o], results, i);
  }
  return outputs;
}

const std::vector<std::string>& backend_names() {
  static const std::vector<std::string> names = {"host", "cuda", "hip", "opencl"};
  return names;
}

std::unique_ptr<Backend> open_backend(const Target& target) {
  if (target.backend == "opencl") return open_opencl(target);
  return target.backend == "host" ? open_host() : open_gpu(target);
}

Availability look_for(const std::string& backend, bool devices_only) {
  Pipe answer;
  const pid_t child = fork_child([&] {
    Availability found = backend == "host"     ? look_for_host()
                         : backend == "opencl" ? look_for_opencl()
                                               : look_for_gpu(backend, devices_only);
    found.devices.push_back(found.detail);
    (void)answer.writer.write_all(pack(found.devices));
  });
  answer.writer = Descriptor();
  Availability found{unpack(answer.reader.read_to_end())};
  const int status = wait_for(child);
  if (status != 0 || found.devices.empty()) return {{}, "looking for it " + describe_exit(status)};
  found.detail = found.devices.back();
  found.devices.pop_back();
  return found;
}

}  // namespace ulpscope
