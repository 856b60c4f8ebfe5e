"""Collects the arguments of a cluster, managed group or Auto Scaling group, and its template."""

from __future__ import annotations

from contextlib import suppress

from eksnglint.changes import references
from eksnglint.changes.contents import Contents
from eksnglint.data import platform
from eksnglint.groups import launch_template
from eksnglint.groups.launches import launch_of
from eksnglint.model.content import NOTHING, ONE_OF, Content, computed, listing, record, scalar
from eksnglint.model.group import NodeGroup
from eksnglint.model.platform import OS, Tool
from eksnglint.model.sent import Follows, Sent
from eksnglint.model.span import InputError
from eksnglint.model.text import Text
from eksnglint.resources.resource import Lifecycle, Resource
from eksnglint.resources.table import MANAGED, ResourceTable
from eksnglint.terraform.functions.encoding import decode_base64
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import InvalidValue, Value

_NOT_SENT = ("lifecycle", "provisioner", "connection")
_ENCODED = {"aws_launch_template": "user_data", "aws_launch_configuration": "user_data_base64"}
_BY_NAME = {"$Latest": Follows.LATEST_BY_NAME, "$Default": Follows.DEFAULT_BY_NAME}
_BY_ATTRIBUTE = {"latest_version": Follows.LATEST, "default_version": Follows.DEFAULT}
_VERSION = ("launch_template", "version")
_VERSION_IN_POLICY = (
    "mixed_instances_policy",
    "launch_template",
    "launch_template_specification",
    "version",
)


def arguments_of(resource: Resource, contents: Contents) -> dict[str, Content | None]:
    """Returns the arguments that the provider sends to AWS, with user data decoded."""
    names = [name for name in resource.node.names() if name not in _NOT_SENT]
    arguments = {name: contents.of(resource.argument(name), name) for name in names}
    if resource.type in _ENCODED and (decoded := _decoded_user_data(resource)):
        arguments[_ENCODED[resource.type]] = contents.of(decoded, "user_data")
    return arguments


def of_cluster(cluster: Resource, contents: Contents) -> Sent:
    declaration = cluster.declaration
    is_eksctl = bool(declaration.launcher and declaration.launcher.tool is Tool.EKSCTL)
    try:
        triggers = contents.of_triggers(cluster)
        settings = record({**arguments_of(cluster, contents), "replace_triggered_by": triggers})
    except InputError:  # No rule reads these arguments, so an invalid one is not reported.
        settings = NOTHING
    return Sent(
        declaration.address,
        None,
        contents.origin(declaration.place),
        "eksctl cluster" if is_eksctl else cluster.type,
        cluster.address,
        settings,
        ignored=cluster.lifecycle.ignored,
        release=str(declaration.launcher or ""),
        is_sure=cluster.sure and not cluster.doubts(),
    )


def of_built_in_pool(group: NodeGroup, cluster: Resource, contents: Contents) -> Sent:
    config = cluster.node.block("compute_config")
    is_sure = group.key is not None and not config.get("enabled").unknown
    switches = [contents.of(config.get(name).value) for name in ("enabled", "node_pools")]
    settings = {
        "kubernetes_version": contents.of(cluster.argument("version")),
        "existence": None if is_sure else computed("exists", switches),
    }
    resource, origin = f'{group.address}["{group.key or "*"}"]', contents.origin(group.place)
    return Sent(
        group.address,
        group.key,
        origin,
        "built-in pool",
        resource,
        record(settings),
        is_sure=is_sure,
    )


