"""What `--fix` promises: it harms no environment, makes a whole edit, and says what it leaves."""

import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import module

from eksnglint.config.settings import Options
from eksnglint.engine.run import Run
from eksnglint.fix.loop import FixLoop
from eksnglint.workspace.store import DISK, Overlay

SIZE = ("--select", "disk-size-ignored")
ROCKET = 'ami_type = "BOTTLEROCKET_x86_64"\n'


def held_back(report):
    return [one["fix"]["held_back"] for one in report["findings"] if one["fix"]]


def volumes(project, *arguments):
    (group,) = project.show(*arguments)["groups"]
    return {volume["device"]: volume for volume in group["volumes"]}


BY_FILE = 'variable "size" {}\n' + module("disk_size = var.size")
SMALL_IN_DEV = {
    "variable files": {"main.tf": BY_FILE, "prod.tfvars": "size = 100", "dev.tfvars": "size = 8"},
    "a sibling folder": {
        "live/main.tf": BY_FILE,
        "envs/prod.tfvars": "size = 100",
        "envs/dev.tfvars": "size = 8",
    },
    "workspaces": {"main.tf": module("disk_size = { prod = 100, dev = 8 }[terraform.workspace]")},
}


@pytest.mark.parametrize("layout", SMALL_IN_DEV)
@pytest.mark.parametrize("narrowed", [[], ["--environment", "prod"]])
def test_another_environment_is_not_shrunk(project, layout, narrowed):
    files = SMALL_IN_DEV[layout]
    report = project.write(files).check("--fix", *narrowed)
    assert {name: project.read(name) for name in files} == files
    assert any("shrink /dev/xvda from 20 to 8 GiB" in reason for reason in held_back(report))


def test_an_environment_that_gains_nothing_is_no_obstacle(project):
    files = {"main.tf": BY_FILE, "prod.tfvars": "size = 100", "dev.tfvars": "size = 20"}
    assert project.write(files).check("--fix")["findings"] == []


def test_a_rename_to_the_default_value_is_made(project):
    project.write({"main.tf": module('instance_type = "t3.medium"')})
    project.run("--fix", "--unsafe-fixes", "--select", "unknown-node-group-key")
    assert 'instance_types = ["t3.medium"]' in project.read("main.tf")


def test_a_baseline_does_not_hide_another_groups_loss(project):
    project.write({"main.tf": BY_FILE, "dev.tfvars": "size = 8"}).run("--write-baseline", "b.json")
    project.write({"prod.tfvars": "size = 100"}).run("--fix", "--baseline", "b.json")
    assert project.read("main.tf") == BY_FILE


FROM_YAML = module("").replace("{\n    main = {\n\n    }\n  }", 'yamldecode(file("../ng.yaml"))')
READERS = {
    "by name": {
        "b/main.tf": 'output "x" {\n value = yamldecode(file("../ng.yaml")).app.disk_size\n}'
    },
    "in its own root": {
        "a/x.tf": 'output "x" {\n value = yamldecode(file("../ng.yaml")).app["disk_size"]\n}'
    },
    "in a module of another root": {
        "b/main.tf": 'module "m" {\n source = "../m"\n all = yamldecode(file("../ng.yaml"))\n}',
        "m/main.tf": 'variable "all" {}\noutput "x" {\n value = var.all.app.disk_size\n}',
    },
    "in Terragrunt": {
        "b/env.hcl": 'locals {\n x = lookup(yamldecode(file("../ng.yaml")).app, "disk_size", 1)\n}'
    },
}


@pytest.mark.parametrize("reader", READERS)
def test_a_key_that_is_read_elsewhere_stays(project, reader):
    project.write({"a/main.tf": FROM_YAML, "ng.yaml": "app:\n  disk_size: 100\n"}).git("init")
    report = project.write(READERS[reader]).check("--fix", *SIZE, "a")
    assert project.read("ng.yaml") == "app:\n  disk_size: 100\n"
    assert "may read disk_size" in held_back(report)[0]


def test_a_reader_of_another_key_is_no_obstacle_and_a_comment_follows_its_value(project):
    reader = READERS["by name"]["b/main.tf"].replace("disk_size", "min_size")
    data = "app:\n  disk_size: 100  # for images\n  min_size: 1\n"
    project.write({"a/main.tf": FROM_YAML, "b/main.tf": reader, "ng.yaml": data}).run("--fix")
    assert "volume_size: 100  # for images\n" in project.read("ng.yaml")
    assert project.read("ng.yaml").count("#") == 1


