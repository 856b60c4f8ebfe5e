"""The one pass over an object. What is unknown is never a violation."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.data.schemas import ITEMS, KEYS, VALUES, Field
from eksnglint.model.change import Advice
from eksnglint.schema import scalars
from eksnglint.schema.unknown_keys import Level, unknown_keys
from eksnglint.schema.violation import Violation
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq


def violations(node: Cursor, schema: Field, converts_scalars: bool = False) -> list[Violation]:
    """With `converts_scalars`, strings, numbers and bools stand for each other, as in Terraform."""
    found = list(_check(node, schema, (), converts_scalars))
    meant = [path for violation in found for path in violation.meant]

    def is_written_elsewhere(lack: Violation) -> bool:
        paths = [(*lack.path, key) for key in lack.missing]
        return any(target[: len(path)] == path for path in paths for target in meant)

    return [violation for violation in found if not is_written_elsewhere(violation)]


def _check(
    node: Cursor, field: Field, outer: tuple[Level, ...], converts_scalars: bool
) -> Iterator[Violation]:
    # Every decoder here takes a null as it takes a key that is left out.
    if node.data is None or node.unknown:
        return
    if mistyped := scalars.wrong_type(node, field, converts_scalars):
        yield mistyped
    elif isinstance(node.data, Seq):
        yield from _size(node, field)
        for item in node.children() if ITEMS in field.inner else ():
            yield from _check(item, field.inner[ITEMS], outer, converts_scalars)
    elif not isinstance(node.data, Map):
        yield from scalars.wrong_value(node, field)
    elif named := field.named:
        levels = (*outer, Level(node, field))
        strays = list(unknown_keys(levels))
        yield from strays
        yield from _missing(node, field, has_new_keys=any(not key.is_sure for key in strays))
        for name in (name for name in node.names() if name in named):
            yield from _check(node.get(name), named[name], levels, converts_scalars)
    else:
        yield from _size(node, field)
        for entry in map(node.get, node.names()):
            if KEYS in field.inner and entry.data is not None:
                yield from scalars.wrong_key(entry, field.inner[KEYS])
            if VALUES in field.inner:
                yield from _check(entry, field.inner[VALUES], outer, converts_scalars)


def _size(node: Cursor, field: Field) -> Iterator[Violation]:
    count = len(node.children())
    if count < field.min_size and not node.partial:
        yield Violation("value", node, field.path, "cannot be empty", Advice("add an entry"))
    elif field.max_size is not None and count > field.max_size:
        demand = f"has {count} entries, and may have at most {field.max_size}"
        yield Violation("value", node, field.path, demand, Advice("remove some"))


def _missing(node: Cursor, field: Field, has_new_keys: bool) -> Iterator[Violation]:
    def lack(keys: tuple[str, ...], conjunction: str) -> Violation:
        names = scalars.listed(keys, conjunction)
        advice = Advice(f"add {names}")
        return Violation("missing", node, field.path, f"needs {names}", advice, missing=keys)

    for key in field.required:
        if node.get(key).data is None and field.inner[key].default is None:
            yield lack((key,), "and")
    choices = tuple(field.needs_one_of)
    # A key that the table lacks may be one more choice.
    if choices and not has_new_keys and all(node.get(key).data is None for key in choices):
        yield lack(choices, "or")
