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
        ("(-2)^(x / 3 * 3)", "1", "undecided"),
        ("lgamma(x / 3 * 3)", "-5", "undecided"),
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


@pytest.mark.parametrize(
    ("formula", "span"),
    [
        ("sin(x) - exp(-1e12 * (x - 1.3)^2)", "1.2995:1.3005"),
        ("sin(x) + 1e-15 / (1e-14 + (x - 1.3) * (x - 1.3))", "1.2995:1.3005"),
        ("sin(x) * min(1, 0.9999997 + (x - 1.3) * (x - 1.3))", "1.2995:1.3005"),
        ("sin(x) > 0.99999999 ? 0.5 : sin(x)", "1.5703:1.5713"),
    ],
)
def test_the_screen_misses_no_narrow_feature(ulpscope, formula, span):
    words = ["f", "--type", "f32", "--exact", formula, "--expr", "sinf(x)", "--range", span]
    screened = ulpscope.result(*words)
    assert screened["max_ulp"] > 4
    assert screened["mpfr_calls"] < screened["inputs"] / 4
    assert figures(screened) == figures(ulpscope.result(*words, "--no-screen"))


def test_an_overflow_that_drops_out_is_screened(ulpscope):
    words = ["--exact", "x * tanh(log1p(exp(x)))", "--expr", "x", "--range", "1e8:1e12", "--samples", "1e5"]
    result = ulpscope.result("mish", "--type", "f32", *words)
    assert result["misrounded"] == 0
    assert result["mpfr_calls"] < 1000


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
