"""Every folder under fixtures/ that has an expect.json or a truth.json. See fixtures/README.md."""

import json
import shutil

import pytest
from support import FIXTURES

EXPECTED = {path.parent for path in FIXTURES.rglob("expect.json")}
PLANNED = {path.parent for path in FIXTURES.rglob("truth.json")}
ABOUT_THE_CASE = {"story", "source"}
HOW_TO_RUN = {"args", "paths", "env"}
ABOUT_FINDINGS = {"must", "must_not", "at", "severity", "help_has", "help_lacks", "refused"}
ASSERTIONS = ABOUT_FINDINGS | {"names", "quiet", "shows", "after_fix"}


def each(cases):
    return pytest.mark.parametrize("case", sorted(cases), ids=lambda case: case.name)


def expectations(case):
    return json.loads((case / "expect.json").read_text()) if case in EXPECTED else {}


@pytest.fixture
def expect(case, project, monkeypatch):
    """What the case expects, with its files in the project and its variables set."""
    shutil.copytree(case, project.folder, symlinks=True, dirs_exist_ok=True)
    expect = expectations(case)
    for name, value in expect.get("env", {}).items():
        monkeypatch.setenv(name, value)
    return expect


@pytest.fixture
def arguments(expect):
    return [*expect.get("args", []), *expect.get("paths", [])]


def test_every_case_asserts_something_and_every_key_is_judged():
    for case in EXPECTED:
        expect = expectations(case)
        assert expect.keys() <= ABOUT_THE_CASE | HOW_TO_RUN | ASSERTIONS, case
        assert any(expect.get(key) for key in ASSERTIONS), case


@each(EXPECTED | PLANNED)
def test_findings_and_their_fixes(project, expect, arguments):
    before = contents(project.folder)
    report = project.check(*arguments)
    assert_findings(report["findings"], expect)
    assert_notices(report, expect)
    if report["findings"]:
        assert_fixes_hold_and_settle(project, arguments, report)
    for path, want in expect.get("after_fix", {}).items():
        if want == "unchanged":
            assert (project.folder / path).read_bytes() == before[project.folder / path]
        else:
            text = project.read(path)
            assert {words: text.count(words) for words in want["counts"]} == want["counts"]


def assert_findings(findings, expect):
    fired = {finding["rule"] for finding in findings}
    assert set(expect.get("must", [])) <= fired
    assert not fired & set(expect.get("must_not", []))
    for rule, places in expect.get("at", {}).items():
        assert {f"{f['path']}:{f['line']}" for f in findings if f["rule"] == rule} == set(places)
    for finding in findings:
        rule, help_text = finding["rule"], finding["help"] or ""
        if severity := expect.get("severity", {}).get(rule):
            assert finding["severity"] == severity
        if words := expect.get("help_has", {}).get(rule):
            assert words in help_text
        if words := expect.get("help_lacks", {}).get(rule):
            assert words not in help_text
    if expect.get("refused"):
        assert "error" in {finding["severity"] for finding in findings}


def assert_notices(report, expect):
    if "names" in expect:
        entries = report["findings"] + report["unchecked"] + report["errors"]
        assert set(expect["names"]) <= {entry["path"] for entry in entries}
    else:
        assert report["errors"] == []
    if expect.get("quiet"):
        assert report["unchecked"] == []


def assert_fixes_hold_and_settle(project, arguments, report):
    before = contents(project.folder)
    fixing = project.check("--fix", *arguments)
    once = contents(project.folder)
    assert (once != before) == bool(fixing["fixed"])
    after = project.check(*arguments) if once != before else report
    assert after["errors"] == report["errors"]
    assert subjects(after["findings"]) == subjects(fixing["findings"])
    assert not subjects(after["findings"]) & subjects(fixing["fixed"])
    if fixing["fixed"]:
        assert project.check("--fix", *arguments)["fixed"] == []
        assert contents(project.folder) == once


def subjects(findings):
    return {(f["rule"], f["field"], g["address"], g["key"]) for f in findings for g in f["groups"]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@each(case for case in EXPECTED if "shows" in expectations(case))
def test_groups_are_shown(project, expect, arguments):
    groups = project.show(*arguments)["groups"]
    if expect["shows"] == "some":
        assert groups
        return
    shown = {group["key"] or group["address"]: group for group in groups}
    assert shown.keys() == expect["shows"].keys()
    for name, want in expect["shows"].items():
        assert {field: shown[name][field] for field in want} == want


@each(PLANNED)
def test_groups_match_the_recorded_plan(case, project, arguments):
    groups = project.show("--show-user-data", *arguments)["groups"]
    shown = {(group["address"], group["key"]): group for group in groups}
    planned = json.loads((case / "truth.json").read_text())["groups"]
    assert shown.keys() == {(group["address"], group["key"]) for group in planned}
    for want in planned:
        got = shown[want["address"], want["key"]]
        user_data = got["user_data"] or ""
        assert all(marker in user_data for marker in want.pop("user_data_has", []))
        assert not any(marker in user_data for marker in want.pop("user_data_lacks", []))
        if (devices := want.pop("block_devices", None)) is not None:
            assert sorted(got["block_devices"], key=str) == sorted(devices, key=str)
        assert {field: got[field] for field in want} == want
