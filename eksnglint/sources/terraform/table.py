"""Offers the resources of a root to its table, and parses only those that are asked for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import product

from eksnglint.hcl import syntax as ast
from eksnglint.model.change import Move
from eksnglint.resources.modelled import MODELLED_CALL, ModelledCall
from eksnglint.resources.resource import Resource, Unseen
from eksnglint.resources.table import BACKEND, PROVIDER, AddressChanges, NamedAddress, ResourceTable
from eksnglint.sources.eks_module.inputs import ModuleCall
from eksnglint.sources.terraform import modelled_calls
from eksnglint.sources.terraform.backend import backends_of
from eksnglint.terraform import lifecycle
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.module import Module
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.index import Index


class RootResources:
    def __init__(self, modules: list[Module], index: Index, table: ResourceTable) -> None:
        """`modules` are those that lead to nodes, the root first. More may be added later."""
        self._modules, self._index, self._table = modules, index, table
        table.add_producer(self._of_type)
        table.address_changes, table.provider_of = self._address_changes, self._provider_of
        table.named_addresses = self._named_addresses

    def _of_type(self, type: str) -> Iterator[Resource]:
        """Yields the resources of a type.

        Errors in them are not reported, as they make no nodes.
        """
        kind, _, name = type.rpartition(".")
        if type == Unseen.type:
            for module in self._modules:
                if module.configuration.names("data", "kubectl_path_documents"):
                    from eksnglint.sources.terraform.manifests import filled_in_documents

                    yield from filled_in_documents(module)
        if type == MODELLED_CALL:
            yield from self._modelled_calls
            return
        if type in modelled_calls.TYPES:
            yield from (made for call in self._modelled_calls for made in call.of_type(type))
        if type == BACKEND and self._modules:
            yield from backends_of(self._modules[0])
        if type == PROVIDER and self._modules:
            root = self._modules[0]
            for block in root.configuration.every(PROVIDER, "aws"):
                yield Declared(block, "provider.aws", root.scope, None, True)
        if not type.islower() or type in (Unseen.type, ModuleCall.type, BACKEND, PROVIDER):
            return  # Terraform has no such block.
        for module in self._modules_holding(name):
            if type == "module":
                with module.evaluation.quietly():
                    yield from [call for _, call in module.calls(_is_remote)]
            for label in module.configuration.names(kind or "resource", name):
                with module.evaluation.quietly():
                    yield from module.instances(kind or "resource", name, label)

    @cached_property
    def _modelled_calls(self) -> list[ModelledCall]:
        found: list[ModelledCall | None] = []
        for module in self._modules_holding("terraform-aws-modules"):
            with module.evaluation.quietly():
                calls = module.calls(modelled_calls.recognises)
                found += [modelled_calls.model_of(source, call) for source, call in calls]
        return list(filter(None, found))

    def _modules_holding(self, word: str) -> list[Module]:
        """Returns the modules that lead to nodes, and other local ones that contain `word`."""
        found = list(self._modules)
        for module in found:
            for _, call in module.calls(partial(self._leads_to, word, module)):
                if (child := module.child(call)) and child not in found:
                    found.append(child)
        return found

    def _leads_to(self, word: str, module: Module, source: str) -> bool:
        index = self._index
        if not is_local(source) or not index.files.may_read(folder := module.folder_of(source)):
            return False
        return any(word in index.folder(reached).text for reached in index.closure(folder))

    def _address_changes(self) -> AddressChanges:
        moved = [
            Move(old, new)
            for module in self._modules
            for block in module.configuration.every("moved")
            if (old := module.address_in(block, "from")) and (new := module.address_in(block, "to"))
        ]
        forgotten = [
            address
            for module in self._modules
            for block in module.configuration.every("removed")
            if lifecycle.is_set_to(False, "destroy", block, module.scope)
            and (address := module.address_in(block, "from"))
        ]
        return AddressChanges(tuple(moved), tuple(forgotten))

    def _named_addresses(self) -> Iterator[NamedAddress]:
        for type, module in product(("moved", "import", "removed"), self._modules):
            for block in module.configuration.every(type):
                addresses = filter(None, (module.address_in(block, end) for end in ("from", "to")))
                yield from (NamedAddress(address, type, block.site.entry) for address in addresses)

    @cached_property
    def _providers(self) -> dict[str | None, Resource]:
        declared = self._table.of_type(PROVIDER)
        return {provider.node.get("alias").string().value: provider for provider in declared}

    def _provider_of(self, resource: Resource) -> Resource | None:
        """Returns the provider that the root gives the resource, or its module call."""
        if not self._modules:
            return self._providers.get(None)
        root = self._modules[0]
        kind, name, *rest = resource.address.removeprefix(root.prefix).replace("[", ".").split(".")
        keys = {"module": (kind, name), "data": (kind, name, *rest[:1])}
        block = root.configuration.block(*keys.get(kind, ("resource", kind, name)))
        chosen = _chosen_provider(block) if block else None
        steps = lifecycle.steps_of(chosen, root.scope) if chosen else []
        return self._providers.get(next((s for s in steps[1:] if isinstance(s, str)), None))


def _is_remote(source: str) -> bool:
    return not is_local(source)


def _chosen_provider(block: ast.Block) -> ast.Expr | None:
    attributes = block.body.attributes
    if (passed := attributes.get("providers")) and isinstance(passed.value, ast.ObjectOf):
        return next((item.value for item in passed.value.items if item.key == "aws"), None)
    return attributes["provider"].value if "provider" in attributes else None
