"""A subject is built, cached and loaded so that the code measured is the code that the user's program would run."""

import shlex
import shutil
import subprocess

import pytest

SMALL = ["--type", "f32", "--samples", "1000"]
BAD_EXPF = 'extern "C" float expf(float) noexcept { return 42; }\n'


def build(ulpscope, target, source):
    (ulpscope.folder / target).parent.mkdir(exist_ok=True)
    command = ["c++", "-x", "c++", "-", "-fPIC", "-shared" if target.endswith(".so") else "-c", "-o", target]
    subprocess.run(command, input=source, text=True, cwd=ulpscope.folder, check=True)


def values(ulpscope, *words, **options):
    """What each subject gives for 2."""
    words = words if "--config" in words else ["exp", "--type", "f32", "--range", "2:2", *words]
    return [float.fromhex(result["worst"][0]["got"]) for result in ulpscope.results(*words, **options)]


def values_of_runs(ulpscope, *runs):
    suite = 'function = "exp"\ntype = "f32"\nrange = "2:2"\nexpr = "my(x)"\n'
    suite += "".join(f"[[run]]\nlabel = '{i}'\n{run}\n" for i, run in enumerate(runs))
    return values(ulpscope, "--config", ulpscope.write("suite.toml", suite))


@pytest.mark.parametrize("code", [["--include", "bad.hpp"], ["--flags", "bad.o"], ["--flags", "-L. -lbad"]])
def test_the_users_own_expf_is_measured(ulpscope, code):
    ulpscope.write("bad.hpp", BAD_EXPF)
    build(ulpscope, "bad.o", BAD_EXPF)
    build(ulpscope, "libbad.so", BAD_EXPF)
    assert values(ulpscope, "--expr", "expf(x)", *code) == [42]


def test_a_library_calls_its_own_expf_and_may_print(ulpscope):
    source = '#include <iostream>\nfloat my(float x) { std::cout << x; std::cerr << x; return expf(x) + 1; }\n'
    build(ulpscope, "libmy.so", BAD_EXPF + source)
    header = ulpscope.write("my.hpp", "float my(float);\n")
    assert values(ulpscope, "--include", header, "--expr", "my(x)", "--flags", "-L. -lmy") == [43]


def test_two_subjects_share_no_statics(ulpscope):
    for k in (3, 5):
        body = f"static const float c[] = {{{k}, 1}}; return x * c[x > 1e30f];"
        ulpscope.write(f"{k}.hpp", f"inline float my(float x) {{ {body} }}\n")
    assert values_of_runs(ulpscope, "include = '3.hpp'", "include = '5.hpp'") == [6, 10]


def test_every_module_shares_its_statics_with_its_library(ulpscope):
    header = ulpscope.write("my.hpp", "inline float& scale() { static float s; return s; }\nvoid touch();\n")
    build(ulpscope, "libmy.so", '#include "my.hpp"\nstatic float start = scale() = 3;\nvoid touch() {}\n')
    code = ["--include", header, "--expr", "(touch(), scale() * x)", "--flags", "-L. -lmy"]
    assert values(ulpscope, *code) == [6]
    assert values(ulpscope, *code, "--type", "f64", "--mode", "default,fast-math") == [6] * 4


def test_another_libm_is_not_passed_over(ulpscope):
    build(ulpscope, "lib/libm.so.6", BAD_EXPF)
    result = ulpscope.result("exp", *SMALL, "--expr", "expf(x)", "--flags", "-Llib", expect=3)
    assert "lib/libm.so.6 cannot be loaded" in result["reason"]


def test_two_subjects_link_two_versions_of_a_library(ulpscope):
    ulpscope.write("my.hpp", "float my(float);\n")
    for k in (3, 5):
        build(ulpscope, f"{k}/libmy.so", f"float my(float x) {{ return {k} * x; }}\n")
    assert values_of_runs(ulpscope, *(f"include = 'my.hpp'\nflags = '-L{k} -lmy'" for k in (3, 5))) == [6, 10]


