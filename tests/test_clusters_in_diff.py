"""`diff` on what takes a cluster's nodes away, and on lookups that wait for the apply."""

import json
import runpy

import pytest
from support import FIXTURES, REPOSITORY, commit, effects, module, report
from test_plans import GROUP, change, write

import eksnglint

CLUSTER = 'resource "aws_eks_cluster" "this" {\n  name    = "shop"\n  version = "1.33"\n}\n'
POOL = """apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec: {template: {spec: {nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: own}}}}
"""


def events(found):
    return [(cluster["event"], cluster["is_sure"]) for cluster in found["clusters"]]


def test_each_edit_does_to_a_cluster_what_the_provider_planned(project):
    script = runpy.run_path(str(REPOSITORY / "scripts/record_cluster_edits.py"))
    before, after = script["configurations"]()
    commit(project, {"main.tf": before})
    project.write({"main.tf": after})
    clusters = {c.address.partition(".")[2]: c for c in eksnglint.diff().clusters}
    old, new = json.loads((FIXTURES / "clusters/recorded.json").read_text()).values()
    # Provider 5 goes further than 6 when Auto Mode is switched off, which the report adds.
    agreed = dict(old.items() & new.items()) | {"auto_mode_off": new["auto_mode_off"]}
    assert "with AWS provider 5" in clusters["auto_mode_off"].fields[-1].why
    assert {name: c.event for name, c in clusters.items() if c.is_sure} == agreed
    doubted = {name for name, cluster in clusters.items() if not cluster.is_sure}
    assert doubted == {*old, *new, "cidr_written_out"} - {*agreed}


@pytest.mark.parametrize(
    ("version", "expected"), [("20.37.2", [("replace", True)]), ("21.3.1", [])]
)
def test_the_modules_release_tells_which_provider_it_is(edit, version, expected):
    name = "remote_network_config" if version > "21" else "cluster_remote_network_config"
    networks = name + ' = { remote_node_networks = { cidrs = ["10.8.0.0/16"] } }'
    assert events(edit(module("", version, networks), ("10.8", "10.9"))) == expected


@pytest.mark.parametrize("format", ["text", "markdown", "github"])
def test_a_replaced_cluster_comes_first_and_fails_with_no_group_in_view(project, edit, format):
    found = edit(CLUSTER, ("shop", "store"))
    assert (events(found), found["changes"]) == ([("replace", True)], [])
    result = project.run("diff", "--fail-on", "replace", "--format", format)
    assert result.exit_code == 1
    assert "The cluster aws_eks_cluster.this is replaced" in result.stdout.splitlines()[0].replace(
        "\\", ""
    )
    assert "No node group changes" not in result.output


def test_an_upgraded_cluster_passes(project, edit):
    assert events(edit(CLUSTER, ("1.33", "1.34"))) == []
    assert project.run("diff", "--fail-on", "in-place").exit_code == 0


def test_an_unknown_name_may_replace_the_cluster(project, edit):
    assert events(edit(CLUSTER, ('"shop"', "data.x.y.name"))) == [("replace", False)]
    assert "may be replaced" in project.run("diff").stdout.splitlines()[0]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", [("delete", True)]),
        (CLUSTER.replace("this", "main"), [("delete", True)]),
        (
            CLUSTER.replace("this", "main")
            + "moved {\nfrom = aws_eks_cluster.this\nto = aws_eks_cluster.main\n}\n",
            [],
        ),
        (CLUSTER.replace("{\n", "{\ncount = 1\n"), []),
        (
            CLUSTER.replace("this", "other")
            + "removed {\nfrom = aws_eks_cluster.this\nlifecycle { destroy = false }\n}\n",
            [],
        ),
        ("removed {\nfrom = aws_eks_cluster.this\nlifecycle { destroy = false }\n}\n", []),
    ],
)
def test_a_cluster_that_leaves_the_code(edit, code, expected):
    assert events(edit(CLUSTER, (CLUSTER, code))) == expected


def test_a_root_that_only_moves_keeps_its_cluster(project):
    commit(project, {"old/main.tf": CLUSTER})
    project.git("mv", "old", "new")
    assert events(report(project)) == []


def test_a_new_cluster_reaches_every_kind_of_group(edit):
    code = module(
        "", arguments='self_managed_node_groups = { own = {} }\ncluster_ip_family = "ipv4"'
    )
    found = edit({"main.tf": code, "pool.yaml": POOL}, ("ipv4", "ipv6"))
    assert events(found) == [("replace", True)]
    assert effects(found).keys() == {"main", "own", "NodePool/batch"}
    assert set(effects(found).values()) <= {"replace", "roll"}


def test_auto_mode_takes_its_own_pools_with_it(project, edit):
    config = 'cluster_compute_config = { enabled = true, node_pools = ["system"] }'
    config += "\nbootstrap_self_managed_addons = false"
    found = edit(
        {"main.tf": module("", arguments=config), "pool.yaml": POOL}, ("= true", "= false")
    )
    assert effects(found) == {"system": "delete", "NodePool/batch": "delete"}
    assert project.run("diff").stdout.startswith("Auto Mode is switched off for module.eks")


