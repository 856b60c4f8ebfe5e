"""Values on which a release's plan fails."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.model.group import Cause, Dropped
from eksnglint.sources.eks_module.inputs import GroupInputs
from eksnglint.values import convert
from eksnglint.values.node import Node
from eksnglint.values.value import InvalidValue, Map, Seq

_PRIMITIVES = {"string": convert.to_str, "number": convert.to_number, "bool": convert.to_bool}
_WANTED = {"string": "a string", "number": "a number", "bool": "true or false"}
# Before v21 these reach a condition or a `for_each` as they are.
_NEVER_NULL = ("create", "use_custom_launch_template", "create_launch_template", "taints")


def refusals(inputs: GroupInputs, builds_template: bool) -> Iterator[Dropped]:
    label, major = inputs.call.release.label, inputs.version[0]

    def refuse(node: Node, effect: str, remedy: str) -> Dropped:
        why = f"The plan fails on it with module {label}."
        return Dropped(Cause.REFUSED, node.anything(), effect, why, remedy)

    if inputs.call.release.is_newer:
        return
    written = [*inputs.group.names(), *(inputs.defaults.names() if inputs.defaults else [])]
    for name in dict.fromkeys(written):
        shape = inputs.table[name].shape if name in inputs.table else "any"
        # Reading a plain string argument of a submodule would evaluate much for nothing.
        if shape != "any" and not (inputs.call.submodule and shape == "string"):
            for node, effect, remedy in _mismatches(inputs.node(name), shape, major >= 21):
                yield refuse(node, effect, remedy)
    mappings = inputs.node("block_device_mappings")
    for node in [*map(inputs.node, _NEVER_NULL), *([mappings] if builds_template else [])]:
        if major < 21 and node.value and node.data is None:
            remedy = "leave the key out, or give its optional() a default"
            yield refuse(node, "is null, which this module version cannot take", remedy)
    for mapping in mappings.children() if major == 18 and builds_template else []:
        if isinstance(mapping.data, Map) and mapping.get("device_name").absent:
            yield refuse(
                mapping, "has no device_name", 'add one, such as device_name = "/dev/xvda"'
            )
    platform = inputs.node("platform")
    if inputs.kind == "self-managed" and inputs.version >= (20, 14, 0) and platform.string().given:
        yield refuse(platform, "is refused on a self-managed group", "remove it and set ami_type")
    is_custom = major >= 21 and inputs.string("ami_type").value == "CUSTOM"
    if is_custom and inputs.string("user_data_template_path").unset:
        remedy = "set the ami_type that the image is built from, or user_data_template_path"
        yield refuse(
            inputs.node("ami_type"), 'is "CUSTOM", which has no user data template', remedy
        )
    prefixed = inputs.boolean("launch_template_use_name_prefix").value
    is_named_by_key = builds_template and inputs.node("launch_template_name").absent and prefixed
    if is_named_by_key and inputs.key and len(inputs.key) == 1:
        effect = "is too short a key: it names the launch template, which needs 3 characters"
        yield refuse(inputs.group, effect, "use a longer key, or set launch_template_name")


def _mismatches(node: Node, shape: Any, typed: bool) -> Iterator[tuple[Node, str, str]]:
    """With `typed`, an object's shape is a declared type rather than a list of keys read."""
    if node.value is None or node.data is None or node.unknown or shape == "any":
        return
    wanted = None
    if isinstance(shape, str):
        try:
            _PRIMITIVES[shape](node.value)
        except InvalidValue:
            wanted = _WANTED[shape]
    elif isinstance(shape, list):
        if shape[0] != "each" and not isinstance(node.data, Map if shape[0] == "map" else Seq):
            wanted = f"a {shape[0]}"
        for child in [] if wanted else node.children():
            yield from _mismatches(child, shape[1], typed)
    elif isinstance(node.data, Map):
        for key, inner in shape.items():
            child = node.get(key.rstrip("!"))
            if key.endswith("!") and child.absent:
                yield node, f"lacks the required key {child.name}", f"add {child.name}"
            yield from _mismatches(child, inner, typed)
    elif typed:
        wanted = "an object"
    if wanted:
        yield node, f"must be {wanted}, not {convert.kind_of(node.value)}", f"write it as {wanted}"
