"""The main job on the host: planted faults, the metrics, ranges and seeds."""

import json
import struct

import pytest
from conftest import figures

# Doubles are right to far under a float's ulp, so these subjects are wrong only where they mean to be.
RIGHT = "float(exp(double(x)))"


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def test_one_wrong_input_among_millions_is_found(ulpscope):
    planted = f"x == 0x1.234566p+1f ? nextafterf({RIGHT}, 0) : {RIGHT}"
    options = ("--type", "f32", "--range", "1:4", "--exhaustive", "--max-ulp", "0.5")
    assert ulpscope.result("exp", "--expr", RIGHT, *options)["misrounded"] == 0
    result = ulpscope.result("exp", "--expr", planted, *options, expect=1)
    assert result["inputs"] == bits(4) - bits(1) + 1
    assert (result["coverage"], result["misrounded"], result["max_steps"]) == ("exhaustive", 1, 1)
    assert result["worst"][0]["args"] == ["0x1.234566p+1"]


@pytest.mark.parametrize(
    "function, x, value, kind, ulp",
    [
        ("exp2", "-127", "0", "flushed", 2**22),
        ("log", "0x1p-149", "-INFINITY", "flushed", "inf"),
        ("exp", "1", "NAN", "spurious_nan", "inf"),
        ("log", "-1", "0", "missing_nan", "inf"),
        ("exp", "100", "-INFINITY", "wrong_value", "inf"),
        ("isnan", "1", "true", "wrong_value", "inf"),
        ("exp2", "127", "INFINITY", "spurious_inf", 2**23),
        ("exp2", "129", "0x1.fffffep127f", "missing_inf", 2**24 + 1),
        ("sin", "-0", "0.0f", "zero_sign", "inf"),
        ("tanh", "20", "0x1.000002p0f", "out_of_range", "inf"),
    ],
)
def test_each_kind_of_fault_has_its_own_error(ulpscope, function, x, value, kind, ulp):
    done = ulpscope("eval", function, x, "--type", "f32", "--backend", "host", "--expr", value, "--json", "-")
    [result] = json.loads(done.stdout)["results"]
    assert {name: (found["count"], found["max_ulp"]) for name, found in result["mismatches"].items()} == {
        kind: (1, ulp)
    }


@pytest.mark.parametrize(
    "function, span",
    [("exp", "-110:95"), ("lgamma", "-6:3"), ("tan", "1e30:inf"), ("erfc", "-1e-40:11"), ("pow", "0.5:2")],
)
def test_the_screen_changes_no_figure_of_the_real_library(ulpscope, function, span):
    options = (function, "--range", span, "--samples", "4000")
    for screened, plain in zip(ulpscope.results(*options), ulpscope.results(*options, "--no-screen"), strict=True):
        assert screened["mpfr_calls"] < plain["mpfr_calls"] / 2
        assert {**figures(screened), "plot": None} == {**figures(plain), "plot": None}


def test_every_instruction_set_gives_the_same_figures(ulpscope):
    options = ("exp", "sin", "pow", "fma", "--samples", "2e5")
    best = [figures(result) for result in ulpscope.results(*options)]
    assert [figures(result) for result in ulpscope.results(*options, env={"ULPSCOPE_SIMD": "portable"})] == best


def test_a_plain_zero_takes_in_both_zeros_and_no_range_holds_nan(ulpscope):
    counts = {
        span: ulpscope.result("sqrt", "--type", "f16", f"--range={span}")["inputs"]
        for span in ("0:0", "+0:+0", "-0:0x1p-24", "-inf:inf")
    }
    assert counts == {"0:0": 2, "+0:+0": 1, "-0:0x1p-24": 3, "-inf:inf": 2**16 - 2 * 1023}


def test_a_seed_changes_the_sample_and_nothing_else_does(ulpscope):
    def worst(*more):
        return ulpscope.result("exp", "--type", "f64", "--samples", "1e6", *more)["worst"]

    assert worst() == worst("--seed", "0") != worst("--seed", "1")


def test_a_worst_case_comes_with_a_command_that_repeats_it(ulpscope):
    lines = ulpscope("run", "cbrt", "--type", "f64", "--backend", "host", "--samples", "1e4").stdout.splitlines()
    [place] = [i for i, line in enumerate(lines) if line.strip().startswith("ulpscope eval")]
    error = lines[place - 1].split(": ")[1]
    assert error in ulpscope(*lines[place].split()[1:]).stdout


def test_a_limit_on_part_of_the_second_argument_refers_few_inputs(ulpscope):
    limits = ulpscope.write("limits.toml", '[[limit]]\nfunction = "div"\nwhere = "y <= 1.3"\nulp = 0.5\n')
    options = ("div", "--type", "f32", "--expr", "y <= 1.3f ? x / y : 7", "--range", "1:2", "--range", "1:2")
    result = ulpscope.result(*options, "--samples", "1e6", "--limits", limits)
    assert result["max_ulp"] > 1e6 and result["mpfr_calls"] < result["inputs"] / 100
    plain = ulpscope.result(*options, "--samples", "1e6", "--limits", limits, "--no-screen")
    assert result["probes"] == plain["probes"]