def test_a_plan_that_replaces_the_cluster_replaces_its_untouched_groups(project):
    old, new = ({"name": GROUP["cluster_name"], "role_arn": role} for role in "ab")
    actions = ["delete", "create"]
    write(
        project,
        change("aws_eks_cluster.this", old, new, actions, replace_paths=[["role_arn"]]),
        change("aws_eks_node_group.web", GROUP, GROUP, ["no-op"]),
    )
    found = report(project, "--plan", "plan.json")
    assert effects(found) == {"aws_eks_node_group.web": "replace"}
    (field,) = found["clusters"][0]["fields"]
    assert (field["name"], field["before"], field["after"]) == ("cluster role_arn", "a", "b")


@pytest.mark.parametrize(
    ("after", "actions", "expected"),
    [
        ({"compute_config": [{"enabled": False}]}, ["update"], [("auto-mode-off", True)]),
        ({"tags": {"team": "shop"}}, ["update"], []),
        ({}, ["delete", "create"], [("replace", True)]),
        (None, ["delete"], [("delete", True)]),
        (None, ["forget"], []),
    ],
)
def test_a_plan_of_a_cluster_alone(project, after, actions, expected):
    before = {"name": "shop", "compute_config": [{"enabled": True}]}
    after = None if after is None else before | after
    write(project, change("aws_eks_cluster.this", before, after, actions))
    assert events(report(project, "--plan", "plan.json")) == expected
    status = project.run("diff", "--plan", "plan.json", "--fail-on", "replace").exit_code
    assert status == len(expected)


LOOKUP = """
resource "aws_vpc" "main" { tags = { team = "old" } }
module "network" {
  source = "./network"
  team   = "old"
}
locals { vpc = aws_vpc.main.id }
data "aws_subnets" "found" {
  %s
}
resource "aws_eks_node_group" "web" {
  cluster_name = "shop"
  %s = data.aws_subnets.found.ids
}
"""
NETWORK = 'variable "team" {}\nresource "aws_subnet" "a" { tags = { team = var.team } }\n'


@pytest.mark.parametrize(
    ("lookup", "setting", "is_replaced"),
    [
        ("depends_on = [aws_vpc.main]", "subnet_ids", True),
        ("depends_on = [module.network]", "subnet_ids", True),
        ('tags = { vpc = "x-${aws_vpc.main.id}" }', "subnet_ids", True),
        ("tags = { vpc = local.vpc }", "subnet_ids", False),
        ("", "subnet_ids", False),
        ("depends_on = [aws_vpc.main]", "release_version", False),
    ],
)
def test_a_lookup_waits_for_a_pending_change(edit, lookup, setting, is_replaced):
    files = {"main.tf": LOOKUP % (lookup, setting), "network/main.tf": NETWORK}
    expected = {"aws_eks_node_group.web": "unknown"} if is_replaced else {}
    assert effects(edit(files, ("old", "new"))) == expected


def test_a_lookup_waits_for_what_its_modules_call_depends_on(edit):
    root = 'resource "aws_vpc" "a" { tags = { team = "first" } }\n'
    root += 'module "nodes" {\nsource = "./nodes"\ndepends_on = [aws_vpc.a]\n}\n'
    files = {"main.tf": root, "nodes/main.tf": LOOKUP % ("", "subnet_ids")}
    found = edit(files | {"nodes/network/main.tf": NETWORK}, ("first", "second"))
    assert "aws_vpc.a changes" in found["changes"][0]["fields"][0]["why"]


@pytest.mark.parametrize(("suspended", "effect"), [("", "roll"), ('"AZRebalance"', "new-nodes")])
def test_another_zone_rebalances_an_auto_scaling_group(edit, suspended, effect):
    code = f"""resource "aws_autoscaling_group" "web" {{
      availability_zones  = ["eu-west-1a"]
      suspended_processes = [{suspended}]
      launch_template {{ id = "lt-0a1" }}
      tag {{ key = "kubernetes.io/cluster/shop" }}
    }}"""
    assert effects(edit(code, ("1a", "1b"))) == {"aws_autoscaling_group.web": effect}


def test_units_that_share_a_cluster_change_share_its_headline(project, edit):
    unit = 'terraform { source = "../../code" }\n'
    code = CLUSTER + 'resource "aws_eks_node_group" "web" { cluster_name = "shop" }\n'
    files = {"code/main.tf": code} | {f"live/{name}/terragrunt.hcl": unit for name in "ab"}
    assert len(edit(files, ("shop", "store"))["clusters"]) == 2
    output = project.run("diff").stdout
    assert output.startswith("The cluster aws_eks_cluster.this of live/a, live/b is replaced")
    assert "terragrunt[" not in output
