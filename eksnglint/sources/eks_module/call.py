"""One call of the module: the resources that it makes, and what it says about their cluster."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from eksnglint.data import modules
from eksnglint.model.dropped import Dropped, NotRendered, RefusedValue
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Kind
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.span import Notice
from eksnglint.resources.inventory import Cluster, Inventory
from eksnglint.resources.made import Arguments, block, supplied
from eksnglint.resources.resource import Resource, Unseen
from eksnglint.sources.eks_module import addons, security_groups, unread_keys
from eksnglint.sources.eks_module.cluster import CallResources
from eksnglint.sources.eks_module.group import ModuleGroup
from eksnglint.sources.eks_module.inputs import DEFAULTS, GroupInputs, ModuleCall
from eksnglint.values.convert import kind_of
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq, Value, sequence

# Each argument that holds groups, with its kind and the argument that holds their defaults.
COLLECTIONS: dict[str, tuple[Kind, str]] = {
    "eks_managed_node_groups": ("managed", DEFAULTS["managed"]),
    "self_managed_node_groups": ("self-managed", DEFAULTS["self-managed"]),
    "node_groups": ("managed", "node_groups_defaults"),
    "worker_groups": ("self-managed", "workers_group_defaults"),
    "worker_groups_launch_template": ("self-managed", "workers_group_defaults"),
}


class KeyReaders(NamedTuple):
    """Checks whether other code reads a key that the module ignores."""

    caller: Callable[[str], bool]
    # Terragrunt can add code beside the module's own files, where it sees all of the variables.
    added_code: Callable[[str], bool] | None = None


class CallModel:
    def __init__(self, call: ModuleCall) -> None:
        self.call = call
        self.shared = None if call.submodule else CallResources(call)
        self._refused: list[Dropped] = []
        # Groups that cannot be resolved, by the argument that holds them.
        self._unknown: dict[str, list[Cursor]] = {}

    @property
    def is_switched_off(self) -> bool:
        return self.call.input("create").boolean().value is False

    def output(self, name: str) -> Value | None:
        return self.shared.output(name) if self.shared and not self.is_switched_off else None

    @cached_property
    def groups(self) -> list[ModuleGroup]:
        switches = ("create", "create_autoscaling_group")
        return [
            _group_of(inputs, self.shared)
            for inputs in self._group_inputs()
            if all(inputs.boolean(switch).value is not False for switch in switches)
        ]

    def add_to(self, inventory: Inventory, readers: KeyReaders) -> None:
        table, is_block = inventory.resources, readers.added_code is None
        table.add(self.call)
        table.add_producer(self._of_type)
        for group in self.groups:
            unread = unread_keys.group_keys(
                group.inputs, readers.caller, is_block, readers.added_code
            )
            group.unread_keys = list(unread)
            table.node_makers.append(group.resource)
        if self.shared and not self.call.input("compute_config").unset:
            table.node_makers.append(self.shared.cluster)
        for name, nodes in self._unknown.items():
            for node in nodes:
                message = f"{self.call.address}: groups in {name} are unknown, as {node.reason}"
                inventory.unchecked.append(Notice.at(node.place.at_key().span, message))
        if self._unknown:
            table.add(self._unknown_groups())

    def _of_type(self, type: str) -> Iterator[Resource]:
        yield from self.shared.of_type(type) if self.shared else ()
        for group in self.groups:
            yield from group.further_resources(type)

    def _unknown_groups(self) -> Resource:
        """Returns a stand-in for the unresolved groups, with the arguments that affect them."""
        assert self.shared
        node, shared = self.call.node, self.shared
        passed_on = ("source", "version", "tags", "subnet_ids", "subnets", "region")
        arguments: Arguments = {
            **{name: supplied(node.get(name)) for name in node.names() if _is_for_groups(name)},
            **{name: supplied(node.get(name)) for name in passed_on},
            **{name: sequence(map(supplied, nodes)) for name, nodes in self._unknown.items()},
            "cluster_name": lambda: shared.cluster.attribute("name"),
            "version of Kubernetes": lambda: shared.sent("kubernetes_version"),
            "node security group": shared.node_security_group_id,
        }
        unread = Unseen(Cursor(block(node.place, arguments), "", None), is_call=False)
        unread.declaration.cluster = shared.cluster
        return unread

    def _group_inputs(self) -> Iterator[GroupInputs]:
        call = self.call
        if call.submodule:
            yield GroupInputs(call, call.submodule, None, call.node, None)
            return
        accepted = modules.inputs(call.release.version, "arguments")
        for name, (kind, defaults_name) in COLLECTIONS.items():
            collection = call.node.get(name)
            if name not in accepted or collection.value is None:
                continue
            if call.traits.declares_group_types and isinstance(collection.data, Seq):
                found = kind_of(collection.value)
                refused = RefusedValue("groups-in-list", "a map", found, call.release.label)
                self._refused.append(Dropped(collection.anything(), refused))
                continue
            defaults = call.node.get(defaults_name) if defaults_name in accepted else None
            members = collection.possible_children()
            for node in [collection, *(group for _, group in members)]:
                if node.wholly_unknown:
                    self._unknown.setdefault(name, []).append(node)
            for key, group in members:
                if isinstance(group.data, Map) or (group.wholly_unknown and key is not None):
                    is_listed = kind == "self-managed" and call.traits.has_worker_groups
                    named = group.get("name").string().value if is_listed else None
                    yield GroupInputs(call, kind, named or key, group, defaults)

    def describe_cluster(self, inventory: Inventory, readers: KeyReaders) -> None:
        """Adds the call's cluster to `inventory`. Call it after the groups have been read."""
        call, added_code = self.call, readers.added_code
        dropped = [
            argument._replace(serves_others=bool(added_code and added_code(argument.setting.name)))
            for argument in unread_keys.arguments(call, added_code is None)
        ]
        members = tuple(self._mark_used_defaults(inventory))
        version = parse_minor_version(call.input("kubernetes_version").string().value)
        cluster = Cluster(
            call.address, call.node.place, members, version, (*dropped, *self._refused)
        )
        if not call.submodule and not call.traits.has_worker_groups and members:
            is_whole = not self._unknown and not any(group.key_unknown for group in members)
            cluster = cluster._replace(
                late_cni=addons.late_cni(call, inventory),
                dns_depends_on_groups=is_whole and addons.dns_depends_on(call, members),
            )
            has_no_template = is_whole and all(group.template.kind == "none" for group in members)
            if has_no_template and not readers.caller("node_security_group_id"):
                unattached = security_groups.unattached_rules(call, members)
                cluster = cluster._replace(dropped=(*cluster.dropped, *unattached))
        if not call.submodule:
            cluster = cluster._replace(
                tags_on_two_security_groups=lambda: security_groups.tags_on_both(call),
                addon_addresses=lambda: addons.addresses(call),
            )
        inventory.clusters.append(cluster._replace(has_unknown_groups=bool(self._unknown)))

    def _mark_used_defaults(self, inventory: Inventory) -> Iterator[NodeGroup]:
        """Yields the groups, excusing an ignored default script if another group runs it."""
        read = inventory.groups_by_resource()
        found = [
            (member.inputs, group)
            for member in self.groups
            for group in read.get(member.resource, ())
        ]
        used = {
            (inputs.kind, step.name)
            for inputs, group in found
            for place, _ in group.template.user_data.inputs
            for step in place.lineage()
            if inputs.defaults and step.parent is inputs.defaults.place
        }
        for inputs, group in found:
            dropped = tuple(
                ignored._replace(serves_others=True)
                if isinstance(ignored.reason, NotRendered)
                and inputs.is_inherited(inputs.node(ignored.setting.name))
                and (inputs.kind, ignored.setting.name) in used
                else ignored
                for ignored in group.dropped
            )
            yield (
                inventory.replace(group, dataclasses.replace(group, dropped=dropped))
                if used
                else group
            )


def _is_for_groups(argument: str) -> bool:
    return argument.endswith("_defaults") or argument.startswith("worker_")


def _group_of(inputs: GroupInputs, shared: CallResources | None) -> ModuleGroup:
    """Returns the model of a group that fits its kind and the module's release."""
    if not inputs.traits.has_worker_groups:
        from eksnglint.sources.eks_module.node_group import NodeGroupResources

        return NodeGroupResources(inputs, shared)
    if inputs.kind == "managed":
        from eksnglint.sources.eks_module.v17 import ManagedGroup

        return ManagedGroup(inputs, shared)
    from eksnglint.sources.eks_module.v17_workers import Workers

    return Workers(inputs, shared)
