import json
import shlex
import shutil

import pytest
from conftest import ROOT

SMALL = ["--type", "f32", "--samples", "1000"]


@pytest.fixture(params=["g++", "clang++"])
def compiler(request):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    return ["--compiler", request.param]


def test_an_edit_to_a_nested_header_is_picked_up(ulpscope, compiler):
    (ulpscope.folder / "my folder").mkdir()
    ulpscope.write("outer.hpp", '#include "my folder/inner.hpp"\ninline float f(float x) { return SIGN * x; }\n')
    for sign, expect in [("-1", 0), ("+1", 1)]:
        ulpscope.write("my folder/inner.hpp", f"#define SIGN {sign}\n")
        code = ["--include", "outer.hpp", "--expr", "f(x)"]
        ulpscope.result("neg", *SMALL, *compiler, *code, "--max-ulp", "0", expect=expect)


def test_a_compile_error_is_the_compilers_own(ulpscope, compiler):
    ulpscope.write("bad.hpp", "template <class T> T f(T x) {\n  return x.size();\n}\n")
    words = ["neg", *SMALL, *compiler, "--include", "bad.hpp", "--expr"]
    reason = ulpscope.result(*words, "f(x) + g(x)", expect=3)["reason"]
    assert "<expression>:1:8: error" in reason
    assert "ulpscope" not in reason.replace(str(ulpscope.folder), "")
    reason = ulpscope.result(*words, "f(x)", expect=3)["reason"]
    assert "bad.hpp:2:" in reason
    assert "return x.size();" in reason
    assert "ulpscope" not in reason.replace(str(ulpscope.folder), "")


def test_an_unruly_subject_costs_only_its_own_result(ulpscope):
    deeds = {
        "crash": ("*(volatile int*)nullptr = 0", "Segmentation fault) at the input 0x1.8p+1"),
        "overflow": ("recurse(1)", "Segmentation fault) at the input 0x1.8p+1"),
        "throw": ("throw 1", "Aborted) at the input 0x1.8p+1"),
        "exit": ("exit(0)", "exited with status 0 at the input 0x1.8p+1"),
        "hang": ("pause()", "did not return within 1 s (see --timeout) at the input 0x1.8p+1"),
        "round": ("fesetround(FE_UPWARD)", "changed the rounding mode"),
        "print": ('printf("%*s", 1000000, "noise")', None),
        "fine": ("0", None),
    }
    ulpscope.write("deeds.hpp", "int recurse(volatile int n) { return n ? recurse(n) / n - n : 0; }\n")
    suite = 'function = "sqrt"\ntype = "f32"\nsamples = 1000\nmax-ulp = 0.5\n'
    suite += 'include = ["deeds.hpp", "fenv.h", "stdio.h", "stdlib.h", "unistd.h"]\n'
    for label, (deed, _) in deeds.items():
        suite += f"[[run]]\nlabel = '{label}'\nexpr = 'x == 3 ? (void)({deed}) : (void)0, sqrtf(x)'\n"
        suite += 'timeout = "1s"\n' if label == "hang" else ""
    results = ulpscope.results("--config", ulpscope.write("suite.toml", suite), expect=3)
    assert [result["subject"] for result in results] == list(deeds)
    for result, (_, reason) in zip(results, deeds.values(), strict=True):
        assert reason in result["reason"] if reason else (result["status"], result["misrounded"]) == ("measured", 0)


@pytest.mark.parametrize(("condition", "position"), [("i == 5", 5), ("i == n - 1", 78)])
def test_a_batch_fault_names_its_position_and_replays(ulpscope, condition, position):
    loop = f"for (unsigned long i = 0; i < n; ++i) out[i] = {condition} && x[i] == 3 ? 0 : -x[i]"
    done = ulpscope("run", "neg", *SMALL, "--batch", loop, "--max-ulp", "0", "--json", "r.json", expect=1)
    [result] = json.loads((ulpscope.folder / "r.json").read_text())["results"]
    assert (result["worst"][0]["args"], result["worst"][0]["position"]) == (["0x1.8p+1"], position)
    replay = next(line for line in done.stdout.splitlines() if "ulpscope eval" in line)
    assert "result   0x0p+0" in ulpscope(*shlex.split(replay)[1:]).stdout


def test_a_batch_that_skips_its_tail_fails(ulpscope):
    loop = "for (unsigned long i = 0; i < n / 8 * 8; ++i) out[i] = -x[i]"
    assert ulpscope.result("neg", *SMALL, "--batch", loop, "--max-ulp", "0", expect=1)["worst"][0]["position"] >= 72


def test_the_example_suite_passes(ulpscope):
    shutil.copy(ROOT / "examples/ci/ulpscope.toml", ulpscope.folder)
    ulpscope("run", "--config", "ulpscope.toml")
    results = json.loads((ulpscope.folder / "ulpscope.json").read_text())["results"]
    assert results[-1]["subject"] == "exp10_by_exp"
    assert results[-1]["max_ulp"] > 2
    assert all((ulpscope.folder / f"ulpscope.{form}").stat().st_size for form in ("html", "xml", "md"))
