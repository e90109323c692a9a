#pragma once

// Compiled into host subjects.

#include "harness/subjects/support/words.hpp"

namespace ulpscope {

// One array of a batch subject. A complex element has two parts, which lie in two of the harness's arrays.
template <class T, int parts, int length>
struct Column {
  void* const* arrays;
  alignas(64) unsigned char bytes[length * sizeof(T)] = {};

  T* data() { return reinterpret_cast<T*>(bytes); }

  void copy(unsigned position, unsigned long at, bool inward) {
    constexpr unsigned long size = sizeof(T) / parts;
    for (int part = 0; part < parts; ++part) {
      unsigned char* own = bytes + position * sizeof(T) + part * size;
      unsigned char* theirs = static_cast<unsigned char*>(arrays[part]) + at * size;
      __builtin_memcpy(inward ? own : theirs, inward ? theirs : own, size);
    }
  }

  // Positions outside `from` to `to` repeat the first input. Results start poisoned, so that an element which the
  // subject skips cannot pass.
  void fill(bool is_argument, unsigned from, unsigned to, unsigned long at) {
    if (!is_argument) __builtin_memset(bytes, 0x5a, sizeof bytes);
    if (is_argument && parts == 1 && to - from == length) {
      __builtin_memcpy(bytes, static_cast<T*>(arrays[0]) + at, sizeof bytes);
      return;
    }
    for (unsigned i = 0; is_argument && i < length; ++i) copy(i, i >= from && i < to ? at + i - from : at, true);
  }

  void drain(bool is_argument, unsigned from, unsigned to, unsigned long at) {
    for (unsigned i = from; !is_argument && i < to; ++i) copy(i, at + i - from, false);
  }
};

// Input i goes to position i % length, wherever the harness's own batches begin and end.
template <int length, int arguments, class Code, class... Columns>
inline void run_batches(unsigned begin, unsigned end, unsigned long long index, volatile unsigned* at, Code code,
                        Columns... columns) {
  // The subject must not know the length, or its loop would be compiled for this one alone.
  const volatile unsigned long opaque_length = length;
  for (auto from = static_cast<unsigned>(index % length); begin < end; from = 0) {
    const unsigned to = end - begin < length - from ? from + end - begin : length;
    *at = begin;
    int filled = 0;
    (columns.fill(filled++ < arguments, from, to, begin), ...);
    code(columns.data()..., opaque_length);
    int drained = 0;
    (columns.drain(drained++ < arguments, from, to, begin), ...);
    begin += to - from;
  }
}

}  // namespace ulpscope
