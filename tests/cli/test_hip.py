"""The HIP backend without an AMD GPU: AMD's real compiler, and the stand-in runtime of tests/hip."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import PROGRAM, figures

STAND_IN = PROGRAM.parent / "stand-in-rocm"
EXP = ("exp", "--type", "f32", "--samples", "1e5")
ISNAN = ("isnan", "--type", "f32", "--expr", "x != x", "--no-screen")
FOR_GFX90A = ("compile", "--backend", "hip", "--arch", "gfx90a")
SHORT_OF_MEMORY = {"STAND_IN_MEMORY": str(16 << 20)}


def measurements(result):
    return figures(result) | dict.fromkeys(("backend", "environment", "eval_options"))


@pytest.fixture
def stand_in(ulpscope):
    if not (STAND_IN / "lib/libamdhip64.so").exists():
        pytest.skip("the stand-in runtime was not built: it needs AMD's headers")

    def run(*words, expect=0, backend="hip", **settings):
        env = {"ROCM_PATH": str(STAND_IN), "STAND_IN_LOG": str(ulpscope.folder / "log"), **settings}
        return ulpscope.report(*words, backend=backend, env=env, expect=expect)

    return run


def judged_batches(ulpscope):
    return [tuple(line.split()) for line in (ulpscope.folder / "log").read_text().splitlines()]


# With fewer samples no span would fill a round of the quick kernel.
@pytest.mark.parametrize(
    "words",
    [
        ("exp", "--type", "f32", "--samples", "1e6"),
        ("exp", "--type", "f32", "--samples", "1e6", "--expr", "x + 3"),
        ("sincos", "--type", "f32", "--samples", "1e6"),
        ("pow", "--type", "f64", "--samples", "2e6"),
        # Dense samples are judged by chords: of a table, to subnormal results, and of a period, through a zero.
        ("exp", "--type", "f64", "--samples", "2e7", "--range", "-708.5:-708.3"),
        ("cos", "--type", "f64", "--samples", "1e7", "--range", "1.5:1.6", "--expr", "cos(x) * (1 + 0x1p-52)"),
    ],
)
def test_the_stand_in_gives_the_hosts_figures(stand_in, words):
    report = stand_in(*words, backend="host,hip")
    host, device = report["results"]
    assert device["environment"]["device"] == "Stand-in (gfx90a:sramecc+:xnack-)"
    assert device["misrounded"] > 0 and measurements(device) == measurements(host)
    assert [(it["count"], it["inputs"]) for it in report["differences"]] == [(0, host["inputs"])]


def test_a_timed_search_hunts_while_it_samples(ulpscope, stand_in):
    words = ("expm1", "--type", "f64", "--range", "0.3:0.4", "--threads", "3", "--search")
    first_hunted_index = 2**61
    # A slow machine needs longer to get past the survey.
    for seconds in (3, 12, 48):
        [timed] = stand_in(*words, f"{seconds}s")["results"]
        if timed["worst"][0]["index"] >= first_hunted_index:
            break
    assert timed["worst"][0]["index"] >= first_hunted_index and 0.8 < timed["max_ulp"] < 1
    assert (timed["growth"][-1]["inputs"], timed["growth"][-1]["max_ulp"]) == (timed["inputs"], timed["max_ulp"])


def test_two_modes_on_one_device_are_told_apart(stand_in):
    words = (*ISNAN, "--samples", "2000", "--mode", "default,fast-math")
    report = stand_in(*words, backend="hip:0,hip:1", STAND_IN_DEVICES="2")
    nans = report["results"][1]["misrounded"]
    assert nans > 0 and [it["count"] for it in report["differences"]] == [nans, 0, nans, nans, 0, nans]


def test_a_device_lost_while_comparing_costs_no_result(stand_in):
    words = (*ISNAN, "--range", "1:1", "--mode", "default,fast-math")
    report = stand_in(*words, backend="host,hip", STAND_IN_LOST_AFTER="2", expect=3)
    assert {result["status"] for result in report["results"]} == {"measured"}
    assert report["partial"] and not report.get("differences")


def test_two_devices_share_a_run(ulpscope, stand_in):
    [alone] = stand_in(*EXP, STAND_IN_DEVICES="2")["results"]
    assert {device for device, _ in judged_batches(ulpscope)} == {"0"}
    [shared] = stand_in(*EXP, "--threads", "2", STAND_IN_DEVICES="2", ULPSCOPE_SHARE_FROM="1")["results"]
    assert {device for device, _ in judged_batches(ulpscope)} == {"0", "1"}
    assert figures(shared) == figures(alone)


def test_a_device_short_of_memory_overflows_its_queue_and_loses_nothing(ulpscope, stand_in):
    [short] = stand_in(*EXP, **SHORT_OF_MEMORY)["results"]
    assert ("0", "overflowed") in judged_batches(ulpscope)
    assert figures(short) == figures(stand_in(*EXP)["results"][0])


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"STAND_IN_MEMORY": "1000"}, "HIP could not allocate memory: out of memory"),
        ({"STAND_IN_FAULT": "launch"}, "HIP could not launch a kernel: unspecified launch failure"),
        ({"STAND_IN_FAULT": "skip-subject"}, "the subject's kernel did not run"),
        ({"STAND_IN_FAULT": "skip-judge"}, "the judge's kernel did not run"),
        ({"STAND_IN_LOST_AFTER": "4"}, "no ROCm-capable device is detected"),
        ({"STAND_IN_FAULT": "wrong-judge"}, "the judge failed its self-test"),
    ],
)
def test_a_failing_device_gives_no_figure(stand_in, settings, reason):
    [result] = stand_in(*EXP, expect=3, **settings)["results"]
    assert result["status"] == "error" and reason in result["reason"] and "max_ulp" not in result


@pytest.fixture
def hiprtc(backends):
    if "hipRTC" not in backends["hip"]["detail"]:
        pytest.skip(f"needs AMD's hipRTC ({backends['hip']['detail']})")


def test_the_listing_says_what_was_found(hiprtc, backends):
    assert re.search(r"hipRTC of HIP \d+\.\d+", backends["hip"]["detail"])
    assert backends["hip"]["available"] or "no device" in backends["hip"]["detail"]


@pytest.mark.skipif("ULPSCOPE_SANITIZED" in os.environ, reason="hipRTC corrupts the heap before it crashes")
@pytest.mark.parametrize("architecture", ["gfx9999", "sm_90"])
def test_an_unknown_architecture_is_refused(ulpscope, hiprtc, architecture):
    done = ulpscope("compile", "exp", "--backend", "hip", "--arch", architecture, expect=2)
    assert f"does not know '{architecture}'" in done.stderr


def kernels_in(cache, scratch):
    """The bytes of arguments of each kernel of the cached code objects, which must all be for gfx90a."""
    kernels = []
    for entry in cache.rglob("*"):
        _, magic, rest = entry.read_bytes().partition(b"\x7fELF") if entry.is_file() else (b"", b"", b"")
        if magic:
            scratch.write_bytes(magic + rest)
            notes = subprocess.check_output(["llvm-readelf", "--notes", "--dyn-syms", scratch], text=True)
            assert ("ulpscope_judge" in notes) == (" ulpscope_kernels\n" in notes)
            assert "amdgcn-amd-amdhsa--gfx90a" in notes
            for kernel in notes.split("- .agpr_count:")[1:]:
                assert ".max_flat_workgroup_size: 256" in kernel or "ulpscope_nothing" in kernel
                kernels.append((re.search(r"\.symbol: +(\w+)\.kd", kernel)[1], kernel.count("global_buffer")))
    return kernels


def test_code_objects_hold_their_kernels(ulpscope, hiprtc, tmp_path):
    if not shutil.which("llvm-readelf"):
        pytest.skip("needs llvm-readelf")
    cache = {"ULPSCOPE_CACHE": str(tmp_path / "cache")}
    listing = ulpscope(*FOR_GFX90A, "--type", "f32", "--no-screen", env=cache).stdout
    assert "1 compiled" in ulpscope(*FOR_GFX90A, "exp", "--type", "f32", env=cache).stdout
    for subject in ("erfcinv f32 hip (erfcinvf)", "exp f32 hip (__expf)", "to_f16 f32 hip (__float2half_rn)"):
        assert f"{subject}: compiled" in listing
    kernels = kernels_in(tmp_path / "cache", tmp_path / "code")
    assert [pointers for name, pointers in kernels if name == "ulpscope_judge"] == [1, 1]
    subjects = [pointers for name, pointers in kernels if re.fullmatch("ulpscope_[0-9a-f]{16}", name)]
    assert set(subjects) == {5} and len(subjects) > 120


def test_a_header_goes_to_hipcc(ulpscope, hiprtc):
    if not shutil.which("hipcc"):
        pytest.skip("needs hipcc")
    ulpscope.write("own.h", "#include <cfloat>\n__device__ float own(float x) { return x * FLT_MIN; }\n")
    words = (*FOR_GFX90A, "exp", "--type", "f32", "--no-screen", "--include", "own.h")
    assert "1 compiled" in ulpscope(*words, "--expr", "own(x)").stdout
