import fcntl
import json
import os
import pty
import re
import shutil
import signal
import struct
import subprocess
import termios

import pytest
from conftest import PROGRAM, ROOT, figures
from running import as_rank, finish, long_run, processes, saved_progress, start, wait_until

SUITE = "run exp fmax --type f32,f64 --mode default,fast-math --samples 2^14 --backend host".split()
# The few values of a narrow range are met as edge cases and again as samples, in different shards.
REPEATS = "run add --type f32 --range 1:1.00002 --range 1:1.00002 --samples 2e4 --backend host --expr x+y*1.01f".split()
UNSCREENED = "run exp --type f32 --no-screen --samples 1000 --backend host --expr x<-9?0:x>9?NAN:expf(x)".split()


def results_in(path):
    return [figures(result) for result in json.loads(path.read_text())["results"]]


def run_shards(ulpscope, words, count, expect=0):
    names = [f"{index}.json" for index in range(count)]
    for index, name in enumerate(names):
        ulpscope(*words, "--shard", f"{index}/{count}", "--json", name, expect=expect)
    return names


@pytest.mark.parametrize("words, count", [(SUITE, 3), (REPEATS, 7), (UNSCREENED, 2)])
def test_shards_and_threads_change_no_figure(ulpscope, words, count):
    ulpscope(*words, "--threads", "1", "--json", "plain.json")
    ulpscope(*words, "--threads", "5", "--json", "threaded.json")
    ulpscope("merge", *reversed(run_shards(ulpscope, words, count)), "--json", "merged.json")
    plain = results_in(ulpscope.folder / "plain.json")
    assert results_in(ulpscope.folder / "threaded.json") == plain
    assert results_in(ulpscope.folder / "merged.json") == plain


# The first shard has none of the faults, or one that the retried ones outrank.
@pytest.mark.parametrize("code", ["x>0x1p-141f?NAN:x", "x==0x1p-149f||x>0x1.8p-141f?0:x"])
def test_shards_do_not_count_the_inputs_retried_from_a_baseline(ulpscope, code):
    words = f"run fabs --type f32 --range 0x1p-149:0x1p-140 --exhaustive --backend host --expr {code}".split()
    ulpscope(*words, "--json", "plain.json")
    shards = run_shards(ulpscope, [*words, "--baseline", "plain.json"], 2, expect=3)
    ulpscope("merge", *shards, "--baseline", "plain.json", "--json", "merged.json")
    assert results_in(ulpscope.folder / "merged.json") == results_in(ulpscope.folder / "plain.json")


def test_merge_takes_a_copy_of_the_sources_but_no_other_code_or_inputs(ulpscope):
    def shard(index, *more, code="x"):
        (ulpscope.folder / "f.hpp").unlink(missing_ok=True)
        ulpscope.write("f.hpp", f"inline float f(float x) {{ return {code}; }}\n")
        words = "run fabs --type f32 --samples 1000 --backend host --include f.hpp --expr f(x)".split()
        ulpscope(*words, "--shard", f"{index}/2", "--json", f"{index}.json", *more)

    shard(0)
    assert "shard 1/2 is missing" in ulpscope("merge", "0.json", expect=2).stderr
    shard(1)
    assert "given twice" in ulpscope("merge", "0.json", "1.json", "1.json", expect=2).stderr
    [merged] = json.loads(ulpscope("merge", "0.json", "1.json", "--json", "-").stdout)["results"]
    assert merged["environment"] == results_in(ulpscope.folder / "0.json")[0]["environment"]
    shard(1, "--seed", "1")
    assert "its inputs are" in ulpscope("merge", "0.json", "1.json", expect=2).stderr
    shard(1, code="-x")
    assert "it has sources" in ulpscope("merge", "0.json", "1.json", expect=2).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_same_figures(ulpscope, stop):
    cache = ulpscope.folder / "cache"
    env = {"ULPSCOPE_CACHE": str(cache)}
    words = [*long_run(ulpscope), "--max-ulp", "9"]
    run = start(ulpscope, *words, "--json", "stopped.json", env={**env, "SLOW": "1"})
    wait_until(lambda: saved_progress(cache))
    run.send_signal(stop)
    finish(run, -stop if stop == signal.SIGKILL else 3)
    wait_until(lambda: not processes(ulpscope))
    if stop != signal.SIGKILL:
        [result] = results_in(ulpscope.folder / "stopped.json")
        assert result["partial"] and 0 < result["inputs"] < 2**24
        assert "partial" in ulpscope("check", "stopped.json", "--max-ulp", "9", expect=3).stdout

    ulpscope(*words, "--resume", "--json", "resumed.json", env={**env, "POISON": "1"})
    assert not saved_progress(cache)
    ulpscope(*words, "--json", "plain.json", env=env)
    assert results_in(ulpscope.folder / "resumed.json") == results_in(ulpscope.folder / "plain.json")


