"""The scope and the shared state in which expressions are evaluated."""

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
    """The version and location of a module call's code, from `init` or a mapped folder."""

    version: str | None
    locate: Callable[[], str | Missing]


class Models:
    """The modules whose behaviour is modelled, so that their code need not be read."""

    def recognises(self, source: str) -> bool:
        return False

    def output(self, call: Resource, name: str, installation: InstalledCode) -> Value | None:
        """Returns a modelled output, or None if the model does not provide it."""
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
        self.unset_variables: dict[str, None] = {}  # Root variables that are used but unset.
        self.steps = 0
        self.unchecked: list[Notice] = []
        self.errors: list[Notice] = []
        # The address of each instance that may not exist, with what decides that.
        self.doubts: list[tuple[str, list[Input]]] = []
        self.models = Models()
        self._in_progress: list[str] = []

    @cached_property
    def quiet(self) -> Evaluation:
        """A separate evaluation for untaken branches, with fewer steps and nothing reported."""
        twin = Evaluation(self.folder, self.files, self.trees, resolver=self.resolver)
        twin.steps = limits.EVALUATION_STEPS - limits.PREVIEW_STEPS
        return twin

    def report_to(self, unchecked: list[Notice], errors: list[Notice]) -> None:
        """Add notices to the caller's lists, so that none is lost if evaluation stops midway."""
        self.unchecked, self.errors = unchecked, errors

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Discards the errors raised inside, for use on code that creates no nodes."""
        count = len(self.errors)
        with suppress(InputError, LimitExceeded):
            yield
        del self.errors[count:]

    def doubts_about(self, address: str) -> list[Input]:
        """Returns the unknowns that decide whether a resource or its enclosing modules exist."""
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
        """Resolves a path relative to the root module.

        A Terragrunt unit's own file wins, because Terragrunt copies it over the module's.
        """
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
    depends_on: tuple[Place, ...] = ()  # From that call and the calls that enclose it.
    # Gives the resources that a block's data sources wait for, each with its reference name.
    awaited_by: Callable[[Block], Iterable[tuple[str, Sequence[Resource]]]] = lambda block: ()

    def bind(self, names: Mapping[str, Value]) -> Scope:
        return self._replace(names={**self.names, **names})
