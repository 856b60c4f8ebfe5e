"""The charts and overlays of a tree as jobs, and their installations as environments."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from eksnglint.config.settings import Config, Environment
from eksnglint.workspace import markers, names
from eksnglint.workspace.files import Files
from eksnglint.workspace.job import Job
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.store import Store, is_within
from eksnglint.workspace.surroundings import Surroundings

if TYPE_CHECKING:
    from eksnglint.render.installation import Installation, Rendering
    from eksnglint.render.layout import Layout


def with_rendered(
    store: Store,
    config: Config,
    is_excluded: Callable[[str], bool],
    listing: Listing,
    blank: Job,
    jobs: list[Job],
) -> list[Job]:
    """Adds a job, copied from `blank`, for each chart and overlay that uses a listed file."""
    around = blank.surroundings
    if not around or not (whole := _whole_tree(store, is_excluded, listing, blank, jobs)):
        return jobs
    around.listing = whole
    if not (layout := layout_of(around, store)):
        return jobs
    values_files = {path for listed in config.environments for path in listed.values_files}
    by_folder = {
        job.folder: job._replace(
            rendered_files=frozenset(
                path for path in job.yaml_files if path in values_files or layout.renders(path)
            )
        )
        for job in jobs
    }
    for folder in layout.rendered:
        parts = layout.parts_of(folder).union(*(e.values_files for e in _listed(folder, config)))
        is_reached = any(is_within(part, listing.top) for part in parts)
        if is_reached or (folder in whole.charts and is_within(listing.top, folder)):
            job = by_folder.get(folder) or blank._replace(folder=folder)
            by_folder[folder] = job._replace(parts=frozenset(parts), holds=layout.kinds_in(folder))
    return [by_folder[folder] for folder in sorted(by_folder)]


def _whole_tree(
    store: Store, is_excluded: Callable[[str], bool], listing: Listing, blank: Job, jobs: list[Job]
) -> Listing | None:
    """Returns the listing to search for charts, overlays and installers, or None if none matter.

    They may be anywhere in the repository, so it may be wider than `listing`.
    """
    boundary = blank.boundary
    if listing.top != boundary and os.path.dirname(boundary) != boundary:
        # A folder that has no job of its own may hold values.
        has_objects = any(job.yaml_files for job in jobs) or not jobs
        if (has_objects and store.repository_of(boundary)) or _is_assembled(listing, store):
            listing = Listing(store, boundary, boundary, is_excluded, (listing.top,))
            return listing if _is_assembled(listing, store) else None
    has_objects = listing.top != boundary or any(job.yaml_files for job in jobs)
    return listing if has_objects and _is_assembled(listing, store) else None


def _is_assembled(listing: Listing, store: Store) -> bool:
    if listing.charts or listing.files(names.KUSTOMIZATIONS):
        return True
    texts = (store.peek(path) or "" for path in listing.files(names.YAML_SUFFIXES))
    return any(map(markers.names_an_installer, texts))


def layout_of(around: Surroundings | None, store: Store) -> Layout | None:
    """Returns the tree's layout, which is computed once for all its jobs."""
    if not around or not (listing := around.listing):
        return None
    from eksnglint.render.layout import Layout  # It needs the YAML reader; most runs do not.

    boundary = store.boundary_of(listing.top)
    return around.memo.once("layout", lambda: Layout(listing, Files(boundary, store)))


def _listed(folder: str, config: Config) -> list[Environment]:
    return [
        listed for listed in config.environments if listed.root == folder and listed.is_of_a_chart
    ]


class Installed:
    """The installations of one job's folder."""

    def __init__(self, job: Job, config: Config, layout: Layout, files: Files) -> None:
        from eksnglint.render.renderer import Installations

        self._job, self._files = job, files
        self._finder = Installations(layout, files)
        self._declared = [
            *self._finder.of(job.folder),
            *(
                self._finder.with_values(listed.name, job.folder, listed.values_files)
                for listed in _listed(job.folder, config)
            ),
        ]

    def __iter__(self) -> Iterator[Installation]:
        """Yields the installations. A chart or leaf overlay with no installer is rendered as is."""
        is_of_terraform = self._job.is_released or self._job.folder in self._files.charts
        if self._declared or is_of_terraform:
            yield from self._declared
        elif not self.search.unchecked:
            yield self._finder.by_itself(self._job.folder)

    def render(self, installation: Installation) -> Rendering:
        return self._finder.render(installation)

    @property
    def search(self) -> Rendering:
        """The result of searching for installers, with notices for those that cannot be read."""
        return self._finder.search


def is_called(environment: str, wanted: str) -> bool:
    """Whether `wanted` names the environment: `prod` matches `clusters/prod/nodes`."""
    return f"/{wanted}/" in f"/{environment}/"


def relisted(before: list[Job], after: list[Job]) -> list[str]:
    """Files with node objects that the kustomization beside them lists on only one side."""
    old = {job.folder: job for job in before}
    return sorted(
        path
        for job in after
        if (was := old.get(job.folder)) and (job.parts or was.parts)
        for path in job.rendered_files ^ was.rendered_files
        if path in job.yaml_files and path in was.yaml_files
    )
