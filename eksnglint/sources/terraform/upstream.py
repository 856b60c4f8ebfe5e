"""The outputs of other roots and units, which arrive through remote state or a `dependency`.

They are never a group's known value, as the other root may not have been applied. `diff` only
compares what they are computed from.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache

from eksnglint.model.span import InputError
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.made import Made, supplied
from eksnglint.resources.resource import Declaration, Resource
from eksnglint.sources.terraform import terragrunt_unit
from eksnglint.sources.terraform.backend import backends_of, location_of
from eksnglint.sources.terraform.root import RootReader, model_of
from eksnglint.terraform import operators, terragrunt_values
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.graph import Graph
from eksnglint.terraform.module import Module
from eksnglint.terraform.scope import Evaluation, InstalledCode
from eksnglint.terraform.terragrunt import Config
from eksnglint.terraform.tfvars import RootValues, auto_loaded
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value, mapping, string, unknown
from eksnglint.workspace.index import Index
from eksnglint.workspace.names import TERRAGRUNT
from eksnglint.workspace.resolver import Missing
from eksnglint.workspace.roots import Roots

# Gives an output by its name, or all of them for an empty name.
Outputs = Callable[[str], Value | None]


class Upstream:
    def __init__(
        self,
        index: Index,
        roots: Roots | None,
        evaluation_in: Callable[[str], Evaluation],
        load: Callable[[str], Configuration],
        graph: Graph,
    ) -> None:
        self._index, self._roots, self._load, self._graph = index, roots, load, graph
        self._blank_evaluation = evaluation_in
        self._unit, self._root = cache(self._read_unit), cache(self._read_root)
        self.outputs = cache(self._outputs)

    def _outputs(self, source: str | Resource, name: str) -> list[Value]:
        """`source` is a unit's folder, or a remote state, which may fit several roots."""
        found = [self._unit(source)] if isinstance(source, str) else self._behind(source, name)
        try:
            return [value for outputs in found if outputs and (value := outputs(name))]
        except InputError:
            return []  # The error is reported when that root is checked.

    def _reader(self, folder: str) -> tuple[Evaluation, RootReader]:
        evaluation = self._blank_evaluation(folder)
        reader = evaluation.models = RootReader(Inventory(), self._index, self._graph, [])
        return evaluation, reader

    def _behind(self, state: Resource, name: str) -> Iterator[Outputs]:
        wanted = _known(location_of(state.node.block("config")))
        for folder, variable_files in self._roots.with_output(name) if self._roots else ():
            located = [_known(location_of(own.node)) for own in backends_of(self._root(folder, ""))]
            is_elsewhere = any(
                location[key] != wanted[key]
                for location in located
                for key in location.keys() & wanted.keys() - {"path"}
            )
            for file in () if is_elsewhere else ("", *variable_files):
                yield _outputs_of(self._root(folder, file))

    def _read_root(self, folder: str, variable_file: str) -> Module:
        (evaluation, _), configuration = self._reader(folder), self._load(folder)
        values = RootValues(evaluation, configuration)
        for entry in filter(None, [*auto_loaded(evaluation, folder), variable_file]):
            values.add(entry)
        return Module(configuration, evaluation, values.inputs(), self._load)

    def _read_unit(self, folder: str) -> Outputs | None:
        evaluation, reader = self._reader(folder)
        evaluation.unit, path = folder, os.path.join(folder, TERRAGRUNT)
        if not (evaluation.files.contains(path) and evaluation.files.store.is_file(path)):
            return None
        with evaluation.quietly():
            config = Config(path, evaluation)
            source, text = terragrunt_unit.source_of(config, evaluation)
            found = terragrunt_unit.locate(source, text, evaluation)
            if isinstance(found, Missing) or reader.recognises(text):
                return _of_remote_module(config, source, reader)
            added = terragrunt_values.added_files(config, evaluation)
            module = terragrunt_unit.module_of(config, found, added, evaluation, self._load)
            return _outputs_of(module)
        return None


def _known(location: dict[str, Value]) -> dict[str, str]:
    texts = {key: Cursor(value, key, None).string().value for key, value in location.items()}
    return {key: text for key, text in texts.items() if text}


def _outputs_of(module: Module) -> Outputs:
    def output(name: str) -> Value | None:
        if name:
            return module.output(name)
        values = {name: module.output(name) for name in module.configuration.names("output")}
        return mapping({name: value for name, value in values.items() if value})

    return output


def _of_remote_module(config: Config, source: Cursor, reader: RootReader) -> Outputs:
    """Returns the outputs of a unit, treating the unit as a call of its remote module."""
    inputs = config.inputs()
    node = Cursor(inputs._replace(sites=inputs.sites or source.place.sites), "dependency", None)
    arguments = {name: supplied(node.get(name)) for name in node.names()}
    if node.partial:
        arguments["inputs"] = inputs
    # A pinned release changes no output by itself, as with a `version` argument.
    arguments["source"] = string(source.text().chars.partition("?")[0])
    call = Made("module", node.name, Declaration(node.name, node.place), arguments)
    call.mode = "module"
    outputs = unknown("they are not evaluated").made_by("module", lambda: [call])
    recognised = reader.recognise(source.text().chars)
    nowhere = InstalledCode(None, lambda: Missing("", ""))
    model = model_of(node, recognised, config.scope, nowhere) if recognised else None

    def output(name: str) -> Value:
        modelled = model.output(name) if model else None
        return modelled or operators.index(outputs, string(name))

    return output
