import random
import struct

import pytest

# sqrt is exact for these, and `x` as its subject is wrong for each, so the worst cases list them all.
VALUES = [0.25, 2.25, 1600.0]


def read(ulpscope, text, *options, name="in.csv", function="sqrt", type="f64"):
    (ulpscope.folder / name).write_bytes(text.encode())
    result = ulpscope.result(function, "--type", type, "--inputs", name, "--expr", "x", *options)
    cases = sorted([float.fromhex(arg) for arg in case["args"]] for case in result["worst"])
    assert result["inputs"] == len(cases)
    return [case[0] if len(case) == 1 else case for case in cases]


def refusal(ulpscope, text, *options, function="sqrt"):
    (ulpscope.folder / "in.csv").write_bytes(text.encode())
    return ulpscope("run", function, "--backend", "host", "--inputs", "in.csv", *options, expect=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "0.25\n2.25\n1.6e3",
        "\ufeff0x1p-2\r\n\r\n0X9P-2\r\n+1600\r\n",
        "0.25\r2.25\r1600\r",
        "# hard cases\n0.25 # first\n  bits:0x4002000000000000\t// second\n-- third\n1600,ERANGE\n",
        "0x3fd0000000000000\n0x4002000000000000\n0x4099000000000000\n",
        'Hard cases of 2024\n\nx\n"0.25",,\n,,\n2.25,,\n1600,,\n',
        '"0,25"\n"2,25"\n1600\n',
    ],
)
def test_a_list_reads_alike_however_it_was_saved(ulpscope, text):
    assert read(ulpscope, text) == VALUES


@pytest.mark.parametrize("column", ["input", "2"])
@pytest.mark.parametrize(
    "text",
    [
        "id,input,note\na,0.25,\nb,2.25,x\nc,1600,\n",
        '\ufeffsep=;\r\nCases;;\r\n;;\r\nId; Input ;Note\r\na;0,25;\r\n'
        'b;2,25;"two\r\nlines; ""quoted"""\r\nc;1,6E+03;\r\n',
        "case #\tINPUT\nfirst one\t0.25\n\t2.25\nlast\t1600\n",
        "# id input\na 0.25\nb   2.25\nc 1600\n",
        "id,input\na,0.25\nid,input\nb,2.25\nc,1600\n",
    ],
)
def test_a_column_reads_alike_however_it_was_saved(ulpscope, text, column):
    assert read(ulpscope, text, "--column", column) == VALUES


@pytest.mark.parametrize(
    "text",
    [
        'id,x\n"#1",0.25\n# 2,9\n#---,---\n3,2.25\n4,1600\n',
        "x,y\n0.25,1\n#9,1\n2.25,1\n1600,1\n",
        "dtype,x\nfloat64,0.25\n#float64,9\nfloat64,2.25\nfloat64,1600\n",
    ],
)
def test_a_row_that_is_plainly_a_comment_is_passed_over(ulpscope, text):
    assert read(ulpscope, text, "--column", "x") == VALUES


def test_two_arguments(ulpscope):
    assert read(ulpscope, "3,4\n5, 12\n8 15\n", function="hypot") == [[3, 4], [5, 12], [8, 15]]
    assert read(ulpscope, "b;a\n4;3\n", "--column", "a,b", function="hypot") == [[3, 4]]


def test_core_math_has_no_bit_patterns(ulpscope):
    assert read(ulpscope, "0x10\n0x4000000000000000\n", name="sqrt.wc") == [16, 2.0**62]


def test_rows_go_to_the_type_that_their_dtype_names(ulpscope):
    text = "dtype,input\nnp.float32,0x40800000\nnp.float64,0x4022000000000000\nnp.float64,0x1\n"
    assert read(ulpscope, text, "--column", "input", type="f32") == [4]
    assert read(ulpscope, text, "--column", "input") == [5e-324, 9]


def test_bit_patterns_choose_among_the_default_types(ulpscope):
    name = ulpscope.write("in.txt", "0x40800000\n0x800000\n")
    result = ulpscope.result("sqrt", "--inputs", name)
    assert (result["type"], result["inputs"]) == ("f32", 2)


def test_every_spelling_of_random_doubles_has_one_digest(ulpscope):
    generator = random.Random(1)
    values = [generator.uniform(-1, 1) * 2.0 ** generator.randint(-1070, 1020) for _ in range(300)]
    spellings = [repr, float.hex, lambda value: "0x" + struct.pack(">d", value).hex()]
    sets = []
    for spell in spellings:
        name = ulpscope.write("in.txt", "\n".join(map(spell, values)))
        sets.append(ulpscope.result("sqrt", "--type", "f64", "--inputs", name, "--no-screen")["input_set"])
    assert sets[0] == sets[1] == sets[2]
    assert sets[0]["file"]


def test_a_range_filters_the_file(ulpscope):
    assert read(ulpscope, "0.25\n2.25\nnan\n-1\n1600\n", "--range", "0:3") == VALUES[:2]
    assert "within --range" in refusal(ulpscope, "5\n", "--range", "0:3")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1\n2x\n3\n", [], "in.csv:2: '2x' is not a number"),
        ("1..5\n2\n", [], "in.csv:1: '1..5' is not a number"),
        ("1\n\nTotal\n", [], "in.csv:3: 'total' is not a number"),
        ("1\n#NAME?\n", [], "in.csv:2: '#name?' is not a number"),
        ("1,5\n", [], "in.csv:1: expected 1 number, but found 2"),
        ("dtype,input\nnp.float32,0x0\n", [], "choose with --column from dtype, input"),
        ("0x10\n", [], "in.csv:1: '0x10' has not the 16 digits"),
        ("1e300\n", ["--type", "f32"], "in.csv:1: '1e300' overflows f32"),
        ("a;x\nb;1,234\n", ["--column", "x"], "in.csv:2: the comma in '1,234'"),
        ("a,x\nb,1,5\n", ["--column", "x"], "in.csv:2: it has 3 fields"),
        ("a,x\nb,1\nc,\n", ["--column", "x"], "in.csv:3: there is nothing in column 2"),
        ('a,x\n"b,1\nc,2\n', ["--column", "x"], "in.csv:2: a quote is never closed"),
        ("a,x\nb,1\n", ["--column", "y"], "no header with the column y; it has a, x"),
        ("x,x\n1,2\n", ["--column", "x"], "two columns are named 'x'"),
        ("id,x\n#1,0.5\n#2,0.7\n3,1\n", ["--column", "x"], "in.csv:2: it starts like a comment"),
        ("a 1\n#b 2\n", ["--column", "2"], "in.csv:2: it starts like a comment"),
        ("# nothing\n", [], "holds no inputs"),
        ("1\0\n\0", [], "not UTF-8"),
    ],
)
def test_what_cannot_be_read_is_named(ulpscope, text, options, message):
    assert message in refusal(ulpscope, text, *options)


def test_a_huge_file_is_refused(ulpscope):
    with open(ulpscope.folder / "huge.txt", "wb") as file:
        file.truncate(1 << 30)
    assert "over the limit" in ulpscope("run", "sqrt", "--inputs", "huge.txt", expect=2).stderr


def test_a_search_starts_from_the_file(ulpscope):
    name = ulpscope.write("in.txt", "0x1.234568p+5\n")
    needle = "x == 0x1.234568p+5f ? 6 : sqrtf(x)"
    result = ulpscope.result("sqrt", "--type", "f32", "--expr", needle, "--inputs", name, "--search", "1e5")
    assert result["worst"][0]["args"] == ["0x1.234568p+5"]
