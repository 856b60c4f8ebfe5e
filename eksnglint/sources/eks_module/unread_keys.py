"""Keys and arguments that a release never reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from eksnglint.data import modules
from eksnglint.groups.images import os_of_type
from eksnglint.model.change import Change, RenameKey, ReplaceEntry
from eksnglint.model.dropped import (
    Dropped,
    Misplaced,
    Reason,
    Replacement,
    UnknownArgument,
    UnreadKey,
)
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS
from eksnglint.model.secrets import suggests_user_data
from eksnglint.model.spelling import near_miss, nearest
from eksnglint.model.text import Text
from eksnglint.sources.eks_module import renames
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.sources.eks_module.refusals import lacks_entry_name
from eksnglint.sources.eks_module.release import Release
from eksnglint.sources.eks_module.renames import Successor
from eksnglint.sources.eks_module.traits import traits_of
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq

_Path = tuple[str, ...]  # The keys that lead from a group to a value, without names of entries.

_CALL_ARGUMENTS = ("source", "version", "lifecycle")
# In v17 only managed groups read these worker defaults.
_READ_BY_MANAGED_GROUPS = {
    ("workers_group_defaults", key) for key in ("launch_template_id", "timeouts")
}
# Renaming these changes the group's size or labels in place.
_KEEPS_NODES = r"(min|max|desired)_(size|capacity)|labels|taints|update_config|max_unav"
_SHAPE_OF_DEFAULT = {bool: "bool", int: "number", str: "string"}
# What takes the place of each script input on AL2023.
_NODEADM_INPUTS = {
    "pre_bootstrap_user_data": "cloudinit_pre_nodeadm",
    "post_bootstrap_user_data": "cloudinit_post_nodeadm",
    "bootstrap_extra_args": "cloudinit_pre_nodeadm",
}


def group_keys(
    inputs: GroupInputs,
    is_read_by_caller: Callable[[str], bool],
    is_module_block: bool,
    is_read_by_added_code: Callable[[str], bool] | None,
) -> Iterator[Dropped]:
    for found in _group_keys(inputs, is_read_by_caller, is_module_block):
        is_read = is_read_by_added_code and is_read_by_added_code(found.setting.name)
        yield found._replace(serves_others=True) if is_read else found


def _group_keys(
    inputs: GroupInputs, is_read_by_caller: Callable[[str], bool], is_module_block: bool
) -> Iterator[Dropped]:
    release, table = inputs.call.release, inputs.table
    # A submodule's own keys are arguments, which Terraform checks.
    for body in () if inputs.call.submodule else filter(None, (inputs.group, inputs.defaults)):
        for node in body.children() if isinstance(body.data, Map) else []:
            if node.data is None or (body.name, node.name) in _READ_BY_MANAGED_GROUPS:
                continue
            if node.name not in table:
                found = _unread_group_key(node, body, inputs)
            elif body is inputs.defaults and table[node.name].group_only:
                found = _dropped(node, Misplaced("in-defaults", release.label))
            else:
                continue
            # Terragrunt's inputs are root variables, which any file beside them can read.
            is_shared = not is_module_block or _is_shared(node, inputs.call)
            if found and _changes_nothing(node, inputs):
                yield found._replace(changes_nothing=True)
            elif found:
                yield found._replace(serves_others=is_shared and is_read_by_caller(node.name))
    # Nested keys differ between major versions, so check them only if the constraint allows just
    # one.
    if release.allows_one_major:
        for name in inputs.written_names():
            if name in table and not isinstance(table[name].shape, str):
                yield from _nested(inputs.node(name), table[name].shape, release, (name,))


def _changes_nothing(node: Cursor, inputs: GroupInputs) -> bool:
    """Whether an unread key is only descriptive, or asks for what happens anyway."""
    if node.name == "platform":
        os = os_of_type(inputs.string("ami_type").value)
        return os is not None and node.string().value in (
            os,
            "linux" if os in ANY_AMAZON_LINUX else os,
        )
    if node.name == "create_iam_role":
        return node.boolean().value is inputs.boolean("create_iam_instance_profile").value is True
    is_removed_feature = node.name in ("create_security_group", "create_schedule")
    return node.name == "description" or (is_removed_feature and node.boolean().value is False)


def _is_shared(node: Cursor, call: ModuleCall) -> bool:
    return not call.node.place.span.holds(node.place.at_key().span)


def _unread_group_key(node: Cursor, body: Cursor, inputs: GroupInputs) -> Dropped | None:
    release = inputs.call.release
    reading = modules.releases_reading(node.name, inputs.table_name)
    # A key that an allowed release reads is fine, but v17's keys do not count for a later release's
    # groups.
    if release.installed_keys is None and any(
        release.traits.has_worker_groups or not traits_of(version).has_worker_groups
        for version in release.allowed.intersection(reading)
    ):
        return None
    other = "self-managed" if inputs.kind == "managed" else "managed"
    is_known = bool(reading) or node.name in modules.inputs(release.version, other)
    instead = _replacement(node, body, _shapes(inputs.table), renames.GROUP_KEYS, is_known)
    instead = instead and _workable(instead, inputs)
    if _is_added_later((node.name,), release):
        return None
    is_doubtful = not reading and _newer_may_read(release, instead)
    reason = UnreadKey(release.label, instead, is_doubtful, inputs.kind, is_read_elsewhere=is_known)
    if reading and release.precedes(reading[0]):
        reason = reason._replace(arrived_in=_dotted(reading[0]))
    elif reading:
        reason = reason._replace(last_read_in=_dotted(reading[-1]))
    return _dropped(node, reason)


def _workable(instead: Replacement, inputs: GroupInputs) -> Replacement:
    """Adjusts the advice where the suggested key alone would be ignored or break this group."""
    key, is_managed = instead.key, inputs.kind == "managed"
    if instead.is_guess or instead.is_set_too:
        return instead
    if instead.change and inputs.is_inherited(given := inputs.node(key)) and given.names():
        return Replacement(
            key,
            note=("and merge in the value from the group defaults, which it would replace"),
        )
    if key == "ami_release_version" and inputs.boolean("use_latest_ami_release_version").value:
        return Replacement(key, note="with use_latest_ami_release_version = false")
    joins = not is_managed or inputs.boolean("enable_bootstrap_user_data").value
    if key == "ami_id" and not joins and "enable_bootstrap_user_data" in inputs.table:
        return Replacement(key, note="with enable_bootstrap_user_data = true")
    if key not in _NODEADM_INPUTS or inputs.traits.has_worker_groups:
        return instead
    os = os_of_type(inputs.string("ami_type").value)
    if os is OS.AL2023 and _NODEADM_INPUTS[key] in inputs.table:
        part = "a NodeConfig" if key == "bootstrap_extra_args" else "a text/x-shellscript part"
        return Replacement(_NODEADM_INPUTS[key], note=f"with {part}, as the group runs AL2023")
    if os is OS.BOTTLEROCKET:
        return Replacement("bootstrap_extra_args", note="with Bottlerocket's TOML settings")
    if key != "pre_bootstrap_user_data" and not joins and os is OS.AL2:
        return Replacement(key, note="with an ami_id and enable_bootstrap_user_data = true")
    return instead


def _nested(node: Cursor, shape: Any, release: Release, path: _Path) -> Iterator[Dropped]:
    if lacks_entry_name(node, shape):
        traits = release.traits
        has_scalar = not all(isinstance(child.data, Map) for child in node.children())
        # In the other cases the plan fails, and that is reported as a refused value.
        if node.name != "taints" and not (
            (traits.declares_group_types and has_scalar)
            or (traits.needs_device_name and node.name == "block_device_mappings")
        ):
            keys = tuple(key.place for field in node.children() for key in field.children())
            first = node.get(node.names()[0]).place.at_key()
            first = first._replace(name=node.name, stands_for=keys)
            setting = node.anything()._replace(place=first)
            yield Dropped(setting, Misplaced("no-entry-name", release.label))
    elif isinstance(shape, list):
        for _, child in node.possible_children():
            yield from _nested(child, shape[1], release, path)
    elif isinstance(shape, dict) and isinstance(node.data, Map):
        known = {key.rstrip("!"): inner for key, inner in shape.items()}
        for child in node.children():
            if child.name in known:
                yield from _nested(child, known[child.name], release, (*path, child.name))
        yield from _unread_nested_keys(node, known, release, path)
    elif node.name == "ebs" and isinstance(node.data, Seq) and node.children():
        if release.traits.takes_ebs_list:
            yield from _nested(node.children()[0], shape, release, path)
        elif not release.traits.declares_group_types:
            yield _dropped(node, Misplaced("in-list", release.label, taken_by="v18"))


def _unread_nested_keys(
    node: Cursor, known: dict[str, Any], release: Release, path: _Path
) -> Iterator[Dropped]:
    unread = [node.get(name) for name in node.names() if name not in known]
    unread = [
        child
        for child in unread
        if child.data is not None and not _is_added_later((*path, child.name), release)
    ]
    # Keys that all belong in one nested object are reported as one finding.
    too_high = [
        child.name
        for child in unread
        if (successor := renames.NESTED_KEYS.get(child.name))
        and not successor.same_value
        and successor.key in known
    ]
    for child in (child for child in unread if child.name not in too_high[1:]):
        instead = _replacement(child, node, known, renames.NESTED_KEYS, False)
        reason = UnreadKey(
            release.label,
            instead,
            _newer_may_read(release, instead),
            keys_read=(*known,),
            is_read_elsewhere=child.name in _nested_keys(),
            companions=tuple(too_high[1:]) if child.name in too_high else (),
        )
        dropped = _dropped(child, reason)
        others = tuple(node.get(name).place for name in reason.companions)
        place = dropped.setting.place._replace(stands_for=others)
        yield dropped._replace(setting=dropped.setting._replace(place=place))


@cache
def _nested_keys() -> frozenset[str]:
    """Every key that the last release of some major version reads inside a group's input."""
    last = {version[0]: version for version in modules.releases()}
    shapes = [
        given.shape
        for version in last.values()
        for table in ("managed", "self-managed")
        for given in modules.inputs(version, table).values()
    ]
    found: set[str] = set()
    while shapes:
        shape = shapes.pop()
        if isinstance(shape, dict):
            found.update(key.rstrip("!") for key in shape)
            shapes += shape.values()
        elif isinstance(shape, list):
            shapes.append(shape[1])
    return frozenset(found)


