#pragma once

#include <cstdint>

#include "reference/metrics.hpp"

namespace ulpscope {

// A thread's floating-point controls: rounding, flushing and traps. The subject runs under its own, and the judge
// never.
struct FloatMode {
  std::uint64_t vector = 0;  // MXCSR or FPCR
  std::uint64_t x87 = 0;

  static FloatMode current();
  void enter() const;
  [[nodiscard]] FloatMode with(Rounding rounding, bool flush_subnormals) const;

  bool operator==(const FloatMode&) const = default;
};

}  // namespace ulpscope
