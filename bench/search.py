"""Checks the search where the answer is known: on f32, with a thousandth of the inputs, against the exhaustive maximum.

Usage: python3 bench/search.py BACKEND SEED FUNCTION...
"""

import json
import subprocess
import sys


def maxima(backend: str, words: list[str]) -> dict[str, float]:
    command = ["build/ulpscope", "run", *words, "--type", "f32", "--backend", backend, "--json", "-"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {row["function"]: float(row["max_ulp"]) for row in report["results"] if row["status"] == "measured"}


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    backend, seed, *functions = sys.argv[1:]
    known = maxima(backend, [*functions, "--exhaustive"])
    found = maxima(backend, [*functions, "--search", str(2**32 // 1000), "--seed", seed])
    short = {name: round(found[name] / most, 3) for name, most in known.items() if found[name] < 0.99 * most}
    print(f"{len(known) - len(short)} of {len(known)} within 1%; the others reach {short}")


if __name__ == "__main__":
    main()
