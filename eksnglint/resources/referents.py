"""The resources that an id, a name or a list of them refers to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from eksnglint.model.text import HOLE, Text
from eksnglint.resources.makers import output_behind
from eksnglint.resources.modelled import MODELLED_CALL, ModelledCall
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Basis, Input, Seq, Value, is_empty, values_behind

_KEEP_ALL = ("concat", "flatten", "distinct", "compact", "tolist", "toset", "sort", "same")
_KEEP_SOME = ("index", "element", "slice")


class Referents(NamedTuple):
    sure: tuple[Resource, ...] = ()
    possible: tuple[Resource, ...] = ()
    has_others: bool = False  # True if it may also refer to something that cannot be identified.
    # True if only some members of a list, or of a repeated resource, are used.
    is_part: bool = False

    @property
    def only(self) -> Resource | None:
        return self.sure[0] if len(self.sure) == 1 and self.is_complete else None

    @property
    def is_complete(self) -> bool:
        return not self.possible and not self.has_others

    def includes(self, resource: Resource) -> bool | None:
        """Whether the resource is among those referred to, or None if that is unknown."""
        if any(found.address == resource.address for found in self.sure):
            return True
        is_possible = any(found.address == resource.address for found in self.possible)
        return None if is_possible or self.has_others else False


UNRESOLVED = Referents(has_others=True)


def together(parts: Iterable[Referents]) -> Referents:
    listed = list(parts)
    return Referents(
        tuple(dict.fromkeys(found for part in listed for found in part.sure)),
        tuple(dict.fromkeys(found for part in listed for found in part.possible)),
        any(part.has_others for part in listed),
        any(part.is_part for part in listed),
    )


def referents(node: Cursor, table: ResourceTable) -> Referents:
    """Returns the resources that a value refers to. A literal id or data source sets
    `has_others`.
    """
    return _of_value(node.value, table) if node.value else Referents()


def _of_value(value: Input, table: ResourceTable) -> Referents:
    if not isinstance(value, Value):
        return UNRESOLVED
    data = value.data
    is_joined = value.basis is not None and value.basis.operation in _KEEP_ALL
    if isinstance(data, Seq) and not (data.maybe and is_joined):
        members = [_of_value(member, table) for member in data.items]
        return together([*members, *(_in_doubt(_of_value(value, table)) for value in data.maybe)])
    if isinstance(value.owner, Resource):
        return Referents((value.owner,)) if value.owner.mode == "resource" else UNRESOLVED
    if is_empty(value):
        return Referents()
    if isinstance(data, Text) and data.chars == HOLE and data.holes and not value.basis:
        return _of_value(values_behind(data.holes)[0], table)
    return _of_basis(value, value.basis, table)


def _of_basis(value: Value, basis: Basis | None, table: ResourceTable) -> Referents:
    if basis is None:
        return UNRESOLVED
    if basis.operation == "guard" and isinstance(inner := basis.inputs[0], Basis):
        return _of_basis(value._replace(basis=inner), inner, table)
    if basis.operation in _KEEP_ALL:
        return together(_of_value(part, table) for part in basis.inputs)
    if basis.operation not in _KEEP_SOME:
        return UNRESOLVED
    if output := output_behind(Cursor(value, "", None)):
        models = (call for call in table.of_type(MODELLED_CALL) if isinstance(call, ModelledCall))
        model = next((call for call in models if call.address == output.call.address), None)
        found = model.behind(output.name) if model else None
        return Referents((found,), is_part=not output.is_whole) if found else UNRESOLVED
    whole = _of_value(basis.inputs[0], table)._replace(is_part=True)
    return whole if whole.only else whole._replace(sure=(), possible=whole.sure + whole.possible)


def _in_doubt(found: Referents) -> Referents:
    """Marks the referents as only possible, unless they are one resource of unknown count."""
    if found.only and not found.only.sure:
        return found
    return found._replace(sure=(), possible=found.sure + found.possible)
