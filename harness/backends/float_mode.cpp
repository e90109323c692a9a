#include "harness/backends/float_mode.hpp"

#include <fpu_control.h>

#include <array>
#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ulpscope {

#ifdef __x86_64__

constexpr std::uint64_t flush_bits = 0x8040;  // flush results to zero, and read arguments as zero

FloatMode FloatMode::current() {
  fpu_control_t word = 0;
  _FPU_GETCW(word);
  return {_mm_getcsr() & ~unsigned{_MM_EXCEPT_MASK}, word};
}

void FloatMode::enter() const {
  _mm_setcsr(vector);
  const auto word = static_cast<fpu_control_t>(x87);
  _FPU_SETCW(word);
}

#else

#ifdef __aarch64__
constexpr std::uint64_t flush_bits = 1 << 24;
#else
constexpr std::uint64_t flush_bits = 0;
#endif

FloatMode FloatMode::current() {
  std::feclearexcept(FE_ALL_EXCEPT);  // some CPUs keep these flags in the same word
  fpu_control_t word = 0;
  _FPU_GETCW(word);
  return {word};
}

void FloatMode::enter() const {
  const auto word = static_cast<fpu_control_t>(vector);
  _FPU_SETCW(word);
}

#endif

FloatMode FloatMode::with(Rounding rounding, bool flush_subnormals) const {
  const FloatMode own = current();
  enter();
  std::fesetround(std::array{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}.at(static_cast<size_t>(rounding)));
  FloatMode mode = current();
  own.enter();
  if (flush_subnormals) mode.vector |= flush_bits;
  return mode;
}

}  // namespace ulpscope
