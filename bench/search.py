"""Checks the search against known answers: exhaustive maxima of floats, or a table of records for doubles."""

import argparse
import csv
import json
import subprocess
from pathlib import Path
from typing import Any

CORE = """exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan sinpi cospi asin acos atan sinh cosh tanh
          asinh acosh atanh sqrt rsqrt cbrt erf erfc tgamma lgamma""".split()

# The records are rounded to six digits.
TOLERANCE = 1e-5


def measure(options: argparse.Namespace, words: list[str]) -> dict[str, Any]:
    command = [options.program, "run", *words, "--backend", options.backend, "--seed", options.seed, "--json", "-"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {row["function"]: row for row in report["results"] if row["status"] == "measured"}


def check_floats(options: argparse.Namespace) -> None:
    words = [*(options.functions or CORE), "--type", "f32"]
    known = measure(options, [*words, "--exhaustive"])
    found = measure(options, [*words, "--search", options.budget or str(2**32 // 1000)])
    ratios = {name: float(found[name]["max_ulp"]) / float(row["max_ulp"]) for name, row in known.items()}
    short = {name: round(ratio, 3) for name, ratio in ratios.items() if ratio < 0.99}
    print(f"{len(known) - len(short)} of {len(known)} within 1%; the others reach {short}")


def read_records(path: Path, column: str) -> dict[str, float]:
    rows = csv.DictReader((line for line in path.read_text().splitlines() if not line.startswith("#")), delimiter="\t")
    return {row["function"]: float(row[column]) for row in rows if row[column] != "-"}


def check_records(options: argparse.Namespace) -> None:
    records = read_records(Path(options.records[0]), options.records[1])
    words = [*(options.functions or records), "--type", "f64"]
    # The first run fits the tables and compiles.
    measure(options, [*words, "--search", "1"])
    print("| Function | Paper | Ours | Inputs/s | Command |\n|---|--:|--:|--:|---|")
    ratios = {}
    for name, row in measure(options, [*words, "--search", options.budget or "5s"]).items():
        error = float(row["max_ulp"])
        ratios[name] = error / records[name]
        ours = f"**{error:.6g}**" if ratios[name] > 1 + TOLERANCE else f"{error:.6g}"
        command = f"ulpscope eval {name} {' '.join(row['worst'][0]['args'])} --type f64 --backend {options.backend}"
        print(f"| `{name}` | {records[name]:.6g} | {ours} | {row['inputs'] / row['seconds']:.2e} | `{command}` |")
    near, reached, exceeded = (sum(r >= bar for r in ratios.values()) for bar in (0.97, 1 - TOLERANCE, 1 + TOLERANCE))
    short = {name: round(ratio, 5) for name, ratio in ratios.items() if ratio < 1 - TOLERANCE}
    print(f"\nOf {len(ratios)}: {near} within 3%, {reached} reached, {exceeded} exceeded; the others reach {short}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    parser.add_argument("seed")
    parser.add_argument("functions", nargs="*", help="by default the core functions, or all that have a record")
    parser.add_argument(
        "--records",
        nargs=2,
        metavar=("TSV", "COLUMN"),
        help="search doubles, and compare with this column of a table that has a 'function' column too",
    )
    parser.add_argument("--budget", help="for each function; by default a thousandth of the floats, or 5s for doubles")
    parser.add_argument("--program", default="build/ulpscope")
    options = parser.parse_intermixed_args()
    (check_records if options.records else check_floats)(options)


if __name__ == "__main__":
    main()
