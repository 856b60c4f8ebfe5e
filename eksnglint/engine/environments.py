"""The sets of variable values and workspaces under which a root is checked."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from eksnglint.config.settings import Config, Options
from eksnglint.model.outcome import Setup
from eksnglint.model.span import InputError
from eksnglint.terraform import tfvars
from eksnglint.terraform.choices import Choices
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.scope import Evaluation
from eksnglint.workspace.job import Job

DEFAULT = "default"


def setups_of(
    job: Job,
    config: Config,
    options: Options,
    evaluation: Evaluation,
    load: Callable[[str], Configuration],
) -> list[Setup]:
    """Returns a root's environments. Unreadable variable files are reported on `evaluation`."""
    given, workspace = options.variables, options.workspace
    plain = [Setup(DEFAULT, given, workspace)]
    if any(isinstance(entry, str) for entry in given):
        return plain
    if listed := [
        environment
        for environment in config.environments
        if environment.root == job.folder and not environment.is_of_a_chart
    ]:
        return [
            Setup(
                environment.name,
                (*environment.variable_files, *given),
                environment.workspace or workspace,
                environment=environment.env,
            )
            for environment in listed
            if not workspace or environment.workspace in (None, workspace)
        ] or plain
    if not job.is_root:
        return plain
    configuration = load(job.folder)
    named: list[Setup] = []
    set_by_name: set[str] = set()
    for path in job.variable_files:
        try:
            declared = tfvars.read_file(path, evaluation).keys() & set(
                configuration.names("variable")
            )
        except InputError as error:
            # Nobody asked for this file, and it may be an example with blanks to fill in.
            message = f"this variable file is not checked as an environment: {error}"
            evaluation.unchecked.append(error.notice._replace(message=message))
            continue
        if declared:
            set_by_name |= declared
            name = os.path.relpath(path, job.folder).replace(os.sep, "/")
            named.append(Setup(name, (path, *given), workspace, is_from_a_file=True))
    if own := [setup for setup in named if setup.short_name == workspace]:
        return own
    # A root that cannot be planned without one of those files has no default environment.
    needed = {name for name in set_by_name if "default" not in configuration.text("variable", name)}
    for path in tfvars.auto_loaded(evaluation, job.folder) if needed else ():
        with suppress(InputError):
            needed -= tfvars.read_file(path, evaluation).keys()
    return (
        named if needed - {entry[0] for entry in given} - options.tf_vars.keys() else plain + named
    )


def in_workspaces(setup: Setup, names: Choices, others: Sequence[Setup]) -> list[Setup]:
    """Returns a setup for each workspace that the code names.

    A variable file that is named after a workspace is used only in that workspace.
    """
    if setup.is_from_a_file and setup.short_name in names.found:
        return [setup._replace(workspace=setup.short_name)]
    taken = {setup.short_name for setup in others if setup.is_from_a_file}
    workspaces = dict.fromkeys([*names.found, *([] if names.is_closed else [DEFAULT])])
    return [
        setup._replace(
            name=name if setup.name == DEFAULT else f"{setup.name}@{name}", workspace=name
        )
        for name in workspaces
        if name not in taken
    ]


def name_of_given_files(
    job: Job, config: Config, options: Options, auto_loaded: Sequence[str]
) -> str:
    """Returns the name that a run without `--var-file` gives the environment of those files."""
    given = [
        options.store.real_path(entry) for entry in options.variables if isinstance(entry, str)
    ]
    for listed in config.environments:
        if given and listed.root == job.folder and list(listed.variable_files) == given:
            return listed.name
    found = {options.store.real_path(path): path for path in job.variable_files}
    names = [
        os.path.relpath(found.get(path, path), job.folder).replace(os.sep, "/")
        for path in given
        if path not in auto_loaded
    ]
    return "+".join(names) or DEFAULT


def names_in_workspace(name: str, workspace: str, names: Choices) -> tuple[str, ...]:
    """Returns this environment's names in a run without `--workspace`, most specific first."""
    if not names.is_asked_for or Setup(name, (), None).short_name == workspace:
        return (name,)
    own = workspace if name == DEFAULT else f"{name}@{workspace}"
    if workspace in names.found:
        return (own,)
    # A baseline entry for the workspaces that the code does not name applies here too.
    return (own, name) if name == DEFAULT else (own, name, f"{name}@{DEFAULT}")
