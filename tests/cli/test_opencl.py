"""The OpenCL backend, and the comparison of backends. They run on whichever device is first; CI has PoCL."""

import json
import random
import struct

import pytest
from conftest import figures

FEW = ("--type", "f32", "--samples", "3000")


@pytest.fixture(autouse=True)
def opencl(backends):
    if not backends["opencl"]["available"]:
        pytest.skip(f"needs an OpenCL device ({backends['opencl']['detail']})")
    return backends["opencl"]


@pytest.fixture
def pocl(opencl):
    if not opencl["detail"].startswith("Portable Computing Language") or ";" in opencl["detail"]:
        pytest.skip("needs PoCL as the only platform")
    return opencl


def test_agrees_with_the_khronos_suite(ulpscope, pocl):
    if "PoCL 3.1" not in pocl["detail"]:
        pytest.skip("the suite's figure is for PoCL 3.1")
    result = ulpscope.result("exp", "--type", "f32", "--range", "-5.9:-5.8", "--exhaustive", backend="opencl")
    assert round(result["max_ulp"], 2) == 0.95
    assert result["worst"][0]["args"] == ["-0x1.762532p+2"]


@pytest.mark.parametrize("words", [("mul", "--type", "f64"), ("frexp", "--type", "f32"), ("to_f32", "--type", "i64")])
def test_exact_operations_give_the_hosts_figures(ulpscope, words):
    host, device = ulpscope.results(*words, "--samples", "3000", backend="host,opencl")
    for key in ("inputs", "max_ulp", "misrounded", "histogram"):
        assert device[key] == host[key]


def test_many_lanes_with_batches_of_many_sizes_change_no_figure(ulpscope):
    words = ("exp", "--type", "f32", "--samples", "2^22")
    alone, together = (ulpscope.result(*words, "--threads", n, backend="opencl") for n in (1, 16))
    assert figures(together) == figures(alone)


def test_every_vector_width_is_a_subject(ulpscope):
    results = ulpscope.results("lt", *FEW, "--range", "-2:2,1:1", "--subject", "all", backend="opencl")
    assert [result["subject"] for result in results] == ["x < y"] + [f"x < y.v{n}" for n in (2, 3, 4, 8, 16)]
    assert {result["misrounded"] for result in results} == {0}


def test_a_fault_in_one_lane_is_found_and_replayed(ulpscope):
    code = ("--expr", "x * (float4)(1, 1, 2, 1)", "--label", "lanes", "--subject", "lanes.v4")
    result = ulpscope.result("fabs", *FEW, "--range", "1:2", *code, backend="opencl")
    assert abs(result["misrounded"] - result["inputs"] / 4) <= 1
    assert {case["position"] for case in result["worst"]} == {2}
    replay = ("eval", "fabs", "1.5", *result["eval_options"], "--position")
    assert "misrounded" in ulpscope(*replay, 2).stdout
    assert "correctly rounded" in ulpscope(*replay, 1).stdout


def test_modes_reach_the_compiler(ulpscope):
    ulpscope.write("mode.h", "#ifdef __FAST_RELAXED_MATH__\n#define SIGN -1\n#else\n#define SIGN 1\n#endif\n")
    code = ("--include", "mode.h", "--expr", "SIGN * x", "--mode", "default,fast-math")
    default, relaxed = ulpscope.results("fabs", *FEW, "--range", "1:2", *code, backend="opencl")
    assert (default["misrounded"], relaxed["misrounded"]) == (0, relaxed["inputs"])


def test_an_edited_header_is_read_again(ulpscope):
    for body, wrong in (("x", False), ("x + 1", True)):
        ulpscope.write("own.h", f"float own(float x) {{ return {body}; }}\n")
        code = ("--include", "own.h", "--expr", "own(x)")
        assert (ulpscope.result("fabs", *FEW, "--range", "1:2", *code, backend="opencl")["misrounded"] > 0) == wrong


def test_what_cannot_run_says_why(ulpscope):
    broken = ulpscope.result("exp", *FEW, "--expr", "no_such_name", backend="opencl", expect=3)
    assert broken["status"] == "error" and "no_such_name" in broken["reason"]
    assert "no device 99" in ulpscope.result("exp", *FEW, backend="opencl:99", expect=3)["reason"]


