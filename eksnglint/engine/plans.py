"""A plan or state as one job's inventory."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from eksnglint.engine.guard import guarded
from eksnglint.model.span import Source, Span
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.plan import inventory as plan_inventory
from eksnglint.sources.plan.resources import TYPES, PlanResources
from eksnglint.sources.plan.secrets import with_marks_restored
from eksnglint.terraform.plan import NotAPlan, Plan
from eksnglint.workspace import plan_files
from eksnglint.workspace.files import Files
from eksnglint.workspace.job import Job
from eksnglint.workspace.unread_text import first_of


@contextmanager
def without_collection() -> Iterator[None]:
    """Pauses garbage collection: a plan's objects all stay in use, and it took 40% of a run."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load(path: str, files: Files) -> Plan:
    """Parses a plan once per run, although `diff` reads both of its sides."""
    key = "plan", path, files.store
    return files.memo.once(key, lambda: Plan(plan_files.read(files.store, path), TYPES))


def _in_configuration(plan: Plan, words: tuple[str, ...]) -> Span | None:
    """Searches the plan's outline for words, since only node resources are read in full."""
    outline = Source(plan.source.path, "\n".join(plan.outline))
    return first_of(words, Span(outline, 0, len(outline.text))) and Span(plan.source, 0, 0)


def inventory_of(job: Job, files: Files, encrypts_by_default: bool) -> Inventory:
    inventory = Inventory(encrypts_by_default=encrypts_by_default)
    with without_collection(), guarded(job.plan, inventory.errors):
        try:
            plan = load(job.plan, files)
        except NotAPlan as error:  # A hook passes any JSON file by name.
            inventory.unchecked.append(error.notice)
            return inventory
        inventory.resources.search_unread_files = partial(_in_configuration, plan)
        errors, unchecked = plan_inventory.shortcomings(plan)
        inventory.errors += errors
        inventory.unchecked += unchecked
        planned = PlanResources(plan, with_marks_restored(plan), is_after=not job.reads_prior_state)
        plan_inventory.read(planned, inventory)
    return inventory
