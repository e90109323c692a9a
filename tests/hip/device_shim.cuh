// Lets the host's compiler take device code. One thread runs at a time, so atomics are plain arithmetic.

#include <math.h>

#include "thread.hpp"

#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __device__
#define __global__
#define __constant__
#define __shared__ static
#define __launch_bounds__(...)
#define threadIdx (stand_in_thread.thread)
#define blockIdx (stand_in_thread.block)

extern "C" {
stand_in::Thread stand_in_thread;
}

inline void __syncthreads() { stand_in_thread.barrier(); }
inline int __ffs(unsigned bits) { return __builtin_ffs(static_cast<int>(bits)); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

template <class T>
T stand_in_exchange(T* at, T value) {
  const T old = *at;
  *at = value;
  return old;
}
template <class T>
T atomicAdd(T* at, T value) {
  return stand_in_exchange<T>(at, *at + value);
}
template <class T>
T atomicOr(T* at, T value) {
  return stand_in_exchange<T>(at, *at | value);
}
template <class T>
T atomicMax(T* at, T value) {
  return stand_in_exchange<T>(at, *at < value ? value : *at);
}
