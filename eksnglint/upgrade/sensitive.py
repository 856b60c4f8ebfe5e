"""Finds the sensitive values among groups, profiles and add-ons, with which v21 cannot plan.

v21 compares each whole map with null in a `for_each`, so one sensitive value makes the whole
`for_each` sensitive.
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

# The providers mark these attributes as sensitive.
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
    """Yields each sensitive input. `variables` are the root's sensitive ones, which may be
    unset.
    """
    for member in () if call.submodule else every_member(call):
        for name in {*member.own.names(), *(member.defaults.names() if member.defaults else ())}:
            if _is_marked((node := member.get(name)).value, variables, {}):
                message = f'{name} is sensitive, so under v21 the plan fails with "Invalid for_each'
                yield at(node, f'{message} argument"; {_CURE}')


def _is_marked(value: Any, variables: Container[str], visited: dict[int, Any]) -> bool:
    if id(value) in visited:
        return False
    visited[id(value)] = value  # The object is kept alive so that its id is not reused.
    if isinstance(value, Basis):
        match value.operation:
            case "sensitive":
                return True
            case "unset":
                return value.inputs[0] in variables
            case "attribute" if isinstance(value.inputs[0], Resource):
                return (value.inputs[0].type, value.inputs[1]) in _MARKED
    return any(_is_marked(part, variables, visited) for part in _parts(value))


def _parts(value: Any) -> list[Any]:
    if isinstance(value, Basis):
        return list(value.inputs)
    if not isinstance(value, Value):
        return []
    data = value.data
    if isinstance(data, Seq):
        return list(data.items)
    if isinstance(data, Map):
        return [] if value.owner else list(data.items.values())
    # The evaluator keeps the argument of `nonsensitive` masked, so only the code shows the call.
    if any("nonsensitive(" in site.value.text for site in value.sites):
        return []
    return [
        value.basis,
        value.encodes,
        *(values_behind(data.holes) if isinstance(data, Text) else ()),
    ]
