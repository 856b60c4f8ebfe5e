"""`diff` says "no changes" only when no edit can reach a node, and says nothing else then.

«old¦new» stands for the edit.
"""

import pytest
from support import module

import eksnglint

TYPES = '["«m6i¦m7i».large"]'
VPC = 'terraform { source = "tfr:///terraform-aws-modules/vpc/aws?version=6.0.1" }\n'
EKS = 'terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=21.19.0" }\n'


def variable(name, default):
    return f'variable "{name}" {{\n  default = {default}\n}}\n'


def group(body, name="web"):
    return f'resource "aws_eks_node_group" "{name}" {{\ncluster_name = "shop"\n{body}\n}}\n'


def effects(result):
    return sorted(change.effect for change in result.changes)


def on_dependency(output):
    return (
        f'{EKS}dependency "vpc" {{ config_path = "../vpc" }}\n'
        f'inputs = {{\nname = "shop"\nsubnet_ids = dependency.vpc.outputs.{output}\n'
        "eks_managed_node_groups = { web = {} }\n}\n"
    )


def network(key, cidr, more=""):
    return (
        f'terraform {{\nbackend "s3" {{ key = "{key}" }}\n}}\n'
        f'resource "aws_subnet" "a" {{\ncidr_block = "{cidr}"\n{more}\n}}\n'
        'output "subnets" { value = [aws_subnet.a.id] }\n'
    )


ON_REMOTE_STATE = (
    'data "terraform_remote_state" "network" {\nbackend = "s3"\nconfig = { key = "prod" }\n}\n'
) + group("subnet_ids = data.terraform_remote_state.network.outputs.subnets")
STAGE = variable("stage", '"dev"')
BY_STAGE = (
    'locals {\nstages = {\ndev = { type = "t3.large", db = 1 }\n'
    'prod = { type = "%s", db = %s }\n}\nown = local.stages[var.stage]\n}\n'
)

SELECTING_CLASS = """module "vpc" {
  source              = "terraform-aws-modules/vpc/aws"
  azs                 = ["eu-west-1a", "eu-west-1b"]
  private_subnets     = ["10.0.1.0/24", "10.0.2.0/24"]
  private_subnet_tags = { discovery = "%s", team = "%s" }
}
module "eks" {
  source     = "terraform-aws-modules/eks/aws"
  version    = "21.19.0"
  name       = "shop"
  subnet_ids = module.vpc.private_subnets
}
resource "kubectl_manifest" "class" {
  yaml_body = <<-YAML
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: main}
    spec:
      subnetSelectorTerms: [{tags: {discovery: shop}}]
  YAML
}
"""

BY_GET_ENV = {
    "eks/terragrunt.hcl": 'terraform { source = "../module" }\n'
    'inputs = merge(jsondecode(read_tfvars_file("../${get_env("STAGE")}.tfvars")), {})',
    "module/main.tf": 'variable "size" {}\n' + group("disk_size = var.size"),
}
DATA_ADDONS = """module "addons" {
  source                     = "aws-ia/eks-data-addons/aws"
  enable_karpenter_resources = true
  karpenter_resources_helm_config = {
    gpu = { values = [yamlencode({ ec2NodeClass = %s, nodePool = %s })] }
  }
}
"""

