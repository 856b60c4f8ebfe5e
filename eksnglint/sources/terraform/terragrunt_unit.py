"""A Terragrunt unit: the module that it names, with the files and values that it adds."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from eksnglint.model.span import InputError, Notice, Source
from eksnglint.model.text import HOLE
from eksnglint.resources.made import supplied
from eksnglint.resources.resource import Resource
from eksnglint.resources.table import BACKEND, PROVIDER
from eksnglint.sources.terraform.backend import backend
from eksnglint.sources.terraform.root import RootReader, model_of
from eksnglint.sources.terraform.unread_calls import may_declare_nodes, unread_call
from eksnglint.terraform import terragrunt_values
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.configuration import Configuration, blocks_of
from eksnglint.terraform.graph import Graph
from eksnglint.terraform.module import Module, why_unknown
from eksnglint.terraform.scope import Evaluation, InstalledCode, Scope
from eksnglint.terraform.terragrunt import Config
from eksnglint.terraform.tfvars import Entry, RootValues
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import LazyItems, Map, Value, mapping, reason_of, unknown
from eksnglint.workspace import addresses, lookalikes
from eksnglint.workspace.index import Index
from eksnglint.workspace.names import TERRAGRUNT
from eksnglint.workspace.resolver import Missing, local_module


def read_unit(
    evaluation: Evaluation,
    reader: RootReader,
    load: Callable[[str], Configuration],
    index: Index,
    environment: Mapping[str, str],
    given: Sequence[Entry],
) -> None:
    """Reads a unit. `environment` has the `TF_VAR_` variables, and `given` the command line's."""
    unit, files = evaluation.folder, evaluation.files
    evaluation.unit, path = unit, os.path.join(unit, TERRAGRUNT)
    try:
        config = Config(path, evaluation)
        source, text = source_of(config, evaluation)
    except InputError as error:
        # The unit cannot be parsed, so only its name and text show whether it concerns nodes.
        is_ours = lookalikes.is_a_name_for_nodes(os.path.basename(unit)) or index.is_relevant_text(
            files.store.peek(path) or ""
        )
        (evaluation.errors if is_ours else evaluation.unchecked).append(error.notice)
        return
    recognised = reader.recognise(text)
    found = "" if recognised else locate(source, text, evaluation)
    if isinstance(found, Missing):
        if _may_declare_nodes(source, text, config, evaluation):
            place = source.place.at_key()._replace(name=_address(evaluation))
            evaluation.unchecked.append(unread_call(place, text, "", found, evaluation))
            parts = {"source": lambda: source.value, "inputs": config.inputs}
            items = LazyItems(parts.keys, lambda name: parts[name]() if name in parts else None)
            reader.pass_over(Cursor(Value(Map(items), place.sites), place.name, None))
        return
    evaluation.working_folders = [unit, *_working_copies(evaluation, text)]
    leads = [found, unit, *index.installed_under(evaluation.working_folders)]
    if (
        not recognised
        and not any(map(index.reaches_relevant, leads))
        and not _generates_nodes(config, index)
    ):
        return
    added = terragrunt_values.added_files(config, evaluation)
    evaluation.unchecked += _other_source(config, evaluation)
    reader.add_unit(partial(_surroundings, config))
    if found:
        reader.read_module(module_of(config, found, added, evaluation, load, environment, given))
    elif recognised:
        inputs, values = config.inputs(), RootValues(evaluation, None)
        values.add_environment(environment)
        terragrunt_values.add_to(values, config, added, evaluation, given)
        overridden = _overridden(inputs, values)._replace(sites=inputs.sites or source.place.sites)
        arguments = Cursor(overridden, _address(evaluation), None)

        # Terragrunt copies these files next to the module's own, so they can read its variables.
        def added_code() -> Iterator[Source]:
            yield from (Source(path, files.peek(path)) for path in sorted(index.folder(unit).files))
            for name, block in config.generated().items():
                yield Source(f"{name}.tf", block.get("contents").text().shown())

        beside = Graph(cache(lambda: list(added_code())), evaluation.trees)

        def is_read(name: str) -> bool:
            return beside.reads_key(name) or any(beside.uses_of(f"var.{name}"))

        installation = InstalledCode(None, lambda: locate(source, text, evaluation))
        model = model_of(arguments, recognised, config.scope, installation)
        reader.add_call(model, arguments, recognised, installation, is_read)


def source_of(config: Config, evaluation: Evaluation) -> tuple[Cursor, str]:
    """Returns the unit's `source` and its text, which is "." if the unit names no source."""
    source = config.source()
    source, _ = _local_and_released(source, evaluation) or (source, None)
    return source, "." if source.absent else source.text().chars


def module_of(
    config: Config,
    folder: str,
    added: terragrunt_values.AddedFiles,
    evaluation: Evaluation,
    load: Callable[[str], Configuration],
    environment: Mapping[str, str] = {},
    given: Sequence[Entry] = (),
) -> Module:
    inputs = config.inputs()
    sites = inputs.sites or config.source().place.sites
    arguments = Cursor(inputs._replace(sites=sites), _address(evaluation), None)
    inner, texts = evaluation.within(folder), terragrunt_values.as_text(added)
    configuration = Configuration(folder, evaluation.files, evaluation.trees, texts)
    values = RootValues(inner, configuration)
    values.add_environment(environment)
    terragrunt_values.add_to(values, config, added, inner, given)
    # Terragrunt passes inputs as environment variables, which have the lowest precedence.
    root_inputs = values.inputs(lambda name: values.as_parsed(name, arguments.get(name).value))
    return Module(configuration, inner, root_inputs, load, arguments.place if sites else None)


