"""Kinds of fault that real libraries have shipped. The default inputs must find each, and pass its mended twin."""

import csv

import pytest
from conftest import ROOT

FAULTS = ROOT / "tests/faults"
with open(FAULTS / "cases.tsv") as table:
    CASES = list(csv.DictReader(table, delimiter="\t"))


def measure(ulpscope, case, header, expect):
    call = "subject(x, y)" if case["function"] in ("pow", "hypot") else "subject(x)"
    code = ["--include", FAULTS / case["name"] / header, "--expr", call, "--flags", case["flags"]]
    return ulpscope.result(case["function"], "--type", case["type"], *code, "--max-ulp", case["max_ulp"], expect=expect)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_fault_is_found_and_its_mend_passes(ulpscope, case):
    faulty = measure(ulpscope, case, "faulty.hpp", expect=1)
    if case["kind"] == "misrounded":
        witness = faulty["worst"][0]
        assert witness["ulp"] > 0.5
    else:
        witness = faulty["mismatches"][case["kind"]]["examples"][0]
    assert witness["got"] != witness["rounded"]
    assert case["kind"] not in measure(ulpscope, case, "fixed.hpp", expect=0).get("mismatches", {})
