"""Checks the reference against sources that are not MPFR, by measuring their answers as if they were a subject."""

import csv
import json
import math
import os
import random
import struct
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import pytest
from conftest import ROOT

mp = pytest.importorskip("mpmath")

VECTORS = Path(os.environ.get("ULPSCOPE_VECTORS", ROOT.parent / "shared/vectors"))
needs_vectors = pytest.mark.skipif(not VECTORS.is_dir(), reason="needs the public vectors, in $ULPSCOPE_VECTORS")

LOOKUP = """
#include <stdio.h>
#include <string.h>
template <class Result, class... Args>
Result lookup(const char* path, Args... args) {
  char key[(sizeof args + ...)], row[sizeof key + sizeof(Result)], *end = key;
  ((memcpy(end, &args, sizeof args), end += sizeof args), ...);
  FILE* file = fopen(path, "rb");
  while (fread(row, sizeof row, 1, file) == 1 && memcmp(row, key, sizeof key) != 0) {}
  fclose(file);
  Result result;
  memcpy((void*)&result, row + sizeof key, sizeof result);
  return result;
}
"""


def judge(ulpscope, tables, type_name="f64"):
    """Each table lists (arguments, answer) for one function. Returns the results by function."""
    real, result_type = {"f32": ("f", "float"), "f64": ("d", "double"), "c128": ("d", "decltype(x)")}[type_name]
    config = f'backend = "host"\ntype = "{type_name}"\nno-screen = true\ninclude = "lookup.hpp"\n'
    for name, rows in tables.items():
        answers = ulpscope.folder / f"{name}.bin"
        values = [value for args, answer in rows for value in (*args, *answer)]
        answers.write_bytes(b"".join(struct.pack("i" if isinstance(it, int) else real, it) for it in values))
        lines = [" ".join(str(it) if isinstance(it, int) else it.hex() for it in args) for args, _ in rows]
        arguments = ", ".join("xyz"[:1 if type_name == "c128" else len(rows[0][0])])
        config += f"""
            [[run]]
            function = "{name}"
            inputs = "{ulpscope.write(f"{name}.txt", chr(10).join(lines))}"
            expr = 'lookup<{result_type}>("{name}.bin", {arguments})'
        """
    ulpscope.write("lookup.hpp", LOOKUP)
    report = json.loads(ulpscope("run", "--config", ulpscope.write("all.toml", config), "--json", "-").stdout)
    for result in report["results"]:
        assert result["inputs"] == len(tables[result["function"]]) and not result.get("undecided")
    return {result["function"]: result for result in report["results"]}


def nearest(value):
    """The nearest double, and its error in ulp."""
    with mp.workprec(256):
        value = +value  # which makes a tie exact again
    if abs(value) >= mp.mpf(2) ** 1024 * (1 - mp.mpf(2) ** -54):
        return math.inf * int(mp.sign(value)), 0
    if abs(value) < mp.mpf(2) ** -1200:
        return math.copysign(0, mp.sign(value)), 0
    exact = int(mp.sign(value)) * Fraction(int(value.man)) * Fraction(2) ** int(value.exp)
    unit = Fraction(2) ** (max(mp.frexp(value)[1] - 1, -1022) - 52)
    return float(exact), float(abs(Fraction(float(exact)) - exact) / unit)


def check_against_mpmath(ulpscope, cases):
    with mp.workprec(320):
        truths = {
            name: [(args, *nearest(FUNCTIONS[name][0](*map(mp.mpmathify, args)))) for args in inputs]
            for name, inputs in cases.items()
        }
    results = judge(ulpscope, {name: [(args, [y]) for args, y, _ in rows] for name, rows in truths.items()})
    for name, result in results.items():
        assert result["misrounded"] == 0, (name, result["worst"][:1], result["mismatches"])
        assert result["max_ulp"] == pytest.approx(max(error for _, _, error in truths[name]), abs=1e-12), name


def erfcinv(x):
    if x > 1:
        return -erfcinv(2 - x)
    if x > 0.01:
        return mp.erfinv(1 - x)
    y = mp.sqrt(-mp.log(x))
    for _ in range(10):
        tail = mp.erfc(y)
        y += mp.log(tail / x) * tail * mp.exp(y * y) * mp.sqrt(mp.pi) / 2
    return y


def erfcx(x):
    with mp.extraprec(2 * max(mp.mag(x), 0)):
        return mp.exp(x * x) * mp.erfc(x)


def gelu_tanh(x):
    with mp.extraprec(1200):
        return x * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (x + mp.mpf("0.044715") * x**3))) / 2


def between(low, high):
    return lambda draw: draw.uniform(low, high)


def sizes(low, high, signs=(-1, 1), around=0):
    return lambda draw: around + draw.choice(signs) * draw.uniform(1, 2) * 2.0 ** draw.randint(low, high - 1)


