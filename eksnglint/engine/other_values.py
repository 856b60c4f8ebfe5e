"""Compares a root again under values that its files do not give, but that a pipeline may pass.

Code that only such a value reaches is not evaluated in any environment, so an edit to it would
otherwise pass as no change.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eksnglint.changes.compare import compare, without_instance_keys
from eksnglint.config.settings import Config, Options
from eksnglint.engine.comparable import reading_of
from eksnglint.engine.environments import DEFAULT
from eksnglint.engine.guard import deep_recursion, guarded
from eksnglint.engine.job_reader import JobReader
from eksnglint.engine.touched import Comparison
from eksnglint.model.effect import FieldChange, GroupChange, weight
from eksnglint.model.outcome import Reach, Setup
from eksnglint.model.sent import Reading
from eksnglint.model.span import Notice, display_path
from eksnglint.terraform.open_variables import OpenVariables
from eksnglint.workspace.job import Job
from eksnglint.workspace.store import is_within

_CURE = "To get a definite answer, pass --var, or list the environments in .eksnglint.yaml."


class Task(NamedTuple):
    job: Job
    config: Config
    setups: Sequence[Setup]
    sides: tuple[Options, Options]
    edited: Sequence[str]
    is_called_elsewhere: bool = False  # A module whose callers here are only its own examples.


class Assumed(NamedTuple):
    changes: list[GroupChange]
    errors: list[Notice]
    reaches: list[Reach]


def tasks_for(change: Comparison) -> Iterator[Task]:
    sides, new = (change.old.options, change.new.options), change.new
    modules: dict[str, Job] = {}
    for job in (job for job in new.every_job if job.folder in change.read):
        reach = change.read[job.folder].reach
        if reach.open_setups:
            yield Task(job, new.config_of(job.folder), reach.open_setups, sides, change.files)
        around = (used for used in reach.used if job.is_root and is_within(job.folder, used))
        modules |= dict.fromkeys(around, job)
    for folder in sorted(modules.keys() - change.read.keys()):
        job = modules[folder]._replace(folder=folder, variable_files=(), yaml_files=())
        setups = [Setup(DEFAULT, (), None)]
        yield Task(job, new.config_of(folder), setups, sides, change.files, True)


def compare_root(task: Task) -> Assumed:
    readers = [JobReader(task.job, task.config, options) for options in task.sides]
    assumed = Assumed([], [], [reader.reach for reader in readers])
    with deep_recursion(), guarded(task.job.folder, assumed.errors, "comparing this"):
        for setup, assumption, before, after in _Sides(task, *readers).readings():
            environment = None if setup.name == DEFAULT else setup.name
            warning = f"This was compared as if {assumption}. {_CURE}"
            assumed.changes.extend(
                change._replace(
                    environment=environment,
                    root=display_path(task.job.folder),
                    warnings=(warning, *change.warnings),
                )
                for change in (compare(before, after) if before.is_whole and after.is_whole else ())
            )
    return assumed


class _Sides:
    def __init__(self, task: Task, old: JobReader, new: JobReader) -> None:
        self._task, self._old, self._new = task, old, new
        # Nothing passes a variable that only one side declares.
        self._names = old.declared_variables() & new.declared_variables()

    def readings(self) -> Iterator[tuple[Setup, str, Reading, Reading]]:
        if self._task.is_called_elsewhere:
            (setup,) = self._task.setups
            yield setup, "a caller left its variables at their defaults", *self._both(setup)
        setups = [setup for setup in self._task.setups if self._is_on_both_sides(setup)]
        for setup in setups if self._names else ():
            yield from self._with_other_values(setup)
        for lower, upper in self._layers(setups):
            layered = upper._replace(variables=(lower, *upper.variables))
            assumption = f"{display_path(lower)} were passed before {upper.name}"
            yield upper, assumption, *self._both(layered)

    def _is_on_both_sides(self, setup: Setup) -> bool:
        files = (entry for entry in setup.variables if isinstance(entry, str))
        return all(map(self._task.sides[0].store.is_file, files))

    def _read(self, reader: JobReader, setup: Setup, variables: OpenVariables) -> Reading:
        return reading_of(reader.assuming(setup, variables), "", self._task.job.folder, reader)

    def _both(self, setup: Setup, chosen: Mapping[str, str] = {}) -> tuple[Reading, Reading]:
        """Reads both sides. On/off variables keep their defaults unless `chosen` is given."""
        names = self._names if chosen else ()
        before = self._read(self._old, setup, OpenVariables(names, chosen))
        return before, self._read(self._new, setup, OpenVariables(names, chosen))

    def _with_other_values(self, setup: Setup) -> Iterator[tuple[Setup, str, Reading, Reading]]:
        old, new = OpenVariables(self._names), OpenVariables(self._names)
        after = self._read(self._new, setup, new)
        has_choices = any(choices.found for choices in new.choices.values())
        reads = self._new.reach.reads
        if not (has_choices or reads.holds_any(self._task.edited)):
            return
        before = self._read(self._old, setup, old)
        if switches := list(old.switches | new.switches):
            yield setup, _may_be_set(switches), before, after
        for name, value in _other_values(old, new):
            yield setup, f'var.{name} were "{value}"', *self._both(setup, {name: value})

    def _layers(self, setups: list[Setup]) -> Iterator[tuple[str, Setup]]:
        """Pairs each edited variable file with those that do not override all its values."""
        files = {str(setup.variables[0]): setup for setup in setups if setup.is_from_a_file}
        for lower in files:
            if self._task.sides[1].store.real_path(lower) in self._task.edited:
                names = self._new.variables_in(lower)
                for upper, setup in files.items():
                    if names - self._new.variables_in(upper):
                        yield lower, setup


def _may_be_set(switches: list[str]) -> str:
    if len(switches) == 1:
        return f"var.{switches[0]} had a value other than its default"
    return "the variables that enable or disable it had values other than their defaults"


def _other_values(*sides: OpenVariables) -> Iterator[tuple[str, str]]:
    """Yields each value that a variable is compared with, unless it would fail either plan."""
    for name in {name: None for side in sides for name in side.choices}:
        seen = [side.choices[name] for side in sides if name in side.choices]
        for value in {value: None for choices in seen for value in choices.found}:
            is_allowed = all(value in choices.found for choices in seen if choices.is_closed)
            if is_allowed and any(value != choices.default for choices in seen):
                yield name, value


def not_yet_said(assumed: Sequence[GroupChange], said: Sequence[GroupChange]) -> list[GroupChange]:
    """Returns the assumed changes that are not already reported for a real environment."""
    known = {
        mark
        for change in said
        for field in change.fields or [None]
        if change.effect != "none" and (field is None or field.effect != "none")
        for mark in _marks(change, field)
    }
    left = []
    for change in sorted(assumed, key=lambda change: change.effect == "unknown"):
        is_said = {field: not known.isdisjoint(_marks(change, field)) for field in change.fields}
        fields = tuple(f for f in change.fields if f.effect != "none" and not is_said[f])
        if change.fields and not fields:
            continue
        if change.effect in ("none", "create") or not known.isdisjoint(_marks(change, None)):
            continue
        effect = max((field.effect for field in fields), key=weight, default=change.effect)
        left.append(change._replace(fields=fields, effect=effect))
        known.update(mark for field in fields or [None] for mark in _marks(change, field))
    return left


def _marks(change: GroupChange, field: FieldChange | None) -> Iterator[tuple[object, ...]]:
    """Yields keys that identify one edit across reports: the group's setting, and the line."""
    group = change.root, without_instance_keys(change.address), change.key
    yield (*group, field and field.name)
    if field:
        yield field.path, field.line
