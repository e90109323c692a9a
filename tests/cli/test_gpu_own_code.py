SMALL = ["--type", "f32", "--samples", "1e6"]


def test_a_header_is_compiled_by_nvcc_and_watched(ulpscope, cuda):
    for body, expect in [("-x", 0), ("x == 3 ? 0 : -x", 1)]:
        header = ulpscope.write("mine.cuh", f"__device__ inline float f(float x) {{ return {body}; }}\n")
        options = ["--include", header, "--expr", "f(x)", "--max-ulp", "0"]
        result = ulpscope.result("neg", *SMALL, *options, backend=cuda, expect=expect)
    assert result["worst"][0]["args"] == ["0x1.8p+1"]


def test_a_kernel_that_traps_costs_only_its_own_result(ulpscope, cuda):
    suite = 'function = "neg"\ntype = "f32"\nsamples = 1000\n[[run]]\nexpr = "__trap(), x"\n[[run]]\nexpr = "-x"\n'
    trapped, fine = ulpscope.results("--config", ulpscope.write("suite.toml", suite), backend=cuda, expect=3)
    assert trapped["status"] == "error"
    assert (fine["status"], fine["max_ulp"]) == ("measured", 0)
