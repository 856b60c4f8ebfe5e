import json
import os
import subprocess
import sys

import pytest
from support import module

import eksnglint
from eksnglint.checks import CHECKS
from eksnglint.data import catalogue
from eksnglint.report import FORMATS

FAULTY = module("disk_size = 100")


def test_the_report_says_what_was_asked_what_nodes_get_and_the_edit(project):
    project.write(
        {
            "main.tf": 'variable "node_groups" {}\n\nmodule "eks" {\n'
            '  source                  = "terraform-aws-modules/eks/aws"\n'
            '  version                 = "~> 20.0"\n'
            "  eks_managed_node_groups = var.node_groups\n}\n",
            "terraform.tfvars": "node_groups = {\n  spot = {\n"
            '    ami_type  = "BOTTLEROCKET_x86_64"\n'
            "    disk_size = 128\n  }\n}\n",
        }
    )
    result = project.run("--select", "disk-size-ignored")
    assert result.exit_code == 1
    for expected in (
        "error[disk-size-ignored]: disk_size = 128 has no effect; nodes get a 20 GiB data volume\n"
        "  --> terraform.tfvars:4:5\n   |\n 4 |     disk_size = 128\n   |     ^^^^^^^^^^^^^^^\n"
        '   = module.eks, group "spot" (Bottlerocket, module 20.37.2), '
        "through var.node_groups at main.tf:6\n",
        "(applying this rolls the group's nodes)\n   -     disk_size = 128\n",
        '   +         device_name = "/dev/xvdb"\n',
        "1 error in 1 node group.",
    ):
        assert expected in result.stdout


def test_check_is_the_default_command(project):
    project.write({"main.tf": FAULTY})
    outputs = {project.run(*arguments).stdout for arguments in ([], ["."], ["check"], ["main.tf"])}
    assert len(outputs) == 1
    assert "disk-size-ignored" in outputs.pop()


@pytest.mark.parametrize("format", FORMATS)
def test_exit_status_is_the_same_in_every_format(project, format):
    project.write(
        {"a/main.tf": FAULTY, "b/main.tf": module("max_size = 4"), "c/main.tf": FAULTY[:-3]}
    )
    statuses = [
        project.run("--format", format, "--fail-on", "error", path).exit_code for path in "bac"
    ]
    assert statuses == [0, 1, 2]


@pytest.mark.parametrize(
    ("level", "status"), [("note", 1), ("warning", 1), ("error", 0), ("never", 0)]
)
def test_fail_on(project, level, status):
    plain = module('block_device_mappings = { a = { device_name = "/dev/xvda", ebs = {} } }')
    assert project.write({"main.tf": plain}).run("--fail-on", level).exit_code == status


def test_a_path_with_no_node_groups_says_what_was_searched(project):
    result = project.write(
        {"a.tf": 'resource "aws_s3_bucket" "logs" {}\n', "b.yaml": "", "c.yml": ""}
    ).run()
    searched = (
        "Searched 1 Terraform file and 2 YAML files; Pulumi, CDK and CloudFormation are not read."
    )
    assert (result.exit_code, result.stdout) == (0, f"No node groups found. {searched}\n")


def test_a_reference_cycle_is_named(project):
    cycle = "locals {\n  a = local.b\n  b = local.a\n}\n"
    report = project.write({"main.tf": cycle + module("disk_size = local.a")}).check()
    assert [e["message"] for e in report["errors"]] == [
        "reference cycle: local.a -> local.b -> local.a"
    ]


def test_a_crash_in_one_rule_is_our_bug_and_the_rest_still_run(project, monkeypatch):
    monkeypatch.setitem(CHECKS, "scaling-bounds", [lambda estate: [1 / 0]])
    project.write({"main.tf": FAULTY})
    report = project.check()
    (error,) = report["errors"]
    assert error["path"] == "main.tf"
    assert "a bug in eksnglint" in error["message"]
    assert "scaling-bounds" in error["message"]
    assert "disk-size-ignored" in {finding["rule"] for finding in report["findings"]}
    assert project.run().exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "environment", "is_colored"),
    [
        ([], {}, False),
        ([], {"FORCE_COLOR": "1"}, True),
        ([], {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        (["--color", "always"], {"NO_COLOR": "1"}, True),
        (["--color", "never"], {"FORCE_COLOR": "1"}, False),
    ],
)
@pytest.mark.parametrize("command", ["check", "show", "rules"])
def test_colour(project, command, arguments, environment, is_colored):
    result = project.write({"main.tf": FAULTY}).run(command, *arguments, env=environment)
    assert ("\x1b[" in result.stdout) == is_colored


def test_show_gives_asked_beside_effective(project):
    assert "(asked 100)" in project.write({"main.tf": FAULTY}).run("show").stdout


def test_rules_and_explain(project):
    listed = [line.split()[0] for line in project.run("rules").stdout.splitlines()]
    assert listed == list(catalogue.rule_names())
    assert "ebs-encryption-by-default" in project.run("explain", "unencrypted-data-volume").stdout
    described = json.loads(project.run("rules", "--format", "json").stdout)["rules"]
    assert [rule["name"] for rule in described if not rule["on_by_default"]] == ["floating-ami"]


@pytest.mark.parametrize(
    ("words", "offered"),
    [("eksnglint ex", "explain"), ("eksnglint explain disk-", "disk-size-ignored"),
     ("eksnglint --select name-too-long,ssh", "name-too-long,ssh-open-to-world")],
)  # fmt: skip
def test_shell_completion(project, words, offered):
    environment = {"_EKSNGLINT_COMPLETE": "bash_complete", "COMP_WORDS": words}
    environment["COMP_CWORD"] = str(words.count(" "))
    assert f"plain,{offered}\n" in project.run(env=environment, prog_name="eksnglint").stdout


def test_a_closed_pipe_ends_cleanly(project):
    project.write({"main.tf": FAULTY})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "eksnglint"], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_ctrl_c_ends_cleanly(project, monkeypatch):
    def interrupt(estate):
        raise KeyboardInterrupt

    monkeypatch.setitem(CHECKS, "scaling-bounds", [interrupt])
    result = project.write({"main.tf": FAULTY}).run()
    assert (result.exit_code, result.output) == (130, "")


