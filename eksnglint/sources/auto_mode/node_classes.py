"""Auto Mode's `NodeClass`, and the pools that use it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from eksnglint.data.auto_mode import defaults
from eksnglint.groups import auto_mode
from eksnglint.model.group import Instances, NodeGroup
from eksnglint.model.kubernetes import NodePool
from eksnglint.model.setting import Setting, State, unresolved
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.auto_mode import limits
from eksnglint.sources.karpenter import pools
from eksnglint.sources.karpenter.selection import allowed_types
from eksnglint.sources.shared.manifest import (
    Manifest,
    classes_meant,
    is_pool,
    requirements,
    template_of,
)
from eksnglint.values.cursor import Cursor

_GROUP = "eks.amazonaws.com"
# The labels that have the same meaning in Auto Mode as in Karpenter.
_SHARED_LABELS = ("kubernetes.io/arch", "karpenter.sh/capacity-type")
_NAMING_LABELS = ("node.kubernetes.io/instance-type", f"{_GROUP}/instance-family")


def is_auto_mode(manifest: Manifest) -> bool:
    if is_pool(manifest):
        return template_of(manifest).get("nodeClassRef", "kind").string().value == "NodeClass"
    return manifest.kind == "NodeClass" and manifest.api_version.startswith(f"{_GROUP}/")


def class_name(pool: Manifest) -> str:
    return template_of(pool).get("nodeClassRef", "name").text().chars


def read(
    manifests: Sequence[Manifest], inventory: Inventory, pools_elsewhere: Sequence[Manifest] = ()
) -> None:
    classes = [manifest for manifest in manifests if manifest.kind == "NodeClass"]
    users: dict[int, list[NodePool]] = {}
    for manifest in (*filter(is_pool, manifests), *pools_elsewhere):
        is_own = all(manifest is not other for other in pools_elsewhere)
        terms = requirements(template_of(manifest).get("requirements"))
        shared = tuple(term for term in terms if term.key.value in _SHARED_LABELS)
        pool = pools.read(manifest)
        pool = pool._replace(
            requirements=shared, dropped=(*pool.dropped, *limits.in_pool(manifest))
        )
        inventory.node_pools += [pool] if is_own else []
        name = class_name(manifest)
        joined = pool._replace(node_class=name, instance_types=_named_types(manifest))
        candidates = classes_meant(manifest, name, classes)
        for node_class in candidates:
            is_sure = len(candidates) == 1 and node_class.name == name
            users.setdefault(id(node_class), []).append(joined if is_sure else pool)
        if is_own and not candidates and name == defaults()["default_class"]:
            inventory.groups.append(_group(manifest, None, [joined]))
    for node_class in classes:
        storage = node_class.spec.get("ephemeralStorage")
        inventory.groups.append(_group(node_class, storage, users.get(id(node_class), [])))


def _named_types(pool: Manifest) -> tuple[str, ...] | None:
    """Auto Mode offers only some of EC2's types, so they are known only where a pool names them."""
    listed = template_of(pool).get("requirements")
    terms = requirements(listed)
    names_some = any(
        requirement.operator == "In" and requirement.key.value in _NAMING_LABELS
        for requirement in terms
    )
    if listed.partial or not names_some or not all(term.known for term in terms):
        return None
    keys = (str(term.key.value).replace(_GROUP, "karpenter.k8s.aws") for term in terms)
    return allowed_types(
        [t._replace(key=t.key._replace(value=key)) for t, key in zip(terms, keys, strict=True)]
    )


def _group(manifest: Manifest, storage: Cursor | None, users: list[NodePool]) -> NodeGroup:
    place = manifest.node.place
    types: Setting[tuple[str, ...]] = unresolved(place)
    if users and all(pool.instance_types is not None for pool in users):
        names = sorted({name for pool in users for name in pool.instance_types or ()})
        types = Setting(tuple(names), State.GIVEN, place)
    group = auto_mode.group(manifest.address, None, place, storage, Instances(types))
    return dataclasses.replace(group, pools=tuple(users))