def with_template(version, template="", group=""):
    return (
        f'resource "aws_launch_template" "n" {{\n  name = "n"\n  {template}\n}}\n'
        'resource "aws_eks_node_group" "n" {\n  ami_type = "AL2023_x86_64_STANDARD"\n'
        f"  launch_template {{\n    id = aws_launch_template.n.id\n    version = {version}\n  }}\n"
        f"  {group}\n}}\n"
    )


LATEST, DEFAULT = (f"aws_launch_template.n.{one}_version" for one in ("latest", "default"))


@pytest.mark.parametrize(
    ("text", "is_fixed"),
    [
        (with_template(LATEST), True),
        (with_template(DEFAULT, "update_default_version = true"), True),
        (with_template(DEFAULT), False),
        (with_template("3"), False),
        (with_template(LATEST, group="lifecycle {\n ignore_changes = [launch_template]\n}"), False),
        (module('launch_template_version = "3"\ndisk_size = 80'), False),
    ],
)
def test_a_template_is_edited_only_if_the_group_follows_it(project, text, is_fixed):
    report = project.write({"main.tf": text}).check("--fix")
    assert (project.read("main.tf") != text) == is_fixed
    assert all(held_back(report))


@pytest.mark.parametrize(
    ("image", "passed", "is_fixed"),
    [
        ("var.image", 'image = "BOTTLEROCKET_x86_64"', False),
        ("var.image", "", False),
        ('"BOTTLEROCKET_x86_64"', "", True),
    ],
)
def test_a_module_that_serves_any_image_gets_no_device(project, image, passed, is_fixed):
    variable = 'variable "image" {\n  default = "AL2023_x86_64_STANDARD"\n}\n'
    project.write(
        {
            "m/main.tf": variable + module(f"ami_type = {image}\ndisk_size = 80"),
            "main.tf": f'module "m" {{\n  source = "./m"\n  {passed}\n}}\n',
        }
    )
    assert bool(project.check("--fix")["fixed"]) == is_fixed


WHOLE = {"disk_size": 200, "disk_type": "io2", "disk_iops": 9000, "disk_kms_key_id": "alias/k"}


def in_json(group):
    call = {"source": "terraform-aws-modules/eks/aws", "version": "20.37.2"}
    return json.dumps({"module": {"eks": call | {"eks_managed_node_groups": {"main": group}}}})


@pytest.mark.parametrize("keys", [list(WHOLE), list(WHOLE)[::-1]])
@pytest.mark.parametrize("layout", ["lines", "one line", "json"])
def test_dead_disk_keys_move_in_one_edit(project, keys, layout):
    entries = [f"{key} = {json.dumps(WHOLE[key])}" for key in keys]
    name, text = {
        "lines": ("main.tf", module("\n".join(entries))),
        "one line": ("main.tf", module("").replace("{\n\n    }", f"{{ {', '.join(entries)} }}")),
        "json": ("main.tf.json", in_json({key: WHOLE[key] for key in keys})),
    }[layout]
    report = project.write({name: text}).check("--fix")
    assert (len(report["fixed"]), report["findings"], report["errors"]) == (1, [], [])
    got = volumes(project)["/dev/xvda"]
    assert [got[one] for one in ("size_gib", "type", "iops", "kms_key")] == [*WHOLE.values()]


def test_an_inherited_dead_key_is_carried_and_stays_for_the_others(project):
    defaults = 'eks_managed_node_group_defaults = { disk_type = "gp2" }'
    project.write({"main.tf": module("disk_size = 80", arguments=defaults)}).run("--fix", *SIZE)
    assert volumes(project)["/dev/xvda"]["type"] == "gp2"
    assert defaults in project.read("main.tf")


def test_a_groups_own_dead_key_does_not_go_into_a_mapping_that_others_share(project):
    text = module(
        'disk_type = "gp2"', arguments="eks_managed_node_group_defaults = { disk_size = 80 }"
    )
    text = text.replace("    main = {", "    other = {}\n    main = {")
    (reason,) = held_back(project.write({"main.tf": text}).check("--fix", *SIZE))
    assert (project.read("main.tf"), "need different edits" in reason) == (text, True)


def test_encrypting_takes_the_dead_keys_along(project):
    text = module('disk_encrypted = true\ndisk_kms_key_id = "alias/k"\nvolume_size = 70')
    assert project.write({"main.tf": text}).check("--fix")["findings"] == []
    got = volumes(project)["/dev/xvda"]
    assert (got["size_gib"], got["encrypted"], got["kms_key"]) == (70, True, "alias/k")


