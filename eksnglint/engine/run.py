"""One run: finds the jobs, runs them, and merges the results. It imports little up front."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Literal

from eksnglint.config.baseline import Baseline
from eksnglint.config.config_finder import ConfigFinder
from eksnglint.config.settings import FILE_NAME, Config, Options
from eksnglint.data.catalogue import require_known
from eksnglint.engine.installed import with_rendered
from eksnglint.engine.masking import masked
from eksnglint.engine.workers import spread
from eksnglint.model.finding import CheckResult, Coverage, Finding, Policy
from eksnglint.model.merge import identity, merge, merge_notices
from eksnglint.model.outcome import Outcome, Reach
from eksnglint.model.span import STDIN, Notice, UsageError, display_path
from eksnglint.model.spelling import did_you_mean
from eksnglint.model.view import Shown
from eksnglint.workspace.job import Job
from eksnglint.workspace.jobs import Discovery, find_jobs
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
        must_exist: bool = True,
    ) -> None:
        """Without `must_exist`, the paths are those of a change, which may have deleted them."""
        store = options.store
        for path in paths if must_exist else ():
            if path != "-" and not store.exists(store.real_path(path)):
                raise UsageError(f"{path}: no such file or folder")
        self.options = options._replace(memo=options.memo or Memo())
        self._workers, self._progress = workers, progress
        self._configs = ConfigFinder(options.settings_store, options.config_file, options.policies)
        self._discovery = Discovery([], [], Counter(), {})
        self._used: set[str] = set()
        self._whole_folders = [store.real_path(path) for path in paths if store.is_folder(path)]
        self._named_files = [path for path in paths if path != "-" and not store.is_folder(path)]
        self.is_on_named_files = not self._whole_folders
        self._folders = [_folder_of(store, path) for path in paths]
        by_config: dict[int, tuple[Config, list[str]]] = {}
        for path, folder in zip(paths, self._folders, strict=True):
            config = self._configs.of(folder)
            meant = _meant_by(store, path, config) if must_exist else path
            by_config.setdefault(id(config), (config, []))[1].append(meant)
        found = [
            job
            for config, given in by_config.values()
            for excludes in [(lambda path: False) if options.reads_excluded else config.excludes]
            for job in find_jobs(
                store,
                given,
                excludes,
                options.modules(config),
                partial(options.given_text, config),
                self._discovery,
                partial(with_rendered, store, config, excludes),
                are_files=not must_exist,
            )
        ]
        self.every_job = self._without_repeats(found)
        self._jobs: list[Job] | None = None

    def _without_repeats(self, jobs: list[Job]) -> list[Job]:
        """Removes the duplicates that arise when files fall under several configurations."""
        chosen: dict[tuple[str, str, bool], Job] = {}
        for job in sorted(jobs, key=lambda job: not self._may_be_meant(job)):
            chosen.setdefault((job.folder, job.plan, job.yaml_files == (STDIN,)), job)
        return list(chosen.values())

    def _may_be_meant(self, job: Job) -> bool:
        readers = self._discovery.readers.get(job)
        return readers is None or readers.may_read(
            job, self.options.given_files(self._configs.of(job.folder))
        )

    @cached_property
    def candidates(self) -> list[Job]:
        """The jobs in the given folders, and those that may read a named file."""
        meant = set(filter(self._may_be_meant, self.every_job))
        lenders = {job.holds: job for job in meant}.values()
        return [job for job in self.every_job if job in meant or any(map(job.may_join, lenders))]

    @property
    def jobs(self) -> list[Job]:
        """The jobs in the given folders, and those that do read a named file."""
        if self._jobs is None and any(job in self._discovery.readers for job in self.candidates):
            self.outcomes("check")
        return self.candidates if self._jobs is None else self._jobs

    @jobs.setter
    def jobs(self, jobs: list[Job]) -> None:
        self._jobs = jobs

    def outcomes(
        self, verb: Verb, jobs: Sequence[Job] | None = None, options: Options | None = None
    ) -> list[Outcome]:
        """Returns an outcome for each of `jobs`, which default to the run's own."""
        if jobs is not None or self._jobs is not None:
            return self._outcomes(verb, self.jobs if jobs is None else jobs, options)
        read = zip(self.candidates, self._outcomes(verb, self.candidates, options), strict=True)
        named = list(map(self.options.store.real_path, self._named_files))
        meant = {
            job: outcome
            for job, outcome in read
            if job not in self._discovery.readers or outcome.reach.reads.holds_any(named)
        }
        self._jobs = list(meant)
        return list(meant.values())

    def _outcomes(self, verb: Verb, jobs: Sequence[Job], options: Options | None) -> list[Outcome]:
        """Runs the jobs. Those that others may use run last, without the parts already read."""
        work = partial(_work, verb, options or self.options)
        first = [job for job in jobs if not job.may_be_used]
        done = dict(zip(first, self._each(work, first), strict=True))
        self.take_note_of(done.values())
        for job, outcome in done.items():
            # A search that found no cluster is worth caching too.
            was_searched = job.surroundings and job.surroundings.has_classes_apart
            if outcome.reach.clusters or (was_searched and not outcome.errors):
                from eksnglint.engine import neighbours  # Only runs that read a job import it.

                neighbours.remember(job, outcome.reach, options or self.options)
        last = {job: rest for job in jobs if job.may_be_used and (rest := job.without(self._used))}
        done |= zip(last, self._each(work, list(last.values())), strict=True)
        return [done.get(job) or Outcome.empty() for job in jobs]

    def take_note_of(self, outcomes: Iterable[Outcome]) -> None:
        """Records the modules and files that these jobs used, so they are not also read alone."""
        self._used.update(path for outcome in outcomes for path in outcome.reach.used)

    def config_of(self, path: str) -> Config:
        """The configuration that holds for a file or folder."""
        return self._configs.of(_folder_of(self.options.store, path))

    def baseline(self, chosen: str | None, is_being_written: bool = False) -> Baseline:
        """The findings that are accepted: in the chosen file, or else in each configuration's."""
        configs = [*self.configs, *(self._configs.of(job.folder) for job in self.jobs)]
        configured = (
            [] if is_being_written else [config.baseline for config in configs if config.baseline]
        )
        files = [chosen] if chosen else sorted(set(configured))
        return Baseline(*files, mask=self.options.mask)

    @property
    def unread_files(self) -> set[str]:
        """The files that may declare nodes in a format that is not read."""
        return {os.path.abspath(notice.path) for notice in self._discovery.unread}

    @property
    def configs(self) -> list[Config]:
        """The configurations of the given paths."""
        return list(
            {id(config): config for config in map(self._configs.of, self._folders)}.values()
        )

    @property
    def policies(self) -> tuple[Policy, ...]:
        """The policies of every configuration that this run uses."""
        configs = [*self.configs, *(self._configs.of(job.folder) for job in self.jobs)]
        return tuple(
            {policy.name: policy for config in configs for policy in config.policies}.values()
        )

    def require_known_rules(self) -> None:
        """Rejects unknown rule names. This needs the configurations, as a name may be a policy."""
        for name in self.options.select or ():
            if name != "all":
                require_known(name, "select", self.policies)
        for name in self.options.ignore:
            require_known(name, "ignore", self.policies)

    def _each(self, work: Callable[[Any], Outcome], jobs: list[Job]) -> list[Outcome]:
        tasks = [(job, self._configs.of(job.folder)) for job in jobs]
        arriving = spread(work, tasks, self._workers)
        outcomes = list(self._progress(arriving, len(tasks)) if self._progress else arriving)
        self.keep_secrets_of(outcome.reach for outcome in outcomes)
        return outcomes

    def keep_secrets_of(self, jobs: Iterable[Reach]) -> None:
        if self.options.mask:
            self.options.mask.add(word for reach in jobs for word in reach.sensitive_words)

    def witnesses(self, paths: Sequence[str]) -> list[Job]:
        """Returns the jobs that may read these files, except those this run checks in full."""
        readers = Run(paths, self._witness_options._replace(reads_excluded=True))
        known = {job.folder for job in self.jobs if self._witness_options == self.options}
        return [job for job in readers.candidates if job.folder not in known]

    def lint_edited(
        self, jobs: Sequence[Job], contents: Mapping[str, bytes], as_witness: bool
    ) -> list[Outcome]:
        options = self._witness_options if as_witness else self.options
        return self.outcomes("fix", jobs, options._replace(store=Overlay(options.store, contents)))

    @property
    def _witness_options(self) -> Options:
        """Options that lint a witness job in all its environments, including deselected rules."""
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
                {identity(finding) for outcome in outcomes for finding in outcome.suppressed}
                - shown
            ),
            baselined=len(set(map(identity, raw)) - shown),
            coverage=self._coverage(outcomes),
            stale_baseline_entries=self._stale(baseline, outcomes),
            policies=self.policies,
            clusters=tuple(cluster for outcome in outcomes for cluster in outcome.readiness),
        )

    def _stale(self, baseline: Container[Finding], outcomes: list[Outcome]) -> int:
        """Counts stale baseline entries, or returns 0 unless the run looked for every finding."""
        options = self.options
        is_whole = options.sees_every_environment and options.select is None and not options.ignore
        if (
            not isinstance(baseline, Baseline)
            or not is_whole
            or any(outcome.errors for outcome in outcomes)
        ):
            return 0
        return baseline.stale(self.findings(outcomes), self._whole_folders)

    def _coverage(self, outcomes: list[Outcome]) -> Coverage:
        holding = [
            job
            for job, outcome in zip(self.jobs, outcomes, strict=True)
            if outcome.group_names or outcome.groups
        ]
        return Coverage(
            roots=sum(job.is_root or job.is_terragrunt or bool(job.plan) for job in holding),
            terraform_files=self._discovery.searched["Terraform"],
            yaml_files=self._discovery.searched["YAML"],
            is_on_named_files=self.is_on_named_files,
        )

    def findings(self, outcomes: list[Outcome]) -> list[Finding]:
        """Returns the findings before merging, including those about suppression comments."""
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
            and any(is_within(os.path.abspath(key[0]), folder) for folder in self._folders)
        ]

    def show(self) -> Shown:
        if self.options.all_environments and self.options.environment:
            raise UsageError("--all-environments cannot be used with --environment")
        outcomes = self.outcomes("show")
        read: dict[str, tuple[str, ...]] = {}
        others: dict[str, tuple[str, ...]] = {}
        for job, outcome in zip(self.jobs, outcomes, strict=True):
            root = display_path(job.folder)
            for name, is_read in outcome.reach.environments.items():
                names = read if is_read else others
                names[root] = (*names.get(root, ()), name)
        groups = tuple(group for outcome in outcomes for group in outcome.groups)
        unchecked, errors = self._notices(outcomes)
        unchecked += self._not_read(outcomes, {notice.path for notice in (*unchecked, *errors)})
        shown = Shown(groups, unchecked, errors, self._coverage(outcomes), others, read)
        return masked(shown, self.options)

    def _not_read(self, outcomes: list[Outcome], said: set[str]) -> tuple[Notice, ...]:
        store, plans = self.options.store, {job.plan for job in self.jobs}
        return tuple(
            Notice(
                display_path(path), 1, "was not read: nothing that declares nodes uses this file"
            )
            for path in map(store.real_path, self._named_files)
            if _meant_by(store, path, self.config_of(path)) == path
            and display_path(path) not in said
            and path not in plans
            and not any(outcome.reach.reads.holds_any([path]) for outcome in outcomes)
        )

    def _notices(self, outcomes: list[Outcome]) -> tuple[tuple[Notice, ...], tuple[Notice, ...]]:
        self.require_environment(outcomes)
        unchecked = {notice for outcome in outcomes for notice in outcome.unchecked}
        unchecked.update(self._discovery.unread, self._undeclared_variables(outcomes))
        unchecked.update(self._in_no_example(outcomes, unchecked))
        errors = {notice for outcome in outcomes for notice in outcome.errors}
        errors.update(self._discovery.unreadable)
        unchecked = {notice for notice in unchecked if not self.accepts_gap(notice.path)}
        return tuple(merge_notices(unchecked)), tuple(sorted(errors))

    def accepts_gap(self, path: str) -> bool:
        return self.config_of(path).accepts_gap(os.path.abspath(path))

    def _in_no_example(self, outcomes: list[Outcome], said: set[Notice]) -> list[Notice]:
        """Returns the notices for module code that none of the module's examples enables.

        Only a run over the module's whole folder has seen all of its examples.
        """
        tried = {example for outcome in outcomes for example in outcome.reach.examples}
        places = {(notice.path, notice.line) for notice in said}
        return [
            notice
            for notice, _ in tried
            if (notice, True) not in tried
            and (notice.path, notice.line) not in places
            and any(
                is_within(os.path.abspath(notice.path), whole_folder)
                for whole_folder in self._whole_folders
            )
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


def _meant_by(store: Store, path: str, config: Config) -> str:
    """Maps a configuration or policy file to the folder that it applies to."""
    real = store.real_path(path)
    if os.path.basename(path) == FILE_NAME and store.exists(path):
        return os.path.dirname(real)
    if any(store.real_path(policy.path) == real for policy in config.policies):
        has_file = config.folder != Config().folder
        return config.folder if has_file else store.boundary_of(os.path.dirname(real))
    return path


def _folder_of(store: Store, path: str) -> str:
    return store.real_path(path if store.is_folder(path) else os.path.dirname(path))


def _work(verb: Verb, options: Options, task: tuple[Job, Config]) -> Outcome:
    from eksnglint.engine import lint
    from eksnglint.engine.guard import deep_recursion, guarded

    failed = Outcome.empty()
    with deep_recursion(), guarded(task[0].folder, failed.errors):
        if options.kubernetes:
            from eksnglint.engine import readiness

            return (readiness.show if verb == "show" else readiness.check)(*task, options)
        if verb == "show":
            return lint.show(*task, options)
        if verb == "diff":
            return lint.lint(*task, options, False, True)
        return lint.lint(*task, options, verb == "fix")
    return failed
