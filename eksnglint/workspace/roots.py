"""Which folders of a tree are Terraform roots or Terragrunt units worth reading."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from eksnglint.workspace import lookalikes, names
from eksnglint.workspace.index import Index
from eksnglint.workspace.listing import Listing

# A source, or a local that looks like one.
_TERRAGRUNT_SOURCE = (
    r'(?:source\s*=\s*"|=\s*"(?=[^"\n]*(?://|modules/)))(?:\$\{[^}]*\}/*)?([^"$?]*)"'
)
_QUOTED_PATH = r'[}"]([^"{}\s]*/[^"$\s]*)'
_FINDS_A_PARENT = r'path\s*=[^\n]*find_in_parent_folders\(\s*(?:"terragrunt\.hcl"\s*)?\)'
_INCLUDED_PATH = r'(?<!\w)path\s*=\s*"([^"\n]*/terragrunt\.hcl)"'
_ASSIGNED = r"(?m)^\ufeff?([ \t]*+)([\w-]+)[ \t]*="
_JSON_KEY = r'(?m)(?:\A\ufeff?\{|^(?: {2}|\t))"([\w-]+)"\s*:'


def _outermost(variable_file: str) -> set[str]:
    """Returns a variable file's top-level names: those indented no more than the first."""
    found = re.findall(_ASSIGNED, variable_file)
    return {name for margin, name in found if len(margin) <= len(found[0][0])}


