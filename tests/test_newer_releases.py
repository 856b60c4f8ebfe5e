"""Keys of a module release that is newer than the data."""

import json

import pytest
from support import module

from eksnglint.sources.eks_module.release import resolve

RULE = ("--select", "unknown-node-group-key")
VARIABLES = """
variable "eks_managed_node_groups" {
  type = map(object({
    min_size    = optional(number)
    warm_nodes  = optional(object({ count = optional(number) }))
    cpu_options = optional(object({ core_count = optional(number), turbo = optional(bool) }))
  }))
}
variable "self_managed_node_groups" {
  type = map(object({ min_size = optional(number) }))
}
variable "new_argument" {}
"""
NEW_KEYS = ["warm_nodes = { count = 2 }", "cpu_options = { turbo = true }"]


def installed(version="21.99.0", variables=VARIABLES):
    entry = {
        "Key": "eks",
        "Source": "registry.terraform.io/terraform-aws-modules/eks/aws",
        "Version": version,
        "Dir": ".terraform/modules/eks",
    }
    return {
        ".terraform/modules/modules.json": json.dumps({"Modules": [entry]}),
        ".terraform/modules/eks/variables.tf": variables,
    }


@pytest.mark.parametrize(
    ("constraint", "are_known"),
    [("21.19.0", True), ("~> 20.0", True), ("~> 21.0", False), ("21.99.0", False)],
)
def test_the_keys_are_known_only_within_the_data(constraint, are_known):
    assert resolve(constraint, None).keys_are_known is are_known


@pytest.mark.parametrize("version", ["21.99.0", "~> 21.0"])
@pytest.mark.parametrize("key", NEW_KEYS)
def test_an_unknown_key_is_a_note_and_is_never_removed(version, key, project):
    written = module(key, version)
    (finding,) = project.write({"main.tf": written}).check(*RULE)["findings"]
    assert finding["severity"] == "note"
    assert "remove" not in finding["help"]
    project.run("check", "--fix", "--unsafe-fixes", *RULE)
    assert project.read("main.tf") == written


def test_a_near_miss_is_still_an_error(project):
    (finding,) = project.write({"main.tf": module("max_szie = 8", "21.99.0")}).check(*RULE)[
        "findings"
    ]
    assert (finding["severity"], finding["help"]) == ("error", "use max_size")


@pytest.mark.parametrize(("version", "findings"), [("21.19.0", 1), ("21.99.0", 0)])
def test_a_key_that_is_known_to_have_come_later(version, findings, project):
    group = 'cpu_options = { nested_virtualization = "enabled" }'
    assert (
        len(project.write({"main.tf": module(group, version)}).check(*RULE)["findings"]) == findings
    )


@pytest.mark.parametrize("version", ["21.99.0", "~> 21.0"])
@pytest.mark.parametrize("key", NEW_KEYS)
def test_the_installed_module_vouches_for_its_keys(version, key, project):
    project.write({"main.tf": module(key, version, "new_argument = 1"), **installed()})
    assert (
        project.check("--select", "unknown-node-group-key,invalid-module-input")["findings"] == []
    )


@pytest.mark.parametrize("key", ["colour = 1", "warm_nodes = { colour = 1 }"])
def test_the_installed_module_rules_other_keys_out(key, project):
    project.write({"main.tf": module(key, "~> 21.0"), **installed()})
    (finding,) = project.check(*RULE)["findings"]
    assert (finding["severity"], finding["message"]) == ("warning", "colour has no effect")


@pytest.mark.parametrize(
    "copy",
    [installed("21.98.0"), installed(variables="variable {{"), installed(variables="")],
    ids=["another version", "broken", "empty"],
)
def test_a_copy_that_cannot_be_trusted_is_not_used(copy, project):
    report = project.write({"main.tf": module("colour = 1", "21.99.0"), **copy}).check(*RULE)
    assert [finding["severity"] for finding in report["findings"]] == ["note"]
    assert report["errors"] == []


@pytest.mark.parametrize(("version", "copy"), [("~> 22.0", {}), (">= 21.0", installed("22.1.0"))])
def test_an_unknown_major_version_is_unchecked(version, copy, project):
    report = project.write({"main.tf": module("disk_size = 100", version), **copy}).check()
    assert report["findings"] == []
    (notice,) = report["unchecked"]
    assert "outside the major versions that eksnglint knows" in notice["message"]


def test_shared_terragrunt_inputs_are_not_taken_for_old_names(project):
    unit = """
    terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=21.15.1" }
    inputs = {
      name                    = "shop"
      cluster_name            = "shop"
      environment             = "prod"
      eks_managed_node_groups = { web = {} }
    }
    """
    assert project.write({"terragrunt.hcl": unit}).check(*RULE)["findings"] == []
