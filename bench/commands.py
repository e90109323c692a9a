"""Times whole commands, with no cache and with a warm one. Usage: python3 bench/commands.py BACKEND [PROGRAM]"""

import os
import subprocess
import sys
import tempfile
import time

CORE = (
    "exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan sinpi cospi asin acos atan sinh cosh tanh asinh acosh atanh "
    "sqrt rsqrt cbrt erf erfc tgamma lgamma"
)


def commands(backend: str) -> list[tuple[str, str]]:
    on = f"--backend {backend}"
    return [
        ("start (the floor)", "--version"),
        ("eval", f"eval exp 1.5 --type f32 {on}"),
        ("a small gate", f"run exp --type f32 --expr expf(x) --samples 1e5 --max-ulp 3 {on}"),
        ("exp, default inputs", f"run exp --type f32 {on}"),
        ("29 functions of f32", f"run {CORE} --type f32 --json core.json {on}"),
        *((f"exp of f64, 1e{n} inputs", f"run exp --type f64 --samples 1e{n} {on}") for n in sizes(backend)),
        ("check", "check core.json --max-ulp 4"),
        ("report as HTML", "report core.json --html core.html"),
        ("compare", "compare core.json core.json"),
    ]


def sizes(backend: str) -> range:
    return range(7, 10) if backend == "host" else range(9, 12)


def seconds(words: list[str], folder: str, cache: str) -> float:
    # NVRTC has a cache of its own, which would flatter a cold run.
    environment = {**os.environ, "ULPSCOPE_CACHE": cache, "CUDA_CACHE_DISABLE": "1"}
    start = time.perf_counter()
    done = subprocess.run(words, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    if done.returncode > 1:
        sys.exit(f"{' '.join(words)} ended with status {done.returncode}")
    return time.perf_counter() - start


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program = os.path.abspath(sys.argv[2] if len(sys.argv) == 3 else "build/ulpscope")
    print("command\tcold s\twarm s")
    with tempfile.TemporaryDirectory() as folder:
        for name, line in commands(sys.argv[1]):
            cache = tempfile.mkdtemp(dir=folder)
            cold, *warm = (seconds([program, *line.split()], folder, cache) for _ in range(3))
            print(f"{name}\t{cold:.3f}\t{min(warm):.3f}", flush=True)


if __name__ == "__main__":
    main()