def arguments(call: ModuleCall, terraform_refuses: bool) -> Iterator[Dropped]:
    """Yields the call's arguments that the release does not have.

    Terraform refuses them. Terragrunt passes inputs as environment variables, so it ignores them.
    """
    release = call.release
    table_name = f"{call.submodule}-submodule" if call.submodule else "arguments"
    table = release.inputs(table_name)
    successors = renames.GROUP_KEYS if call.submodule else renames.ARGUMENTS
    for name in call.node.names():
        if name in table or name in _CALL_ARGUMENTS:
            continue
        prefixed = (
            f"cluster_{name}" if call.traits.prefixes_arguments else name.removeprefix("cluster_")
        )
        known = {name: Successor(prefixed, True), **successors}
        reading, node = modules.releases_reading(name, table_name), call.node.get(name)
        instead = _replacement(node, call.node, _shapes(table), known, bool(reading))
        is_sure = reading or release.keys_are_known or (instead and instead.change)
        # Terragrunt units share many inputs that are not meant for the module. But another
        # release's name for an unset argument is clearly meant for it.
        is_renamed = reading and instead and instead.change
        if is_sure and (terraform_refuses or is_renamed or "node_group" in name):
            is_allowed = not release.allowed.isdisjoint(reading)
            yield _dropped(
                node, UnknownArgument(release.label, instead, terraform_refuses, is_allowed)
            )


