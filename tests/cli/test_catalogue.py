"""The catalogue's types, routes and allowed answers, on the host."""

import json

import pytest

QUICK = ("--samples", 200, "--no-screen")


def evaluate(ulpscope, *words, env=None):
    [result] = json.loads(ulpscope("eval", *words, "--backend", "host", "--json", "-", env=env).stdout)["results"]
    return result


def judge_complex(ulpscope, words, real, imag):
    """The answer comes from the environment, so that the subject is compiled once."""
    answer = 'std::complex<double>(atof(getenv("REAL")), atof(getenv("IMAG")))'
    return evaluate(ulpscope, *words.split(), "--type", "c128", "--expr", answer, env={"REAL": real, "IMAG": imag})


def faults(result):
    return sorted(result.get("mismatches", {}))


def test_reports_name_the_route(ulpscope):
    results = ulpscope.results("sqrt", "rsqrt", "--type", "f32,f16,bf16x2,i32", "--range", "4:4")
    routes = {(r["function"], r["type"]): (r["route"], r["subject"]) for r in results}
    assert routes["sqrt", "f32"] == ("native", "sqrtf")
    assert routes["sqrt", "i32"] == ("native", "std::sqrt")
    assert routes["sqrt", "bf16x2"] == ("widened", "sqrtf on an emulated type")
    assert routes["rsqrt", "f32"] == ("formula", "1 / sqrtf(x)")
    assert routes["sqrt", "f16"][0] == "widened"


def test_what_depends_on_the_format_is_never_widened(ulpscope):
    results = ulpscope.results("nextafter", "isnormal", "fpclassify", "--type", "e4m3", "--max-steps", 0)
    assert [r["status"] for r in results] == ["unsupported", "measured", "measured"]


@pytest.mark.parametrize("source", ["f64", "f80", "i64", "e5m2"])
def test_emulated_casts_round_once_in_every_direction(ulpscope, source):
    casts = "to_e4m3,to_e4m3_sat,to_e5m2fnuz,to_e4m3fnuz_sat"
    results = ulpscope.results(casts, "--type", source, "--rounding", "nearest,up,zero", *QUICK, "--max-steps", 0)
    assert {(r["route"], r["status"], r["misrounded"]) for r in results} == {("emulated", "measured", 0)}


def test_a_double_expression_rounds_once_and_a_detour_through_float_shows(ulpscope):
    words = ("to_bf16", "--type", "f64", "--range", "1:2", *QUICK, "--expr")
    assert ulpscope.result(*words, "x")["misrounded"] == 0
    assert ulpscope.result(*words, "static_cast<float>(x)")["misrounded"] > 100


def test_each_lane_is_judged(ulpscope):
    words = ("neg", "--type", "bf16x2", *QUICK, "--expr")
    lanes = "decltype(x){{decltype(x.x)(-x.x), decltype(x.x)(-x.{})}}"
    assert ulpscope.result(*words, lanes.format("y"))["misrounded"] == 0
    assert ulpscope.result(*words, lanes.format("x"))["misrounded"] > 1000


def test_edge_cases_hold_long_multiples_of_tiny_divisors(ulpscope):
    staged = "fabs(y) < 0x1p-900 ? remainder(remainder(x, y * 0x1p128), y) : remainder(x, y)"
    assert "zero_sign" in faults(ulpscope.result("remainder", "--type", "f64", "--samples", 1000, "--expr", staged))


def test_integer_powers_truncate(ulpscope):
    assert ulpscope.result("pow", "--type", "i64", *QUICK, "--max-steps", 0)["misrounded"] == 0
    assert evaluate(ulpscope, "pow", -1, -3, "--type", "i64")["worst"][0]["rounded"] == -1


@pytest.mark.parametrize("function", ["j", "y"])
def test_a_negative_bessel_order_reflects_at_large_arguments(ulpscope, function):
    def rounded(*words):
        return float.fromhex(evaluate(ulpscope, *words, "1e20", "--type", "f64")["worst"][0]["rounded"])

    assert rounded(function + "n", -1) == -rounded(function + "1")


