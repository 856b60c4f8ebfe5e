"""The package as users get it: a wheel, and real pre-commit installing from a git URL."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml
from support import REPOSITORY, Project, module

pytestmark = pytest.mark.installs


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of what is needed to build, as it is in the working tree."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("eksnglint", "rules", "scripts"):
        shutil.copytree(REPOSITORY / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, folder)
    for command in (["init"], ["add", "."], ["commit", "-m", "release"]):
        Project(folder).git(*command)
    return folder


def test_a_wheel_runs_outside_the_checkout_and_builds_no_parser(clone, project, tmp_path):
    build = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--quiet",
        "--no-deps",
        "-w",
        tmp_path,
        f"git+file://{clone}",
    ]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {path.name.partition("-")[0] for path in (tmp_path / "site").iterdir()} == {"eksnglint"}
    project.write({"main.tf": module('instance_types = ["m7g.large"]')})
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "EKSNGLINT_CACHE_DIR": str(tmp_path / "cache"),
    }
    script = "import eksnglint.cli as cli; print(cli.__file__); cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert done.stdout.startswith(str(tmp_path / "site"))
    assert "error[ami-architecture-mismatch]" in done.stdout
    assert not list((tmp_path / "cache").glob("tables-*"))


def test_the_hooks_under_pre_commit(clone, project, tmp_path):
    revision = Project(clone).git("rev-parse", "HEAD", text=True).stdout.strip()
    hooks = "[{id: eksnglint, args: [--fail-on, error]}, {id: eksnglint-fix, stages: [manual]}]"
    wrapper = 'variable "size" {}\n' + module(
        'ami_type = "BOTTLEROCKET_x86_64"\ndisk_size = var.size\n'
        'bootstrap_extra_args = templatefile("${path.module}/node.toml.tftpl", {})'
    )
    clean = {
        ".pre-commit-config.yaml": f"repos: [{{repo: {clone}, rev: '{revision}', hooks: {hooks}}}]",
        "live/main.tf": 'variable "size" {}\nmodule "c" {\n  source = "../modules/eks"\n'
        "  size = var.size\n}\n",
        "live/terraform.tfvars": "size = null\n",
        "modules/eks/main.tf": wrapper,
        "modules/eks/node.toml.tftpl": "[settings.kubernetes]\nmax-pods = 110\n",
    }
    project.write(clean).git("init")
    project.git("add", ".")
    project.git("commit", "-m", "clean")

    def staged(change, *arguments):
        project.write(clean | change).git("add", ".")
        environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}
        command = [sys.executable, "-m", "pre_commit", "run", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert "Passed" in staged({}, "--all-files").stdout
    for change, rule in (
        ({"live/terraform.tfvars": "size = 80\n"}, "disk-size-ignored"),
        (
            {"modules/eks/node.toml.tftpl": "[settings.kubernetes]\nmaxPods = 1\n"},
            "bottlerocket-unknown-setting",
        ),
        (
            {"modules/eks/main.tf": wrapper.replace("disk_size = var.size", "min_size = 5")},
            "scaling-bounds",
        ),
    ):
        done = staged(change)
        assert done.returncode == 1
        assert f"error[{rule}]" in done.stdout
    staged({"live/terraform.tfvars": "size = 80\n"}, "eksnglint-fix", "--hook-stage", "manual")
    assert "volume_size = var.size" in project.read("modules/eks/main.tf")


def test_the_github_action_annotates_summarises_and_fails(project, tmp_path):
    step = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]
    (tmp_path / "eksnglint").symlink_to(sys.prefix)
    project.write({"live/main.tf": module("disk_size = 100")})
    inputs = {"PATHS": "live", "ARGS": "--select\ndisk-size-ignored", "SARIF_FILE": "out.sarif"}
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": "summary.md"}
    command = ["bash", "-e", "-o", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, env=os.environ | inputs | runner, capture_output=True, text=True)
    assert step["env"].keys() == inputs.keys()
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=live/main.tf,line=7,")
    assert "1 error in 1 node group." in project.read("summary.md")
    assert '"ruleId": "disk-size-ignored"' in project.read("out.sarif")
