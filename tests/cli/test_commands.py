import shlex
import sys

import pytest
from conftest import ROOT

NUMPY = shlex.join([sys.executable, str(ROOT / "examples/commands/numpy_op.py")])

# Negates floats, with room for a fault.
PROGRAM = """
import array, os, sys, time
source, sink = sys.stdin.buffer, sys.stdout.buffer
while header := source.read(8):
    values = array.array("f", source.read(4 * int.from_bytes(header, sys.byteorder)))
    answer = array.array("f", [-value for value in values]).tobytes()
    {during}
    sink.write(len(answer).to_bytes(8, sys.byteorder) + answer)
    sink.flush()
{after}
"""


def negate(ulpscope, *options, during="pass", after="", expect=3):
    name = ulpscope.write("op.py", PROGRAM.format(during=during, after=after))
    inputs = ulpscope.write("in.txt", "\n".join(map(str, range(20))))
    command = shlex.join([sys.executable, "-S", name])
    return ulpscope.result("neg", "--type", "f32", "--inputs", inputs, "--command", command, *options, expect=expect)


def test_a_program_may_talk_on_stderr(ulpscope):
    result = negate(ulpscope, "--max-ulp", "0", during="print('x' * 3_000_000, file=sys.stderr)", expect=0)
    assert (result["inputs"], result["misrounded"]) == (20, 0)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"during": "answer = answer[4:]"}, "answered with 76 bytes, but 20 results of float32 take 80"),
        ({"during": "answer *= 2"}, "answered with 160 bytes"),
        ({"during": "print('Loading model', flush=True)"}, "wrote 'Loading ' where"),
        ({"during": "sys.exit()"}, "exited with status 0 after 0 of the 88 bytes"),
        ({"during": "raise ValueError('no such op')"}, "ValueError: no such op"),
        ({"during": "if 13 in values: os.abort()"}, "at the input 0x1.ap+3, the command was killed by signal 6"),
        ({"after": "print('bye')"}, "wrote more than its answers to stdout: 'bye"),
        ({"after": "sys.exit(4)"}, "exited with status 4 at the end"),
    ],
)
def test_a_faulty_program_is_an_error(ulpscope, fault, message):
    result = negate(ulpscope, **fault)
    assert result["status"] == "error"
    assert message in result["reason"]


def test_a_program_that_hangs_is_stopped(ulpscope):
    assert "1 s" in negate(ulpscope, "--timeout", "1s", during="time.sleep(100)")["reason"]


def test_a_missing_program_is_named(ulpscope):
    result = ulpscope.result("neg", "--type", "f32", "--command", "no-such-program", expect=3)
    assert "no-such-program" in result["reason"]


@pytest.mark.parametrize(
    ("function", "types"), [("sqrt", "f16,f32"), ("div", "f64"), ("frexp", "f32"), ("conj", "c64"), ("ldexp", "f32")]
)
def test_numpy_is_exact_where_it_should_be(ulpscope, function, types):
    pytest.importorskip("numpy")
    options = ["--samples", "1e6" if function == "sqrt" else "1e3", "--command", NUMPY, "--max-ulp", "0.5"]
    for result in ulpscope.results(function, "--type", types, *options):
        assert result["inputs"] > 1000
        assert result["misrounded"] == 0


def test_numpy_with_the_wrong_function_fails(ulpscope):
    pytest.importorskip("numpy")
    options = ["--type", "f32", "--samples", "1e4", "--range", "1:100", "--max-ulp", "1"]
    assert ulpscope.result("floor", *options, "--command", NUMPY + " ceil", expect=1)["max_ulp"] == 2**23
