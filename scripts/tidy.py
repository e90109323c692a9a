"""Runs clang-tidy on all of a build's sources: tidy.py CLANG_TIDY BUILD_FOLDER.

Most of its time goes on the library headers, so the sources are joined into a few units, within which no names clash.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# In formatted code, what a namespace declares starts a line.
DECLARATION = re.compile(r"^(?!template|namespace)\w[^\n(={]*?[ *&](\w+)(?: final)?(?:[(;[{]| [={:])", re.MULTILINE)
PLAIN_ENUM = re.compile(r"^enum (?!class)[^{]*\{([^}]*)", re.MULTILINE)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$.*?^\}  // namespace$|^int main\(", re.MULTILINE | re.DOTALL)


def declared_in(text: str) -> set[str]:
    return {*DECLARATION.findall(text), *re.findall(r"\w+", " ".join(PLAIN_ENUM.findall(text)))}


@cache
def local_names(source: Path) -> set[str]:
    return declared_in("\n".join(UNNAMED_NAMESPACE.findall(source.read_text())))


@cache
def visible_names(path: Path) -> set[str]:
    text = path.read_text()
    headers = [folder / name for name in re.findall(r'#include "(.+)"', text) for folder in (ROOT, path.parent)]
    return declared_in(text).union(*(visible_names(header) for header in headers if header.is_file()))


def fit_together(first: Path, second: Path) -> bool:
    clashes = local_names(first) & visible_names(second) or local_names(second) & visible_names(first)
    # Each kind of test has libraries and macros of its own.
    return not clashes and (first.parent == second.parent or ROOT / "tests" not in {*first.parents, *second.parents})


def units_of(sources: list[Path]) -> list[list[Path]]:
    units: list[list[Path]] = []
    for source in sources:
        fitting = [unit for unit in units if all(fit_together(source, other) for other in unit)]
        if fitting:
            fitting[0].append(source)
        else:
            units.append([source])
    return units


class Tidy:
    def __init__(self, program: str, build: Path) -> None:
        self.program = program
        self.build = build
        entries = json.loads((build / "compile_commands.json").read_text())
        self.sources = sorted(path for path in {Path(entry["file"]) for entry in entries} if build not in path.parents)
        words = [word for entry in entries for word in shlex.split(entry["command"])]
        definitions = {word.split("=")[0]: word for word in words if word.startswith("-D")}
        headers = {f"-isystem{folder}" for flag, folder in zip(words, words[1:]) if flag == "-isystem"}
        self.flags = ["-std=c++20", "-w", "-ferror-limit=0", f"-I{ROOT}", *headers, *definitions.values()]

    def run(self, sources: list[Path]) -> list["subprocess.CompletedProcess[str]"]:
        with tempfile.NamedTemporaryFile("w", dir=self.build, prefix="unit-", suffix=".cpp") as unit:
            unit.writelines(f'#include "{source}"\n' for source in sources)
            unit.flush()
            command = [self.program, f"--config-file={ROOT}/.clang-tidy", "--header-filter=.*", "--quiet", unit.name]
            done = subprocess.run([*command, "--", *self.flags], capture_output=True, text=True)
        errors = re.findall(r".*clang-diagnostic-error.*", done.stdout)
        if not errors or len(sources) == 1:
            return [done]
        print(f"Splitting a unit whose sources may clash: {errors[0]}", flush=True)
        return self.run(sources[::2]) + self.run(sources[1::2])


def main() -> int:
    tidy = Tidy(sys.argv[1], Path(sys.argv[2]).resolve())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [run for parts in pool.map(tidy.run, units_of(tidy.sources)) for run in parts]
    # A header's findings come once from each unit that includes it.
    findings = [text for run in runs for text in re.split(r"(?m)^(?=\S.*: (?:error|warning): )", run.stdout)]
    print("".join(dict.fromkeys(findings)), end="")
    print("".join(run.stderr for run in runs if run.returncode != 0 and not run.stdout), end="")
    print(f"clang-tidy read {len(tidy.sources)} sources as {len(runs)} units")
    return int(any(run.returncode != 0 for run in runs))


if __name__ == "__main__":
    sys.exit(main())