@pytest.mark.parametrize(
    "deed",
    [
        "echo 'c++: fatal error: Killed signal terminated program cc1plus'; exit 1",
        "grep -o 'ulpscope_[0-9a-f]*' $source; echo 'fatal error: error writing: No space left on device'; exit 1",
        "kill -9 $$",
    ],
)
def test_a_compiler_that_breaks_down_is_an_error_and_is_tried_again(ulpscope, deed):
    script = "#!/bin/sh\nfor source; do case $source in *.cpp)\n"
    script += f"if [ -e broken ] && grep -q '_code(' $source; then {deed}; fi; esac; done\nexec c++ \"$@\"\n"
    (ulpscope.folder / ulpscope.write("cxx", script)).chmod(0o755)
    words = ["neg", *SMALL, "--compiler", "./cxx", "--max-ulp", "0"]
    ulpscope.write("broken", "")
    assert ulpscope.result(*words, expect=3)["status"] == "error"
    (ulpscope.folder / "broken").unlink()
    assert ulpscope.result(*words)["status"] == "measured"


def test_an_edit_to_a_file_of_options_is_picked_up(ulpscope):
    ulpscope.write("outer.rsp", "-O1\n'@in ner.rsp'\n")
    for k in (3, 5):
        ulpscope.write("in ner.rsp", f"-DK={k}\n")
        assert values(ulpscope, "--expr", "K * x", "--flags", "@outer.rsp") == [2 * k]


def test_a_new_header_that_hides_another_is_picked_up(ulpscope):
    (ulpscope.folder / "src").mkdir()
    header = ulpscope.write("src/my.hpp", '#include "lib/k.hpp"\n')
    words = ["--include", header, "--expr", "K * x", "--flags", "-Ifirst -I second -Ithird"]
    (ulpscope.folder / "second/lib").mkdir(parents=True)
    for k, folder in enumerate(["third", "second", "first", "src"], 1):
        (ulpscope.folder / folder / "lib").mkdir(parents=True, exist_ok=True)
        ulpscope.write(f"{folder}/lib/k.hpp", f"#define K {k}\n")
        assert values(ulpscope, *words) == [2 * k]


def test_a_new_optional_header_is_picked_up(ulpscope):
    header = ulpscope.write("my.hpp", '#if __has_include("k.hpp")\n#include "k.hpp"\n#else\n#define K 1\n#endif\n')
    assert values(ulpscope, "--include", header, "--expr", "K * x") == [2]
    ulpscope.write("k.hpp", "#define K 3\n")
    assert values(ulpscope, "--include", header, "--expr", "K * x") == [6]


def test_what_the_compiler_writes_is_no_source(ulpscope):
    for i in range(2):
        code = ["--expr", "expf(x)", "--flags=-Wl,-Map=out.map"]
        ulpscope("run", "exp", *SMALL, "--backend", "host", *code, "--shard", f"{i}/2", "--json", f"{i}.json")
    assert "exp" in ulpscope("merge", "0.json", "1.json").stdout


def test_a_new_library_that_hides_another_is_picked_up(ulpscope):
    header = ulpscope.write("my.hpp", "float my(float);\n")
    for k, folder in enumerate(["second", "first"], 1):
        build(ulpscope, f"{folder}/libmy.so", f"float my(float x) {{ return {k} * x; }}\n")
        assert values(ulpscope, "--include", header, "--expr", "my(x)", "--flags", "-Lfirst -Lsecond -lmy") == [2 * k]


def test_other_new_files_cost_no_compiling(ulpscope):
    (ulpscope.folder / ulpscope.write("cxx", '#!/bin/sh\necho >>calls\nexec c++ "$@"\n')).chmod(0o755)
    words = ["--include", ulpscope.write("my.hpp", ""), "--expr", "x", "--compiler", "./cxx", "--flags", "-I."]
    values(ulpscope, *words)
    (ulpscope.folder / "calls").unlink()
    ulpscope.write("notes.txt", "")
    values(ulpscope, *words)
    assert not (ulpscope.folder / "calls").exists()


@pytest.mark.parametrize("code", ["--include k.hpp --flags '-Ia -Ib'", "--flags '-Ia -Ib --pre-include k.hpp'"])
def test_cuda_code_is_compiled_again_for_a_new_header(ulpscope, backends, code):
    if "no compiler" in backends["cuda"]["detail"] or not shutil.which("nvcc"):
        pytest.skip("needs NVRTC and nvcc")
    words = ["exp", "--type", "f32", "--backend", "cuda", "--arch", "sm_90", "--no-screen", "--expr", "K * x"]
    for folder, text, expect in [("b", "#define K 1\n", 0), ("a", "", 3)]:
        (ulpscope.folder / folder).mkdir()
        ulpscope.write(f"{folder}/k.hpp", text)
        ulpscope("compile", *words, *shlex.split(code), expect=expect)
