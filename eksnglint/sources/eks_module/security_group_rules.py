"""The rules of the security groups that a call makes, by release."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, partial

from eksnglint.resources.made import Arguments, Made, choice, supplied
from eksnglint.resources.resource import Declaration, Resource
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.values.convert import from_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, unknown

_Rule = dict[str, Hashable]
_Ids = Mapping[str, Value]  # Of the "node" and the "cluster" security group.

_PASSED_ON = ("type", "protocol", "from_port", "to_port", "self", "cidr_blocks",
    "ipv6_cidr_blocks", "prefix_list_ids")  # fmt: skip
_OWNER = "security_group_id"
_CLUSTER: _Rule = {"source_cluster_security_group": True}
_SELF: _Rule = {"self": True}
_ANYWHERE: _Rule = {"cidr_blocks": ("0.0.0.0/0",)}
# The recommended ports from the control plane, each with the release that first has it.
_WEBHOOKS = {8443: (19, 0, 0), 9443: (19, 0, 0), 4443: (19, 3, 1), 6443: (19, 6, 0),
    10251: (21, 7, 0)}  # fmt: skip


def _rule(type: str, protocol: str, port: int, peer: _Rule, last: int | None = None) -> _Rule:
    return {"type": type, "protocol": protocol, "from_port": port, "to_port": last or port, **peer}


def _required(call: ModuleCall) -> dict[str, _Rule]:
    rules = {
        "ingress_cluster_443": _rule("ingress", "tcp", 443, _CLUSTER),
        "ingress_cluster_kubelet": _rule("ingress", "tcp", 10250, _CLUSTER),
        "ingress_self_coredns_tcp": _rule("ingress", "tcp", 53, _SELF),
        "ingress_self_coredns_udp": _rule("ingress", "udp", 53, _SELF),
    }
    if call.release.precedes((19, 0, 0)):  # Its two rules for NTP decide nothing here.
        rules["egress_cluster_443"] = _rule("egress", "tcp", 443, _CLUSTER)
        rules["egress_self_coredns_tcp"] = _rule("egress", "tcp", 53, _SELF)
        rules["egress_self_coredns_udp"] = _rule("egress", "udp", 53, _SELF)
        rules["egress_https"] = _rule("egress", "tcp", 443, _ANYWHERE)
    return rules


def _recommended(call: ModuleCall) -> dict[str, _Rule]:
    return {
        "egress_all": _rule("egress", "-1", 0, _ANYWHERE),
        "ingress_nodes_ephemeral": _rule("ingress", "tcp", 1025, _SELF, 65535),
        **{
            f"ingress_cluster_{port}_webhook": _rule("ingress", "tcp", port, _CLUSTER)
            for port, since in _WEBHOOKS.items()
            if not call.release.precedes(since)
        },
    }


def of_nodes(call: ModuleCall, group: Resource, ids: _Ids) -> Iterator[Resource]:
    if call.traits.has_worker_groups:
        yield _not_worked_out(group)
        return
    built_in = _required(call)
    if not call.release.precedes((19, 0, 0)):
        switch = call.input("node_security_group_enable_recommended_rules").boolean()
        if switch.unknown:
            yield _not_worked_out(group)
        elif switch.value is not False:
            built_in |= _recommended(call)
    given = call.input("node_security_group_additional_rules")
    yield from _rules(group, built_in, given, "cluster", ids)


def of_cluster(call: ModuleCall, group: Resource, ids: _Ids) -> Iterator[Resource]:
    """Its egress rules decide nothing, as the primary security group lets everything out."""
    built_in = {}
    if call.input("create_node_security_group").boolean().value is not False:
        peer: _Rule = {"source_node_security_group": True}
        built_in["ingress_nodes_443"] = _rule("ingress", "tcp", 443, peer)
    yield from _rules(group, built_in, call.input("security_group_additional_rules"), "node", ids)


def of_group(inputs: GroupInputs, group: Resource) -> Iterator[Resource]:
    """v18 makes a security group for every group, and most have no rules."""
    if (
        not inputs.call.release.precedes((19, 0, 0))
        or not inputs.node("security_group_rules").unset
    ):
        yield _not_worked_out(group)


def _rules(
    group: Resource, built_in: Mapping[str, _Rule], given: Cursor, peer: str, ids: _Ids
) -> Iterator[Resource]:
    if given.partial:
        yield _not_worked_out(group)
    group_id, source = group.attribute("id"), f"source_{peer}_security_group"
    replaced = given.names()
    for key, rule in built_in.items():
        if key not in replaced:
            arguments: Arguments = {name: _plain(rule[name]) for name in _PASSED_ON if name in rule}
            peers = {"source_security_group_id": ids[peer]} if source in rule else {}
            yield _made(group, key, group.declaration, {**arguments, **peers, _OWNER: group_id})
    for written in map(given.get, replaced):
        arguments = {
            **{name: partial(_part, written, name) for name in _PASSED_ON},
            "source_security_group_id": partial(_source, written, source, ids[peer]),
            _OWNER: group_id,
        }
        declaration = Declaration(group.declaration.address, written.place)
        yield _made(group, written.name, declaration, arguments)


@cache
def _plain(data: Hashable) -> Value:
    return from_plain(list(data) if isinstance(data, tuple) else data)


def _part(rule: Cursor, name: str) -> Value:
    return supplied(rule.get(name))


def _source(rule: Cursor, switch: str, id: Value) -> Value:
    return choice(_part(rule, switch), lambda: id, partial(_part, rule, "source_security_group_id"))


def _not_worked_out(group: Resource) -> Resource:
    anything = unknown(f"the rules of {group.title} are not all known")
    arguments = {**dict.fromkeys(_PASSED_ON, anything), _OWNER: group.attribute("id")}
    return _made(group, "*", group.declaration, arguments)


def _made(group: Resource, key: str, declaration: Declaration, arguments: Arguments) -> Resource:
    type = "aws_security_group_rule"
    address = group.address.replace("aws_security_group", type).removesuffix("[0]")
    return Made(type, f'{address}["{key}"]', declaration, arguments, key)
