"""A marker that is planted where secrets are kept appears in no output. All are made up."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SLOW_EXAMPLES, Project

import eksnglint
from eksnglint.api import make_options
from eksnglint.fields.table import FIELDS
from eksnglint.report import FORMATS, changes, render
from eksnglint.server import hover, offers
from eksnglint.server.buffers import Buffers

MARKER = "zqxwvk"
EVERY_FIELD = ",".join([*(name for name in FIELDS if name != "user_data"), "tags.team"])
# Where a value that git does not hold comes from, and the expression that reads it.
ORIGINS = {
    "ignored variable file": "var.given",
    "--var": "var.given",
    "TF_VAR_": "var.given",
    "ignored code": "local.given",
    "ignored text": 'trimspace(file("secret.txt"))',
    "ignored yaml": 'yamldecode(file("secret.yaml")).given',
}
OPERATIONS = [
    "@",
    '"a-${@}-b"',
    "upper(@)",
    'format("%s.x", @)',
    "base64encode(@)",
    "strrev(@)",
    "substr(@, 0, 6)",
    'replace(@, "-", "_")',
    "keys({ (@) = 1 })[0]",
    "jsondecode(jsonencode([@]))[0]",
    'split("-", @)[0]',
]
USES = [
    "labels = { team = @ }",
    'labels = { "kubernetes.io/${@}" = "a" }',
    "tags = { team = @ }",
    "tags = { (@) = 1 }, subnet_ids = [@], vpc_security_group_ids = [@]",
    "create_iam_role = false, iam_role_arn = @",
    "instance_types = [@]",
    "ami_type = @",
    "ami_id = @",
    'name = "${@}-and-then-a-name-that-is-much-too-long"',
    'taints = { a = { key = "a", value = @, effect = @ } }',
    "block_device_mappings = { a = { device_name = @, ebs = { kms_key_id = @ } } }",
    'pre_bootstrap_user_data = "echo ${@}"',
    "unknown_key = @",
]
SCRIPT_LINES = [
    "docker login -u ci --password-stdin <<< @",
    "echo @ > /var/lib/agent/join",
    "/etc/eks/bootstrap.sh main --join @",
    "amazon-linux-extras install @",
    "DEPLOY_PAT=@",
]
SCRIPTS = [
    'pre_bootstrap_user_data = "%s"',
    'post_bootstrap_user_data = "%s"',
    'user_data = "%s"',
    'cloudinit_pre_nodeadm = [{ content_type = "text/x-shellscript", content = "%s" }]',
    'cloudinit_pre_nodeadm = [{ content_type = "text/x-shellscript", content = file("run.sh") }]',
    'ami_type = "BOTTLEROCKET_x86_64", bootstrap_extra_args = "%s"',
]
MAIN = """
variable "given" { default = "plain" }
module "eks" {
  source          = "terraform-aws-modules/eks/aws"
  version         = "20.37.2"
  cluster_version = "1.33"
  eks_managed_node_groups = {
    main = merge({ ami_type = "AL2023_x86_64_STANDARD" }, { %s })
    more = { disk_size = 50, %s }
  }
}
"""


def spellings():
    return [MARKER, MARKER.upper(), MARKER[::-1], "enF4d3Zr"]  # The last is its base64.


def everything_printed(project, variables):
    """Every format of every command, what an editor is sent, and the cache."""
    flags = [f"--var={name}={value}" for name, value in variables.items()]
    checked = eksnglint.check(select=["all"], variables=variables)
    compared = eksnglint.diff(variables=variables)
    assert checked.findings and compared.changes
    texts = [render(format, checked) for format in FORMATS]
    texts += [changes.render(format, compared) for format in changes.FORMATS]
    for command in (
        ["show"],
        ["show", "--format", "json"],
        ["show", "--group", "main"],
        ["show", "--format", "csv", "--fields", EVERY_FIELD],
        ["show", "--format", "markdown", "--fields", EVERY_FIELD],
        ["show", "--format", "json", "--fields", EVERY_FIELD],
        ["check", "--diff"],
        ["check", "--write-baseline", "../baseline.json"],
        ["upgrade", "--to", "21", "--diff"],
    ):
        texts.append(project.run(*command, *flags).output)
    texts.append(project.read("../baseline.json"))

    buffers = Buffers(make_options(variables.items(), None, (), None, False))
    path, text = os.path.realpath("main.tf"), project.read("main.tf")
    buffers.edit(path, text.encode())
    buffers.lint_waiting()
    problems = buffers.problems()
    texts += [repr(problems), hover.describe(path, text.split("\n"), 8, buffers.options)]
    texts += [offer.title for offer in offers.offers(problems.findings[0], buffers.options)]
    cache = Path(os.environ["EKSNGLINT_CACHE_DIR"])
    return "\n".join([*texts, *(file.read_text("latin-1") for file in cache.glob("trees-*"))])


def committed(tmp_path_factory, monkeypatch, files):
    folder = tmp_path_factory.mktemp("secrets") / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    project = Project(folder).write({".gitignore": "secret*\n", **files})
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "applied"]):
        project.git(*command)
    return project


@SLOW_EXAMPLES
@given(st.sampled_from(sorted(ORIGINS)), st.sampled_from(OPERATIONS), st.sampled_from(USES))
def test_a_value_that_git_does_not_hold(tmp_path_factory, origin, operation, use):
    secret, setting = f"{MARKER}-7up", use.replace("@", operation.replace("@", ORIGINS[origin]))
    files = {
        "ignored variable file": {"secret.auto.tfvars": f'given = "{secret}"\n'},
        "ignored code": {"secret.tf": f'locals {{\n  given = "{secret}"\n}}\n'},
        "ignored text": {"secret.txt": f"{secret}\n"},
        "ignored yaml": {"secret.yaml": f"given: {secret}\n"},
    }.get(origin, {})
    with pytest.MonkeyPatch.context() as monkeypatch:
        if origin == "TF_VAR_":
            monkeypatch.setenv("TF_VAR_given", secret)
        project = committed(tmp_path_factory, monkeypatch, {"main.tf": MAIN % ("", ""), **files})
        project.write({"main.tf": MAIN % (setting, setting)})
        printed = everything_printed(project, {"given": secret} if origin == "--var" else {})
    assert [word for word in spellings() if word in printed] == []


@SLOW_EXAMPLES
@given(st.sampled_from(SCRIPT_LINES), st.sampled_from(SCRIPTS))
def test_user_data(tmp_path_factory, line, script):
    def files(secret):
        written = line.replace("@", secret)
        setting = script.replace("%s", written)
        return {"main.tf": MAIN % (setting, setting), "run.sh": f"#!/bin/bash\n{written}\n"}

    with pytest.MonkeyPatch.context() as monkeypatch:
        project = committed(tmp_path_factory, monkeypatch, files(f"{MARKER}1"))
        printed = everything_printed(project.write(files(f"{MARKER}2")), {})
    assert MARKER not in printed


def test_a_value_that_git_does_not_hold_is_still_checked(project):
    project.write({"main.tf": MAIN % ("instance_types = [var.given]", "")})
    (finding,) = project.check("--select", "unknown-instance-type", "--var", "given=m5.lrage")[
        "findings"
    ]
    assert "(sensitive)" in finding["message"]


def test_a_plain_value_of_an_ignored_file_is_printed(tmp_path_factory, monkeypatch):
    files = {
        "main.tf": MAIN % ("instance_types = [var.given]", ""),
        "secret.auto.tfvars": 'given = "m6i.large"\n',
    }
    group = committed(tmp_path_factory, monkeypatch, files).show()["groups"][0]
    assert group["instance_types"] == ["m6i.large"]


def test_diff_names_the_lines_and_settings_in_place_of_user_data(tmp_path_factory, monkeypatch):
    setting = 'ami_type = "BOTTLEROCKET_x86_64", bootstrap_extra_args = file("node.toml")'
    toml = '[settings.kubernetes]\nmax-pods = %d\n[settings]\nmotd = "%s"\n'
    files = {"main.tf": MAIN % (setting, ""), "node.toml": toml % (58, "hello there")}
    project = committed(tmp_path_factory, monkeypatch, files)
    project.write({"node.toml": toml % (110, MARKER)})

    def fields(*flags):
        (change,) = json.loads(project.run("diff", "--format", "json", *flags).stdout)["changes"]
        return {field["name"]: field for field in change["fields"]}

    hidden, shown = fields(), fields("--show-user-data")
    assert (hidden["max pods"]["before"], hidden["max pods"]["after"]) == ("58", "110")
    assert hidden["user data"]["diff"] is None
    assert hidden["user data"]["lines"] == ["node.toml:2", "node.toml:4"]
    assert f'+motd = "{MARKER}"' in shown["user data"]["diff"]