@pytest.mark.parametrize("zero", ["0.0", "-0.0"])
def test_bessel_functions_fade_to_either_zero(ulpscope, zero):
    words = ("j1", "--type", "f32", "--samples", 2000, "--range", "-inf:-1e38", "--expr", f"isinf(x) ? {zero} : j1f(x)")
    assert faults(ulpscope.result(*words)) == []


def test_a_saturating_cast_may_not_give_infinity(ulpscope):
    fp8 = "ulpscope::E5m2<true>"
    planted = f"x == -INFINITY ? ulpscope::from_words<{fp8}>((unsigned char)0xfc) : {fp8}(x)"
    words = ("to_e5m2_sat", "--type", "f32", "--samples", "1e4", "--max-ulp", "0.5")
    assert faults(ulpscope.result(*words)) == []
    assert ulpscope.result(*words, "--expr", planted, expect=1)["mismatches"]["spurious_inf"]["count"] == 1


def test_a_huge_bessel_order_is_undecided_at_once(ulpscope):
    words = ("eval", "jn", 2_000_000_000, "3e9", "--type", "f64", "--backend", "host", "--expr", "0")
    assert "undecided" in ulpscope(*words, expect=None).stdout


def test_bessel_functions_of_any_order_are_screened_up_to_the_highest(ulpscope):
    words = ("jn", "--type", "f32", "--expr", "j0f(y)")
    within = ulpscope.result(*words, "--range", "-1024:1024", "--range", "900:1100", "--samples", "1e5")
    assert within["inputs"] > 100_000 and within["mpfr_calls"] < 1000
    beyond = ulpscope.result(*words, "--range", "1025:2000", "--range", "900:1100", expect=None)
    assert beyond["undecided"] == beyond["inputs"] < 100_000


def test_a_limit_that_depends_on_the_order_is_screened(ulpscope):
    words = ("yn", "--type", "f32", "--range", "4:7", "--range", "2:12", "--limits", "cuda", "--expr", "ynf(x, y)")
    result = ulpscope.result(*words, "--samples", "2e6", expect=None)
    assert all(0 < probe["ratio"] for probe in result["probes"]) and result["mpfr_calls"] < 1000


@pytest.mark.parametrize(
    "function, arguments, real, imag, expected",
    [
        # A product need only be some infinity, but it must be one.
        ("mul", "inf 0 1 1", "NAN", "-INFINITY", []),
        ("mul", "inf 0 1 1", "NAN", "NAN", ["spurious_nan"]),
        ("mul", "1e200 1e200 1e200 1e200", "NAN", "INFINITY", []),
        ("div", "1 1 inf 0", "-0.0", "0", []),
        ("div", "1 1 inf 0", "NAN", "NAN", ["spurious_nan"]),
        # A sign is open only where it hangs on the unknown part.
        ("sqrt", "-inf nan", "NAN", "-INFINITY", []),
        ("acos", "nan inf", "NAN", "INFINITY", ["wrong_value"]),
        ("exp", "nan 0", "NAN", "-0.0", ["zero_sign"]),
        # C11 and C17 differ.
        ("tanh", "0 inf", "NAN", "NAN", []),
        ("tanh", "0 inf", "0", "NAN", []),
    ],
)
def test_annex_g(ulpscope, function, arguments, real, imag, expected):
    assert faults(judge_complex(ulpscope, f"{function} {arguments}", real, imag)) == expected


@pytest.mark.parametrize(
    "words, rounded",
    [
        ("sqrt -4 -0", ["0x0p+0", "-0x1p+1"]),
        ("pow -4 -0 0.5 0", ["0x0p+0", "-0x1p+1"]),
        ("pow -4 0 0.5 0", ["0x0p+0", "0x1p+1"]),
        ("tan -1 1e7", ["-0x0p+0", "0x1p+0"]),
        ("tanh -1e7 1 --rounding up", ["-0x1p+0", "0x1p-1074"]),
        ("tanh -1e7 0.5 --rounding up", ["-0x1.fffffffffffffp-1", "0x1p-1074"]),
    ],
)
def test_cuts_and_far_tangents(ulpscope, words, rounded):
    assert judge_complex(ulpscope, words, "0.75", "0.75")["worst"][0]["rounded"] == rounded
