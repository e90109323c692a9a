"""Bad usage, oversized input, and disks and caches that fail."""

import json
import os
import resource
import signal
import stat
import subprocess

import pytest
from conftest import PROGRAM, figures
from running import finish, start

RUN = "run exp --type f32 --range 1:1.01 --backend host".split()


def limited(ulpscope, kind, limit, *words, env=None):
    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (limit, limit))

    options = {"cwd": ulpscope.folder, "env": {**os.environ, **(env or {})}, "preexec_fn": restrict}
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, timeout=300, **options)


def measured(output):
    return figures(json.loads(output)["results"][0])


def test_the_four_exit_codes(ulpscope):
    ulpscope(*RUN, "--max-ulp", "2", expect=0)
    ulpscope(*RUN, "--max-ulp", "0.25", expect=1)
    ulpscope(*RUN, "--max-ulp", "two", expect=2)
    ulpscope(*RUN, "--max-ulp", "2", "--expr", "no such code", expect=3)
    ulpscope("run", "exp", "--backend", "cuda", "--device", "999", expect=3)


@pytest.mark.parametrize("line, message", [
    ("rnu exp", "did you mean 'run'"),
    ("run epx", "did you mean 'exp'"),
    ("run exp --type f23", "unknown type 'f23'"),
    ("run exp --sample 5", "did you mean '--samples'"),
    ("run exp --mode fastmath", "did you mean 'fast-math'"),
    ("run exp --samples 1.5", "not a whole number"),
    ("run exp --samples -1", "not a whole number"),
    ("run exp --samples 2^64", "not a whole number"),
    ("run exp --threads 0", "from 1 to"),
    ("run exp --timeout soon", "not a time"),
    ("run exp --range 1:x", "not a number"),
    ("run exp --range 2:1", "2:1"),
    ("run exp --type f32 --range 1.00000001:1.00000002", "holds no"),
    ("run exp --type f64 --exhaustive", "could never finish"),
    ("run pow --type f32 --exhaustive --shard 0/1000000", "could never finish"),
    ("run exp --shard 2/2", "from 0 to N - 1"),
    ("run exp --shard 0/0", "from 0 to N - 1"),
    ("run exp --json absent/out.json", "cannot write"),
    ("run exp --html .", "cannot write"),
    ("run exp --json same --csv same", "two outputs"),
    ("eval exp 1e", "not a number"),
])
def test_bad_usage_is_refused_before_any_work(ulpscope, line, message):
    done = ulpscope(*line.split(), "--backend", "host", expect=2, env={"ULPSCOPE_CACHE": "cache"})
    assert message in done.stderr
    assert not done.stdout and not [path for path in ulpscope.folder.rglob("*") if path.is_file()]


@pytest.mark.skipif("ULPSCOPE_SANITIZED" in os.environ, reason="a sanitizer needs terabytes of address space")
@pytest.mark.parametrize("words, message", [
    (["report", "huge"], "limit of 256 MiB"),
    (["report", "deep"], "deep"),
    (["run", "--config", "huge"], "limit of 1 MiB"),
    (["run", "--config", "/dev/zero"], "limit of 1 MiB"),
    (["run", "exp", "--limits", "./huge"], "limit of 1 MiB"),
    (["run", "exp", "--library", "./huge"], "limit of 4 MiB"),
    (["run", "exp", "--library", "./dotted"], "limit of 1000 dots"),
    (["run", "exp", "--inputs", "huge"], "limit of 512 MiB"),
    (["run", "f", "--expr", "x", "--exact", "(" * 999 + "x" + ")" * 999], "64"),
    (["run", "f", "--expr", "x", "--exact", "0" + "-" * 4000 + "x"], "64"),
    (["run", "f", "--expr", "x", "--exact", "x" + "+x" * 9999], "4096"),
    (["run", "--type", "all", "--backend", "cuda", "--device", ",".join(map(str, range(99)))], "over 20000 results"),
], ids=lambda value: " ".join(value)[:40] if isinstance(value, list) else "")
def test_input_past_a_limit_is_refused_in_little_memory(ulpscope, words, message):
    with open(ulpscope.folder / "huge", "wb") as sparse:
        sparse.truncate(1 << 33)
    ulpscope.write("deep", "[" * 1_000_000)
    ulpscope.write("dotted", "a" + ".a" * 200_000 + " = 1")
    done = limited(ulpscope, resource.RLIMIT_AS, 256 << 20, *words)
    assert done.returncode == 2 and message in done.stderr, done.stderr