class Roots:
    def __init__(self, listing: Listing, index: Index) -> None:
        self._listing, self._index = listing, index
        folders = listing.names.items()
        self.modules = {
            folder for folder, held in folders if any(map(names.is_configuration, held))
        }
        self._configured = {folder for folder, held in folders if names.TERRAGRUNT in held}

    @cached_property
    def _callers(self) -> dict[str, list[str]]:
        callers: dict[str, list[str]] = {}
        for folder in self.modules:
            for called in self._index.folder(folder).calls:
                callers.setdefault(called, []).append(folder)
        return callers

    def _is_planned_here(self, folder: str) -> bool:
        has_values = any(map(names.is_auto_loaded, self._listing.names[folder]))
        return has_values or self._index.folder(folder).has_backend

    def is_root(self, folder: str) -> bool:
        index = self._index
        if folder in self._configured or index.files.is_fetched(folder):
            return False
        # Modules that only call each other would otherwise never be looked at.
        is_called = any(
            caller not in index.closure(folder) and index.folder(caller).surely_calls(folder)
            for caller in self._callers.get(folder, [])
        )
        return not is_called or self._is_planned_here(folder)

    @cached_property
    def terraform(self) -> set[str]:
        return {
            module
            for module in self.modules
            if self._is_worth_reading(module) and self.is_root(module)
        }

    def with_output(self, name: str) -> Iterator[tuple[str, list[str]]]:
        """Yields each root that may have this output (any, if empty), with its variable files."""
        for folder in sorted(self.modules):
            text = self._index.folder(folder).text
            if "output" in text and name in text and self.is_root(folder):
                yield folder, self.variable_files.get(folder, [])

    def may_read_remote_state(self, root: str) -> bool:
        folders = map(self._index.folder, self._index.closure(root))
        return any("terraform_remote_state" in folder.text for folder in folders)

    def _is_worth_reading(self, root: str) -> bool:
        return self._index.is_worth_reading(root, lambda: self.variable_files.get(root, ()))

    @cached_property
    def perhaps_called(self) -> set[str]:
        """Roots that may turn out to be the module of a unit, or of a computed source."""
        index = self._index
        computing = {
            root
            for root in self.terraform
            if any(index.folder(folder).computes_a_source for folder in index.closure(root))
        }
        others = self.terraform - computing if computing or self.terragrunt else set()
        unplanned = {other for other in others if not self._is_planned_here(other)}
        return unplanned | (self.terraform & self._terragrunt_modules)

    @cached_property
    def terragrunt(self) -> set[str]:
        """The units to evaluate. Any included file may set a source, so few are ruled out."""
        index, listing = self._index, self._listing
        is_anywhere = self._configured and (
            listing.top != index.boundary  # The files that decide it may lie above the listing.
            or index.resolver.settings.paths
            or any(map(lookalikes.is_a_name_for_nodes, map(os.path.basename, self._configured)))
            or any(map(self._may_lead_to_nodes, self._terragrunt_texts.values()))
            or any(map(index.reaches_relevant, self.modules))
        )
        return {
            unit
            for unit in self._configured - self._included_parents
            if not index.files.is_fetched(unit)
            and (is_anywhere or index.resolver.terragrunt_copies(unit))
        }

    def _may_lead_to_nodes(self, text: str) -> bool:
        sources = re.findall(_QUOTED_PATH, text)
        return self._index.is_relevant_text(text) or any(
            map(lookalikes.is_named_for_nodes, sources)
        )

    @cached_property
    def _included_parents(self) -> set[str]:
        """Configurations that are only there for the units below them to include."""
        parents = set()
        for unit in self._configured:
            text = self._terragrunt_texts[os.path.join(unit, names.TERRAGRUNT)]
            above = [
                ancestor
                for ancestor in self._listing.ancestors(unit)[1:]
                if ancestor in self._configured
            ]
            if above and re.search(_FINDS_A_PARENT, text):
                parents.add(above[0])
            for written in re.findall(_INCLUDED_PATH, text) if above else ():
                path = os.path.normpath(os.path.join(unit, written))
                parents.update(
                    parent for parent in above if parent == os.path.dirname(path) or "$" in written
                )
        return parents - self.modules

    @cached_property
    def variable_files(self) -> dict[str, list[str]]:
        """The variable files that Terraform does not load automatically, by root."""
        found: dict[str, list[str]] = {}
        for path in self._listing.files(names.VARIABLE_SUFFIXES):
            folder, name = os.path.split(path)
            if folder in self.modules and names.is_auto_loaded(name):
                continue
            for owner in self._owners(path):
                found.setdefault(owner, []).append(path)
        return found

    @cached_property
    def _linked(self) -> set[str]:
        return set(map(self._index.store.real_path, self._listing.links))

    def variables_open_to(self, variable_file: str) -> set[str]:
        """Returns the variables of all roots with nodes, if no module or unit owns the file."""
        folder = os.path.dirname(variable_file)
        is_claimed = variable_file in self._linked or self._listing.nearest(
            folder, self._configured
        )
        if is_claimed or self._owners(variable_file):
            return set()
        return {name for root in self.terraform for name in self._index.folder(root).variables}

    def _owners(self, path: str) -> list[str]:
        """The module that holds the file, or else the nearest roots that declare what it sets."""
        text = self._index.store.peek(path) or ""
        assigned = set(re.findall(_JSON_KEY, text)) if path.endswith(".json") else _outermost(text)
        holder = self._listing.nearest(os.path.dirname(path), self.modules)
        if holder and (
            self._index.reaches_relevant(holder)
            or not assigned
            or assigned <= self._index.folder(holder).variables
        ):
            return [holder]
        if path in self._linked:  # The roots that link to it read it under that name.
            return []
        for folder in self._listing.ancestors(os.path.dirname(path)):
            if folder in self._configured or not assigned:
                break
            nearby = self._modules_under.get(folder, ())
            declaring = {root: assigned & self._index.folder(root).variables for root in nearby}
            roots = [root for root, shared in declaring.items() if shared and self.is_root(root)]
            whole = [root for root in roots if declaring[root] == assigned]
            most = [root for root in roots if 2 * len(declaring[root]) >= len(assigned)]
            if owners := whole or most:
                # If several roots match, prefer one that the path names, as in
                # envs/prod/cluster.tfvars.
                words = re.split(r"[/\\.]", os.path.relpath(path, folder))
                return [root for root in owners if os.path.basename(root) in words] or owners
        return [holder] if holder else []

    @cached_property
    def _modules_under(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for module in sorted(self.modules):
            for folder in self._listing.ancestors(module):
                found.setdefault(folder, []).append(module)
        return found

    @cached_property
    def _terragrunt_texts(self) -> dict[str, str]:
        paths = self._listing.files((".hcl",)) if self._configured else []
        return {path: self._index.store.peek(path) or "" for path in paths}

    @cached_property
    def _terragrunt_modules(self) -> set[str]:
        """The local modules that a unit may use, whichever function starts the source's path."""
        exact, tails = set(), set()
        for path, text in self._terragrunt_texts.items():
            for written in re.findall(_TERRAGRUNT_SOURCE, text):
                exact.add(os.path.normpath(os.path.join(os.path.dirname(path), written)))
                tails.add("/" + re.sub(r"^(\.\.?/+)+", "", os.path.normpath(written)))
        endings = tuple(tails)
        return {module for module in self.modules if module in exact or module.endswith(endings)}
