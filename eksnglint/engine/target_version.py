"""`--kubernetes`: reads a job as if each of its control planes were at another version."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from eksnglint.cluster.versions import control_planes
from eksnglint.config.settings import Config, Options
from eksnglint.engine.job_reader import JobReader
from eksnglint.model.group import NodeGroup
from eksnglint.model.quantity import Minor, dotted, parse_minor_version
from eksnglint.model.setting import unresolved
from eksnglint.model.span import Notice, Source, Span
from eksnglint.model.versions import ControlPlane
from eksnglint.resources.inventory import Inventory
from eksnglint.workspace.job import Job
from eksnglint.workspace.store import Overlay


class VersionMove(NamedTuple):
    """One cluster in one environment, as it is written and as it is judged."""

    environment: str
    today: ControlPlane
    judged: ControlPlane
    has_unchecked: bool


def version_today(plane: ControlPlane) -> Minor | None:
    """Returns the current version, from the newest nodes if the control plane is elsewhere."""
    versions = filter(None, (group.kubernetes_version for group in plane.groups))
    return plane.version if plane.address else max(versions, default=None)


class TargetReader(JobReader):
    """Edits the version in memory where it is written, so that derived values change too.

    If it is not written anywhere, only the versions of the cluster and its groups are changed.
    """

    def __init__(self, job: Job, config: Config, options: Options, tries_other_files: bool) -> None:
        self._wanted = options.kubernetes
        inventories = JobReader(job, config, options).inventories(tries_other_files)
        self._today = {name: control_planes(inventory) for name, inventory in inventories}
        edits = {
            plane.typed_at: dotted(target)
            for planes in self._today.values()
            for plane in planes
            if plane.typed_at and (target := self._target(plane))
        }
        super().__init__(job, config, _with_edits(options, edits))
        self.moves: list[VersionMove] = []

    def _target(self, plane: ControlPlane) -> Minor | None:
        if self._wanted != "next":
            return parse_minor_version(self._wanted)
        today = version_today(plane)
        return today and (today[0], today[1] + 1)

    def inventories(self, tries_other_files: bool) -> Iterator[tuple[str, Inventory]]:
        for environment, inventory in super().inventories(tries_other_files):
            earlier = list(self._today.get(environment, ()))
            judged, has_unchecked = [], bool(inventory.unchecked)
            for plane in control_planes(inventory):
                today = next((old for old in earlier if old.address == plane.address), plane)
                earlier = [old for old in earlier if old is not today]
                judged.append(_moved(plane, self._target(today), inventory))
                self.moves.append(VersionMove(environment, today, judged[-1], has_unchecked))
            inventory.assumed_planes = judged
            yield environment, inventory


def _with_edits(options: Options, edits: Mapping[Span, str]) -> Options:
    texts: dict[Source, str] = {}
    given: dict[str, str] = {}  # New values for those of `--var` and `TF_VAR_`.
    for span in sorted(edits, key=lambda span: -span.start):
        if not os.path.isabs(span.source.path):
            given[span.text] = edits[span]
            continue
        text = texts.get(span.source, span.source.text)
        # As a bare number, 1.30 would be read as 1.3.
        is_bare = text[span.start - 1 : span.start] in " \t=:"
        version = f'"{edits[span]}"' if is_bare else edits[span]
        texts[span.source] = text[: span.start] + version + text[span.end :]
    return options._replace(
        store=Overlay(
            options.store, {source.path: text.encode() for source, text in texts.items()}
        ),
        variables=tuple(
            entry if isinstance(entry, str) else (entry[0], given.get(entry[1], entry[1]))
            for entry in options.variables
        ),
        tf_vars={name: given.get(value, value) for name, value in options.tf_vars.items()},
    )


def _moved(plane: ControlPlane, target: Minor | None, inventory: Inventory) -> ControlPlane:
    """Sets a cluster to the target version, except for groups pinned to a different version."""
    if target is None:
        message = (
            f"{plane.address or 'the cluster of these nodes'} has no known Kubernetes version, so "
            "`next` cannot be resolved; pass a version number to --kubernetes"
        )
        inventory.unchecked.append(Notice.at(plane.place.in_own_code().span, message))
        return plane
    following = (None, version_today(plane))
    moved = {
        group: _moved_group(group, target)
        for group in plane.groups
        if group.kubernetes_version in following
    }

    def with_moved(groups: tuple[NodeGroup, ...]) -> tuple[NodeGroup, ...]:
        return tuple(moved.get(group, group) for group in groups)

    inventory.groups[:] = with_moved(tuple(inventory.groups))
    for index, cluster in enumerate(inventory.clusters):
        if cluster.address == plane.address or any(group in moved for group in cluster.groups):
            inventory.clusters[index] = cluster._replace(
                groups=with_moved(cluster.groups), kubernetes_version=target
            )
    return plane._replace(version=target, groups=with_moved(plane.groups))


def _moved_group(group: NodeGroup, target: Minor) -> NodeGroup:
    request, release = group.request, group.request.release_version
    if group.kubernetes_version not in (None, target) and release.given:
        # No edit moved the version, so a release that follows it cannot be told from a pinned one.
        # A plan, for one, lists the release that EKS picked.
        request = request._replace(release_version=unresolved(release.place))
    return dataclasses.replace(group, kubernetes_version=target, request=request)
