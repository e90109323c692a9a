#pragma once

// Compiled into CUDA and HIP subjects.

#if defined(__HIPCC__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#define ULPSCOPE_DEVICE __device__

#include "harness/judge/gpu/cursor.cuh"
#include "harness/subjects/support/words.hpp"

namespace ulpscope {

// Calls evaluate(arguments, place) for this block's share of its span. The count proves that the kernel ran.
template <int arity, bool narrow, class Evaluate>
__device__ inline void run_block(const Span* spans, const u64* list, u32* evaluated, Evaluate evaluate) {
  const Span& span = spans[blockIdx.y];
  const u32 begin = blockIdx.x * block_inputs;
  if (begin >= span.count) return;
  const u32 end = span.count - begin < block_inputs ? span.count : begin + block_inputs;
  const u32 offset = span.offset;
  Cursor<arity, narrow> cursor(span, list, begin + threadIdx.x, block_threads);
#pragma unroll 1
  for (u32 n = begin + threadIdx.x; n < end; n += block_threads) {
    u64 in[1][arity];
    cursor.take(in);
    evaluate(in[0], offset + n);
  }
  if (threadIdx.x == 0) atomicAdd(evaluated, end - begin);
}

}  // namespace ulpscope
