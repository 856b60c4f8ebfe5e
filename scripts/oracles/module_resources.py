"""The resources that a project makes, as plain data, and where two sets of them differ."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from module_copies import MARKER

from eksnglint.changes.aws import arguments_of
from eksnglint.changes.contents import Contents
from eksnglint.changes.judge import in_normal_form
from eksnglint.changes.normal_form import normalised
from eksnglint.config.settings import Options
from eksnglint.data.changes import TypeFacts
from eksnglint.engine.comparable import reading_of
from eksnglint.engine.guard import deep_recursion
from eksnglint.engine.job_reader import JobReader
from eksnglint.engine.run import Run
from eksnglint.model.content import OTHER_KEYS, Content, Form
from eksnglint.model.sent import Reading
from eksnglint.resources.inventory import Inventory

UNKNOWN = "(unknown)"
# Of these, the model has only the arguments that bear on nodes.
PARTLY_MODELLED = (
    "aws_eks_cluster",
    "aws_iam_role",
    "aws_security_group",
    "aws_eks_addon",
    "aws_eks_access_entry",
)
_USER_DATA = ("user_data", "user_data_base64")
_NAMING_KEYS = ("device_name", "resource_type", "key")


class Resource(NamedTuple):
    type: str
    arguments: dict[str, Any]


class Project(NamedTuple):
    resources: dict[str, Resource]  # By environment and address. A group holds its template.
    readings: list[Reading]


class Argument(NamedTuple):
    path: str
    # "undecided" if evaluating the source leaves it unknown.
    verdict: Literal["same", "different", "undecided"]
    modelled: Any = None
    real: Any = None


def read(folder: Path) -> Project:
    options = Options(cache=False, shows_user_data=True)
    run, project = Run([str(folder)], options), Project({}, [])
    with deep_recursion():
        for job in (job for job in run.jobs if job.folder == str(folder.resolve())):
            reader = JobReader(job, run.config_of(job.folder), run.options)
            for environment, inventory in reader.inventories(tries_other_files=False):
                reading = reading_of(inventory, environment, job.folder, reader)
                if inventory.errors:
                    sys.exit(f"a case cannot be read: {inventory.errors}")
                project.readings.append(reading)
                for address, resource in _resources(reading, inventory, Contents(reader.usage)):
                    project.resources[f"{environment} {address}".strip()] = resource
    return project


def _resources(
    reading: Reading, inventory: Inventory, contents: Contents
) -> Iterator[tuple[str, Resource]]:
    for group in map(in_normal_form, reading.groups):
        if group.type.startswith("aws_"):
            arguments = _plain(group.settings) | {"template": _plain(group.template)}
            yield group.resource, Resource(group.type, arguments)
    for made in inventory.resources.of_type(*PARTLY_MODELLED):
        given = Content(Form.MAP, "", {}, "").rebuilt(arguments_of(made, contents))
        normal = _plain(normalised(given, TypeFacts(sets=["*"])))
        blank = dict.fromkeys(made.node.names())
        yield made.address, Resource(made.type, blank | normal)


def _plain(content: Content, name: str = "") -> Any:
    if name in _USER_DATA and content.form in (Form.SCALAR, Form.TEXT):
        # The model abridges the module's own text, so only the user's part can be compared.
        return " ".join(["text", *MARKER.findall(content.shown)])
    if content.form is Form.SCALAR:
        return content.shown
    if content.form in (Form.OBJECT, Form.MADE) and "." in content.label:
        return f"from {content.label}"
    if content.form is Form.MAP:
        return {key: _plain(part, key) for key, part in content.parts.items()}
    if content.form not in (Form.LIST, Form.SET):
        return UNKNOWN
    members = [_plain(member) for member in content.members()]
    if name in ("tag", "tags") or len(members) > 1 or name == "block_device_mappings":
        for key in _NAMING_KEYS:
            if all(isinstance(member, dict) and key in member for member in members):
                return {_name_of(member[key]): member for member in members}
    if len(members) == 1 and isinstance(members[0], dict):
        return members[0]
    return sorted(members, key=str) if content.form is Form.SET else members


def _name_of(value: str) -> str:
    return OTHER_KEYS if value == UNKNOWN else value


def compare(modelled: Resource, real: Resource) -> Iterator[Argument]:
    is_partial = modelled.type in PARTLY_MODELLED
    yield from _compare(modelled.arguments, real.arguments, (), is_partial)


def _compare(
    modelled: Any, real: Any, path: tuple[str, ...], is_partial: bool
) -> Iterator[Argument]:
    name = ".".join(path)
    if real == UNKNOWN or (isinstance(real, list) and UNKNOWN in real):
        yield Argument(name, "undecided")
    elif not modelled and not real:
        return
    elif isinstance(modelled or {}, dict) and isinstance(real or {}, dict):
        if path and not (modelled and real) and UNKNOWN not in str(real):
            yield Argument(name, "different", modelled, real)
            return
        modelled, real = modelled or {}, real or {}
        absent = UNKNOWN if OTHER_KEYS in real else None
        for key in modelled if is_partial and not path else {**modelled, **real}:
            theirs = UNKNOWN if key == OTHER_KEYS and absent else real.get(key, absent)
            yield from _compare(modelled.get(key), theirs, (*path, key), is_partial)
    else:
        yield Argument(name, "same" if modelled == real else "different", modelled, real)
