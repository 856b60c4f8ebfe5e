"""Fixes that would stop nodes from starting, and what is shown of the others."""

import pytest
from support import module

AL2023 = 'ami_type = "AL2023_x86_64_STANDARD"\n'
ROCKET = 'ami_type = "BOTTLEROCKET_x86_64"\n'


@pytest.mark.parametrize(
    ("group", "reason"),
    [
        (
            AL2023 + 'disk_size = 500\ndisk_type = "st1"',
            "would be st1, from which no node can boot",
        ),
        (ROCKET + 'disk_size = 50\ndisk_type = "st1"', "outside 125 to 16384"),
        (AL2023 + "disk_size = 50\ndisk_throughput = 50", "outside 125 to"),
    ],
)
def test_a_volume_that_ec2_refuses_is_not_made(project, group, reason):
    report = project.write({"main.tf": module(group)}).check("--fix")
    assert project.read("main.tf") == module(group)
    (finding,) = [one for one in report["findings"] if one["rule"] == "disk-size-ignored"]
    assert reason in finding["fix"]["held_back"]


def test_a_volume_that_is_not_booted_from_may_be_a_hard_disk(project):
    project.write({"main.tf": module(ROCKET + 'disk_size = 500\ndisk_type = "st1"')}).run("--fix")
    assert project.show()["groups"][0]["data_volume"]["type"] == "st1"


def test_edits_to_one_line_are_shown_as_one_change(project):
    device = '{ device_name = "/dev/xvda", ebs = { volume_size = 100 } }'
    mapping = f"block_device_mappings = {{ xvda = {device} }}"
    project.write({"main.tf": module(ROCKET + mapping)})
    lines = project.run("--select", "bottlerocket-wrong-volume").stdout.splitlines()
    shown = [line[5:] for line in lines if line.startswith("   + ")]
    project.run("--fix", "--select", "bottlerocket-wrong-volume")
    assert shown == [project.read("main.tf").splitlines()[7]]


SIZE = ("--select", "disk-size-ignored")
FROM_YAML = module("").replace("{\n    main = {\n\n    }\n  }", 'yamldecode(file("../ng.yaml"))')
DATA = "app:\n  disk_size: 100\n"
READ = 'yamldecode(file("../ng.yaml"))'


def reason(report):
    (finding,) = [one for one in report["findings"] if one["rule"] == "disk-size-ignored"]
    return finding["fix"]["held_back"]


@pytest.mark.parametrize(
    ("code", "is_reader"),
    [
        (
            'x = [for f in fileset("..", "*.yaml") : yamldecode(file("../${f}")).app.disk_size]',
            True,
        ),
        ('x = yamldecode(file("../other.yaml")).app.disk_size', False),
        (f'x = templatefile("${{path.module}}/size.tpl", {READ}.app)', True),
        (f'x = templatefile("other.tpl", {READ}.app)', False),
        (f'}}\nmodule "m" {{\n source = "git::https://example.com/m.git"\n all = {READ}', True),
        (f'}}\nmodule "m" {{\n source = "terraform-aws-modules/vpc/aws"\n tags = {READ}', False),
    ],
)
def test_a_key_that_another_root_may_reach_indirectly_stays(project, code, is_reader):
    templates = {"b/size.tpl": "${disk_size}", "b/other.tpl": "disk_size ${name}"}
    files = {"a/main.tf": FROM_YAML, "ng.yaml": DATA, "b/main.tf": f"locals {{\n {code}\n}}\n"}
    project.write(files | templates).git("init")
    project.run("--fix", *SIZE, "a")
    assert (project.read("ng.yaml") == DATA) is is_reader


def test_a_key_that_a_comment_accepts_does_not_move_along(project):
    text = module('disk_size = 100\ndisk_type = "gp2" # eksnglint: ignore[unknown-node-group-key]')
    report = project.write({"main.tf": text}).check("--fix")
    assert project.read("main.tf") == text
    assert "main.tf:8, where a comment suppresses a finding" in reason(report)


def test_no_fix_brings_a_breach_of_policy(project):
    text = module('ami_type = "AL2_x86_64"\ndisk_size = 100')
    policy = "policies: [{name: house, require: {data_volume.size_gib: {maximum: 50}}}]"
    report = project.write({"main.tf": text, ".eksnglint.yaml": policy}).check("--fix")
    assert project.read("main.tf") == text
    assert "after the fix, house" in reason(report)
