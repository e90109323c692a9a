#include "harness/backends/backend.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "harness/backends/gpu/gpu.hpp"
#include "harness/backends/host.hpp"
#include "harness/backends/opencl/opencl.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/process.hpp"
#include "reference/formats.hpp"

namespace ulpscope {
namespace {

// The answer, which is empty if the child died, and its status. A vendor's library may crash, print or start threads.
std::pair<std::vector<std::string>, int> ask_child(const std::function<std::vector<std::string>()>& question) {
  Pipe answer;
  const pid_t child = fork_child([&] {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), stream);
    (void)answer.writer.write_all(pack(question()));
  });
  answer.writer = Descriptor();
  const std::string text = answer.reader.read_to_end();
  const int status = wait_for(child);
  return {unpack(status == 0 ? text : ""), status};
}

}  // namespace

bool needs_two_words(const Signature& signature) {
  return signature.args[0].bytes() > 8 || signature.args[1].bytes() > 8;
}

void Batch::add_listed(const Signature& signature, std::span<const Args> inputs, u64 index, u32 step) {
  const bool two_words = needs_two_words(signature);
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

std::unique_ptr<Backend> open_backend(const Target& target) {
  if (target.backend == "opencl") return open_opencl(target);
  return target.backend == "host" ? open_host() : open_gpu(target);
}

Availability look_for(const std::string& backend, bool devices_only) {
  auto [words, status] = ask_child([&] {
    Availability found = backend == "host"     ? look_for_host()
                         : backend == "opencl" ? look_for_opencl()
                                               : look_for_gpu(backend, devices_only);
    found.devices.push_back(found.detail);
    return found.devices;
  });
  if (words.empty()) return {{}, "looking for it " + describe_exit(status)};
  return {{words.begin(), words.end() - 1}, words.back()};
}

void require_architecture(const Target& target) {
  const auto [words, status] = ask_child([&]() -> std::vector<std::string> {
    try {
      return {try_architecture(target), ""};
    } catch (const MeasureError& error) {
      return {"", error.what()};
    }
  });
  if (!words.empty() && !words[1].empty()) throw MeasureError(words[1]);
  if (!words.empty() && words[0].empty()) return;
  throw UsageError(fmt::format("--arch: the {} compiler here does not know '{}': {}", target.backend,
                               target.architecture, words.empty() ? "it " + describe_exit(status) : words[0]));
}

}  // namespace ulpscope
