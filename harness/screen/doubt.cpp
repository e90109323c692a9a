#include <algorithm>

#include "functions/screen/estimate.hpp"
#include "harness/screen/fitted_screen.hpp"

namespace ulpscope {
namespace {

template <bool wide>
double doubt_of(const Screen<wide>& screen, const Args& args) {
  const Signature& signature = screen.signature;
  if (screen.recipe >= Recipe::power) return 0;
  const Operands<double> operands{{to_number(signature.args[0], static_cast<u64>(args[0]))}};
  double doubt = 0;
  for (int output = 0; output < signature.outputs; ++output) {
    Estimator<wide>().template around<double>(
        screen, output, operands.values[0], [&](auto estimate_at, auto /*reach*/) {
          Latitude latitude = Latitude::none;
          const Estimate<double> estimate = estimate_at(operands, latitude);
          const double size = std::max(std::abs(estimate.hi + estimate.lo),
                                       std::ldexp(estimate.unscale, signature.results[output].emin));
          if (estimate.error != 0)
            doubt = std::max(doubt, std::ldexp(estimate.error / size, signature.results[output].precision + 1));
        });
  }
  return doubt < 2 * coarsest_slack ? doubt : 1;
}

}  // namespace

double FittedScreen::doubt_at(const Args& args) const {
  return wide_ ? doubt_of(*static_cast<const Screen<true>*>(on_host()), args)
               : doubt_of(*static_cast<const Screen<false>*>(on_host()), args);
}

}  // namespace ulpscope
