"""One job in one environment, in the form that `diff` compares."""

from __future__ import annotations

import os

from eksnglint.changes.contents import Contents
from eksnglint.changes.reading import read
from eksnglint.engine.guard import guarded
from eksnglint.engine.job_reader import JobReader
from eksnglint.model.sent import Reading
from eksnglint.model.span import Notice
from eksnglint.resources.inventory import Inventory


def reading_of(inventory: Inventory, environment: str, folder: str, reader: JobReader) -> Reading:
    reading, failures = Reading(environment, ()), list[Notice]()
    with guarded(folder, failures, "comparing this"):
        contents = Contents(reader.usage)
        contents.saved, contents.upstream = reader.files.contents, reader.upstream_outputs
        reading = read(inventory, environment, contents)
    inventory.errors += failures
    named = {os.path.abspath(notice.path) for notice in inventory.unchecked}
    unread = tuple(sorted((named - reader.files.contents.keys()) | inventory.unrendered))
    return reading._replace(
        folder=folder,
        workspace=inventory.workspace,
        is_whole=not (inventory.errors or inventory.unrendered),
        files=tuple(reader.files.contents),
        unread=unread,
        failure=next(iter(failures), None),
    )
