"""Where a root keeps its state, which decides whether Terraform knows its groups at all."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.resources.made import Made, supplied
from eksnglint.resources.resource import Declaration, Resource
from eksnglint.resources.table import BACKEND
from eksnglint.terraform.blocks import body_value
from eksnglint.terraform.module import Module
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, string

# The arguments of Terraform's backends that say which state is meant.
_LOCATION = ("bucket", "key", "prefix", "workspace_key_prefix", "path", "address", "organization",
    "storage_account_name", "container_name", "schema_name", "secret_suffix")  # fmt: skip


def location_of(settings: Cursor) -> dict[str, Value]:
    nodes = {name: settings.get(name) for name in _LOCATION}
    nodes |= {
        f"workspace {key}": settings.block("workspaces").get(key) for key in ("name", "prefix")
    }
    return {name: supplied(node) for name, node in nodes.items() if not node.unset}


def backend(type: Value, settings: Cursor) -> Resource:
    arguments = {"type": type, **location_of(settings)}
    return Made(BACKEND, BACKEND, Declaration(BACKEND, settings.place), arguments)


def backends_of(root: Module) -> Iterator[Resource]:
    for outer in root.configuration.every("terraform"):
        for block in (block for block in outer.body.blocks if block.type in (BACKEND, "cloud")):
            settings = Cursor(body_value(block, root.scope, BACKEND), BACKEND, None)
            yield backend(string(block.labels[0] if block.labels else "remote"), settings)
