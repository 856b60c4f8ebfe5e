"""Imports follow the flow in docs/architecture.md."""

import ast
import graphlib
import importlib
import re

import pytest
from support import REPOSITORY

PACKAGE = REPOSITORY / "eksnglint"
ROWS = re.findall(
    r"(?m)^\| (`\w+(?:/|\.py)`.*?) \|", (REPOSITORY / "docs/architecture.md").read_text()
)
FLOW = [name for row in ROWS for name in re.findall(r"`(\w+)", row)]
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path.read_text()
    for path in PACKAGE.rglob("*.py")
}


def imports(module):
    """Lazy ones too. Ours come without the leading `eksnglint.`."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module])):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return {name.removeprefix("eksnglint.") for name in found if name.split(".")[0] not in FLOW}


IMPORTS = {module: imports(module) for module in MODULES}


def places_used_by(place):
    modules = [module for module in MODULES if module.split(".")[0] == place]
    return {name.split(".")[0] for module in modules for name in IMPORTS[module]}


def test_everything_is_in_the_flow():
    assert set(FLOW) == {module.split(".")[0] for module in MODULES}


@pytest.mark.parametrize("place", FLOW)
def test_nothing_imports_against_the_flow(place):
    assert not places_used_by(place) & set(FLOW[FLOW.index(place) + 1 :])
    assert place == "hcl" or not places_used_by(place) & {"hcl2", "lark"}


def test_there_is_no_cycle():
    graph = {module: names & MODULES.keys() for module, names in IMPORTS.items()}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)


def test_rules_and_readers_know_no_syntax():
    assert not places_used_by("checks") & {"hcl", "terraform", "workspace", "sources"}
    assert not places_used_by("groups") & {"hcl", "workspace"}


def test_only_the_store_reads_the_users_files():
    touches_disk = re.compile(
        r"os\.(scandir|listdir|walk|stat|path\.(l?exists|isfile|isdir|realpath))\b|\bglob\.|(?<![\w.])open\("
    )
    # The others read our own data or cache, or write.
    allowed = ("workspace.store", "workspace.cache", "data.", "hcl.grammar", "fix.write")
    assert [
        name
        for name, text in MODULES.items()
        if touches_disk.search(text) and not name.startswith(allowed)
    ] == []


def test_the_patterns_that_stay_strings_compile():
    """Python would refuse a faulty one only in the run that first needs it."""
    used = re.compile(r"\b(?:re\.(?!escape)\w+|substitute)\(\s*(_?[A-Z][A-Z_0-9]*)[,)]")
    patterns = [
        getattr(importlib.import_module(f"eksnglint.{module}"), name)
        for module, text in MODULES.items()
        for name in used.findall(text)
    ]
    assert len({re.compile(pattern) for pattern in patterns}) > 100
