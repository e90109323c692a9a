"""These tests drive the built program as its users do. ULPSCOPE names it; the default is build/ulpscope."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ULPSCOPE", ROOT / "build/ulpscope")).resolve()


class Ulpscope:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, expect=0, env=None):
        done = subprocess.run(
            [PROGRAM, *map(str, words)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert expect is None or done.returncode == expect, done.stdout[-3000:] + done.stderr
        return done

    def report(self, *words, backend="host", **options):
        return json.loads(self("run", *words, "--backend", backend, "--json", "-", **options).stdout)

    def results(self, *words, **options):
        return self.report(*words, **options)["results"]

    def result(self, *words, **options):
        [result] = self.results(*words, **options)
        return result

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name


@pytest.fixture
def ulpscope(tmp_path):
    return Ulpscope(tmp_path)


@pytest.fixture(scope="session")
def backends():
    listing = json.loads(Ulpscope(ROOT)("list", "backends", "--json", "-").stdout)
    return {backend["name"]: backend for backend in listing}


@pytest.fixture
def cuda(backends):
    if not backends["cuda"]["available"]:
        pytest.skip(f"needs an NVIDIA GPU ({backends['cuda']['detail']})")
    return "cuda"


def figures(result):
    """All that must not depend on how the work was done."""
    return {key: value for key, value in result.items() if key not in ("seconds", "mpfr_calls", "note")}
