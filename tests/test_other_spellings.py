"""Less usual ways to declare nodes: each is read or named, and its look-alikes are not."""

import json

import pytest
from support import module

CLASS = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: work
spec:
  amiSelectorTerms: [{alias: bottlerocket@1.50.0}]
  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]
"""
WRONG_VOLUME = "bottlerocket-wrong-volume"
COMPANY = "git::https://git.example.com/platform/blocks.git"


def call(source, arguments=""):
    return f'module "a" {{\n  source = "{source}"\n  {arguments}\n}}\n'


def notices(project):
    return [one["message"] for one in project.check()["unchecked"]]


@pytest.mark.parametrize(
    ("source", "arguments", "count"),
    [
        (f"{COMPANY}//platform", 'cluster_version = "1.33"\ninstance_types = ["m7i.large"]', 1),
        (f"{COMPANY}//platform", 'kubernetes_version = "1.33"\nworkers = {}', 1),
        (f"{COMPANY}//platform", "node_group_configurations = { a = {} }", 1),
        (f"{COMPANY}//modules/eks-cluster-managed-workers", "", 1),
        (f"{COMPANY}//database", 'cluster_version = "15"\ninstance_type = "db.m7i.large"', 0),
        (f"{COMPANY}//addons", 'cluster_version = "1.33"', 0),
        ("terraform-aws-modules/autoscaling/aws", 'user_data = "[settings.kubernetes]"', 1),
        ("cloudposse/eks-cluster/aws", "auto_mode_compute_config = { enabled = true }", 1),
        ("cloudposse/eks-cluster/aws", "auto_mode_compute_config = { enabled = false }", 0),
    ],
)
def test_remote_call(project, source, arguments, count):
    assert len(notices(project.write({"main.tf": call(source, arguments)}))) == count


@pytest.mark.parametrize(
    ("source", "arguments", "count"),
    [
        ("./shared/platform", "", 0),
        ("./vpc/workers", "", 1),
        ("./shared/iam-roles", "", 0),
        ("./shared/admin-sa", "", 0),
        ("./shared/vpc", "node_groups = { a = {} }", 1),
    ],
)
def test_missing_folder_beside_a_cluster(project, source, arguments, count):
    project.write({"main.tf": module("min_size = 1") + call(source, arguments)})
    assert len(notices(project)) == count


@pytest.mark.parametrize(("code", "count"), [(module("min_size = 1"), 1), ("locals {}\n", 0)])
def test_stale_copy_shows_whether_a_call_has_nodes(project, code, count):
    entry = {"Key": "a", "Source": f"{COMPANY}?ref=v1", "Dir": ".terraform/modules/a"}
    files = {
        "main.tf": call(f"{COMPANY}?ref=v2"),
        ".terraform/modules/modules.json": json.dumps({"Modules": [entry]}),
        ".terraform/modules/a/main.tf": code,
    }
    assert len(notices(project.write(files))) == count


def test_module_from_codeload(project):
    url = (
        "https://codeload.github.com/terraform-aws-modules/terraform-aws-eks/zip/refs/tags/v20.37.2"
    )
    groups = "eks_managed_node_groups = { main = { disk_size = 90 } }"
    project.write({"main.tf": call(f"{url}?archive=zip", groups)})
    assert project.places("disk-size-ignored") == ["main.tf:3"]


@pytest.mark.parametrize(
    "key",
    [
        'terraform.workspace == "default" ? "dev" : terraform.workspace',
        "lower(terraform.workspace)",
        "tofu.workspace",
    ],
)
def test_workspace_is_followed_to_the_map(project, key):
    sizes = "locals { sizes = { dev = 1, prod = 3 } }\n"
    project.write({"main.tf": sizes + module(f"min_size = local.sizes[{key}]")})
    shown = {one["environment"]: one["min_size"] for one in project.show()["groups"]}
    assert (shown["dev"], shown["prod"]) == (1, 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [('"a${var.open}"', 2), ("yamlencode([var.open])", 2), ('"${var.open}${var.open}"', None)],
)
def test_partly_known_string_is_not_empty(project, text, expected):
    project.write({"main.tf": 'variable "open" {}\n' + module(f'min_size = {text} != "" ? 2 : 0')})
    assert project.show()["groups"][0]["min_size"] == expected


@pytest.mark.parametrize(
    "code",
    [
        f'resource "k8s_manifest" "a" {{\n  content = <<EOF\n{CLASS}EOF\n}}\n',
        'resource "local_file" "a" {\ncontent = templatefile("nodeclass.tpl", {on = true})\n}\n',
    ],
)
def test_class_that_another_resource_renders(project, code):
    template = {"nodeclass.tpl": f"%{{ if on }}\n{CLASS}%{{ endif }}\n"} if ".tpl" in code else {}
    project.write({"main.tf": code, **template})
    assert len(project.places(WRONG_VOLUME)) == 1
    assert notices(project) == []


@pytest.mark.parametrize(
    ("chart", "count"),
    [
        ('chart = "local"', 1),
        ('repository = "."\n  chart = "local"', 1),
        ('repository = "https://charts.example.com"\n  chart = "local"', 0),
    ],
)
def test_local_chart_by_a_bare_name(project, chart, count):
    values = 'values = [yamlencode({ device = "/dev/xvda" })]'
    project.write(
        {
            "local/Chart.yaml": "name: local\n",
            "local/values.yaml": "device: /dev/xvdb\n",
            "local/templates/class.yaml": CLASS.replace("/dev/xvda", "{{ .Values.device }}"),
            "main.tf": f'resource "helm_release" "a" {{\n  {chart}\n  {values}\n}}\n',
        }
    )
    assert len(project.places(WRONG_VOLUME)) == count


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("main.tf", 'resource "awscc_eks_nodegroup" "a" {}\n', 1),
        ("a.yaml", "apiVersion: eks.aws.upbound.io/v1beta1\nkind: NodeGroup\n", 1),
        ("a.yaml", "apiVersion: eks.services.k8s.aws/v1alpha1\nkind: Nodegroup\n", 1),
        ("a.yaml", "apiVersion: eks.aws.upbound.io/v1beta1\nkind: Addon\n", 0),
        ("a.jsonnet", "{apiVersion: 'eksctl.io/v1alpha5', kind: 'ClusterConfig'}", 1),
        ("a.jsonnet", "{apiVersion: 'apps/v1', kind: 'Deployment'}", 0),
        ("Makefile", "up:\n\t@eksctl create cluster --nodes 3\n", 1),
        ("Makefile", "up:\n\teksctl create cluster -f cluster.yaml\n", 0),
        ("a.yaml", "apiVersion: deckhouse.io/v1\nkind: NodeGroup\n", 0),
        (
            "a.yaml",
            "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nspec: {nodeGroups: []}",
            1,
        ),
    ],
)
def test_what_is_not_read_is_named(project, name, text, count):
    assert len(notices(project.write({name: text}))) == count


def test_terragrunt_reads_a_variable_file(project):
    source = "tfr:///terraform-aws-modules/eks/aws?version=20.37.2"
    unit = f'terraform {{ source = "{source}" }}\ninputs = jsondecode(read_tfvars_file("a.tfvars"))'
    groups = "eks_managed_node_groups = { main = { disk_size = 90 } }\n"
    project.write({"terragrunt.hcl": unit, "a.tfvars": groups})
    assert project.places("disk-size-ignored") == ["a.tfvars:1"]


@pytest.mark.parametrize(
    ("released", "is_read", "is_whole"),
    [
        (f"{COMPANY}//eks", True, True),
        (f"{COMPANY}//old-eks", False, False),
        ("github.com/a/b//eks", True, False),
    ],
)
def test_unit_that_takes_a_folder_here_or_its_release(project, released, is_read, is_whole):
    source = f'get_env("STAGE") == "prod" ? "{released}?ref=${{get_env("TAG")}}" : "../..//eks"'
    project.write(
        {
            "live/eks/terragrunt.hcl": f"terraform {{ source = {source} }}\ninputs = {{ low = 2 }}",
            "eks/main.tf": 'variable "low" { default = 1 }\n' + module("min_size = var.low"),
        }
    )
    project.git("init")
    project.git("remote", "add", "origin", COMPANY.removeprefix("git::"))
    assert [one["min_size"] for one in project.show()["groups"]] == [2 if is_read else 1]
    assert len(notices(project)) == (0 if is_whole else 1)


def test_such_a_unit_that_leads_to_no_nodes_is_not_listed(project):
    source = 'get_env("STAGE") == "prod" ? "github.com/a/b//dns" : "../..//dns"'
    project.write(
        {
            "live/dns/terragrunt.hcl": f"terraform {{ source = {source} }}",
            "dns/main.tf": 'resource "aws_route53_zone" "main" {}',
            "eks/main.tf": module(""),
        }
    )
    assert notices(project) == []


def test_repeated_call_gets_one_notice(project):
    project.write({"main.tf": call(f"{COMPANY}//eks", "count = 3")})
    assert len(notices(project)) == 1


def test_groups_of_one_block_share_a_notice_that_names_the_cause(project):
    code = """variable "token" {}
