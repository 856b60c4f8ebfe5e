"""Whether new nodes join the cluster and become usable."""

from __future__ import annotations

from eksnglint.checks.registry import Fault, Faults, group_rule, inventory_rule
from eksnglint.checks.user_data import wrong_format
from eksnglint.cluster.addons import OTHER_CAPACITY, REPLACEMENT_CNI, has_separate_dns_tolerations
from eksnglint.cluster.remedies import Remedy
from eksnglint.model.boot import Taint
from eksnglint.model.change import AddEntries, AddItem, AddMoves, Move, Proposal
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import Tool
from eksnglint.model.quantity import Minor
from eksnglint.model.span import Span
from eksnglint.resources.inventory import Inventory

_HARD_EFFECTS = ("NO_SCHEDULE", "NO_EXECUTE", "NoSchedule", "NoExecute")
# An agent removes these taints once the node is up.
_PASSING_TAINTS = ("node.cilium.io/", "agent-not-ready")
# From the CoreDNS manifests that eksctl ships for each version.
_LAST_TO_TOLERATE_MASTER = (1, 28)


_SEPARATE_CNI = Remedy("a separately installed VPC CNI", software=("vpc-cni",))
_ADDONS_MODULE = Remedy("the VPC CNI", software=("eks-blueprints-addons",))


def _must_join_itself(group: NodeGroup) -> bool:
    """Whether the user data alone must join the cluster, and all of it could be read."""
    is_alone = group.image.custom or group.kind == "self-managed"
    is_read = (
        group.boot.complete and not wrong_format(group) and not group.boot.skipped_node_configs
    )
    return bool(is_alone) and is_read and not group.template.user_data.launcher_joins


@group_rule("custom-ami-no-bootstrap")
def custom_ami_no_bootstrap(group: NodeGroup, inventory: Inventory) -> Faults:
    boot, image_id = group.boot, group.template.image_id
    if (
        not _must_join_itself(group)
        or boot.may_join
        or boot.node_config
        or not image_id.surely_asked
    ):
        return
    why = (
        "EKS adds no bootstrap user data to a custom AMI, so the node joins only if the AMI "
        "bootstraps itself."
    )
    message = f"{image_id.name} is set, but nothing in the user data joins the cluster"
    if group.launcher.tool is Tool.EKSCTL:
        why = "eksctl rejects a custom AMI of this family without overrideBootstrapCommand."
    # A stock image is known not to join by itself.
    is_sure = group.image.is_stock or group.launcher.tool is Tool.EKSCTL
    fault = Fault(image_id.place, message, why, group.template.user_data.join_advice)
    yield fault._replace(severity="error") if is_sure else fault


@group_rule("nodeconfig-incomplete")
def nodeconfig_incomplete(group: NodeGroup, inventory: Inventory) -> Faults:
    boot = group.boot
    if _must_join_itself(group) and boot.node_config and boot.missing_cluster_details:
        missing = ", ".join(boot.missing_cluster_details)
        why = "Nothing else supplies them here, so nodeadm stops and the node never joins."
        remedy = "set name, apiServerEndpoint, certificateAuthority and cidr under spec.cluster"
        if not boot.node_config.sites:
            remedy = "pass the cluster's name, endpoint, certificate and service CIDR to the module"
        elif group.kind == "managed":
            remedy += f"; or {group.template.user_data.join_advice}"
        yield Fault(boot.node_config, f"the NodeConfig lacks the cluster's {missing}", why, remedy)


def _starts_with_nodes(group: NodeGroup) -> bool:
    return bool(
        group.scaling.min_size.value
        if group.scaling.desired_size.unknown
        else group.scaling.desired_size.value
    )


def _edited_text(proposal: Proposal) -> tuple[Span, ...]:
    return tuple(
        change.container.span if isinstance(change, AddEntries) else change.place.span
        for change in proposal.changes
        if not isinstance(change, AddItem)
    )


def _moves_by_text(inventory: Inventory) -> dict[tuple[Span, ...], set[Move]]:
    """Collects the moves for each edit, as the instances of a repeated call share one edit."""
    moves: dict[tuple[Span, ...], set[Move]] = {}
    for cluster in inventory.clusters:
        if proposal := cluster.late_cni and cluster.late_cni.proposal:
            for change in proposal.changes:
                if isinstance(change, AddMoves):
                    moves.setdefault(_edited_text(proposal), set()).update(change.moves)
    return moves


def _for_every_instance(proposal: Proposal, moves: dict[tuple[Span, ...], set[Move]]) -> Proposal:
    changes = tuple(
        change._replace(moves=tuple(sorted(moves[_edited_text(proposal)])))
        if isinstance(change, AddMoves)
        else change
        for change in proposal.changes
    )
    return proposal._replace(changes=changes)


@inventory_rule("cni-not-before-compute")
def cni_not_before_compute(inventory: Inventory) -> Faults:
    moves = _moves_by_text(inventory)
    for cluster in inventory.clusters:
        cni = cluster.late_cni
        waiting = [g for g in cluster.groups if g.kind == "managed" and _starts_with_nodes(g)]
        if cni is None or not waiting:
            continue
        unless = (REPLACEMENT_CNI, _SEPARATE_CNI, *[_ADDONS_MODULE] * (not cni.is_listed))
        state = "is installed only after the nodes" if cni.is_listed else "is not among the add-ons"
        message = f"vpc-cni {state}, so the nodes of a new cluster never become Ready"
        why = (
            "The cluster starts with no network plugin, and the apply waits for "
            "the group until it times out."
        )
        proposal = cni.proposal and _for_every_instance(cni.proposal, moves)
        for group in waiting:
            fault = Fault(
                cni.place, message, why, cni.remedy, proposal, subject=group, unless=unless
            )
            yield fault if cni.is_listed else fault._replace(severity="warning")


def _repels_coredns(taint: Taint, version: Minor | None) -> bool:
    if not taint.key or taint.effect.value not in _HARD_EFFECTS:
        return False
    roles = ["node-role.kubernetes.io/control-plane"]
    if version is None or version <= _LAST_TO_TOLERATE_MASTER:
        roles.append("node-role.kubernetes.io/master")
    is_tolerated = taint.key == "CriticalAddonsOnly" or (
        taint.key in roles and taint.effect.value in ("NO_SCHEDULE", "NoSchedule")
    )
    return not is_tolerated and not any(part in taint.key for part in _PASSING_TAINTS)


@inventory_rule("all-node-groups-tainted")
def all_node_groups_tainted(inventory: Inventory) -> Faults:
    for cluster in inventory.clusters:
        if not cluster.dns_depends_on_groups or len(cluster.groups) < len(inventory.groups):
            continue
        repelling = [
            next(
                (
                    taint
                    for taint in (*group.taints, *group.boot.kubelet.taints)
                    if _repels_coredns(taint, cluster.kubernetes_version)
                ),
                None,
            )
            for group in cluster.groups
        ]
        if (
            repelling[0]
            and all(repelling)
            and not has_separate_dns_tolerations(inventory.resources)
        ):
            message = "every node group has a taint that CoreDNS does not tolerate"
            why = "CoreDNS stays Pending, so the cluster has no DNS and its add-on times out."
            remedy = (
                "leave one group untainted, or give coredns tolerations in configuration_values"
            )
            place = repelling[0].effect.place.parent or cluster.place
            fault = Fault(place, message, why, remedy, unless=(OTHER_CAPACITY,))
            yield from (fault._replace(subject=group) for group in cluster.groups)
