"""The search for worst cases, on subjects whose worst cases are known because they were planted."""

import pytest
from conftest import figures


@pytest.mark.parametrize("function, budget", [("expm1", 3_000_000), ("sin", 2_000_000), ("atan2", 4_000_000)])
def test_a_search_by_count_repeats_exactly(ulpscope, function, budget):
    def search(threads):
        result = ulpscope.result(function, "--type", "f64", "--search", budget, "--threads", threads)
        assert [step["max_ulp"] for step in result["growth"]] == sorted(step["max_ulp"] for step in result["growth"])
        return {**figures(result), "growth": [(step["inputs"], step["max_ulp"]) for step in result["growth"]]}

    first = search(1)
    assert (first["coverage"], first["inputs"]) == ("searched", budget)
    assert first == search(2)


# A hill whose top 1% holds about one double in 10^9, and a ridge along a diagonal of two arguments.
HILL = "exp(x) * (1 + 0x1p-52 * 1000 / (1 + sqrt(fabs(x - 3.71828) * 2000)))"
RIDGE = "hypot(x, y) * (1 + 0x1p-52 * 1000 / (1 + sqrt(fabs(x / y - 1.37) * 300) + fabs(log2(fabs(y)) - 5)))"


@pytest.mark.parametrize("function, expr, least", [("exp", HILL, 0.99 * 1287), ("hypot", RIDGE, 0.95 * 1696)])
def test_a_search_finds_a_planted_peak_that_sampling_misses(ulpscope, function, expr, least):
    options = (function, "--type", "f64", "--expr", expr)
    assert ulpscope.result(*options, "--search", "1e7")["max_ulp"] > least
    assert ulpscope.result(*options, "--samples", "1e5")["max_ulp"] < least


def test_a_search_looks_just_under_powers_of_two(ulpscope):
    needle = "log(x) + (log(x) > 63.999 && log(x) < 64 ? 1e-12 : 0)"
    options = ("log", "--type", "f64", "--expr", needle, "--range", "1:1e300")
    assert ulpscope.result(*options, "--search", "1e6")["max_ulp"] > 100
    assert ulpscope.result(*options, "--samples", "1e5")["max_ulp"] < 1


def test_a_search_finds_the_doubles_nearest_to_bessel_zeros(ulpscope):
    options = ("j1", "--type", "f64", "--expr", "j1(x) + 1e-14", "--range", "0x1p26:0x1p27")
    result = ulpscope.result(*options, "--search", "3e6")
    assert result["max_ulp"] > 2e20 and result["mpfr_calls"] < 10**4


# Six products whose rounding errors add up, so that all must be near their peaks at once. Each is at most 2^-53, and
# the result's ulp is 2^-52, which makes the error at most 6 * 64 + 0.5.
SAWTEETH = """
#include <math.h>
inline double sawteeth(double x) {
  double sum = 0;
  for (int i = 2; i < 8; ++i) {
    const double factor = 1 + sqrt(i + 0.1) / 10;
    sum += fma(x, factor, -(x * factor));
  }
  return sqrt(x) + 128 * sum;
}
"""


def test_a_search_lines_up_many_rounding_errors(ulpscope):
    code = ("--include", ulpscope.write("sawteeth.hpp", SAWTEETH), "--expr", "sawteeth(x)")
    options = ("sqrt", "--type", "f64", *code, "--range", "1.1:1.5")
    assert ulpscope.result(*options, "--search", "1e7")["max_ulp"] > 375
    assert ulpscope.result(*options, "--samples", "1e7")["max_ulp"] < 375


def test_a_search_does_not_try_a_small_range_over_and_over(ulpscope):
    options = ("exp", "--type", "f32", "--range", "1:1.01")
    whole = ulpscope.result(*options, "--exhaustive")
    searched = ulpscope.result(*options, "--search", "1e8")
    assert searched["max_ulp"] == whole["max_ulp"]
    assert searched["inputs"] < 2 * whole["inputs"]


def test_a_baseline_does_not_change_the_course_of_a_search(ulpscope):
    options = ("exp", "--type", "f64", "--search", "1e6", "--baseline", "baseline.json")
    first = ulpscope.result(*options, "--update-baseline")
    assert ulpscope.result(*options)["worst"] == first["worst"]


def test_the_doubles_beside_a_zero_are_screened(ulpscope):
    result = ulpscope.result("log2", "--type", "f64", "--range", "1:0x1.00000001p0", "--exhaustive")
    assert result["inputs"] > 10**6 and result["mpfr_calls"] < 10**4


@pytest.mark.parametrize("function, kind", [("fma", "f64"), ("ldexp", "f32"), ("sincos", "f64"), ("exp", "f80")])
def test_a_search_takes_any_signature(ulpscope, function, kind):
    result = ulpscope.result(function, "--type", kind, "--search", "1e5" if kind == "f80" else "3e6")
    assert result["coverage"] == "searched" and result["max_ulp"] >= 0.49