def whole(low, high):
    return lambda draw: draw.randint(low, high)


def together(*parts):
    return lambda draw: tuple(part(draw) for part in parts)


ANY, POSITIVE, SMALL = sizes(-1074, 1024), sizes(-1074, 1024, [1]), sizes(-200, 0)
MIDDLE, ABOVE_ZERO, TINY = between(-8, 8), between(0, 8), sizes(-1074, -1, [1])
BELOW_ONE, ABOVE_ONE = sizes(-52, -1, [-1], around=1), sizes(-52, 4, [1], around=1)
UNIT, PROBABILITY = [between(-1, 1), SMALL, BELOW_ONE], [between(0, 1), TINY, BELOW_ONE, sizes(-52, -2, around=0.5)]
GROWING = [MIDDLE, SMALL, between(-1100, 1100), between(700, 711), between(-746, -700)]
WAVE, HALF_TURNS = [MIDDLE, SMALL, ANY], [MIDDLE, SMALL, sizes(0, 30)]
BESSEL = [ABOVE_ZERO, sizes(-100, 5, [1]), sizes(9, 200, [1])]
ORDERS = [together(whole(-40, 128), part) for part in (ABOVE_ZERO, between(20, 200), sizes(-40, 0, [1]))]

# Each function's definition, and the regions that its inputs are drawn from.
FUNCTIONS = {
    "exp": (mp.exp, GROWING),
    "exp2": (lambda x: 2**x, GROWING),
    "exp10": (lambda x: 10**x, [*GROWING, between(-325, -305)]),
    "expm1": (mp.expm1, GROWING),
    "log": (mp.log, [POSITIVE, BELOW_ONE, ABOVE_ONE]),
    "log2": (lambda x: mp.log(x, 2), [POSITIVE, BELOW_ONE, ABOVE_ONE]),
    "log10": (mp.log10, [POSITIVE, BELOW_ONE, ABOVE_ONE]),
    "log1p": (mp.log1p, [POSITIVE, *UNIT]),
    "sqrt": (mp.sqrt, [POSITIVE]),
    "rsqrt": (lambda x: 1 / mp.sqrt(x), [POSITIVE]),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), [ANY]),
    "rcbrt": (lambda x: mp.sign(x) / mp.cbrt(abs(x)), [ANY]),
    "rcp": (lambda x: 1 / x, [ANY]),
    "pow": (mp.power, [together(ABOVE_ZERO, between(-400, 400)), together(BELOW_ONE, sizes(0, 50))]),
    "pown": (mp.power, [together(MIDDLE, whole(-400, 400))]),
    "hypot": (mp.hypot, [together(ANY, ANY), together(MIDDLE, MIDDLE)]),
    "hypot3": (lambda *args: mp.norm(args), [together(ANY, ANY, ANY), together(MIDDLE, MIDDLE, MIDDLE)]),
    "norm3d": (lambda *args: mp.norm(args), [together(ANY, ANY, ANY), together(MIDDLE, MIDDLE, MIDDLE)]),
    "rhypot": (lambda x, y: 1 / mp.hypot(x, y), [together(ANY, ANY), together(MIDDLE, MIDDLE)]),
    "sin": (mp.sin, WAVE),
    "cos": (mp.cos, WAVE),
    "tan": (mp.tan, WAVE),
    "sinpi": (mp.sinpi, HALF_TURNS),
    "cospi": (mp.cospi, HALF_TURNS),
    "tanpi": (lambda x: mp.sinpi(x) / mp.cospi(x), HALF_TURNS),
    "asin": (mp.asin, UNIT),
    "acos": (mp.acos, UNIT),
    "atan": (mp.atan, WAVE),
    "atan2": (mp.atan2, [together(ANY, ANY), together(MIDDLE, MIDDLE)]),
    "sinh": (mp.sinh, GROWING),
    "cosh": (mp.cosh, GROWING),
    "tanh": (mp.tanh, [*GROWING, between(15, 20)]),
    "asinh": (mp.asinh, WAVE),
    "acosh": (mp.acosh, [ABOVE_ONE, sizes(0, 1024, [1])]),
    "atanh": (mp.atanh, UNIT),
    "erf": (mp.erf, [MIDDLE, SMALL]),
    "erfc": (mp.erfc, [MIDDLE, SMALL, between(8, 26), between(26, 27.5), sizes(4, 40)]),
    "erfcx": (erfcx, [MIDDLE, SMALL, between(-27, -8), between(8, 100), sizes(6, 400, [1])]),
    "erfinv": (mp.erfinv, UNIT),
    "erfcinv": (erfcinv, [between(0, 2), TINY, sizes(-52, -1, around=1), sizes(-51, -1, [-1], around=2)]),
    "normcdf": (mp.ncdf, [MIDDLE, SMALL, between(-37, -8), between(-39, -37)]),
    "normcdfinv": (lambda x: -mp.sqrt(2) * erfcinv(2 * x), PROBABILITY),
    "tgamma": (mp.gamma, [MIDDLE, SMALL, between(-185, 172), sizes(-40, -1, around=-3)]),
    "lgamma": (lambda x: mp.loggamma(x).real, [MIDDLE, POSITIVE, sizes(-52, -1, around=2), sizes(0, 30, [-1])]),
    "j0": (mp.j0, [MIDDLE, *BESSEL]),
    "j1": (mp.j1, [MIDDLE, *BESSEL]),
    "y0": (lambda x: mp.bessely(0, x), BESSEL),
    "y1": (lambda x: mp.bessely(1, x), BESSEL),
    "jn": (lambda n, x: mp.besselj(int(n), x), [*ORDERS, together(whole(-9, 9), MIDDLE)]),
    "yn": (lambda n, x: mp.bessely(int(n), x), ORDERS),
    "sigmoid": (lambda x: mp.exp(x) / (1 + mp.exp(x)), GROWING),
    "silu": (lambda x: x * mp.exp(x) / (1 + mp.exp(x)), GROWING),
    "gelu": (lambda x: x * mp.ncdf(x), [MIDDLE, SMALL, between(-39, -8), between(-39, -37)]),
    "gelu_tanh": (gelu_tanh, [MIDDLE, SMALL, between(-21.7, -8), between(-21.7, -21)]),
    "softplus": (lambda x: mp.log1p(mp.exp(x)), [*GROWING, between(15, 40)]),
    "logit": (lambda x: mp.log(x) - mp.log1p(-x), PROBABILITY),
}


