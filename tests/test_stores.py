"""The disk, unsaved text and a git revision give the same results for the same content."""

import os
import pickle
import shutil
import sys

import pytest
from support import module

import eksnglint
from eksnglint.config.settings import Options
from eksnglint.engine.run import Run
from eksnglint.model.span import InputError
from eksnglint.workspace import git
from eksnglint.workspace.revision import Revision
from eksnglint.workspace.store import DISK, Overlay

POOL = """apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: a}
spec: {disruption: {consolidationPolicy: WhenUnderutilized}}
"""
ESTATE = {
    ".eksnglint.yaml": "ignore: [unencrypted-data-volume]\n",
    "live/main.tf": 'module "a" {\n  source = "../modules/a"\n}\n',
    "modules/a/main.tf": module(
        'disk_size = sum([for f in fileset(path.module, "**/*.txt") : file("${path.module}/${f}")])'
    ),
    "modules/a/deep/er/size.txt": "77",
    "grunt/root.hcl": "inputs = { eks_managed_node_groups = { a1 = { disk_size = 55 } } }\n",
    "grunt/eks/terragrunt.hcl": 'include {\n  path = find_in_parent_folders("root.hcl")\n}\n'
    'terraform {\n  source = "tfr:///terraform-aws-modules/eks/aws?version=20.37.2"\n}\n',
    "k8s/pool.yaml": POOL,
    "k8s/patch.yaml": POOL,
    "k8s/kustomization.yaml": "patches:\n- path: patch.yaml\n",
}


def checked(store):
    run = Run(["."], Options(store=store))
    return run.check(run.outcomes("check"))


def committed(project, kept=frozenset()):
    project.git("add", ".")
    project.git("commit", "-m", "all")
    top = os.getcwd()
    return Revision(top, git.commit_of(top, "HEAD"), top, DISK, kept)


@pytest.mark.parametrize("form", ["overlay", "revision"])
def test_an_estate_that_is_not_on_disk(project, form):
    project.write(ESTATE).git("init")
    expected = checked(DISK)
    assert {finding.path for finding in expected.findings} == {
        "modules/a/main.tf",
        "grunt/root.hcl",
        "k8s/pool.yaml",
    }
    assert "disk_size = 77 " in expected.findings[-1].message
    store = Overlay(DISK, {os.path.abspath(name): text.encode() for name, text in ESTATE.items()})
    if form == "revision":
        store = pickle.loads(pickle.dumps(committed(project)))
    os.remove(".eksnglint.yaml")
    for folder in ("live", "modules", "grunt", "k8s"):
        shutil.rmtree(folder)
    assert checked(store) == expected


def test_a_revision_follows_links_and_survives_a_loop(project):
    project.write({"real/a.tf": "a"}).git("init")
    os.symlink("real", "link")
    os.symlink("loop", "loop")
    store = committed(project)
    shutil.rmtree("real")
    assert store.read_bytes("link/a.tf") == b"a"
    assert store.real_path("link/../link/a.tf") == os.path.abspath("real/a.tf")
    with pytest.raises(InputError):
        store.read_bytes("loop")


def test_a_revision_keeps_what_git_ignores_and_nothing_else(project):
    project.write({".gitignore": "*.tfvars\n", "a.tfvars": "kept"}).git("init")
    store = committed(project, git.ignored(os.getcwd()))
    project.write({"new.tf": ""})
    assert sorted(entry.name for entry in store.entries(".")) == [".git", ".gitignore", "a.tfvars"]
    assert store.read_bytes("a.tfvars") == b"kept"
    assert not store.exists("new.tf")


def test_a_revision_runs_no_filter(project):
    project.write({"a.tf": "a"}).git("init")
    store = committed(project)
    project.write({".git/info/attributes": "* filter=marks\n"})
    project.git("config", "filter.marks.smudge", "touch ran")
    assert store.read_bytes("a.tf") == b"a"
    assert not os.path.exists("ran")


def test_the_library_leaves_the_recursion_limit_alone(project):
    project.write({"main.tf": module("disk_size = 50")})
    before = sys.getrecursionlimit()
    assert eksnglint.check().findings
    assert sys.getrecursionlimit() == before
