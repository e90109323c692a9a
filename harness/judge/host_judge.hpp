#pragma once

#include "harness/judge/launch.hpp"

namespace ulpscope {

// The judge on the CPU. Arguments and results are arrays of their formats' own size.
struct HostJudge {
  const char* instructions;
  // Writes one argument of every input of a span, from the span's offset.
  void (*generate)(const Span& span, const u64* list, int arity, int which, int bytes, void* args);
  void (*judge)(const JudgeLaunch& launch, bool wide, u32 span_count, const void* const* args);
  bool (*assess)(const void* screen, bool wide, const u64* args, const u64* got, Score& score);
};

// For the best instructions that this CPU has, or those that ULPSCOPE_SIMD names.
const HostJudge& host_judge();

}  // namespace ulpscope