ONLY_WITH_ANOTHER_VALUE = {
    "a branch": (STAGE + group(f'instance_types = var.stage == "prod" ? {TYPES} : []'), '"prod"'),
    "a new branch": (
        STAGE
        + group(
            'node_group_name = "web-${var.stage}"\n'
            'instance_types = «¦var.stage == "prod" ? ["m7i.large"] : »["t3.large"]'
        ),
        '"prod"',
    ),
    "an entry": (
        STAGE + BY_STAGE % ("«m6i¦m7i».large", 1) + group("instance_types = [local.own.type]"),
        '"prod"',
    ),
    "a group that is off": (
        variable("gpu", "false") + group(f"count = var.gpu ? 1 : 0\ninstance_types = {TYPES}"),
        "var.gpu",
    ),
    "the default of a group that is off": (
        variable("gpu", "false")
        + variable("types", TYPES)
        + group("count = var.gpu ? 1 : 0\ninstance_types = var.types"),
        "var.gpu",
    ),
    "groups of which there are none": (
        variable("groups", "{}") + group(f"for_each = var.groups\ninstance_types = {TYPES}"),
        "var.groups",
    ),
    "a module's group that is off": (
        variable("gpu", "false") + module(f"create = var.gpu\ninstance_types = {TYPES}"),
        "var.gpu",
    ),
    "a branch in a called module": (
        {
            "main.tf": STAGE + 'module "nodes" {\nsource = "./nodes"\nstage = var.stage\n}\n',
            "nodes/main.tf": 'variable "stage" { type = string }\n'
            + group(f'instance_types = var.stage == "prod" ? {TYPES} : ["t3.large"]'),
        },
        '"prod"',
    ),
    "a default that only the module's example overrides": (
        {
            "main.tf": variable("types", TYPES) + group("instance_types = var.types"),
            "examples/a/main.tf": 'module "a" {\nsource = "../.."\ntypes = ["t3.large"]\n}\n',
        },
        "a caller",
    ),
    "a variable file beneath another": (
        {
            "main.tf": STAGE
            + variable("types", "{}")
            + group('instance_types = lookup(var.types, var.stage, ["t3.large"])'),
            "common.tfvars": f'stage = "dev"\ntypes = {{ prod = {TYPES} }}\n',
            "prod.tfvars": 'stage = "prod"\n',
        },
        "common.tfvars",
    ),
}

MAY_REACH_NODES = {
    "a dependency's input": {
        "eks/terragrunt.hcl": on_dependency("private_subnets"),
        "vpc/terragrunt.hcl": VPC + 'inputs = { private_subnets = ["10.0.«1¦8».0/24"] }',
    },
    "a dependency's own code": {
        "eks/terragrunt.hcl": on_dependency("subnets"),
        "vpc/terragrunt.hcl": 'terraform { source = "../modules/vpc" }',
        "modules/vpc/main.tf": network("any", "10.0.«1¦8».0/24"),
    },
    "remote state": {
        "eks/main.tf": ON_REMOTE_STATE,
        "network/main.tf": network("prod", "10.0.«1¦8».0/24"),
    },
    "the backend": 'terraform {\nbackend "s3" { key = "«a¦b»" }\n}\n' + group(""),
    "a unit's backend": {
        "eks/terragrunt.hcl": on_dependency("ids")
        + 'remote_state {\nbackend = "s3"\nconfig = { bucket = "«a¦b»" }\n}\n'
    },
    "a variable file that no root is known to read": {
        "eks/main.tf": variable("size", 20) + group("disk_size = var.size"),
        "other/settings.tfvars": "size = «20¦50»\na = 1\nb = 2\nc = 3\n",
    },
    "the tag by which a class selects subnets": SELECTING_CLASS % ("«shop¦store»", "a"),
    "a variable file that get_env picks": BY_GET_ENV | {"prod.tfvars": "size = «20¦30»\ndb = 1"},
    "a default that such a file may leave": BY_GET_ENV
    | {"module/main.tf": variable("size", "«20¦30»") + group("disk_size = var.size")},
    "values from which a remote chart makes a class": 'resource "helm_release" "nodes" {\n'
    'repository = "https://charts.example.com"\nchart = "karpenter-nodes"\n'
    "values = [jsonencode({ main = { amiSelectorTerms = [], size = «1¦2» } })]\n}\n",
    "such values in a file": {"values.yaml": "main:\n  amiSelectorTerms: []\n  size: «1¦2»\n"},
    "a value of a chart that is not at hand": DATA_ADDONS % ("{ blockDevice = «1¦2» }", "{}"),
    "a key by its alias": module("key_name = «aws_kms_alias.a.id¦aws_kms_key.a.id»")
    + 'resource "aws_kms_alias" "a" {}\nresource "aws_kms_key" "a" {}\n',
}

