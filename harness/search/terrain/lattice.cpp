#include "harness/search/terrain/lattice.hpp"

#include <algorithm>
#include <utility>

namespace ulpscope {
namespace {

long double as_signed(Bits phase) {
  return phase >> 127 != 0 ? -static_cast<long double>(-phase) : static_cast<long double>(phase);
}

}  // namespace

Lattice::Lattice(const Format& format, int exponent) : format_(format), exponent_(exponent) {
  Real turns(exponent + 192);
  mpfr_const_pi(turns, MPFR_RNDN);
  mpfr_ui_div(turns, 1, turns, MPFR_RNDN);
  mpfr_mul_2si(turns, turns, exponent - format.precision, MPFR_RNDN);
  for (int half = 0; half < 2; ++half) {
    mpfr_frac(turns, turns, MPFR_RNDN);
    mpfr_mul_2si(turns, turns, 64, MPFR_RNDN);
    unit_ = unit_ << 64 | mpfr_get_uj(turns, MPFR_RNDZ);
  }
  // Euclid's algorithm on a whole turn and the unit.
  Bits older = 0;
  Bits newer = 1;
  for (Bits above = ~Bits{0}, rest = unit_; rest != 0 && newer < format.min_normal<Bits>() / 4;) {
    convergents_.push_back({static_cast<u64>(newer), as_signed(unit_ * newer)});
    older = std::exchange(newer, std::min<Bits>(above / rest, ~0ULL) * newer + older);
    above = std::exchange(rest, above % rest);
  }
}

Box Lattice::box(Bits phase, Bits width, u64 count, bool negative, Random& random) const {
  const u64 least = format_.min_normal<u64>();
  // More floats than this cannot be evenly spaced and keep within the width.
  const auto most = static_cast<u64>(std::sqrt(static_cast<long double>(width) * 0x1p-128L * least / 4));
  count = std::min(count, most + 2);
  const u64 room = least / 2 / count;  // for one stride
  u64 stride = 1;
  for (const Convergent& convergent : convergents_) {
    if (convergent.steps > room) break;
    const long double multiple = static_cast<long double>(width) / count / std::abs(convergent.drift);
    stride = convergent.steps *
             static_cast<u64>(std::clamp<long double>(multiple, 1, static_cast<u64>(room / convergent.steps)));
    if (multiple >= 1) break;
  }
  if (as_signed(unit_ * stride) < 0) phase += width;

  // From a random float, each convergent in turn takes the phase closer.
  const u64 starts = least - (count - 1) * stride;
  u64 significand = least + random.below(starts);
  for (const Convergent& convergent : convergents_) {
    const long double moves = std::round(as_signed(phase - unit_ * significand) / convergent.drift);
    if (!(std::abs(moves) * convergent.steps < least / 256.0L)) break;
    significand += static_cast<i64>(moves) * convergent.steps;
  }
  significand = std::clamp(significand, least, least + starts - 1);
  Box box{.count = count};
  const Bits size = (Bits(exponent_ - format_.emin) << (format_.precision - 1)) + significand;
  box.axes[0] = {format_.with_sign(size, negative), stride, 0, ~0ULL};
  return box;
}

}  // namespace ulpscope
