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
  Walk walks[arity];
  for (int a = 0; a < arity; ++a) walks[a] = span.walk(a, begin + threadIdx.x, block_threads);
#pragma unroll 1
  for (u32 n = begin + threadIdx.x; n < end; n += block_threads) {
    u64 in[arity];
    if (arity == 1 && span.source == Span::consecutive) {
      in[0] = walks[0].value;
      walks[0].value += walks[0].value_step;
    } else if (span.source == Span::even) {
      for (int a = 0; a < arity; ++a) in[a] = walks[a].next();
    } else {
      for (int a = 0; a < arity; ++a) in[a] = span.argument(list, arity, a, n);
    }
    evaluate(in, span.offset + n);
  }
  if (threadIdx.x == 0) atomicAdd(evaluated, end - begin);
}

}  // namespace ulpscope
