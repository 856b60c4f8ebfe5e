"""The pools that EKS makes itself for an `aws_eks_cluster` in Auto Mode."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from eksnglint.data.auto_mode import defaults
from eksnglint.groups import auto_mode
from eksnglint.model.dropped import Dropped, FailsValidation
from eksnglint.model.group import Instances, NodeGroup
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import Whose, fixed, unresolved
from eksnglint.resources.resource import Resource
from eksnglint.values.cursor import Cursor


def read(cluster: Resource) -> Iterator[NodeGroup]:
    config, declaration = cluster.node.block("compute_config"), cluster.declaration
    enabled, place = config.get("enabled").boolean(), config.place
    if not place.sites or not (enabled.value or enabled.unknown):
        return
    listed = config.get("node_pools")
    refused = dict(_refused(listed))
    capacity_type = fixed(defaults()["built_in_capacity_type"], place, whose=Whose.EKS)
    instances = Instances(unresolved(place), capacity_type)
    for name in _names(listed):
        # A managed group of the same cluster may well be called "system" too.
        group = auto_mode.group(f"{declaration.address}.auto_mode", name, place, None, instances)
        yield dataclasses.replace(
            group,
            key_unknown=name is None,
            call=declaration.call,
            kubernetes_version=parse_minor_version(cluster.node.get("version").string().value),
            dropped=(refused[name],) if name and name in refused else (),
        )


def _names(listed: Cursor) -> list[str | None]:
    """Returns the pools' names, with None for any that are unknown."""
    names = [pool.string().value for pool in listed.children()]
    return list(dict.fromkeys([*names, None] if listed.partial else names))


def _refused(listed: Cursor) -> Iterator[tuple[str, Dropped]]:
    """Yields the invalid names in `node_pools`. eksctl's `nodePools` is checked with its file."""
    known = defaults()["built_in_pools"]
    for pool in listed.children() if listed.name == "node_pools" else ():
        if (name := pool.string().value) and name not in known:
            remedy = f"list only {' and '.join(known)}, and declare any other as a NodePool"
            reason = FailsValidation("The AWS provider", "is not a built-in node pool", remedy)
            setting = pool.string()._replace(place=pool.place._replace(name=name))
            yield name, Dropped(setting, reason)
