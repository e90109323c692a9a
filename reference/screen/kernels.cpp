#include "reference/screen/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "reference/screen/interpolation.hpp"

namespace ulpscope {
namespace {

constexpr mpfr_prec_t working_precision = 191;
using Function = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

int doubled_atanh_base2(mpfr_ptr out, mpfr_srcptr s, mpfr_rnd_t rounding) {
  Real ln2(working_precision);
  mpfr_const_log2(ln2, rounding);
  mpfr_atanh(out, s, rounding);
  mpfr_mul_2si(out, out, 1, rounding);
  return mpfr_div(out, out, ln2, rounding);
}

int half_exp2m1(mpfr_ptr out, mpfr_srcptr f, mpfr_rnd_t rounding) {
  mpfr_div_2si(out, f, 1, rounding);
  return mpfr_exp2m1(out, out, rounding);
}

// Fits function(x) / x, against x^2 from 0 to 2 * radius if `odd`, else against x within the radius.
template <bool wide>
Kernel<wide> fit_kernel(Function function, double radius, bool odd) {
  const double centre = odd ? radius : 0;
  const auto sample = [&](double t) {
    const double at = centre + t * radius;
    Real x(at == 0 ? 0x1p-400 : at, working_precision);
    if (odd) mpfr_sqrt(x, x, MPFR_RNDN);
    Real value(working_precision);
    function(value, x, MPFR_RNDN);
    mpfr_div(value, value, x, MPFR_RNDN);
    return to_wide(value);
  };
  typename Interpolation<wide>::Values values;
  std::ranges::transform(Interpolation<wide>::nodes(), values.begin(), sample);
  Kernel<wide> kernel{Interpolation<wide>::through(values, radius), centre, 0};
  const double rounding = Interpolation<wide>::rounding_error(kernel.polynomial, radius);
  for (const double t : {-1.0, 0.0, 1.0}) {
    const Wide value = sample(t);
    const auto fitted = horner<false>(kernel.polynomial, Number<double, wide>{t * radius});
    const double miss = std::abs((value - Wide{fitted.hi, fitted.lo}).hi);
    // The high terms also miss the low part of the argument, which costs up to five times their rounding.
    kernel.error = std::max(kernel.error, (2 * miss + 6 * rounding) / value.hi + 4 * Precision<wide>::rounding);
  }
  return kernel;
}

void set_constant(double (&parts)[2], Function function, double argument) {
  Real value(working_precision);
  function(value, Real(argument, 53), MPFR_RNDN);
  const Wide wide = to_wide(value);
  parts[0] = wide.hi;
  parts[1] = wide.lo;
}

template <bool wide>
std::unique_ptr<Kernels<wide>> fit_kernels() {
  auto kernels = std::make_unique<Kernels<wide>>();
  kernels->sine = fit_kernel<wide>(mpfr_sinpi, 0x1p-3, true);
  kernels->logarithm = fit_kernel<wide>(doubled_atanh_base2, 0x1p-6, true);
  kernels->exponential = fit_kernel<wide>(half_exp2m1, 0.5, false);
  kernels->arctangent = fit_kernel<wide>(mpfr_atan, 0x1p-5, true);
  set_constant(kernels->ln2, mpfr_log, 2);
  set_constant(kernels->quarter_pi, mpfr_atan, 1);
  set_constant(kernels->atan_half, mpfr_atan, 0.5);

  Real unit(1280);
  mpfr_const_pi(unit, MPFR_RNDN);
  mpfr_d_div(unit, wide ? 0x1p-52 : 0x1p-23, unit, MPFR_RNDN);
  const Real two(2, 2);
  for (auto& parts : kernels->half_turns) {
    mpfr_remainder(unit, unit, two, MPFR_RNDN);
    Real rest = unit;
    for (double& part : parts) {
      part = rest.to_double();
      mpfr_sub_d(rest, rest, part, MPFR_RNDN);
    }
    mpfr_mul_2si(unit, unit, 1, MPFR_RNDN);
  }
  return kernels;
}

}  // namespace

template <bool wide>
const Kernels<wide>& fitted_kernels() {
  static const auto kernels = fit_kernels<wide>();
  return *kernels;
}

template const Kernels<false>& fitted_kernels();
template const Kernels<true>& fitted_kernels();

}  // namespace ulpscope
