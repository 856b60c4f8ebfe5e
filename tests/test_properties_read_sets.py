"""Which roots a file concerns follows from what they read, however the path is written."""

import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, SLOW_EXAMPLES, Project, module

from eksnglint.config.settings import Options
from eksnglint.engine.run import Run

TYPE = "m6i.large"
# By name: the expression that gives a root its instance type, and the files that this takes.
ROUTES = {
    "own file": ('trimspace(file("type.txt"))', {"@/type.txt": TYPE}),
    "shared file": ('trimspace(file("../shared/type.txt"))', {"shared/type.txt": TYPE}),
    "computed path": (
        'trimspace(file(join("/", ["..", "data", join(".", ["kind", "dat"])])))',
        {"data/kind.dat": TYPE},
    ),
    "nested template": (
        'trimspace(templatefile("../shared/outer.tpl", {}))',
        {"shared/outer.tpl": '${file("../deep/inner.cfg")}', "deep/inner.cfg": TYPE},
    ),
    "file names": ('one(fileset("../names", "*"))', {f"names/{TYPE}": ""}),
    "linked variables": ("var.type", {"shared/common.tfvars": f'type = "{TYPE}"'}),
    "linked folder": (
        'yamldecode(file("linked/set.yaml")).type',
        {"far/set.yaml": f"type: {TYPE}"},
    ),
    "excluded module": (
        "module.kind.type",
        {"vendor/kind/main.tf": f'output "type" {{ value = "{TYPE}" }}'},
    ),
    "excluded file": ('trimspace(file("../vendor/type.txt"))', {"vendor/type.txt": TYPE}),
}
LINKS = {
    "linked variables": ("common.auto.tfvars", "../shared/common.tfvars"),
    "linked folder": ("linked", "../far"),
}
BESIDE = 'variable "type" { default = "t3.small" }\n'
CALL = 'module "kind" { source = "../vendor/kind" }\n'


def lay_out(project, routes):
    """Gives, for each file that holds a type, the roots that take it from there."""
    readers = {}
    project.write({".eksnglint.yaml": "exclude: [vendor]\n", "README.md": TYPE})
    for root, route in routes.items():
        expression, files = ROUTES[route]
        code = module(f"instance_types = [{expression}]") + BESIDE
        files = {name.replace("@", root): text for name, text in files.items()}
        project.write({f"{root}/main.tf": code + CALL * ("module" in route), **files})
        if route in LINKS:
            os.symlink(LINKS[route][1], project.folder / root / LINKS[route][0])
        for name, text in files.items():
            if TYPE in name + text:
                readers.setdefault(name, set()).add(root)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "applied"]):
        project.git(*command)
    return readers | {"README.md": set()}


def changes(project, *paths):
    report = json.loads(project.run("diff", "--format", "json", *paths).stdout)
    assert report["errors"] == []
    return report["changes"]


@SLOW_EXAMPLES
@given(st.lists(st.sampled_from(sorted(ROUTES)), min_size=3, max_size=3), st.data())
def test_diff_at_the_top_is_the_union_of_diff_on_each_root(tmp_path_factory, chosen, data):
    routes = dict(zip(("dev", "prod", "test"), chosen, strict=True))
    project = Project(tmp_path_factory.mktemp("roots"))
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(project.folder)
        readers = lay_out(project, routes)
        edited = data.draw(st.sets(st.sampled_from(sorted(readers)), min_size=1))
        for name in edited:
            project.write({name: project.read(name).replace("m6i", "m7i")})
            os.rename(name, name.replace("m6i", "m7i"))
        at_the_top = changes(project)
        assert at_the_top == [change for root in routes for change in changes(project, root)]
    expected = sorted({root for name in edited for root in readers[name]})
    assert [(c["root"], c["effect"]) for c in at_the_top] == [(r, "replace") for r in expected]


@pytest.mark.parametrize("route", ROUTES)
def test_a_named_file_stands_for_the_roots_that_read_it(project, route):
    readers = lay_out(project, {"dev": route, "prod": "own file"})
    for name, roots in readers.items():
        assert {group["root"] for group in project.show(name)["groups"]} == roots


def test_show_says_that_a_named_file_was_not_read_and_check_stays_quiet(project):
    project.write({"main.tf": module("disk_size = 100"), "nodes.json": "[]"})
    shown, checked = project.show("nodes.json"), project.check("nodes.json")
    assert (shown["groups"], [notice["path"] for notice in shown["unchecked"]]) == (
        [],
        ["nodes.json"],
    )
    assert (checked["findings"], checked["unchecked"]) == ([], [])


@pytest.mark.parametrize("folder", ["sources", "coverage"])
def test_the_quick_filter_rules_out_no_job_that_opens_the_file(folder, project):
    cases = sorted(path.parent for path in (FIXTURES / folder).glob("*/expect.json"))
    checked = 0
    for case in cases:
        copy = shutil.copytree(case, project.folder / case.name)
        os.chdir(copy)
        run = Run(["."], Options(select=()))
        for job, outcome in zip(run.jobs, run.outcomes("diff"), strict=True):
            for file in filter(os.path.isfile, outcome.reach.reads.opened):
                assert job.folder in {kept.folder for kept in Run([file], Options()).candidates}
                checked += 1
    assert checked >= len(cases)
