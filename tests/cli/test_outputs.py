import json

import pytest

NEG = ["run", "neg", "--type", "f32", "--backend", "host", "--samples", "1000"]


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_stdout_by_another_name_holds_only_the_output(ulpscope, name):
    assert json.loads(ulpscope(*NEG, "--json", name).stdout)["results"][0]["function"] == "neg"
    assert "two outputs" in ulpscope(*NEG, "--json", name, "--csv", "-", expect=2).stderr


@pytest.mark.parametrize("command", ["check", "merge"])
def test_a_configs_outputs_are_written_but_not_over_the_report(ulpscope, command):
    ulpscope(*NEG, "--json", "r.json")
    before = (ulpscope.folder / "r.json").read_text()
    config = ulpscope.write("c.toml", 'max-ulp = 0\njson = "r.json"\nmarkdown = "r.md"\n')
    ulpscope(command, "r.json", "--config", config)
    assert "PASSED" in (ulpscope.folder / "r.md").read_text()
    assert (ulpscope.folder / "r.json").read_text() == before


def test_check_leaves_the_configs_record_alone(ulpscope):
    ulpscope(*NEG, "--json", "old.json")
    ulpscope(*NEG, "--json", "new.json")
    before = (ulpscope.folder / "old.json").read_text()
    config = ulpscope.write("c.toml", 'max-ulp = 0\njson = "old.json"\n')
    ulpscope("check", "new.json", "--config", config)
    for command in ("check", "merge"):
        ulpscope(command, "new.json", "--config", config, "--baseline", "old.json")
    assert (ulpscope.folder / "old.json").read_text() == before
