"""Finds node declarations that are disabled only by the default of a root variable.

A pipeline may pass another value, so they are reported as unchecked when that is likely.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eksnglint.model.span import InputError, Notice
from eksnglint.model.text import Text
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.eks_module.call import COLLECTIONS
from eksnglint.sources.terraform.root import RootReader
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.module import Module
from eksnglint.terraform.tfvars import auto_loaded, read_file
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import lookalikes
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.index import Index
from eksnglint.workspace.markers import MANIFEST_BODIES
from eksnglint.workspace.store import is_within

_NODE_CLASS = r"(?i)node[-_]?class(?!ref)"
_CLASS = r"\b(?:EC2NodeClass|AWSNodeTemplate|NodeClass)\b"
_WRITTEN_SOURCE = r'\bsource"?\s*[=:]\s*"([^"]*)"'
_MAKES_NODES = (
    r'resource\s+"?aws_eks_node_group|_node_groups\s*=|-managed-node-group"|kind\W+EC2NodeClass'
)


class NodeBlock(NamedTuple):
    call_names: tuple[str, ...]
    key: tuple[str, ...]
    # True for a call of the EKS module, which has nodes only if it is given groups.
    needs_groups: bool = False

    def is_on(self, root: Module) -> bool:
        modules = [root]
        for name in self.call_names:
            called = (
                module.child(call)
                for module in modules
                for call in module.instances("module", name)
            )
            modules = list(filter(None, called))
        return any(
            self._has_nodes(instance) for m in modules for instance in m.instances(*self.key)
        )

    def _has_nodes(self, instance: Declared) -> bool:
        arguments = Cursor(instance.arguments, "", None)
        if self.key[:2] == ("resource", "aws_eks_cluster"):
            compute = arguments.block("compute_config")
            return not compute.unset and compute.get("enabled").boolean().value is not False
        if self.key[0] != "module":
            return True
        if any(arguments.get(switch).boolean().value is False for switch in ("create", "enabled")):
            return False
        return not self.needs_groups or not all(
            arguments.get(collection).unset for collection in COLLECTIONS
        )


def switched_off(
    reader: RootReader, index: Index, inventory: Inventory, variable_files: Sequence[str]
) -> Iterator[Notice]:
    """Yields a notice for each such declaration. `variable_files` covers all environments."""
    if not reader.modules or not reader.modules[0].configuration.names("variable"):
        return
    root = reader.modules[0]
    # A module may be called twice, and then one call that leaves it on is enough.
    by_block: dict[tuple[str, ...], dict[NodeBlock, Module]] = {}
    for module in reader.modules:
        for declared in _declarations(module, reader, index):
            by_block.setdefault((module.configuration.folder, *declared.key), {})[declared] = module
    for ways in by_block.values():
        if any(declaration.is_on(root) for declaration in ways):
            continue
        declaration, module = next(iter(ways.items()))
        switches = _switches(declaration, root)
        # If some environment sets the variable, the declaration is checked in that environment.
        if any(_sets_any(path, switches, root) for path in variable_files):
            continue
        # When the root has other nodes, assume that a flag stays off. A string may select an
        # environment, so it is still reported.
        if inventory.groups and (variable_files or _is_applied_as_it_is(root, index)):
            switches = [name for name in switches if _has_a_name(root, name)]
        if switches and (notice := _notice(declaration, module, switches)):
            yield notice


def left_to_examples(reader: RootReader, index: Index) -> Iterator[tuple[Notice, bool]]:
    """Yields a notice for each declaration of a module that this root is an example inside.

    Each comes with whether this root enables the declaration. The notice applies if no example
    does.
    """
    for module in reader.modules[1:]:
        root = reader.modules[0]
        if not is_within(root.configuration.folder, module.configuration.folder):
            continue
        for declaration in _declarations(module, reader, index):
            if block := module.configuration.block(*declaration.key):
                message = (
                    f"{_address(declaration)} has no nodes in any example that calls this "
                    "module, so none "
                    "are checked: add a node group to one of the examples"
                )
                yield Notice.at(block.site.entry, message), declaration.is_on(root)


def _address(declaration: NodeBlock) -> str:
    return ".".join(declaration.key).removeprefix("resource.")


def _sets_any(path: str, variables: Sequence[str], root: Module) -> bool:
    try:
        return not read_file(path, root.evaluation).keys().isdisjoint(variables)
    except InputError:
        return True  # The unreadable file is reported separately.


def _is_applied_as_it_is(root: Module, index: Index) -> bool:
    """Whether the root is applied directly, and not a module whose callers set its variables."""
    configuration = root.configuration
    return (
        "aws" in configuration.names("provider")
        or index.folder(configuration.folder).has_backend
        or bool(auto_loaded(root.evaluation, configuration.folder))
    )


def _declarations(module: Module, reader: RootReader, index: Index) -> Iterator[NodeBlock]:
    configuration = module.configuration
    whole = index.folder(configuration.folder).text
    for type in configuration.names("resource"):
        for name in configuration.names("resource", type):
            if _is_of_nodes(type, name, configuration.text("resource", type, name), whole):
                yield NodeBlock(module.call_names, ("resource", type, name))
    for name in configuration.names("module"):
        text = configuration.text("module", name)
        source = written[1] if (written := re.search(_WRITTEN_SOURCE, text)) else ""
        if recognised := reader.recognise(source):
            yield NodeBlock(module.call_names, ("module", name), not recognised.submodule)
        elif _has_nodes(module, source, text, index):
            yield NodeBlock(module.call_names, ("module", name))


def _is_of_nodes(type: str, name: str, text: str, module_text: str) -> bool:
    if type in MANIFEST_BODIES:
        return bool(re.search(_NODE_CLASS, name)) or _is_a_class(text)
    if type == "aws_autoscaling_group":
        return bool(lookalikes.JOINS_EKS.search(module_text))
    if type == "aws_eks_cluster":
        return "compute_config" in text and "node_pools" in text
    # A command or a file may carry a class to the cluster.
    return type == "aws_eks_node_group" or ("karpenter.k8s.aws/v" in text and _is_a_class(text))


def _is_a_class(text: str) -> bool:
    return bool(re.search(_CLASS, text)) and "nodeClassRef" not in text


def _has_nodes(caller: Module, source: str, call: str, index: Index) -> bool:
    if not is_local(source):
        return lookalikes.may_declare_nodes(source, call)
    folder = caller.folder_of(source)
    reached = index.closure(folder) if index.files.may_read(folder) else []
    return any(
        lookalikes.mentions(_MAKES_NODES, folder.text)
        or any(map(lookalikes.is_named_for_nodes, folder.remote_sources))
        for folder in map(index.folder, reached)
    )


def _switches(declaration: NodeBlock, root: Module) -> list[str]:
    """Returns the unset variables that could enable the declaration with another value."""
    asked: list[str] = []

    def note(name: str) -> bool:
        asked.append(name)
        return True

    if not declaration.is_on(root.doubting(note)):
        return []
    names = list(dict.fromkeys(asked))
    return [name for name in names if declaration.is_on(root.doubting(name.__eq__))] or names


def _has_a_name(root: Module, variable: str) -> bool:
    default = Cursor(root.scope.resolve("var"), "var", None).get(variable)
    return isinstance(default.data, Text) and not default.unset


def _notice(declaration: NodeBlock, module: Module, switches: Sequence[str]) -> Notice | None:
    if (block := module.configuration.block(*declaration.key)) is None:
        return None
    address = module.prefix + _address(declaration)
    span = block.site.entry
    if span.source.is_fetched and module.caller:
        span = module.caller.in_own_code().span
    return Notice.at(
        span,
        f"{address} has no nodes with the default of var.{switches[0]}, so none are checked: "
        f"pass --var {switches[0]}=VALUE, or list the environments in .eksnglint.yaml",
    )
