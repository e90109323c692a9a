#include "harness/search/terrain/contours.hpp"

#include "reference/formats.hpp"

namespace ulpscope {

// A result of zero would be as many steps off as the right one is large, and too high if that is negative.
std::optional<u64> rounded_result(const FittedScreen& screen, const Args& args) {
  const Format& format = screen.overload().signature.results[0];
  Score score;
  if (!screen.assess(args, {}, score)) return {};
  return score.steps == unbounded_steps ? format.quiet_nan<u64>() : format.with_sign(score.steps, score.high > 0);
}

std::optional<u64> Contours::magnitude_at(const Place& place) const {
  if (screen_ == nullptr || !signature_.results[0].is_real()) return unbounded_steps;
  Args args{};
  for (int a = 0; a < signature_.arity; ++a) args[a] = from_order(signature_.args[a], place[a]);
  const std::optional<u64> rounded = rounded_result(*screen_, args);
  if (!rounded) return {};
  return signature_.results[0].is_nan(*rounded) ? unbounded_steps : signature_.results[0].magnitude(*rounded);
}

std::optional<u64> Contours::size_at(const Place& place) const {
  const std::optional<u64> magnitude = magnitude_at(place);
  return magnitude != unbounded_steps ? magnitude : std::nullopt;
}

bool Contours::is_doubtful_between(const Place& one, const Place& other) const {
  const std::optional<u64> first = magnitude_at(one);
  const std::optional<u64> second = magnitude_at(other);
  return !first || !second || between(*first, *second).size() == 2;
}

std::optional<Bits> Contours::reach(Place from, int argument, u64 size) const {
  const Format& format = signature_.args[argument];
  const Extent numbers{to_order(format, lowest(format)), to_order(format, highest(format))};
  const auto is_under = [&](Bits order) -> std::optional<bool> {
    from[argument] = order;
    const std::optional<u64> found = numbers.holds(order) ? size_at(from) : std::nullopt;
    return found ? std::optional(*found < size) : std::nullopt;
  };
  const Bits start = from[argument];
  const std::optional<bool> starts_under = is_under(start);
  if (!starts_under || !format.is_real()) return {};
  for (int bit = std::max(format.precision - 24, 0); bit < format.width - 1; bit += 2) {
    for (const Bits end : {start + (Bits{1} << bit), start - (Bits{1} << bit)}) {
      if (is_under(end) != !*starts_under) continue;
      Bits under = *starts_under ? start : end;
      Bits over = *starts_under ? end : start;
      while (between(under, over).size() > 2) {
        const Bits middle = (under + over) / 2;
        (is_under(middle).value_or(false) ? under : over) = middle;
      }
      return under;
    }
  }
  return {};
}

Extent Contours::under_power_of_two(Place from, int argument, int depth) const {
  const std::optional<u64> size = size_at(from);
  if (!size) return {};
  const u64 binade = signature_.results[0].min_normal<u64>();
  const u64 power = (*size / binade + 1) * binade;
  const std::optional<Bits> edge = reach(from, argument, power);
  if (!edge) return {};
  from[argument] = *edge;
  return between(*edge, reach(from, argument, power - (2 * binade >> depth)).value_or(*edge));
}

std::optional<Bits> Contours::echo(const Place& from, int argument, const Place& like, int doublings) const {
  const std::optional<u64> size = size_at(like);
  if (!size) return {};
  const Format& result = signature_.results[0];
  const u64 wanted = *size + doublings * result.min_normal<u64>();
  return wanted <= result.max_finite<u64>() ? reach(from, argument, wanted) : std::nullopt;
}

int Contours::straight_width(const Place& from, int argument) const {
  const auto size_after = [&](Bits step) {
    Place place = from;
    place[argument] += step;
    return static_cast<long double>(size_at(place).value_or(0));
  };
  const long double middle = size_after(0);
  int width = signature_.args[argument].precision / 2;
  for (; width > 2; width -= 2) {
    const Bits step = Bits{1} << width;
    if (std::abs(size_after(step) + size_after(-step) - 2 * middle) <= 8) break;
  }
  return width;
}

}  // namespace ulpscope