@pytest.mark.parametrize("line", [
    "run exp --library mine.toml --json mine.toml",
    "run --config suite.toml --csv in.txt",
    "eval exp 1 --include in.txt --expr x --json in.txt",
    "check report.json --limits limits.toml --json limits.toml",
    "merge report.json --config suite.toml --csv limits.toml",
])
def test_no_output_replaces_an_input(ulpscope, line):
    ulpscope.write("mine.toml", "")
    ulpscope.write("in.txt", "1")
    ulpscope.write("limits.toml", "[[limit]]\nulp = 1")
    ulpscope.write("suite.toml", 'function = "exp"\ninputs = "in.txt"\nlimits = "limits.toml"')
    assert "would overwrite an input" in ulpscope(*line.split(), expect=2).stderr


def test_dev_stdout_adds_to_a_log(ulpscope):
    log = ulpscope.folder / ulpscope.write("log", "earlier\n")
    with open(log, "a") as output:
        subprocess.run([PROGRAM, *RUN, "--csv", "/dev/stdout"], stdout=output, check=True)
    assert log.read_text().startswith("earlier\nfunction,type,") and "Worst cases" not in log.read_text()


def test_a_full_disk_leaves_the_old_output_and_says_so(ulpscope):
    whole = ulpscope(*RUN, "--json", "-").stdout
    ulpscope.write("out.html", "old")
    done = limited(ulpscope, resource.RLIMIT_FSIZE, 50_000, *RUN, "--html", "out.html", "--json", "-")
    assert done.returncode == 2 and "cannot write out.html" in done.stderr
    assert measured(done.stdout) == measured(whole)
    assert {path.name: path.read_text() for path in ulpscope.folder.iterdir()} == {"out.html": "old"}
    assert "No space left" in ulpscope(*RUN, "--json", "/dev/full", expect=2).stderr
    with open("/dev/full", "w") as full:
        assert subprocess.run([PROGRAM, "eval", "exp", "1", "--backend", "host"], stdout=full).returncode == 2


def test_a_disk_too_full_to_compile_on_gives_no_figure(ulpscope):
    done = limited(ulpscope, resource.RLIMIT_FSIZE, 0, *RUN, "--json", "-", env={"ULPSCOPE_CACHE": "cache"})
    assert done.returncode == 3 and "cannot write" in measured(done.stdout)["reason"]
    assert not os.listdir(ulpscope.folder / "cache")


def test_runs_share_a_private_cache_and_rebuild_it_when_damaged(ulpscope):
    cache = ulpscope.folder / "new/cache"
    env = {"ULPSCOPE_CACHE": str(cache)}
    expected = measured(ulpscope(*RUN, "--json", "-").stdout)
    for run in [start(ulpscope, *RUN, "--json", "-", env=env) for _ in range(3)]:
        assert measured(finish(run, 0)[0]) == expected
    entries = sorted(cache.iterdir())
    assert len(entries) >= 3
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [cache, *entries])

    def flip_a_bit(data):
        return data[:len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1:]

    for damage in (flip_a_bit, lambda data: data[:20], lambda data: b""):
        for path in cache.iterdir():
            path.write_bytes(damage(path.read_bytes() or b"."))
        assert measured(ulpscope(*RUN, "--json", "-", env=env).stdout) == expected


@pytest.mark.parametrize("folder, warning", [("/proc/self", ""), ("/dev/null/cache", "no cache"), ("open", "not used")])
def test_a_read_only_absent_or_open_cache_changes_no_figure(ulpscope, folder, warning):
    (ulpscope.folder / "open").mkdir()
    (ulpscope.folder / "open").chmod(0o777)
    done = ulpscope(*RUN, "--json", "-", env={"ULPSCOPE_CACHE": folder})
    assert warning in done.stderr and not os.listdir(ulpscope.folder / "open")
    assert measured(done.stdout) == measured(ulpscope(*RUN, "--json", "-").stdout)


def test_the_cache_drops_its_oldest_entries_and_clears_only_its_own(ulpscope):
    env = {"ULPSCOPE_CACHE": str(ulpscope.folder)}
    ulpscope.write("notes.txt", "mine")
    for age, name in enumerate(["new.ulpscope", "old.ulpscope"]):
        with open(ulpscope.folder / name, "wb") as sparse:
            sparse.truncate(1500 << 20)
        os.utime(ulpscope.folder / name, (1000 - age, 1000 - age))
    ulpscope("eval", "fabs", "1", "--backend", "host", env=env)
    assert (ulpscope.folder / "new.ulpscope").exists() and not (ulpscope.folder / "old.ulpscope").exists()
    assert ": 0 of at most 2048 MiB" in ulpscope("cache", "clear", env=env).stdout
    assert os.listdir(ulpscope.folder) == ["notes.txt"]
