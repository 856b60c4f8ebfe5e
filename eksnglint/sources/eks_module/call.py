"""One call of the module: its groups, and what it says about their cluster."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator

from eksnglint.data import modules
from eksnglint.model.dropped import Dropped, NotRendered, RefusedValue
from eksnglint.model.group import NodeGroup
from eksnglint.model.inventory import Cluster, Inventory
from eksnglint.model.platform import Kind
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.span import Notice
from eksnglint.sources.eks_module import addons, security_groups, unread_keys
from eksnglint.sources.eks_module.inputs import DEFAULTS, GroupInputs, ModuleCall
from eksnglint.values.convert import kind_of
from eksnglint.values.value import Map, Seq

# Each argument that holds groups, with its kind and the argument that holds their defaults.
COLLECTIONS: dict[str, tuple[Kind, str]] = {
    "eks_managed_node_groups": ("managed", DEFAULTS["managed"]),
    "self_managed_node_groups": ("self-managed", DEFAULTS["self-managed"]),
    "node_groups": ("managed", "node_groups_defaults"),
    "worker_groups": ("self-managed", "workers_group_defaults"),
    "worker_groups_launch_template": ("self-managed", "workers_group_defaults"),
}


def read(
    call: ModuleCall,
    inventory: Inventory,
    is_read_by_caller: Callable[[str], bool],
    terraform_refuses: bool,
    is_read_by_added_code: Callable[[str], bool] | None = None,
) -> None:
    """Added code lies beside the module's own files, where it sees all of the variables."""
    if call.argument("create").boolean().value is False:
        return
    if call.traits.has_worker_groups:
        from eksnglint.sources.eks_module.v17 import read as read_group
    else:
        from eksnglint.sources.eks_module.groups import read as read_group
    dropped = [
        argument._replace(
            serves_others=bool(
                is_read_by_added_code and is_read_by_added_code(argument.setting.name)
            )
        )
        for argument in unread_keys.arguments(call, terraform_refuses)
    ]
    found: list[tuple[GroupInputs, NodeGroup]] = []
    unknown_groups: list[Notice] = []
    for inputs in _group_inputs(call, dropped, unknown_groups):
        switches = (inputs.boolean(name) for name in ("create", "create_autoscaling_group"))
        if all(switch.value is not False for switch in switches):
            unread = list(
                unread_keys.group_keys(
                    inputs, is_read_by_caller, terraform_refuses, is_read_by_added_code
                )
            )
            found.append((inputs, read_group(inputs, unread)))
    members = tuple(_with_used_defaults_marked(found))
    inventory.groups += members
    inventory.declarations += [call, *(inputs for inputs, _ in found)]
    inventory.unchecked += unknown_groups
    if not (compute := call.argument("compute_config")).unset and not call.submodule:
        from eksnglint.sources.auto_mode import built_in

        built_in.read(call.arguments, compute, inventory)
    version = parse_minor_version(call.argument("kubernetes_version").string().value)
    cluster = Cluster(call.address, call.arguments.place, members, version, tuple(dropped))
    if not call.submodule and not call.traits.has_worker_groups and members:
        is_whole = not unknown_groups and not any(group.key_unknown for group in members)
        cluster = cluster._replace(
            late_cni=addons.late_cni(call, inventory),
            dns_depends_on_groups=is_whole and addons.dns_depends_on(call, members),
        )
        has_no_template = is_whole and all(group.template.kind == "none" for group in members)
        if has_no_template and not is_read_by_caller("node_security_group_id"):
            unattached = security_groups.unattached_rules(call, members)
            cluster = cluster._replace(dropped=(*cluster.dropped, *unattached))
    if not call.submodule:
        cluster = cluster._replace(
            tags_on_two_security_groups=lambda: security_groups.tags_on_both(call),
            addon_addresses=lambda: addons.addresses(call),
        )
    inventory.clusters.append(cluster._replace(has_unknown_groups=bool(unknown_groups)))


def _group_inputs(
    call: ModuleCall, dropped: list[Dropped], unknown_groups: list[Notice]
) -> Iterator[GroupInputs]:
    if call.submodule:
        yield GroupInputs(call, call.submodule, None, call.arguments, None)
        return
    accepted = modules.inputs(call.release.version, "arguments")
    for name, (kind, defaults_name) in COLLECTIONS.items():
        collection = call.arguments.get(name)
        if name not in accepted or collection.value is None:
            continue
        if call.traits.declares_group_types and isinstance(collection.data, Seq):
            found = kind_of(collection.value)
            refused = RefusedValue("groups-in-list", "a map", found, call.release.label)
            dropped.append(Dropped(collection.anything(), refused))
            continue
        defaults = call.arguments.get(defaults_name) if defaults_name in accepted else None
        members = collection.possible_children()
        for node in [collection, *(group for _, group in members)]:
            if node.wholly_unknown:
                where = node.place.at_key().span
                unknown_groups.append(
                    Notice.at(
                        where, f"{call.address}: groups in {name} are unknown, as {node.reason}"
                    )
                )
        for key, group in members:
            if isinstance(group.data, Map) or (group.wholly_unknown and key is not None):
                is_listed = kind == "self-managed" and call.traits.has_worker_groups
                named = group.get("name").string().value if is_listed else None
                yield GroupInputs(call, kind, named or key, group, defaults)


def _with_used_defaults_marked(found: list[tuple[GroupInputs, NodeGroup]]) -> Iterator[NodeGroup]:
    """A default script that some group does run is no mistake on those that cannot."""
    used = {
        (inputs.kind, step.name)
        for inputs, group in found
        for place, _ in group.template.user_data.inputs
        for step in place.lineage()
        if inputs.defaults and step.parent is inputs.defaults.place
    }
    for inputs, group in found:
        dropped = tuple(
            one._replace(serves_others=True)
            if isinstance(one.reason, NotRendered)
            and inputs.is_inherited(inputs.node(one.setting.name))
            and (inputs.kind, one.setting.name) in used
            else one
            for one in group.dropped
        )
        yield dataclasses.replace(group, dropped=dropped) if used else group
