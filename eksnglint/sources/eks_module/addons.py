"""What a call's add-ons mean for its nodes: the network plugin, and where CoreDNS can run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from eksnglint.groups.volume_editors import set_key
from eksnglint.model.change import AddEntries, Change, Move, Proposal
from eksnglint.model.group import NodeGroup
from eksnglint.resources.inventory import Inventory, LateCni
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.sources.terraform.moves import placement
from eksnglint.values.cursor import Cursor

_WHY_MOVED = "Installed before the nodes, the add-on has another address. This keeps it running."


def _runs_auto_mode(call: ModuleCall) -> bool:
    enabled = call.input("compute_config").get("enabled").boolean()
    return enabled.unknown or bool(enabled.value)


def _starts_bare(call: ModuleCall) -> bool:
    """Whether EKS installs none of its default add-ons on this cluster."""
    preinstalled = call.node.get("bootstrap_self_managed_addons").boolean().value
    return not call.traits.installs_default_addons or preinstalled is False


def addon_named(addons: Cursor, name: str) -> Cursor | None:
    """Finds an add-on by `name`, else by key. Returns None if an unknown name might match."""
    names = [(child, child.get("name").string()) for child in addons.children()]
    found = next((node for node, given in names if given.value == name), addons.get(name))
    return None if found.absent and any(given.unknown for _, given in names) else found


def _address(prefix: str, key: str, is_early: bool) -> str:
    return f'{prefix}aws_eks_addon.{"before_compute" if is_early else "this"}["{key}"]'


def move_before_compute(prefix: str, key: str) -> Move:
    """Returns the move that `before_compute` needs, as the module then uses another resource."""
    return Move(_address(prefix, key, is_early=False), _address(prefix, key, is_early=True))


def addresses(call: ModuleCall) -> dict[str, str | None]:
    """Maps a stable name for each add-on to its address, or to None if that is unknown."""
    found: dict[str, str | None] = {}
    for addon in call.input("addons").children():
        early = addon.get("before_compute").boolean()
        address = _address(f"{call.address}.", addon.name, bool(early.value))
        found[f"{addon.name} of {call.address}"] = None if early.unknown else address
    return found


def _listed_late(call: ModuleCall, cni: Cursor, inventory: Inventory) -> LateCni:
    early = cni.get("before_compute").boolean()
    place = early.place if early.given else cni.place.at_key()
    edit = (early.place if early.place.sites else cni.place).span
    move = move_before_compute(f"{call.address}.", cni.name)
    moved = placement(move, _WHY_MOVED, call.node.place, edit, inventory)
    changes: list[Change] = [set_key(cni.place, early.place, True)]
    description = remedy = "set before_compute = true on vpc-cni"
    if moved.change:
        changes.append(moved.change)
        description += ", with a moved block"
    if moved.change or moved.held_back:
        old, new = move_before_compute("", cni.name)
        remedy += f"; on a running cluster, move it from {old} to {new}"
    # Without its moved block, the edit would delete the add-on, so no part of it is offered.
    offered = () if moved.held_back else tuple(changes)
    proposal = Proposal(description, offered, replaces_nodes=False, held_back=moved.held_back)
    return LateCni(place, True, remedy, proposal)


def late_cni(call: ModuleCall, inventory: Inventory) -> LateCni | None:
    # The old argument names are already reported as refused arguments, so add no second finding.
    is_unmigrated = not call.traits.prefixes_arguments and not (
        call.node.get("cluster_addons").absent and call.node.get("cluster_compute_config").absent
    )
    if not _starts_bare(call) or _runs_auto_mode(call) or is_unmigrated:
        return None
    addons = call.input("addons")
    if (cni := addon_named(addons, "vpc-cni")) is None:
        return None
    early = cni.get("before_compute").boolean()
    if early.value or early.unknown:
        return None
    if not cni.absent:
        return _listed_late(call, cni, inventory)
    entry = {"before_compute": True}
    remedy = f"add vpc-cni = {{ before_compute = true }} to {addons.name}"
    change = AddEntries(call.node.place, {addons.name: {"vpc-cni": entry}})
    change = change if addons.absent else AddEntries(addons.place, {"vpc-cni": entry})
    held_back = "a running cluster may have a network plugin from elsewhere"
    proposal = Proposal(remedy, (change,), replaces_nodes=False, held_back=held_back)
    return LateCni(addons.place.at_key(), False, remedy, proposal)


def dns_depends_on(call: ModuleCall, groups: Sequence[NodeGroup]) -> bool:
    """Whether CoreDNS can run only on these groups, and tolerates none of their taints."""
    coredns = addon_named(call.input("addons"), "coredns")
    has_fargate = not call.node.get("fargate_profiles").unset
    if coredns is None or (coredns.absent and _starts_bare(call)):
        return False
    settings = coredns.get("configuration_values")
    if has_fargate or _runs_auto_mode(call) or settings.unknown:
        return False
    text = settings.text().chars
    taints = {
        taint.key for group in groups for taint in (*group.taints, *group.boot.kubelet.taints)
    }
    tolerated = _tolerated_keys(text) if "tolerations" in text else set()
    return "omputeType" not in text and tolerated is not None and not tolerated & taints


def _tolerated_keys(configuration: str) -> set[str] | None:
    """Returns the tolerated keys from JSON or YAML, or None if any key may be tolerated."""
    import yaml

    try:
        # Only the one list is looked at, so aliases are never expanded.
        tolerations: Any = yaml.load(configuration, yaml.BaseLoader)["tolerations"]
        keys = {toleration["key"] for toleration in tolerations}
    except (yaml.YAMLError, KeyError, TypeError, RecursionError):
        return None
    return None if "" in keys else keys
