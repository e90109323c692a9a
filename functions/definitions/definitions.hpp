#pragma once

// Definitions that are more than one call of MPFR or MPC.

#include <optional>
#include <string>

#include "reference/definition.hpp"

// After real.hpp, which includes MPFR's header as MPC needs it.
#include <mpc.h>

namespace ulpscope {

// basic.cpp
Definition composed(const std::string& formula);
Definition both(Definition first, Definition second);
Definition quieting(Definition definition);          // may give NaN for a signalling NaN, whatever the other argument
Definition with_either_zero(Definition definition);  // no standard gives the sign of its zero
Definition fading(Definition definition);            // it oscillates towards zero, which has no sign at infinity
Definition integer_result(Definition definition);    // any result is allowed where the type cannot hold the right one
Definition reciprocal_square_root();
Definition reciprocal_cube_root();
Definition three_argument_norm();
Definition fused_multiply_add();
Definition extreme(bool maximum);
Definition remainder_and_quotient();
Definition next_after();
Definition times_two_to_the();
Definition to_whole_number(std::optional<mpfr_rnd_t> direction);  // none for the current one
Definition fractional_part();
Definition fraction_and_exponent();
Definition binary_exponent(bool as_integer);
Definition integer_power();
Definition conversion();
Definition classification(int (*predicate)(const Real&, const Format&));

// What fpclassify gives, numbered as in glibc.
enum Class { nan_class, infinite_class, zero_class, subnormal_class, normal_class };
Class class_of(const Real& x, const Format& format);

// error_function.cpp
Definition complementary_error();
Definition scaled_complementary_error();
Definition inverse_error(bool complementary);

// gamma_bessel.cpp
Definition log_gamma();
Definition reflected_gamma(bool logarithm);  // pi / gamma(1 - x)
Definition bessel_modulus(int order);
Definition bessel_lag(int order);
Definition bessel_of_order(bool second_kind);

// complex.cpp
Definition from_mpc(int (*function)(mpc_ptr, mpc_srcptr, mpc_rnd_t));
Definition complex_to_real(int (*function)(mpfr_ptr, mpc_srcptr, mpfr_rnd_t));
Definition complex_arithmetic(bool divides);
Definition complex_tangent(bool hyperbolic);
Definition complex_area_cosine();
Definition complex_power();
Definition conjugate();

}  // namespace ulpscope
