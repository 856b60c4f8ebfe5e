"""Works out which keys, at any depth, a Terraform module reads from each of its variables.

Shapes are in the notation of `eksnglint.data.modules.Input`.
"""

from typing import Any

from eksnglint.hcl import syntax as ast

EACH = "*"
Path = tuple[str, ...]


class Reads:
    """Follows `var.x`, `lookup` and the iterators of `dynamic` blocks through resources."""

    def __init__(self) -> None:
        self.tree: dict[str, Any] = {}

    def shape(self, variable: str) -> Any:
        return _as_shape(self.tree.get(variable, {}))

    def body(self, body: ast.BlockBody, names: dict[str, Path]) -> None:
        for attribute in body.attributes.values():
            self._expression(attribute.value, names)
        for block in body.blocks:
            inner = names
            if block.type == "dynamic":
                named = block.body.attributes.get("iterator")
                iterator = named.value.span.text if named else block.labels[0]
                member = _member_of(block.body.attributes["for_each"].value, names)
                inner = {**names, f"{iterator}.value": member or ("unrelated",)}
                self.body(ast.BlockBody(block.body.attributes, []), names)
                self.body(ast.BlockBody({}, block.body.blocks), inner)
            else:
                self.body(block.body, inner)

    def _expression(self, node: object, names: dict[str, Path]) -> None:
        if isinstance(node, ast.Access | ast.Call) and (path := _path(node, names)):
            tree = self.tree
            for step in path:
                tree = tree.setdefault(step, {})
        if isinstance(node, tuple) and not isinstance(node, ast.Name):
            for child in node:
                self._expression(child, names)


def _path(node: ast.Expr, names: dict[str, Path]) -> Path | None:
    if node.span.text in names:
        return names[node.span.text]
    if isinstance(node, ast.Call) and node.name == "lookup":
        target, key = node.arguments[:2]
    elif isinstance(node, ast.Access):
        target, key = node.target, node.key
    else:
        return None
    base = () if target.span.text == "var" else _path(target, names)
    name = key if isinstance(key, str) else key.span.text.strip('"')
    return None if base is None else (*base, name)


def _member_of(node: ast.Expr, names: dict[str, Path]) -> Path | None:
    """What the iterator stands for: `[x]` repeats once over x itself, `x` over its members."""
    if path := _path(node, names):
        return (*path, EACH)
    if isinstance(node, ast.ListOf):
        return _path(node.items[0], names) if node.items else None
    if isinstance(node, ast.Conditional):
        return _member_of(node.then, names) or _member_of(node.otherwise, names)
    if isinstance(node, ast.Call) and node.name in ("try", "flatten"):
        return _member_of(node.arguments[0], names)
    return None


def _as_shape(tree: dict[str, Any]) -> Any:
    if not tree or (EACH in tree and len(tree) > 1):
        return "any"
    if EACH in tree:
        return ["each", _as_shape(tree[EACH])]
    return {key: _as_shape(inner) for key, inner in sorted(tree.items())}
