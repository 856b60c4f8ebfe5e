"""The first screen: worst first, each rule explained once, and fitted to the terminal."""

import pytest
from support import module

import eksnglint
from eksnglint.report.text import by_rule, closing_lines
from eksnglint.report.wording import plain

FILES = {
    "a/main.tf": module(""),
    "b/main.tf": module("disk_size = 80"),
    "c/main.tf": module("disk_size = 8"),
    "d/main.tf": 'variable "groups" {}\n'
    + module("").replace("{\n    main = {\n\n    }\n  }", "var.groups"),
}


def test_errors_come_first_and_notices_before_the_summary(project):
    text = project.write(FILES).run().output
    marks = ["error[disk-size-ignored]", "note[unencrypted", "unchecked: d/main.tf", "2 errors"]
    places = list(map(text.index, marks))
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("files", "listed"),
    [("abc", "default, a.tfvars, b.tfvars, c.tfvars"), ("abcdef", "default, a.tfvars and 5 more")],
)
def test_a_long_list_of_environments_is_cut_short_except_in_json(project, files, listed):
    project.write({f"{name}.tfvars": f'name = "{name}"' for name in files})
    project.write({"main.tf": 'variable "name" { default = "" }\n' + module("disk_size = 80")})
    assert f"Environments: {listed}\n" in project.run().stdout
    assert f"; in {listed})\n" in project.run("--format", "concise").stdout
    assert len(project.check()["findings"][0]["environments"]) == len(files) + 1


def test_a_rule_is_explained_once_and_every_place_is_named(project):
    text = project.write(FILES).run().stdout
    assert text.count("The module ignores disk_size") == 1
    assert "  --> c/main.tf:7:7: disk_size = 8 has no effect" in text
    assert "not fixed automatically: it would shrink /dev/xvda from 20 to 8 GiB" in text


@pytest.mark.parametrize("width", [50, 80])
def test_prose_is_wrapped_and_no_word_is_lost(project, width):
    project.write(FILES)
    result = eksnglint.check()
    narrow, wide = (
        plain([*by_rule(result.findings, one), *closing_lines(result, one)])
        for one in (width, None)
    )
    prose = [line for line in narrow.splitlines() if not line.startswith(("   +", "   -"))]
    assert max(map(len, prose)) <= width < max(map(len, wide.splitlines()))
    assert narrow.split() == wide.split()


def test_only_the_first_step_of_a_long_way_is_named(project):
    chain = "locals {\n  a = 80\n  b = local.a\n  c = local.b\n}\n"
    text = project.write({"main.tf": chain + module("disk_size = local.c")}).run().stdout
    assert ", through local.a at main.tf:3 and 2 more steps\n" in text


def test_the_note_fails_a_run_again_when_its_severity_is_set(project):
    assert project.write({"main.tf": module("")}).run().exit_code == 0
    project.write({".eksnglint.yaml": "severity: {unencrypted-data-volume: warning}"})
    assert project.run().exit_code == 1


@pytest.mark.parametrize("format", ["text", "concise", "github", "markdown"])
def test_the_summary_and_an_error_never_share_a_line(project, format):
    project.write({"a/main.tf": module("disk_size = 80"), "b/main.tf": module("")[:-3]})
    lines = project.run("--format", format).output.splitlines()
    assert (
        "1 error, 1 note in 1 node group. The run is incomplete: 1 input could not be read."
        in lines
    )
    assert any(line.startswith("error: b/main.tf:1: syntax error") for line in lines)
