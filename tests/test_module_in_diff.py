"""What `diff` says of the module's keys, where the model could lose an edit or invent one."""

import json

import pytest
from support import effects, module
from test_diff import group
from test_newer_releases import installed


def names(found):
    return [field["name"] for change in found["changes"] for field in change["fields"]]


def call(version, arguments):
    source = '  source = "terraform-aws-modules/eks/aws"\n'
    return f'module "eks" {{\n{source}  version = "{version}"\n{arguments}\n}}\n'


def workers(keys, defaults="{}"):
    groups = f"worker_groups_launch_template = [{{ instance_refresh_enabled = true, {keys} }}]"
    return call("17.24.0", f'cluster_name = "c"\nworkers_group_defaults = {defaults}\n{groups}')


def test_an_edit_to_a_template_that_may_not_be_attached_is_unknown(edit):
    volumes = '{ a = { device_name = "/dev/xvda", ebs = { volume_size = 20 } } }'
    groups = f"{{ main = merge(var.more, {{ block_device_mappings = {volumes} }}) }}"
    code = 'variable "more" {}\n' + call("21.19.0", f"eks_managed_node_groups = {groups}")
    assert effects(edit(code, ("= 20", "= 30"))) == {"main": "unknown"}


def test_a_group_that_is_partly_unknown_may_take_the_subnets_of_its_call(edit):
    groups = "eks_managed_node_groups = { main = merge(var.more, { min_size = 1 }) }"
    code = 'variable "more" {}\n' + call("21.19.0", f'subnet_ids = ["subnet-1"]\n{groups}')
    assert effects(edit(code, ("subnet-1", "subnet-2"))) == {"main": "unknown"}


def test_a_key_that_another_switches_on_is_not_said_to_do_nothing(edit):
    code = module('create_iam_role = true\niam_role_arn = "arn:aws:iam::1:role/own"')
    assert names(edit(code, ("= true", "= false"))) == ["node role"]


def test_a_self_managed_group_has_its_name_as_a_tag(edit):
    code = call("21.19.0", 'name = "c"\nself_managed_node_groups = { a = { name = "one" } }')
    found = edit(code, ('"one"', '"two"'))
    assert "tag Name" in names(found)
    assert "tag" not in names(found)


@pytest.mark.parametrize("has_copy", [False, True])
@pytest.mark.parametrize(
    "code",
    [
        module("warm_nodes = { count = 2 }", "21.99.0"),
        module("cpu_options = { core_count = 1, turbo = 2 }", "21.99.0"),
        module("min_size = 1", "21.99.0", "new_argument = 2"),
    ],
    ids=["key", "nested key", "argument"],
)
def test_an_edit_to_what_only_a_newer_release_has_is_unknown(edit, code, has_copy):
    files = {"main.tf": code} | (installed() if has_copy else {})
    assert effects(edit(files, ("= 2", "= 3"))) == {"main": "unknown"}


def test_a_v17_worker_may_pin_its_template(edit):
    code = workers('launch_template_version = "3", root_volume_size = 50')
    assert effects(edit(code, ("= 50", "= 60"))) == {"0": "none"}


def test_a_v17_windows_worker_takes_its_own_image(edit):
    code = workers('platform = "windows", ami_id = "ami-1"')
    assert effects(edit(code, ("ami-1", "ami-2"))) == {"0": "roll"}


def test_a_further_v17_volume_follows_the_defaults_and_not_its_group(project):
    keys = 'root_volume_size = 50, additional_ebs_volumes = [{ block_device_name = "/dev/xvdb" }]'
    project.write({"main.tf": workers(keys, "{ root_volume_size = 70 }")})
    (shown,) = project.show()["groups"]
    assert [volume["size_gib"] for volume in shown["volumes"]] == [50, 70]


def test_a_release_is_pinned_before_the_module_could_follow_the_newest(project):
    project.write({"main.tf": module('ami_release_version = "1.32.1-20260201"', "19.21.0")})
    assert project.show()["groups"][0]["release_version"] == "1.32.1-20260201"


def test_a_comment_does_not_keep_a_removed_group(edit):
    removed = "removed {\n from = aws_eks_node_group.main\n lifecycle {\n # destroy = false\n"
    found = edit(group(""), (group(""), removed + "destroy = true\n}\n}\n"))
    assert effects(found) == {"aws_eks_node_group.main": "delete"}


def test_check_and_diff_agree_that_a_named_image_does_not_float(edit, project):
    name = json.dumps(["amazon-eks-node-al2023-x86_64-standard-1.33-v20250920"])
    code = (
        f'data "aws_ami" "n" {{\n most_recent = true\n filter {{\n name = "name"\n'
        f" values = {name}\n}}\n}}\n"
        'resource "aws_launch_template" "t" {\n image_id = data.aws_ami.n.id\n}\n'
    ) + group(
        "scaling_config {\n max_size = 3\n}\nlaunch_template {\n id = aws_launch_template.t.id\n"
        " version = aws_launch_template.t.latest_version\n}"
    )
    (change,) = edit(code, ("= 3", "= 4"))["changes"]
    assert change["warnings"] == []
    assert project.places("floating-ami") == []


def test_v18_can_pass_the_providers_tags_on(edit):
    code = call("18.31.2", "self_managed_node_groups = { a = { use_default_tags = false } }")
    assert effects(edit(code, ("false", "true"))) == {"a": "in-place"}
