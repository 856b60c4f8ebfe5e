"""The GitHub Action's script, run by bash as the runner runs it."""

import os
import subprocess
import sys

import pytest
import yaml
from support import REPOSITORY, module


@pytest.fixture
def action(project, tmp_path):
    step = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]
    (tmp_path / "eksnglint").symlink_to(sys.prefix)
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": "summary.md"}

    def run(**inputs):
        assert inputs.keys() <= step["env"].keys()
        variables = os.environ | dict.fromkeys(step["env"], "") | {"PATHS": "live"} | runner
        command = ["bash", "-e", "-o", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=variables | inputs, capture_output=True, text=True)

    return run


def test_it_annotates_summarises_and_fails(project, action):
    project.write({"live/main.tf": module("disk_size = 100")})
    done = action(ARGS="--select\ndisk-size-ignored", SARIF_FILE="my report.sarif")
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=live/main.tf,line=7,")
    assert "1 error in 1 node group." in project.read("summary.md")
    assert '"ruleId": "disk-size-ignored"' in project.read("my report.sarif")


@pytest.mark.parametrize(
    ("inputs", "status"),
    [({}, 0), ({"DIFF_ARGS": "--fail-on roll"}, 1), ({"DIFF_BASE": "origin/gone"}, 2)],
)
def test_it_says_what_a_change_does(project, action, inputs, status):
    project.write({"live/main.tf": module('tags = { team = "a" }')}).git("init")
    project.git("add", ".")
    project.git("commit", "-m", "before")
    project.write({"live/main.tf": module('tags = { team = "b" }')})
    done = action(**{"DIFF_BASE": "HEAD"} | inputs)
    assert done.returncode == status
    assert ("roll" in project.read("summary.md")) == (status != 2)
    assert "1 node group" in project.read("summary.md")


def test_quotes_group_words_and_nothing_is_expanded(project, action):
    project.write({"my live/main.tf": module("disk_size = 100")})
    done = action(PATHS="'my live'", ARGS='--output "json=$(echo a) $HOME.json"')
    assert done.returncode == 1
    assert '"path": "my live/main.tf"' in project.read("$(echo a) $HOME.json")


def test_an_open_quote_is_an_error(project, action):
    project.write({"live/main.tf": module("")})
    done = action(ARGS="--var 'team=a")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No closing quotation" in done.stderr


def test_one_run_writes_several_formats(project):
    project.write({"main.tf": module("disk_size = 100")})
    done = project.run("--format", "concise", "--output", "json=a", "--output", "junit=b=c")
    assert "\nmain.tf:7:" in done.stdout
    assert project.read("a").startswith("{")
    assert project.read("b=c").startswith("<?xml")
    assert "-->" in project.run("--format", "json", "--output", "env=prod.json").stdout
    assert project.read("env=prod.json") == project.read("a")
