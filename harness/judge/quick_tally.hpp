#pragma once

#include "harness/judge/tally.hpp"

namespace ulpscope {

// The arithmetic for errors once they are in ulp. On a GPU, floats are precise enough and far cheaper.
template <class V>
struct Rough : Lanes<V> {
  using Type = V;
  static constexpr double error = 0x1p-48;
  static constexpr double whole = 0x1p52;  // adding it rounds to a whole number
};

#ifdef ULPSCOPE_ON_GPU
template <>
struct Rough<double> {
  using Type = float;
  static constexpr double error = 0x1p-23;
  static constexpr float whole = 0x1p23F;
#ifdef __CUDACC_RTC__
  static float absolute(float x) { return fabsf(x); }
  static float lesser(float a, float b) { return fminf(a, b); }
  static float greater(float a, float b) { return fmaxf(a, b); }
#else
  static float absolute(float x) { return __builtin_fabsf(x); }
  static float lesser(float a, float b) { return __builtin_fminf(a, b); }
  static float greater(float a, float b) { return __builtin_fmaxf(a, b); }
#endif
  static float pick(bool mask, float yes, float no) { return mask ? yes : no; }
  static float fused(float a, float b, float c) { return a * b + c; }
};
#endif

// What one lane or vector has counted on the quick path.
template <class V>
struct QuickTally {
  using Q = Rough<V>;
  using R = typename Q::Type;

  R low = R(splat<V>(ULPSCOPE_INFINITY));
  R high = R(splat<V>(-ULPSCOPE_INFINITY));
  bool has_zero = false;
  typename Lanes<V>::Counter misrounded{};
  u32 further = 0;  // than one step
  R steps{};        // sums over results within two steps, apart from those above
  R squared_steps{};

  void mark(R least, R most) {
    low = Q::lesser(least, low);
    high = Q::greater(most, high);
  }

  void mark(Mask<V> mask, V error) { mark(Q::pick(mask, R(error), low), Q::pick(mask, R(error), high)); }

  // Counts the `wrong` lanes, which are this many steps off. `sink` is count_score's, with add(counter, count) too.
  template <class Sink>
  void count(Mask<V> wrong, V steps_off, Sink& sink) {
    Lanes<V>::increment(misrounded, wrong);
    if (!Lanes<V>::any(wrong & (steps_off > 1.0))) return;
    const V counted = pick(wrong, steps_off, V{});
    for (int lane = 0; lane < Lanes<V>::count; ++lane) {
      const double many = Lanes<V>::lane(counted, lane);
      if (many <= 1) continue;
      ++further;
      sink.count(histogram_bin_of_several(many));
    }
  }

  template <class Sink>
  void flush(Sink& sink) const {
    double least = has_zero ? 0 : ULPSCOPE_INFINITY;
    double most = -least;
    double sum = 0;
    double squares = 0;
    for (int lane = 0; lane < Lanes<V>::count; ++lane) {
      least = at_most(Lanes<V>::lane(V(low), lane), least);
      most = at_least(Lanes<V>::lane(V(high), lane), most);
      sum += Lanes<V>::lane(V(steps), lane);
      squares += Lanes<V>::lane(V(squared_steps), lane);
    }
    const auto key_of = [](double error) {
      return Extremes::key_of(static_cast<float>(clamped(error, -largest_plotted, largest_plotted)));
    };
    if (least <= most) sink.plot({key_of(-least), key_of(most), 0});
    const auto twos = static_cast<u32>(squares - sum) / 2;
    const u32 wrong = Lanes<V>::total(misrounded) + static_cast<u32>(sum) - twos;
    sink.add(histogram_bin(1), wrong - further - twos);
    sink.add(histogram_bin(2), twos);
    sink.add(misrounded_counter, wrong);
  }
};

}  // namespace ulpscope
