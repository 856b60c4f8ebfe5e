"""A fix that gives a resource another address moves it, or is held back."""

import json

import pytest
from support import module

from eksnglint.config.settings import Options
from eksnglint.engine.run import Run
from eksnglint.server.offers import offers

RULE = ("--select", "cni-not-before-compute")
LATE = "{ vpc-cni = {} }"
VARIABLE = 'variable "addons" {\n  default = {}\n}\n'


def cluster(addons=LATE, more=""):
    return module("", "21.19.0", f"addons = {addons}\n{more}")


def caller(addons=None):
    passed = f"  addons = {addons}\n" if addons else ""
    return f'module "cluster" {{\n  source = "../cluster"\n{passed}}}\n'


def moved(call="module.eks", key="vpc-cni"):
    return (
        f'moved {{\n  from = {call}.aws_eks_addon.this["{key}"]\n'
        f'  to   = {call}.aws_eks_addon.before_compute["{key}"]\n}}\n'
    )


# The files, and the blocks that each must have afterwards.
MADE = {
    "a plain call": ({"main.tf": cluster()}, {"main.tf": [moved()]}),
    "no line end": ({"main.tf": cluster().rstrip() + " # end"}, {"main.tf": [moved()]}),
    "a comment that goes on": (
        {"main.tf": cluster().rstrip() + " /* a\nb */\n"},
        {"main.tf": [moved().rstrip() + " /* a"]},
    ),
    "set to false": (
        {"main.tf": cluster("{ vpc-cni = { before_compute = false } }")},
        {"main.tf": [moved()]},
    ),
    "under another key": (
        {"main.tf": cluster('{ network = { name = "vpc-cni" } }')},
        {"main.tf": [moved(key="network")]},
    ),
    "count": ({"main.tf": cluster(more="count = 1")}, {"main.tf": [moved("module.eks[0]")]}),
    "for_each": (
        {"main.tf": cluster(more='for_each = toset(["a", "b"])')},
        {"main.tf": [moved('module.eks["a"]'), moved('module.eks["b"]')]},
    ),
    "moved already": ({"main.tf": cluster() + moved()}, {"main.tf": [moved()]}),
    "another add-on was moved": (
        {"main.tf": cluster() + moved(key="kube-proxy")},
        {"main.tf": [moved(), moved(key="kube-proxy")]},
    ),
    "in a variable file": (
        {"main.tf": cluster("var.addons") + VARIABLE, "terraform.tfvars": f"addons = {LATE}\n"},
        {"main.tf": [moved()]},
    ),
    "in each variable file": (
        {
            "main.tf": cluster("var.addons") + 'variable "addons" {}\n',
            "dev.tfvars": f"addons = {LATE}\n",
            "prod.tfvars": f"addons = {LATE}\n",
        },
        {"main.tf": [moved()]},
    ),
    "in a wrapper": (
        {"cluster/main.tf": cluster(), "dev/main.tf": caller(), "prod/main.tf": caller()},
        {"cluster/main.tf": [moved()]},
    ),
    "in one caller of a wrapper": (
        {
            "cluster/main.tf": cluster("var.addons") + VARIABLE,
            "dev/main.tf": caller(LATE),
            "prod/main.tf": caller("{ vpc-cni = { before_compute = true } }"),
        },
        {"dev/main.tf": [moved("module.cluster.module.eks")]},
    ),
    "in a wrapper that Terragrunt runs": (
        {
            "cluster/main.tf": cluster(),
            "dev/terragrunt.hcl": 'terraform {\n  source = "../cluster"\n}\ninputs = {}\n',
        },
        {"cluster/main.tf": [moved()]},
    ),
}


@pytest.mark.parametrize("case", MADE)
def test_the_add_on_is_moved(project, case):
    files, blocks = MADE[case]
    project.write(files).git("init")
    assert project.run("--fix", *RULE).exit_code == 0
    for name in files:
        text, wanted = project.read(name), blocks.get(name, [])
        assert text.count("moved {") == len(wanted)
        assert all(block.rstrip() in text for block in wanted)


