import math
import random
from fractions import Fraction

import pytest
from conftest import figures


def exact_value(ulpscope, formula, *numbers, options=()):
    words = ["--type", "f64", "--backend", "host", "--expr", "x", "--exact", formula, *options]
    lines = ulpscope("eval", "f", *numbers, *words).stdout.splitlines()
    found = {line.split()[0]: line.split()[1] for line in lines[1:]}
    return float.fromhex(found["rounded"]) if "rounded" in found else found["exact"]


@pytest.mark.parametrize(
    ("formula", "x", "expected"),
    [
        ("(exp(x) - 1 - x) / x^2", "0x1p-1074", 0.5),
        ("(x + 1e1000) - 1e1000", "0.1", 0.1),
        ("exp(log(x))", "3", 3),
        ("sin(x)^2 + cos(x)^2 - 1", "3", 0),
        ("x < 0 || x > 2 ? 7 : -x^2", "1.5", -2.25),
        ("1 / (x - 1)", "1", math.inf),
        ("x * tanh(log1p(exp(x)))", "1e300", 1e300),
        ("exp(log(x)) == x ? 1 : 2", "3", "undecided"),
        ("(-2)^exp(log(x))", "3", "undecided"),
        ("lgamma(-exp(log(x)))", "5", "undecided"),
        ("x > 9 ? exp(log(x)) == x : x + 1e-1000 > x", "3", 1),
        ("floor(x / 3 * 3)", "1", 1),
        ("0.1 * x == 3e-1 && abs(-.25E+1 / x) >= 5 / 6 ? min(1.2, 9)^-2 * 1.44 : 7", "3", 1),
        ("exp(x) / exp(x)", "1e300", "undecided"),
    ],
)
def test_a_value_is_right_or_undecided(ulpscope, formula, x, expected):
    assert exact_value(ulpscope, formula, x) == expected


def test_a_peak_is_not_taken_for_a_value_just_under_it(ulpscope):
    assert exact_value(ulpscope, "sin(pi * x)", "0.5") == 1
    assert exact_value(ulpscope, "sin(pi * x)", "0.5", options=["--rounding", "down"]) == "undecided"


def test_rational_formulas_agree_with_fractions(ulpscope):
    generator = random.Random(6)
    for _ in range(8):
        x, y = (generator.uniform(-1, 1) * 2.0 ** generator.randint(-200, 200) for _ in range(2))
        z = -x * y
        expected = (Fraction(x) * Fraction(y) + Fraction(z)) / (Fraction(1, 10) + Fraction(x) ** 2)
        assert exact_value(ulpscope, "(x * y + z) / (0.1 + x^2)", x.hex(), y.hex(), z.hex()) == float(expected)


def test_a_tie_made_by_a_decimal_constant_is_decided(ulpscope):
    # The product is exact in double, and the quotient is never so near a tie that rounding twice matters.
    words = ["--exact", "x < 0 ? 0.01 * x : 1.05 * x", "--expr", "x * (x < 0 ? 1.0 : 105.0) / 100", "--samples", "1e4"]
    ulpscope.result("f", "--type", "f32", *words, "--max-ulp", "0.5")


def test_an_identity_in_a_condition_is_soon_given_up(ulpscope):
    words = ["--exact", "exp(log(x)) == x ? 1 : 2", "--expr", "x", "--range", "3:3.002", "--threads", "1"]
    result = ulpscope.result("f", "--type", "f32", *words)
    assert result["undecided"] == result["inputs"]
    # One input takes about 0.02 ms, and 3 ms at the greatest precision.
    assert result["seconds"] / result["inputs"] < 1e-3


@pytest.mark.parametrize(
    ("type_name", "formula", "span"),
    [
        ("f32", "sin(x) - exp(-1e12 * (x - 1.3)^2)", "1.2995:1.3005"),
        ("f32", "sin(x) + 1e-15 / (1e-14 + (x - 1.3) * (x - 1.3))", "1.2995:1.3005"),
        ("f32", "sin(x) * min(1, 0.9999997 + (x - 1.3) * (x - 1.3))", "1.2995:1.3005"),
        ("f32", "sin(x) > 0.99999999 ? 0.5 : sin(x)", "1.5703:1.5713"),
        ("f64", "sin(x) - exp(-1e20 * (x - 1.3)^2)", "1.29999999:1.30000001"),
        ("f64", "sin(x) > 1 - 1e-20 ? 0.5 : sin(x)", "1.5707963:1.5707964"),
    ],
)
def test_the_screen_misses_no_narrow_feature(ulpscope, type_name, formula, span):
    words = ["f", "--type", type_name, "--exact", formula, "--expr", "std::sin(x)", "--range", span, "--samples", "1e4"]
    screened = ulpscope.result(*words)
    assert screened["max_ulp"] > 4
    assert screened["mpfr_calls"] < screened["inputs"] / 4
    assert figures(screened) == figures(ulpscope.result(*words, "--no-screen"))


def test_an_overflow_that_drops_out_is_screened(ulpscope):
    words = ["--exact", "x * tanh(log1p(exp(x)))", "--expr", "x", "--range", "1e8:1e12", "--samples", "1e5"]
    result = ulpscope.result("mish", "--type", "f32", *words)
    assert result["misrounded"] == 0
    assert result["mpfr_calls"] < 1000


def test_poles_beside_a_hopeless_stretch_are_left_to_mpfr(ulpscope):
    words = ["f", "--type", "f64", "--exact", "tan(x) - x", "--expr", "tan(x) - x", "--range", "256:8192"]
    cache = ulpscope.folder / "cache"
    screened = ulpscope.result(*words, "--samples", "1e4", env={"ULPSCOPE_CACHE": str(cache)})
    assert max(entry.stat().st_size for entry in cache.iterdir()) < 4 << 20
    assert figures(screened) == figures(ulpscope.result(*words, "--samples", "1e4", "--no-screen"))


def test_undecided_inputs_pass_no_gate(ulpscope):
    name = ulpscope.write("in.txt", "1\n1e30\n")
    words = ["f", "--type", "f32", "--exact", "exp(x) / (1 + exp(x))", "--expr", "1 / (1 + expf(-x))"]
    assert ulpscope.result(*words, "--inputs", name, "--max-ulp", "9", expect=3)["undecided"] == 1


@pytest.mark.parametrize(
    ("formula", "message"),
    [("x +", "column 4"), ("epx(x)", "did you mean 'exp'"), ("pow(x)", "takes 2 arguments"), ("(" * 99, "nests")],
)
def test_a_bad_formula_is_refused(ulpscope, formula, message):
    assert message in ulpscope("run", "f", "--expr", "x", "--exact", formula, expect=2).stderr
