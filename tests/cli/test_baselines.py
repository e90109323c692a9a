import json

import pytest
from conftest import figures

HOST = ["--type", "f32", "--backend", "host"]
SMALL = [*HOST, "--samples", "1000"]
UPDATE = ["--baseline", "b.json", "--update-baseline"]


def stored(ulpscope, name="b.json"):
    return json.loads((ulpscope.folder / name).read_text())


def test_an_update_keeps_the_results_of_other_runs(ulpscope):
    ulpscope("run", "exp", "log", *SMALL, *UPDATE)
    log = stored(ulpscope)["results"][1]
    assert "keeps 1 result" in ulpscope("run", "exp", *SMALL, "--seed", "7", *UPDATE).stderr
    kept, renewed = stored(ulpscope)["results"]
    assert figures(kept) == figures(log)
    assert (renewed["function"], renewed["input_set"]["seed"]) == ("exp", 7)


def test_a_run_over_its_limit_updates_nothing(ulpscope):
    ulpscope("run", "exp", *SMALL, "--max-ulp", "1", *UPDATE)
    before = stored(ulpscope)
    assert "gate" not in before
    assert "left as it was" in ulpscope("run", "exp", *SMALL, "--max-ulp", "0.1", *UPDATE, expect=1).stderr
    assert stored(ulpscope) == before


def test_an_update_replaces_nothing_but_a_report(ulpscope):
    name = ulpscope.write("l.toml", "[[limit]]\nulp = 1\n")
    done = ulpscope("run", "exp", *SMALL, "--limits", name, "--baseline", name, "--update-baseline", expect=2)
    assert (done.stdout, (ulpscope.folder / name).read_text()) == ("", "[[limit]]\nulp = 1\n")


def test_a_timed_search_meets_no_baseline(ulpscope):
    timed = ["run", "exp", *HOST, "--search", "50ms"]
    ulpscope(*timed, "--json", "b.json")
    for words in ([*timed, *UPDATE], [*timed, *UPDATE[:2]], ["check", "b.json", *UPDATE[:2]]):
        done = ulpscope(*words, expect=2)
        assert "give a count" in done.stderr
        assert done.stdout == ""
    assert "unlike" in ulpscope("compare", "b.json", "b.json").stdout


def test_a_count_is_one_budget_however_it_is_written(ulpscope):
    ulpscope("run", "neg", *HOST, "--search", "1e4", *UPDATE)
    report = stored(ulpscope)
    assert report["results"][0]["input_set"]["search"] == "10000"
    report["results"][0]["input_set"]["search"] = "10^4"
    ulpscope.write("b.json", json.dumps(report))
    assert "1 same" in ulpscope("run", "neg", *HOST, "--search", "10000", *UPDATE[:2]).stdout


@pytest.mark.parametrize(
    ("words", "revision"),
    [
        (["neg", "--search", "1e4"], 1),
        (["jn", "--range", "0:3", "--range", "1:2", "--samples", "2e6"], 1),
        (["jn", "--range", "0:3", "--range", "1:2", "--samples", "2^14"], None),
    ],
)
def test_a_baseline_of_an_earlier_generator_is_refused(ulpscope, words, revision):
    report = ulpscope.report(*words, "--type", "f32")
    assert report["results"][0]["input_set"].pop("revision", None) == revision
    ulpscope.write("b.json", json.dumps(report))
    done = ulpscope("run", *words, *HOST, *UPDATE[:2], expect=2 if revision else 0)
    assert ("other inputs" in done.stderr) == bool(revision)


def test_a_batch_has_other_inputs_than_an_expression(ulpscope):
    words = ["run", "exp", *SMALL, "--mode", "ftz", "--label", "m"]
    ulpscope(*words, "--expr", "expf(x)", *UPDATE)
    loop = "for (unsigned long i = 0; i < n; ++i) out[i] = expf(x[i])"
    output = ulpscope(*words, "--batch", loop, *UPDATE[:2], "--json", "batch.json", expect=3).stdout
    assert "has other inputs" in output
    assert "rose" not in output
    assert "unlike" in ulpscope("compare", "b.json", "batch.json").stdout
