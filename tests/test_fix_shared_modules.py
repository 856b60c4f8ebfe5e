"""A shared module gets no device that suits only the image of the callers in sight."""

import pytest
from support import module

LOOKED_UP = """
data "aws_ami" "node" {
  owners = ["amazon"]
  filter {
    name   = "name"
    values = [NAME]
  }
}
data "aws_ami" "other" {
  name_regex = "amazon-eks-node-al2023-x86_64-standard-1.34"
}
resource "aws_launch_template" "node" {
  image_id = IMAGE
}
resource "aws_autoscaling_group" "node" {
  min_size = 1
  max_size = 3
  launch_template {
    id      = aws_launch_template.node.id
    version = aws_launch_template.node.latest_version
  }
}
"""
BOTTLEROCKET = '"bottlerocket-aws-k8s-1.34-x86_64-*"'


def looked_up(name=BOTTLEROCKET, image="data.aws_ami.node.id"):
    return LOOKED_UP.replace("NAME", name).replace("IMAGE", image)


def chosen(bottlerocket, other):
    return f'var.os == "bottlerocket" ? {bottlerocket} : {other}'


def fixed(project, code):
    caller = 'module "nodes" {\n  source = "../.."\n  os     = "bottlerocket"\n}\n'
    variable = 'variable "os" {\n  default = "al2023"\n}\n'
    project.write({"main.tf": code + variable, "tests/bottlerocket/main.tf": caller}).git("init")
    return project.check("--fix", "--select", "unencrypted-data-volume")


@pytest.mark.parametrize(
    "code",
    [
        looked_up(chosen(BOTTLEROCKET, '"amazon-eks-node-al2023-*"')),
        looked_up('"${var.os}-aws-k8s-1.34-*"'),
        looked_up(image=chosen("data.aws_ami.node.id", "data.aws_ami.other.id")),
        module("ami_type = " + chosen('"BOTTLEROCKET_x86_64"', '"AL2023_x86_64_STANDARD"')),
        module("ami_type = local.types[var.os]")
        + 'locals {\n  types = { bottlerocket = "BOTTLEROCKET_x86_64" }\n}\n',
    ],
    ids=["filter", "template", "one of two lookups", "conditional type", "type from a map"],
)
def test_no_device_is_added_where_a_caller_picks_the_image(project, code):
    (finding,) = fixed(project, code)["findings"]
    assert "which the module's caller chooses" in finding["fix"]["held_back"]
    assert "/dev/xvd" not in project.read("main.tf")


@pytest.mark.parametrize("code", [looked_up(), module('ami_type = "BOTTLEROCKET_x86_64"')])
def test_a_module_that_names_its_own_image_gets_the_device(project, code):
    assert fixed(project, code)["findings"] == []
    assert "/dev/xvdb" in project.read("main.tf")
