#include "reference/screen/proxy.hpp"

#include <algorithm>
#include <cmath>

namespace ulpscope {
namespace {

constexpr int node_count = 40;

// Chebyshev's nodes as short fractions, and their barycentric weights.
struct Nodes {
  std::array<double, node_count> at{};
  std::array<Wide, node_count> weights{};

  Nodes() {
    for (int i = 0; i < node_count; ++i) at[i] = short_cosine((i + 0.5) / node_count);
    for (int i = 0; i < node_count; ++i) {
      weights[i] = {1};
      for (int j = 0; j < node_count; ++j) weights[i] = i == j ? weights[i] : weights[i] / Wide{at[i] - at[j]};
    }
  }
};

const Nodes& nodes() {
  static const Nodes all;
  return all;
}

Wide interpolate(const std::array<Wide, node_count>& values, Wide t) {
  Wide above{0};
  Wide below{0};
  for (int i = 0; i < node_count; ++i) {
    const Wide distance = t - Wide{nodes().at[i]};
    if (distance.hi == 0) return values[i];
    const Wide share = nodes().weights[i] / distance;
    above = above + share * values[i];
    below = below + share;
  }
  return above / below;
}

}  // namespace

std::optional<Definition> proxy_for(const Definition& function, const Format& format, Cell cell) {
  const auto first = from_bits<double>(cell.first);
  const int radius = std::max(cell.binade() % 2048, 1) - 1076 + cell.level;  // its exponent
  const auto argument = [&](double t) {
    Real x(std::copysign(1, first) + t, 80);
    mpfr_mul_2si(x, x, radius, MPFR_RNDN);
    mpfr_add_d(x, x, first, MPFR_RNDN);
    return x;
  };
  const auto sample = [&](double t) {
    const Real x = argument(t);
    Exact exact{Real(127)};
    function.evaluate({std::span(&x, 1), format}, std::span(&exact, 1));
    if (exact.certainty != Exact::Certainty::known || exact.latitude != Latitude::none) mpfr_set_nan(exact.value);
    return exact.value;
  };
  const Real middle = sample(0);
  if (!middle.is_regular()) return {};
  const long scale = middle.exponent();
  const auto is_comparable = [&](Wide value) {
    return std::abs(value.hi) >= 0x1p-7 && std::abs(value.hi) <= 0x1p8 && (value.hi < 0) == middle.is_negative();
  };
  std::array<Wide, node_count> values{};
  for (int i = 0; i < node_count; ++i) {
    values[i] = to_wide(sample(nodes().at[i]), scale);
    if (!is_comparable(values[i])) return {};
  }
  for (const double t : {-1.0, 0.0, 1.0, short_cosine(0.25), short_cosine(0.9)}) {
    const Wide value = to_wide(t == 0 ? middle : sample(t), scale);
    if (!(std::abs((value - interpolate(values, {t})).hi) <= proxy_error / 8 * std::abs(value.hi))) return {};
  }

  Definition proxy = function;
  proxy.evaluate = [values, scale, radius, centre = argument(0)](const Call& call, std::span<Exact> out) {
    Real offset(127);
    mpfr_sub(offset, call.args[0], centre, MPFR_RNDN);
    const Wide value = interpolate(values, to_wide(offset, radius));
    mpfr_set_d(out[0].value, value.hi, MPFR_RNDN);
    mpfr_add_d(out[0].value, out[0].value, value.lo, MPFR_RNDN);
    mpfr_mul_2si(out[0].value, out[0].value, scale, MPFR_RNDN);
  };
  return proxy;
}

}  // namespace ulpscope
