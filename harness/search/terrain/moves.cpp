#include "harness/search/terrain/moves.hpp"

#include <algorithm>

#include "reference/formats.hpp"

namespace ulpscope {
namespace {

Bits shifted_by(Bits place, long double distance) {
  return distance < 0 ? place - static_cast<Bits>(-distance) : place + static_cast<Bits>(distance);
}

// Each move gives a child, or nothing if it does not apply or would leave the terrain.
class Moves {
 public:
  Moves(const Terrain& terrain, const Site& parent, u64 count, Random& random)
      : terrain_(terrain), child_(parent), count_(count), random_(random) {
    for (int a = 0; a < terrain.arity; ++a) centre_[a] = random.within(parent.region[a]);
    mutate();
  }

  // Within about its own width.
  std::optional<Site> nudge() {
    for (int a = 0; a < terrain_.arity; ++a) {
      // A hunt covers a straight stretch or more, and would only meet its parent's inputs again.
      const bool hunted = count_ == 0 && child_.exponent == 0;
      step(a, std::max(child_.width[a],
                       hunted ? terrain_.contours.straight_width(centre_, a) + random_.between(3, 8) : 0));
    }
    return settle();
  }

  // At any scale, since some rounding errors change only once in billions of inputs.
  std::optional<Site> leap() {
    const int depth = any_depth();
    for (int a = 0; a < terrain_.arity; ++a) {
      const int length = bits_of(a) - (terrain_.arity == 1 || one_in(2) ? depth : any_depth());
      step(a, length);
      fit(a, length);
    }
    return settle();
  }

  // Along the line through another site, which follows a ridge and narrows as they come together.
  std::optional<Site> towards(const Site& kin) {
    if ((kin.exponent == 0) != (child_.exponent == 0)) return {};
    const long double along = 2.5 * random_.fraction() - 1.25;
    for (int a = 0; a < terrain_.arity; ++a) {
      const Bits to = random_.within(kin.region[a]);
      const Bits gap = between(centre_[a], to).size();
      centre_[a] = shifted_by(centre_[a], along * static_cast<long double>(gap) * (to < centre_[a] ? -1 : 1));
      fit(a, log2_of(gap) - 1);
    }
    return nudge();
  }

  // Subjects change algorithm or table entry at short numbers, and powers of two are the shortest.
  std::optional<Site> to_short_number() {
    if (child_.exponent != 0) return {};
    const int a = any_argument();
    const int zeros = std::max(bits_of(a) - random_.between(1, 14), 2);
    const Bits edge = ((centre_[a] >> (zeros - 1)) + 1) >> 1 << zeros;
    const int length = std::max(zeros - random_.between(2, 14), 0);
    const long double aside = std::ldexp(random_.fraction(), length);
    centre_[a] = shifted_by(edge, (centre_[a] < edge) != one_in(4) ? -aside : aside);
    fit(a, length);
    return settle();
  }

  std::optional<Site> to_power_of_two() { return terrain_.under_power_of_two(child_, any_argument(), random_); }

  // To where the result has the same significand: the next period of an exponential, or along a ridge of two arguments.
  std::optional<Site> echo() {
    if (child_.exponent != 0) return {};
    const Place like = centre_;
    const int solved = any_argument();
    for (int a = 0; a < terrain_.arity; ++a) {
      if (a != solved) step(a, bits_of(a) + 2 - any_depth());
    }
    const int doublings = terrain_.arity > 1 && !one_in(3) ? 0 : random_.between(1, 1 << random_.between(0, 7));
    const std::optional<Bits> found = terrain_.contours.echo(centre_, solved, like, one_in(2) ? doublings : -doublings);
    if (!found) return {};
    centre_[solved] = *found;
    return settle();
  }

  // To the same phases in another binade, or within a single turn. There the reduced argument's rounding error is the
  // same throughout, so that in a few turns it is always at its worst.
  std::optional<Site> to_another_turn() {
    const Phases& phases = terrain_.phases;
    if (child_.exponent == 0) {
      const Format& format = terrain_.grid.scales[0].format;
      child_.negative = format.is_negative(from_order(format, centre_[0]));
      child_.region[0] = phases.folded(terrain_.around(0, centre_[0], child_.width[0]));
    } else if (const std::optional<Site> whole = settle()) {
      child_ = *whole;
    }
    if (child_.region[0].empty()) return {};
    const bool single = phases.repeat() && !one_in(3);
    child_.exponent = single ? 0 : phases.any_exponent(random_);
    if (single) child_.region[0] = phases.unfolded(child_, random_.below(Bits{1} << random_.between(4, 14)));
    centre_ = child_.middle();
    child_.width[0] = log2_of(child_.region[0].size());
    return settle();
  }

 private:
  bool one_in(u64 times) { return random_.below(times) == 0; }
  int any_argument() { return random_.between(0, terrain_.arity - 1); }

  // log2 of the values in a binade, or of the phases in a radian or so.
  [[nodiscard]] int bits_of(int argument) const {
    const Format& format = terrain_.grid.scales[argument].format;
    return child_.exponent != 0 ? phase_bits - 3 : format.is_real() ? format.precision : std::min(format.width, 12);
  }

  // Most of a subject's structure is coarse.
  int any_depth() { return random_.between(1, one_in(2) ? 14 : std::max(bits_of(0) - 20, 14)); }

  void step(int argument, int length) {
    centre_[argument] = shifted_by(centre_[argument], std::ldexp(2 * random_.fraction() - 1, length));
  }

  // A site wider than the step that led to it would hide what the step gained.
  void fit(int argument, int length) {
    int& width = child_.width[argument];
    width = one_in(2) ? std::min(width, length) : length - random_.between(0, 3);
  }

  void mutate() {
    child_.too_high ^= one_in(8);
    if (count_ == 0) child_.window = std::clamp(child_.window + random_.between(-1, 1), -12, 0);
    const int change = random_.between(-2, 2);
    for (int a = 0; a < terrain_.arity; ++a)
      child_.width[a] += terrain_.arity == 1 || one_in(2) ? change : random_.between(-2, 2);
    const int exponent = child_.exponent + random_.between(-4, 4);
    if (child_.exponent != 0 && one_in(2) && terrain_.phases.fill(exponent, child_.negative))
      child_.exponent = exponent;
  }

  std::optional<Site> settle() {
    // Only a single argument's runs are kept from being tried twice, so other sites need inputs to spare.
    const int least_width = (log2_of(count_) + (terrain_.arity > 1 ? 10 : 0)) / terrain_.arity;
    for (int a = 0; a < terrain_.arity; ++a) child_.width[a] = std::max(child_.width[a], least_width);
    return terrain_.moved(child_, centre_);
  }

  const Terrain& terrain_;
  Site child_;
  Place centre_{};
  u64 count_;
  Random& random_;
};

}  // namespace

Site child_of(const Terrain& terrain, const Site& parent, const Site& kin, u64 count, Random& random) {
  for (int attempt = 0; attempt < 8; ++attempt) {
    Moves moves(terrain, parent, count, random);
    const u64 choice = random.below(terrain.phases.exist() ? 20 : 16);
    const std::optional<Site> child = choice < 4    ? moves.nudge()
                                      : choice < 8  ? moves.leap()
                                      : choice < 12 ? moves.towards(kin)
                                      : choice < 13 ? moves.to_short_number()
                                      : choice < 14 ? moves.to_power_of_two()
                                      : choice < 16 ? moves.echo()
                                                    : moves.to_another_turn();
    if (child) return *child;
  }
  return parent;
}

}  // namespace ulpscope
