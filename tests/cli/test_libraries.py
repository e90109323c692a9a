"""The adapters, on Debian's copies of the libraries. ALPAKA_INCLUDE names alpaka 3's include folder."""

import functools
import os
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

SMALL = ["--samples", "1000"]


@functools.cache
def has_header(name):
    source = f"#if !__has_include(<{name}>)\n#error\n#endif\n"
    return subprocess.run(["c++", "-E", "-xc++", "-"], input=source, text=True, capture_output=True).returncode == 0


def need(header=None, avx2=False):
    if header and not has_header(header):
        pytest.skip(f"needs {header}")
    if avx2 and " avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs AVX2")


def test_eigens_packets_mishandle_the_ends_of_the_range(ulpscope):
    need("eigen3/Eigen/Core", avx2=True)
    options = ["--type", "f32", "--library", "eigen", "--flags", "-mavx2 -mfma", "--subject", "all"]
    results = {r["subject"] + r["function"]: r for r in ulpscope.results("sqrt", "exp", "log", *SMALL, *options)}
    assert all(results["scalar" + name]["max_ulp"] < 1 for name in ("sqrt", "exp", "log"))
    if not results["scalarexp"]["environment"]["library"].startswith("Eigen 3.4.0"):
        pytest.skip("the faults are those of Eigen 3.4.0")
    assert results["Array::sqrtsqrt"]["mismatches"]["spurious_nan"]["examples"][0]["args"] == ["inf"]
    tiny = results["Array::expexp"]["worst"][0]
    assert (float.fromhex(tiny["got"]), tiny["rounded"]) == (pytest.approx(3e-39, rel=0.03, abs=0), "0x0p+0")
    worst = results["Array::loglog"]["worst"][0]
    assert (worst["args"], round(float.fromhex(worst["got"]), 1)) == (["0x1p-149"], -87.3)


def test_kokkos_isnan_fails_under_fast_math(ulpscope):
    need("trilinos/Kokkos_Macros.hpp")
    options = ["--type", "f32", "--library", "kokkos", "--mode", "default,fast-math", "--max-ulp", "0"]
    plain, fast = ulpscope.results("isnan", *SMALL, *options, expect=1)
    assert plain["misrounded"] == 0
    assert fast["mismatches"]["wrong_value"]["examples"][0]["got"] is False


def test_kokkos_promotes_integers(ulpscope):
    need("trilinos/Kokkos_Macros.hpp")
    assert ulpscope.result("sqrt", *SMALL, "--type", "i32", "--library", "kokkos", "--max-ulp", "0.5")["max_ulp"] > 0.49


def test_atens_pow(ulpscope):
    need("ATen/native/cuda/Pow.cuh")
    half, brain, integer = ulpscope.results("pow", *SMALL, "--type", "f16,bf16,i32", "--library", "aten")
    assert 0.49 < half["max_ulp"] < 0.51
    assert 0.49 < brain["max_ulp"] < 0.51
    assert (integer["status"], integer["misrounded"]) == ("measured", 0)


def test_alpakas_complex_division_overflows(ulpscope):
    if "ALPAKA_INCLUDE" not in os.environ:
        pytest.skip("needs ALPAKA_INCLUDE")
    options = ["--type", "c64", "--library", "alpaka", "--flags", "-I $ALPAKA_INCLUDE"]
    assert "spurious_nan" in ulpscope("eval", "div", "1e20,0", "1e20,0", "--backend", "host", *options).stdout


def test_the_users_copy_comes_before_the_systems(ulpscope):
    (ulpscope.folder / "mine").mkdir()
    ulpscope.write("mine/Kokkos_Macros.hpp", "#define KOKKOS_VERSION 99999\n")
    ulpscope.write("mine/Kokkos_MathematicalFunctions.hpp", "namespace Kokkos { float fabs(float x) { return x; } }\n")
    options = [*SMALL, "--type", "f32", "--library", "kokkos", "--flags"]
    wrong, absent = ulpscope.results("fabs", "exp", *options, "-isystem mine")
    assert wrong["environment"]["library"].startswith("Kokkos 99999")
    assert wrong["misrounded"] > 0
    assert absent["status"] == "unsupported"
    assert "no folder 'mien'" in ulpscope("run", "fabs", *options, "-Imien", expect=2).stderr


def test_an_adapter_of_the_users_own(ulpscope):
    ulpscope.write("mine.hpp", "namespace mine { template <class T> T neg(T x) { return -x; } }\n")
    adapter = 'include = "mine.hpp"\n[flags]\nhost = "-I."\n[[subject]]\nfunctions = "neg"\ntypes = "f32 f64"\n'
    name = ulpscope.write("mine.toml", adapter + 'expr = "mine::{name}({args})"\n')
    results = ulpscope.results("neg", *SMALL, "--library", name, "--max-ulp", "0")
    assert [result["subject"] for result in results] == ["mine::neg"] * 2
    table = f"prelude = '''const float table[] = {{{'0.5, ' * 2000}}};'''\n"
    ulpscope.write(name, adapter + table + 'expr = "-x + 0 * table[1]"\n')
    assert len(ulpscope.results("neg", *SMALL, "--library", name)) == 2
    ulpscope.write(name, adapter + 'exp = "x"\n')
    assert "mine.toml:7: unknown key 'exp'" in ulpscope("run", "neg", "--library", name, expect=2).stderr


def test_sleef_and_libmvec_keep_their_stated_bounds(ulpscope):
    need("sleef.h", avx2=True)
    results = ulpscope.results("--config", ROOT / "examples/subjects/vector_math.toml")
    assert [result["subject"] for result in results] == ["sleef", "sleef", "libmvec", "libmvec"]
    assert all(result["max_ulp"] > 0.5 and "position" in result["worst"][0] for result in results)
