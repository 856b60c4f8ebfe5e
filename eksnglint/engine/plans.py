"""A plan or state as one job's inventory."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from eksnglint.engine.guard import guarded
from eksnglint.model.inventory import Inventory
from eksnglint.sources.plan import inventory as plan_inventory
from eksnglint.sources.plan.resources import TYPES, PlanResources
from eksnglint.sources.plan.secrets import with_marks_restored
from eksnglint.sources.shared.mentions import MentionSearch
from eksnglint.terraform.plan import NotAPlan, Plan
from eksnglint.workspace import plan_files
from eksnglint.workspace.files import Files
from eksnglint.workspace.job import Job


@contextmanager
def without_collection() -> Iterator[None]:
    """All that is made from a plan stays in use, and searching it for cycles took 40% of a run."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load(path: str, files: Files) -> Plan:
    """Once in a run, as `diff` reads each side of it."""
    key = "plan", path, files.store
    return files.memo.once(key, lambda: Plan(plan_files.read(files.store, path), TYPES))


def inventory_of(job: Job, files: Files, encrypts_by_default: bool) -> Inventory:
    inventory = Inventory(encrypts_by_default=encrypts_by_default)
    with without_collection(), guarded(job.plan, inventory.errors):
        try:
            plan = load(job.plan, files)
        except NotAPlan as error:  # A hook passes any JSON file by name.
            inventory.unchecked.append(error.notice)
            return inventory
        inventory.mentions = MentionSearch(lambda: plan.outline).finds
        errors, unchecked = plan_inventory.shortcomings(plan)
        inventory.errors += errors
        inventory.unchecked += unchecked
        planned = PlanResources(plan, with_marks_restored(plan), is_after=not job.reads_prior_state)
        plan_inventory.read(planned, inventory)
    return inventory
