"""What `show` says of a group, and of where each value comes from."""

import re

import pytest
from support import module

import eksnglint

AL2023 = 'ami_type = "AL2023_x86_64_STANDARD"\n'
CLASS = """\
apiVersion: karpenter.k8s.aws/{version}
kind: EC2NodeClass
metadata: {{name: main}}
spec: {{amiFamily: AL2023, detailedMonitoring: true}}
"""
POOL = """\
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {{name: {name}}}
spec:
  template:
    metadata: {{labels: {{org: a, team: {name}}}}}
    spec:
      nodeClassRef: {{name: main}}
      taints: [{{key: k, value: v, effect: NoSchedule}}]
"""
EKSCTL = """\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: main, version: "1.33"}
nodeGroups:
  - name: main
"""


def only_group(project, files):
    [group] = project.write(files).show()["groups"]
    return group


def test_versions_labels_taints_and_monitoring(project):
    source = module(
        """
        ami_release_version = "1.31.0-20250101"
        labels = { team = "a" }
        taints = [{ key = "k", value = "v", effect = "NO_EXECUTE" }]""",
        arguments='cluster_version = "1.31"',
    )
    group = only_group(project, {"main.tf": source})
    assert (group["kubernetes_version"], group["release_version"]) == ("1.31", "1.31.0-20250101")
    assert group["labels"] == {"team": "a"}
    assert group["taints"] == [{"key": "k", "value": "v", "effect": "NoExecute"}]
    assert group["monitoring"] is True
    assert only_group(project, {"main.tf": module("", "21.0.0")})["monitoring"] is False


@pytest.mark.parametrize(
    ("group", "version", "expected"),
    [
        (AL2023, "1.31", ("gp3", 3000, 125)),
        ('ami_type = "AL2_x86_64"', "1.31", ("gp2", None, None)),
        ('ami_type = "BOTTLEROCKET_x86_64"', "1.32", ("gp2", None, None)),
        ('ami_type = "BOTTLEROCKET_x86_64"', "1.33", ("gp3", 3000, 125)),
        (AL2023 + 'ami_id = "ami-0123456789abcdef0"', "1.31", (None, None, None)),
        (AL2023 + "use_custom_launch_template = false", "1.31", (None, None, None)),
    ],
)
def test_a_volume_that_nothing_maps(project, group, version, expected):
    source = module(group, arguments=f'cluster_version = "{version}"')
    shown = only_group(project, {"main.tf": source})
    volume = shown["data_volume"]
    assert (volume["type"], volume["iops"], volume["throughput"]) == expected
    assert ("data_volume.type" in shown["unknown"]) == (expected[0] is None)
    assert volume in shown["volumes"]


def test_default_encryption_is_honoured(project):
    assert only_group(project, {"main.tf": module("")})["data_volume"]["encrypted"] is False
    configured = {".eksnglint.yaml": "ebs-encryption-by-default: true"}
    assert only_group(project, configured)["data_volume"]["encrypted"] is True


@pytest.mark.parametrize(("version", "hops"), [("v1", 1), ("v1beta1", 2)])
def test_karpenters_defaults(project, version, hops):
    group = only_group(project, {"k.yaml": CLASS.format(version=version)})
    assert (group["imds_hop_limit"], group["imds_tokens"]) == (hops, "required")
    assert (group["monitoring"], group["data_volume"]["type"]) == (True, "gp3")
    assert {"labels", "taints"} <= set(group["unknown"])


def test_a_class_has_what_all_its_pools_give(project):
    text = CLASS.format(version="v1") + POOL.format(name="web")
    group = only_group(project, {"k.yaml": text})
    assert (group["labels"], "labels" in group["unknown"]) == ({"org": "a", "team": "web"}, False)
    group = only_group(project, {"k.yaml": text + POOL.format(name="batch")})
    assert (group["labels"], "labels" in group["unknown"]) == ({"org": "a", "team": None}, True)
    assert group["taints"] == [{"key": "k", "value": "v", "effect": "NoSchedule"}]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ([], (2, "required")),
        (["disableIMDSv1: false"], (2, "optional")),
        (["disableIMDSv1: false", "disablePodIMDS: true"], (1, "required")),
    ],
)
def test_eksctls_metadata_options(project, keys, expected):
    group = only_group(project, {"c.yaml": EKSCTL + "".join(f"    {key}\n" for key in keys)})
    assert (group["imds_hop_limit"], group["imds_tokens"]) == expected