def test_progress_is_not_resumed_once_the_subject_has_changed(ulpscope):
    cache = ulpscope.folder / "cache"
    env = {"ULPSCOPE_CACHE": str(cache)}
    words = long_run(ulpscope)
    run = start(ulpscope, *words, env={**env, "SLOW": "1"})
    wait_until(lambda: saved_progress(cache))
    run.terminate()
    finish(run, 3)
    ulpscope.write("subject.hpp", "inline float subject(float x) { return x * x; }\n")
    ulpscope(*words, "--resume", "--max-ulp", "0.5", env=env)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("way", [["--compiler", "./hang"], ["--command", "./hang"]])
def test_nothing_outlives_a_run(ulpscope, stop, way):
    ulpscope.write("hang", "#!/bin/sh\ntrap '' TERM\nsleep 777 &\nwait\n")
    (ulpscope.folder / "hang").chmod(0o755)
    temporary = ulpscope.folder / "temporary"
    temporary.mkdir()
    words = "run fabs --type f32 --samples 10 --backend host".split()
    run = start(ulpscope, *words, *way, env={"TMPDIR": str(temporary)})
    wait_until(lambda: b"sleep\x00777\x00" in processes(ulpscope))
    run.send_signal(stop)
    finish(run, -stop if stop == signal.SIGKILL else 3)
    wait_until(lambda: not processes(ulpscope))
    assert not list(temporary.iterdir())


def test_a_terminal_gets_a_progress_bar_that_fits_and_is_wiped(ulpscope):
    terminal, inside = pty.openpty()
    fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
    env = {**os.environ, "SLOW": "1"}
    run = subprocess.Popen([PROGRAM, *long_run(ulpscope), "--csv", "-"], cwd=ulpscope.folder, env=env, stderr=inside)
    shown = b""
    while not re.search(rb"\[[#.]+\] +\d+% +\d+ (s|min) left +square f32", shown):
        shown += os.read(terminal, 4096)
    run.terminate()
    while not shown.endswith(b"\r\033[K"):
        shown += os.read(terminal, 4096)
    assert run.wait() == 3
    assert max(map(len, shown.replace(b"\033[K", b"").split(b"\r"))) < 60


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI's mpirun")
@pytest.mark.parametrize("limit, code", [("1e300", 0), ("0.1", 1)])
def test_mpirun_ends_with_one_report_and_one_exit_code(ulpscope, limit, code):
    words = [*REPEATS, "--max-ulp", limit]
    plain = ulpscope(*words, "--json", "plain.json", expect=code)
    launcher = "mpirun -n 3 --oversubscribe --bind-to none --host localhost:3 --mca oob_tcp_if_include lo".split()
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    output, _ = finish(start(ulpscope, *words, "--json", "job.json", launcher=launcher, env=as_root), code)
    assert results_in(ulpscope.folder / "job.json") == results_in(ulpscope.folder / "plain.json")
    assert output.count(plain.stdout.splitlines()[-1]) == 1


def test_the_tasks_of_srun_share_the_exit_code_and_leave_nothing_behind(ulpscope):
    words = [*REPEATS, "--max-ulp", "0.1", "--json"]
    tasks = [start(ulpscope, *words, "job.json", env=as_rank(rank, 3)) for rank in range(3)]
    assert [bool(finish(task, 1)[0]) for task in tasks] == [True, False, False]
    assert os.listdir(ulpscope.folder) == ["job.json"]
    ulpscope(*words, "plain.json", expect=1)
    assert results_in(ulpscope.folder / "job.json") == results_in(ulpscope.folder / "plain.json")


def test_the_ranks_refuse_an_output_together(ulpscope):
    words = [*REPEATS, "--json", "absent/job.json"]
    for task in [start(ulpscope, *words, env=as_rank(rank, 3)) for rank in range(3)]:
        finish(task, 2)
    assert not os.listdir(ulpscope.folder)


