"""Finds the sensitive values among groups, profiles and add-ons, with which v21 cannot plan.

It compares each whole map with null in a `for_each`, and so one sensitive part taints that.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import Any

from eksnglint.model.span import Notice
from eksnglint.model.text import Text
from eksnglint.resources.resource import Resource
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.upgrade.members import every_member
from eksnglint.upgrade.obstacles import at
from eksnglint.values.value import Basis, Map, Seq, Value, values_behind

# Attributes that their providers mark.
_MARKED = {
    ("aws_ssm_parameter", "value"),
    ("aws_secretsmanager_secret_version", "secret_string"),
    ("random_password", "result"),
}
_CURE = (
    "wrap it in nonsensitive() if plans may show it, use insecure_value for a public SSM "
    "parameter, or keep the secret out of the call"
)


def in_members(call: ModuleCall, variables: Container[str]) -> Iterator[Notice]:
    """`variables` are the root's sensitive ones, which may have no value here."""
    for member in () if call.submodule else every_member(call):
        for name in {*member.own.names(), *(member.defaults.names() if member.defaults else ())}:
            if _is_marked((node := member.get(name)).value, variables, {}):
                message = f'{name} is sensitive, so under v21 the plan fails with "Invalid for_each'
                yield at(node, f'{message} argument"; {_CURE}')


def _is_marked(member: Any, variables: Container[str], visited: dict[int, Any]) -> bool:
    if id(member) in visited:
        return False
    visited[id(member)] = member  # Held, so that its identity is not given to another.
    if isinstance(member, Basis):
        match member.operation:
            case "sensitive":
                return True
            case "unset":
                return member.inputs[0] in variables
            case "attribute" if isinstance(member.inputs[0], Resource):
                return (member.inputs[0].type, member.inputs[1]) in _MARKED
    return any(_is_marked(part, variables, visited) for part in _parts(member))


def _parts(member: Any) -> list[Any]:
    if isinstance(member, Basis):
        return list(member.inputs)
    if not isinstance(member, Value):
        return []
    data = member.data
    if isinstance(data, Seq):
        return list(data.items)
    if isinstance(data, Map):
        return [] if member.owner else list(data.items.values())
    # The evaluator keeps what `nonsensitive` is given hidden, so only the code shows the call.
    if any("nonsensitive(" in site.value.text for site in member.sites):
        return []
    return [
        member.basis,
        member.encodes,
        *(values_behind(data.holes) if isinstance(data, Text) else ()),
    ]
