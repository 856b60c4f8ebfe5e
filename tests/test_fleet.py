"""The table of fields, and the fleet that `show` prints from it."""

import csv
import io
import json
import re

import pytest
from support import FIXTURES, REPOSITORY, module

import eksnglint
from eksnglint.fields.table import FIELDS, GROUP

SHOP = 'variable "most" { default = 3 }\n' + module(
    """
    ami_type       = "AL2023_x86_64_STANDARD"
    instance_types = ["m7i.large", "m6i.large"]
    max_size       = var.most""",
    arguments='cluster_name = "shop"\ncluster_version = "1.33"',
    name="web",
)
TAGS_AND_VERSION = re.findall(
    r"```yaml\n(.*?)```", (REPOSITORY / "docs/policies.md").read_text(), re.S
)[1]
ROLE = "arn:aws:iam::111122223333:role/nodes"
SOURCES = {
    "module": module(
        f"""
        tags                   = {{ team = "a", gone = null }}
        subnet_ids             = ["subnet-1"]
        vpc_security_group_ids = ["sg-1"]
        create_iam_role        = false
        iam_role_arn           = "{ROLE}"
        """,
        arguments='cluster_name = "shop"\ntags = { owner = "b" }',
    ),
    "resource": """
        provider "aws" {
          default_tags { tags = { owner = "b", team = "loses" } }
        }
        resource "aws_eks_cluster" "main" { name = "shop" }
        resource "aws_iam_role" "nodes" { name = "nodes" }
        resource "aws_launch_template" "web" { vpc_security_group_ids = ["sg-1"] }
        resource "aws_eks_node_group" "web" {
          cluster_name  = aws_eks_cluster.main.id
          node_role_arn = aws_iam_role.nodes.arn
          subnet_ids    = ["subnet-1"]
          tags          = { team = "a" }
          launch_template { id = aws_launch_template.web.id }
        }
        """,
    "scaling group": """
        resource "aws_iam_role" "nodes" { name = "nodes" }
        resource "aws_iam_instance_profile" "nodes" { role = aws_iam_role.nodes.name }
        resource "aws_launch_template" "web" {
          iam_instance_profile { arn = aws_iam_instance_profile.nodes.arn }
          network_interfaces { security_groups = ["sg-1"] }
        }
        resource "aws_autoscaling_group" "web" {
          vpc_zone_identifier = ["subnet-1"]
          launch_template { id = aws_launch_template.web.id }
          dynamic "tag" {
            for_each = { "kubernetes.io/cluster/shop" = "owned", team = "a", owner = "b" }
            content {
              key   = tag.key
              value = tag.value
            }
          }
        }
        """,
    "eksctl": f"""\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {{name: shop, tags: {{owner: b, team: loses}}}}
managedNodeGroups:
  - name: web
    tags: {{team: a}}
    subnets: [subnet-1]
    securityGroups: {{attachIDs: [sg-1]}}
    iam: {{instanceRoleARN: "{ROLE}"}}
""",
    "karpenter": """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: nodes
  tags: {team: a, owner: b}
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}, {tags: {a: b}}]
""",
}
SOURCES["auto mode"] = SOURCES["karpenter"].replace("karpenter.k8s.aws", "eks.amazonaws.com")
SOURCES["auto mode"] = SOURCES["auto mode"].replace("EC2NodeClass", "NodeClass")


def write(project, text):
    return project.write({"nodes.yaml" if text.startswith("apiVersion") else "main.tf": text})


