"""The library interface."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from eksnglint.config.settings import Options
from eksnglint.engine.masking import masked
from eksnglint.engine.run import Run
from eksnglint.model.effect import DiffResult
from eksnglint.model.finding import CheckResult, Policy, ShowResult
from eksnglint.model.mask import Mask
from eksnglint.model.span import UsageError
from eksnglint.workspace.store import DISK

PathName = str | os.PathLike[str]


def make_options(
    variables: Iterable[str | tuple[str, str]],
    select: Iterable[str] | None,
    ignore: Iterable[str],
    config: PathName | None,
    cache: bool,
    workspace: str | None = None,
    environment: str | None = None,
    module_paths: Mapping[str, PathName] | None = None,
    policies: PathName | Iterable[PathName] = (),
    kubernetes: str | None = None,
) -> Options:
    """Validate what a caller asks for. `variables` holds file paths and (name, value) pairs."""
    if kubernetes is not None and not re.fullmatch(r"next|1\.\d{2,3}", str(kubernetes)):
        raise UsageError(f"--kubernetes takes a minor version such as 1.35, or next: {kubernetes}")
    given = list(variables)
    for entry in given:
        if isinstance(entry, str) and not DISK.exists(entry):
            raise UsageError(f"{entry}: no such variable file")
    folders = {source: os.fspath(folder) for source, folder in (module_paths or {}).items()}
    for folder in folders.values():
        if not DISK.is_folder(folder):
            raise UsageError(f"{folder}: no such module folder")
    return Options(
        tuple(os.path.abspath(entry) if isinstance(entry, str) else entry for entry in given),
        None if select is None else tuple(select),
        tuple(ignore),
        os.fspath(config) if config else None,
        cache,
        workspace=workspace or os.environ.get("TF_WORKSPACE") or None,
        environment=environment,
        module_paths={source: DISK.real_path(folder) for source, folder in folders.items()},
        tf_vars={
            name.removeprefix("TF_VAR_"): text
            for name, text in os.environ.items()
            if name.startswith("TF_VAR_")
        },
        data_dir=os.environ.get("TF_DATA_DIR", ""),
        policies=_policies_in(_names(policies)),
        mask=Mask(set()),
        kubernetes=kubernetes,
    )


def _policies_in(files: list[str]) -> tuple[Policy, ...]:
    if not files:
        return ()
    from eksnglint.config.policy_file import read_policy_files  # It needs YAML; most runs do not.

    return read_policy_files(DISK, files)


def _names(paths: PathName | Iterable[PathName]) -> list[str]:
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def check(
    paths: PathName | Iterable[PathName] = ".",
    *,
    var_files: Iterable[PathName] = (),
    variables: Mapping[str, str] | None = None,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    config: PathName | None = None,
    cache: bool = True,
    workspace: str | None = None,
    environment: str | None = None,
    module_paths: Mapping[str, PathName] | None = None,
    policies: PathName | Iterable[PathName] = (),
    kubernetes: str | None = None,
    render: bool = True,
) -> CheckResult:
    """Lint the paths. Unreadable input is in the result's `errors`; wrong arguments raise."""
    given: list[str | tuple[str, str]] = [*_names(var_files), *(variables or {}).items()]
    run = Run(
        _names(paths),
        make_options(
            given,
            select,
            ignore,
            config,
            cache,
            workspace,
            environment,
            module_paths,
            policies,
            kubernetes,
        )._replace(render=render),
    )
    run.require_known_rules()
    return masked(run.check(run.outcomes("check"), run.baseline(None)), run.options)


def show(
    paths: PathName | Iterable[PathName] = ".",
    *,
    var_files: Iterable[PathName] = (),
    variables: Mapping[str, str] | None = None,
    config: PathName | None = None,
    cache: bool = True,
    workspace: str | None = None,
    environment: str | None = None,
    module_paths: Mapping[str, PathName] | None = None,
    policies: PathName | Iterable[PathName] = (),
    group: str | None = None,
    all_environments: bool = False,
    show_user_data: bool = False,
    kubernetes: str | None = None,
    render: bool = True,
) -> ShowResult:
    """What each node group under the paths gets."""
    given: list[str | tuple[str, str]] = [*_names(var_files), *(variables or {}).items()]
    shown = Run(
        _names(paths),
        make_options(
            given,
            None,
            (),
            config,
            cache,
            workspace,
            environment,
            module_paths,
            policies,
            kubernetes,
        )._replace(
            shows_user_data=show_user_data, render=render, all_environments=all_environments
        ),
    ).show()
    return (shown if group is None else shown.only(group)).as_result()


def diff(
    paths: PathName | Iterable[PathName] = ".",
    *,
    base: str = "HEAD",
    plan: PathName | None = None,
    var_files: Iterable[PathName] = (),
    variables: Mapping[str, str] | None = None,
    config: PathName | None = None,
    cache: bool = True,
    workspace: str | None = None,
    environment: str | None = None,
    module_paths: Mapping[str, PathName] | None = None,
    policies: PathName | Iterable[PathName] = (),
    show_user_data: bool = False,
    render: bool = True,
) -> DiffResult:
    """What applying the working tree does to the nodes of a git revision, or else a `plan`."""
    from eksnglint.engine.diff import since_revision

    given: list[str | tuple[str, str]] = [*_names(var_files), *(variables or {}).items()]
    options = make_options(
        given, None, (), config, cache, workspace, environment, module_paths, policies
    )._replace(shows_user_data=show_user_data, render=render)
    if plan is not None:
        from eksnglint.engine.plan_diff import of_plan

        return of_plan(os.fspath(plan), options)
    return since_revision(_names(paths), base, options)
