#pragma once

// Recipes for functions with a period or a phase: trigonometry, the gamma functions' reflection, and Bessel functions.

#include "functions/screen/screen.hpp"

namespace ulpscope {

// An angle in half turns, modulo 2, as whole + rest with |rest| <= 1/2 or barely more.
template <class V, bool wide>
struct Phase {
  V whole;
  Number<V, wide> rest;
};

// |x| / pi + shift for |x| >= 1, where shift is a few quarters. The error is under `phase_error`.
template <bool wide>
constexpr double phase_error = wide ? 0x1p-100 : 0x1p-78;

template <class V, bool wide>
inline Phase<V, wide> radians_to_phase(const Kernels<wide>& kernels, const Piece<wide>& piece, V x, double shift) {
  const double* unit = kernels.half_turns[(piece.first >> 52 & 0x7ff) - 1023];
  const V units = mantissa_of(x) * (wide ? 0x1p52 : 0x1p23);
  if constexpr (wide) {
    const auto first = exact_product(units, splat<V>(unit[0]));
    const auto second = exact_product(units, splat<V>(unit[1]));
    const auto low = exact_sum(first.lo, second.hi);
    const auto sum = exact_sum(fused(nearest(first.hi * 0.5), splat<V>(-2), first.hi), low.hi);
    const V whole = nearest(sum.hi + shift);
    const auto head = exact_sum(sum.hi, shift - whole);
    return {whole, exact_sum(head.hi, head.lo + (sum.lo + low.lo + fused(units, splat<V>(unit[2]), second.lo)))};
  } else {
    const V whole = nearest(fused(units, splat<V>(unit[0]), splat<V>(shift)));
    return {whole, {fused(units, splat<V>(unit[1]), fused(units, splat<V>(unit[0]), shift - whole))}};
  }
}

// |x| + shift for |x| >= 1, exactly.
template <bool wide, class V>
inline Phase<V, wide> half_turns_to_phase(V x, double shift) {
  const V reduced = fused(nearest(size_of(x) * 0.5), splat<V>(-2), size_of(x)) + shift;
  const V whole = nearest(reduced);
  return {whole, {reduced - whole}};
}

// 1 or -1: the sign of the sine just past the whole half turn.
template <class V, bool wide>
inline V parity_of(Phase<V, wide> phase) {
  return pick(is_odd(phase.whole), splat<V>(-1), splat<V>(1));
}

template <class V, bool wide>
inline Number<V, wide> sine_of(const Kernels<wide>& kernels, Phase<V, wide> phase) {
  return scaled(odd_function(kernels.sine, phase.rest), parity_of(phase));
}

template <class V, bool wide>
inline Estimate<V> estimate_periodic(const Screen<wide>& screen, const Piece<wide>& piece, V x, int output) {
  const Kernels<wide>& kernels = *screen.kernels;
  const bool in_radians = screen.variant < Variant::sinpi;
  const auto family = static_cast<Variant>(static_cast<int>(screen.variant) - (in_radians ? 0 : 4));
  const bool cosine = family == Variant::cos || (family == Variant::sincos && output == 1);
  const auto phase_of = [&](double shift) {
    return in_radians ? radians_to_phase(kernels, piece, x, shift) : half_turns_to_phase<wide>(x, shift);
  };
  const V sign = cosine ? splat<V>(1) : flipped(splat<V>(1), x);
  const Phase<V, wide> phase = phase_of(cosine ? 0.5 : 0);
  const V rest = size_of(phase.rest.hi);
  const V peak = flipped(parity_of(phase) * sign, phase.rest.hi);
  const V zero = flipped(V{}, family == Variant::tan && !in_radians ? parity_of(phase) * sign : sign);
  if (!in_radians && Lanes<V>::all(rest == 0.0)) return exactly(zero);
  if (!in_radians && family != Variant::tan && Lanes<V>::all(rest == 0.5)) return exactly(peak);

  Number<V, wide> value = scaled(sine_of(kernels, phase), sign);
  const double drift = in_radians ? 4 * phase_error<wide> : 0;
  V error = fused(size_of(value.hi), splat<V>(kernels.sine.error), splat<V>(drift));
  if (family == Variant::tan) {
    const Number<V, wide> below = sine_of(kernels, phase_of(0.5));
    value = value / below;
    error = fused(size_of(value.hi), splat<V>(2 * kernels.sine.error),
                  fused(value.hi, value.hi, splat<V>(1)) * 2.0 * drift);
  }
  const Estimate<V> estimate = approximately(value, error, splat<V>(1));
  if (in_radians) return estimate;
  if (family != Variant::tan) return choose(rest == 0.0, exactly(zero), choose(rest == 0.5, exactly(peak), estimate));
  const V eighth = flipped(sign, phase.rest.hi);
  return choose(
      rest == 0.0, exactly(zero),
      choose(rest == 0.5, exactly(peak * ULPSCOPE_INFINITY), choose(rest == 0.25, exactly(eighth), estimate)));
}

template <class V>
inline Estimate<V> gamma_at_pole(Variant variant) {
  return exactly(variant == Variant::lgamma ? splat<V>(ULPSCOPE_INFINITY) : not_a_number<V>());
}

// For x <= -1 the table holds pi / gamma(1 - x) or its logarithm, which lacks only the sine.
template <class V, bool wide>
inline Estimate<V> estimate_gamma(const Screen<wide>& screen, const Piece<wide>& piece, V x) {
  const Kernels<wide>& kernels = *screen.kernels;
  const bool logarithm = screen.variant == Variant::lgamma;
  const Phase<V, wide> phase = half_turns_to_phase<wide>(x, 0);
  const Mask<V> pole = phase.rest.hi == 0.0;
  const Estimate<V> at_pole = gamma_at_pole<V>(screen.variant);
  if (Lanes<V>::all(pole)) return at_pole;
  if (!logarithm && piece.shape == Piece<wide>::flat) {
    return choose(pole, at_pole, vanishing(-parity_of(phase) * phase.rest.hi, wide));
  }
  const Estimate<V> smooth = evaluate_piece(piece, x);
  const Number<V, wide> part = wide ? Number<V, wide>{smooth.hi, smooth.lo} : Number<V, wide>{smooth.hi + smooth.lo};
  const Number<V, wide> sine = -sine_of(kernels, phase);
  if (!logarithm) {
    const Number<V, wide> value = part / sine;
    const V error = fused(size_of(value.hi), splat<V>(kernels.sine.error), smooth.error / size_of(sine.hi));
    return choose(pole, at_pole, approximately(value, error, smooth.unscale));
  }
  const Logarithm<V, wide> log = binary_logarithm(kernels, sine.hi);
  Number<V, wide> term = (Number<V, wide>{log.exponent} + log.fraction) * constant<V, wide>(kernels.ln2);
  if constexpr (wide) term = term + Number<V, wide>{sine.lo / sine.hi};
  const V term_error = fused(size_of(term.hi), splat<V>(Precision<wide>::rounding),
                             splat<V>(kernels.sine.error + kernels.logarithm.error));
  const V error = fused(term_error, smooth.unscale, smooth.error) + size_of(part.hi) * Precision<wide>::rounding;
  return choose(pole, at_pole, approximately(part - scaled(term, smooth.unscale), error, smooth.unscale));
}

template <class V, bool wide>
inline Estimate<V> estimate_bessel(const Kernels<wide>& kernels, Variant variant, const Piece<wide>& piece,
                                   const Piece<wide>& lag_piece, V x) {
  using N = Number<V, wide>;
  const Estimate<V> modulus = evaluate_piece(piece, x);
  const Estimate<V> lag = evaluate_piece(lag_piece, x);
  const V rescale = 1.0 / lag.unscale;
  const Phase<V, wide> phase = radians_to_phase(kernels, piece, x, lead_of(variant));
  const auto head = exact_sum(phase.rest.hi, lag.hi * rescale);
  const V whole = nearest(head.hi + (wide ? V{} : lag.lo));
  const auto rest = exact_sum(head.hi - whole, head.lo + fused(lag.lo, rescale, phase.rest.lo));
  const N sine = sine_of(kernels, Phase<V, wide>{phase.whole + whole, N{rest.hi, rest.lo}});
  const N size = wide ? N{modulus.hi, modulus.lo} : N{modulus.hi + modulus.lo};
  const N value = scaled(size * sine, variant == Variant::j1 ? flipped(splat<V>(1), x) : splat<V>(1));
  // The series behind the lag is less accurate in its first binade.
  const V least_drift =
      wide ? pick(size_of(x) < 64.0, splat<V>(0x1p-90), splat<V>(phase_error<wide>)) : splat<V>(0x1p-52);
  const V drift = 4.0 * fused(lag.error, rescale, least_drift);
  const V error = fused(size_of(sine.hi), fused(size.hi, splat<V>(kernels.sine.error), modulus.error), size.hi * drift);
  return approximately(value, error, modulus.unscale);
}

}  // namespace ulpscope
