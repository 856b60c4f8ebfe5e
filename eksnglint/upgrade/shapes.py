"""Converts an input's value to the shape that v21 wants, in place or with an expression."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from eksnglint.data.upgrade import Inputs, inputs
from eksnglint.fix.insert import Splice
from eksnglint.hcl import syntax as ast
from eksnglint.model.setting import Body
from eksnglint.model.span import Span
from eksnglint.upgrade import code
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq

# For lists whose keys are never sent to AWS: the loop variable, and the key that names a member.
_MEMBERS = {"taints": ("taint", "key"), "block_device_mappings": ("mapping", "device_name")}
# For inputs whose members change too: the loop variable, and the members' table of inputs.
_NESTED = {
    "access_entries": ("entry", "access-entry"),
    "iam_role_policy_statements": ("statement", "policy-statement"),
}
_POLICY = "mixed_instances_policy"


def reshapes(table: Inputs) -> list[str]:
    return [*table.maps, *table.lists, *table.empty_is_null, *table.null_is, _POLICY]


def of_expression(table: Inputs, name: str, value: ast.Expr, seen: Sequence[Cursor]) -> str:
    """Returns the expression's text in v21's shape. `seen` holds the values that it evaluates
    to.
    """
    text = value.span.text
    if name == "delete_timeout":
        return f"{{ delete = {text} }}"
    is_empty = isinstance(value, ast.ListOf | ast.ObjectOf) and not value.items
    if not is_empty and (inner := _inner_changes(name, seen)):
        return _of_nested(table, name, value, seen, inner)
    if isinstance(value, ast.ListOf | ast.ObjectOf):
        return _of_literal(table, name, value)
    new = of_value(table, name, text, seen)
    if new == text and name in table.empty_is_null and "var." in text:
        new = _null_if_empty(text)  # A caller outside this repository may pass an empty value.
    takes_null = new != text and name not in table.null_is and any(map(_is_null, seen))
    return f"try({new}, null)" if takes_null else new


def of_value(table: Inputs, name: str, text: str, seen: Sequence[Cursor]) -> str:
    """Returns an expression that converts `text`, or `text` itself if no value in `seen`
    needs it.
    """

    def may_be(kind: type) -> bool:
        return any(node.wholly_unknown or isinstance(node.data, kind) for node in seen)

    if name == "delete_timeout":
        return f"{{ delete = {text} }}"
    if name in table.null_is and any(map(_is_null, seen)):
        return f"coalesce({text}, {code.literal(table.null_is[name])})"
    if name == _POLICY and may_be(Map):
        return _computed_policy(text)
    if inner := _inner_changes(name, seen):
        text = _computed_nested(table, name, text, inner)
    elif name in table.maps and may_be(Seq):
        is_set = any(isinstance(node.data, Seq) and node.data.kind == "set" for node in seen)
        member = _MEMBERS.get(name, ("member",))[0]
        listed = f"tolist({text})" if is_set else text
        return f"{{ for index, {member} in {listed} : index => {member} }}"
    elif name in table.lists and may_be(Map):
        text = f"[for member in {text} : member]"
    if name in table.empty_is_null and any(map(_may_be_empty, seen)):
        return _null_if_empty(text)
    return text


def _inner_changes(name: str, seen: Sequence[Cursor]) -> dict[str, list[Cursor]]:
    """Returns the keys that have to change in the input's members, with their evaluated values."""
    if name not in _NESTED:
        return {}
    table, changes = inputs(_NESTED[name][1]), {}
    members = [member for child in seen for _, member in child.possible_children()]
    members += [child for child in seen if child.wholly_unknown]
    for key in (*table.maps, *table.lists):
        nodes = [node for member in members if not (node := member.get(key)).unset]
        old_kind = Seq if key in table.maps else Map
        if any(key in table.renamed or isinstance(node.data, old_kind) for node in nodes):
            changes[key] = nodes
    return changes


def _of_nested(
    table: Inputs,
    name: str,
    value: ast.Expr,
    seen: Sequence[Cursor],
    changes: dict[str, list[Cursor]],
) -> str:
    """Converts the members in place if all are written out in the right shape, or else in a
    loop.
    """
    members: list[ast.Expr] = []
    if isinstance(value, ast.ListOf) and name in table.lists:
        members = list(value.items)
    elif isinstance(value, ast.ObjectOf) and name in table.maps:
        members = [entry.value for entry in code.entries_of(value)]
    literals = [node for node in members if isinstance(node, ast.ObjectOf)]
    if not members or len(literals) < len(members):
        text = of_value(table, name, value.span.text, seen)
        return f"try({text}, null)" if any(map(_is_null, seen)) else text
    inner, splices = inputs(_NESTED[name][1]), []
    for entry in (entry for literal in literals for entry in code.entries_of(literal)):
        if entry.name in inner.renamed or entry.name in changes:
            text = of_expression(inner, entry.name, entry.value, changes.get(entry.name, []))
            splices += code.renaming(entry, inner.renamed.get(entry.name))
            splices.append((entry.value.span, text))
    return code.spliced(value.span, splices)