def _replacement(
    node: Cursor,
    body: Cursor,
    known: Mapping[str, Any],
    successors: Mapping[str, Successor],
    is_known_elsewhere: bool,
) -> Replacement | None:
    successor = successors.get(node.name)
    if successor is None or successor.key not in known:
        slip = None if is_known_elsewhere else near_miss(node.name, known)
        successor = Successor(slip, True) if slip else None
    if successor is None:
        guess = nearest(node.name, (key for key in known if not _misfit(node, key, known[key])))
        return Replacement(guess, is_guess=True) if guess and body.get(guess).absent else None
    is_set_too = successor.same_value and not body.get(successor.key).absent
    if successor.same_value and (wanted := _misfit(node, successor.key, known[successor.key])):
        successor = Successor(successor.key, False, f"as {wanted}")
    return Replacement(
        successor.key,
        note=successor.note,
        change=_rename(node, successor) if body.get(successor.key).absent else None,
        replaces_nodes=not re.match(_KEEPS_NODES, successor.key),
        is_set_too=is_set_too,
    )


def _shapes(table: Mapping[str, modules.Input]) -> dict[str, Any]:
    """Returns each input's shape, inferred from its default if no type is known."""
    return {
        name: _SHAPE_OF_DEFAULT.get(type(given.default), "any")
        if given.shape == "any"
        else given.shape
        for name, given in table.items()
    }


def _misfit(node: Cursor, key: str, shape: Any) -> str:
    """Describes the kind of value that `key` takes, or returns "" if the written value fits."""
    if shape == "any" or node.data is None:
        return ""
    if isinstance(shape, str):
        is_switch = isinstance(node.data, bool) or (
            isinstance(node.data, Text) and node.data.chars in ("true", "false")
        )
        wanted, fits = {
            "bool": ("true or false", is_switch),
            "number": ("a number", node.integer().given),
            "string": ("a string", not isinstance(node.data, bool | Map | Seq)),
        }[shape]
        return "" if fits or node.unknown else wanted
    kind = shape[0] if isinstance(shape, list) else "map"
    if node.unknown:  # Only a plural key shows that a collection is wanted.
        fits = key != f"{node.name}s"
    else:
        fits = isinstance(node.data, {"list": Seq, "map": Map}.get(kind, Map | Seq))
    return "" if fits else "a map" if kind == "map" else "a list"


def _newer_may_read(release: Release, instead: Replacement | None) -> bool:
    """Whether a newer release may read the key. A typo or a renamed key does not count."""
    return not release.keys_are_known and (not instead or instead.is_guess)


def _is_added_later(path: _Path, release: Release) -> bool:
    return not release.keys_are_known and modules.is_later_key(path)


def _rename(node: Cursor, successor: Successor) -> Change | None:
    if (node.name, successor.key) == ("instance_type", "instance_types"):
        types = node.anything() if isinstance(node.data, Seq) else [node.string()]
        return ReplaceEntry(node.place, {successor.key: types})
    return RenameKey(node.place, successor.key) if successor.same_value else None


def _dropped(node: Cursor, reason: Reason) -> Dropped:
    setting = node.anything()._replace(place=node.place.at_key())
    return Dropped(setting, reason, suggests_user_data(node.name))


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
