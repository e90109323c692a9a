"""Each way of getting ulpscope, used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

BUILD = PROGRAM.parent
pytestmark = pytest.mark.skipif(
    not (BUILD / "ulpscope.1").exists() or "ULPSCOPE_SANITIZED" in os.environ, reason="needs a whole, ordinary build"
)


def call(*words, cwd, expect=0, **env):
    done = subprocess.run(list(map(str, words)), cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason="needs " + " and ".join(programs))


def check_main_job(program, folder):
    words = "run exp --backend host --type f32 --range 1:1.01 --json - --html page.html --max-ulp 1".split()
    [result] = json.loads(call(program, *words, cwd=folder, ULPSCOPE_CACHE=str(folder / "cache")))["results"]
    assert result["inputs"] == 83887 and 0.49 < result["max_ulp"] < 1
    assert str(ROOT).encode() + b"/" not in program.read_bytes(), "the program must not lean on the source tree"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", folder / "first", cwd=folder)
    return (folder / "first").rename(folder / "moved here")


def test_cmake_install(prefix, tmp_path):
    check_main_job(prefix / "bin/ulpscope", tmp_path)
    assert os.access(prefix / "share/doc/ulpscope/examples/slurm/submit.sh", os.X_OK)


def test_tarball(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", tmp_path, cwd=tmp_path)
    call("tar", "xf", *tmp_path.glob("*.tar.gz"), "--strip-components=1", cwd=tmp_path)
    check_main_job(tmp_path / "bin/ulpscope", tmp_path)


@needs("dpkg-shlibdeps", "file")
def test_deb(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "DEB", "-B", tmp_path, cwd=tmp_path)
    [package] = tmp_path.glob("*.deb")
    depends = call("dpkg-deb", "--field", package, "Depends", cwd=tmp_path)
    assert "libmpfr6" in depends and "g++ | clang," in depends
    call("dpkg-deb", "--extract", package, ".", cwd=tmp_path)
    assert (tmp_path / "usr/share/zsh/vendor-completions/_ulpscope").exists()
    check_main_job(tmp_path / "usr/bin/ulpscope", tmp_path)


@needs("man")
def test_the_man_page_has_every_option(prefix, ulpscope):
    page = call("man", "-l", prefix / "share/man/man1/ulpscope.1", cwd=prefix, MANWIDTH="200", LC_ALL="C")
    for command in ("run", "eval", "merge", "list"):
        section = page.split(f"ULPSCOPE {command.upper()}\n")[1].split("\nULPSCOPE ")[0]
        options = set(re.findall(r"(?m)^ +(--[a-z-]+)", ulpscope(command, "--help").stdout))
        assert options and options <= set(section.split())


COMPLETIONS = [
    ("me", ["merge"]),
    ("run erfci", ["erfcinv"]),
    ("run --exh", ["--exhaustive"]),
    ("run --type f32,bf", ["f32,bf16", "f32,bf16x2"]),
    ("run --rounding ", ["nearest", "up", "down", "zero"]),
    ("list ty", ["types"]),
    ("run --json ", []),
]


@pytest.mark.parametrize("line, expected", COMPLETIONS)
def test_bash_completion(prefix, line, expected):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ulpscope; echo "${COMPREPLY[@]}"'
    rules = prefix / "share/bash-completion/completions/ulpscope"
    assert call("bash", "-c", script, rules, PROGRAM, *line.split(" "), cwd=prefix).split() == expected


@needs("zsh")
def test_zsh_completion(prefix):
    script = 'fpath=($0); autoload _ulpscope; compadd() { print -- ${(P)2} }; words=("$@"); CURRENT=$#; _ulpscope'
    folder = prefix / "share/zsh/site-functions"
    assert call("zsh", "-fc", script, folder, PROGRAM, "run", "--exh", cwd=prefix).split() == ["--exhaustive"]


def test_a_gate_takes_includes_definitions_and_flags_from_its_target(prefix, tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers/f.hpp").write_text("""
        static_assert(__cplusplus >= 202002 && sizeof(TEXT) == sizeof("it's $HOME") && FROM_FOLDER);
        inline bool f(float x) { return __builtin_isnan(x); }
    """)
    (tmp_path / "main.cpp").write_text("int main() {}\n")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(user C CXX)
        find_package(ulpscope 0.1 REQUIRED)
        enable_testing()
        add_compile_definitions(FROM_FOLDER)
        add_library(headers INTERFACE)
        target_include_directories(headers INTERFACE "$<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/my headers>")
        target_compile_definitions(headers INTERFACE [[TEXT="it's $HOME"]])
        target_compile_features(headers INTERFACE cxx_std_20)
        add_executable(fast main.cpp)
        foreach(target headers fast)
          ulpscope_add_gate(NAME ${target} TARGET ${target}
                            ARGS isnan --type f32 --include f.hpp --expr "f(x)" --samples 100 --max-ulp 0)
        endforeach()
        target_link_libraries(fast PRIVATE headers)
        target_compile_options(fast PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffinite-math-only> -Werror -Wpadded)
    """)
    call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release", cwd=tmp_path)
    assert "PASSED" in call("ctest", "-V", "-R", "headers", cwd=tmp_path / "build")
    assert "wrong_value" in call("ctest", "-V", "-R", "fast", cwd=tmp_path / "build", expect=8)


def check_example(folder, *options, **env):
    call("cmake", "-S", ROOT / "examples/cmake", "-B", folder, "-G", "Ninja", *options, cwd=folder)
    call("cmake", "--build", folder, cwd=folder, **env)
    assert "PASSED" in call("ctest", "-V", cwd=folder)
    assert (folder / "logistic.xml").exists()


def test_the_example_finds_the_package(prefix, tmp_path):
    check_example(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


@needs("git", "ccache")
def test_the_example_fetches_the_sources(tmp_path, monkeypatch):
    monkeypatch.delenv("CPLUS_INCLUDE_PATH", raising=False)  # ccache would take it for another build
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "build", "build-*", "node_modules", "tests"))
    for line in ("init -b main", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
        call("git", *line.split(), cwd=origin)
    # The first declaration wins. With its build folder inside its sources, as ours is, ccache has every object.
    fetched = tmp_path / "fetched"
    (tmp_path / "layout.cmake").write_text(f"""
        include(FetchContent)
        FetchContent_Declare(ulpscope GIT_REPOSITORY file://{origin} GIT_TAG main
                             SOURCE_DIR {fetched} BINARY_DIR {fetched})
    """)
    settings = (BUILD / "CMakeCache.txt").read_text()
    same = re.findall(r"(?m)^(?:ULPSCOPE_WERROR|CMAKE_CXX_COMPILER_LAUNCHER):.*", settings)
    (tmp_path / "user").mkdir()
    check_example(
        tmp_path / "user",
        f"-DCMAKE_PROJECT_activations_INCLUDE={tmp_path}/layout.cmake",
        "-DCMAKE_DISABLE_FIND_PACKAGE_ulpscope=ON",
        "-DULPSCOPE_CMAKE_ARGS=" + ";".join("-D" + setting for setting in same),
        CCACHE_BASEDIR=str(fetched),
    )
    shutil.rmtree(origin)
    program = (fetched / "build/ulpscope").rename(tmp_path / "ulpscope")
    shutil.rmtree(fetched)
    check_main_job(program, tmp_path)
