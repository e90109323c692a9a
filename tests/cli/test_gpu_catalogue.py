"""What is known of CUDA 13's math library."""

import json
import math

import pytest

# Measured independently, over all inputs: the largest error in ulp. Every result is correctly rounded.
SIXTEEN_BITS = {
    ("exp", "f16"): 0.499989,
    ("exp", "bf16"): 0.499988,
    ("exp2", "f16"): 0.5,
    ("exp2", "bf16"): 0.5,
    ("log", "f16"): 0.499982,
    ("log", "bf16"): 0.499996,
    ("sin", "f16"): 0.499985,
    ("sin", "bf16"): 0.499995,
    ("rsqrt", "f16"): 0.499633,
    ("rsqrt", "bf16"): 0.499319,
}


def test_sixteen_bit_functions(ulpscope, cuda):
    results = ulpscope.results("exp,exp2,log,sin,rsqrt", "--type", "f16,bf16", "--limits", "cuda", backend=cuda)
    assert {(r["function"], r["type"]): r["max_ulp"] for r in results} == pytest.approx(SIXTEEN_BITS, abs=1e-6)
    assert {(r["route"], r["coverage"], r["misrounded"]) for r in results} == {("native", "exhaustive", 0)}


@pytest.mark.parametrize(
    "words, got", [("isnan nan", True), ("eq 1e-40 0", True), ("pow -2 2", "nan"), ("div 1e38 2e38", "0x0p+0")]
)
def test_fast_math(ulpscope, cuda, words, got):
    done = ulpscope("eval", *words.split(), "--type", "f32", "--mode", "fast-math", "--backend", cuda, "--json", "-")
    [result] = json.loads(done.stdout)["results"]
    cases = result["worst"] + [kind["examples"][0] for kind in result["mismatches"].values()]
    assert cases[0]["got"] == got


def test_fast_math_breaks_rules_only_for_subnormals(ulpscope, cuda):
    result = ulpscope.result("predicates", "--type", "f32", "--mode", "fast-math", "--limits", "cuda", backend=cuda)
    broken = {name for rule in result["consistency"] for name, count in rule["by_class"].items() if count}
    assert broken == {"subnormal"}


def test_fast_cosine_lies_between_the_two_guides(ulpscope, cuda):
    words = ("__cosf", "--range", "-3.1415926:3.1415926", "--exhaustive", "--limits", "cuda")
    [probe] = ulpscope.result(*words, backend=cuda, expect=1)["probes"]
    assert math.log2(probe["error"]) == pytest.approx(-21.24, abs=0.01)


def test_directed_roundings_use_their_intrinsics(ulpscope, cuda):
    words = ("div", "--type", "f32", "--rounding", "up,down,zero", "--samples", "2^20", "--max-steps", 0)
    assert [r["subject"] for r in ulpscope.results(*words, backend=cuda)] == ["__fdiv_ru", "__fdiv_rd", "__fdiv_rz"]
