"""Input values that make `terraform plan` fail with a given release of the module."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from eksnglint.model.dropped import Dropped, RefusedValue
from eksnglint.model.secrets import suggests_user_data
from eksnglint.model.text import Text
from eksnglint.sources.eks_module.inputs import GroupInputs
from eksnglint.values import convert
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, Map, Seq

_PRIMITIVES = {"string": convert.to_str, "number": convert.to_number, "bool": convert.to_bool}
_WANTED = {"string": "a string", "number": "a number", "bool": "true or false"}
_EBS_NUMBERS = {"volume_size": "number", "iops": "number", "throughput": "number"}

RefusedInput = tuple[Cursor, RefusedValue]


def refusals(inputs: GroupInputs, builds_template: bool) -> Iterator[Dropped]:
    if inputs.call.release.is_newer:
        return
    found = [*_wrong_types(inputs), *_unusable_values(inputs, builds_template)]
    if not inputs.traits.declares_group_types:
        found += [*_nulls(inputs, builds_template), *_untyped_taints(inputs)]
        found += _untyped_mappings(inputs) if builds_template else []
    for node, reason in found:
        refused = reason._replace(release=inputs.call.release.label)
        yield Dropped(node.anything(), refused, suggests_user_data(node.name))


def _wrong_types(inputs: GroupInputs) -> Iterator[RefusedInput]:
    for name in inputs.written_names():
        shape = inputs.table[name].shape if name in inputs.table else "any"
        # Skip a submodule's plain string arguments, which can be costly to evaluate.
        if shape != "any" and not (inputs.call.submodule and shape == "string"):
            yield from _mismatches(inputs.node(name), shape, inputs.traits.declares_group_types)


def _nulls(inputs: GroupInputs, builds_template: bool) -> Iterator[RefusedInput]:
    """Yields the nulls that an untyped release passes to a condition, function or `for_each`."""
    names = ["create", "use_custom_launch_template", "use_name_prefix", "min_size", "max_size"]
    if inputs.boolean("use_custom_launch_template").value is not False:
        names.append("create_launch_template")
    if inputs.kind == "managed":
        names += ["desired_size", "taints", "remote_access", "update_config", "timeouts"]
        names.append("create_iam_role")
        if inputs.boolean("create_iam_role").value:
            names.append("iam_role_additional_policies")
    if builds_template:
        names += ["block_device_mappings", "network_interfaces", "vpc_security_group_ids"]
        names += [] if inputs.traits.takes_null_metadata_options else ["metadata_options"]
    for node in map(inputs.node, names):
        if not node.absent and node.data is None:
            yield node, RefusedValue("null")


def _untyped_taints(inputs: GroupInputs) -> Iterator[RefusedInput]:
    taints = inputs.node("taints")
    if any(isinstance(taint.data, Text) for taint in taints.children()):
        yield taints, RefusedValue("taint-as-text", "[{ key, value, effect }]")
        return
    for taint in taints.children():
        missing = [key for key in inputs.traits.required_taint_keys if taint.get(key).absent]
        if missing and isinstance(taint.data, Map):
            named = Cursor(taint.value, "this taint", taints.place)
            yield named, RefusedValue("missing-key", missing[0])


def _untyped_mappings(inputs: GroupInputs) -> Iterator[RefusedInput]:
    traits = inputs.traits
    mappings = inputs.node("block_device_mappings")
    if traits.needs_device_name and lacks_entry_name(mappings, inputs.table[mappings.name].shape):
        yield mappings, RefusedValue("no-entry-name")
        return
    for mapping in mappings.children():
        if (
            traits.needs_device_name
            and isinstance(mapping.data, Map)
            and mapping.get("device_name").absent
        ):
            yield mapping, RefusedValue("missing-device", "device_name")
        ebs = mapping.block("ebs") if traits.takes_ebs_list else mapping.get("ebs")
        yield from _mismatches(ebs, _EBS_NUMBERS, typed=False)


def _unusable_values(inputs: GroupInputs, builds_template: bool) -> Iterator[RefusedInput]:
    platform = inputs.node("platform")
    if (
        inputs.kind == "self-managed"
        and inputs.traits.refuses_self_managed_platform
        and platform.string().given
    ):
        yield platform, RefusedValue("not-for-self-managed", "ami_type")
    is_custom = (
        inputs.traits.custom_type_needs_template and inputs.string("ami_type").value == "CUSTOM"
    )
    if is_custom and inputs.string("user_data_template_path").unset:
        yield inputs.node("ami_type"), RefusedValue("custom-type", "user_data_template_path")
    prefixed = inputs.boolean("launch_template_use_name_prefix").value
    is_named_by_key = builds_template and inputs.node("launch_template_name").absent and prefixed
    if is_named_by_key and inputs.key and len(inputs.key) == 1:
        yield inputs.group, RefusedValue("short-key", "launch_template_name")


def lacks_entry_name(node: Cursor, shape: Any) -> bool:
    """Whether the fields of one entry stand directly in a map that should hold named entries."""
    if not (isinstance(shape, list) and isinstance(shape[1], dict) and shape[0] != "list"):
        return False
    fields = {key.rstrip("!") for key in shape[1]}
    children = [node.get(name) for name in node.names()]
    return (
        bool(children)
        and all(child.name in fields and fields.isdisjoint(child.names()) for child in children)
        and not all(child.unknown for child in children)
    )


def _mismatches(node: Cursor, shape: Any, typed: bool) -> Iterator[RefusedInput]:
    """Yields the values that do not fit `shape`.

    With `typed`, an object's shape is a declared type rather than a list of the keys that are read.
    """
    if node.value is None or node.data is None or node.unknown or shape == "any":
        return
    if lacks_entry_name(node, shape):
        if typed and not all(isinstance(child.data, Map) for child in node.children()):
            yield node, RefusedValue("no-entry-name")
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
                yield node, RefusedValue("missing-key", child.name)
            yield from _mismatches(child, inner, typed)
    elif typed:
        wanted = "an object"
    if wanted:
        yield node, RefusedValue("wrong-type", wanted, convert.kind_of(node.value))
