"""Walks a root module and the modules that it calls, wherever their code lies."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from eksnglint.model.inventory import Inventory
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE
from eksnglint.sources.eks_module import call as module_call
from eksnglint.sources.eks_module import release
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.sources.eks_module.installed import declared_keys
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.sources.shared.mentions import MentionSearch
from eksnglint.sources.terraform.resources import read_resources
from eksnglint.sources.terraform.unread_calls import (
    may_declare_nodes,
    unknown_release,
    unread_call,
    unread_folder,
)
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.module import Module
from eksnglint.terraform.scope import Scope
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import lookalikes
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.index import Index
from eksnglint.workspace.resolver import Missing


class RootReader:
    def __init__(
        self, inventory: Inventory, index: Index, mentions: MentionSearch, manifests: list[Manifest]
    ) -> None:
        """Objects go into `manifests`, to be joined with those from YAML files."""
        self._inventory, self._index = inventory, index
        self._mentions, self._manifests = mentions, manifests
        self.modules: list[Module] = []  # Those that were read, the root first.
        self._named: set[tuple[Span, str]] = set()

    def recognise(self, source: str) -> release.ModuleSource | None:
        return release.recognise(source, self._index.resolver.settings.forks)

    def read_module(self, module: Module) -> None:
        module.trace_secrets()
        self.modules.append(module)
        self._inventory.declarations.append(module)
        for source, call in module.calls(
            partial(self._is_wanted, module), lookalikes.has_signs_of_nodes
        ):
            self._follow(module, source, call)
        read_resources(module, self._inventory, self._manifests)

    def _is_wanted(self, module: Module, source: str) -> bool:
        index = self._index
        if self.recognise(source):
            return True
        # Any module on the way to an installed one counts, as only its caller's text names it.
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
                    and any(index.folder(one).remote_sources for one in index.closure(folder))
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
        arguments = module.node(call)
        if recognised := self.recognise(source):
            installed = module.installed(call.block.labels[0])
            self.read_call(
                arguments,
                recognised,
                module.scope,
                partial(module.locate, call),
                terraform_refuses=True,
                installed=installed.version if installed else None,
            )
        elif is_local(source):
            if not self._is_wanted(module, source):
                return
            if isinstance(found := module.locate(call), Missing):
                # A folder that is there, but may not be read, could hold anything.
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
            # However often the call repeats, one remedy serves.
            if (arguments.place.span, source) not in self._named:
                self._named.add((arguments.place.span, source))
                self._inventory.unchecked.append(notice)

    def pass_over(self, arguments: Cursor) -> None:
        """Record an unread call that may declare nodes, so that `diff` sees it edited."""
        self._inventory.declarations.append(arguments)
        self._inventory.has_unread_nodes = True

    def _is_missed(self, module: Module, source: str, call: Declared) -> bool:
        arguments = module.node(call)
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

    def read_call(
        self,
        arguments: Cursor,
        source: release.ModuleSource,
        scope: Scope,
        locate: Callable[[], str | Missing],
        terraform_refuses: bool,
        installed: str | None = None,
        is_read_by_added_code: Callable[[str], bool] | None = None,
    ) -> None:
        address, version = arguments.name, arguments.get("version").string()
        constraint = source.pinned or version.value or ""
        resolved = release.resolve(constraint, installed) or release.named_in_a_comment(
            arguments.get("source"), constraint
        )
        if resolved is None or (version.unknown and not source.pinned):
            self._inventory.unchecked.append(unknown_release(arguments, constraint, installed))
            self.pass_over(arguments)
            return
        if resolved.may_be_newer and isinstance(folder := locate(), str):
            copy = Configuration(folder, scope.evaluation.files, scope.evaluation.trees)
            resolved = resolved._replace(installed_keys=declared_keys(copy, source.submodule))
        call = ModuleCall(address, arguments, resolved, source.submodule, scope)
        module_call.read(
            call,
            self._inventory,
            self._mentions.reads_key,
            terraform_refuses,
            is_read_by_added_code,
        )
