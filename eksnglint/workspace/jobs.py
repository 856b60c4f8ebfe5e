"""Splits the given paths into jobs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence

from eksnglint.model.span import STDIN, Notice, UsageError
from eksnglint.workspace import tree
from eksnglint.workspace.files import is_within
from eksnglint.workspace.index import Index
from eksnglint.workspace.survey import Job, Survey


def find_jobs(
    paths: Sequence[str],
    is_excluded: Callable[[str], bool],
    fork_sources: Iterable[str],
    problems: list[Notice],
) -> list[Job]:
    jobs = [Job(os.getcwd(), os.getcwd(), yaml_files=(STDIN,))] if "-" in paths else []
    surveys: dict[tuple[str, str], list[str]] = {}
    for given in (path for path in paths if path != "-"):
        if not os.path.exists(given):
            raise UsageError(f"{given}: no such file or folder")
        is_folder = os.path.isdir(given)
        folder, name = (given, "") if is_folder else os.path.split(given)
        folder = os.path.realpath(folder)
        boundary = tree.repository_of(folder)
        if boundary is None:
            boundary = os.getcwd() if not is_folder and is_within(folder, os.getcwd()) else folder
        # A file may be called from anywhere in its repository.
        files = surveys.setdefault((folder if is_folder else boundary, boundary), [])
        files.append("" if is_folder else os.path.join(folder, name))
    for (top, boundary), files in surveys.items():
        wanted = [file for file in files if not file or not is_excluded(file)]
        if wanted:
            survey = Survey(top, Index(boundary, fork_sources), is_excluded, wanted, problems)
            jobs += survey.jobs() if "" in wanted else survey.jobs_touching(wanted)
    return list({(job.folder, job.yaml_files == (STDIN,)): job for job in jobs}.values())
