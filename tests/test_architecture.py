"""Imports follow the flow in docs/architecture.md."""

import re

import pytest
from support import REPOSITORY

PACKAGE = REPOSITORY / "eksnglint"
FLOW = re.findall(r"(?m)^\| `(\w+)/`", (REPOSITORY / "docs" / "architecture.md").read_text())


def imports(package):
    text = "".join(path.read_text() for path in (PACKAGE / package).rglob("*.py"))
    return set(re.findall(r"(?m)^\s*(?:from|import) (?:eksnglint\.)?(\w+)", text))


def test_every_package_is_in_the_flow():
    assert set(FLOW) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}


@pytest.mark.parametrize("package", FLOW)
def test_nothing_imports_against_the_flow(package):
    assert not imports(package) & {*FLOW[FLOW.index(package) + 1 :], "api", "cli"}
    assert package == "hcl" or not imports(package) & {"hcl2", "lark"}


def test_rules_know_only_the_model_and_the_facts():
    assert imports("checks") & set(FLOW) == {"checks", "model", "data"}
