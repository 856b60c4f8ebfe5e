"""Notices for module calls that may declare nodes, but whose code is not available."""

from __future__ import annotations

import re

from eksnglint.data import modules
from eksnglint.model.constraint import allows, parse_terms
from eksnglint.model.secrets import redact
from eksnglint.model.setting import Place
from eksnglint.model.span import Notice, display_path
from eksnglint.model.text import HOLE, SHOWN_HOLE
from eksnglint.terraform.module import why_unknown
from eksnglint.terraform.scope import Evaluation
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import addresses, lookalikes
from eksnglint.workspace.resolver import Missing

_FORK = r"/terraform-aws-eks$|^[^/]+/[^/]+/eks/aws$"
_RELEASE = r"v?((?:1[7-9]|2\d)\.\d+\.\d+)"


def unread_call(
    call: Place, source: str, version: str, missing: Missing, evaluation: Evaluation
) -> Notice:
    tool, root = (
        ("terragrunt", evaluation.unit) if evaluation.unit else ("terraform", evaluation.folder)
    )
    address = addresses.parse(source)
    package = redact(address.shown.replace(HOLE, SHOWN_HOLE))
    remedies = [missing.remedy or f"run `{tool} init` in {display_path(root) or '.'}"]
    if HOLE not in address.package:
        remedies.append(f"pass --module-path {package}=FOLDER")
    if re.search(_FORK, address.identity) and (
        release := re.search(_RELEASE, address.ref or version)
    ):
        line = f'module-sources: {{"{package}": {release[1]}}}'
        remedies.append(f"if it is a plain fork of the EKS module, put `{line}` in .eksnglint.yaml")
    message = f"{call.name} may declare nodes, but {missing.cause}: {', or '.join(remedies)}"
    return Notice.at(call.in_own_code().span, message)


def unread_folder(call: Place, source: str, missing: Missing) -> Notice:
    shown = source.replace(HOLE, SHOWN_HOLE)
    message = f"module {shown} is not read: {missing.cause}; {missing.remedy}"
    return Notice.at(call.in_own_code().span, message)


def may_declare_nodes(source: str, arguments: Cursor, text: str, name: str = "") -> bool:
    """Like `lookalikes.may_declare_nodes`, but also considers the arguments' values."""
    if any(_is_off(arguments, switch) for switch in ("create", "enabled")):
        return False
    if not lookalikes.may_declare_nodes(source, text, name):
        return False
    meant = [
        arguments.get(key)
        for key in arguments.names()
        if lookalikes.takes_node_arguments(f"{key}=")
    ]
    is_given_none = meant and all(value.unset or _is_off(value, "enabled") for value in meant)
    # A module that is named for nodes may have some by default.
    return not is_given_none or lookalikes.may_declare_nodes(source, text.partition("{")[0], name)


def _is_off(settings: Cursor, switch: str) -> bool:
    return settings.get(switch).boolean().value is False


def unknown_release(arguments: Cursor, constraint: str, installed: str | None) -> Notice:
    source, version = arguments.get("source"), arguments.get("version")
    is_version = parse_terms(constraint) is not None
    if HOLE in constraint or version.unknown:
        problem = (
            f"its version is unknown, as {why_unknown(source if HOLE in constraint else version)}"
        )
        remedy = "supply the missing value"
    elif is_version:
        oldest, newest = modules.releases()[0][0], modules.releases()[-1][0]
        is_installed = installed and allows(constraint, installed)
        problem = (
            f"its version ({installed if is_installed else constraint}) is outside the major "
            f"versions that eksnglint knows, v{oldest} to v{newest}"
        )
        remedy = "run eksnglint on the JSON of its plan instead"
    else:
        problem = f"its ref ({constraint}) is not a release that eksnglint knows"
        remedy = "for a commit, name the release in a comment after it, as `# v21.0.0`"
    line = f'module-sources: {{"{addresses.parse(source.text().shown()).shown}": VERSION}}'
    remedy += "" if parse_terms(constraint) else f", or put `{line}` in .eksnglint.yaml"
    return Notice.at(arguments.place.in_own_code().span, f"{arguments.name}: {problem}; {remedy}")
