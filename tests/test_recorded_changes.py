"""`diff` agrees with what Terraform planned for each edit in fixtures/changes."""

import json
import shutil

import pytest
from support import FIXTURES

import eksnglint

CASES = sorted((FIXTURES / "changes").iterdir())
# EKS gives a group with its own image the type CUSTOM (Nodegroup.amiType in its API model), and the
# stand-in does not. So with the image gone, the type that v21 then sends replaces the group.
WORSE_THAN_PLANNED = {("v21-managed-inputs", "ami_id_removed"): "replace"}
# For each case: how many groups are compared, and those whose planned effect `diff` cannot tell.
EXPECTED = {
    "kubernetes-version": (3, []),
    "plain-resources": (13, []),
    "refactor": (0, []),
    "resource-indirect": (
        37,
        ["aws_eks_node_group.gzipped", "aws_eks_node_group.keeper", "aws_eks_node_group.stamped"],
    ),
    "resource-inputs": (57, []),
    "v19-managed-inputs": (75, []),
    "v19-self-managed-inputs": (79, []),
    "v20-call-inputs": (26, []),
    "v20-default-tags": (3, []),
    "v20-managed-inputs": (103, ["latest_release_on"]),
    "v20-placement-inputs": (4, ["create_placement_group", "enable_efa_support"]),
    "v20-self-managed-inputs": (98, []),
    # The range that is written out is one of the two that EKS picks from.
    "v21-call-inputs": (51, ["service_cidr_plain", "service_cidr_templated"]),
    "v21-default-tags": (3, []),
    "v21-indirect": (40, ["file_hash_tag"]),
    "v21-keys": (10, []),
    "v21-managed": (12, []),
    "v21-managed-inputs": (136, ["latest_release_on", "version_pinned_now"]),
    "v21-self-managed": (5, []),
    "v21-self-managed-inputs": (100, []),
    "v21-self-managed-rare-inputs": (12, []),
    "v21-with-defaults-kept": (0, []),
    "v21-with-renames-only": (3, []),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_group_has_the_planned_effect_or_is_listed_as_unknown(project, case):
    shutil.copytree(case / "before", project.folder, dirs_exist_ok=True)
    for command in (["init"], ["add", "."], ["commit", "-m", "applied"], ["rm", "-r", "."]):
        project.git(*command)
    shutil.copytree(case / "after", project.folder, dirs_exist_ok=True)
    result = eksnglint.diff()
    assert result.errors == ()

    found = {change.key or change.address: change.effect for change in result.changes}
    planned = json.loads((case / "change.json").read_text())["effects"]
    # A submodule's group goes by the address of its call.
    planned = {name.removesuffix(".aws_eks_node_group.this[0]"): planned[name] for name in planned}
    allowed = {
        name: WORSE_THAN_PLANNED.get((case.name, name), planned.get(name, "none")).split("|")
        for name in {*found, *planned}
    }
    others = {name: found.get(name, "none") for name in allowed}
    others = {name: effect for name, effect in others.items() if effect not in allowed[name]}
    count, unknown = EXPECTED[case.name]
    assert others == dict.fromkeys(unknown, "unknown")
    assert len(allowed) == count
