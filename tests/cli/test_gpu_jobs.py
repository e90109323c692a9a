import json
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT, figures
from running import as_rank, finish, start


def test_ranks_on_gpus_give_the_figures_of_one_run(ulpscope, cuda):
    words = "exp --type f32 --exhaustive".split()
    ranks = [start(ulpscope, "run", *words, "--backend", cuda, "--json", "-", env=as_rank(i, 3)) for i in range(3)]
    report, *_ = [finish(rank, 0)[0] for rank in ranks]
    assert figures(json.loads(report)["results"][0]) == figures(ulpscope.result(*words, backend=cuda))


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_cuda_gate_takes_the_flags_of_its_target(ulpscope, cuda):
    ulpscope.write("f.cuh", "__device__ inline float f(float x) { return ROOT_OF(x); }\n")
    ulpscope.write("CMakeLists.txt", f"""
        cmake_minimum_required(VERSION 3.22)
        project(user CXX CUDA)
        add_executable(ulpscope::ulpscope IMPORTED)
        set_target_properties(ulpscope::ulpscope PROPERTIES IMPORTED_LOCATION "{PROGRAM}")
        include("{ROOT}/cmake/package/UlpscopeGate.cmake")
        enable_testing()
        foreach(target exact fast)
          add_library(${{target}} INTERFACE)
          target_compile_definitions(${{target}} INTERFACE ROOT_OF=sqrtf)
          ulpscope_add_gate(NAME ${{target}} TARGET ${{target}} LANGUAGE CUDA
                            ARGS sqrt --type f32 --include f.cuh --expr "f(x)" --max-ulp 0.5)
        endforeach()
        target_compile_options(fast INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math>)
    """)
    subprocess.run(["cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release"], cwd=ulpscope.folder, check=True)
    for name, verdict in [("exact", "PASSED: "), ("fast", "FAILED: ")]:
        done = subprocess.run(["ctest", "-V", "-R", name], cwd=ulpscope.folder / "build", capture_output=True)
        assert verdict in done.stdout.decode()
