"""Splits the given paths into jobs."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from eksnglint.model.span import STDIN, Notice, display_path
from eksnglint.workspace import clusters, markers, names, plan_files, unread_formats
from eksnglint.workspace.files import Files
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.readers import Readers
from eksnglint.workspace.resolver import ModuleSettings
from eksnglint.workspace.roots import Roots
from eksnglint.workspace.store import Store
from eksnglint.workspace.surroundings import Surroundings

_VARIABLE_FOLDERS = ("env", "envs", "environments", "vars", "tfvars", "variables", "config")


# Adds a job for each chart and overlay to a listing's jobs, copying the blank job.
AddRendered = Callable[[Listing, Job, list[Job]], list[Job]]


class Discovery(NamedTuple):
    """What job discovery finds besides the jobs."""

    unreadable: list[Notice]
    unread: list[Notice]
    searched: Counter[str]  # Files, by language.
    # For each job included only because it may read a named file, the test that can rule it out.
    readers: dict[Job, Readers]


def find_jobs(
    store: Store,
    paths: Sequence[str],
    is_excluded: Callable[[str], bool],
    modules: ModuleSettings,
    given_values: Callable[[], str],
    found: Discovery,
    add_rendered: AddRendered,
    are_files: bool = False,
) -> list[Job]:
    """Returns the jobs within each folder, and for each file all the jobs of its repository.

    With `are_files`, a link to a folder and a submodule count as files, as they do for git.
    """
    here = os.getcwd()
    jobs = []
    if "-" in paths:
        is_plan = plan_files.is_plan(store, STDIN)
        jobs.append(plan_job(store, "-") if is_plan else Job(here, here, yaml_files=(STDIN,)))
    folders: dict[str, str] = {}
    files: dict[str, list[str]] = {}  # By boundary: a file may be used from anywhere within it.
    for given in (path for path in paths if path != "-"):
        if store.is_folder(given) and not are_files:
            folder = store.real_path(given)
            folders[folder] = store.boundary_of(folder)
            continue
        folder = store.real_path(os.path.dirname(given))
        file = os.path.join(folder, os.path.basename(given))
        if not are_files and plan_files.is_plan(store, file):
            jobs += [] if is_excluded(file) else [plan_job(store, file)]
        else:
            files.setdefault(store.boundary_of(folder), []).append(file)
    for folder, boundary in folders.items():
        listing = Listing(store, folder, boundary, is_excluded, ())
        index = Index(Files(boundary, store), modules, folder, given_values)
        found.unreadable.extend(listing.unreadable)
        found.unread.extend(unread_formats.notices(listing, index))
        found.searched["Terraform"] += len(
            listing.files((*names.CONFIGURATION_SUFFIXES, names.TERRAGRUNT))
        )
        found.searched["YAML"] += len(listing.files(names.YAML_SUFFIXES))
        jobs += _with_variable_files_beside(
            _jobs(listing, index, Roots(listing, index), add_rendered), listing, index, is_excluded
        )
    for boundary, named in files.items():
        listing = Listing(store, boundary, boundary, is_excluded, named)
        index = Index(Files(boundary, store), modules, boundary, given_values)
        if any(map(unread_formats.is_unread_format, named)):
            paths_named = set(map(display_path, named))
            unread = unread_formats.notices(listing, index)
            found.unread.extend(notice for notice in unread if notice.path in paths_named)
        # A file that the user names may hold objects whatever its suffix.
        unsearched = [
            file
            for file in named
            if not (is_excluded(file) or file.endswith(markers.SEARCHED_SUFFIXES))
            and (file.endswith(".json") or not are_files)
        ]
        readers = Readers(listing, index, named)
        known = {job.folder for job in jobs if not job.plan and job.yaml_files != (STDIN,)}
        for job in _jobs(listing, index, Roots(listing, index), add_rendered, sorted(unsearched)):
            if job.folder not in known or not set(unsearched).isdisjoint(job.yaml_files):
                jobs.append(job)
                found.readers[job] = readers
    return list({(job.folder, job.plan, job.yaml_files == (STDIN,)): job for job in jobs}.values())


def plan_job(store: Store, path: str) -> Job:
    folder = store.real_path(os.path.dirname(path))
    file = STDIN if path == "-" else os.path.join(folder, os.path.basename(path))
    return Job(folder, store.boundary_of(folder), plan=file)


def _with_variable_files_beside(
    jobs: Iterable[Job], listing: Listing, index: Index, is_excluded: Callable[[str], bool]
) -> Iterator[Job]:
    """Gives a root that was named directly the variable files in folders such as `../envs`."""
    store, parent = index.store, os.path.dirname(listing.top)
    for job in jobs:
        is_named = job.is_root and job.folder == listing.top != index.boundary
        if is_named and any(
            entry.name in _VARIABLE_FOLDERS for entry in store.readable_entries(parent)
        ):
            wider = Roots(Listing(store, parent, index.boundary, is_excluded, (job.folder,)), index)
            job = job._replace(variable_files=tuple(wider.variable_files.get(job.folder, ())))
        yield job


def _jobs(
    listing: Listing,
    index: Index,
    roots: Roots,
    add_rendered: AddRendered,
    unsearched: Sequence[str] = (),
) -> list[Job]:
    add_ons = {
        name: file
        for folder in map(index.folder, sorted(roots.modules))
        for file in (sorted(folder.files) if markers.add_ons_in(folder.text) else ())
        for name in markers.add_ons_in(index.store.peek(file) or "")
    }
    roles = {}
    for path in (*listing.files(markers.SEARCHED_SUFFIXES), *unsearched):
        text = index.store.peek(path) or ""
        if (found := markers.roles_of(path, text)) or path.endswith(names.YAML_SUFFIXES):
            roles[path] = found
            add_ons |= dict.fromkeys(markers.add_ons_in(text), path)
    anchors = roots.terraform | clusters.anchors(roles, listing.top)
    owned = clusters.by_owner(roles, anchors, listing)
    unanchored = [path for folder in sorted(owned.keys() - anchors) for path in owned[folder]]
    surroundings = Surroundings([path for path in unanchored if "policy" in roles[path]], roots)
    declares_nodes = any(map(index.declares_nodes, roots.modules))
    declares_nodes |= any(
        role & {"class", "pool", "cluster", "autoscaler"} for role in roles.values()
    )
    evaluated = roots.terraform | roots.terragrunt
    blank = Job(
        listing.top,
        index.boundary,
        may_be_used=bool(evaluated),
        surroundings=surroundings,
        tree_declares_nodes=declares_nodes,
        tree_add_ons=tuple(sorted(add_ons.items())),
        ignored=listing.ignored,
    )
    jobs = [
        blank._replace(
            folder=folder,
            is_root=folder in roots.terraform,
            is_terragrunt=folder in roots.terragrunt,
            may_be_used=folder in roots.perhaps_called
            or (bool(evaluated) and folder not in evaluated),
            variable_files=tuple(roots.variable_files.get(folder, ())),
            yaml_files=ours,
            pool_files=tuple(path for path in ours if roles[path] == {"pool"}),
            other_yaml=tuple(path for path in owned.get(folder, []) if not roles[path]),
        )
        for folder in sorted(evaluated | owned.keys())
        for ours in [tuple(path for path in owned.get(folder, []) if roles[path])]
        if ours or folder in evaluated
    ]
    jobs = add_rendered(listing, blank, jobs)
    jobs = [job._replace(holds=job.holds | clusters.held_by(job, roles, index)) for job in jobs]
    surroundings.jobs = jobs if listing.top == index.boundary else None
    kinds = {job.holds: job for job in jobs}.values()
    surroundings.has_classes_apart = any(job.may_join(other) for job in kinds for other in kinds)
    return jobs
