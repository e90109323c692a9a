#pragma once

// Array loops over SLEEF's and glibc's AVX2 functions, for --batch.

#include <immintrin.h>

#include <algorithm>
#include <cstddef>

// libmvec has no header; its names follow the x86-64 vector ABI.
extern "C" __m256 _ZGVdN8v_expf(__m256 x);
extern "C" __m256 _ZGVdN8v_logf(__m256 x);

// The tail is padded with ones.
template <class Function>
void each_vector(Function function, const float* x, float* out, std::size_t n) {
  constexpr std::size_t lanes = 8;
  for (std::size_t i = 0; i < n; i += lanes) {
    float values[lanes] = {1, 1, 1, 1, 1, 1, 1, 1};
    const std::size_t count = std::min(lanes, n - i);
    std::copy_n(x + i, count, values);
    _mm256_storeu_ps(values, function(_mm256_loadu_ps(values)));
    std::copy_n(values, count, out + i);
  }
}
