"""Turns what the adapters read into snapshots. Only `diff` imports it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from eksnglint.model.content import Content, computed, record
from eksnglint.model.inventory import Inventory
from eksnglint.model.snapshot import Reading, Snapshot
from eksnglint.model.text import HOLE
from eksnglint.sources.auto_mode import snapshot as auto_mode_snapshot
from eksnglint.sources.auto_mode.built_in import BuiltInPool
from eksnglint.sources.autoscaling_group import snapshot as scaling_group_snapshot
from eksnglint.sources.autoscaling_group.resource import ScalingGroup
from eksnglint.sources.eks_module import snapshot as module_snapshot
from eksnglint.sources.eks_module import snapshot_v17
from eksnglint.sources.eks_module.inputs import GroupInputs, ModuleCall
from eksnglint.sources.eks_module.snapshot_inputs import SentInputs, merged
from eksnglint.sources.eksctl import snapshot as eksctl_snapshot
from eksnglint.sources.karpenter import snapshot as karpenter_snapshot
from eksnglint.sources.node_group import snapshot as resource_snapshot
from eksnglint.sources.shared.contents import Contents
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.sources.shared.parsed_settings import parsed_settings
from eksnglint.sources.terraform.moves import address_in, written_moves
from eksnglint.terraform.blocks import Declared, body_value
from eksnglint.terraform.functions.files import files_matching
from eksnglint.terraform.module import Module
from eksnglint.values.cursor import Cursor
from eksnglint.values.usage import Usage
from eksnglint.values.value import Seq

_COLLECTIONS = ("eks_managed_node_groups", "self_managed_node_groups", "node_groups",
    "worker_groups", "worker_groups_launch_template")  # fmt: skip
_REACHES_GROUPS = re.compile(
    r"source|(cluster_|kubernetes_)?version|(cluster_)?name|tags|subnet(s|_ids)|vpc_id|region|workers?_\w+"
    r"|\w+_groups?_defaults|(create_)?node_security_group(_(id|name|use_name_prefix|description))?"
    r"|(cluster_)?(ip_family|service_ipv4_cidr)|(create_)?iam_role(_(arn|name|path|use_name_prefix))?"
)
_PATH_DOCUMENTS = "kubectl_path_documents"
_OF_THE_PROVIDER = ("aws_eks_node_group", "aws_autoscaling_group")


def read(
    inventory: Inventory, environment: str, usage: Usage, saved: Mapping[str, bytes] = {}
) -> Reading:
    """`saved` has the bytes of the files that were read, by real path."""
    contents = Contents(usage)
    contents.saved = saved
    modules = [one for one in inventory.declarations if isinstance(one, Module)]

    @cache
    def of_provider(address: str) -> dict[str, Content | None]:
        provider = _provider(modules[0], address)
        tags = merged(contents.of(provider.block("default_tags").get("tags").value))
        return {"provider_region": contents.of(provider.get("region").value), "default_tags": tags}

    if modules:
        contents.default_tags = lambda address: of_provider(address)["default_tags"]
    boots = {(group.address, group.key): group.boot for group in inventory.groups}
    snapshots = [
        _in_its_surroundings(snapshot, modules, contents, of_provider)._replace(
            parsed=parsed_settings(boots.get((snapshot.address, snapshot.key)), contents)
        )
        for declaration in inventory.declarations
        for snapshot in _snapshots(declaration, inventory, contents)
    ]
    return Reading(
        environment,
        tuple(snapshots),
        tuple(written_moves(inventory)),
        tuple(
            address
            for module in modules
            for block in module.configuration.every("removed")
            if re.search(r"\bdestroy\s*=\s*false", block.site.entry.text)
            and (address := address_in(module, block, "from"))
        ),
        workspace=modules[0].evaluation.workspace if modules else None,
        resources=frozenset(contents.resources).union(
            one.resource for one in snapshots if one.type in _OF_THE_PROVIDER
        ),
    )


def _snapshots(declared: object, inventory: Inventory, contents: Contents) -> Iterator[Snapshot]:
    if isinstance(declared, GroupInputs):
        group = next(one for one in inventory.groups if one.place is declared.group.place)
        source = snapshot_v17 if declared.traits.has_worker_groups else module_snapshot
        yield source.of_group(SentInputs(declared, group, contents))
    elif isinstance(declared, ModuleCall):
        if not declared.submodule and (groups := _unknown_groups(declared, contents)):
            yield _unseen(declared.arguments, contents, groups)
    elif isinstance(declared, Cursor):
        yield _unseen(declared, contents.apart_from(declared.name))
    elif isinstance(declared, Module):
        yield from resource_snapshot.of_module(declared, inventory.groups, contents)
        yield from _filled_in_documents(declared, contents)
    elif isinstance(declared, ScalingGroup):
        yield scaling_group_snapshot.of_group(declared, contents)
    elif isinstance(declared, BuiltInPool):
        yield auto_mode_snapshot.of_pool(declared, contents)
    elif isinstance(declared, Manifest):
        yield from eksctl_snapshot.of_manifest(declared, inventory.groups, contents)
        version = inventory.kubernetes_version
        yield from filter(None, [karpenter_snapshot.of_manifest(declared, version, contents)])


def _unknown_groups(call: ModuleCall, contents: Contents) -> dict[str, Content]:
    found: dict[str, Content] = {}
    for name in _COLLECTIONS:
        collection = call.arguments.get(name)
        members = [collection, *(member for _, member in collection.possible_children())]
        if unknown := [member.value for member in members if member.wholly_unknown]:
            found[name] = contents.of_inputs(unknown)
    return found


def _unseen(call: Cursor, contents: Contents, groups: dict[str, Content] | None = None) -> Snapshot:
    """A call whose code, or else whose `groups`, cannot be read."""
    arguments = contents.of(call.value) or record({})
    if groups:
        shared = {k: v for k, v in arguments.parts.items() if _REACHES_GROUPS.fullmatch(k)}
        arguments = record({**shared, **groups})
    origin = contents.origin(call.place)
    return Snapshot(call.name, None, origin, "unseen", call.name, arguments, is_sure=False)


def _filled_in_documents(module: Module, contents: Contents) -> Iterator[Snapshot]:
    """Classes and pools that a pattern finds are read where they lie, without their `vars`."""
    sources = Cursor(module.scope.resolve("data"), "data", None).get(_PATH_DOCUMENTS)
    for name in module.configuration.names("data", _PATH_DOCUMENTS):
        found = sources.get(name)
        for source in found.children() if isinstance(found.data, Seq) else [found]:
            owner = source.value.owner if source.value else None
            if not isinstance(owner, Declared):
                continue
            arguments, store = module.node(owner), module.evaluation.files.store
            pattern = arguments.get("pattern").text().chars.replace(HOLE, "*")
            texts = [store.peek(file) or "" for file in files_matching(pattern, module.evaluation)]
            with_nodes = "".join(text for text in texts if re.search(r"Node(Class|Pool)", text))
            used = {
                one.name: contents.of(one.value, one.name)
                for one in arguments.get("vars").children()
                if one.name in with_nodes
            }
            if with_nodes:
                origin = contents.origin(arguments.place)
                settings = record({"vars": record(used)})
                yield Snapshot(owner.address, None, origin, "unseen", owner.address, settings)


def _in_its_surroundings(
    snapshot: Snapshot,
    modules: list[Module],
    contents: Contents,
    of_provider: Callable[[str], dict[str, Content | None]],
) -> Snapshot:
    if not modules:
        return snapshot
    doubts = [
        contents.of_inputs(causes)
        for address, causes in modules[0].evaluation.doubts
        if f"{snapshot.address}.".startswith(f"{address}.")
    ]
    settings: dict[str, Content | None] = {**snapshot.settings.parts}
    if doubts:
        settings["existence"] = computed("exists", [settings.get("existence"), *doubts])
    if snapshot.type in _OF_THE_PROVIDER:
        settings |= of_provider(snapshot.address)
    is_sure = snapshot.is_sure and not settings.get("existence")
    return snapshot._replace(settings=record(settings), is_sure=is_sure)


def _provider(root: Module, address: str) -> Cursor:
    """The AWS provider that the root gives to the resource or call at the start of an address."""
    kind, name, *_ = re.split(r"[.\[]", address.removeprefix(root.prefix) + ".")
    text = root.configuration.text(
        *((kind, name) if kind == "module" else ("resource", kind, name))
    )
    chosen = re.search(r"\b(?:provider|aws)\s*=\s*aws\.([\w-]+)", text)
    for block in root.configuration.every("provider", "aws"):
        provider = Cursor(body_value(block, root.scope, "provider.aws"), "provider.aws", None)
        if provider.get("alias").string().value == (chosen[1] if chosen else None):
            return provider
    return Cursor(None, "provider.aws", None)
