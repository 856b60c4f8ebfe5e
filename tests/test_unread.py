"""The one test of what is listed as unchecked, and one notice for each cause."""

import pytest
from support import module

NODES = module("min_size = 1")
GROUP = 'resource "aws_eks_node_group" "main" {\n  %s\n}\n'
STACK = "components:\n  terraform:\n    %s:\n      vars:\n        %s\n"


def listed(project, files, *arguments):
    report = project.write(files).check(*arguments)
    assert report["errors"] == []
    return report["unchecked"]


def as_remote_call(name, folder, settings):
    source = f"git::https://git.example.com/acme/all.git//{folder}"
    return {"more.tf": f'module "{name}" {{\n  source = "{source}"\n  {settings}\n}}\n'}


def as_missing_folder(name, folder, settings):
    return {"more.tf": f'module "{name}" {{\n  source = "./{folder}"\n  {settings}\n}}\n'}


def as_unit(name, folder, settings):
    text = f'terraform {{\n  source = "../{folder}"\n}}\ninputs = {{\n  {settings}\n}}\n'
    return {f"live/{name}/terragrunt.hcl": text}


@pytest.mark.parametrize("way", [as_remote_call, as_missing_folder, as_unit])
@pytest.mark.parametrize(
    ("name", "folder", "settings", "is_listed"),
    [
        ("main", "modules/eks", "", True),
        ("main", "modules/cluster", "", True),
        ("main", "modules/karpenter", "", True),
        ("prod_eks", "modules/platform", "", True),
        ("main", "modules/platform", "node_groups = { web = {} }", True),
        ("main", "modules/platform", 'eks_version = "1.33"\ninstance_type = "m6i.large"', True),
        ("main", "modules/platform", "node_groups = {}", False),
        ("main", "modules/eks", "enabled = false", False),
        ("main", "modules/budgets", "limit = 5", False),
        ("main", "modules/bastion", 'instance_type = "t3.micro"', False),
        ("cluster", "modules/postgres", "", False),
        ("main", "ecs/cluster", "", False),
        ("main", "gke/cluster", "node_pools = [1]", False),
        ("for_eks", "modules/iam-role", "", False),
    ],
)
def test_every_way_to_call_unread_code_gets_the_same_answer(
    project, way, name, folder, settings, is_listed
):
    assert len(listed(project, {"main.tf": NODES, **way(name, folder, settings)})) == is_listed


def test_settings_in_an_included_file_count_only_for_the_unit_that_gets_them(project):
    unit = (
        'locals {\n  account = read_terragrunt_config(find_in_parent_folders("account.hcl"))\n}\n'
        'terraform {\n  source = "../vendor/app"\n}\ninputs = %s\n'
    )
    files = {
        "account.hcl": "locals {\n  all = { node_groups = { web = {} }, owner = 1 }\n}\n",
        "a/terragrunt.hcl": unit % "local.account.locals.all",
        "b/terragrunt.hcl": unit % "{ owner = local.account.locals.all.owner }",
    }
    assert [notice["path"] for notice in listed(project, files)] == ["a/terragrunt.hcl"]


@pytest.mark.parametrize(
    ("path", "text", "is_listed"),
    [
        ("stacks/a.yaml", STACK % ("eks/cluster", "name: a"), True),
        ("stacks/a.yaml", STACK % ("compute", "node_groups: {web: {}}"), True),
        ("stacks/a.yaml", STACK % ("compute", "node_groups: {{ .groups }}: {"), True),
        ("stacks/a.yaml", STACK % ("eks", "enabled: false"), False),
        ("stacks/a.yaml", STACK % ("vpc", "cidr: 10.0.0.0/16"), False),
        ("values.yaml", "pools:\n  requirements:\n    - key: karpenter.sh/capacity-type\n", True),
        ("values.yaml", "pools:\n  consolidateAfter: 1m\n", True),
        (
            "values.yaml",
            "pod:\n  matchExpressions:\n    - key: karpenter.sh/capacity-type\n",
            False,
        ),
        ("values.yaml", "# consolidateAfter: 1m\nreplicas: 2\n", False),
    ],
)
@pytest.mark.parametrize("is_named", [False, True])
def test_values_of_another_tool(project, path, text, is_listed, is_named):
    assert len(listed(project, {path: text}, *[path] * is_named)) == is_listed


@pytest.mark.parametrize(
    ("first", "second", "is_listed"),
    [
        (GROUP % "", GROUP % "", True),
        (NODES, 'module "eks" {\n  source = "acme/dns/aws"\n}\n', True),
        ('resource "aws_sns_topic" "a" {}\n', 'resource "aws_sns_topic" "a" {}\n' + NODES, False),
    ],
)
def test_a_second_declaration_matters_if_either_is_read(project, first, second, is_listed):
    notices = listed(project, {"a.tf": first, "b.tf": second})
    assert any("is declared again" in notice["message"] for notice in notices) == is_listed


def test_one_cause_is_one_notice_in_any_number_of_environments(project):
    code = 'variable "names" {}\nvariable "template" {}\n' + GROUP % (
        "for_each = toset(var.names)\nlaunch_template {\nid = var.template\n}"
    )
    files = {f"envs/{name}.tfvars": f'names = ["{name}"]\n' for name in ("dev", "qa", "prod")}
    (notice,) = listed(project, {"main.tf": code, **files})
    assert notice["message"].startswith('aws_eks_node_group.main["dev"] and others: cannot resolve')


@pytest.mark.parametrize(("prod", "count"), [('stage = "prod"', 1), ("wanted = true", 0)])
def test_a_switch_is_listed_unless_some_environment_sets_it(project, prod, count):
    code = 'variable "stage" {}\nvariable "wanted" { default = false }\n'
    files = {
        "main.tf": code + GROUP % "count = var.wanted ? 1 : 0",
        "envs/dev.tfvars": 'stage = "dev"\n',
        "envs/prod.tfvars": f"{prod}\n",
    }
    assert len(listed(project, files)) == count


def test_a_named_file_of_another_suffix_is_read_only_if_it_starts_as_an_object(project):
    text = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nnodeGroups: [{name: web}]\n"
    project.write({"shop.sample": f"# The shop.\n{text}", "README.md": f"Use this:\n\n{text}"})
    assert len(project.show("shop.sample")["groups"]) == 1
    assert listed(project, {}, "README.md") == project.show("README.md")["groups"] == []