def _computed_nested(table: Inputs, name: str, text: str, changes: dict[str, list[Cursor]]) -> str:
    noun, inner = _NESTED[name][0], inputs(_NESTED[name][1])
    converted = {
        inner.renamed.get(key, key): f"try({of_value(inner, key, f'{noun}.{key}', nodes)}, null)"
        for key, nodes in changes.items()
    }
    old = [key for key in changes if key in inner.renamed]
    member = f"merge({code.without(noun, old) if old else noun}, {code.braced(converted)})"
    if name in table.lists:
        return f"[\nfor {noun} in {text} :\n{member}\n]"
    return f"{{\nfor index, {noun} in {text} :\nindex => {member}\n}}"


def _null_if_empty(text: str) -> str:
    if code.is_reference(text):
        return f"length({text}) > 0 ? {text} : null"
    return f"one([for value in [{text}] : value if length(value) > 0])"


def _is_null(node: Cursor) -> bool:
    return not node.absent and node.data is None


def _may_be_empty(node: Cursor) -> bool:
    return node.wholly_unknown or (isinstance(node.data, Seq | Map) and not node.data.items)


def _of_literal(table: Inputs, name: str, value: ast.ListOf | ast.ObjectOf) -> str:
    text = value.span.text
    if name in table.empty_is_null and not value.items:
        return _null_beside(text[1:-1])
    if isinstance(value, ast.ListOf):
        return _list_as_map(name, value) if name in table.maps else text
    if name == "cluster_compute_config":
        # With an empty list, v21 sends a node role, and v20 sent none.
        pools = [entry.value for entry in code.entries_of(value) if entry.name == "node_pools"]
        return code.spliced(
            value.span, [(node.span, "null") for node in pools if node.span.text == "[]"]
        )
    if name in table.lists:
        return f"values({text})" if value.items else f"[{text[1:-1]}]"
    return code.spliced(value.span, _literal_policy(value)) if name == _POLICY else text


def _null_beside(comments: str) -> str:
    """Returns `null`, with the comments that were inside the removed brackets."""
    if "\n" in comments and comments.strip():
        return f"({comments.rstrip()}\nnull\n)"
    return f"null {comments.strip()}".rstrip()


def _list_as_map(name: str, value: ast.ListOf) -> str:
    """Rewrites a list as a map. Positions stay the keys where v20 made them part of an address."""
    keys = [_name_of(name, item) for item in value.items]
    is_in_order = name == "taints" or keys == sorted(keys)
    if not all(keys) or len(set(keys)) < len(keys) or not is_in_order:
        width = len(str(len(keys) - 1)) if name in _MEMBERS else 1
        keys = [str(index).zfill(width) for index in range(len(keys))]
    labels = [
        (item.span._replace(end=item.span.start), f"{code.key(key)} = ")
        for key, item in zip(keys, value.items, strict=True)
    ]
    inside = code.spliced(value.span, labels)[1:-1]
    if "\n" not in inside:
        return f"{{ {inside.strip()} }}" if inside.strip() else "{}"
    opening = "" if inside.partition("\n")[0].strip()[:1] in ("", "#", "/") else "\n"
    closing = "\n" if inside.rpartition("\n")[2].strip() else ""
    return f"{{{opening}{inside}{closing}}}"


def _name_of(name: str, item: ast.Expr) -> str:
    if name not in _MEMBERS or not isinstance(item, ast.ObjectOf):
        return ""
    naming = [entry.value for entry in code.entries_of(item) if entry.name == _MEMBERS[name][1]]
    return posixpath.basename(code.plain_string(naming[0])) if naming else ""


def _literal_policy(policy: ast.ObjectOf) -> list[Splice]:
    override = next((entry for entry in code.entries_of(policy) if entry.name == "override"), None)
    if override is None:
        return code.additions(Body(policy.span, "hcl"), {"launch_template": {}})
    entry, value = override.site.entry, override.value.span
    text = value.text
    if not isinstance(override.value, ast.ListOf):
        text = f"[for override in {text} : override]"
    inner = Span(entry.source, entry.start, value.start).text + text
    gap = "\n" if "\n" in policy.span.text else " "
    return [(entry, f"launch_template = {{{gap}{inner}{gap}}}")]


def _computed_policy(text: str) -> str:
    policy = text if code.is_reference(text) else "policy"
    reshaped = code.braced(
        {
            "instances_distribution": f"try({policy}.instances_distribution, null)",
            "launch_template": f"{{ override = [for one in try({policy}.override, []) : one] }}",
        }
    )
    if policy == text:
        return f"{text} == null ? null : {reshaped}"
    return f"one([for policy in [{text}] : {reshaped} if policy != null])"