def table(project, fields, *arguments):
    printed = project.run("show", "--format", "csv", "--fields", fields, *arguments).stdout
    header, *rows = csv.reader(io.StringIO(printed))
    assert header == fields.split(",")
    return rows


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("module", ["shop", "?, sg-1", ROLE]),
        ("resource", ["shop", "sg-1", "nodes"]),
        ("scaling group", ["shop", "sg-1", "nodes"]),
        ("eksctl", ["shop", "sg-1, ?", ROLE]),
        ("karpenter", ["?", "sg-1, ?", "nodes"]),
        ("auto mode", ["?", "sg-1, ?", "nodes"]),
    ],
)
def test_each_source_gives_its_surroundings(project, source, expected):
    fields = "tags.team,tags.owner,tags.gone,subnets,cluster,security_groups,role"
    assert table(write(project, SOURCES[source]), fields) == [["a", "b", "", "subnet-1", *expected]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (module(""), ["", "33"]),
        (module("update_config = { max_unavailable = 2 }"), ["2", ""]),
        (SOURCES["resource"], ["1", ""]),
        (SOURCES["eksctl"] + "    updateConfig: {maxUnavailablePercentage: 50}\n", ["", "50"]),
        (SOURCES["karpenter"], ["", ""]),
        ('variable "x" {}\n' + module("update_config = var.x"), ["?", "?"]),
    ],
    ids=["module's default", "module", "EKS's default", "eksctl", "karpenter", "unknown"],
)
def test_update_config(project, text, expected):
    fields = "update_config.max_unavailable,update_config.max_unavailable_percentage"
    assert table(write(project, text), fields) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (module(""), "false"),
        (module("node_repair_config = {}"), "true"),
        ('variable "x" {}\n' + module("node_repair_config = { enabled = var.x }"), "?"),
        ('resource "aws_eks_node_group" "a" {\n node_repair_config { enabled = true }\n}', "true"),
        (SOURCES["scaling group"], "false"),
        (SOURCES["eksctl"] + "    nodeRepairConfig: {enabled: true}\n", "true"),
        (SOURCES["karpenter"], "?"),
        (SOURCES["auto mode"], "true"),
    ],
    ids=range(8),
)
def test_node_repair(project, text, expected):
    assert table(write(project, text), "node_repair") == [[expected]]


def test_the_manual_shows_the_real_table(project):
    project.write({"main.tf": SHOP, "prod.tfvars": "most = 9"})
    printed = project.run("show", "--all-environments").stdout
    assert f"```text\n{printed}```" in (REPOSITORY / "docs/show.md").read_text()


def test_several_repositories_and_all_their_environments(project):
    long = "a-long-folder-name/" * 6 + "b"
    project.write({"a/main.tf": SHOP, "a/prod.tfvars": "most = 9", f"{long}/main.tf": SHOP})
    rows = table(project, "root,environment,max_size", "--all-environments", "a", long)
    assert rows == [["a", "default", "3"], ["a", "prod.tfvars", "9"], [long, "", "3"]]
    assert long in project.run("show").stdout
    assert "prod.tfvars" in project.run("show", "--format", "csv").stderr
    assert len(eksnglint.show("a", all_environments=True).groups) == 2
    moved = table(project, "kubernetes_minor", "--all-environments", "--kubernetes", "next", "a")
    assert moved == [["34"], ["34"]]


def test_groups_of_one_name_are_told_apart_by_address(project):
    calls = "".join(f'module "{name}" {{\n  source = "./nodes"\n}}\n' for name in "ab")
    project.write({"main.tf": calls, "nodes/main.tf": 'resource "aws_eks_node_group" "this" {}'})
    rows = project.run("show").stdout.splitlines()[1:]
    assert [row.split()[1] for row in rows] == [f"module.{x}.aws_eks_node_group.this" for x in "ab"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\uff1d1"])
def test_a_tag_is_never_a_formula(project, text):
    write(project, module(f"tags = {{ team = {json.dumps(text)} }}"))
    assert table(project, "tags.team") == [["'" + text.replace("\t", "\\t")]]


def test_a_tag_stays_in_its_cell(project):
    write(project, module('tags = { team = "a|<b>,\\"c\\"\\n=1" }'))
    assert table(project, "tags.team,key") == [['a|<b>,"c"\\n=1', "main"]]
    printed = project.run("show", "--format", "markdown", "--fields", "key,tags.team").stdout
    assert printed == '| key | tags.team |\n|---|---|\n| main | a\\|&lt;b&gt;,"c"\\\\n=1 |\n'


def test_json_takes_fields_too(project):
    shown = write(project, module("")).show("--fields", "instance_types,role")
    assert shown["groups"] == [{"instance_types": ["t3.medium"], "role": None, "unknown": ["role"]}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fields", "clustr"], "did you mean cluster?"),
        (["--fields", "eviction.size"], "there are percent, gib"),
        (["--fields", "volumes.type"], "name the whole list"),
        (["--fields", ","], "--fields takes names"),
        (["--fields", "user_data"], "--show-user-data"),
        (["--all-environments", "--environment", "prod"], "cannot be used with"),
    ],
)
def test_a_wrong_request_is_refused(project, arguments, message):
    result = write(project, SHOP).run("show", *arguments)
    assert (result.exit_code, result.stdout, message in result.stderr) == (2, "", True)


