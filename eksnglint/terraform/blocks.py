"""Resources and module calls: their instances, and their bodies as lazy values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from eksnglint.hcl import json_syntax
from eksnglint.hcl import syntax as ast
from eksnglint.model import limits
from eksnglint.model.setting import Body, Place, Presence
from eksnglint.model.span import InputError
from eksnglint.resources.resource import Lifecycle, Mode, Resource, Trigger
from eksnglint.terraform.evaluator import evaluate_attribute, evaluate_or_unknown
from eksnglint.terraform.lifecycle import lifecycle_of, listed, steps_of
from eksnglint.terraform.operators import iterate
from eksnglint.terraform.scope import Scope
from eksnglint.values.convert import to_int, to_str
from eksnglint.values.value import (
    Input,
    InvalidValue,
    LazyItems,
    Map,
    Value,
    is_unknown,
    mapping,
    reason_of,
    sequence,
    unknown,
)

_META_ARGUMENTS = frozenset({"count", "for_each", "depends_on", "provider", "providers", "dynamic"})
_MODES: dict[str, Mode] = {"data": "data", "module": "module"}


class Declared(Resource):
    """One instance of a resource, data source or module call."""

    def __init__(
        self, block: ast.Block, address: str, scope: Scope, key: str | int | None, sure: bool
    ) -> None:
        self.block, self.scope, self.key, self.sure = block, scope, key, sure
        self.address, self.caller = address, scope.caller
        self.type = "module" if block.type == "module" else block.labels[0]
        self.mode = _MODES.get(block.type, "resource")
        self.depends_on = scope.depends_on
        waits = block.body.attributes.get("depends_on")
        if waits and not (isinstance(waits.value, ast.ListOf) and not waits.value.items):
            self.depends_on = (
                Place("depends_on", (waits.site,), self.node.place),
                *scope.depends_on,
            )

    @cached_property
    def arguments(self) -> Value:
        return body_value(self.block, self.scope, self.address)

    @cached_property
    def lifecycle(self) -> Lifecycle:
        return lifecycle_of(self.block, self.scope)

    def triggers(self) -> Iterator[Trigger]:
        for reference in listed("replace_triggered_by", self.block):
            value = evaluate_or_unknown(reference, self.scope)
            if isinstance(value.owner, Resource):
                names = [step for step in steps_of(reference, self.scope) if isinstance(step, str)]
                yield Trigger(value.owner, ".".join(names[2:]), value)

    def doubts(self) -> list[Input]:
        return self.scope.evaluation.doubts_about(self.address)


def instances(block: ast.Block, address: str, scope: Scope) -> list[Declared]:
    """Expands `count` or `for_each`. If that is unknown, one stand-in instance is returned."""
    attributes = block.body.attributes
    found = []
    if "for_each" in attributes:
        for key, member, sure in _rounds(evaluate_attribute(attributes["for_each"], scope)):
            name = to_str(key) if not is_unknown(key) and _is_primitive(key) else None
            suffix = "[*]" if name is None else f'["{name}"]'
            inner = scope.bind({"each": mapping({"key": key, "value": member})})
            found.append(Declared(block, address + suffix, inner, name, sure and name is not None))
            if not found[-1].sure:
                scope.evaluation.doubts.append((address + suffix, [key, member.basis]))
    elif "count" in attributes:
        count, sure = evaluate_attribute(attributes["count"], scope), True
        try:
            positions: list[int | None] = [*range(min(to_int(count), limits.INSTANCES + 1))]
        except InvalidValue:
            # When `diff` assumes other variable values, a block that may be enabled is compared as
            # instance 0.
            positions, sure = [0 if scope.evaluation.open_variables else None], False
        for position in positions:
            index, suffix = Value(position), f"[{position}]"
            if position is None:
                index, suffix = unknown(reason_of(count), Presence.CERTAIN), "[*]"
            if not sure:
                scope.evaluation.doubts.append((address + suffix, [count]))
            inner = scope.bind({"count": mapping({"index": index})})
            found.append(Declared(block, address + suffix, inner, position, sure))
    else:
        found.append(Declared(block, address, scope, None, True))
    scope.evaluation.steps += 20 * len(found)
    if len(found) > limits.INSTANCES:
        raise InputError(block.site.entry, f"instances are over the limit of {limits.INSTANCES}")
    return found


def collect(block: ast.Block, found: list[Declared], value: Callable[[Declared], Value]) -> Value:
    """The value of a reference to the block: one instance, or a list or map of them."""
    sure = [(str(instance.key), value(instance)) for instance in found if instance.sure]
    maybe = [value(instance) for instance in found if not instance.sure]
    if "for_each" in block.body.attributes:
        return mapping(dict(sure), [(None, member) for member in maybe])
    if "count" in block.body.attributes:
        return sequence([member for _, member in sure], maybe=maybe)
    return sure[0][1]


def _is_primitive(value: Value) -> bool:
    try:
        to_str(value)
    except InvalidValue:
        return False
    return True


def _rounds(collection: Value) -> Iterator[tuple[Value, Value, bool]]:
    try:
        yield from iterate(collection)
    except InvalidValue as error:
        reason = f"for_each cannot be evaluated: {error}"
        yield from iterate(unknown(reason).made_by("for_each", collection))


def body_value(block: ast.Block, scope: Scope, address: str) -> Value:
    """Arguments by name. Nested blocks, `dynamic` ones too, come as lists."""
    attributes = block.body.attributes
    nested: dict[str, list[ast.Block]] = {}
    for child in [*block.body.blocks, *_json_dynamic_blocks(block)]:
        nested.setdefault(child.nested_type, []).append(child)

    def compute(name: str) -> Value | None:
        if name in nested:
            return _nested_blocks(nested[name], scope, address)
        if name not in attributes:
            return None
        attribute = attributes[name]
        return scope.evaluation.without_cycles(
            f"{address}.{name}", attribute.site.entry, lambda: evaluate_attribute(attribute, scope)
        )

    names = [name for name in (*attributes, *nested) if name not in _META_ARGUMENTS]
    body = Body(block.site.value, block.site.syntax, block.type)
    return Value(Map(LazyItems(lambda: names, compute), body=body), (block.site,))


def _nested_blocks(blocks: list[ast.Block], scope: Scope, address: str) -> Value:
    certain: list[Value] = []
    maybe: list[Value] = []
    for position, block in enumerate(blocks):
        inner_address = f"{address}.{block.type}[{position}]"
        attributes = block.body.attributes
        if block.type != "dynamic":
            certain.append(body_value(block, scope, inner_address))
        elif (content := _content(block)) and "for_each" in attributes:
            named = attributes.get("iterator")
            iterator = named.value.span.text.strip('"') if named else block.labels[0]
            collection = evaluate_or_unknown(attributes["for_each"].value, scope)
            for key, member, sure in _rounds(collection):
                inner = scope.bind({iterator: mapping({"key": key, "value": member})})
                body = body_value(content, inner, inner_address)
                if sure:
                    certain.append(body)
                else:
                    maybe.append(body.depending_on(member))
    return sequence(certain, "list", maybe).via(blocks[0].site)


def _content(dynamic: ast.Block) -> ast.Block | None:
    if in_json := dynamic.body.attributes.get("content"):
        return ast.Block("content", (), in_json.site, json_syntax.as_body(in_json.value))
    return next((block for block in dynamic.body.blocks if block.type == "content"), None)


def _json_dynamic_blocks(block: ast.Block) -> Iterator[ast.Block]:
    dynamic = block.body.attributes.get("dynamic")
    for item in (
        json_syntax.members(dynamic.value) if dynamic and block.site.syntax == "json" else []
    ):
        label = json_syntax.key_of(item)
        yield ast.Block("dynamic", (label,), item.site, json_syntax.as_body(item.value))
