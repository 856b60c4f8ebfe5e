"""Surveys one tree for its roots, units and YAML, and groups them by cluster."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from eksnglint.model.span import Notice
from eksnglint.workspace import markers, names, tree
from eksnglint.workspace.files import is_within
from eksnglint.workspace.index import Index, peek, terragrunt_targets


class Job(NamedTuple):
    """The files that describe one cluster."""

    folder: str
    boundary: str  # Nothing outside it is followed or changed.
    is_root: bool = False
    is_terragrunt: bool = False
    variable_files: tuple[str, ...] = ()  # Those that Terraform does not load by itself.
    yaml_files: tuple[str, ...] = ()
    other_yaml: tuple[str, ...] = ()  # Only searched for signs.
    nearby_yaml: tuple[str, ...] = ()  # Budgets and HPAs that no cluster's folder holds.
    tree_declares_nodes: bool = False


def _ancestors(folder: str, top: str) -> list[str]:
    found = [folder]
    while found[-1] != top and found[-1] != os.path.dirname(found[-1]):
        found.append(os.path.dirname(found[-1]))
    return found


class Survey:
    def __init__(
        self,
        top: str,
        index: Index,
        is_excluded: Callable[[str], bool],
        named: list[str],
        problems: list[Notice],
    ) -> None:
        self._top, self._index = top, index
        in_git = os.path.lexists(os.path.join(index.boundary, ".git"))
        # What is named outright is checked even if git ignores it.
        asked = {step for file in named if file for step in _ancestors(file, top)}
        ignored = (tree.ignored_by_git(index.boundary) if in_git else frozenset()) - asked
        self._listing = tree.walk(
            top, lambda p: p in ignored or is_excluded(p), problems if "" in named else []
        )
        self._modules = [
            f for f, found in self._listing.items() if any(map(names.is_configuration, found))
        ]
        self._units = [f for f, found in self._listing.items() if names.TERRAGRUNT in found]

    def _files(self, suffixes: tuple[str, ...]) -> list[str]:
        return [
            os.path.join(f, n)
            for f, found in self._listing.items()
            for n in found
            if n.endswith(suffixes)
        ]

    @cached_property
    def _terragrunt_texts(self) -> dict[str, str]:
        return {path: peek(path) or "" for path in self._files((".hcl",))} if self._units else {}

    @cached_property
    def _terragrunt_modules(self) -> set[str]:
        texts = self._terragrunt_texts.items()
        return {
            m
            for path, text in texts
            for m in terragrunt_targets(text, os.path.dirname(path), self._modules)
        }

    @cached_property
    def _relevant_units(self) -> list[str]:
        """A unit's source may come from any file that it includes, so only evaluation can tell."""
        texts = self._terragrunt_texts
        is_anywhere = any(self._index.is_relevant_text(text) for text in texts.values())
        is_anywhere = is_anywhere or any(
            map(self._index.reaches_relevant, self._terragrunt_modules)
        )
        # In part of a repository, the files that decide it may lie outside what was listed.
        is_anywhere = is_anywhere or self._top != self._index.boundary
        # One with others below it is their shared parent, not a unit of its own.
        parents = {step for unit in self._units for step in _ancestors(unit, self._top)[1:]}
        units = [unit for unit in self._units if unit not in parents]
        return [unit for unit in units if is_anywhere or self._index.reaches_relevant(unit)]

    @cached_property
    def _roots(self) -> list[str]:
        index = self._index
        callers: dict[str, list[str]] = {}
        for folder in self._modules:
            for call in index.folder(folder).calls:
                callers.setdefault(call, []).append(folder)

        def is_root(folder: str) -> bool:
            if folder in self._units or folder in self._terragrunt_modules:
                return False
            runs_alone = index.folder(folder).has_backend or any(
                map(names.is_auto_loaded, self._listing[folder])
            )
            # Modules that only call each other would otherwise never be looked at.
            return runs_alone or all(c in index.closure(folder) for c in callers.get(folder, []))

        return [
            folder for folder in self._modules if is_root(folder) and index.reaches_relevant(folder)
        ]

    @cached_property
    def _variable_files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        modules = set(self._modules)
        for path in self._files(names.VARIABLE_SUFFIXES):
            folder, name = os.path.split(path)
            owner = next((f for f in _ancestors(folder, self._top) if f in modules), None)
            if owner and not (owner == folder and names.is_auto_loaded(name)):
                found.setdefault(owner, []).append(path)
        return found

    @cached_property
    def _yaml_roles(self) -> dict[str, frozenset[str]]:
        return {
            path: markers.yaml_roles(peek(path) or "") for path in self._files(names.YAML_SUFFIXES)
        }

    def _yaml_anchors(self) -> set[str]:
        """Folders that say which cluster they are for. YAML below one belongs to it."""
        by_folder: dict[str, set[str]] = {}
        for path, roles in self._yaml_roles.items():
            by_folder.setdefault(os.path.dirname(path), set()).update(roles)
        anchors = {
            f
            for f, roles in by_folder.items()
            if roles & {"cluster", "autoscaler"} or roles >= {"class", "pool"}
        }
        lone = {
            role: {f for f, roles in by_folder.items() if role in roles} - anchors
            for role in ("class", "pool")
        }
        # Classes and pools kept in neighbouring folders belong together.
        shared = {os.path.dirname(f) for f in lone["class"]} | lone["class"]
        shared &= {os.path.dirname(f) for f in lone["pool"]} | lone["pool"]
        return anchors | {folder for folder in shared if is_within(folder, self._top)}

    def jobs(self) -> list[Job]:
        roots, units = set(self._roots), set(self._relevant_units)
        anchors = roots | self._yaml_anchors()
        owned: dict[str, list[str]] = {}
        for path in self._yaml_roles:
            folder = os.path.dirname(path)
            owned.setdefault(
                next((f for f in _ancestors(folder, self._top) if f in anchors), folder), []
            ).append(path)
        roles = self._yaml_roles
        loose = [
            p
            for f, paths in owned.items()
            if f not in anchors
            for p in paths
            if "policy" in roles[p]
        ]
        declares = any(self._index.folder(f).declares_nodes for f in self._modules) or any(
            found - {"workload", "policy"} for found in roles.values()
        )
        jobs = []
        for folder in sorted(roots | units | owned.keys()):
            ours = tuple(path for path in owned.get(folder, []) if roles[path])
            if ours or folder in roots or folder in units:
                jobs.append(
                    Job(
                        folder,
                        self._index.boundary,
                        is_root=folder in roots,
                        is_terragrunt=folder in units,
                        variable_files=tuple(self._variable_files.get(folder, ())),
                        yaml_files=ours,
                        other_yaml=tuple(path for path in owned.get(folder, []) if not roles[path]),
                        nearby_yaml=tuple(path for path in loose if path not in ours)
                        if ours
                        else (),
                        tree_declares_nodes=declares,
                    )
                )
        return jobs

    def jobs_touching(self, files: list[str]) -> list[Job]:
        """A file stands for its own folder's root, and for each root that calls or names it."""
        modules = set(self._modules)
        folders, units, objects = set(), set(), set()
        for file in files:
            folder, name = os.path.split(file)
            real = os.path.realpath(file)
            is_yaml = name.endswith(names.YAML_SUFFIXES)
            if is_yaml and markers.yaml_roles(peek(file) or ""):
                objects.add(file)
            folders |= {f for f in self._modules if real in self._index.folder(f).files}
            if names.is_configuration(name):
                continue
            # Its name may be computed, so the nearest module is taken to use it.
            folders |= set([f for f in _ancestors(folder, self._top) if f in modules][:1])
            folders |= {f for f in self._modules if name in self._index.folder(f).text}
            is_named = any(name in text for text in self._terragrunt_texts.values())
            is_shared = name != names.TERRAGRUNT and (name.endswith(".hcl") or is_named)
            units |= {
                unit
                for unit in self._units
                if is_shared or (name == names.TERRAGRUNT and is_within(unit, folder))
            }
        touched = {
            root for root in self._roots if not folders.isdisjoint(self._index.closure(root))
        }
        for module in (*self._terragrunt_modules, *self._units):
            if not folders.isdisjoint(self._index.closure(module)) and self._index.reaches_relevant(
                module
            ):
                units |= {module} if module in self._units else set(self._units)
        touched |= units.intersection(self._relevant_units) if units else set()
        if not touched and not objects:
            return []
        return [
            job
            for job in self.jobs()
            if job.folder in touched or objects.intersection(job.yaml_files)
        ]
