#pragma once

// Compiled into every subject: values pass as their bits, so that nothing converts them on the way.

#ifndef ULPSCOPE_DEVICE
#define ULPSCOPE_DEVICE
#endif

#ifdef __CUDACC__
#define ULPSCOPE_COPY memcpy
#else
#define ULPSCOPE_COPY __builtin_memcpy
#endif

// An adapter names its library and version with this. Macros in the words are expanded.
#define ULPSCOPE_QUOTE(...) #__VA_ARGS__
#define ULPSCOPE_LIBRARY(...) \
  __attribute__((used)) ULPSCOPE_DEVICE char ulpscope_library[] = "ulpscope library: " ULPSCOPE_QUOTE(__VA_ARGS__);

namespace ulpscope {

template <int bytes>
struct WordOf {
  struct Type {
    unsigned long long halves[2];
  };
};
template <>
struct WordOf<1> {
  using Type = unsigned char;
};
template <>
struct WordOf<2> {
  using Type = unsigned short;
};
template <>
struct WordOf<4> {
  using Type = unsigned;
};
template <>
struct WordOf<8> {
  using Type = unsigned long long;
};
template <int bytes>
using Word = typename WordOf<bytes>::Type;

template <class T, class W, class... More>
ULPSCOPE_DEVICE inline T from_words(W first, More... more) {
  const W words[] = {first, more...};
  static_assert(sizeof(T) == sizeof(words), "the type is not the size of its format");
  T value;
  ULPSCOPE_COPY(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <class W, class T>
ULPSCOPE_DEVICE inline W to_word(const T& value, int part) {
  static_assert(sizeof(T) == sizeof(W) || sizeof(T) == 2 * sizeof(W), "the type is not the size of its format");
  W words[sizeof(T) / sizeof(W)];
  ULPSCOPE_COPY(words, static_cast<const void*>(&value), sizeof(T));
  return words[part];
}

// A value for the other lane, unrelated to this one and never the same.
template <class W>
ULPSCOPE_DEVICE inline W stranger(W word) {
  return static_cast<W>(word * 0x9e3779b5U + 0x7f4a7c15U);
}

}  // namespace ulpscope
