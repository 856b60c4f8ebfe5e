"""Which roots a path stands for, and which files are passed over."""

import os

import pytest
from support import module

from eksnglint.workspace.index import Index

RULE = "disk-size-ignored"
FAULTY = module("disk_size = 100")
WRAPPER = 'variable "size" {}\n' + module(
    'disk_size = var.size\npre_bootstrap_user_data = file("${path.module}/../../shared/boot.sh")'
)


def root(name):
    return {
        f"live/{name}/main.tf": 'variable "size" {}\nmodule "c" {\n'
        '  source = "../../modules/eks"\n  size = var.size\n}\n',
        f"live/{name}/terraform.tfvars": "size = 80\n",
    }


@pytest.fixture
def monorepo(project):
    project.write({**root("dev"), **root("prod"), "modules/eks/main.tf": WRAPPER})
    project.write(
        {"shared/boot.sh": "echo hello\n", "dns/main.tf": "locals {\n  a = 1\n}\n", "README.md": ""}
    )
    project.git("init")
    return project


@pytest.mark.parametrize(
    ("changed", "roots"),
    [
        ("live/dev/terraform.tfvars", ["dev"]),
        ("live/prod/main.tf", ["prod"]),
        ("modules/eks/main.tf", ["dev", "prod"]),
        ("shared/boot.sh", ["dev", "prod"]),
        ("dns/main.tf", []),
        ("README.md", []),
        ("live", ["dev", "prod"]),
    ],
)
def test_a_file_stands_for_the_roots_that_use_it(monorepo, changed, roots):
    assert monorepo.places(RULE, changed) == [f"live/{name}/terraform.tfvars:1" for name in roots]


def test_a_file_whose_name_is_computed_or_configured_finds_its_root(project):
    computed = 'variable "env" {\n  default = "prod"\n}\n' + module(
        'disk_size = yamldecode(file("../sizes/${var.env}.yaml")).size'
    )
    project.write({"a/main.tf": computed, "sizes/prod.yaml": "size: 80\n"})
    project.write(
        {
            "b/main.tf": 'variable "size" {}\n' + module("disk_size = var.size"),
            "vars/b.tfvars": "size = 90\n",
        }
    )
    project.write({".eksnglint.yaml": "environments: [{root: b, var-files: [vars/b.tfvars]}]"}).git(
        "init"
    )
    assert project.places(RULE, "sizes/prod.yaml") == ["sizes/prod.yaml:1"]
    assert project.places(RULE, "vars/b.tfvars") == ["vars/b.tfvars:1"]
    assert len(project.places(RULE, ".eksnglint.yaml")) == 2


def test_downloads_and_what_git_ignores_are_skipped(project):
    folders = (".terraform/modules/x", ".terragrunt-cache/x", "node_modules/x", "build", "kept")
    project.write({f"{folder}/main.tf": FAULTY for folder in folders} | {".gitignore": "build/\n"})
    project.git("init")
    assert project.places(RULE) == ["kept/main.tf:7"]
    assert (
        project.places(RULE, "build")
        == project.places(RULE, "build/main.tf")
        == ["build/main.tf:7"]
    )


def test_a_root_still_reads_its_own_ignored_variables(monorepo):
    monorepo.write({".gitignore": "*.tfvars\n", "live/dev/mine.tfvars": "size = 99\n"})
    assert monorepo.places(RULE, "live/dev") == ["live/dev/terraform.tfvars:1"]


def test_a_linked_file_is_reported_once_at_its_target(project):
    project.write({"common/eks.inc": FAULTY, "a/x.tf": "", "b/x.tf": ""})
    for name in "ab":
        (project.folder / name / "eks.tf").symlink_to("../common/eks.inc")
    assert project.places(RULE) == project.places(RULE, "common/eks.inc") == ["common/eks.inc:7"]