def test_a_new_mapping_refers_to_the_key_of_the_os_volume(project):
    system = mapped(
        "/dev/xvda", "volume_size = 4, encrypted = true, kms_key_id = aws_kms_key.k.arn"
    )
    project.write({"main.tf": module(f"{ROCKET}disk_size = 80\n{system}")}).run("--fix")
    assert project.read("main.tf").count("aws_kms_key.k.arn") == 2


def mapped(device, ebs):
    return f'block_device_mappings = {{ a = {{ device_name = "{device}", ebs = {{ {ebs} }} }} }}'


DYNAMIC = """dynamic "block_device_mappings" {
    for_each = ["alias/k"]
    content {
      device_name = "/dev/xvda"
      ebs {
        encrypted  = true
        kms_key_id = KEY
      }
    }
  }"""
ROCKET_TEMPLATE = with_template(LATEST, DYNAMIC).replace(
    "AL2023_x86_64_STANDARD", "BOTTLEROCKET_x86_64"
)
IN_A_LOOP = (
    'locals {\n  os = [for k in ["a"] : { device_name = "/dev/xvda", ebs = { kms_key_id = k } }]'
    + "\n}\n"
    + module(ROCKET + "block_device_mappings = { os = local.os[0] }")
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ROCKET_TEMPLATE.replace("KEY", "block_device_mappings.value"), "block_device_mappings"),
        (ROCKET_TEMPLATE.replace("KEY", "aws_kms_key.k.arn"), None),
        (IN_A_LOOP, "k"),
    ],
)
def test_an_expression_is_not_copied_out_of_its_loop(project, text, name):
    reasons = held_back(project.write({"main.tf": text}).check("--fix"))
    expected = f"kms_key_id uses {name}, which is not in scope where the value would move"
    assert reasons == ([expected] if name else [])
    assert (project.read("main.tf") == text) == bool(name)


SHARED_TEMPLATE = """resource "aws_launch_template" "web" {
  block_device_mappings {
    device_name = "/dev/xvda"
    ebs { volume_size = 50 }
  }
}
resource "aws_eks_node_group" "web" {
  launch_template {
    id      = aws_launch_template.web.id
    version = aws_launch_template.web.latest_version
  }
}
"""


@pytest.mark.parametrize(
    ("type", "template", "is_fixed"),
    [
        ("aws_instance", "web", False),
        ("aws_autoscaling_group", "web", False),
        ("aws_instance", "web-proxy", True),
        ("aws_iam_policy", "web", True),
    ],
)
def test_a_template_that_launches_other_instances_stays(project, type, template, is_fixed):
    reference = f"launch_template {{ id = aws_launch_template.{template}.id }}"
    other = f'resource "{type}" "proxy" {{\n  {reference}\n}}\n'
    report = project.write({"main.tf": other + SHARED_TEMPLATE}).check("--fix")
    assert ("encrypted" in project.read("main.tf")) == is_fixed
    reason = "main.tf:2 also launches instances from aws_launch_template.web"
    assert held_back(report) == ([] if is_fixed else [reason])


IN_A_LOCAL = "locals {\n  web = { disk_size = 100 }\n}\n" + module("").replace(
    "main = {\n\n    }", "main = local.web"
)
CALLS = 'module "proxy" {\n  source = "./proxy"\n  machine = local.web\n}\n'
RENDERS = 'output "text" {\n  value = templatefile("a.tftpl", { web = local.web })\n}\n'
EXPORTS = 'output "web" {\n  value = local.web\n}\n'


@pytest.mark.parametrize(("key", "is_fixed"), [("disk_size", False), ("ami_type", True)])
@pytest.mark.parametrize(
    ("code", "path", "reader"),
    [
        (CALLS, "proxy/main.tf", "locals {{ a = var.machine.{} }}"),
        (RENDERS, "a.tftpl", "${{web.{}}}"),
        (EXPORTS, "other/main.tf", "locals {{ a = data.terraform_remote_state.a.outputs.web.{} }}"),
    ],
)
def test_a_key_that_leaves_its_module_stays_for_its_reader(
    project, code, path, reader, key, is_fixed
):
    project.write({"main.tf": IN_A_LOCAL + code, path: reader.format(key)}).run("--fix", *SIZE)
    assert ("disk_size" not in project.read("main.tf")) == is_fixed