def test_secrets_stay_out_of_every_field_and_format(project):
    variables = (
        'variable "given" {}\nvariable "hidden" {\n default = "zqx2"\n sensitive = true\n}\n'
    )
    group = """
        tags = { a = var.given, (var.given) = "b", c = var.hidden, api_token = "zqx3" }
        subnet_ids = [var.given, var.hidden]
        vpc_security_group_ids = [var.given, var.hidden]
        create_iam_role = false
        iam_role_arn = var.given"""
    write(project, variables + module(group, arguments="cluster_name = var.given"))
    every = ["--fields", ",".join(name for name in FIELDS if name != "user_data")]
    for format in ("text", "json", "csv", "markdown"):
        for more in ([], every, ["--group", "main"]):
            printed = project.run("show", "--format", format, "--var", "given=zqx1", *more).output
            assert "(sensitive)" in printed
            assert "zqx" not in printed


def test_a_plan_has_its_default_tags_without_the_sensitive_ones(project):
    after = {"tags": {"a": "zqx1"}, "tags_all": {"a": "zqx1", "b": "x-zqx2", "owner": "me"}}
    change = {"actions": ["create"], "after": after, "after_sensitive": {"tags": {"a": True}}}
    group = {"address": "aws_eks_node_group.a", "type": "aws_eks_node_group", "name": "a"}
    plan = {
        "format_version": "1.2",
        "terraform_version": "1.9.0",
        "variables": {"hidden": {"value": "zqx2"}},
        "planned_values": {},
        "configuration": {"root_module": {"variables": {"hidden": {"sensitive": True}}}},
        "resource_changes": [{**group, "mode": "managed", "change": change}],
    }
    project.write({"plan.json": json.dumps(plan)})
    assert table(project, "tags", "plan.json") == [["a=?, b=?, owner=me"]]


def test_a_secret_that_is_a_part_of_a_fields_name_leaves_the_name_alone(project):
    write(project, 'variable "api_token" {}\n' + module("tags = { a = var.api_token }"))
    [group] = project.show("--var", "api_token=olume")["groups"]
    assert (group["tags"]["a"], group["data_volume"]["size_gib"]) == ("(sensitive)", 20)


@pytest.mark.parametrize(
    ("tags", "version", "broken", "unchecked"),
    [
        ('{ owner = "a", cost-center = var.x }', "1.33", [], 0),
        ('{ owner = "a" }', "1.32", ["house-recent-kubernetes", "house-tags"], 0),
        ('merge(var.x, { owner = "a" })', "1.33", [], 1),
    ],
)
def test_the_documented_policies(project, tags, version, broken, unchecked):
    source = module(f"tags = {tags}", arguments=f'cluster_version = "{version}"')
    project.write({"main.tf": 'variable "x" {}\n' + source, ".eksnglint.yaml": TAGS_AND_VERSION})
    report = project.check("--select", "house-tags,house-recent-kubernetes")
    assert sorted(finding["rule"] for finding in report["findings"]) == broken
    assert sum("house-" in notice["message"] for notice in report["unchecked"]) == unchecked


def test_a_provider_that_terragrunt_generates_may_add_tags(project):
    unit = """
        terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=20.37.2" }
        inputs = { eks_managed_node_groups = { web = {} } }
        """
    assert table(project.write({"terragrunt.hcl": unit}), "tags.Name,tags.owner") == [["web", "?"]]


def test_a_check_runs_only_the_getters_that_its_policies_name(project, monkeypatch):
    asked = set()
    for name, field in FIELDS.items():

        def get(subject, field=field):
            asked.add(field.name)
            return field.get(subject)

        monkeypatch.setitem(FIELDS, name, field._replace(get=get))
    write(project, SHOP).check()
    assert asked == set()
    project.write({".eksnglint.yaml": TAGS_AND_VERSION}).check()
    assert asked == {"tags", "kubernetes_minor"}


def assert_is_of(type, value):
    kinds = {"string": str, "number": int | float, "boolean": bool, "array": list, "object": dict}
    assert value is None or isinstance(value, kinds[type.json])
    if isinstance(value, list):
        for member in value:
            assert_is_of(type.member, member)
    elif isinstance(value, dict):
        assert {part.name for part in type.parts} <= set(value)
        for name in set(value) - {"unknown"}:
            assert_is_of(type.part(name), value[name])


@pytest.mark.parametrize("folder", ["core", "joining"])
def test_each_value_has_the_type_of_its_row(folder):
    groups = eksnglint.show(FIXTURES / folder, render=False).groups
    assert groups
    for group in groups:
        assert_is_of(GROUP, group)
