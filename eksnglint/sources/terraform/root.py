"""Walks a root module and the modules that it calls, wherever their code lies."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from eksnglint.model.span import Span
from eksnglint.model.text import HOLE
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Resource, Unseen
from eksnglint.resources.table import Producer
from eksnglint.sources.eks_module import release
from eksnglint.sources.eks_module.call import CallModel, KeyReaders
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.sources.eks_module.installed import declared_keys
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.sources.terraform.resources import read_resources
from eksnglint.sources.terraform.table import RootResources
from eksnglint.sources.terraform.unread_calls import (
    may_declare_nodes,
    unknown_release,
    unread_call,
    unread_folder,
)
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.graph import Graph
from eksnglint.terraform.module import Module
from eksnglint.terraform.scope import InstalledCode, Models, Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value
from eksnglint.workspace import lookalikes
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.index import Index
from eksnglint.workspace.resolver import Missing


class RootReader(Models):
    def __init__(
        self, inventory: Inventory, index: Index, graph: Graph, manifests: list[Manifest]
    ) -> None:
        """Kubernetes objects are appended to `manifests`, to be joined with those in YAML files."""
        self._inventory, self._index = inventory, index
        self._graph, self._manifests = graph, manifests
        self.modules: list[Module] = []  # The modules that were read, the root first.
        self._named: set[tuple[Span, str]] = set()
        self._models: dict[Resource, CallModel | None] = {}
        self._added: list[tuple[CallModel, KeyReaders]] = []
        RootResources(self.modules, index, inventory.resources)

    def add_unit(self, producer: Producer) -> None:
        """Registers the resources that Terragrunt adds to the root."""
        self._inventory.resources.add_producer(producer)

    def recognise(self, source: str) -> release.ModuleSource | None:
        return release.recognise(source, self._index.resolver.settings.forks)

    def recognises(self, source: str) -> bool:
        return self.recognise(source) is not None

    def output(self, call: Resource, name: str, installation: InstalledCode) -> Value | None:
        model = self._model_of(call, installation)
        return model.output(name) if model else None

    def _model_of(self, call: Resource, installation: InstalledCode) -> CallModel | None:
        if call not in self._models:
            source = self.recognise(call.node.get("source").text().chars)
            assert source and isinstance(call, Declared)
            scope = call.scope._replace(depends_on=call.depends_on)
            self._models[call] = model_of(call.node, source, scope, installation)
        return self._models[call]

    def describe_clusters(self) -> None:
        """Adds each call's cluster to the inventory. Call it after the groups have been read."""
        for model, readers in self._added:
            model.describe_cluster(self._inventory, readers)

    def read_module(self, module: Module) -> None:
        module.trace_secrets()
        self.modules.append(module)
        for source, call in module.calls(
            partial(self._is_wanted, module), lookalikes.has_signs_of_nodes
        ):
            self._follow(module, source, call)
        read_resources(module, self._inventory, self._manifests)

    def _is_wanted(self, module: Module, source: str) -> bool:
        index = self._index
        if self.recognise(source):
            return True
        # Follow every module that may lead to an installed one, as only its caller names that.
        is_installed = any(
            map(index.reaches_relevant, index.installed_under(module.evaluation.working_folders))
        )
        if is_local(source):
            folder = module.folder_of(source)
            return (
                HOLE in source
                or index.reaches_relevant(folder)
                or (
                    is_installed
                    and any(
                        index.folder(reached).remote_sources for reached in index.closure(folder)
                    )
                )
            )
        if lookalikes.is_beside_the_nodes(source):
            return False
        found = index.resolver.find(source)
        is_at_hand = isinstance(found, str) and (is_installed or index.reaches_relevant(found))
        return (
            is_at_hand
            or is_installed
            or lookalikes.is_named_for_nodes(source)
            or bool(index.resolver.mapped(source))
        )

    def _follow(self, module: Module, source: str, call: Declared) -> None:
        arguments = call.node
        if recognised := self.recognise(source):
            installation = module.installation_of(call)
            self.add_call(self._model_of(call, installation), arguments, recognised, installation)
        elif is_local(source):
            if not self._is_wanted(module, source):
                return
            if isinstance(found := module.locate(call), Missing):
                # A folder that exists but cannot be read could declare anything.
                is_there = self._index.store.is_folder(module.folder_of(source))
                if is_there or may_declare_nodes(source, arguments, arguments.place.span.text):
                    self.pass_over(arguments)
                    self._inventory.unchecked.append(unread_folder(arguments.place, source, found))
            elif child := module.child(call):
                self.read_module(child)
        elif lookalikes.is_beside_the_nodes(source):
            return
        elif not isinstance(found := module.locate(call), Missing):
            if child := module.child(call):
                self.read_module(child)
        elif self._is_missed(module, source, call):
            self.pass_over(arguments)
            version = arguments.get("version").string().value or ""
            notice = unread_call(arguments.place, source, version, found, module.evaluation)
            # Report a repeated call once, as the remedy is the same.
            if (arguments.place.span, source) not in self._named:
                self._named.add((arguments.place.span, source))
                self._inventory.unchecked.append(notice)

    def pass_over(self, arguments: Cursor) -> None:
        """Record an unread call that may declare nodes, so that `diff` sees it edited."""
        self._inventory.resources.add(Unseen(arguments))
        self._inventory.has_unread_nodes = True

    def _is_missed(self, module: Module, source: str, call: Declared) -> bool:
        arguments = call.node
        if any(arguments.get(switch).boolean().value is False for switch in ("create", "enabled")):
            return False
        stale = module.installed(call.block.labels[0])
        had_nodes = (
            stale
            and stale.folder
            and any(map(self._index.declares_nodes, self._index.closure(stale.folder)))
        )
        if had_nodes or self._index.resolver.mapped(source):
            return True
        return may_declare_nodes(source, arguments, arguments.place.span.text)

    def add_call(
        self,
        model: CallModel | None,
        arguments: Cursor,
        source: release.ModuleSource,
        installation: InstalledCode,
        is_read_by_added_code: Callable[[str], bool] | None = None,
    ) -> None:
        if model is None:
            constraint = _constraint(arguments, source)
            self._inventory.unchecked.append(
                unknown_release(arguments, constraint, installation.version)
            )
            self.pass_over(arguments)
        elif not model.is_switched_off:
            readers = KeyReaders(self._graph.reads_key, is_read_by_added_code)
            model.add_to(self._inventory, readers)
            self._added.append((model, readers))


def _constraint(arguments: Cursor, source: release.ModuleSource) -> str:
    return source.pinned or arguments.get("version").string().value or ""


def model_of(
    arguments: Cursor, source: release.ModuleSource, scope: Scope, installation: InstalledCode
) -> CallModel | None:
    """Returns the model of a call, or None if the module's release cannot be determined."""
    constraint = _constraint(arguments, source)
    resolved = release.resolve(constraint, installation.version) or release.named_in_a_comment(
        arguments.get("source"), constraint
    )
    if resolved is None or (arguments.get("version").unknown and not source.pinned):
        return None
    if resolved.may_be_newer and isinstance(folder := installation.locate(), str):
        copy = Configuration(folder, scope.evaluation.files, scope.evaluation.trees)
        resolved = resolved._replace(installed_keys=declared_keys(copy, source.submodule))
    return CallModel(ModuleCall(arguments.name, arguments, resolved, source.submodule, scope))