@pytest.mark.parametrize(("key", "is_fixed"), [("encrypted", False), ("volume_size", True)])
def test_a_key_is_not_added_where_another_reader_would_get_it(project, key, is_fixed):
    mapping = 'block_device_mappings = { a = { device_name = "/dev/xvda", ebs = local.disk } }'
    code = "locals {\n  disk = { volume_size = 50 }\n}\n" + module(mapping)
    reader = f'output "database" {{\n  value = try(local.disk.{key}, false)\n}}\n'
    project.write({"main.tf": code, "outputs.tf": reader}).run("--fix")
    assert ("encrypted" in project.read("main.tf")) == is_fixed


@pytest.mark.parametrize(("field", "is_fixed"), [("effect", False), ("key", True)])
def test_a_value_stays_for_a_reader_in_the_same_call(project, field, is_fixed):
    taints = 'locals {\n  taints = [{ key = "gpu", effect = "NoSchedule" }]\n}\n'
    group = f"taints = local.taints\ntags = {{ for t in local.taints : t.key => t.{field} }}"
    project.write({"main.tf": taints + module(group)})
    project.run("--fix", "--select", "taint-effect-spelling")
    assert ("NO_SCHEDULE" in project.read("main.tf")) == is_fixed


@pytest.mark.parametrize(("alias", "is_fixed"), [("database", False), ("  batch", True)])
def test_an_anchor_that_serves_more_than_groups_stays(project, alias, is_fixed):
    settings = f"groups:\n  web: &web\n    disk_size: 100\n{alias}: *web\n"
    code = module("").replace("{\n    main = {\n\n    }\n  }", 'yamldecode(file("a.yaml")).groups')
    project.write({"main.tf": code, "a.yaml": settings}).run("--fix", *SIZE)
    assert ("disk_size" not in project.read("a.yaml")) == is_fixed


@pytest.mark.parametrize(
    ("groups", "is_fixed"),
    [
        ("coalesce(var.given, { web = { disk_size = 100 } })", False),
        ("{ web = distinct([{ disk_size = 100 }, { disk_size = 90 }])[0] }", False),
        ("var.validated", False),
        ("merge(var.given, { web = { disk_size = 100 } })", True),
    ],
)
def test_keys_stay_where_terraform_would_refuse_others(project, groups, is_fixed):
    variables = """variable "given" { default = null }
variable "validated" {
  default = { web = { disk_size = 100 } }
  validation {
    condition = length(keys(var.validated.web)) == 1
  }
}
"""
    code = variables + module("").replace("{\n    main = {\n\n    }\n  }", groups)
    report = project.write({"main.tf": code}).check("--fix", *SIZE)
    assert (project.read("main.tf") != code, not held_back(report)) == (is_fixed, is_fixed)


@pytest.mark.parametrize(
    ("size", "is_fixed"),
    [
        ("var.a ? 200 : 10", False),
        ('lookup(var.a, "size", 10)', False),
        ("var.a ? 200 : 50", True),
        ("element(var.a, 1)", True),
        ("var.a > 10 ? var.a * 2 : 50", True),
    ],
)
def test_an_unresolved_size_stays_if_it_may_be_smaller(project, size, is_fixed):
    project.write({"main.tf": 'variable "a" {}\n' + module(f"disk_size = {size}")})
    reasons = held_back(project.check("--fix", *SIZE))
    assert reasons == ([] if is_fixed else ["it may shrink /dev/xvda from 20 to 10 GiB"])


@pytest.mark.parametrize("value", ["1.30", "1_000", "0x10", "true"])
def test_quoting_keeps_the_text(project, value):
    settings = f"bootstrap_extra_args = <<END\n[settings.kubernetes.node-labels]\na = {value}\nEND"
    project.write({"main.tf": module(ROCKET + settings)}).run("--fix")
    assert f'a = "{value}"' in project.read("main.tf")


@pytest.mark.parametrize(("inherited", "is_fixed"), [("tags", False), ("labels", True)])
def test_a_rename_does_not_hide_an_inherited_map(project, inherited, is_fixed):
    defaults = f"eks_managed_node_group_defaults = {{ {inherited} = {{ team = 1 }} }}"
    project.write({"main.tf": module("additional_tags = { a = 1 }", arguments=defaults)})
    project.run("--fix")
    assert ("additional_tags" not in project.read("main.tf")) == is_fixed


