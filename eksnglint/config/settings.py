"""Settings: the optional `.eksnglint.yaml`, and what the command line adds."""

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from eksnglint.data.catalogue import default_rules, names_with
from eksnglint.model.finding import SEVERITIES, Policy, Severity
from eksnglint.model.mask import Mask
from eksnglint.workspace.memo import Memo
from eksnglint.workspace.resolver import ModuleSettings
from eksnglint.workspace.store import DISK, Store

FILE_NAME = ".eksnglint.yaml"
UNCHECKED = "unchecked"  # Accepted in place of a rule name in `per-path-ignores`.

# Variable files and (name, value) pairs, in the order given.
Variables = tuple[str | tuple[str, str], ...]


FailOn = Severity | Literal["never"]
FAIL_ON: tuple[FailOn, ...] = (*SEVERITIES, "never")


class Environment(NamedTuple):
    name: str
    root: str
    variable_files: tuple[str, ...]
    workspace: str | None = None
    values_files: tuple[str, ...] = ()
    is_of_a_chart: bool = False
    env: Mapping[str, str] = {}  # What Terragrunt's `get_env` gives.


class Config(NamedTuple):
    folder: str = os.sep  # Path patterns are relative to this folder.
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severity: Mapping[str, Severity] = {}
    exclude: tuple[str, ...] = ()
    per_path_ignores: Mapping[str, tuple[str, ...]] = {}
    ebs_encryption_by_default: bool = False
    module_sources: Mapping[str, str | None] = {}
    module_paths: Mapping[str, str] = {}
    environments: tuple[Environment, ...] = ()
    baseline: str | None = None
    fail_on: FailOn | None = None
    fail_on_unchecked: bool = False
    render: bool = True
    policies: tuple[Policy, ...] = ()  # Includes the policies from `--policies`.

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and self._matches(path, self.exclude)

    def hides(self, rule: str, path: str) -> bool:
        patterns = [
            p for p, rules in self.per_path_ignores.items() if rule in rules or "all" in rules
        ]
        return self.excludes(path) or (bool(patterns) and self._matches(path, patterns))

    def accepts_gap(self, path: str) -> bool:
        """Whether `per-path-ignores` hides the unchecked notices for this path."""
        patterns = [p for p, rules in self.per_path_ignores.items() if UNCHECKED in rules]
        return bool(patterns) and self._matches(path, patterns)

    def _matches(self, path: str, patterns: Iterable[str]) -> bool:
        """A pattern matches a file or any folder above it. One without `/` matches at any depth."""
        parts = os.path.relpath(path, self.folder).split(os.sep)
        prefixes = ["/" + "/".join(parts[: count + 1]) for count in range(len(parts))]
        for pattern in patterns:
            bare = pattern.removeprefix("./").removesuffix("/**").rstrip("/")
            is_anchored = "/" in pattern.rstrip("/")
            glob = ("/" + bare.lstrip("/") if is_anchored else f"*/{bare}").replace("/**/", "*/")
            if parts[0] != ".." and (
                bare in (".", "") or any(fnmatchcase(prefix, glob) for prefix in prefixes)
            ):
                return True
        return False


class Options(NamedTuple):
    """What one run was asked for."""

    variables: Variables = ()
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    config_file: str | None = None
    cache: bool = True
    render: bool = True  # Whether Helm and Kustomize may be started.
    store: Store = DISK
    configured_in: Store | None = None  # Lets both sides of a diff use the new configuration.
    workspace: str | None = None
    workspaces: tuple[str, ...] = ()  # Known to exist, though the code may not name them.
    environment: str | None = None  # If set, only this environment is read.
    all_environments: bool = False  # Makes `show` read every environment, as `check` does.
    module_paths: Mapping[str, str] = {}
    tf_vars: Mapping[str, str] = {}  # The `TF_VAR_` variables, by the names that they set.
    data_dir: str = ""
    policies: tuple[Policy, ...] = ()
    reads_excluded: bool = False  # Reads excluded folders too, since they may use an edited file.
    shows_user_data: bool = False
    mask: Mask | None = None  # Collects the words that must not be printed, across runs.
    kubernetes: str | None = None  # The version to judge clusters at, or "next".
    builds_fixes: bool = True  # False for the old side of a diff, which needs no fixes.
    memo: Memo | None = None  # A cache to share between runs. By default each has its own.

    @property
    def settings_store(self) -> Store:
        return self.configured_in or self.store

    @property
    def sees_every_environment(self) -> bool:
        return not (self.variables or self.workspace or self.environment or self.kubernetes)

    def modules(self, config: Config) -> ModuleSettings:
        paths = {**config.module_paths, **self.module_paths}
        return ModuleSettings(config.module_sources, paths, self.data_dir)

    def given_files(self, config: Config) -> list[str]:
        """The variable files that options and configured environments name."""
        configured = (file for listed in config.environments for file in listed.variable_files)
        return [*(entry for entry in self.variables if isinstance(entry, str)), *configured]

    def given_text(self, config: Config) -> str:
        """The values of variables that options and configured environments give, as written."""
        pairs = [entry for entry in self.variables if not isinstance(entry, str)]
        texts = [self.store.peek(file) or "" for file in self.given_files(config)]
        return "\n".join([*texts, *(text for _, text in pairs), *self.tf_vars.values()])

    def rules(self, config: Config) -> list[str]:
        chosen = self.select if self.select is not None else config.select
        usual = {*default_rules(), *(policy.name for policy in config.policies)}
        wanted = usual if chosen is None else set(chosen)
        if self.select is None:
            wanted |= set(config.extend_select)
        unwanted = {*self.ignore, *(set(config.ignore) - set(self.select or ()))}
        names = names_with(config.policies)
        return [name for name in names if wanted & {name, "all"} and name not in unwanted]
