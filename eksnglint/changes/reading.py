"""Turns a table of resources into plain data, to be compared with the other side of a change."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.changes import aws, objects
from eksnglint.changes.contents import Contents
from eksnglint.changes.lookups import with_waits
from eksnglint.changes.parsed_settings import parsed_settings
from eksnglint.changes.profiles import profile_of
from eksnglint.model.content import Content, computed, record
from eksnglint.model.sent import Reading, Sent, Written
from eksnglint.resources.inventory import Inventory
from eksnglint.resources.made import merged, supplied
from eksnglint.resources.resource import Resource, Unseen
from eksnglint.resources.table import BACKEND, CLUSTER, GROUP_TYPES, ResourceTable


def read(inventory: Inventory, environment: str, contents: Contents) -> Reading:
    table = inventory.resources
    contents.default_tags = lambda resource: _of_provider(resource, table, contents)["default_tags"]
    groups = [
        with_waits(_in_its_surroundings(sent, resource, inventory, contents), contents)
        for sent, resource in everything(inventory, contents)
    ]
    clusters = [_of_cluster(cluster, table, contents) for cluster in table.of_type(CLUSTER)]
    of_terraform = (sent.resource for sent in (*groups, *clusters) if sent.type.startswith("aws_"))
    return Reading(
        environment,
        tuple(groups),
        *table.address_changes(),
        clusters=tuple(clusters),
        backend=next((contents.of(state.arguments) for state in table.of_type(BACKEND)), None),
        resources=frozenset(contents.resources).union(of_terraform),
    )


def everything(inventory: Inventory, contents: Contents) -> Iterator[tuple[Sent, Resource]]:
    table = inventory.resources
    for group in inventory.groups:
        if resource := inventory.resource_of(group):
            if resource.type == CLUSTER:
                yield aws.of_built_in_pool(group, resource, contents), resource
            else:
                sent = aws.of_group(group, resource, table, contents)
                yield _with_declaration(sent, resource, contents), resource
    yield from objects.of_all(inventory, contents)
    for unread in table.of_type(Unseen.type):
        assert isinstance(unread, Unseen)
        own = contents.apart_from(unread.address) if unread.is_call else contents
        arguments = own.of(unread.arguments) or record({})
        origin, address = contents.origin(unread.node.place), unread.address
        yield Sent(address, None, origin, "unseen", address, arguments, is_sure=False), unread


def _of_cluster(cluster: Resource, table: ResourceTable, contents: Contents) -> Sent:
    sent = aws.of_cluster(cluster, contents)
    if sent.type == CLUSTER and sent.settings.parts:
        region = _of_provider(cluster, table, contents)["provider_region"]
        sent = sent._replace(settings=record({**sent.settings.parts, "provider_region": region}))
    return with_waits(sent, contents)


def _with_declaration(sent: Sent, resource: Resource, contents: Contents) -> Sent:
    """Adds the module's release, and the call's inputs that reach no resource argument."""
    declaration, written, unmodelled = resource.declaration, {}, {}
    for name, value, why in declaration.unsent_inputs():
        if content := contents.of(value, name):
            if why:
                written[name] = Written(content, why)
            else:
                unmodelled[name] = content
    if (release := declaration.release()) is None:
        return sent
    label, origin = release[0], contents.origin(release[1])
    return sent._replace(
        written=written,
        used_inputs=declaration.used_inputs(),
        unmodelled=unmodelled,
        release=label,
        release_origin=origin,
    )


def _of_provider(
    resource: Resource, table: ResourceTable, contents: Contents
) -> dict[str, Content | None]:
    if (provider := table.provider_of(resource)) is None:
        return {"provider_region": None, "default_tags": record({})}

    def default_tags() -> Content | None:
        return contents.of(merged(supplied(provider.node.block("default_tags").get("tags"))))

    return {
        "provider_region": contents.shared(
            provider, "region", lambda: contents.of(provider.argument("region"))
        ),
        "default_tags": contents.shared(provider, "tags", default_tags),
    }


def _in_its_surroundings(
    sent: Sent, resource: Resource, inventory: Inventory, contents: Contents
) -> Sent:
    table, settings = inventory.resources, dict[str, Content | None](sent.settings.parts)
    if doubts := resource.doubts():
        settings["existence"] = computed(
            "exists", [settings.get("existence"), contents.of_inputs(doubts)]
        )
    if sent.type in GROUP_TYPES:
        settings |= _of_provider(resource, table, contents)
    cluster = resource if resource.type == CLUSTER else table.likely_cluster_of(resource)
    # Of several groups with one name, the first is kept.
    by_name = inventory.once(
        "groups by name",
        lambda: {(group.address, group.key): group for group in reversed(inventory.groups)},
    )
    group = by_name.get((sent.address, sent.key))
    return sent._replace(
        settings=record(settings),
        is_sure=sent.is_sure and not settings.get("existence"),
        cluster=cluster.address if cluster else "",
        profile=profile_of(sent, resource, group, inventory),
        parsed=parsed_settings(group.boot if group else None, contents),
    )
