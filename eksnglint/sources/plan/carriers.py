"""The Kubernetes objects in a plan's manifests and Helm releases."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.model.span import Notice
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.helm import release as helm_release
from eksnglint.sources.kubernetes.autoscaler import from_helm_release
from eksnglint.sources.kubernetes.texts import TextReader
from eksnglint.sources.plan.resources import CARRIERS, PlanResources
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.terraform.plan import PlanEntry, is_marked, mark_at
from eksnglint.terraform.plan_values import PlannedResource
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import markers

# The provider marks every yaml_body sensitive, and shows this copy of it in its place.
_BODIES = {"kubectl_manifest": "yaml_body_parsed", "kubernetes_manifest": "manifest"}
_LEFT_OUT = "(sensitive value)"  # The copy has this in place of each of `sensitive_fields`.
_NAMED_FOR_OBJECTS = re.compile(r"(?i)node[-_]?(?:class|pool)|karpenter[-_](?:resources|config)")
_CONTENT = ("yaml_body", "manifest", "values", "set", "set_list", "set_sensitive")


class Carried(NamedTuple):
    manifests: list[Manifest]
    unread: dict[str, str]  # By address, why a resource's classes or pools were not all read.


def read(planned: PlanResources, inventory: Inventory) -> Carried:
    found = Carried([], {})
    for resource in (carrier for type in CARRIERS for carrier in planned.of_type(type)):
        notices = len(inventory.unchecked) + len(inventory.errors)
        if _is_worth_reading(resource):
            found.manifests.extend(_objects_in(resource, resource.node, inventory))
        if not _may_declare_nodes(resource):
            continue
        if why := _why_unseen(resource):
            inventory.unchecked.append(Notice.at(resource.site.entry, f"{resource.address}: {why}"))
            found.unread[resource.address] = why
        elif len(inventory.unchecked) + len(inventory.errors) > notices:
            found.unread[resource.address] = "its objects cannot be read in full"
    return found


def _content(carrier: PlannedResource) -> str:
    return json.dumps([carrier.side.values.get(name) for name in _CONTENT])


def _is_worth_reading(carrier: PlannedResource) -> bool:
    if carrier.type == "helm_release":
        return True
    if mark_at(carrier.side.unknown, "yaml_body") is True:
        return False  # yaml_body_parsed may still hold the old body.
    content = _content(carrier).replace("\\n", "\n")
    return "CustomResourceDefinition" not in content and bool(re.search(markers.KINDS, content))


def _objects_in(carrier: PlannedResource, node: Cursor, inventory: Inventory) -> Iterator[Manifest]:
    if carrier.type == "helm_release":
        inventory.autoscalers += filter(None, [from_helm_release(node)])
        found = helm_release.in_values(node, inventory)
        yield from (manifest._replace(address=manifest.own_address) for manifest in found)
        return
    body = node.get(_BODIES[carrier.type])
    if sorted(body.names()) == ["type", "value"]:
        body = body.get("value")  # A raw state file wraps the manifest with its type.
    reader = TextReader(inventory, body.place.span, node.place)
    if body.value and body.names():
        yield from reader.read_value(body.value)
    elif not body.unknown and _LEFT_OUT not in body.text().chars:
        yield from reader.read(body.text())


def _may_declare_nodes(carrier: PlannedResource) -> bool:
    values = carrier.side.values
    content = _content(carrier) + (values.get("yaml_body_parsed") or "")
    if "CustomResourceDefinition" in content:
        return False
    if markers.has_signs_of_nodes(content):
        return True
    if carrier.type == "helm_release":
        names = f"{carrier.address} {values.get('chart')}"
        is_local = not values.get("repository") and "://" not in names
        return bool(_NAMED_FOR_OBJECTS.search(names)) or (is_local and "karpenter" in names)
    is_named = _NAMED_FOR_OBJECTS.search(carrier.address) or "karpenter" in carrier.address
    return bool(is_named and not values.get("yaml_body") and not values.get("manifest"))


def restores_the_object(resource: PlanEntry) -> bool:
    """Whether the apply undoes an edit that was made in the cluster."""
    old, new = resource.before, resource.after
    if not old or not new or any(old.values.get(key) != new.values.get(key) for key in _CONTENT):
        return False
    specs = (mark_at(side.values.get("object"), "spec") for side in (old, new))
    return mark_at(new.unknown, "yaml_incluster") is True or operator.ne(*specs)


def _why_unseen(carrier: PlannedResource) -> str:
    """Why the plan does not show the classes or pools that it may hold. Empty if it does."""
    side, name = carrier.side, _BODIES.get(carrier.type, "values")
    unknown, sensitive = (mark_at(marks, name) for marks in (side.unknown, side.sensitive))
    # Within a map, each value is unknown or sensitive by itself.
    is_unknown = unknown is True or mark_at(side.unknown, "yaml_body") is True
    if is_unknown or (name == "values" and is_marked(unknown)):
        return "its objects are known only after apply"
    is_hidden = sensitive is True or (name == "values" and is_marked(sensitive))
    body = side.values.get(name)
    if is_hidden or (name == "yaml_body_parsed" and (not body or _LEFT_OUT in body)):
        return "its objects are marked sensitive"
    if name == "values" and not markers.has_signs_of_nodes(json.dumps(body)):
        return "its objects are in its chart, which the plan does not include"
    return ""