def test_a_hang_costs_one_result(ulpscope, pocl):
    ulpscope.write("hang.h", "float hang(float x) { for (volatile int on = 1; on;); return x; }\n")
    code = ("--include", "hang.h", "--expr", "hang(x)", "--timeout", "1s")
    assert " 1 s" in ulpscope.result("fabs", *FEW, *code, backend="opencl", expect=3)["reason"]


def test_with_no_driver_the_listing_says_so(ulpscope, tmp_path):
    listing = ulpscope("list", "backends", env={"OCL_ICD_VENDORS": str(tmp_path)}).stdout
    assert "opencl  unavailable: no device" in listing


def test_two_devices_are_compared(ulpscope, pocl):
    report = ulpscope.report("exp", *FEW, backend="opencl:0,opencl:1", env={"POCL_DEVICES": "pthread pthread"})
    [difference] = report["differences"]
    assert (difference["first"], difference["second"]) == ("opencl:0 default exp", "opencl:1 default exp")
    assert (difference["count"], difference["inputs"]) == (0, report["results"][0]["inputs"])


# On OpenCL it is wrong above 1.5, and on the host it makes a NaN of another sign.
TWO_FACED = """
#ifdef __OPENCL_VERSION__
float own(float x) { return x < 0 ? NAN : x > 1.5f ? 0 : x; }
#else
float own(float x) { return x < 0 ? -NAN : x; }
#endif
"""
OWN = ("fabs", "--type", "f32", "--include", "own.h", "--expr", "own(x)")


def as_float(number):
    return struct.unpack("f", struct.pack("f", number))[0]


@pytest.mark.parametrize("seed", range(2))
def test_differences_are_counted_exactly(ulpscope, seed):
    ulpscope.write("own.h", TWO_FACED)
    generator = random.Random(seed)
    low, high = as_float(generator.uniform(1.4, 1.5)), as_float(generator.uniform(1.5, 1.6))
    report = ulpscope.report(*OWN, "--range", f"{low.hex()}:{high.hex()}", "--exhaustive", backend="host,opencl")
    [difference] = report["differences"]
    assert (difference["inputs"], difference["count"]) == ((high - low) * 2**23 + 1, (high - 1.5) * 2**23)
    assert [float.fromhex(it["args"][0]) for it in difference["examples"]] == [1.5 + n * 2**-23 for n in (1, 2, 3)]
    assert {float.fromhex(it["second"]) for it in difference["examples"]} == {0}


def test_all_nans_are_one_value(ulpscope):
    ulpscope.write("own.h", TWO_FACED)
    report = ulpscope.report(*OWN, "--range", "-2:-1", "--samples", "1000", backend="host,opencl")
    assert report["differences"][0]["count"] == 0


def test_shards_and_threads_change_no_difference(ulpscope):
    words = ("exp", "--type", "f32", "--samples", "1e5", "--mode", "default,ftz")
    whole = ulpscope.report(*words, backend="host,opencl")
    assert len(whole["differences"]) == 6 and any(it["count"] for it in whole["differences"])
    for i in range(3):
        ulpscope("run", *words, "--backend", "host,opencl", "--threads", i + 1, "--shard", f"{i}/3", "--json", f"{i}")
    merged = json.loads(ulpscope("merge", 0, 1, 2, "--json", "-").stdout)
    assert merged["differences"] == whole["differences"]
    assert list(map(figures, merged["results"])) == list(map(figures, whole["results"]))


def test_a_crash_leaves_the_other_results_compared(ulpscope):
    crashing = "#ifdef __FAST_MATH__\n#ifndef __OPENCL_VERSION__\n#define x (__builtin_trap(), x)\n#endif\n#endif\n"
    ulpscope.write("own.h", "float own(float x) {\n" + crashing + "return x;\n#undef x\n}\n")
    words = (*OWN, "--samples", "1000", "--mode", "default,fast-math")
    report = ulpscope.report(*words, backend="host,opencl", expect=3)
    assert [result["status"] for result in report["results"]] == ["measured", "error", "measured", "measured"]
    assert len(report["differences"]) == 3


def test_one_backend_is_compared_with_nothing(ulpscope):
    assert not ulpscope.report("exp", *FEW, "--mode", "default,ftz", backend="opencl").get("differences")
