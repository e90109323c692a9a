"""Runs clang-tidy on all of a build's sources: tidy.py CLANG_TIDY BUILD_FOLDER.

Most of its time goes on the library headers, so the sources are joined into as few units as will compile.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[1]


class Tidy:
    def __init__(self, program: str, build: Path) -> None:
        self.program = program
        self.build = build
        entries = json.loads((build / "compile_commands.json").read_text())
        self.sources = sorted({entry["file"] for entry in entries if build not in Path(entry["file"]).parents})
        words = [word for entry in entries for word in shlex.split(entry["command"])]
        definitions = {word.split("=")[0]: word for word in words if word.startswith("-D")}
        headers = {f"-isystem{folder}" for flag, folder in zip(words, words[1:]) if flag == "-isystem"}
        self.flags = ["-std=c++20", "-w", "-ferror-limit=0", f"-I{ROOT}", *headers, *definitions.values()]

    def run(self, sources: list[str], *options: str) -> "subprocess.CompletedProcess[str]":
        with tempfile.NamedTemporaryFile("w", dir=self.build, prefix="unit-", suffix=".cpp") as unit:
            unit.writelines(f'#include "{source}"\n' for source in sources)
            unit.flush()
            command = [self.program, f"--config-file={ROOT}/.clang-tidy", "--header-filter=.*", "--quiet", *options]
            return subprocess.run([*command, unit.name, "--", *self.flags], capture_output=True, text=True)

    def clashing(self, sources: list[str]) -> list[str]:
        """The sources that do not compile after the others, since their local names are taken."""
        # clang-tidy refuses to run with no check at all.
        output = self.run(sources, "--checks=-*,misc-unused-alias-decls").stdout
        blamed = set(re.findall(r"^(.+?):\d+:\d+: (?:error:|note: .* requested here)", output, re.MULTILINE))
        if not blamed:
            return []
        return [source for source in sources[1:] if source in blamed] or sources[(len(sources) + 1) // 2:]

    def units(self, sources: list[str]) -> Iterator[list[str]]:
        while sources:
            rest: list[str] = []
            while len(sources) > 1 and (clashing := self.clashing(sources)):
                sources = [source for source in sources if source not in clashing]
                rest += clashing
            yield sources
            sources = rest


def main() -> int:
    tidy = Tidy(sys.argv[1], Path(sys.argv[2]).resolve())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = list(pool.map(tidy.run, tidy.units(tidy.sources)))
    # A header's findings come once from each unit that includes it.
    findings = [text for run in runs for text in re.split(r"(?m)^(?=\S.*: (?:error|warning): )", run.stdout)]
    print("".join(dict.fromkeys(findings)), end="")
    print("".join(run.stderr for run in runs if run.returncode != 0 and not run.stdout), end="")
    print(f"clang-tidy read {len(tidy.sources)} sources as {len(runs)} units")
    return int(any(run.returncode != 0 for run in runs))


if __name__ == "__main__":
    sys.exit(main())
