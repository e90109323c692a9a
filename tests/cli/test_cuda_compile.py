"""The judge compiles with NVRTC, which needs no GPU."""

import os

import pytest

FOR_SM_90 = ("compile", "--backend", "cuda", "--arch", "sm_90")


@pytest.fixture(autouse=True)
def nvrtc(backends):
    if "no compiler" in backends["cuda"]["detail"]:
        pytest.skip(f"needs NVRTC ({backends['cuda']['detail']})")


@pytest.mark.parametrize(("functions", "type_name"), [("exp sin tgamma j0 hypot", "f32"), ("pow atan2 fma", "f64")])
def test_a_judge_of_each_recipe_compiles(ulpscope, functions, type_name):
    done = ulpscope(*FOR_SM_90, *functions.split(), "--type", type_name)
    assert f"{len(functions.split())} compiled, 0 unsupported, 0 failed" in done.stdout


@pytest.mark.skipif("ULPSCOPE_SLOW_TESTS" not in os.environ, reason="takes minutes; set ULPSCOPE_SLOW_TESTS=1")
def test_every_judge_compiles(ulpscope):
    assert " 0 failed" in ulpscope(*FOR_SM_90, "--type", "all").stdout


def test_an_unknown_architecture_is_refused(ulpscope):
    assert "does not know 'sm_1'" in ulpscope("compile", "exp", "--backend", "cuda", "--arch", "sm_1", expect=2).stderr
