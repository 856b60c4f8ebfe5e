"""Finds the one type that several values must share, and converts them to it.

The rules are those of `UnifyUnsafe` in go-cty's convert package. A value whose type cannot be told
fits any other, so an unknown never changes the known values beside it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from eksnglint.model.text import Text
from eksnglint.terraform.scope import Scope
from eksnglint.values.convert import as_set, to_bool, to_number, to_text
from eksnglint.values.value import (
    InvalidValue,
    LazyItems,
    Map,
    Seq,
    Type,
    Unknown,
    Value,
    derived_unknown,
    is_unknown,
)

ANY = Type("any")
PRIMITIVES = {name: Type(name) for name in ("string", "number", "bool")}
_COLLECTIONS = ("list", "set", "map")


def type_of(value: Value) -> Type:
    data = value.data
    if isinstance(data, Text):
        return PRIMITIVES["string"]
    if isinstance(data, int | float):
        return PRIMITIVES["bool" if isinstance(data, bool) else "number"]
    if not isinstance(data, Seq | Map):
        return value.type or ANY
    if data.maybe or isinstance(data.items, LazyItems):
        return ANY
    if isinstance(data, Map) and not data.is_typed_map:
        keys = tuple(sorted(data.items))
        return Type("object", tuple(type_of(data.items[key]) for key in keys), keys)
    if isinstance(data, Seq) and data.kind == "tuple":
        return Type("tuple", tuple(map(type_of, data.items)))
    return Type(data.kind if isinstance(data, Seq) else "map", (element_type(value),))


def element_type(collection: Value) -> Type:
    """Returns the element type of a list, a set or a map."""
    data, declared = collection.data, collection.type
    assert isinstance(data, Seq | Map)
    members = data.items if isinstance(data, Seq) else data.items.values()
    hint = declared.members if declared and declared.kind in _COLLECTIONS else ()
    try:
        return common_type([*hint, *map(type_of, members)])
    except InvalidValue:
        return ANY


def common_type(types: Iterable[Type]) -> Type:
    distinct = list(dict.fromkeys(type for type in types if type != ANY))
    if len(distinct) <= 1:
        return distinct[0] if distinct else ANY
    kinds = {type.kind for type in distinct}
    if "string" in kinds and kinds <= PRIMITIVES.keys():
        return PRIMITIVES["string"]
    shapes = {(type.kind, type.keys, len(type.members)) for type in distinct}
    if len(shapes) == 1:
        columns = zip(*(type.members for type in distinct), strict=True)
        return distinct[0]._replace(members=tuple(map(common_type, columns)))
    if kinds <= {"object", "map"}:
        return _collection("map", distinct)
    if kinds <= {"tuple", "list"}:
        return _collection("list", distinct)
    if kinds <= {"tuple", "list", "set"}:
        # Beside a set, elements are not unified: the list's type wins, or else the set's.
        kind = "list" if "list" in kinds else "set"
        chosen = _collection(kind, [type for type in distinct if type.kind == kind])
        return _collection(kind, distinct) if chosen.members == (ANY,) else chosen
    raise InvalidValue(f"no one type fits values of the types {' and '.join(sorted(kinds))}")


def _collection(kind: str, types: list[Type]) -> Type:
    return Type(kind, (common_type(member for type in types for member in type.members),))


def to_type(value: Value, target: Type) -> Value:
    """Converts a value to a type. The value and its members keep their origins."""
    data = value.data
    if target == ANY:
        return value
    if data is None or isinstance(data, Unknown):
        return value._replace(type=target)
    if target.kind in PRIMITIVES:
        return _to_primitive(value, target)
    if not isinstance(data, Seq | Map):
        raise InvalidValue(f"a {target.kind} is needed")
    if data.maybe or isinstance(data.items, LazyItems):
        return value
    if isinstance(data, Map) != (target.kind in ("object", "map")):
        raise InvalidValue(f"a {target.kind} is needed")
    types = target.members * len(data.items) if target.kind in _COLLECTIONS else target.members
    if len(types) != len(data.items):
        raise InvalidValue(f"the {target.kind} needs {len(types)} members")
    if isinstance(data, Map):
        by_key = dict(zip(sorted(data.items), types, strict=True))
        entries = {key: to_type(member, by_key[key]) for key, member in data.items.items()}
        data = data._replace(items=entries, is_typed_map=target.kind == "map")
    elif target.kind == "set":
        data = as_set(list(map(to_type, data.items, types))).data
    else:
        items = tuple(map(to_type, data.items, types))
        data = data._replace(items=items, kind="list" if target.kind == "list" else "tuple")
    return value._replace(data=data, type=target)


def _to_primitive(value: Value, target: Type) -> Value:
    if target.kind == "string":
        return value._replace(data=to_text(value, value.sites[0].value if value.sites else None))
    if is_unknown(value):
        return value._replace(data=derived_unknown(value).data, type=target)
    return value._replace(data=to_number(value) if target.kind == "number" else to_bool(value))


def fit(values: Sequence[Value], types: Iterable[Type], scope: Scope) -> list[Value]:
    """The values, converted to what those types have in common.

    A mismatch fails the plan, and Terraform says so. The values as they were written can still be
    checked, so it counts only inside `try` and `can`, where it decides the result.
    """
    try:
        target = common_type(types)
        return [to_type(value, target) for value in values]
    except InvalidValue:
        if scope.strict:
            raise
        return list(values)


def unify(members: Iterable[Value], scope: Scope) -> list[Value]:
    """Converts a collection's members to one type, and forbids fixes to change their keys."""
    values = list(members)
    if len(values) < 2:
        return values
    for value in values:
        scope.evaluation.usage.mark_rigid(value)
    return fit(values, map(type_of, values), scope)
