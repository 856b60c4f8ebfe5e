"""Mistakes that would make a class, a pool or a cluster's groups go unread."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.model.span import Notice, Span
from eksnglint.model.spelling import near_miss
from eksnglint.model.text import HOLE, Text
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Seq, Value
from eksnglint.workspace.markers import NODE_KINDS

_GROUP_LISTS = ("managedNodeGroups", "nodeGroups")
_EKSCTL_KEYS = (*_GROUP_LISTS, "autoModeConfig")
_NEWEST_VERSIONS = {
    "ClusterConfig": "v1alpha5",
    "AWSNodeTemplate": "v1alpha1",
    "Provisioner": "v1alpha5",
}
# Other products have kinds of these names too.
_COMMON_KINDS = ("NodePool", "NodeClass", "Provisioner", "ClusterConfig")
_RENDER_IT = "pipe the rendered YAML to `eksnglint check -`"


def in_type(api_version: str, kind: str) -> str | None:
    """Describes a mistake in the apiVersion or kind of a node object, or returns None."""
    group, _, version = api_version.partition("/")
    if kind in NODE_KINDS:
        wanted = NODE_KINDS[kind]
        if group == wanted and version:
            return None
        if HOLE in api_version:
            return f"the apiVersion of this {kind} is unknown: {_RENDER_IT}"
        is_meant = not group or group in NODE_KINDS.values() or near_miss(group, [wanted])
        if is_meant or kind not in _COMMON_KINDS:
            found = f"the apiVersion {api_version}" if group else "no apiVersion"
            right = f"{wanted}/{_NEWEST_VERSIONS.get(kind, 'v1')}"
            return f"this {kind} has {found}: write `apiVersion: {right}`"
        return None
    of_group = [name for name, its_group in NODE_KINDS.items() if its_group == group]
    if HOLE in kind:
        return f"the kind of this object is unknown: {_RENDER_IT}"
    if of_group and not kind:
        return f"this object has no kind: write `kind: {of_group[0]}`"
    meant = near_miss(kind, of_group)
    return f"{group} has no kind {kind}: write `kind: {meant}`" if meant else None


def in_object(document: Value) -> Iterator[Notice]:
    node = Cursor(document, "", None)
    api_version, kind = (node.get(key).text().chars for key in ("apiVersion", "kind"))
    if problem := in_type(api_version, kind):
        yield Notice.at(node.get("kind").place.span, problem)
        return
    wanted = _EKSCTL_KEYS if kind == "ClusterConfig" else ("spec",) if kind in NODE_KINDS else ()
    for name in node.names():
        if name not in wanted and (meant := near_miss(name, wanted)):
            message = f"{kind} has no key {name}, so its contents are not checked: write {meant}"
            yield Notice.at(node.get(name).place.at_key().span, message)
        for inner in node.get(name).names() if kind == "ClusterConfig" else ():
            if inner in _GROUP_LISTS:
                message = f"{inner} is not read inside {name}: move it to the top level"
                yield Notice.at(node.get(name, inner).place.at_key().span, message)
    for groups in map(node.get, _GROUP_LISTS if kind == "ClusterConfig" else ()):
        where = groups.place.at_key().span
        is_partial = groups.partial or any(child.unknown for child in groups.children())
        if is_partial and groups.place.sites:
            yield Notice.at(where, f"groups in {groups.name} are unknown: {_RENDER_IT}")
        elif not (groups.unset or groups.unknown or isinstance(groups.data, Seq)):
            yield Notice.at(where, f"{groups.name} is not a list: start each group with `- name:`")


def repeated_key(text: Text, fallback: Span) -> Iterator[Notice]:
    """Yields a notice for the first duplicate key. The text must be valid YAML."""
    import yaml

    chars = re.sub(rf"(?m)^([ \t]*){HOLE}(?=[ \t{HOLE}]*$)", r"\1#", text.chars)
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    pending = list(yaml.compose_all(chars.encode(errors="replace").decode(), loader))
    for node in pending:
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        keys = set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            name = key.value if isinstance(key, yaml.ScalarNode) else HOLE
            if name in keys and name != "<<" and HOLE not in name:
                is_second_object = name in ("apiVersion", "kind") and node is pending[0]
                remedy = "put `---` between the objects" if is_second_object else "remove one"
                where = text.locate(key.start_mark.index, key.end_mark.index) or fallback
                yield Notice.at(
                    where, f"{name} is set twice, and the first value is ignored: {remedy}"
                )
                return
            keys.add(name)
            pending.append(value)
