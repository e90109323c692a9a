#pragma once

// The part of a batch that the host's judge has in hand.

#include <cstddef>
#include <functional>
#include <type_traits>

#include "harness/judge/launch.hpp"
#include "harness/judge/quick.hpp"
#include "harness/judge/simd/vector.hpp"

#ifndef ULPSCOPE_FLAT
#define ULPSCOPE_FLAT __attribute__((flatten, noinline))
#endif

namespace ulpscope {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp): the types differ with the instruction set

constexpr u32 tile_inputs = 2048;

inline u64 load(const void* values, const Format& format, u32 at) {
  switch (format.bytes()) {
    case 1: return static_cast<const unsigned char*>(values)[at];
    case 2: return static_cast<const unsigned short*>(values)[at];
    case 4: return static_cast<const u32*>(values)[at];
    default: return static_cast<const u64*>(values)[at];
  }
}

// Up to tile_inputs inputs of one span, and where their verdicts go. The passes read up to a vector past its end.
struct Tile {
  const JudgeLaunch& launch;
  const void* const* args;
  u32 span;
  u32 begin;
  u32 size;
  Referral referral;

  [[nodiscard]] u32 offset() const { return launch.spans[span].offset + begin; }
  void add(int counter, u32 amount) { launch.tally->counters[counter] += amount; }
  void count(int counter) { add(counter, 1); }
  void raise_steps(Kind kind, u64 steps) {
    u64& most = launch.tally->kind_steps[static_cast<int>(kind)];
    most = larger(most, steps);
  }
  void plot(const Extremes& other) { launch.extremes[span].widen(other); }
  void refer(bool doubtful) {
    referral.doubtful = doubtful;
    const u32 place = launch.tally->counters[queued_counter]++;
    if (place < launch.queue_capacity) launch.queue[place] = referral;
  }
};

// A tile's arguments or results as floats for a narrow screen and doubles for a wide one.
template <bool wide>
class Column {
 public:
  using Element = std::conditional_t<wide, double, float>;

  ULPSCOPE_FLAT const Element* decode(const void* values, const Format& format, const Tile& tile, bool is_result) {
    if (format == (wide ? binary64() : binary32())) return static_cast<const Element*>(values) + tile.offset();
    if (format == binary32()) return convert<float>(values, tile);
    const bool is_signed = format.category == Format::signed_integer;
    const Format local = format;
    const auto as_real = [local](u32 bits) { return real_to_number(local, bits); };
    switch (format.bytes()) {
      case 1:
        if (format.is_real()) return convert<unsigned char>(values, tile, as_real);
        return is_signed ? convert<signed char>(values, tile) : convert<unsigned char>(values, tile);
      case 2:
        if (format.is_real()) return convert<unsigned short>(values, tile, as_real);
        return is_signed ? convert<short>(values, tile) : convert<unsigned short>(values, tile);
      case 4: return is_signed ? convert<int>(values, tile, held) : convert<u32>(values, tile, held);
      default:
        return convert<u64>(values, tile, [local, is_result](u64 bits) {
          return held(is_result ? result_as_number(local, bits) : to_number(local, bits));
        });
    }
  }

 private:
  // A float holds every narrow result but a large integer, which must not pass for its neighbour.
  static constexpr auto held = [](double whole) {
    return wide || size_of(whole) < 0x1p24 ? whole : not_a_number<double>();
  };

  template <class Stored, class Decode = std::identity>
  const Element* convert(const void* values, const Tile& tile, Decode decode = {}) {
    const Stored* __restrict from = static_cast<const Stored*>(values) + tile.offset();
    for (size_t i = 0, size = tile.size; i < size; ++i) decoded_[i] = static_cast<Element>(decode(from[i]));
    return decoded_;
  }

  Element decoded_[tile_inputs + Lanes<Vector>::count];
};

// The quick path's work on a tile.
struct Findings {
  u64 left[tile_inputs / 64] = {};  // a bit for each input that it did not accept
  // With two outputs an input counts once, by the one that is more steps off, so the steps wait here. Else null.
  double* steps = nullptr;
  bool has_steps = false;

  // Judges the `held` inputs of the vector that starts at this one.
  template <bool wide, Expect expect>
  void judge(const QuickRules& rules, size_t input, const Operands<Vector>& args, const Estimate<Vector>& estimate,
             const Vector& results, const Mask<Vector>& held, QuickTally<Vector>& tally, Tile& tile) {
    using L = Lanes<Vector>;
    const auto miss = [&](const L::Mask& wrong, const Vector& off) {
      if (steps == nullptr) return tally.count(wrong, off, tile);
      if (!L::any(wrong)) return;
      const Vector most = at_least(pick(wrong, off, Vector{}), L::load(steps + input));
      __builtin_memcpy(steps + input, &most, sizeof most);
      has_steps = true;
    };
    const L::Mask judged = judge_quickly<wide, expect>(rules, args, estimate, results, held, tally, miss);
    if (L::all(judged)) return;
    for (u64 lanes = L::packed(held & !judged); lanes != 0; lanes &= lanes - 1) {
      const size_t i = input + __builtin_ctzll(lanes);
      left[i / 64] |= 1ULL << i % 64;
    }
  }

  void count_steps(Tile& tile) const {
    QuickTally<double> tally;
    for (u32 i = 0; i < tile.size; ++i) tally.count(steps[i] > 0 && (left[i / 64] >> i % 64 & 1) == 0, steps[i], tile);
    tally.flush(tile);
  }
};

}  // namespace
}  // namespace ulpscope