def test_encrypting_a_self_managed_group_takes_its_dead_size_along(project):
    code = module("disk_size = 100").replace("eks_managed", "self_managed")
    assert project.write({"main.tf": code}).check("--fix")["findings"] == []
    assert volumes(project)["/dev/xvda"]["size_gib"] == 100


def test_a_plain_check_promises_no_edit_that_another_environment_refuses(project):
    project.write(SMALL_IN_DEV["variable files"])
    assert "will try" not in project.run().stdout
    assert all("shrink" in reason for reason in held_back(project.check(*SIZE)))


def test_a_module_that_is_not_given_the_value_is_no_obstacle(project):
    proxy = {"proxy/main.tf": "locals { a = var.machine.disk_size }"}
    project.write({"main.tf": IN_A_LOCAL + CALLS.replace("local.web", "{}"), **proxy})
    assert project.check("--fix", *SIZE)["findings"] == []


def test_one_finding_can_be_fixed_in_unsaved_text(project):
    project.write({"main.tf": module("")})
    path = os.path.realpath("main.tf")
    unsaved = module("disk_size = 80").replace(
        "    main = {", "    b = { disk_size = 90 }\n    main = {"
    )
    loop = FixLoop(Run([path], Options(store=Overlay(DISK, {path: unsaved.encode()}))))
    loop.run(lambda finding: finding.line == 8)
    fixed = loop.draft.contents[path].decode()
    assert ("disk_size = 90" in fixed, "volume_size = 80" in fixed) == (True, True)
    assert project.read("main.tf") == module("")


def test_encrypting_does_not_hide_a_size_on_the_wrong_device(project):
    text = module(mapped("/dev/sda1", "volume_size = 100, encrypted = true"))
    report = project.write({"main.tf": text}).check("--fix")
    assert (project.read("main.tf"), len(report["findings"])) == (text, 2)


@pytest.mark.parametrize(
    ("rule", "group", "has", "lacks"),
    [
        ("disk-size-ignored", "disk_size = 8", "20 GiB or more", "= 8"),
        ("unencrypted-data-volume", "disk_size = 8", "volume_size = 20", "= 8"),
        ("unencrypted-data-volume", "disk_size = 80", "volume_size = 80", "= 20"),
        (
            "unencrypted-data-volume",
            'use_custom_launch_template = false\nremote_access = { ec2_ssh_key = "a" }',
            "key_name in place of remote_access",
            "under ebs",
        ),
        (
            "ebs-parameter-mismatch",
            mapped("/dev/xvda", 'volume_type = "gp2", iops = 100'),
            "remove",
            "gp3",
        ),
    ],
)
def test_help_does_not_lead_to_the_next_error(project, rule, group, has, lacks):
    (finding,) = project.write({"main.tf": module(group)}).check("--select", rule)["findings"]
    assert has in finding["help"]
    assert lacks not in finding["help"]


def test_a_rename_that_changes_access_needs_the_flag(project):
    text = module('additional_security_group_ids = ["sg-1"]')
    chosen = ("--select", "unknown-node-group-key")
    (reason,) = held_back(project.write({"main.tf": text}).check("--fix", *chosen))
    assert reason == "it changes network access, so it needs --unsafe-fixes"
    assert project.read("main.tf") == text
    assert project.run("--fix", "--unsafe-fixes", *chosen).exit_code == 0
    assert "vpc_security_group_ids" in project.read("main.tf")


def test_the_flag_alone_is_refused(project):
    assert project.run("--unsafe-fixes").exit_code == 2


@pytest.mark.parametrize(
    ("addons", "fixed"), [("{ vpc-cni = {} }", 2), ("{ vpc-cni = { before_compute = !true } }", 0)]
)
def test_a_fix_that_uncovers_another_is_made_only_with_it(project, addons, fixed):
    text = module("", "21.3.1", f"cluster_addons = {addons}")
    report = project.write({"main.tf": text}).check("--fix", "--ignore", "unencrypted-data-volume")
    assert len(report["fixed"]) == fixed
    assert (project.read("main.tf") == text) == (not fixed)
    assert all("cni-not-before-compute would be reported" in one for one in held_back(report))


MISSPELT_MAPPING = 'block_device_mapping = { a = { device_name = "/dev/xvda", ebs = { %s } } }'


