"""One run: finds the jobs, runs them, and merges the results. It imports little up front."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from eksnglint.config.baseline import Baseline
from eksnglint.config.config_finder import ConfigFinder
from eksnglint.config.settings import FILE_NAME, Config, Options
from eksnglint.data.catalogue import require_known
from eksnglint.engine.workers import spread
from eksnglint.model.finding import CheckResult, Coverage, Finding, Policy
from eksnglint.model.merge import identity, merge
from eksnglint.model.outcome import Outcome
from eksnglint.model.span import Notice, UsageError, display_path
from eksnglint.model.spelling import did_you_mean
from eksnglint.model.view import Shown
from eksnglint.workspace.jobs import Discovery, Job, find_jobs
from eksnglint.workspace.memo import Memo
from eksnglint.workspace.store import Overlay, Store, is_within

# "fix" is "check", with what verifying a fix needs, and "diff" with snapshots.
Verb = Literal["check", "show", "fix", "diff"]
# Wraps the outcomes as they arrive, given how many there will be.
Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]


class Run:
    def __init__(
        self,
        paths: Sequence[str],
        options: Options,
        workers: int = 1,
        progress: Progress | None = None,
    ) -> None:
        self.options = options._replace(memo=options.memo or Memo())
        self._workers, self._progress = workers, progress
        self._configs = ConfigFinder(options.store, options.config_file, options.policies)
        self._discovery = Discovery([], [], Counter())
        self._used: set[str] = set()
        self._whole_folders = [
            options.store.real_path(one) for one in paths if options.store.is_folder(one)
        ]
        self.is_on_named_files = not self._whole_folders
        self._folders = [_folder_of(options.store, path) for path in paths]
        by_config: dict[int, tuple[Config, list[str]]] = {}
        for path, folder in zip(paths, self._folders, strict=True):
            config = self._configs.of(folder)
            by_config.setdefault(id(config), (config, []))[1].extend(
                _meant_by(options.store, path, config)
            )
        found = [
            job
            for config, given in by_config.values()
            for job in find_jobs(
                options.store,
                given,
                config.excludes,
                options.modules(config),
                partial(options.given_text, config),
                self._discovery,
            )
        ]
        self.jobs = list(dict.fromkeys(found))

    def outcomes(
        self, verb: Verb, jobs: Sequence[Job] | None = None, options: Options | None = None
    ) -> list[Outcome]:
        """One for each job. Those that others may use go last, less what the others have read."""
        chosen = list(self.jobs if jobs is None else jobs)
        work = partial(_work, verb, options or self.options)
        first = [job for job in chosen if not job.may_be_used]
        done = dict(zip(first, self._each(work, first), strict=True))
        self._used.update(path for outcome in done.values() for path in outcome.reach.used)
        last = {
            job: rest for job in chosen if job.may_be_used and (rest := job.without(self._used))
        }
        done |= zip(last, self._each(work, list(last.values())), strict=True)
        return [done.get(job) or Outcome.empty() for job in chosen]

    def config_of(self, path: str) -> Config:
        """The configuration that holds for a file or folder."""
        return self._configs.of(_folder_of(self.options.store, path))

    def baseline(self, chosen: str | None, is_being_written: bool = False) -> Baseline:
        """The findings that are accepted: in the chosen file, or else in each configuration's."""
        configs = [*self.configs, *(self._configs.of(job.folder) for job in self.jobs)]
        configured = [] if is_being_written else [one.baseline for one in configs if one.baseline]
        return Baseline(*([chosen] if chosen else sorted(set(configured))))

    @property
    def unread_files(self) -> set[str]:
        """Those that may declare nodes in a format that is not read."""
        return {os.path.abspath(notice.path) for notice in self._discovery.unread}

    @property
    def configs(self) -> list[Config]:
        """Those of the given paths."""
        return list({id(one): one for one in map(self._configs.of, self._folders)}.values())

    @property
    def policies(self) -> tuple[Policy, ...]:
        """Those of every configuration that this run reaches."""
        configs = [*self.configs, *(self._configs.of(job.folder) for job in self.jobs)]
        return tuple({one.name: one for config in configs for one in config.policies}.values())

    def require_known_rules(self) -> None:
        """Only the configurations can tell whether a name is a policy's."""
        for name in self.options.select or ():
            if name != "all":
                require_known(name, "select", self.policies)
        for name in self.options.ignore:
            require_known(name, "ignore", self.policies)

    def _each(self, work: Callable[[Any], Outcome], jobs: list[Job]) -> list[Outcome]:
        tasks = [(job, self._configs.of(job.folder)) for job in jobs]
        arriving = spread(work, tasks, self._workers)
        return list(self._progress(arriving, len(tasks)) if self._progress else arriving)

    def witnesses(self, paths: Sequence[str]) -> list[Job]:
        """The jobs that read these files, less any that this run already sees in full."""
        known = {job.folder for job in self.jobs if self._witness_options == self.options}
        return [job for job in Run(paths, self._witness_options).jobs if job.folder not in known]

    def lint_edited(
        self, jobs: Sequence[Job], contents: Mapping[str, bytes], as_witness: bool
    ) -> list[Outcome]:
        options = self._witness_options if as_witness else self.options
        return self.outcomes("fix", jobs, options._replace(store=Overlay(options.store, contents)))

    @property
    def _witness_options(self) -> Options:
        """A witness is linted in all its environments, and with the rules that were left out."""
        select = self.options.select and ("all", *self.options.select)
        return self.options._replace(
            variables=(), workspace=None, environment=None, tf_vars={}, select=select, ignore=()
        )

    def check(self, outcomes: list[Outcome], baseline: Container[Finding] = ()) -> CheckResult:
        raw = self.findings(outcomes)
        visible = merge(finding for finding in raw if finding not in baseline)
        shown = set(map(identity, visible))
        return CheckResult(
            tuple(visible),
            *self._notices(outcomes),
            group_count=sum(len(outcome.group_names) for outcome in outcomes),
            suppressed=len(
                {identity(one) for outcome in outcomes for one in outcome.suppressed} - shown
            ),
            baselined=len(set(map(identity, raw)) - shown),
            coverage=self._coverage(outcomes),
            stale_baseline_entries=self._stale(baseline, outcomes),
            policies=self.policies,
        )

    def _stale(self, baseline: Container[Finding], outcomes: list[Outcome]) -> int:
        """Only a run that looked for every finding can tell that one is gone."""
        options = self.options
        is_whole = options.sees_every_environment and options.select is None and not options.ignore
        if (
            not isinstance(baseline, Baseline)
            or not is_whole
            or any(one.errors for one in outcomes)
        ):
            return 0
        return baseline.stale(self.findings(outcomes), self._whole_folders)

    def _coverage(self, outcomes: list[Outcome]) -> Coverage:
        holding = [
            job
            for job, one in zip(self.jobs, outcomes, strict=True)
            if one.group_names or one.groups
        ]
        return Coverage(
            roots=sum(job.is_root or job.is_terragrunt or bool(job.plan) for job in holding),
            yaml_folders=sum(
                not (job.is_root or job.is_terragrunt or bool(job.plan)) for job in holding
            ),
            environments=sum(
                sum(one.reach.environments.values())
                for one in outcomes
                if one.group_names or one.groups
            ),
            terraform_files=self._discovery.searched["Terraform"],
            yaml_files=self._discovery.searched["YAML"],
            is_on_named_files=self.is_on_named_files,
        )

    def findings(self, outcomes: list[Outcome]) -> list[Finding]:
        """One for each group, with those about suppression comments."""
        own = [finding for outcome in outcomes for finding in outcome.findings]
        return own + self.idle_comments(outcomes)

    def idle_comments(self, outcomes: list[Outcome]) -> list[Finding]:
        used = {key for outcome in outcomes for key in outcome.used_comments}
        # Roots that were not asked for may use a comment outside the given folders.
        return [
            finding
            for outcome in outcomes
            for key, finding in outcome.idle_comments.items()
            if key not in used
            and any(is_within(os.path.abspath(key[0]), one) for one in self._folders)
        ]

    def show(self) -> Shown:
        outcomes = self.outcomes("show")
        read: dict[str, tuple[str, ...]] = {}
        others: dict[str, tuple[str, ...]] = {}
        for job, outcome in zip(self.jobs, outcomes, strict=True):
            root = display_path(job.folder)
            for name, is_read in outcome.reach.environments.items():
                names = read if is_read else others
                names[root] = (*names.get(root, ()), name)
        groups = tuple(group for one in outcomes for group in one.groups)
        return Shown(groups, *self._notices(outcomes), self._coverage(outcomes), others, read)

    def _notices(self, outcomes: list[Outcome]) -> tuple[tuple[Notice, ...], tuple[Notice, ...]]:
        self.require_environment(outcomes)
        unchecked = {notice for outcome in outcomes for notice in outcome.unchecked}
        unchecked.update(self._discovery.unread, self._undeclared_variables(outcomes))
        unchecked.update(self._in_no_example(outcomes, unchecked))
        errors = {notice for outcome in outcomes for notice in outcome.errors}
        return tuple(sorted(unchecked)), tuple(sorted(errors.union(self._discovery.unreadable)))

    def _in_no_example(self, outcomes: list[Outcome], said: set[Notice]) -> list[Notice]:
        """Only a run over the module's whole folder has seen all of its examples."""
        tried = {one for outcome in outcomes for one in outcome.reach.examples}
        places = {(notice.path, notice.line) for notice in said}
        return [
            notice
            for notice, _ in tried
            if (notice, True) not in tried
            and (notice.path, notice.line) not in places
            and any(is_within(os.path.abspath(notice.path), one) for one in self._whole_folders)
        ]

    def _undeclared_variables(self, outcomes: list[Outcome]) -> Iterator[Notice]:
        declared = {name for outcome in outcomes for name in outcome.reach.variables}
        given = [entry[0] for entry in self.options.variables if not isinstance(entry, str)]
        # A hook is given the same options whichever files are committed.
        for name in [] if self.is_on_named_files and not outcomes else given:
            if name not in declared:
                message = f"warning: no root with nodes declares the variable {name}"
                yield Notice(f"<--var {name}>", 1, message + did_you_mean(name, declared))

    def require_environment(self, outcomes: list[Outcome]) -> None:
        wanted = self.options.environment
        known = [entry for outcome in outcomes for entry in outcome.reach.environments.items()]
        if (
            wanted
            and wanted != "default"
            and not any(is_read for _, is_read in known)
            and (known or not self.is_on_named_files)
        ):
            names = sorted({name for name, _ in known})
            others = f"; there are {', '.join(names)}" if names else ""
            raise UsageError(f"--environment: no root has an environment {wanted!r}{others}")


def _meant_by(store: Store, path: str, config: Config) -> list[str]:
    """Settings and policies stand for all they govern, an environment's file for its root too."""
    real = store.real_path(path)
    if os.path.basename(path) == FILE_NAME and store.exists(path):
        return [os.path.dirname(real)]
    if any(store.real_path(one.path) == real for one in config.policies):
        has_file = config.folder != Config().folder
        return [config.folder if has_file else store.boundary_of(os.path.dirname(real))]
    return [path, *(one.root for one in config.environments if real in one.variable_files)]


def _folder_of(store: Store, path: str) -> str:
    return store.real_path(path if store.is_folder(path) else os.path.dirname(path))


def _work(verb: Verb, options: Options, task: tuple[Job, Config]) -> Outcome:
    from eksnglint.engine import lint
    from eksnglint.engine.guard import deep_recursion, guarded

    failed = Outcome.empty()
    with deep_recursion(), guarded(task[0].folder, failed.errors):
        if verb == "show":
            return lint.show(*task, options)
        if verb == "diff":
            return lint.lint(*task, options, False, True)
        return lint.lint(*task, options, verb == "fix")
    return failed
