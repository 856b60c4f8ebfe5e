"""Finds the declarations of one job, and parses only those whose text makes them worth it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from eksnglint.model.group import NodeGroup
from eksnglint.model.inventory import Inventory
from eksnglint.model.platform import Tool
from eksnglint.model.setting import Place
from eksnglint.sources.cluster.makers import output_behind, resource_behind
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.module import Module
from eksnglint.values.cursor import Cursor
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.index import Index

_RESOURCE_TOOLS = (Tool.NODE_GROUP, Tool.AUTOSCALING_GROUP)


class Found(NamedTuple):
    declared: Declared
    node: Cursor


class ClusterResource(NamedTuple):
    node: Cursor


# A call of the root module, an `aws_eks_cluster` or eksctl's `ClusterConfig`.
ControlPlane = ModuleCall | ClusterResource | Manifest


class Declarations:
    def __init__(self, inventory: Inventory, index: Index, manifests: Sequence[Manifest]) -> None:
        self.inventory, self.manifests, self._index = inventory, manifests, index
        self._holding: dict[str, list[Module]] = {}

    @cached_property
    def calls(self) -> list[ModuleCall]:
        """Of the EKS module and its submodules."""
        return [one for one in self.inventory.declarations if isinstance(one, ModuleCall)]

    @cached_property
    def _modules(self) -> list[Module]:
        return [one for one in self.inventory.declarations if isinstance(one, Module)]

    @cached_property
    def _inputs(self) -> dict[int, GroupInputs]:
        found = (one for one in self.inventory.declarations if isinstance(one, GroupInputs))
        return {id(inputs.group.place): inputs for inputs in found}

    def inputs_of(self, group: NodeGroup) -> GroupInputs | None:
        return self._inputs.get(id(group.place))

    @cached_property
    def _group_resources(self) -> dict[str, Found]:
        return {
            declared.address: Found(declared, module.node(declared))
            for module in self._modules
            for tool in _RESOURCE_TOOLS
            for declared in module.resources(tool.value)
        }

    def resource_of(self, group: NodeGroup) -> Found | None:
        is_resource = group.launcher.tool in _RESOURCE_TOOLS
        return self._group_resources.get(group.address) if is_resource else None

    def argument_of(self, group: NodeGroup, name: str) -> Cursor | None:
        """For a name that the module and the resources share."""
        if inputs := self.inputs_of(group):
            return inputs.node(name)
        return found.node.get(name) if (found := self.resource_of(group)) else None

    def modules_holding(self, word: str) -> list[Module]:
        """Those that lead to nodes, and any other local one whose files have the word."""
        if word not in self._holding:
            found = list(self._modules)
            for module in found:
                for _, call in module.calls(partial(self._leads_to, word, module)):
                    if (child := module.child(call)) and child not in found:
                        found.append(child)
            self._holding[word] = found
        return self._holding[word]

    def _leads_to(self, word: str, module: Module, source: str) -> bool:
        index = self._index
        if not is_local(source) or not index.files.may_read(folder := module.folder_of(source)):
            return False
        return any(word in index.folder(one).text for one in index.closure(folder))

    def resources(self, type: str, word: str = "") -> Iterator[Found]:
        """`word` is in the module of each that matters: its value may come from a variable."""
        for module in self.modules_holding(word or type):
            for declared in module.resources(type):
                yield Found(declared, module.node(declared))

    def charts(self, name: str) -> Iterator[Found]:
        """Each `helm_release` of this chart."""
        chart = re.compile(rf"(?:^|/){re.escape(name)}(?:-v?[\d.]+\.tgz)?$")
        # Unless it is named in the block, the chart must be computed.
        may_be_it = rf'{re.escape(name)}|\bchart"?\s*[=:]\s*+(?!"[^"$]*")'
        for module in self.modules_holding("helm_release"):
            for declared in module.resources("helm_release", may_be_it):
                if chart.search((node := module.node(declared)).get("chart").text().chars):
                    yield Found(declared, node)

    def remote_calls(self, word: str, unless: re.Pattern[str] | None = None) -> Iterator[Found]:
        """Calls whose source has the word, less those whose text matches `unless`."""

        def is_wanted(text: str) -> bool:
            return word in text and not (unless and unless.search(text))

        for module in self.modules_holding(word):
            for source, call in module.calls(lambda source: False, is_wanted):
                if word in source:
                    yield Found(call, module.node(call))

    def call_at(self, place: Place) -> Declared | None:
        """The module call that a step of some place's lineage stands for."""

        def is_wanted(text: str) -> bool:
            return place.span.text in text

        for module in (one for one in self._modules if one.caller is place.parent):
            for _, call in module.calls(lambda source: False, is_wanted):
                if call.address == place.name:
                    return call
        return None

    @cached_property
    def control_planes(self) -> dict[str, ControlPlane]:
        found: dict[str, ControlPlane] = {c.address: c for c in self.calls if not c.submodule}
        for declared, node in self.resources("aws_eks_cluster", 'resource "aws_eks_cluster"'):
            found[declared.address] = ClusterResource(node)
        return found | {one.address: one for one in self.manifests if one.kind == "ClusterConfig"}

    def control_plane(self, group: NodeGroup) -> ControlPlane | None:
        if (inputs := self.inputs_of(group)) and not inputs.call.submodule:
            return inputs.call
        if group.launcher.tool is Tool.EKSCTL:
            config = group.place.lineage()
            return next((m for m in self.manifests if any(m.node.place is p for p in config)), None)
        planes = self.control_planes
        if planes and (name := self.argument_of(group, "cluster_name")) and not name.unset:
            if resource := resource_behind(name, "aws_eks_cluster"):
                return planes.get(resource.address)
            if output := output_behind(name):
                return planes.get(output.call.address)
            if written := name.string().value:
                return next((one for one in planes.values() if _name(one) == written), None)
        return next(iter(planes.values())) if len(planes) == 1 else None


def _name(plane: ControlPlane) -> str | None:
    if isinstance(plane, Manifest):
        return plane.name
    name = plane.argument("name") if isinstance(plane, ModuleCall) else plane.node.get("name")
    return name.string().value
