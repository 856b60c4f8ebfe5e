"""One instance of a module: its variables, locals, resources, calls and outputs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from eksnglint.hcl import syntax as ast
from eksnglint.model import limits
from eksnglint.model.setting import Place, Presence
from eksnglint.model.span import InputError, Notice
from eksnglint.model.text import HOLE
from eksnglint.terraform import blocks, lifecycle, operators, types, variables
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.configuration import Configuration
from eksnglint.terraform.evaluator import evaluate_attribute
from eksnglint.terraform.graph import uses_within
from eksnglint.terraform.preview import preview_scope
from eksnglint.terraform.resources import resource_value
from eksnglint.terraform.scope import Evaluation, InstalledCode, Scope
from eksnglint.values.cursor import Cursor
from eksnglint.values.usage import Definition
from eksnglint.values.value import NULL, LazyItems, Map, Value, is_unknown, mapping, string, unknown
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.lookalikes import mentions
from eksnglint.workspace.resolver import Installed, Missing, local_module

# Captures a module's source, or an empty string if the source is not a plain literal.
_SOURCE = re.compile(r'source(?<!\wsource)"?\s*(?:[=:]\s*"([^"$\\]*)"(?!\s*[?=!])|[=:/])')


class Module:
    def __init__(
        self,
        configuration: Configuration,
        evaluation: Evaluation,
        inputs: variables.Inputs,
        load: Callable[[str], Configuration],
        caller: Place | None = None,
        call_names: tuple[str, ...] = (),
    ) -> None:
        self.configuration, self.evaluation, self.caller = configuration, evaluation, caller
        self.call_names = call_names  # The names of the module calls that lead here from the root.
        self.prefix = f"{caller.name}." if caller else ""
        preview = partial(preview_scope, evaluation, configuration.local, self._preview_variable)
        self.scope = Scope(evaluation, self._resolve, preview=cache(preview), caller=caller)
        self.scope = self.scope._replace(awaited_by=self._awaited_by)
        self._awaited_by_call: Callable[[], Iterable[tuple[str, list[Declared]]]] = tuple
        self._inputs, self._load = inputs, load
        self._namespaces: dict[str, Value] = {}
        self._instances: dict[tuple[str, ...], list[Declared]] = {}
        self._children: dict[Declared, Module | None] = {}
        evaluation.modules_read.add(configuration.folder)
        if evaluation.files.is_fetched(configuration.folder) and caller:
            evaluation.unchecked += [
                Notice.at(
                    caller.in_own_code().span, f"{notice.path}:{notice.line}: {notice.message}"
                )
                for notice in configuration.errors
            ]
        else:
            evaluation.errors += configuration.errors
        evaluation.unchecked += configuration.unchecked
        variables.mark_secrets(configuration, inputs, evaluation.usage)

    def address_in(self, block: ast.Block, name: str) -> str | None:
        """The address that a `moved`, `removed` or `import` block names, from the root."""
        address = lifecycle.address_in(block, name, self.scope)
        return address and self.prefix + address

    def resources(self, type: str, mentioning: str = "") -> Iterator[Declared]:
        """Yields the instances of a resource type.

        If the pattern `mentioning` is given, blocks whose text does not match are not parsed.
        """
        for name in self.configuration.names("resource", type):
            if not mentioning or mentions(
                mentioning, self.configuration.text("resource", type, name)
            ):
                yield from self.instances("resource", type, name)

    def doubting(self, is_in_doubt: Callable[[str], bool]) -> Module:
        """Returns a copy of this root in which the chosen variables are unknown, not defaulted.

        Errors and notices from the copy are not reported.
        """
        own = self.evaluation
        evaluation = Evaluation(own.folder, own.files, own.trees, resolver=own.resolver)
        evaluation.models = own.models

        def value(name: str) -> Value | None:
            has_default = "default" in self.configuration.text("variable", name)
            if (given := self._inputs.value(name)) or not (has_default and is_in_doubt(name)):
                return given
            return unknown(f"var.{name} is not set")

        return Module(
            self.configuration, evaluation, self._inputs._replace(value=value), self._load
        )

    def calls(
        self, is_wanted: Callable[[str], bool], or_text: Callable[[str], bool] = lambda text: False
    ) -> Iterator[tuple[str, Declared]]:
        """Yields each wanted module call with its source, which may have holes.

        Calls whose text shows that they are not wanted are not parsed.
        """
        for name in self.configuration.names("module"):
            text = self.configuration.text("module", name)
            written = _SOURCE.findall(text) or [""]
            if any(not source or is_wanted(source) for source in written) or or_text(text):
                for call in self.instances("module", name):
                    if (source := self._source_of(call)) and (is_wanted(source) or or_text(text)):
                        yield source, call

    def trace_secrets(self) -> None:
        """Resolve each sensitive variable, which hides its value wherever that was typed."""
        for block in variables.sensitive_blocks(self.configuration):
            self._variable(block.labels[0])

    def folder_of(self, source: str) -> str:
        return self.evaluation.files.store.real_path(
            os.path.join(self.configuration.folder, source.replace("\0", ""))
        )

    def child(self, call: Declared) -> Module | None:
        if call not in self._children:
            self._children[call] = self._instantiate(call)
        return self._children[call]

    def installed(self, call_name: str) -> Installed | None:
        listed = self.evaluation.resolver.installed(self.evaluation.working_folders)
        return listed.get(".".join((*self.call_names, call_name)))

    def installation_of(self, call: Declared) -> InstalledCode:
        installed = self.installed(call.block.labels[0])
        return InstalledCode(installed.version if installed else None, partial(self.locate, call))

    def locate(self, call: Declared) -> str | Missing:
        """The folder of a call's code."""
        arguments, files = call.node, self.evaluation.files
        source = arguments.get("source")
        if (written := source.string().value) is None:
            return Missing(
                f"its source is unknown, as {why_unknown(source)}", "supply the missing value"
            )
        if not is_local(written):
            version = arguments.get("version").string().value or ""
            return self.evaluation.resolver.find(
                written, version, self.installed(call.block.labels[0])
            )
        return local_module(written, self.folder_of(written), files)

    def _source_of(self, call: Declared) -> str:
        return call.node.get("source").text().chars

    def _instantiate(self, call: Declared) -> Module | None:
        place = call.node.place
        if isinstance(folder := self.locate(call), Missing):
            return None  # The caller decides whether to report the missing module.
        if len(place.lineage()) > limits.MODULE_DEPTH:
            message = f"module depth is over the limit of {limits.MODULE_DEPTH}: is there a cycle?"
            raise InputError(place.in_own_code().span, message)
        inputs = variables.Inputs(call.block.body.attributes, call.argument)
        names = (*self.call_names, call.block.labels[0])
        child = Module(self._load(folder), self.evaluation, inputs, self._load, place, names)
        child.scope = child.scope._replace(depends_on=call.depends_on)
        child._awaited_by_call = partial(self._awaited_by, call.block)
        return child

    def _awaited_by(self, block: ast.Block) -> Iterator[tuple[str, list[Declared]]]:
        """Yields the resources that a block waits for, each with the name that refers to them.

        They come from its `depends_on`, that of each enclosing module call, and, for a data source,
        its references.
        """
        listed = block.body.attributes.get("depends_on")
        for use in (use for use in uses_within(block) if len(use.steps) > 1):
            is_listed = listed is not None and use.attribute == listed.site.entry
            kind, name = use.steps[:2]
            if kind == "module" and is_listed:
                yield f"{self.prefix}module.{name}", list(self._made_by_call(name))
            elif (is_listed or block.type == "data") and self.instances("resource", kind, name):
                yield f"{self.prefix}{kind}.{name}", self.instances("resource", kind, name)
        yield from self._awaited_by_call()

    def _made_by_call(self, name: str) -> Iterator[Declared]:
        """Yields the resources that a module call creates, or the call itself if it is remote."""
        for call in self.instances("module", name):
            if not is_local(self._source_of(call)) or (child := self.child(call)) is None:
                yield call
                continue
            for type in child.configuration.names("resource"):
                yield from child.resources(type)
            for inner in child.configuration.names("module"):
                yield from child._made_by_call(inner)

    def instances(self, *key: str) -> list[Declared]:
        if key not in self._instances and (block := self.configuration.block(*key)):
            address = self.prefix + ".".join(key).removeprefix("resource.")
            self.evaluation.unchecked += self.configuration.hidden_by(*key)

            def expand() -> Value:
                # OpenTofu has `lifecycle { enabled = false }`.
                is_enabled = not lifecycle.is_set_to(False, "enabled", block, self.scope)
                self._instances[key] = (
                    blocks.instances(block, address, self.scope) if is_enabled else []
                )
                return Value(None)

            self.evaluation.without_cycles(address, block.site.entry, expand)
        return self._instances.get(key, [])

    def _resolve(self, name: str) -> Value:
        if name not in self._namespaces:
            self._namespaces[name] = self._namespace(name)
        return self._namespaces[name]

    def _namespace(self, name: str) -> Value:
        if name == "path":
            here = os.path.relpath(self.configuration.folder, self.evaluation.folder)
            paths = {"module": here, "root": ".", "cwd": self.evaluation.folder}
            return mapping({key: string(path) for key, path in paths.items()})
        if name in ("terraform", "tofu"):
            chosen = self.evaluation.workspace
            workspace = string(chosen) if chosen else self.evaluation.workspace_names.stand_in()
            return mapping(
                {"workspace": workspace}, [(None, unknown("it is known only at plan time"))]
            )
        if name == "data":
            return _lazy(name, lambda type: _lazy(type, partial(self._reference, "data", type)))
        computed: dict[str, Callable[[str], Value | None]] = {
            "var": self._variable,
            "local": self._local,
            "module": partial(self._reference, "module"),
        }
        return _lazy(name, computed.get(name) or partial(self._reference, "resource", name))

    def _variable(self, name: str) -> Value | None:
        if (block := self.configuration.block("variable", name)) is None:
            return None
        evaluation, value = self.evaluation, variables.resolve(block, self._inputs, self.scope)
        if self.call_names:
            return value
        if self._inputs.value(name):
            return value
        if "default" not in block.body.attributes:
            evaluation.unset_variables[name] = None
        elif evaluation.open_variables:
            return evaluation.open_variables.value_of(name, value)
        return value

    def _preview_variable(self, name: str, quiet: Scope) -> Value | None:
        def as_written(name: str) -> Value | None:
            attribute = self._inputs.written.get(name)
            return attribute and evaluate_attribute(attribute, quiet)

        # Asking the caller for an argument would evaluate it for real, and report its errors.
        inputs = self._inputs._replace(value=as_written) if self.call_names else self._inputs
        if (block := self.configuration.block("variable", name)) is None:
            return None
        value = variables.resolve(block, inputs, quiet)
        declared = variables.declared_type(block, quiet)
        return types.convert(value, declared, quiet) if declared and is_unknown(value) else value

    def _local(self, name: str) -> Value | None:
        if (attribute := self.configuration.local(name)) is None:
            return None
        self.evaluation.usage.define(
            attribute.site.entry, Definition(f"local.{name}", attribute.site.entry)
        )
        compute = partial(evaluate_attribute, attribute, self.scope)
        return self.evaluation.without_cycles(
            f"{self.prefix}local.{name}", attribute.site.entry, compute
        )

    def _reference(self, *key: str) -> Value | None:
        if key[0] == "module":
            written = _SOURCE.findall(self.configuration.text(*key))
            is_modelled = any(map(self.evaluation.models.recognises, written))
            if written and not is_modelled and all(map(self._hides_outputs, written)):
                return _remote_outputs(key[1]).made_by("module", partial(self.instances, *key))
        found = self.instances(*key)
        if (block := self.configuration.block(*key)) is None or key not in self._instances:
            return None
        if not found and not block.body.attributes.keys() & {"count", "for_each"}:
            return NULL
        return blocks.collect(block, found, self._outputs if key[0] == "module" else resource_value)

    def _hides_outputs(self, source: str) -> bool:
        """Whether to treat a remote module's outputs as unknown without reading its code.

        The public modules are slow to read, and mostly output values that providers compute.
        """
        if not source or is_local(source):
            return False
        resolver = self.evaluation.resolver
        is_at_hand = resolver.installed(self.evaluation.working_folders) or resolver.may_find(
            source
        )
        return "terraform-aws-modules/" in source or not is_at_hand

    def _outputs(self, call: Declared) -> Value:
        remote = _remote_outputs(call.block.labels[0]).made_by("module", lambda: [call])
        models = self.evaluation.models
        if models.recognises(self._source_of(call)):

            def output(name: str) -> Value:
                return models.output(call, name, self.installation_of(call)) or operators.index(
                    remote, string(name)
                )

            return Value(Map(LazyItems(tuple, output), ((None, remote),)), basis=remote.basis)
        if (child := self.child(call)) is None:
            return remote
        items = LazyItems(partial(child.configuration.names, "output"), child.output)
        unread = [(None, unknown(f"{call.address} has a file that cannot be read"))]
        return Value(Map(items, tuple(unread) if child.configuration.errors else ()))

    def output(self, name: str) -> Value | None:
        block = self.configuration.block("output", name)
        if block is None or (attribute := block.body.attributes.get("value")) is None:
            return None
        compute = partial(evaluate_attribute, attribute, self.scope)
        if variables.is_sensitive(block):
            variables.hide(attribute, self.evaluation.usage)
            hidden = unknown(f"the output {name} is sensitive", Presence.LIKELY)
            return hidden.made_by("sensitive", compute)
        return self.evaluation.without_cycles(
            f"{self.prefix}output.{name}", attribute.site.entry, compute
        )


def why_unknown(node: Cursor) -> str:
    """Says why a value is unknown. For a string with holes, it names the first unknown part."""
    text = node.text()
    hole = text.locate(at, at + 1) if (at := text.chars.find(HOLE)) >= 0 else None
    return (
        node.reason
        if node.wholly_unknown or not hole
        else f"{hole.text.strip('${}')} has no known value"
    )


def _remote_outputs(name: str) -> Value:
    return unknown(f"the outputs of module.{name} are not evaluated", Presence.LIKELY)


def _lazy(namespace: str, compute: Callable[[str], Value | None]) -> Value:
    """Returns a namespace whose entries are computed on demand.

    An undeclared name is unknown, because it may be in a generated or unreadable file.
    """

    def find(name: str) -> Value:
        return compute(name) or unknown(f"{namespace}.{name} is not declared")

    return Value(Map(LazyItems(tuple, find)))
