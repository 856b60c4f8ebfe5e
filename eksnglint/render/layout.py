"""Which folders of a repository include or install which. Nothing is rendered to find out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from eksnglint.render import inputs, kustomization
from eksnglint.render.chart import Chart
from eksnglint.render.installation import Installation
from eksnglint.render.installers import installations_of
from eksnglint.render.kustomization import Patch, get
from eksnglint.render.programs import Unrendered
from eksnglint.render.tree import Tree
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import markers, names
from eksnglint.workspace.files import Files
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.store import is_within

_NAMES_A_POOL = r"""kind["']? *: *["']?NodePool\b"""


class Layout:
    def __init__(self, listing: Listing, files: Files) -> None:
        """The listing is of the whole repository."""
        self._listing, self._files = listing, files
        self._read_for: dict[str, set[str]] = {}  # What each installer's file leads to reading.

    @cached_property
    def _kustomizations(self) -> dict[str, Cursor]:
        """By folder. One that cannot be read lists nothing, and is reported when it is built."""
        found = {}
        for folder, held in self._listing.names.items():
            for name in [name for name in names.KUSTOMIZATIONS if name in held][:1]:
                found[folder] = Cursor(None, "", None)
                with suppress(Unrendered):
                    found[folder] = kustomization.read(os.path.join(folder, name), self._files)
        return {
            k: v for k, v in found.items() if "fluxcd.io" not in inputs.word(v.get("apiVersion"))
        }

    @cached_property
    def _references(self) -> dict[str, list[kustomization.Reference]]:
        return {
            folder: list(kustomization.references(listing, folder, self._files))
            for folder, listing in self._kustomizations.items()
        }

    @cached_property
    def _listed_by(self) -> dict[str, set[str]]:
        """For each file or folder, the kustomizations that name it."""
        found: dict[str, set[str]] = {}
        for folder, references in self._references.items():
            for path in (ref.path for ref in references if ref.path and ref.role != "setting"):
                found.setdefault(path, set()).add(folder)
        return found

    @cached_property
    def patches(self) -> frozenset[str]:
        every = (reference for own in self._references.values() for reference in own)
        return frozenset(ref.path for ref in every if ref.path and ref.role in ("patch", "other"))

    @cached_property
    def _marked(self) -> dict[str, list[str]]:
        """The files that may declare nodes, install something, or name a repository."""
        found: dict[str, list[str]] = {"nodes": [], "installer": [], "repository": []}
        for path in self._listing.files((*names.YAML_SUFFIXES, *markers.TEMPLATE_SUFFIXES)):
            text = self._files.store.peek(path) or ""
            found["nodes"] += [path] if inputs.may_declare_nodes(text) else []
            if path.endswith(names.YAML_SUFFIXES) and not self._chart_of_template(path):
                found["installer"] += [path] if inputs.has_installer(text) else []
                found["repository"] += [path] if "source.toolkit.fluxcd.io/v" in text else []
        return found

    @cached_property
    def _node_files(self) -> frozenset[str]:
        return frozenset(self._marked["nodes"])

    def _chart_of_template(self, path: str) -> str | None:
        chart = self._listing.nearest(path, self._listing.charts)
        return chart if chart and is_within(path, os.path.join(chart, "templates")) else None

    @cached_property
    def _node_templates(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._marked["nodes"]:
            if chart := self._chart_of_template(path):
                found.setdefault(chart, []).append(path)
        return found

    @cached_property
    def _charts(self) -> dict[str, set[str]]:
        """Each that has node templates, with its folder and those of its subcharts."""
        own = set(self._node_templates)
        found = {folder: {folder} for folder in own}
        for folder in self._listing.charts if own else ():
            text = self._files.peek(os.path.join(folder, names.CHART))
            if "file://" in text or any(is_within(chart, folder) for chart in own - {folder}):
                with suppress(Unrendered):
                    family = {chart.folder for chart in Chart(folder, self._files).family()}
                    found |= {folder: family} if family & own else {}
        return found

    @cached_property
    def repositories(self) -> dict[str, str]:
        """The URL of each of Flux's sources, by name."""
        return {
            inputs.identity(document)[1]: Cursor(document, "", None).get("spec", "url").text().chars
            for path in self._marked["repository"]
            for document in inputs.objects_of_kinds(path, self._files, ("GitRepository",))
        }

    @cached_property
    def _installations(self) -> list[tuple[str, Installation]]:
        """Each as its file declares it, before any overlay has patched that."""
        found: list[tuple[str, Installation]] = []
        paths = [path for path in self._marked["installer"] if path not in self.patches]
        for path in paths if self._marked["nodes"] else ():
            files = Files(self._files.boundary, self._files.store, self._files.memo)
            tree = Tree(files, self.repositories, self._may_lead_to_nodes)
            own: list[Installation] = []
            for document in inputs.objects_of_kinds(path, files, inputs.INSTALLER_KINDS):
                with suppress(Unrendered):
                    own += installations_of([document], tree)
            found += [(path, installation) for installation in own]
            self._read_for[path] = {*files.contents, *self._further_parts(path, own)}
        return found

    def _further_parts(self, path: str, installations: list[Installation]) -> Iterator[str]:
        for installation in installations:
            overlay = Cursor(installation.overlay, "", None)
            references = kustomization.references(overlay, installation.folder, self._files)
            yield from filter(None, (reference.path for reference in references))
        if installations and "ConfigMap" in self._files.peek(path):
            yield os.path.dirname(path)

    def is_node_chart(self, folder: str) -> bool:
        return folder in self._charts

    def _may_lead_to_nodes(self, folder: str) -> bool:
        return folder in self._charts or folder not in self._listing.charts

    def _is_plain(self, installation: Installation) -> bool:
        """It applies the files of a folder just as they are written."""
        is_assembled = installation.folder in self._kustomizations or installation.release
        return not (is_assembled or installation.overlay or installation.variables)

    @cached_property
    def installers(self) -> dict[str, list[str]]:
        """For each folder that is rendered for an installer, the files of those installers."""
        found: dict[str, dict[str, None]] = {}
        for path, installation in self._installations:
            if not self._is_plain(installation):
                found.setdefault(installation.folder, {})[path] = None
        return {folder: list(paths) for folder, paths in found.items()}

    @cached_property
    def _listed_by_flux(self) -> dict[str, set[str]]:
        plain = self.installers.keys() - self._kustomizations.keys() - self._charts.keys()
        return {folder: set(kustomization.manifests_under(folder, self._files)) for folder in plain}

    @cached_property
    def _included_by(self) -> dict[str, set[str]]:
        found = {path: set(folders) for path, folders in self._listed_by.items()}
        for folder, paths in self._listed_by_flux.items():
            for path in paths:
                found.setdefault(path, set()).add(folder)
        for folder, family in self._charts.items():
            for subchart in family - {folder}:
                found.setdefault(subchart, set()).add(folder)
        return found

    @staticmethod
    def _above(paths: Iterable[str], parents: dict[str, set[str]]) -> set[str]:
        found, pending = set[str](), list(paths)
        while pending:
            new = parents.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found

    def _is_applied(self, folder: str) -> bool:
        """Whether it is applied by itself: it is installed, or nothing else builds on it."""
        listing = self._kustomizations.get(folder)
        if listing and inputs.word(listing.get("kind")) == "Component":
            return False
        above = self._above([folder], self._included_by)
        # Overlays that include one another have no leaf, so each is built, and reported.
        is_leaf = all(folder in self._above([other], self._included_by) for other in above)
        return folder in self.installers or is_leaf

    def is_overlay(self, folder: str) -> bool:
        """Whether it builds on anything outside its own folder."""
        paths = (reference.path for reference in self._references.get(folder, ()))
        return any(path and not is_within(path, folder) for path in paths)

    def holders(self, path: str) -> list[str]:
        """The folders through which a file or folder reaches a cluster."""
        return sorted(filter(self._is_applied, self._above([path], self._included_by)))

    @cached_property
    def rendered(self) -> list[str]:
        """The charts, overlays and folders that may give a cluster node objects."""
        listings = [
            path for path in self._marked["nodes"] if os.path.basename(path) in names.KUSTOMIZATIONS
        ]
        own = {*self._charts, *(self._kustomizations.keys() & map(os.path.dirname, listings))}
        own |= {folder for folder in self._kustomizations if self._patches_a_pool(folder)}
        above = self._above([*own, *self._marked["nodes"]], self._included_by)
        return sorted(filter(self._is_applied, own | above))

    def _patches_a_pool(self, folder: str) -> bool:
        listing = self._kustomizations[folder]
        return bool(
            listing.place.sites and re.search(_NAMES_A_POOL, listing.place.span.source.text)
        )

    def parts_of(self, folder: str) -> set[str]:
        """The files and folders that rendering it may read."""
        parts, pending = {folder}, [folder]
        while pending:
            part = pending.pop()
            new = {reference.path for reference in self._references.get(part, ()) if reference.path}
            new |= self._charts.get(part, set()) | self._listed_by_flux.get(part, set())
            for path in self.installers.get(part, ()):
                new |= {path, *self._read_for[path], *self.holders(path)}
            pending += new - parts
            parts |= new
        return parts

    def kinds_in(self, folder: str) -> frozenset[str]:
        """Which of class and pool a chart or overlay may give."""
        parts = self.parts_of(folder)
        paths = parts & self._node_files
        paths.update(path for part in parts for path in self._node_templates.get(part, ()))
        return frozenset().union(*(markers.node_kinds_in(self._files.peek(path)) for path in paths))

    def renders(self, path: str) -> bool:
        """Whether what the file says of nodes reaches a cluster only by way of a rendering."""
        is_template = path in self._node_files and self._chart_of_template(path)
        return bool(is_template) or path in self._values_files or self._is_in_an_overlay(path)

    def _is_in_an_overlay(self, path: str) -> bool:
        holders = self.holders(path) if path in self._node_files else []
        if not holders or any(is_within(path, folder) for folder in self._listed_by.get(path, ())):
            return bool(holders)
        # One that is listed from afar may also be applied from where it lies.
        plain = (each.folder for _, each in self._installations if self._is_plain(each))
        return not any(is_within(path, folder) for folder in plain)

    @cached_property
    def _values_files(self) -> set[str]:
        """Those of charts that are rendered."""
        own = {os.path.join(folder, "values.yaml") for folder in self._charts}
        return own.union(*(each.files for _, each in self._installations if each.release))

    def rendered_installers_in(self, path: str) -> list[int]:
        """An offset within each document of the file that installs a chart that is rendered."""
        return [
            each.where.start
            for file, each in self._installations
            if file == path and each.folder in self._charts
        ]

    def may_patch(self, path: str, kind: str) -> bool:
        """Whether a kustomization that includes the file may change an object of this kind."""
        above = self._above([path], self._listed_by)
        references = (reference for folder in above for reference in self._references[folder])
        above |= {ref.path for ref in references if ref.role == "component" and ref.path}
        return any(self._changes(folder, kind) for folder in above & self._references.keys())

    def _changes(self, folder: str, kind: str) -> bool:
        is_counted = kind.endswith(("Deployment", "StatefulSet", "ReplicaSet"))
        if is_counted and not get(self._kustomizations[folder], "replicas").unset:
            return True
        for role, entry, path in self._references[folder]:
            try:
                bodies = kustomization.body_of(entry, path, self._files) if role == "patch" else []
            except Unrendered:
                return True
            if role == "other" or any(Patch(body, entry).kind in ("", kind) for body in bodies):
                return True
        return False