def test_every_real_function_agrees_with_mpmath(ulpscope):
    names = [function["name"] for function in json.loads(ulpscope("list", "functions", "--json", "-").stdout)]
    assert set(names[:names.index("add")]) - set(FUNCTIONS) == {"sincos", "sincospi"}, "these two only pair others"
    draw = random.Random(1)
    cases = {}
    for name, (_, regions) in FUNCTIONS.items():
        drawn = [region(draw) for region in regions for _ in range(3 if name[0] == "y" else 10)]
        cases[name] = list(dict.fromkeys(it if isinstance(it, tuple) else (it,) for it in drawn))
    check_against_mpmath(ulpscope, cases)


@needs_vectors
def test_the_hard_cases_of_core_math(ulpscope):
    cases = {}
    for name in ("exp", "pow"):
        lines = (VECTORS / f"core-math-{name}.wc").read_text().split()
        inputs = {tuple(map(float.fromhex, line.split(","))) for line in lines}
        cases[name] = sorted(it for it in inputs if all(map(math.isfinite, it)) and (name == "exp" or it[0] > 0))
        assert len(cases[name]) > 1000
    check_against_mpmath(ulpscope, cases)


@needs_vectors
@pytest.mark.parametrize("bits, layout, wrong", [(32, ">f", 0), (64, ">d", 1)])
def test_the_vectors_of_numpy(ulpscope, bits, layout, wrong):
    dtype, type_name = f"np.float{bits}", f"f{bits}"

    def values(text):
        return struct.unpack(layout, int(text, 16).to_bytes(struct.calcsize(layout), "big"))

    rows = csv.DictReader((VECTORS / "numpy-umath-validation-set-exp.csv").read_text().splitlines())
    table = {row["input"]: (values(row["input"]), values(row["output"])) for row in rows if row["dtype"] == dtype}
    result = judge(ulpscope, {"exp": [row for row in table.values() if not math.isnan(row[0][0])]}, type_name)["exp"]
    assert result["inputs"] > 100 and result["misrounded"] == wrong
    if wrong:
        assert float.fromhex(result["worst"][0]["args"][0]) == values("0xc086234f00000000")[0]


@needs_vectors
@pytest.mark.parametrize("module, type_name", [("math", "f64"), ("cmath", "c128")])
def test_the_vectors_of_cpython(ulpscope, module, type_name):
    tables = defaultdict(list)
    for line in (VECTORS / f"cpython-{module}_testcases.txt").read_text().splitlines():
        (_, name, *args), answer = (half.split() for half in line.split("->"))
        row = tuple(map(float, args)), tuple(map(float, answer[:len(args)]))
        tables["tgamma" if name == "gamma" else name].append(row)
    for name, result in judge(ulpscope, tables, type_name).items():
        # The file's gamma(±5.6e-309) are 8 ulp from mpmath's too.
        wrong = 2 if name == "tgamma" else 0
        assert result["misrounded"] == wrong, (name, result["worst"][:1], result["mismatches"])
