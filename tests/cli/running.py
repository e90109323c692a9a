"""For the tests that act on a run while it is under way."""

import os
import subprocess
import time
from pathlib import Path

from conftest import PROGRAM

# SLOW holds a run open without using the processor. POISON spoils the first input, which a resumed run has behind it.
SUBJECT = """
#include <math.h>
#include <stdlib.h>
#include <unistd.h>
static const bool slow = getenv("SLOW"), poison = getenv("POISON");
inline float subject(float x) {
  static thread_local unsigned calls;
  if (slow && ++calls % 1024 == 0) usleep(10000);
  return poison && x == 1 ? 0 : x * x * x / x;
}
"""


def long_run(ulpscope):
    ulpscope.write("subject.hpp", SUBJECT)
    code = "--exact x*x --include subject.hpp --expr subject(x)"
    return f"run square {code} --type f32 --range 1:4 --exhaustive --backend host --threads 1".split()


def start(ulpscope, *words, env=None, launcher=()):
    """MARK lets `processes` find all that the run starts."""
    env = {**os.environ, "MARK": str(ulpscope.folder), **(env or {})}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*launcher, PROGRAM, *words], cwd=ulpscope.folder, env=env, text=True, **pipes)


def finish(process, expect):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == expect, output + errors
    return output, errors


def contents(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


def processes(ulpscope):
    mark = f"MARK={ulpscope.folder}\0".encode()
    return [contents(it / "cmdline") for it in Path("/proc").glob("[0-9]*") if mark in contents(it / "environ")]


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def saved_progress(cache):
    return [path for path in cache.glob("*.ulpscope") if b'"ulpscope-report"' in contents(path)[:200]]


def as_rank(rank, size, **more):
    names = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": size, "SLURM_PROCID": rank}
    return {name: str(value) for name, value in {**names, "SLURM_LOCALID": rank, **more}.items()}
