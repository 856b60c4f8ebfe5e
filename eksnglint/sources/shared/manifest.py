"""A Kubernetes-style object, wherever it was written."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eksnglint.model.kubernetes import Requirement
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import ResourceTable
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Input, Map, Value


class Manifest(NamedTuple):
    node: Cursor
    kind: str
    api_version: str
    name: str | None
    address: str
    # Whether an overlay may add what seems to be missing. Finding out takes a search.
    may_be_patched: Callable[[], bool] = lambda: False
    carrier: Resource | None = None  # The resource that applies it.
    # Values passed to a chart that we cannot read, whose effect on the object is unknown.
    unmodelled: Value | None = None

    @property
    def spec(self) -> Cursor:
        return self.node.get("spec")

    @property
    def own_address(self) -> str:
        return _address(self.kind, self.node.get("metadata"))

    @property
    def file(self) -> str:
        return self.node.place.span.source.path

    @property
    def folder(self) -> str:
        """The folder of the object's file, or of the Terraform resource that applies it."""
        return os.path.dirname((self.node.place.parent or self.node.place).span.source.path)


class KubernetesObject(Resource):
    """A manifest as an entry of the table of resources, whose type is its kind."""

    mode = "object"

    def __init__(self, manifest: Manifest) -> None:
        self.manifest, self.type, self.address = manifest, manifest.kind, manifest.address
        self.node, self.arguments = manifest.node, manifest.node.value or NULL

    def doubts(self) -> list[Input]:
        return self.manifest.carrier.doubts() if self.manifest.carrier else []


def is_pool(manifest: Manifest) -> bool:
    return manifest.kind == "NodePool" and manifest.api_version.startswith("karpenter.sh/")


def template_of(pool: Manifest) -> Cursor:
    return pool.spec.get("template", "spec")


def manifests_of(table: ResourceTable, *kinds: str) -> list[Manifest]:
    return [
        found.manifest for found in table.of_type(*kinds) if isinstance(found, KubernetesObject)
    ]


def manifests_in(document: Value, resource: Place | None = None) -> Iterator[Manifest]:
    if not isinstance(document.data, Map):
        return
    node = Cursor(document, "", resource)
    kind, api_version = node.get("kind").string().value, node.get("apiVersion").text().chars
    if kind and kind.endswith("List"):
        for item in node.get("items").children():
            yield from manifests_in(item.value, resource) if item.value else ()
    elif kind:
        metadata = node.get("metadata")
        address = resource.name if resource else _address(kind, metadata)
        # Names are compared as written, so that two uses of one placeholder still match.
        name = metadata.get("name").text().chars or None
        yield Manifest(Cursor(document, kind, resource), kind, api_version, name, address)


def _address(kind: str, metadata: Cursor) -> str:
    parts = [kind, *(metadata.get(key).text().shown() for key in ("namespace", "name"))]
    return "/".join(filter(None, parts))


def requirements(terms: Cursor) -> tuple[Requirement, ...]:
    return tuple(
        Requirement(
            term.place,
            term.get("key").string(),
            term.get("operator").string().value,
            term.get("values").strings(),
        )
        for term in terms.children()
    )


def classes_meant(pool: Manifest, name: str | None, classes: list[Manifest]) -> list[Manifest]:
    """Returns the classes that `name` may refer to, preferring the pool's file, then its folder."""
    named = [manifest for manifest in classes if name and manifest.name == name]
    if name and not named:
        named = [manifest for manifest in classes if HOLE in name + (manifest.name or "")]
    in_file = [manifest for manifest in named if manifest.file == pool.file]
    return in_file or [manifest for manifest in named if manifest.folder == pool.folder] or named
