"""The rules of the security groups that a call makes, by release."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from eksnglint.resources.grants import Grant
from eksnglint.resources.made import Arguments, Made, choice, supplied
from eksnglint.resources.resource import Declaration, Resource
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, unknown

_PASSED_ON = ("type", "protocol", "from_port", "to_port", "self", "cidr_blocks",
    "ipv6_cidr_blocks", "prefix_list_ids")  # fmt: skip
_OWNER = "security_group_id"
_RECOMMENDS = "node_security_group_enable_recommended_rules"
_ADDITIONAL = {
    "node": "node_security_group_additional_rules",
    "cluster": "security_group_additional_rules",
}
# The recommended ports to open to the control plane, each with the release that added it.
_WEBHOOKS = {8443: (19, 0, 0), 9443: (19, 0, 0), 4443: (19, 3, 1), 6443: (19, 6, 0),
    10251: (21, 7, 0)}  # fmt: skip


def _only(port: int) -> range:
    return range(port, port + 1)


def _of_nodes(call: ModuleCall, cluster: Value) -> dict[str, Grant]:
    rules = {
        "ingress_cluster_443": Grant("ingress", "tcp", _only(443), cluster),
        "ingress_cluster_kubelet": Grant("ingress", "tcp", _only(10250), cluster),
        "ingress_self_coredns_tcp": Grant("ingress", "tcp", _only(53), "self"),
        "ingress_self_coredns_udp": Grant("ingress", "udp", _only(53), "self"),
    }
    if call.release.precedes((19, 0, 0)):  # v18's two NTP rules affect no check.
        rules["egress_cluster_443"] = Grant("egress", "tcp", _only(443), cluster)
        rules["egress_self_coredns_tcp"] = Grant("egress", "tcp", _only(53), "self")
        rules["egress_self_coredns_udp"] = Grant("egress", "udp", _only(53), "self")
        rules["egress_https"] = Grant("egress", "tcp", _only(443), "anywhere")
    elif call.input(_RECOMMENDS).boolean().otherwise(True).value:
        rules["egress_all"] = Grant("egress", "all", range(0), "anywhere")
        rules["ingress_nodes_ephemeral"] = Grant("ingress", "tcp", range(1025, 65536), "self")
        for port in (port for port, since in _WEBHOOKS.items() if not call.release.precedes(since)):
            rules[f"ingress_cluster_{port}_webhook"] = Grant("ingress", "tcp", _only(port), cluster)
    return rules


def built_in(call: ModuleCall, name: str, other: Value) -> list[Grant]:
    """Returns the built-in rules of the "node" or "cluster" security group.

    `other` is the ID of the other one. The cluster's egress rules are left out, as the primary
    security group allows all egress.
    """
    rules = _of_nodes(call, other) if name == "node" else {}
    if name == "cluster" and call.input("create_node_security_group").boolean().value is not False:
        rules["ingress_nodes_443"] = Grant("ingress", "tcp", _only(443), other)
    replaced = call.input(_ADDITIONAL[name]).names()
    return [rule for key, rule in rules.items() if key not in replaced]


def additional(call: ModuleCall, name: str, group: Resource, other: Value) -> Iterator[Resource]:
    given = call.input(_ADDITIONAL[name])
    if call.traits.has_worker_groups or given.partial or call.input(_RECOMMENDS).unknown:
        yield _not_worked_out(group)
    switch = f"source_{'cluster' if name == 'node' else 'node'}_security_group"
    for written in given.children():
        arguments: Arguments = {
            **{key: partial(_part, written, key) for key in _PASSED_ON},
            "source_security_group_id": partial(_source, written, switch, other),
            _OWNER: group.attribute("id"),
        }
        declaration = Declaration(group.declaration.address, written.place)
        yield _made(group, written.name, declaration, arguments)


def of_group(inputs: GroupInputs, group: Resource) -> Iterator[Resource]:
    """Yields a stand-in for unknown rules, except for a v18 group that sets none."""
    if (
        not inputs.call.release.precedes((19, 0, 0))
        or not inputs.node("security_group_rules").unset
    ):
        yield _not_worked_out(group)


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
