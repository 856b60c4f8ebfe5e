"""Decides from text alone which folders may lead to nodes. In doubt, a folder is included."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from eksnglint.workspace import addresses, lookalikes, markers, scaling_groups
from eksnglint.workspace.files import Files
from eksnglint.workspace.folder import Folder
from eksnglint.workspace.resolver import ModuleSettings, Resolver
from eksnglint.workspace.store import Store


class Index:
    def __init__(
        self, files: Files, modules: ModuleSettings, root: str, given: Callable[[], str] = str
    ) -> None:
        """`given` reads the text of the values that reach roots from outside their own files."""
        self._given = given
        self.files, self.boundary = files, files.boundary
        self.resolver = Resolver(files, modules, root)
        self._folders: dict[str, Folder] = {}
        self._relevant: dict[str, bool] = {}
        self._forks = {addresses.parse(source).identity for source in modules.forks}

    @property
    def store(self) -> Store:
        return self.files.store

    def folder(self, path: str) -> Folder:
        if path not in self._folders:
            self._folders[path] = Folder(self.store, path)
        return self._folders[path]

    def declares_nodes(self, path: str) -> bool:
        folder = self.folder(path)
        return any(word in folder.text for word in markers.DECLARES_NODES) or self._calls_a_fork(
            folder
        )

    def _calls_a_fork(self, folder: Folder) -> bool:
        sources = folder.remote_sources if self._forks else ()
        return any(addresses.parse(source).identity in self._forks for source in sources)

    def is_relevant_text(self, text: str) -> bool:
        return (
            markers.terraform_is_relevant(text)
            or lookalikes.takes_node_arguments(text)
            or any(fork in text for fork in self.resolver.settings.forks)
        )

    def _is_relevant(self, path: str) -> bool:
        if path not in self._relevant:
            folder = self.folder(path)
            self._relevant[path] = (
                self.is_relevant_text(folder.text)
                or self._calls_a_fork(folder)
                or any(
                    lookalikes.may_declare_nodes(remote_source, folder.text)
                    for remote_source in folder.remote_sources
                )
                # What cannot be read or followed must be reported.
                or folder.is_unreadable
                or folder.computes_a_source
                or any(map(self._is_out_of_reach, folder.calls))
            )
        return self._relevant[path]

    def _is_out_of_reach(self, call: str) -> bool:
        if not self.files.may_read(call):
            return True
        return not self.store.is_folder(call) and lookalikes.is_named_for_nodes(call)

    def _own_calls(self, path: str) -> Iterator[str]:
        """The local modules that it may call, and the folders that remote ones are mapped to."""
        folder = self.folder(path)
        yield from sorted(folder.calls)
        if self.resolver.settings.paths:
            yield from filter(None, map(self.resolver.mapped, folder.remote_sources))

    def _all_calls(self, path: str) -> Iterator[str]:
        yield from self._own_calls(path)
        for source in self.folder(path).remote_sources:
            if not lookalikes.is_beside_the_nodes(source) and isinstance(
                found := self.resolver.find(source), str
            ):
                yield found
        yield from self.installed_under([path])

    def installed_under(self, working_folders: list[str]) -> Iterator[str]:
        for installed in self.resolver.installed(working_folders).values():
            if installed.folder and not lookalikes.is_beside_the_nodes(installed.source):
                yield installed.folder

    def _reached(self, root: str, calls: Callable[[str], Iterable[str]]) -> Iterator[str]:
        found = [root]
        for folder in found:
            yield folder
            found += [
                c for c in dict.fromkeys(calls(folder)) if c not in found and self.files.may_read(c)
            ]

    def closure(self, root: str) -> list[str]:
        """A folder and every module in the tree that it may reach."""
        return list(self._reached(root, self._own_calls))

    def reachable(self, root: str) -> list[str]:
        """Returns `closure`, plus the remote modules whose code is available."""
        return list(self._reached(root, self._all_calls))

    def reaches_relevant(self, root: str) -> bool:
        if not self.files.may_read(root) or not self.store.is_folder(root):
            return True  # So that the call is followed far enough to be reported.
        return any(
            # What shows that a group joins EKS may come from any caller.
            self._is_relevant(folder) or markers.has_scaling_group(self.folder(folder).text)
            for folder in self._reached(root, self._all_calls)
        )

    def is_worth_reading(self, root: str, variable_files: Callable[[], Iterable[str]]) -> bool:
        """Like `reaches_relevant`, but stricter, since no caller can pass values to a root."""
        if not self.reaches_relevant(root):
            return False
        reached = self.reachable(root)
        if any(map(self._is_relevant, reached)) or self._given_speaks_of_joining:
            return True
        texts = {folder: self.folder(folder).text for folder in reached}
        return scaling_groups.may_join_eks(root, texts, variable_files(), self.files)

    @cached_property
    def _given_speaks_of_joining(self) -> bool:
        return markers.speaks_of_joining(self._given())
