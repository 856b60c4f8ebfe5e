"""`diff` in working trees that git does not watch in full, or does not fill."""

import json

import pytest
from support import Project, module

SMALL, LARGE = (module(f'instance_types = ["m6i.{size}"]') for size in ("large", "xlarge"))
SHARED = 'module "nodes" {\n  source = "../modules/nodes"\n}\n'


def commit(project, files):
    project.write(files).git("init", "-b", "main")
    project.git("add", ".")
    project.git("commit", "-m", "applied")
    return project


def report(project, *arguments):
    found = json.loads(project.run("diff", "--format", "json", *arguments).stdout)
    assert found["errors"] == []
    return found


def effects(found):
    return {change["root"]: change["effect"] for change in found["changes"]}


def test_a_folder_named_diff_does_not_hide_a_change(project):
    commit(project, {"main.tf": SMALL, "diff/notes.txt": ""}).write({"main.tf": LARGE})
    assert effects(report(project)) == {".": "replace"}


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_was_told_to_overlook_is_seen(project, mark):
    commit(project, {"dev/main.tf": SMALL, "prod/main.tf": SMALL})
    project.git("update-index", mark, "dev/main.tf", "prod/main.tf")
    assert effects(report(project)) == {}
    project.write({"dev/main.tf": LARGE})
    (project.folder / "prod/main.tf").unlink()
    assert effects(report(project)) == {"dev": "replace", "prod": "delete"}


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_root_outside_a_sparse_checkout_is_compared_as_git_has_it(project, index):
    commit(project, {"dev/main.tf": SMALL, "prod/main.tf": SMALL, "test/main.tf": SMALL})
    commit(project, {"prod/main.tf": LARGE})
    project.git("sparse-checkout", "set", index, "dev")
    project.write({"dev/main.tf": LARGE})
    assert effects(report(project)) == {"dev": "replace"}
    assert effects(report(project, "--base", "HEAD~")) == {"dev": "replace", "prod": "replace"}


def test_an_edited_module_reaches_its_callers_outside_the_checkout(project):
    commit(project, {"modules/nodes/main.tf": SMALL, "prod/main.tf": SHARED})
    project.git("sparse-checkout", "set", "modules")
    project.write({"modules/nodes/main.tf": LARGE})
    assert effects(report(project)) == {"prod": "replace"}


def test_what_a_partial_clone_lacks_is_unchecked_and_not_deleted(project, tmp_path, monkeypatch):
    commit(project, {"dev/main.tf": SMALL, "prod/main.tf": SMALL + "# prod\n"})
    commit(project, {"prod/main.tf": LARGE + "# prod\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    clone = Project(tmp_path / "clone")
    project.git("clone", "--filter=blob:none", "--sparse", project.folder.as_uri(), clone.folder)
    clone.git("sparse-checkout", "set", "dev")
    monkeypatch.chdir(clone.write({"dev/main.tf": LARGE}).folder)
    found = report(clone, "--base", "HEAD~")
    assert effects(found) == {"dev": "replace"}
    assert [notice["path"] for notice in found["unchecked"]] == ["prod/main.tf"]
    assert report(clone, "dev")["unchecked"] == []
