"""The main job on an NVIDIA GPU."""

import pytest
from conftest import figures

# CUDA 13.0 on Hopper over all floats, as measured with MPFR by other programs: max ulp, an input that attains it, and
# the misrounded count, which was taken against CUDA's doubles and so may be off by a few.
KNOWN = {
    "exp": (1.930987, "-0x1.bcc73p+3", 159912805),
    "exp2": (2.383436, "-0x1.f8a014p+6", 189192460),
    "log": (0.864162, "0x1.476956p-1", 72516688),
    "log10": (2.085178, "0x1.59d1f8p-2", 763162985),
    "sin": (1.499388, "0x1.8f5c76p+21", 426015574),
    "tan": (3.095529, "0x1.f93ac6p+124", 836917130),
    "asin": (1.357488, "0x1.8a34b2p-1", 24491042),
    "tanh": (1.814842, "0x1.405748p-1", 39501004),
    "acosh": (2.096832, "0x1.01d23p+0", 243236754),
    "sqrt": (0.5, "0x1.fffffep-125", 0),
    "erfc": (4.486723, "0x1.5bdddcp+1", 230105767),
    "tgamma": (4.337088, "-0x1.f77d32p+0", 384546402),
    "lgamma": (13473901.934272, "-0x1.3a7fcap+1", 705883205),
    "sinpi": (0.966770, "0x1.45e328p-17", 715480486),
}


def test_all_floats_match_independent_measurements(ulpscope, cuda):
    results = ulpscope.results(*KNOWN, "--type", "f32", "--exhaustive", backend=cuda)
    environment = results[0]["environment"]
    if (environment["architecture"], environment["compiler"]) != ("sm_90", "NVRTC 13.0"):
        pytest.skip("the known figures are for CUDA 13.0 on Hopper")
    for result in results:
        ulp, worst, misrounded = KNOWN[result["function"]]
        assert result["inputs"] == 2**32
        assert result["max_ulp"] == pytest.approx(ulp, abs=1e-6)
        assert result["worst"][0]["args"] == [worst]
        assert result["misrounded"] == pytest.approx(misrounded, abs=0 if result["function"] in ("exp", "sqrt") else 2)


def test_one_wrong_input_among_all_floats_is_found(ulpscope, cuda):
    planted = "x == 0x1.234566p+41f ? nextafterf(sqrtf(x), 0) : sqrtf(x)"
    result = ulpscope.result("sqrt", "--type", "f32", "--expr", planted, "--max-ulp", "0.5", backend=cuda, expect=1)
    assert (result["inputs"], result["misrounded"]) == (2**32, 1)
    assert result["worst"][0]["args"] == ["0x1.234566p+41"]


@pytest.mark.parametrize(
    "options",
    [
        ("exp", "log", "sincos", "lgamma", "j0", "pow", "atan2", "hypot", "fma", "remquo", "--samples", "2e6"),
        ("exp", "sin", "pow", "div", "--type", "f32", "--mode", "fast-math", "--samples", "2e6"),
        ("exp", "tanh", "log10", "erfc", "--range", "1.9:2.1", "--samples", "1e6"),
        ("exp", "add", "--type", "f16x2,bf16", "--samples", "2e6"),
        ("jn", "yn", "--range", "-20:20", "--range", "0:50", "--samples", "1.1e6"),
        ("exp", "--expr", "x + 3", "--samples", "1e6"),
    ],
)
def test_the_screen_changes_no_figure(ulpscope, cuda, options):
    screened = ulpscope.results(*options, backend=cuda)
    for first, second in zip(screened, ulpscope.results(*options, "--no-screen", backend=cuda), strict=True):
        assert {**figures(first), "plot": None} == {**figures(second), "plot": None}


def test_a_kernel_made_for_its_formats_changes_no_figure(ulpscope, cuda):
    # Nor does it matter where the judge runs: 16-bit sums and products are the same everywhere.
    options = ("add", "mul", "--type", "f16,f16x2", "--exhaustive", "--range", "0.25:1000")
    for device, host in zip(ulpscope.results(*options, backend=cuda), ulpscope.results(*options), strict=True):
        assert device["inputs"] > 2**26
        for key in ("inputs", "misrounded", "max_ulp", "worst", "histogram", "plot"):
            assert device[key] == host[key]


def test_the_device_judge_gives_the_host_judges_figures(ulpscope, cuda):
    # Arithmetic is the same on both, so this subject is too.
    options = ("exp", "--expr", "fma(fma(x, x / 6, x / 2), x, x) + 1", "--range", "-0.1:0.1", "--samples", "2^26")
    for device, host in zip(ulpscope.results(*options, backend=cuda), ulpscope.results(*options), strict=True):
        for key in ("inputs", "misrounded", "max_ulp", "max_steps", "worst", "histogram", "plot"):
            assert device[key] == host[key]
