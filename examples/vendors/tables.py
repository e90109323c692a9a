"""Prints two Markdown tables from a report of several backends: each one's error, and how often their bits differ.

Usage: tables.py REPORT.json 'BACKEND MODE=HEADING'...
"""

import itertools
import json
import sys
from collections.abc import Iterable
from typing import Any


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] + ["--:"] * (len(heading) - 1), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def error(result: dict[str, Any]) -> str:
    if result["status"] != "measured":
        return str(result["status"])
    ulp = float(result["max_ulp"])
    faults = sum(kind["count"] for kind in result.get("mismatches", {}).values())
    return (f"{ulp:.2f}" if ulp < 1e4 else f"{ulp:.1e}") + (f" ({faults:,})" if faults else "")


def share(difference: dict[str, Any] | None) -> str:
    if difference is None:
        return ""
    percent = 100 * difference["count"] / difference["inputs"]
    return "none" if percent == 0 else f"{percent:.2f}%" if percent >= 0.01 else "<0.01%"


def main(path: str, columns: dict[str, str]) -> None:
    with open(path, encoding="utf-8") as file:
        report = json.load(file)
    # Of a function's several subjects, the first is the usual one.
    results = {(it["function"], it["type"], f"{it['backend']} {it['mode']}"): it for it in reversed(report["results"])}
    differences = {
        (it["function"], it["type"], frozenset(" ".join(it[side].split()[:2]) for side in ("first", "second"))): it
        for it in reversed(report.get("differences", []))
    }
    functions = list(dict.fromkeys((it["function"], it["type"]) for it in report["results"]))
    names = [" ".join(function) for function in functions]
    errors = [[columns[column], *(error(results[*it, column]) for it in functions)] for column in columns]
    shares = [
        [f"{columns[a]} and {columns[b]}", *(share(differences.get((*it, frozenset((a, b))))) for it in functions)]
        for a, b in itertools.combinations(columns, 2)
    ]
    print(table(["Largest error in ulp (special faults)", *names], errors))
    print(table(["Inputs with different bits", *names], shares), end="")


if __name__ == "__main__":
    if len(sys.argv) < 3 or not all("=" in word for word in sys.argv[2:]):
        sys.exit(__doc__)
    main(sys.argv[1], dict(word.split("=", 1) for word in sys.argv[2:]))
