"""The fields of Karpenter's objects, eksctl's node groups and nodeadm's NodeConfig."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from eksnglint.data.tables import load

# The steps of a path that are not names.
ITEMS, VALUES, KEYS = "[]", "*", "<key>"


class Field(NamedTuple):
    path: tuple[str, ...]
    inner: Mapping[str, "Field"]  # By name, or by one of the steps above.
    types: Sequence[str] = ()  # JSON Schema's names. With none, any value will do.
    required: Sequence[str] = ()
    needs_one_of: Sequence[str] = ()
    enum: Sequence[str] = ()
    any_case: bool = False  # Whether the values in `enum` are case-insensitive.
    pattern: str = ""
    minimum: int | None = None
    maximum: int | None = None
    # In characters, items or keys.
    min_size: int = 0
    max_size: int | None = None
    default: Any = None

    @property
    def named(self) -> dict[str, "Field"]:
        """The fields of an object. A map of the user's own keys has none."""
        return {
            name: field for name, field in self.inner.items() if name not in (ITEMS, VALUES, KEYS)
        }


@cache
def schema(table: str, name: str) -> Field | None:
    """Returns a schema from the table karpenter, eksctl or nodeadm.

    Karpenter's schemas are named by their apiVersion and kind.
    """
    built: dict[tuple[str, ...], dict[str, Field]] = {}
    root = None
    # A table lists each field before those inside it.
    for dotted, facts in load(table).get(name, {}).items():
        path = tuple(dotted.split(".")) if dotted else ()
        field = Field(path, built.setdefault(path, {}), **facts)
        if path:
            built[path[:-1]][path[-1]] = field
        else:
            root = field
    return root
