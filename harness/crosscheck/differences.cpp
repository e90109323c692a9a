#include "harness/crosscheck/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "harness/run/cases.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/sweep.hpp"
#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"
#include "reports/merge.hpp"

namespace ulpscope {
namespace {

constexpr u64 results_held = 1 << 23;  // by all threads, of all contenders
constexpr u64 samples_for_search = 1 << 22;

// Each output of a block of inputs, with every NaN made the same one.
using Block = std::array<std::vector<u64>, max_outputs>;

template <class W>
void copy_as(const Format format, const void* results, u32 count, u64* into) {
  const auto nan = format.quiet_nan<u64>();
  for (u32 i = 0; i < count; ++i) {
    const u64 bits = static_cast<const W*>(results)[i];
    into[i] = format.is_nan(bits) ? nan : bits;
  }
}

void copy_results(const Format& format, const void* results, u32 count, u64* into) {
  switch (format.bytes()) {
    case 1: return copy_as<unsigned char>(format, results, count, into);
    case 2: return copy_as<unsigned short>(format, results, count, into);
    case 4: return copy_as<u32>(format, results, count, into);
    default: return copy_as<u64>(format, results, count, into);
  }
}

// A search goes its own way on each backend, and a vector repeats listed inputs, so neither shapes the common inputs.
Inputs common_inputs(Job job) {
  job.subject.positions = 1;
  if (job.search) job.samples = samples_for_search;
  return inputs_of(job);
}

std::vector<Difference> blank_pairs(const std::vector<Contender>& contenders) {
  const auto name = [&](size_t i) {
    const Result& result = contenders[i].job->planned;
    return fmt::format("{} {} {}", result.backend, result.mode, result.subject);
  };
  const Result& any = contenders[0].job->planned;
  std::vector<Difference> pairs;
  for (size_t first = 0; first < contenders.size(); ++first) {
    for (size_t second = first + 1; second < contenders.size(); ++second)
      pairs.push_back({any.function, any.type, any.rounding, name(first), name(second)});
  }
  return pairs;
}

// One thread's share. It meets blocks in ascending order, so its first examples are its lowest.
struct Counter {
  const Inputs& inputs;
  const Signature& signature;
  std::vector<Lane*> lanes;  // one for each contender
  std::vector<Difference> pairs;
  std::vector<Block> blocks = std::vector<Block>(lanes.size());
  Portion portion;

  void take(u64 begin, u64 end) {
    for (size_t i = 0; i < lanes.size(); ++i) evaluate(*lanes[i], begin, end, blocks[i]);
    auto pair = pairs.begin();
    for (size_t first = 0; first < lanes.size(); ++first) {
      for (size_t second = first + 1; second < lanes.size(); ++second)
        compare(blocks[first], blocks[second], begin, *pair++);
    }
  }

  void evaluate(Lane& lane, u64 begin, u64 end, Block& block) {
    for (int o = 0; o < signature.outputs; ++o) block[o].resize(end - begin);
    for (u64 at = begin; at < end;) {
      const u64 reached = portion.fill(inputs, signature, at, std::min(at + lane.capacity(), end));
      const Batch& batch = portion.batch;
      lane.evaluate(batch);
      for (int o = 0; o < signature.outputs; ++o)
        copy_results(signature.results[o], lane.results(batch, o), batch.count, &block[o][at - begin]);
      at = reached;
    }
  }

  void compare(const Block& first, const Block& second, u64 begin, Difference& pair) const {
    const size_t size = first[0].size();
    const int last = signature.outputs - 1;
    const auto differs = [&](size_t i) {
      return ((first[0][i] ^ second[0][i]) | (first[last][i] ^ second[last][i])) != 0;
    };
    u64 count = 0;
    for (size_t i = 0; i < size; ++i) count += differs(i) ? 1 : 0;
    pair.inputs += size;
    pair.count += count;
    for (size_t i = 0; count != 0 && i < size && pair.examples.size() < examples_kept; ++i) {
      if (!differs(i)) continue;
      pair.examples.push_back({argument_values(signature, inputs.at(begin + i)),
                               result_value(signature, {first[0][i], first[last][i]}),
                               result_value(signature, {second[0][i], second[last][i]}), begin + i});
    }
  }
};

}  // namespace

std::vector<Peers> find_peers(const std::vector<Job>& jobs) {
  std::map<std::tuple<int, std::string, std::string, std::string>, Peers> groups;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const Result& it = jobs[i].planned;
    // Only the host has a format wider than a word.
    if (it.status == Status::measured && jobs[i].parts.empty() && jobs[i].overload.signature.results[0].bytes() <= 8)
      groups[{it.run, it.function, it.type, it.rounding}].push_back(i);
  }
  std::vector<Peers> found;
  for (const auto& entry : groups) {
    const Peers& peers = entry.second;
    const auto elsewhere = [&](size_t i) { return jobs[i].planned.backend != jobs[peers[0]].planned.backend; };
    if (std::ranges::any_of(peers, elsewhere)) found.push_back(peers);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Difference> count_differences(const std::vector<Contender>& contenders, const Shard& shard) {
  if (contenders.size() < 2) return {};
  const Job& job = *contenders[0].job;
  const Inputs inputs = common_inputs(job);
  const u64 begin = shard_start(inputs, shard.index, shard.count);
  const u64 end = shard_start(inputs, shard.index + 1, shard.count);
  const auto block = static_cast<u32>(
      std::bit_floor(std::clamp<u64>(results_held / thread_count() / contenders.size(), 1 << 12, 1 << 20)));
  std::vector<LaneSet> lanes;
  size_t threads = (end - begin) / block + 1;
  for (const Contender& it : contenders) {
    lanes.push_back(it.backend->open(*it.job, {nullptr, std::max<u64>(end - begin, 1), true, block}));
    threads = std::min(threads, lanes.back().size());
  }
  watch().total = end - begin;
  watch().done = 0;
  watch().started = Clock::now().time_since_epoch().count();

  std::vector<Difference> total = blank_pairs(contenders);
  std::atomic<u64> next = begin;
  std::mutex mutex;
  parallel_for(threads, [&](size_t thread) {
    std::vector<Lane*> own;
    own.reserve(lanes.size());
    for (const LaneSet& set : lanes) own.push_back(set[thread].get());
    Counter counter{inputs, job.overload.signature, own, blank_pairs(contenders)};
    try {
      for (u64 from = 0; !watch().stop && (from = next.fetch_add(block)) < end;) {
        counter.take(from, std::min(from + block, end));
        watch().done += block;
      }
    } catch (...) {
      next = end;
      throw;
    }
    const std::lock_guard lock(mutex);
    for (size_t i = 0; i < total.size(); ++i) absorb(total[i], counter.pairs[i]);
  });
  return total;
}

}  // namespace ulpscope
