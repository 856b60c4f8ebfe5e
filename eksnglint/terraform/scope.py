"""What an expression is evaluated in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property
from typing import NamedTuple

from eksnglint.hcl.syntax import Block
from eksnglint.hcl.trees import TreeCache
from eksnglint.model import limits
from eksnglint.model.setting import Place
from eksnglint.model.span import InputError, Notice, Span
from eksnglint.resources.resource import Resource
from eksnglint.terraform.choices import Choices
from eksnglint.terraform.open_variables import OpenVariables
from eksnglint.values.usage import Usage
from eksnglint.values.value import Input, LimitExceeded, Value, unknown
from eksnglint.workspace.files import Files
from eksnglint.workspace.resolver import Missing, ModuleSettings, Resolver
from eksnglint.workspace.store import is_within


class InstalledCode(NamedTuple):
    """What `init` or a mapped folder shows of a call's code."""

    version: str | None
    locate: Callable[[], str | Missing]


class Models:
    """The modules whose behaviour is modelled, so that their code need not be read."""

    def recognises(self, source: str) -> bool:
        return False

    def output(self, call: Resource, name: str, installation: InstalledCode) -> Value | None:
        """None for one that the model does not give."""
        return None


class Evaluation:
    """The state of one root under one set of variable values."""

    def __init__(
        self,
        folder: str,
        files: Files,
        trees: TreeCache,
        usage: Usage | None = None,
        resolver: Resolver | None = None,
    ) -> None:
        self.folder, self.files, self.trees = folder, files, trees
        self.usage = usage or Usage()
        self.resolver = resolver or Resolver(files, ModuleSettings(), folder)
        self.working_folders = [folder]  # Where `init` may have run.
        self.unit = ""  # The Terragrunt unit's folder, if it is one.
        self.root_module = ""  # The folder of that unit's module.
        self.workspace: str | None = None
        self.workspace_names = Choices()
        self.open_variables: OpenVariables | None = None  # Only where `diff` assumes other values.
        self.environment: Mapping[str, str] = {}  # What Terragrunt's `get_env` gives.
        self.modules_read: set[str] = set()
        self.unset_variables: dict[str, None] = {}  # Of the root, that something asked for.
        self.steps = 0
        self.unchecked: list[Notice] = []
        self.errors: list[Notice] = []
        # The address of each instance that may not exist, with what decides that.
        self.doubts: list[tuple[str, list[Input]]] = []
        self.models = Models()
        self._in_progress: list[str] = []

    @cached_property
    def quiet(self) -> Evaluation:
        """A twin for branches that are not taken. It has fewer steps, and nobody hears from it."""
        twin = Evaluation(self.folder, self.files, self.trees, resolver=self.resolver)
        twin.steps = limits.EVALUATION_STEPS - limits.PREVIEW_STEPS
        return twin

    def report_to(self, unchecked: list[Notice], errors: list[Notice]) -> None:
        """Add notices to the caller's lists, so that none is lost if evaluation stops midway."""
        self.unchecked, self.errors = unchecked, errors

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """For code that makes no nodes. What cannot be evaluated there is only left out."""
        count = len(self.errors)
        with suppress(InputError, LimitExceeded):
            yield
        del self.errors[count:]

    def doubts_about(self, address: str) -> list[Input]:
        """What decides whether it exists, or any module call around it."""
        return [
            cause
            for doubted, causes in self.doubts
            if f"{address}.".startswith(f"{doubted}.")
            for cause in causes
        ]

    def within(self, folder: str) -> Evaluation:
        """The same run, for the module that a Terragrunt unit makes its root."""
        self.root_module = folder
        inner = copy(self)
        inner.folder = folder
        return inner

    def file_at(self, written: str) -> str:
        """A path from the root. Terragrunt copies a unit's files over those of its module."""
        path = os.path.join(self.folder, written)
        if self.unit and is_within(os.path.normpath(path), self.folder):
            own = os.path.join(self.unit, os.path.relpath(path, self.folder))
            if self.files.store.is_file(own):
                return own
        return path

    def without_cycles(self, name: str, span: Span, compute: Callable[[], Value]) -> Value:
        if name in self._in_progress:
            loop = " -> ".join([*self._in_progress[self._in_progress.index(name) :], name])
            self.errors.append(Notice.at(span, f"reference cycle: {loop}"))
            return unknown(f"{name} refers to itself")
        self._in_progress.append(name)
        try:
            return compute()
        finally:
            self._in_progress.pop()


class Invocation(NamedTuple):
    """One call of a function."""

    arguments: list[Value]
    span: Span
    scope: Scope


Function = Callable[[Invocation], Value]


def _nothing(name: str) -> Value | None:
    return None


class Scope(NamedTuple):
    evaluation: Evaluation
    # Resolves a name that is not bound here: `var`, `local`, a resource type.
    resolve: Callable[[str], Value | None] = _nothing
    names: Mapping[str, Value] = {}
    functions: Mapping[str, Function] = {}
    # Inside `try` and `can`, a fault in one member fails the whole collection.
    strict: bool = False
    # Where a branch that is not taken is evaluated, for its type alone.
    preview: Callable[[], Scope] | None = None
    caller: Place | None = None  # The call of the module that this is a scope of.
    depends_on: tuple[Place, ...] = ()  # Of that call, and of those around it.
    # What a data source in this block is not read before, each by the name that refers to it.
    awaited_by: Callable[[Block], Iterable[tuple[str, Sequence[Resource]]]] = lambda block: ()

    def bind(self, names: Mapping[str, Value]) -> Scope:
        return self._replace(names={**self.names, **names})
