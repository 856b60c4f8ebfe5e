"""The options that several commands share, and the run that they describe."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from eksnglint.api import make_options
from eksnglint.config.settings import Options
from eksnglint.data import catalogue
from eksnglint.engine.run import Run
from eksnglint.model import limits
from eksnglint.model.span import STDIN, UsageError
from eksnglint.report.terminal import Terminal
from eksnglint.workspace.store import DISK, Overlay

VARIABLE_ORDER = "eksnglint.variable-order"


def complete_rule(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    before, comma, last = typed.rpartition(",")
    return [before + comma + name for name in catalogue.rule_names() if name.startswith(last)]


color_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="Default: auto, which colors a terminal unless NO_COLOR is set.",
)
config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, readable=False),
    help="Use this file instead of the nearest .eksnglint.yaml.",
)
policies_option = click.option(
    "--policies",
    multiple=True,
    type=click.Path(dir_okay=False, readable=False),
    help="Add the policies in this file.",
)
kubernetes_option = click.option(
    "--kubernetes",
    metavar="VERSION",
    help="Check each cluster as if it ran this version. `next` means its next minor version.",
)


stdin_option = click.option(
    "--stdin-filename",
    metavar="PATH",
    type=click.Path(dir_okay=False, readable=False),
    help="Read standard input as the unsaved text of this file.",
)


def takes_settings(command: Callable[..., None]) -> Callable[..., None]:
    file = click.Path(dir_okay=False, readable=False)
    for option in (
        policies_option,
        config_option,
        click.option(
            "--module-path",
            multiple=True,
            metavar="SOURCE=FOLDER",
            help="Read a remote module's code from a folder.",
        ),
        click.option(
            "--no-render",
            is_flag=True,
            help="Do not run Helm or Kustomize. Charts and overlays are reported as unchecked.",
        ),
        click.option("--environment", metavar="NAME", help="Read only this environment."),
        click.option(
            "--workspace", metavar="NAME", help="Set terraform.workspace. Default: TF_WORKSPACE."
        ),
        click.option(
            "--var",
            multiple=True,
            metavar="NAME=VALUE",
            help=("Set a variable of the root module."),
        ),
        click.option(
            "--var-file", multiple=True, type=file, help="Read variables from a .tfvars file."
        ),
    ):
        command = option(command)
    return command


def reads_a_tree(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        color_option,
        click.option(
            "--show-user-data",
            is_flag=True,
            help="Print raw user data. It may contain secrets that eksnglint cannot mask.",
        ),
        click.option("--no-cache", is_flag=True, help="Do not use the cache of parsed files."),
        takes_settings,
        click.argument("paths", nargs=-1, type=click.Path(allow_dash=True, readable=False)),
    ):
        command = option(command)
    return command


def _rule_list(values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def options_of(given: dict[str, Any]) -> Options:
    if any("=" not in pair for pair in given["var"]):
        raise UsageError("--var takes NAME=VALUE")
    if any("=" not in pair for pair in given["module_path"]):
        raise UsageError("--module-path takes SOURCE=FOLDER")
    queues = {
        "--var": [tuple(pair.split("=", 1)) for pair in given["var"]],
        "--var-file": [*given["var_file"]],
    }
    order = click.get_current_context().meta[VARIABLE_ORDER]
    variables = [queues[flag].pop(0) for flag in order if queues[flag]]
    select = _rule_list(given["select"]) if given.get("select") else None
    options = make_options(
        variables,
        select,
        _rule_list(given.get("ignore", ())),
        given["config"],
        not given.get("no_cache"),
        given["workspace"],
        given["environment"],
        {
            source: os.path.expanduser(folder)
            for source, _, folder in (pair.rpartition("=") for pair in given["module_path"])
        },
        given.get("policies", ()),
        given.get("kubernetes"),
    )
    options = options._replace(shows_user_data=bool(given.get("show_user_data")))
    options = options._replace(render=not given.get("no_render"))
    options = options._replace(all_environments=bool(given.get("all_environments")))
    unsaved = given.get("stdin_filename")
    if unsaved or "-" in (*given.get("paths", ()), given.get("plan")):
        content = sys.stdin.buffer.read(limits.PLAN_BYTES + 1)
        path = DISK.real_path(unsaved) if unsaved else STDIN
        options = options._replace(store=Overlay(DISK, {path: content}))
    return options


def workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def start(terminal: Terminal, given: dict[str, Any]) -> Run:
    paths = given["paths"] or ["."]
    if unsaved := given.get("stdin_filename"):
        paths = [unsaved if path == "-" else path for path in given["paths"] or ["-"]]
    run = Run(paths, options_of(given), workers(), terminal.progress)
    run.require_known_rules()
    return run
