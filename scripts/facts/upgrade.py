"""Rebuilds upgrade.json: how each input of terraform-aws-modules/eks differs from v20 to v21.

usage: python scripts/facts/upgrade.py PATH/terraform-aws-eks
"""

import re
from typing import Any

from modules import KINDS, blocks, git, release, variables
from table import write_table

from eksnglint.hcl import syntax as ast
from eksnglint.sources.eks_module.installed import declared_shape

OLD, NEW = "v20.37.2", "v21.19.0"
# The guide's list of renamed variables lacks this one.
UNLISTED_RENAMES = {"attach_cluster_encryption_policy": "attach_encryption_policy"}
# These are settled by another input, or steer only Terraform's waiting.
DISPENSABLE = ("bootstrap_self_managed_addons", "cluster_service_ipv4_cidr", "create_schedule",
    "enable_security_groups_for_pods", "force_delete_warm_pool", "placement_group_strategy",
    "platform", "wait_for_capacity_timeout")  # fmt: skip
# Defaults that are not plain values of variables. From `aws_eks_addon` in main.tf, for add-ons.
HOP_LIMIT = {"metadata_options": {"http_put_response_hop_limit": 2}}
ADDON = {
    "defaults": {"most_recent": False, "resolve_conflicts_on_create": "OVERWRITE"},
    "null_is": {"most_recent": False},
    "lists": ["pod_identity_association"],
}
# The members of `access_entries` and `iam_role_policy_statements`, which v20 left untyped.
NESTED = {
    "access-entry": {"maps": ["policy_associations"]},
    "policy-statement": {
        "renamed": {"conditions": "condition"},
        "lists": ["conditions", "not_principals", "principals"],
    },
}

Shapes = dict[str, Any]


def renames() -> dict[str, str]:
    """The guide lists the cluster's first, and then each submodule's."""
    guide = git("show", f"{NEW}:docs/UPGRADE-21.0.md")
    listed = guide.partition("Renamed variables:")[2].partition("sub-module")[0]
    return dict(re.findall(r"`(\w+)` -> `(\w+)`", listed)) | UNLISTED_RENAMES


def declared(tag: str, folder: str) -> Shapes:
    return {name: declared_shape(one["type"]) for name, one in variables(tag, folder).items()}


def changes(old: Shapes, new: Shapes, folder: str, renamed: dict[str, str]) -> dict[str, Any]:
    """`folder` holds the v20 code that reads these inputs."""
    code, types = git("show", f"{OLD}:{folder}main.tf"), declared(OLD, folder)
    tested = set(re.findall(r"length\((?:var|local)\.(\w+)\) > 0", code))
    renamed = {name: to for name, to in renamed.items() if name in old and name not in new}
    assert set(renamed.values()) <= set(new)
    kept = {name: new[to] for name in sorted(old) if (to := renamed.get(name, name)) in new}
    gone = sorted(set(old) - set(kept))

    def becomes(container: str) -> list[str]:
        untyped = [name for name in kept if types.get(name) == "any"]
        return [
            name for name in untyped if isinstance(to := kept[name], list) and to[0] == container
        ]

    # v21 asks whether these are null, where v20 asked whether they are empty.
    is_block = {name for name, shape in kept.items() if isinstance(shape, dict)}
    is_block = (is_block | {"iam_role_policy_statements"}) - {
        "instance_refresh",
        "metadata_options",
    }
    return {
        "renamed": renamed,
        "removed": [name for name in gone if name not in DISPENSABLE],
        "dispensable": [name for name in gone if name in DISPENSABLE],
        "added": sorted(set(new) - {renamed.get(name, name) for name in old}),
        "maps": becomes("map"),
        "lists": becomes("list"),
        "empty_is_null": sorted(tested & is_block & set(kept)),
    }


def group_changes(old: Shapes, new: Shapes, kind: str) -> dict[str, Any]:
    folder = f"modules/{KINDS[kind].replace('_', '-')}/"
    renamed = {"cluster_version": "kubernetes_version", "delete_timeout": "timeouts"}
    defaults = {
        name: entry["default"]
        for name, entry in sorted(old.items())
        if "default" in entry and name in new and entry["default"] != new[name].get("default", "")
    }
    shapes = [{name: entry["shape"] for name, entry in side.items()} for side in (old, new)]
    return changes(shapes[0], shapes[1], folder, renamed) | {"defaults": defaults | HOP_LIMIT}


def fargate_changes() -> dict[str, Any]:
    folder = "modules/fargate-profile/"
    return changes(declared(OLD, folder), declared(NEW, folder), folder, {}) | {"added": []}


def removed_outputs() -> list[str]:
    def outputs(tag: str) -> set[tuple[str, str]]:
        folders = ["", *(f"modules/{name.replace('_', '-')}/" for name in KINDS.values())]
        found: list[tuple[str, ast.Block]] = [
            (folder, block) for folder in folders for block in blocks(tag, f"{folder}outputs.tf")
        ]
        return {(folder, block.labels[0]) for folder, block in found if block.labels}

    return sorted({name for _, name in outputs(OLD) - outputs(NEW)})


def requirements() -> dict[str, str]:
    text = git("show", f"{NEW}:versions.tf")
    providers = re.findall(r'"hashicorp/(aws|tls)"\s+version = ">= ([\d.]+)"', text)
    return {
        "terraform": re.findall(r'required_version = ">= ([\d.]+)"', text)[0],
        **dict(providers),
    }


def provider_caps() -> dict[str, str]:
    """For each submodule, the first release of v20 that refuses AWS provider 6."""
    caps: dict[str, str] = {}
    for tag in git("tag", "--list", "v20.*", "--sort=version:refname").split():
        for path in git("ls-tree", "-r", "--name-only", tag, "modules").split():
            if path.endswith("/versions.tf") and "< 6.0" in git("show", f"{tag}:{path}"):
                caps.setdefault(path.split("/")[1], tag.removeprefix("v"))
    return caps


def main() -> None:
    old, new = release(OLD), release(NEW)
    tables = {"cluster": changes(declared(OLD, ""), declared(NEW, ""), "", renames())}
    for kind in KINDS:
        for name in (kind, f"{kind}-submodule"):
            tables[name] = group_changes(old[name], new[name], kind)
    tables |= {"fargate": fargate_changes(), "addon": ADDON, **NESTED}
    karpenter = [set(variables(tag, "modules/karpenter/")) for tag in (OLD, NEW)]
    tables["karpenter"] = {"removed": sorted(karpenter[0] - karpenter[1])}
    write_table(
        "upgrade",
        f"terraform-aws-modules/terraform-aws-eks {OLD} and {NEW}, with its docs/UPGRADE-21.0.md",
        git("log", "-1", "--format=%as", NEW).strip(),
        {
            "target": NEW.removeprefix("v"),
            "commit": git("rev-parse", f"{NEW}^{{commit}}").strip(),
            "requires": requirements(),
            "provider_caps": provider_caps(),
            "removed_outputs": removed_outputs(),
            "inputs": tables,
        },
    )


if __name__ == "__main__":
    main()
