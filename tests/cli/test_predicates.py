"""The consistency suite."""

import json

QUICK = ("predicates", "--samples", 500)
LIBRARY = """
[[subject]]
functions = "isnan"
types = "f32"
expr = "x != x && !std::signbit(x)"

[[subject]]
functions = "isinf"
types = "f32"
expr = "no_such_function(x)"

[[subject]]
functions = "ne"
types = "f32"
batch = "for (unsigned long i = 0; i < n; ++i) out[i] = x[i] != y[i]"
"""


def violated(result):
    return {rule["rule"]: rule for rule in result["consistency"] if rule["violations"]}


def test_every_rule_holds_by_default(ulpscope):
    for result in ulpscope.results(*QUICK, "--type", "f32,f80,bf16x2,e4m3fnuz", "--max-ulp", 0):
        assert len(result["consistency"]) == 34
        assert violated(result) == {}


def test_fast_math_breaks_isnan_and_the_example_replays(ulpscope):
    result = ulpscope.result(*QUICK, "--type", "f32", "--mode", "fast-math")
    rule = violated(result)["isnan agrees with the bit pattern"]
    assert rule["by_class"] == {"nan": rule["violations"], "infinite": 0, "zero": 0, "subnormal": 0, "normal": 0}
    replay = ulpscope("eval", "predicates", *rule["examples"][0]["replay"], *result["eval_options"])
    assert "violated isnan agrees with the bit pattern" in replay.stdout


def test_any_limit_fails_a_violation_until_it_is_allowed(ulpscope):
    limits = ulpscope.write("limits.toml", '[[limit]]\nfunction = "neg"\nulp = 0\nallow = "flushed"\n')
    ulpscope("run", "neg", *QUICK, "--type", "f32", "--mode", "ftz", "--backend", "host", "--json", "ftz.json")
    ulpscope("check", "ftz.json", "--limits", limits, expect=1)
    ulpscope("check", "ftz.json", "--max-ulp", 1, expect=1)
    ulpscope("check", "ftz.json", "--max-ulp", 1, "--allow", "flushed")
    ulpscope.result(*QUICK, "--type", "f32", "--mode", "fast-math", "--max-ulp", 1, "--allow", "flushed", expect=1)


def test_a_library_is_checked_as_far_as_it_goes(ulpscope):
    result = ulpscope.result(*QUICK, "--type", "f32", "--library", ulpscope.write("mine.toml", LIBRARY))
    assert set(violated(result)) == {"isnan agrees with the bit pattern", "isnan(x) is x != x"}
    assert len(result["consistency"]) == 3


def test_shards_add_up(ulpscope):
    words = (*QUICK, "--type", "f32", "--mode", "ftz")
    for shard in range(2):
        ulpscope("run", *words, "--backend", "host", "--shard", f"{shard}/2", "--json", f"{shard}.json")
    [merged] = json.loads(ulpscope("merge", "0.json", "1.json", "--json", "-").stdout)["results"]
    assert merged["consistency"] == ulpscope.result(*words)["consistency"]


def test_one_expression_is_no_suite(ulpscope):
    assert "--library" in ulpscope("run", "predicates", "--backend", "host", "--expr", "x < y", expect=2).stderr
