"""Takes the snapshots of one job in one environment."""

from __future__ import annotations

import os
from collections.abc import Iterator

from eksnglint.engine.guard import guarded
from eksnglint.engine.job_reader import JobReader
from eksnglint.model.inventory import Inventory
from eksnglint.model.snapshot import ClusterVersion, Reading
from eksnglint.sources import snapshots


def reading_of(inventory: Inventory, environment: str, folder: str, reader: JobReader) -> Reading:
    reading = Reading(environment, ())
    with guarded(folder, inventory.errors, "comparing this"):
        reading = snapshots.read(inventory, environment, reader.usage, reader.files.contents)
        reading = reading._replace(clusters=tuple(_cluster_versions(inventory)))
    named = {os.path.abspath(notice.path) for notice in inventory.unchecked}
    unread = tuple(sorted((named - reader.files.contents.keys()) | inventory.unrendered))
    return reading._replace(
        folder=folder,
        is_whole=not (inventory.errors or inventory.unrendered),
        files=tuple(reader.files.contents),
        unread=unread,
    )


def _cluster_versions(inventory: Inventory) -> Iterator[ClusterVersion]:
    for plane in inventory.control_planes():
        typed_at = plane.typed_at
        is_own = typed_at is not None and typed_at.source.is_editable
        span = typed_at if typed_at and is_own else plane.place.in_own_code().span
        yield ClusterVersion(plane.address, plane.version, span.path, span.line)
