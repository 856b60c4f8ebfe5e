"""The table of functions, and the ways to add one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from eksnglint.terraform.scope import Function, Invocation
from eksnglint.values.convert import from_plain, kind_of, to_str
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    derived_unknown,
    first_unknown,
)

FUNCTIONS: dict[str, Function] = {}


def function(name: str, takes_unknown: bool = False) -> Callable[[Function], Function]:
    """Registers a function that works on `Value`s, and so keeps their origins.

    The function receives strings with holes and collections with unknown members. It receives a
    wholly unknown argument only with `takes_unknown`.
    """

    def register(implementation: Function) -> Function:
        def call(invocation: Invocation) -> Value:
            unknowns = [a for a in invocation.arguments if isinstance(a.data, Unknown)]
            return derived_unknown(*unknowns) if unknowns else implementation(invocation)

        FUNCTIONS[name] = implementation if takes_unknown else call
        return implementation

    return register


def plain(name: str, compute: Callable[..., Any], *readers: Callable[[Value], Any]) -> None:
    """Registers a function that works on fully known Python data.

    Each reader converts one argument, and the last reader converts all the remaining ones.
    """

    def call(invocation: Invocation) -> Value:
        arguments = invocation.arguments
        if any(map(first_unknown, arguments)):
            return derived_unknown(*arguments)
        data = [readers[min(i, len(readers) - 1)](value) for i, value in enumerate(arguments)]
        return from_plain(compute(*data), invocation.span)

    FUNCTIONS[name] = call


def seq_of(value: Value) -> Seq:
    if not isinstance(value.data, Seq):
        raise InvalidValue(f"a list is needed, not {kind_of(value)}")
    return value.data


def map_of(value: Value) -> Map:
    if not isinstance(value.data, Map):
        raise InvalidValue(f"a map is needed, not {kind_of(value)}")
    return value.data


def strings_of(value: Value) -> list[str]:
    return [to_str(item) for item in seq_of(value).items]