REACHES_NO_NODE = {
    "another setting of a stage": STAGE
    + BY_STAGE % ("m6i.large", "«1¦2»")
    + group("instance_types = [local.own.type]"),
    "another tag of the subnets that a class selects": SELECTING_CLASS % ("shop", "«a¦b»"),
    "another variable of a file that get_env picks": BY_GET_ENV
    | {"prod.tfvars": "size = 20\ndb = «1¦2»"},
    "a comment in values that are not read": {
        "values.yaml": "main:\n  amiSelectorTerms: [] # «a¦b»\n"
    },
    "a new stage": STAGE
    + 'locals {\ntypes = {\ndev = "t3.large"\n«¦prod = "m6i.large"»\n}\n}\n'
    + group("instance_types = [local.types[var.stage]]"),
    "a new switch": f"«¦{variable('spot', 'false')}»"
    + group('capacity_type = «¦var.spot ? "SPOT" : »"ON_DEMAND"'),
    "an overridden default": {
        "main.tf": variable("types", TYPES) + group("instance_types = var.types"),
        "terraform.tfvars": 'types = ["t3.large"]',
    },
    "a dependency's tags": {
        "eks/terragrunt.hcl": on_dependency("private_subnets"),
        "vpc/terragrunt.hcl": VPC + 'inputs = { tags = { team = "«a¦b»" } }',
    },
    "the remote state of another stage": {
        "eks/main.tf": ON_REMOTE_STATE,
        "network/main.tf": network("prod", "10.0.1.0/24"),
        "network-dev/main.tf": network("dev", "10.0.«1¦8».0/24"),
    },
    "a tag behind remote state": {
        "eks/main.tf": ON_REMOTE_STATE,
        "network/main.tf": network("prod", "10.0.1.0/24", 'tags = { team = "«a¦b»" }'),
    },
    "the backend's lock": 'terraform {\nbackend "s3" {\nkey = "a"\n«¦use_lockfile = true»\n}\n}\n'
    + group(""),
    "another variable in a file that is not read": {
        "eks/main.tf": variable("size", 20) + group("disk_size = var.size"),
        "other/settings.tfvars": "size = 20\ncluster = «1¦2»\nb = 2\nc = 3\n",
    },
    "a bucket beside a module that is not read": (
        'module "nodes" { source = "acme/eks-node-group/aws" }\n'
        'resource "aws_s3_bucket" "a" { bucket = "«a¦b»" }\n'
    )
    + group(""),
}


@pytest.mark.parametrize("name", ONLY_WITH_ANOTHER_VALUE)
def test_code_that_only_another_value_reaches_is_compared_as_if_it_did(change, name):
    files, assumption = ONLY_WITH_ANOTHER_VALUE[name]
    (found,) = change(files).changes
    assert found.effect == "replace"
    assert assumption in found.warnings[0]


@pytest.mark.parametrize("name", MAY_REACH_NODES)
def test_what_cannot_be_evaluated_is_unknown(change, name):
    assert effects(change(MAY_REACH_NODES[name])) == ["unknown"]


@pytest.mark.parametrize("name", REACHES_NO_NODE)
def test_an_edit_that_reaches_no_node_gives_nothing(change, name):
    result = change(REACHES_NO_NODE[name])
    assert (result.changes, result.unchecked) == ((), ())


def test_a_given_value_settles_it(change):
    files, _ = ONLY_WITH_ANOTHER_VALUE["a branch"]
    assert change(files, variables={"stage": "dev"}).changes == ()


def test_an_edit_that_an_environment_shows_is_not_listed_again(change):
    code, _ = ONLY_WITH_ANOTHER_VALUE["a branch"]
    (found,) = change({"main.tf": code, "prod.tfvars": 'stage = "prod"'}).changes
    assert found.environment == "prod.tfvars"
    assert not any("as if" in warning for warning in found.warnings)


def test_an_unknown_change_points_at_the_other_root(change):
    (found,) = change(MAY_REACH_NODES["remote state"]).changes
    assert (found.fields[0].path, found.fields[0].line) == ("network/main.tf", 5)