@pytest.mark.parametrize(
    "group",
    [
        "disk_sizes = 100",
        "disksize = 100",
        MISSPELT_MAPPING % "volume_size = 100",
        "disk_size = 100\n" + MISSPELT_MAPPING % 'volume_type = "gp3"',
    ],
)
def test_a_new_mapping_does_not_shut_out_a_misspelt_key(project, group):
    text = module(group)
    project.write({"main.tf": text}).check("--fix", "--ignore", "unknown-node-group-key")
    assert project.read("main.tf") == text
    assert project.check("--fix")["findings"] == []
    volume = volumes(project)["/dev/xvda"]
    assert (volume["size_gib"], volume["encrypted"]) == (100, True)


@pytest.mark.parametrize(
    ("group", "waits_for"),
    [
        ("node_disk_size = 100", "node_disk_size"),
        ("volumeSize = 100", "volumeSize"),
        ("root_block_device = { volume_size = 100 }", "root_block_device"),
        ("ebs = { volume_size = 100 }", "ebs"),
        ('disk_size = 100\ndisk_kms_key = "alias/nodes"', "disk_kms_key"),
        ("disk_size = 100\ndisk_kms_key = data.aws_kms_key.nodes.arn", "disk_kms_key"),
        ("disk_size = 100\ndisk_kms_key = null", None),
        ("disk_size = 100\nenable_ebs_csi = true", None),
        ("disk_size = 100\nwebserver = true", None),
    ],
)
def test_a_new_mapping_waits_for_a_dead_key_that_it_cannot_carry(project, group, waits_for):
    text = module(group)
    report = project.write({"main.tf": text}).check("--fix")
    assert (project.read("main.tf") == text) == bool(waits_for)
    assert any(one.startswith(f"{waits_for} seems") for one in held_back(report)) == bool(waits_for)


def test_a_new_mapping_does_not_shut_out_misspelt_defaults(project):
    text = module("", arguments="eks_managed_node_group_default = {\n  disk_size = 100\n}")
    project.write({"main.tf": text}).check("--fix", "--ignore", "invalid-module-input")
    assert project.read("main.tf") == text
    assert project.check("--fix", "--unsafe-fixes")["findings"] == []
    assert volumes(project)["/dev/xvda"]["size_gib"] == 100


def test_a_new_mapping_waits_for_the_defaults_that_v21_refuses(project):
    text = module("", "21.3.1", "eks_managed_node_group_defaults = {\n  disk_size = 100\n}")
    report = project.write({"main.tf": text}).check("--fix", "--select", "unencrypted-data-volume")
    assert project.read("main.tf") == text
    assert held_back(report)[0].startswith("disk_size seems meant for this volume")


@pytest.mark.parametrize(
    ("mappings", "waits_for"),
    [
        ('{ a = { device = "/dev/xvda", ebs = { volume_size = 100 } } }', "device"),
        ('{ a = { device_name = "/dev/xvda", volume_size = 100 } }', "volume_size"),
        ('{ a = { device_name = "/dev/xvda", ebs = { kms_arn = "alias/a" } } }', "kms_arn"),
        ('{ device_name = "/dev/xvda", ebs = { volume_size = 100 } }', "block_device_mappings"),
        ('{}\ndisk_size = "100Gi"', "disk_size"),
    ],
)
def test_no_volume_is_edited_while_its_settings_are_malformed(project, mappings, waits_for):
    text = module(f"block_device_mappings = {mappings}")
    report = project.write({"main.tf": text}).check("--fix", "--select", "unencrypted-data-volume")
    assert project.read("main.tf") == text
    assert held_back(report) == [f"{waits_for} has to be corrected first"]


@pytest.mark.parametrize(
    ("image", "is_mapped"),
    [
        ('amitype = "BOTTLEROCKET_x86_64"', False),
        ("amitype = data.aws_ssm_parameter.type.value", False),
        ('amitype = "AL2023_x86_64_STANDARD"', True),
        ('amitype = "BOTTLEROCKET_x86_64"\nami_type = "AL2023_x86_64_STANDARD"', True),
    ],
)
def test_no_device_is_mapped_while_a_dead_key_asks_for_another_system(project, image, is_mapped):
    report = project.write({"main.tf": module(f"{image}\ndisk_size = 100")}).check("--fix", *SIZE)
    assert ("/dev/xvda" in project.read("main.tf")) is is_mapped
    assert held_back(report) == ["amitype has to be corrected first"] * (not is_mapped)


def test_a_misspelt_key_is_corrected_before_the_os_volume_is_left_behind(project):
    ebs = '{ volume_size = 100, encrypted = true, kms_key = "alias/a" }'
    mappings = f'block_device_mappings = {{ a = {{ device_name = "/dev/xvda", ebs = {ebs} }} }}'
    assert project.write({"main.tf": module(ROCKET + mappings)}).check("--fix")["findings"] == []
    assert [one["kms_key"] for one in volumes(project).values()] == ["alias/a", "alias/a"]