def of_group(
    group: NodeGroup, resource: Resource, table: ResourceTable, contents: Contents
) -> Sent:
    launch, lifecycle = launch_of(group, resource, table), resource.lifecycle
    settings = arguments_of(resource, contents)
    settings["replace_triggered_by"] = contents.of_triggers(resource)
    policy = resource.node.block("mixed_instances_policy")
    if not policy.unset and not policy.unknown and not launch.reference.unknown:
        # The policy's template goes under `launch_template` below, as it has the same effect.
        overrides = policy.block("launch_template").get("override")
        spread = contents.of(policy.get("instances_distribution").value)
        parts = {"instances_distribution": spread, "override": contents.of(overrides.value)}
        settings["mixed_instances_policy"] = record({"in use": scalar(True), **parts})
        if lifecycle.ignores(_VERSION_IN_POLICY):
            lifecycle = lifecycle._replace(ignored=(*lifecycle.ignored, _VERSION))
    template, version = launch.template, launch.reference.get("version")
    if template and template.type == "aws_launch_configuration":
        # Any change makes another configuration, which the group then moves to.
        settings["launch_configuration"], template = record(arguments_of(template, contents)), None
    elif launch.is_by_template and not launch.reference.unknown:
        named = launch_template.name_in(launch.reference)
        identity = contents.of_template(template, named)
        number = contents.of_version(version.value, template) or scalar("$Default")
        settings["launch_template"] = record({"id": identity, "version": number})
    follows, in_template = _follows(version), template.lifecycle if template else Lifecycle()
    cluster = table.cluster_of(resource)
    least, most = group.scaling.min_size.value, group.scaling.max_size.value
    sent = Sent(
        group.address,
        group.key,
        contents.origin(group.place),
        resource.type,
        f"{resource.address}.{launch.key}" if launch.key else resource.address,
        record(settings),
        record(arguments_of(template, contents)) if template else NOTHING,
        follows,
        _implied_by_eks(group, contents.of(cluster.argument("version")) if cluster else None),
        ignored=lifecycle.ignored,
        ignored_in_template=in_template.ignored,
        creates_first=lifecycle.creates_first,
        is_sure=resource.sure,
        line_ends=_line_ends(template, contents),
        nodes=None if least is None or most is None else (least, most),
    )
    return sent._replace(
        newest_image=group.image.follows_newest if _takes_new_images(sent, group) else ""
    )


def _takes_new_images(sent: Sent, group: NodeGroup) -> bool:
    """Whether an image that is looked up anew reaches the running nodes."""
    if sent.type == MANAGED and not group.image.custom:
        return True
    refresh = sent.settings.get("instance_refresh")
    rolls = sent.type == MANAGED or bool(refresh and (refresh.parts or refresh.may_be_null))
    moves_default = sent.template.text("update_default_version") == "true"
    is_followed = sent.follows is Follows.LATEST or (
        sent.follows is Follows.DEFAULT and moves_default
    )
    return rolls and is_followed and not Lifecycle(sent.ignored_in_template).ignores(["image_id"])


def _decoded_user_data(template: Resource) -> Value | None:
    node = template.node.get(_ENCODED[template.type])
    if node.value and node.data is not None and (node.value.encodes or not node.unknown):
        with suppress(InvalidValue):
            return decode_base64(node.value, None)
    return None


def _line_ends(template: Resource | None, contents: Contents) -> dict[str, Content]:
    """Returns the line endings of each file in the user data. Terraform sends them as saved."""
    user_data = _decoded_user_data(template) if template else None
    pieces = user_data.data.pieces if user_data and isinstance(user_data.data, Text) else ()
    spans = [piece.span for piece in pieces if piece.span and piece.verbatim]
    spans.sort(key=lambda span: "\n" in span.text)  # The last span of each file wins.
    return {
        span.path: contents.of_line_ends(span)
        for span in spans
        if "\n" in span.text or span.start == 0
    }


def _follows(version: Cursor) -> Follows:
    basis = references.unguarded(version.value)
    if basis and basis.operation == "attribute":
        return _BY_ATTRIBUTE.get(str(basis.inputs[1]), Follows.UNKNOWN)
    if version.unknown:
        return Follows.UNKNOWN
    return _BY_NAME.get(version.string().value or "$Default", Follows.PINNED)


def _implied_by_eks(group: NodeGroup, cluster_version: Content | None) -> dict[str, Content]:
    implied = {"release_version": computed("release", (), "the newest at its last update")}
    implied["version"] = cluster_version or computed("version", (), "its cluster's version")
    if group.template.kind == "none":
        # With a launch template, EKS records neither of these defaults.
        implied["instance_types"] = listing([scalar(platform.EKS_INSTANCE_TYPE)])
        implied["disk_size"] = scalar(platform.eks_disk_size(group.os))
    system = platform.default_os(group.kubernetes_version)
    types = {OS.AL2: scalar("AL2_x86_64"), OS.AL2023: scalar("AL2023_x86_64_STANDARD")}
    shown = (
        "AL2_x86_64 if it was created before Kubernetes 1.30, and otherwise AL2023_x86_64_STANDARD"
    )
    implied["ami_type"] = types.get(system) or computed(ONE_OF, list(types.values()), shown)
    if group.template.image_id.asked:
        implied["ami_type"] = scalar("CUSTOM")
    if group.template.kind == "unknown":
        implied["instance_types"] = computed("types", ())
    elif group.template.instance_type.asked:
        implied["instance_types"] = scalar("its template's")
    return implied