resource "aws_launch_template" "a" {
  name     = var.token
  image_id = "ami-0123456789abcdef0"
}
resource "aws_eks_node_group" "a" {
  count = 3
  launch_template { id = aws_launch_template.a.id }
}
"""
    assert notices(project.write({"main.tf": code})) == [
        "aws_eks_node_group.a[0] and 2 more: cannot resolve its operating system, "
        "as it cannot be determined from an AMI ID"
    ]


def test_placeholders_between_underscores(project):
    project.write({"a.yaml.tpl": CLASS + "__POLICY__\n  instanceStorePolicy: __STORE__\n"})
    report = project.check()
    assert len(project.show()["groups"]) == 1
    assert not any("placeholders" in one["message"] for one in report["unchecked"])
    assert not any("__STORE__" in one["message"] for one in report["findings"])


GROUPS = "{ main = { disk_size = 90 } }"
WRAPPER = 'variable "groups" { type = any }\n' + call(
    "terraform-aws-modules/eks/aws", 'version = "20.37.2"\neks_managed_node_groups = var.groups'
)
UNIT = 'terraform { source = "../eks" }\n'


@pytest.mark.parametrize(
    "unit",
    [
        f"inputs = {{ groups = jsonencode({GROUPS}) }}",
        'inputs = yamldecode(file(mark_as_read("inputs.yaml")))',
        'locals { all = read_terragrunt_config("../all.hcl") }\ngenerate = local.all.generate',
    ],
)
def test_other_ways_for_a_unit_to_give_a_value(project, unit):
    block = f'generate "a" {{\npath = "a.auto.tfvars"\ncontents = "groups = {GROUPS}"\n}}\n'
    project.write(
        {
            "eks/main.tf": WRAPPER,
            "all.hcl": block,
            "live/terragrunt.hcl": UNIT + unit,
            "live/inputs.yaml": "groups: {main: {disk_size: 90}}",
        }
    )
    assert len(project.places("disk-size-ignored")) == 1


def test_configuration_in_json_is_no_syntax_error(project):
    unit = UNIT + 'inputs = read_terragrunt_config("a.hcl.json").inputs'
    files = {"eks/main.tf": WRAPPER, "live/terragrunt.hcl": unit, "live/a.hcl.json": "{}"}
    assert project.write(files).check()["errors"] == []
    assert "a.hcl.json is in JSON syntax" in notices(project)[0]


@pytest.mark.parametrize(
    "head",
    [
        'resource "argocd_application" "a" {',
        'module "a" {\n  source = "aws-ia/eks-blueprints-addon/aws"',
    ],
)
def test_class_handed_to_other_code_is_named(project, head):
    project.write({"main.tf": f"{head}\n  body = <<EOF\n{CLASS}EOF\n}}\n"})
    assert len(notices(project)) == 1


def test_class_that_a_mapped_module_applies_is_not_named_too(project):
    applies = 'variable "body" {}\nresource "kubectl_manifest" "a" { yaml_body = var.body }\n'
    project.write(
        {
            "live/main.tf": call(COMPANY, f"body = <<EOF\n{CLASS}EOF"),
            "vendor/main.tf": applies,
            ".eksnglint.yaml": f"module-paths:\n  {COMPANY}: vendor\n",
        }
    )
    assert len(project.places(WRONG_VOLUME)) == 1
    assert notices(project) == []