def test_the_library_interface(project):
    project.write({"main.tf": 'variable "size" {}\n' + module("disk_size = var.size")})
    result = eksnglint.check(project.folder, variables={"size": "64"}, select=["disk-size-ignored"])
    assert [finding.message[:14] for finding in result.findings] == ["disk_size = 64"]
    assert [group["key"] for group in eksnglint.show(["."]).groups] == ["main"]
    with pytest.raises(eksnglint.UsageError):
        eksnglint.check("nowhere")


CLEAN = module(
    'block_device_mappings = { a = { device_name = "/dev/xvda", ebs = { encrypted = true } } }'
)
UNREAD = 'module "a" {\n  source = "acme/eks/aws"\n}\n'


@pytest.mark.parametrize(
    ("text", "path", "status"),
    [
        (CLEAN, ".", 0),
        (CLEAN + UNREAD, ".", 1),
        (UNREAD, "main.tf", 1),
        ("", ".", 1),
        ("", "main.tf", 0),
    ],
)
def test_fail_on_unchecked(project, text, path, status):
    assert project.write({"main.tf": text}).run(path).exit_code == 0
    assert project.run("--fail-on-unchecked", path).exit_code == status
    assert (
        project.write({".eksnglint.yaml": "fail-on-unchecked: true"}).run(path).exit_code == status
    )


@pytest.mark.parametrize("redirection", [">&-", "- <&-"])
def test_a_closed_stream_gives_no_traceback(project, redirection):
    command = f"{sys.executable} -m eksnglint {redirection}"
    done = subprocess.run(command, shell=True, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)


@pytest.mark.parametrize("typed", ["shwo", "sho"])
def test_a_mistyped_command(project, typed):
    result = project.run(typed)
    assert result.exit_code == 2
    assert "did you mean `eksnglint show`?" in result.stderr


def test_the_hook_honours_the_configured_baseline_and_threshold(project):
    project.write({"a/main.tf": module("disk_size = 50"), "b/main.tf": module("disk_size = 60")})
    assert project.write({".eksnglint.yaml": "fail-on: never"}).run("a/main.tf").exit_code == 0
    assert project.run("--fail-on", "error", "a/main.tf").exit_code == 1
    project.write({".eksnglint.yaml": "baseline: accepted.json"})
    assert project.run("--write-baseline", "accepted.json").exit_code == 0
    assert project.run("a/main.tf").exit_code == 0
    project.write({"b/main.tf": module("")})
    assert project.check()["summary"]["stale_baseline_entries"] == 1
    assert project.check("a")["summary"]["stale_baseline_entries"] == 0


def test_standard_input_can_stand_for_a_file(project):
    project.write({"main.tf": 'variable "size" {}\n' + module("disk_size = var.size")})
    for paths in ((), ("-",), (".",)):
        arguments = ("--format", "concise", "--stdin-filename", "terraform.tfvars", *paths)
        done = project.run(*arguments, input="\nsize = 80\n")
        assert "terraform.tfvars:2:1: error[disk-size-ignored]" in done.stdout
    unsaved = ("--stdin-filename", "main.tf")
    patch = project.run("--diff", *unsaved, input=module("disk_size = 90")).stdout
    assert "volume_size = 90" in patch
    assert project.run("--fix", *unsaved, input=module("disk_size = 90")).exit_code == 2
    assert "var.size" in project.read("main.tf")


def test_the_server_says_how_to_install_what_it_needs(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    done = project.run("server")
    assert (done.exit_code, "eksnglint[server]" in done.stderr) == (2, True)


def test_a_hook_that_finds_nothing_loads_no_evaluator(project):
    project.write({"vpc/main.tf": 'resource "aws_vpc" "a" {}\n', "eks/main.tf": module("")})
    command = [sys.executable, "-X", "importtime", "-m", "eksnglint", "vpc/main.tf"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "eksnglint.workspace.roots" in loaded
    assert not {"eksnglint.model.group", "eksnglint.hcl", "yaml", "rich"}.intersection(loaded)


@pytest.mark.parametrize("command", ["diff", "upgrade", "server"])
def test_a_folder_named_like_a_command_is_linted_only_when_asked(project, command):
    project.write({f"{command}/main.tf": module("disk_size = 100")})
    assert f" {command} [OPTIONS]" in project.run(command, "--help").stdout
    assert "disk-size-ignored" in project.run("check", command).stdout
    assert "disk-size-ignored" in project.run(f"./{command}").stdout