def test_one_group_has_each_value_beside_its_source(project):
    source = "locals {\n  most = 9\n}\n" + module(AL2023 + "max_size = local.most")
    printed = project.write({"main.tf": source}).run("show", "--group", "main").stdout
    rows = {row[0]: row[1:] for row in (re.split("  +", x.strip()) for x in printed.splitlines())}
    assert rows["max_size"] == ["9", "main.tf:2"]
    assert rows["imds_hop_limit"] == ["2", "default of module 20.37.2"]
    assert rows["data_volume.size_gib"] == ["20", "default of the image"]
    [group] = eksnglint.show(group="module.eks.main").groups
    assert [one["line"] for one in group["origins"] if one["field"] == "max_size"] == [2]
    missing = project.run("show", "--group", "mian")
    assert (missing.exit_code, "did you mean main?" in missing.stderr) == (2, True)


def test_an_unknown_threshold_is_marked(project):
    group = """
        ami_type = "BOTTLEROCKET_x86_64"
        instance_types = ["m7i-flex.12xlarge", "m7i.large", "m6i.large", "m5.large"]
        bootstrap_extra_args = <<-EOT
          [settings.kubernetes]
          image-gc-high-threshold-percent = ${var.x}
        EOT"""
    source = 'variable "x" {}\n' + module(group, name="long" * 30)
    assert "image_gc_high" in only_group(project, {"main.tf": source})["unknown"]
    printed = project.run("show", "--group", "long" * 30).stdout
    assert re.search(r"image_gc_high +\?", printed)
    assert "m7i-flex.12xlarge" in printed


def test_it_says_which_environments_there_are(project):
    source = 'variable "x" { default = 3 }\n' + module("max_size = var.x")
    project.write({"main.tf": source, "prod.tfvars": "x = 9"})
    assert "Shown: default. With --all-environments: prod.tfvars." in project.run("show").stdout
    shown = project.show("--environment", "prod")
    assert shown["groups"][0]["max_size"] == 9
    assert shown["environments"] == [{"root": ".", "shown": ["prod.tfvars"], "others": ["default"]}]


def test_max_pods_that_nobody_set(project):
    types = "    instancesDistribution: {instanceTypes: [m5.large%s]}\n"
    group = only_group(project, {"c.yaml": EKSCTL + types % ""})
    assert (group["max_pods"], "max_pods" in group["unknown"]) == (29, False)
    group = only_group(project, {"c.yaml": EKSCTL + types % ", m5.xlarge"})
    assert (group["max_pods"], group["max_pods_range"]) == (None, {"least": 29, "most": 58})
    assert "29-58" in project.run("show", "--fields", "max_pods_range").stdout


def test_an_unknown_zone_hides_no_instance_type(project):
    objects = """apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: main}
spec: {amiSelectorTerms: [{alias: al2023@latest}]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {name: main}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [r7i.large]}
        - {key: topology.kubernetes.io/zone, operator: In, values: ["${REGION}a"]}
"""
    (group,) = project.write({"nodes.yaml": objects}).show()["groups"]
    assert group["instance_types"] == ["r7i.large"]


def test_groups_of_one_module_are_told_apart_by_root(project):
    call = 'module "eks" {\n  source = "../nodes"\n}\n'
    project.write({"nodes/main.tf": module(""), "dev/main.tf": call, "prod/main.tf": call})
    assert [one["root"] for one in project.show()["groups"]] == ["dev", "prod"]
    assert [row.split()[-1] for row in project.run("show").stdout.splitlines()] == [
        "Root",
        "dev",
        "prod",
    ]


def test_the_table_has_the_type_that_a_template_gives(project):
    code = """resource "aws_launch_template" "web" { instance_type = "c6i.large" }
resource "aws_eks_node_group" "web" {
  launch_template { id = aws_launch_template.web.id }
}
"""
    assert "c6i.large" in project.write({"main.tf": code}).run("show").stdout


def test_a_list_is_unknown_for_its_members_reason(project):
    project.write({"main.tf": 'variable "type" {}\n' + module("instance_types = [var.type]")})
    assert "--var type=VALUE" in project.run("show", "--group", "main").stdout
