"""Every folder under fixtures/ that has an expect.json or a truth.json. See fixtures/README.md."""

import json
import shutil

import pytest
from support import FIXTURES

EXPECTED = sorted(path.parent for path in FIXTURES.rglob("expect.json"))
PLANNED = sorted(path.parent for path in FIXTURES.rglob("truth.json"))


def copy(case, project):
    shutil.copytree(case, project.folder, dirs_exist_ok=True)
    expect = case / "expect.json"
    return json.loads(expect.read_text()) if expect.exists() else {}


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case.name)
def test_findings(case, project):
    expect = copy(case, project)
    report = project.check(*expect.get("args", []))
    fired = {finding["rule"] for finding in report["findings"]}
    assert report["errors"] == []
    assert set(expect["must"]) <= fired
    assert not fired & set(expect["must_not"])
    for rule, places in expect.get("at", {}).items():
        found = {f"{f['path']}:{f['line']}" for f in report["findings"] if f["rule"] == rule}
        assert found == set(places)


@pytest.mark.parametrize("case", PLANNED, ids=lambda case: case.name)
def test_groups_match_the_recorded_plan(case, project):
    copy(case, project)
    shown = {(group["address"], group["key"]): group for group in project.show()["groups"]}
    planned = json.loads((case / "truth.json").read_text())["groups"]
    assert shown.keys() == {(group["address"], group["key"]) for group in planned}
    for want in planned:
        got = shown[want["address"], want["key"]]
        user_data = got["user_data"] or ""
        assert all(marker in user_data for marker in want.pop("user_data_has"))
        assert not any(marker in user_data for marker in want.pop("user_data_lacks"))
        assert sorted(got["block_devices"], key=str) == sorted(want.pop("block_devices"), key=str)
        assert {field: got[field] for field in want} == want


def subjects(findings):
    return {(f["rule"], f["field"], g["address"], g["key"]) for f in findings for g in f["groups"]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("case", sorted({*EXPECTED, *PLANNED}), ids=lambda case: case.name)
def test_fixes_hold_and_settle(case, project):
    arguments = copy(case, project).get("args", [])
    before = contents(project.folder)
    fixing = project.check("--fix", *arguments)
    after = project.check(*arguments)
    assert after["errors"] == []
    assert subjects(after["findings"]) == subjects(fixing["findings"])
    assert not subjects(after["findings"]) & subjects(fixing["fixed"])
    once = contents(project.folder)
    assert (once != before) == bool(fixing["fixed"])
    assert project.check("--fix", *arguments)["fixed"] == []
    assert contents(project.folder) == once