def _surroundings(config: Config, type: str) -> Iterator[Resource]:
    """The backend and providers that Terragrunt writes beside the module."""
    evaluation = config.scope.evaluation
    if type == BACKEND and (state := config.remote_state()):
        yield backend(supplied(state.get("backend")), state.block("config"))
    for generated in config.generated().values() if type == PROVIDER else ():
        source = terragrunt_values.source_of(generated.get("contents"))
        with evaluation.quietly():
            for block in blocks_of(source, "generated.tf", evaluation.trees):
                if (block.type, *block.labels) == (PROVIDER, "aws"):
                    yield Declared(block.parsed, "provider.aws", Scope(evaluation), None, True)


def _address(evaluation: Evaluation) -> str:
    relative = os.path.relpath(evaluation.unit, evaluation.files.boundary)
    return f'terragrunt["{relative.replace(os.sep, "/")}"]'


def _is_path(source: str) -> bool:
    return (addresses.is_local(source) or os.path.isabs(source)) and HOLE not in source


def _other_source(config: Config, evaluation: Evaluation) -> Iterator[Notice]:
    """Yields a notice if the unit may take its folder from another repository instead."""
    source = config.source()
    if choices := _local_and_released(source, evaluation):
        released = choices[1].text()
        if not evaluation.resolver.is_this_repository(addresses.parse(released.chars)):
            message = f"the source may also be {released.shown()}, which is not read"
            yield Notice.at(source.place.span, message)


def _local_and_released(source: Cursor, evaluation: Evaluation) -> tuple[Cursor, Cursor] | None:
    """If the source is either a local folder or a release of it, returns the two."""
    basis = source.value.basis if source.value and source.wholly_unknown else None
    if not basis or basis.operation != "either":
        return None
    branches = (value for value in basis.inputs[1:] if isinstance(value, Value))
    choices = [Cursor(branch, source.name, source.place) for branch in branches]
    for local, remote in (choices, choices[::-1]):
        path, address = local.text().chars, addresses.parse(remote.text().chars)
        is_same = _is_path(path) and os.path.normpath(
            os.path.join(evaluation.unit, path)
        ) == os.path.normpath(os.path.join(evaluation.files.boundary, address.folder))
        if is_same:
            return local, remote
    return None


def locate(source: Cursor, text: str, evaluation: Evaluation) -> str | Missing:
    if source.unknown:
        return Missing(
            f"its source is unknown, as {why_unknown(source)}", "give that value a default"
        )
    files, resolver = evaluation.files, evaluation.resolver
    if _is_path(text):
        folder = files.store.real_path(os.path.join(evaluation.unit, text.replace("\0", "")))
        return local_module(text, folder, files)
    return resolver.find(text, installed=resolver.installed_by_terragrunt(evaluation.unit, text))


def _may_declare_nodes(source: Cursor, text: str, config: Config, evaluation: Evaluation) -> bool:
    """Whether an unread unit looks like it has nodes. An unknown source is judged by its paths."""
    written = re.findall(r'[^"{}\s]*/[^"$\s]*', source.place.span.text) if source.unknown else []
    if lookalikes.is_beside_the_nodes(text):
        return False
    unchecked, errors = len(evaluation.unchecked), len(evaluation.errors)
    inputs = Cursor(config.inputs(), "inputs", None)
    # Included files hold other units' settings too, so search only this unit's file and its input
    # names.
    own = os.path.join(evaluation.unit, TERRAGRUNT)
    texts = [evaluation.files.store.peek(own) or "", *(f"{key} =" for key in inputs.names())]
    if inputs.wholly_unknown:
        texts += (file.text for file in evaluation.files.sources() if file.path.endswith(".hcl"))
    settings, name = "\n".join(texts), os.path.basename(evaluation.unit)
    is_suspect = any(may_declare_nodes(path, inputs, settings, name) for path in (text, *written))
    # The inputs were evaluated only to answer this, so drop any errors that they produced.
    del evaluation.unchecked[unchecked:], evaluation.errors[errors:]
    return is_suspect


def _working_copies(evaluation: Evaluation, source: str) -> list[str]:
    inside = addresses.parse(source).folder
    return [
        os.path.join(copy, inside)
        for copy in evaluation.resolver.terragrunt_copies(evaluation.unit)
    ]


def _generates_nodes(config: Config, index: Index) -> bool:
    return any(index.is_relevant_text(node.place.span.text) for node in config.generated().values())


def _overridden(inputs: Value, values: RootValues) -> Value:
    """Returns the inputs, overridden by the variable values that take precedence over them."""
    given = {name: value for name in values.names() if (value := values.value(name))}
    if values.unreadable or not isinstance(inputs.data, Map):
        return (
            mapping(given, [(None, unknown(values.unreadable or reason_of(inputs)))])
            if given or values.unreadable
            else inputs
        )
    return (
        mapping({**inputs.data.items, **given}, inputs.data.maybe, inputs.data.body)
        if given
        else inputs
    )
