#pragma once

// Compiled into CUDA and HIP subjects.

#if defined(__HIPCC__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#define ULPSCOPE_DEVICE __device__

#include "harness/judge/span.hpp"
#include "harness/subjects/support/words.hpp"

namespace ulpscope {

// Calls evaluate(arguments, place) for this block's share of its span. The count proves that the kernel ran.
template <int arity, class Evaluate>
__device__ inline void run_block(const Span* spans, const u64* list, u32* evaluated, Evaluate evaluate) {
  const Span span = spans[blockIdx.y];
  const u32 begin = blockIdx.x * block_inputs;
  if (begin >= span.count) return;
  const u32 end = span.count - begin < block_inputs ? span.count : begin + block_inputs;
  const bool consecutive = arity == 1 && span.source == Span::consecutive;
  u64 in[arity] = {consecutive ? span.argument(list, 1, 0, begin + threadIdx.x) : 0};
  const u64 stride = static_cast<u64>(span.step) * block_threads;
#pragma unroll 1
  for (u32 n = begin + threadIdx.x; n < end; n += block_threads) {
    if (!consecutive) {
#pragma unroll
      for (int a = 0; a < arity; ++a) in[a] = span.argument(list, arity, a, n);
    }
    evaluate(in, span.offset + n);
    in[0] += stride;
  }
  if (threadIdx.x == 0) atomicAdd(evaluated, end - begin);
}

}  // namespace ulpscope