def test_values_that_are_not_read_are_located_and_not_printed(change):
    (found,) = change({"values.yaml": "main:\n  amiSelectorTerms: []\n  hook: Zx«81¦82»\n"}).changes
    assert (found.effect, found.fields[0].line) == ("unknown", 3)
    assert "Zx8" not in repr(found)


def test_the_region_of_a_generated_provider_counts(change):
    contents = 'contents = <<EOF\nprovider "aws" { region = "eu-west-«1¦2»" }\nEOF\n'
    generated = f'generate "provider" {{\npath = "provider.tf"\n{contents}}}\n'
    result = change({"eks/terragrunt.hcl": on_dependency("ids") + generated})
    assert effects(result) in (["replace"], ["unknown"])


def test_a_distant_variable_file_is_an_environment_of_each_root_that_declares_it(change):
    root = variable("types", "[]") + group("instance_types = var.types")
    files = {
        "variables/common.tf": variable("region", 1),
        "variables/prod.tfvars": f"types = {TYPES}",
    }
    result = change({"stacks/a/main.tf": root, "stacks/b/main.tf": root, **files})
    assert [(found.root, found.effect) for found in result.changes] == [
        ("stacks/a", "replace"),
        ("stacks/b", "replace"),
    ]


def test_a_variable_file_that_roots_link_to_is_no_further_environment(project):
    root = variable("types", "[]") + group("instance_types = var.types")
    project.write({"a/main.tf": root, "b/main.tf": root, "shared.tfvars": 'types = ["t3.large"]'})
    for folder in "ab":
        (project.folder / folder / "shared.auto.tfvars").symlink_to("../shared.tfvars")
    for command in (["init"], ["add", "."], ["commit", "-m", "applied"]):
        project.git(*command)
    project.write({"shared.tfvars": 'types = ["m7i.large"]'})
    assert effects(eksnglint.diff()) == ["replace", "replace"]


def test_an_environment_gives_get_env_its_values(change):
    inputs = "inputs = { eks_managed_node_groups = { web = { instance_types = %s } } }\n"
    result = change(
        {
            "eks/terragrunt.hcl": EKS + inputs % f'get_env("STAGE", "") == "prod" ? {TYPES} : []',
            ".eksnglint.yaml": "environments: [{name: prod, root: eks, env: {STAGE: prod}}]",
        }
    )
    assert [(found.environment, found.effect) for found in result.changes] == [("prod", "replace")]


UNREAD_CALL = 'module "nodes" {\nsource = "acme/eks-node-group/aws"\nsize = «1¦2»\n}\n'


def test_fail_on_unchecked_fails_on_a_gap_in_the_change(change, project):
    change({"legacy/main.tf": UNREAD_CALL})
    assert project.run("diff").exit_code == 0
    assert project.run("diff", "--fail-on-unchecked").exit_code == 1


def test_a_known_gap_can_be_accepted(change, project):
    settings = {".eksnglint.yaml": "per-path-ignores: {legacy: [unchecked]}"}
    result = change({"legacy/main.tf": UNREAD_CALL, "new/main.tf": UNREAD_CALL, **settings})
    assert [found.path for found in (*result.changes, *result.unchecked)] == ["new/main.tf"] * 2
    assert [notice["path"] for notice in project.check()["unchecked"]] == ["new/main.tf"]


@pytest.mark.parametrize(
    ("edit", "expected"), [(("m6i", "m7i"), ["replace"]), (("# old", "# new"), [])]
)
def test_a_submodule_is_read_at_both_of_its_commits(project, edit, expected):
    code = "# old\n" + group('instance_types = ["m6i.large"]')
    project.write({"main.tf": 'module "nodes" { source = "./nodes" }', "nodes/main.tf": code})
    for folder in ("nodes", "."):
        for command in (["init"], ["add", "."], ["commit", "-m", "applied"]):
            project.git("-C", folder, *command)
    project.write({"nodes/main.tf": code.replace(*edit)})
    project.git("-C", "nodes", "commit", "-am", "next")
    assert effects(eksnglint.diff()) == expected
