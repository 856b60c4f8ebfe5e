"""Examines one Terraform root or Terragrunt unit for module calls and upgrade obstacles."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from eksnglint.hcl import syntax as ast
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.span import InputError, Notice, Source, Span
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.resource import Unseen
from eksnglint.sources.eks_module import release
from eksnglint.sources.eks_module.group import calls_in
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.terraform.blocks import body_value
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.module import Module
from eksnglint.terraform.terragrunt import Config
from eksnglint.terraform.variables import sensitive_blocks
from eksnglint.upgrade import code, leftovers, obstacles, sensitive
from eksnglint.upgrade.calls import Call, Calls
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import addresses
from eksnglint.workspace.files import Files
from eksnglint.workspace.index import Index
from eksnglint.workspace.job import Job
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.names import TERRAGRUNT

_FROM, _TO = 20, 21
_GUIDE = (
    "https://github.com/terraform-aws-modules/terraform-aws-eks/blob/master/docs/"
    "UPGRADE-{major}.0.md"
)
_OTHER_UNIT = (
    r'(?:dependency\s+"([\w-]+)"\s*\{(?s:.){0,500}?config_path\s*=|([\w-]+)\s*=\s*read_terragrunt_config\()'
    r'\s*"([^"\n]*)"'
)


class Root:
    def __init__(
        self,
        job: Job,
        inventories: Mapping[str, Inventory],
        modules: list[Module],
        index: Index,
        trees: TreeCache,
    ) -> None:
        self.job, self.inventories, self._index, self._trees = job, inventories, index, trees
        tables = [inventory.resources for inventory in inventories.values()]
        self._sightings = [call for table in tables for call in calls_in(table)]
        unread = (found for table in tables for found in table.of_type(Unseen.type))
        self._unread = [
            found.node for found in unread if isinstance(found, Unseen) and found.is_call
        ]
        self._off = list(self._switched_off(modules))
        self._sightings += self._off
        self._old = [call for call in self._sightings if call.release.version[0] == _FROM]
        self.calls: list[Call] = []
        self.reasons: list[Notice] = []
        self.left: list[Notice] = []

    @property
    def releases(self) -> list[str]:
        return sorted({call.release.label for call in self._sightings})

    @property
    def call_files(self) -> set[str]:
        """Returns the files that name v20 of the module, so that their other readers can be
        found.
        """
        spans = [_source_of(call).place.at_key().span for call in self._old]
        return {span.source.path for span in spans if span.source.is_editable}

    @property
    def unchecked(self) -> list[Notice]:
        """Returns the notices that may hide a call of the module, if nothing at all was found."""
        held = self.inventories.values()
        is_blind = (
            not self._sightings
            and not self.reasons
            and not any(inventory.groups for inventory in held)
        )
        return [notice for inventory in held for notice in inventory.unchecked] if is_blind else []

    def refuse(self, objections: list[Notice]) -> None:
        if not objections:
            return
        # A wholly unknown group puts all its settings in doubt, so only that cause is reported.
        if unseen := [notice for call in self._old for notice in obstacles.unseen_members(call)]:
            self.reasons += unseen
            return
        self.reasons += objections
        for call in self._old:
            self.reasons += [
                *obstacles.unknowns(call),
                *obstacles.changed_meanings(call),
            ]

    def examine(self, calls: Calls) -> None:
        self.reasons += [notice for call in self._sightings for notice in _of_release(call)]
        for sighting in self._old:
            try:
                self._add(sighting, calls)
            except InputError as error:
                caller = sighting.node.place.in_own_code().at_key().span
                is_own = caller == sighting.node.place.at_key().span
                self.reasons.append(error.notice if is_own else Notice.at(caller, str(error)))
        if self._old:
            self.reasons += self._unreadable()
            self.left += leftovers.of_constraints(self._modules, self._old[0])
            self.left += leftovers.of_dependencies(self._modules, self._old)

    def _add(self, sighting: ModuleCall, calls: Calls) -> None:
        source = _source_of(sighting)
        if _is_unit(sighting):
            own = sighting.scope.evaluation.files.read(os.path.join(self.job.folder, TERRAGRUNT))
            files = dict.fromkeys([own, source.place.at_key().span.source])
            written = calls.add(sighting, source, [Span(file, 0, 0) for file in files])
            beside = [*sighting.scope.evaluation.files.sources(), *self._texts(self.job.folder)]
            self.reasons += obstacles.reads_of_variables(written[0], beside)
            self.reasons += obstacles.reads_of_inputs(written[-1], beside)
            for other, name in self._names_in_other_units():
                self.reasons += obstacles.reads_of_inputs(written[0], [other], f"{name}.")
        else:
            written = calls.add(sighting, None, [])
            texts = self._texts(os.path.dirname(written[0].span.source.path))
            self.reasons += obstacles.reads_of_outputs(written[0], texts)
            self.reasons += obstacles.addresses_of_cni(sighting, written[0], texts)
        self.calls += [call for call in written if not any(call is known for known in self.calls)]
        self.reasons += obstacles.of_sighting(sighting, written)
        self.reasons += sensitive.in_members(sighting, self._sensitive_variables)
        is_off = sighting in self._off
        self.left += (leftovers.of_switched_off if is_off else leftovers.of_sighting)(sighting)

    def _texts(self, folder: str) -> list[Source]:
        files, found = self._index.files, []
        for name in files.names_in(folder):
            with suppress(InputError):  # The error was reported when the root was read.
                if name.endswith((".tf", ".tofu")):
                    found.append(files.read(os.path.join(folder, name)))
        return found

    def _names_in_other_units(self) -> Iterator[tuple[Source, str]]:
        """Yields the file and name of each `dependency` or local that refers to this unit."""
        files = self._index.files
        key = "references to units", files.store, files.boundary
        for path, name, written in files.memo.once(key, lambda: _references_to_units(files)):
            if _may_lead_to(self.job.folder, os.path.dirname(path), written):
                with suppress(InputError):
                    yield files.read(path), name

    def configuration(self, folder: str) -> Configuration:
        return Configuration(folder, self._index.files, self._trees)

    @cached_property
    def _sensitive_variables(self) -> set[str]:
        return {block.labels[0] for block in sensitive_blocks(self.configuration(self.job.folder))}

    @cached_property
    def _modules(self) -> list[Configuration]:
        files = self._index.files
        folders = [
            folder
            for folder in self._index.closure(self.job.folder)
            if files.store.is_folder(folder)
        ]
        return [self.configuration(folder) for folder in folders if files.may_read(folder)]

    def _switched_off(self, walked: list[Module]) -> Iterator[ModuleCall]:
        """Yields calls disabled in every environment. They are upgraded too: v20 refuses provider
        6.
        """
        seen = {call.node.place.at_key().span.identity for call in self._sightings}
        seen |= {node.place.at_key().span.identity for node in self._unread}
        for module in walked:
            for block, source, found in _old_calls_in(module.configuration):
                kind = release.recognise(source, {})
                if kind and block.site.entry.identity not in seen:
                    seen.add(block.site.entry.identity)
                    address = f"{module.prefix}module.{block.labels[0]}"
                    value = body_value(block, module.scope, address)
                    arguments = Cursor(value, address, module.caller)
                    yield ModuleCall(address, arguments, found, kind.submodule, module.scope)

    def look_for_unseen_calls(self, calls: Calls) -> None:
        """Handles the calls that evaluation never reaches, or that declare no nodes.

        All roots must have been examined first.
        """
        unread = {node.place.at_key().span.identity for node in self._unread}
        unread |= {call.node.place.at_key().span.identity for call in self._sightings}
        for block, source, found in (
            call for configuration in self._modules for call in _old_calls_in(configuration)
        ):
            address, where = addresses.parse(source), block.site.entry
            if release.recognise(source, {}) is None:
                self.left.append(leftovers.of_other_submodule(block, address.folder, found))
            elif where.identity in unread:
                continue
            elif seen_by_another := calls.at(where):
                self.calls.append(seen_by_another)
            else:
                message = "the module that contains this call is disabled in every environment"
                self.reasons.append(Notice.at(where, f"{message}; enable it with --var"))
        for call in self._unread:
            source = call.get("source").text().chars
            if release.recognise(source, {}) or call.get("source").absent:
                self.reasons.append(
                    obstacles.at(call, "the module version of this call cannot be determined")
                )
            elif "terraform-aws-eks" in source and not call.get("cluster_name").absent:
                message = (
                    "this call is not read; if it is a fork of the module, change its source to "
                    "the upstream module"
                )
                self.reasons.append(obstacles.at(call, message))

    def _unreadable(self) -> Iterator[Notice]:
        for inventory in self.inventories.values():
            yield from inventory.errors
            yield from (
                notice
                for notice in inventory.unchecked
                if os.path.abspath(notice.path) in self.job.variable_files
            )


def _references_to_units(files: Files) -> list[tuple[str, str, str]]:
    """Returns the file, name and written path of each reference to a Terragrunt unit."""
    listing = Listing(files.store, files.boundary, files.boundary, lambda _: False, ())
    return [
        (path, label or local, written)
        for path in listing.files((".hcl",))
        for label, local, written in re.findall(_OTHER_UNIT, files.store.peek(path) or "")
    ]


def _may_lead_to(unit: str, start: str, written: str) -> bool:
    path = written.removeprefix("${get_terragrunt_dir()}/").removesuffix(TERRAGRUNT).rstrip("/")
    if "${" in path:
        return os.path.basename(path) == os.path.basename(unit)
    return os.path.normpath(os.path.join(start, path)) == unit


def _is_unit(call: ModuleCall) -> bool:
    body = call.node.place.body
    return not (body and body.block_type == "module")


def _source_of(call: ModuleCall) -> Cursor:
    if not _is_unit(call):
        return call.node.get("source")
    evaluation = call.scope.evaluation
    return Config(os.path.join(evaluation.unit, TERRAGRUNT), evaluation).source()


def _of_release(call: ModuleCall) -> Iterator[Notice]:
    major, version = call.release.version[0], call.node.get("version")
    is_old_spelling = not call.submodule and not call.node.get("cluster_name").absent
    if major < _FROM:
        message = f"the call is on {call.release.label}, and eksnglint upgrades only from v20"
        steps = "Earlier upgrades move resources in the state, so upgrade to v20 by hand first"
        yield obstacles.at(
            version, f"{message}. {steps}, starting with {_GUIDE.format(major=major + 1)}"
        )
    elif not call.release.allows_one_major and (major == _FROM or is_old_spelling):
        message = (
            "the version constraint allows more than one major version; pin the one last applied"
        )
        yield obstacles.at(version, message)


def _old_calls_in(module: Configuration) -> Iterator[tuple[ast.Block, str, release.Release]]:
    """Yields the block, source and release of each literal call of a release before v21."""
    for name in module.names("module"):
        with suppress(InputError):
            is_candidate = "terraform-aws-" in module.text("module", name)
            if is_candidate and (block := module.block("module", name)):
                given = [block.body.attributes.get(argument) for argument in ("source", "version")]
                source, version = (
                    code.plain_string(attribute.value) if attribute else "" for attribute in given
                )
                address = addresses.parse(source)
                found = release.resolve(address.ref or version, None)
                if release.recognise(address.package, {}) and found and found.version[0] < _TO:
                    yield block, source, found