ADDRESS = 'module.eks.aws_eks_addon.this["vpc-cni"]'
GROUPS = "eks_managed_node_groups = { main = {} }"
SHARED = f"locals {{\n  addons = {LATE}\n}}\n"
# The files, and words of the reason.
HELD = {
    "Terragrunt": (
        {
            "terragrunt.hcl": "terraform {\n"
            '  source = "tfr:///terraform-aws-modules/eks/aws?version=21.19.0"\n}\n'
            f"inputs = {{\n  addons = {LATE}\n  {GROUPS}\n}}\n"
        },
        "Terragrunt",
    ),
    "Terragrunt inputs to a wrapper": (
        {
            "cluster/main.tf": cluster("var.addons") + VARIABLE,
            "dev/terragrunt.hcl": 'terraform {\n  source = "../cluster"\n}\n'
            f"inputs = {{\n  addons = {LATE}\n}}\n",
        },
        "Terragrunt",
    ),
    "JSON syntax": (
        {
            "main.tf.json": json.dumps(
                {
                    "module": {
                        "eks": {
                            "source": "terraform-aws-modules/eks/aws",
                            "version": "21.19.0",
                            "addons": {"vpc-cni": {}},
                            "eks_managed_node_groups": {"main": {}},
                        }
                    }
                }
            )
        },
        "cannot go in main.tf.json",
    ),
    "unknown instances": (
        {"main.tf": cluster(more="for_each = var.names") + 'variable "names" {}\n'},
        "not known",
    ),
    "a moved block": (
        {"main.tf": cluster() + f"moved {{\n  from = aws_eks_addon.cni\n  to = {ADDRESS}\n}}\n"},
        "moved block at main.tf",
    ),
    "an import by an expression": (
        {
            "main.tf": cluster(),
            "import.tf": "import {\n  for_each = var.ids\n  id = each.value\n"
            "  to = module.eks.aws_eks_addon.this[each.key]\n}\n",
        },
        "import block at import.tf:1",
    ),
    "a wrapper's default": (
        {
            "cluster/main.tf": cluster("var.addons") + VARIABLE.replace("{}", LATE),
            "dev/main.tf": caller(),
        },
        "callers may override",
    ),
    "environments that differ": (
        {
            "main.tf": cluster("var.addons") + VARIABLE.replace("{}", LATE),
            "prod.tfvars": f"# eksnglint: ignore[cni-not-before-compute]\naddons = {LATE}\n",
        },
        "has to keep its address",
    ),
    "another call that reads the same add-ons": (
        {
            "main.tf": cluster("local.addons") + SHARED,
            "old.tf": 'module "old" {\n  source = "terraform-aws-modules/eks/aws"\n'
            '  version = "20.37.2"\n  cluster_addons = local.addons\n}\n',
        },
        "vpc-cni of module.old would get another address",
    ),
}


@pytest.mark.parametrize("case", HELD)
def test_it_is_held_back_where_it_cannot_be_moved(project, case):
    files, reason = HELD[case]
    project.write(files).git("init")
    (finding,) = project.check("--fix", *RULE)["findings"]
    assert reason in finding["fix"]["held_back"]
    assert {name: project.read(name) for name in files} == files


def test_a_rename_that_uncovers_a_late_add_on_moves_it_too(project):
    project.write({"main.tf": cluster().replace("addons", "cluster_addons")}).run("--fix")
    assert "cluster_addons" not in project.read("main.tf")
    assert project.read("main.tf").endswith(moved())


def test_sarif_carries_the_whole_edit(project):
    sarif = project.write({"main.tf": cluster()}).run("--format", "sarif", *RULE).stdout
    ((fix,),) = (result["fixes"] for result in json.loads(sarif)["runs"][0]["results"])
    ((key, block),) = (change["replacements"] for change in fix["artifactChanges"])
    assert "before_compute = true" in key["insertedContent"]["text"]
    assert block["insertedContent"]["text"].endswith(moved().rstrip())


def test_the_editor_is_offered_the_whole_edit(project):
    project.write({"main.tf": cluster()})
    run = Run(["."], Options(select=RULE[1:]))
    (finding,) = run.check(run.outcomes("check")).findings
    (content,) = offers(finding, Options())[0].contents.values()
    assert "before_compute = true" in content.decode()
    assert content.decode().endswith(moved())