def test_the_summary_lists_groups_by_root_with_their_effect(project):
    project.write({"a/main.tf": module("disk_size = 80"), "b/main.tf": module("disk_size = 80")})
    project.write({"b/main.tf": module('instance_type = "m6i.large"')})
    expected = (
        "At the next apply:\n"
        '  a\n    roll      module.eks, group "main"\n'
        '  b\n    replace   module.eks, group "main"\n'
    )
    assert expected in project.run("--diff", "--unsafe-fixes").stderr
    assert expected in project.run("--fix", "--unsafe-fixes").stdout


EKSCTL = (
    "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a, region: eu-west-1}\n"
    "managedNodeGroups:\n  - name: a\n    amiFamily: AmazonLinux2023\n    volumeEncrypted: false\n"
)
KARPENTER = (
    "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: a}\nspec:\n"
    "  role: a\n  amiSelectorTerms: [{alias: al2023@v20240807}]\n"
    "  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi}}]\n"
)


def test_learning_the_clusters_version_is_no_change_to_its_node_classes(project):
    text = module("", "21.3.1", 'cluster_version = "1.30"')
    project.write({"main.tf": text, "a.yaml": KARPENTER})
    assert project.check("--fix", "--select", "invalid-module-input")["findings"] == []


@pytest.mark.parametrize(
    ("name", "text", "effect"),
    [("main.tf", module(""), "roll"), ("a.yaml", EKSCTL, "replace"), ("a.yaml", KARPENTER, "roll")],
)
def test_a_plain_check_expects_the_effect_that_diff_finds(project, name, text, effect):
    chosen = ("--select", "unencrypted-data-volume")
    (finding,) = project.write({name: text}).check(*chosen)["findings"]
    (affected,) = project.check("--fix", *chosen)["affected"]
    assert finding["fix"]["effect"] == affected["effect"] == effect


def refused_in_dev(count):
    groups = "".join(
        f"    g{n} = {{\n disk_size = {80 + n}\n use_custom_launch_template = var.on\n }}\n"
        for n in range(count)
    )
    call = module("disk_size = 50").replace("    main = {", groups + "    main = {")
    return {
        "main.tf": 'variable "on" {}\n' + call,
        "prod.tfvars": "on = true",
        "dev.tfvars": "on = false",
    }


@pytest.fixture
def lints(monkeypatch):
    jobs, lint = [], Run.lint_edited
    monkeypatch.setattr(Run, "lint_edited", lambda *a, **k: (jobs.extend(a[1]), lint(*a, **k))[1])
    return jobs


def test_refusing_more_fixes_takes_no_more_lints(project, lints):
    counts = []
    for count in (2, 16):
        lints.clear()
        result = project.write(refused_in_dev(count)).run("--diff", *SIZE)
        assert "Would fix 1 finding." in result.stderr
        assert result.stderr.count("disk-size-ignored: in dev.tfvars, ") == count
        counts.append(len(lints))
    assert counts[0] == counts[1]


def shared_with_groups_of_dev(count):
    """Every call but the third has a further group in dev, which a moved size would shrink."""
    calls = [
        module("", arguments=f"eks_managed_node_group_defaults = {{\n  disk_size = {50 + n}\n}}")
        .replace('"eks"', f'"eks{n}"')
        .replace("    main = {", "    spare = var.spare\n" * (n != 2) + "    main = {")
        for n in range(count)
    ]
    return {
        "main.tf": 'variable "spare" {}\n' + "".join(calls),
        "prod.tfvars": "spare = { create = false }",
        "dev.tfvars": "spare = { use_custom_launch_template = false }",
    }


def test_harm_to_a_group_that_only_shares_the_text_is_traced_in_few_lints(project, lints):
    project.write(shared_with_groups_of_dev(30))
    report = project.check("--fix", *SIZE)
    assert [one["groups"][0]["address"] for one in report["fixed"]] == ["module.eks2"]
    assert held_back(report) == [
        f"in dev.tfvars, it would shrink /dev/xvda from {50 + n} to 20 GiB"
        for n in range(30)
        if n != 2
    ]
    assert len(lints) < 15