def test_link_loops_and_named_pipes_end_cleanly(project):
    project.write({"good/main.tf": FAULTY, "odd/main.tf": FAULTY})
    (project.folder / "good" / "again").symlink_to("..")
    (project.folder / "odd" / "loop.tf").symlink_to("loop.tf")
    os.mkfifo(project.folder / "odd" / "pipe.tf")
    os.mkfifo(project.folder / "pipe.yaml")
    report = project.check("--select", RULE)
    assert [error["path"] for error in report["errors"]] == ["odd/loop.tf", "odd/pipe.tf"]
    assert "good/main.tf" in [finding["path"] for finding in report["findings"]]


def test_an_unrelated_broken_folder_is_not_needed(project):
    report = project.write({"eks/main.tf": FAULTY, "skeleton/main.tf": "name = ${name"}).check()
    assert report["errors"] == []


@pytest.mark.parametrize(("mention", "findings"), [("", 0), ("# ", 1)])
def test_an_add_on_in_another_root_counts(project, mention, findings):
    release = f'resource "helm_release" "a" {{\n  {mention}chart = "gpu-operator"\n}}\n'
    project.write(
        {"eks/main.tf": module('instance_types = ["g5.xlarge"]'), "apps/main.tf": release}
    )
    assert len(project.places("gpu-without-accelerated-ami")) == findings


def test_skipping_changes_no_result(monorepo, monkeypatch):
    skipping = monorepo.check()
    monkeypatch.setattr(Index, "is_relevant_text", lambda self, text: True)
    assert skipping["findings"]
    assert monorepo.check() == skipping


def test_many_roots_in_parallel_give_what_one_process_gives(project, monkeypatch):
    project.write(
        {f"root{index:02}/main.tf": module(f"disk_size = {50 + index}") for index in range(16)}
    )
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    alone = project.check()
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    assert len(alone["findings"]) == 32
    assert project.check() == alone


@pytest.mark.parametrize("named", ["values.yaml", "templates/class.yaml"])
def test_a_file_of_a_chart_stands_for_the_root_that_installs_it(project, named):
    template = (
        "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: work}\nspec:\n"
        "  amiSelectorTerms: [{alias: bottlerocket@1.50.0}]\n  blockDeviceMappings:\n"
        "    - deviceName: {{ .Values.device }}\n      ebs: {volumeSize: 100Gi, encrypted: true}\n"
    )
    release = (
        'resource "helm_release" "a" {\n  chart = "${path.module}/../charts/nodes"\n'
        '  values = [yamlencode({ device = "/dev/xvda" })]\n}\n'
    )
    files = {
        "charts/nodes/Chart.yaml": "apiVersion: v2\nname: nodes\n",
        "charts/nodes/values.yaml": "device: /dev/xvdb\n",
        "charts/nodes/templates/class.yaml": template,
        "live/main.tf": release,
    }
    whole = project.write(files).check()["findings"]
    assert "bottlerocket-wrong-volume" in {finding["rule"] for finding in whole}
    assert project.check(f"charts/nodes/{named}")["findings"] == whole


@pytest.mark.parametrize(
    ("written", "groups"),
    [('"See notes.txt"', 0), ('file("../notes.txt")', 1), ('file("${local.up}notes.txt")', 1)],
)
def test_only_reading_it_makes_a_file_stand_for_a_root(project, written, groups):
    root = 'locals {\n  up = "../"\n}\n' + module(f"pre_bootstrap_user_data = {written}")
    report = project.write({"live/main.tf": root, "notes.txt": ""}).check("notes.txt")
    assert report["summary"]["groups"] == groups


@pytest.mark.parametrize(
    ("value", "files"),
    [
        ("var.script", {"live/terraform.tfvars": 'script = "../s/boot.sh"'}),
        ("var.script", {"envs/prod.tfvars": 'script = "../s/boot.sh"'}),
        ('yamldecode(file("../c.yaml")).script', {"c.yaml": "script: ../s/boot.sh"}),
    ],
)
def test_a_script_stands_for_the_root_whose_values_name_it(project, value, files):
    root = 'variable "script" {}\n' + module(f"pre_bootstrap_user_data = file({value})")
    project.write({"live/main.tf": root, "s/boot.sh": "echo\n", "s/other.sh": ""} | files)
    assert project.check("s/boot.sh")["summary"]["groups"] == 1
    assert project.check("s/other.sh")["summary"]["groups"] == 0
