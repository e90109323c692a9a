#pragma once

#include <memory>

#include "harness/backends/backend.hpp"
#include "harness/run/ledger.hpp"

namespace ulpscope {

// Looks for the worst of many neighbouring inputs while trying few of them. It needs a screen.
class Hunt {
 public:
  struct Task {
    Region start;
    Region bounds;
    bool too_high;  // the side on which to look
    double bar;     // errors from here up are of interest
    double record;  // the largest known in such places
    u64 quota;      // of inputs
    u64 seed;
  };

  virtual ~Hunt() = default;

  // Given the bits of the results for its last inputs, or none at first, it returns its next inputs, or none at the
  // end. Each is one word for each argument.
  static constexpr u32 longest_reply = 1024;
  virtual std::span<const u64> reply(std::span<const u64> results) = 0;
  // So far, with its result.
  [[nodiscard]] virtual std::optional<Sample> worst() const = 0;
};

// Values stay linear over half of the bits, and a hunt gains only where that is far more inputs than it tries.
inline bool suits_hunts(const Signature& signature) {
  int bits = 0;
  for (const Format& format : std::span(signature.args, signature.arity)) {
    if (!format.is_real()) return false;
    bits += format.precision;
  }
  return bits >= 48 && signature.outputs == 1 && signature.results[0].is_real() && !needs_two_words(signature);
}

// Combines a pool of the worst inputs into worse ones. It needs a larger pool where many rounding errors add up.
std::unique_ptr<Hunt> start_sieve(const Hunt::Task& task, size_t pool, const FittedScreen& screen);

// Tries only those values of a single argument whose exact result could give an error of interest.
std::unique_ptr<Hunt> start_scan(const Hunt::Task& task, const FittedScreen& screen);
constexpr int scan_width = 19;  // log2 of how many it should pass over

}  // namespace ulpscope