def test_a_fix_in_each_variable_file_takes_no_more_lints(project, lints):
    code = module("").replace("= {\n    main = {\n\n    }\n  }", "= var.groups")
    counts = []
    for count in (2, 16):
        lints.clear()
        files = {
            f"env{index}.tfvars": "groups = {\n  main = {\n    disk_size = 100\n  }\n}\n"
            for index in range(count)
        }
        result = project.write({"main.tf": code + 'variable "groups" {}\n', **files}).run("--diff")
        assert f"Would fix {count} findings." in result.stderr
        counts.append(len(lints))
    assert counts[0] == counts[1]


def test_refusing_more_fixes_that_uncover_others_takes_no_more_lints(project, lints):
    counts = []
    for count in (2, 16):
        lints.clear()
        group = "    g{} = {{\n disk_sise = 50\n ami_type = var.image\n }}\n"
        groups = "".join(map(group.format, range(10, 10 + count)))
        files = {
            "main.tf": 'variable "image" {}\n'
            + module("").replace("    main", groups + "    main"),
            "prod.tfvars": 'image = "AL2023_x86_64_STANDARD"',
            "dev.tfvars": 'image = "BOTTLEROCKET_x86_64"',
        }
        report = project.write(files).check("--fix", "--ignore", "unencrypted-data-volume")
        assert len(held_back(report)) == count and not report["fixed"]
        counts.append(len(lints))
    assert counts[0] == counts[1]


def optional(**choices):
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in choices.items()})


# Each may be typed in place, or come from a variable that differs by environment.
VARIABLES = {
    "image": ["BOTTLEROCKET_x86_64", "AL2023_x86_64_STANDARD"],
    "size": [8, 20, 100, None],
    "mapped": [4, 30, 200],
    "on": [True, False],
    "key": ["alias/a", None],
}
EBS = optional(
    volume_size=[4, 60, "${var.mapped}"],
    encrypted=[True, False, "${var.on}"],
    kms_key_id=["alias/b", "${var.key}"],
)
MAPPINGS = st.dictionaries(st.sampled_from(["xvda", "xvdb", "xvdc"]), EBS, min_size=1).map(
    lambda by_name: {n: {"device_name": f"/dev/{n}", "ebs": ebs} for n, ebs in by_name.items()}
)
GROUP = st.builds(
    lambda keys, mappings: keys | ({"block_device_mappings": mappings} if mappings else {}),
    optional(
        ami_type=["BOTTLEROCKET_x86_64", "${var.image}"],
        disk_size=[10, 100, "${var.size}", "${var.size}"],
        disk_encrypted=[False, "${var.on}"],
        disk_kms_key_id=["alias/c"],
        volume_size=[10, "${var.mapped}"],
    ),
    st.none() | MAPPINGS,
)
ENVIRONMENT = st.fixed_dictionaries({k: st.sampled_from(v) for k, v in VARIABLES.items()})


def hcl(content):
    return json.dumps(content).replace('"${', "").replace('}"', "")


def test_no_fix_shrinks_a_volume_or_drops_encryption_or_a_key(project):
    edited = []

    @settings(
        max_examples=120,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(GROUP, GROUP, ENVIRONMENT, ENVIRONMENT, st.sampled_from([[], ["--environment", "prod"]]))
    def holds(group, defaults, prod, dev, narrowed):
        def lines(keys):
            return "".join(f"{key} = {hcl(value)}\n" for key, value in keys.items())

        shutil.rmtree("live", ignore_errors=True)
        text = "".join(f'variable "{name}" {{}}\n' for name in VARIABLES) + module(
            lines(group), arguments=f"eks_managed_node_group_defaults = {{\n{lines(defaults)}}}"
        )
        project.write(
            {"live/main.tf": text, "live/prod.tfvars": lines(prod), "live/dev.tfvars": lines(dev)}
        )
        before = [volumes(project, "--environment", name) for name in ("prod", "dev")]
        assert project.check("--fix", "--unsafe-fixes", *narrowed)["errors"] == []
        edited.append(project.read("live/main.tf") != text)
        for name, was in zip(("prod", "dev"), before, strict=True):
            now = volumes(project, "--environment", name)
            for device, old in was.items():
                new = now[device]
                # The one fix that shrinks: Bottlerocket's idle OS volume hands its size over.
                holder = now["/dev/xvdb"] if old["role"] == "os" else new
                assert max(new["size_gib"] or 0, holder["size_gib"] or 0) >= (old["size_gib"] or 0)
                assert new["encrypted"] or not old["encrypted"]
                assert old["kms_key"] in (None, new["kms_key"])

    holds()
    assert sum(edited) > len(edited) / 5