def test_the_ranks_count_a_fault_that_only_a_baselines_input_shows(ulpscope):
    words = "run exp --type f32 --range 1:2 --samples 100 --backend host --expr x==0x1.234568p0f?NAN:expf(x)".split()
    baseline = json.loads(ulpscope(*words, "--json", "-").stdout)
    baseline["results"][0]["worst"][0].update(args=["0x1.234568p+0"], replay=["0x1.234568p+0"])
    words += ["--baseline", ulpscope.write("baseline.json", json.dumps(baseline))]
    ulpscope(*words, expect=1)
    for task in [start(ulpscope, *words, env=as_rank(rank, 2)) for rank in range(2)]:
        finish(task, 1)


@pytest.mark.parametrize("env", [
    {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "8", "SLURM_PROCID": "0", "SLURM_LOCALID": "0", "SLURM_ARRAY_TASK_ID": "3"},
    as_rank(0, 8, SLURM_PTY_PORT=1),
    as_rank(0, 8, SLURM_STEP_ID=4294967290),
])
def test_a_batch_script_or_interactive_shell_is_no_rank(ulpscope, env):
    result = ulpscope.result("fabs", "--type", "f32", "--range", "1:1.0001", env={**env, "ULPSCOPE_RANK_TIMEOUT": "1"})
    assert result["inputs"] == 839


def test_a_rank_that_never_starts_is_named_before_any_work(ulpscope):
    for rank in (0, 1):
        errors = ulpscope(*REPEATS, env=as_rank(rank, 2, ULPSCOPE_RANK_TIMEOUT="200ms"), expect=3).stderr
        assert f"rank {1 - rank} of 2 did not show up" in errors


@pytest.mark.parametrize("victim", [0, 1])
def test_a_job_that_loses_a_rank_ends_and_can_be_resumed(ulpscope, victim):
    cache = ulpscope.folder / "cache"
    words = [*long_run(ulpscope), "--max-ulp", "9", "--json", "job.json"]
    envs = [as_rank(rank, 2, ULPSCOPE_CACHE=cache) for rank in (0, 1)]
    slow, quick = {**envs[victim], "SLOW": "1"}, {**envs[1 - victim], "ULPSCOPE_RANK_TIMEOUT": "3s"}
    doomed, survivor = start(ulpscope, *words, env=slow), start(ulpscope, *words, env=quick)
    wait_until(lambda: any(b'"partial": true' in path.read_bytes() for path in saved_progress(cache)))
    doomed.kill()
    finish(doomed, -signal.SIGKILL)
    assert f"rank {victim} stopped answering" in finish(survivor, 3)[1]
    if victim == 1:
        assert results_in(ulpscope.folder / "job.json")[0]["partial"]

    for task in [start(ulpscope, *words, "--resume", env=env) for env in envs]:
        finish(task, 0)
    assert results_in(ulpscope.folder / "job.json")[0]["inputs"] == 2**24 + 1


# Runs each task at once, and ends as the last one does.
SBATCH = """#!/bin/bash
tasks=0-0
while [[ $1 == --* ]]; do
  if [[ $1 == --array ]]; then tasks=$2 && echo "$2" >>submitted; fi
  if [[ $1 == --parsable ]]; then ending=true && shift; else shift 2; fi
done
for task in $(tr ,- "\\n " <<<"$tasks" | xargs -L 1 seq); do
  SLURM_ARRAY_TASK_ID=$task "$@" >&2
done || ${ending:-exit $?}
"""


def test_the_job_array_example_gates_the_whole_and_redoes_only_unfinished_shards(ulpscope):
    def submit():
        words = [ROOT / "examples/slurm/submit.sh", "out", "3", *REPEATS[1:], "--max-ulp", "0.1"]
        env = {**os.environ, "PATH": f"{ulpscope.folder}:{PROGRAM.parent}:{os.environ['PATH']}"}
        return subprocess.run(words, cwd=ulpscope.folder, env=env).returncode

    (ulpscope.folder / ulpscope.write("sbatch", SBATCH)).chmod(0o755)
    assert submit() == 1
    (ulpscope.folder / "out/shard-0.json").unlink()
    ulpscope.write("out/shard-2.json", '{"partial": true}')
    assert submit() == 1
    assert submit() == 2
    assert (ulpscope.folder / "submitted").read_text().split() == ["0-2", "0-0,2-2"]
    assert results_in(ulpscope.folder / "out/report.json") == [figures(ulpscope.result(*REPEATS[1:]))]
    assert "the whole has none" in ulpscope("merge", *ulpscope.folder.glob("out/shard-*.json")).stderr
