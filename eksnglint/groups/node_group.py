"""The `aws_eks_node_group` resource."""

from __future__ import annotations

from eksnglint.data.platform import EKS_INSTANCE_TYPE
from eksnglint.groups import eks_api, images, launch_template
from eksnglint.groups.launch_template import Attached
from eksnglint.groups.volume_editors import AdviceOnly
from eksnglint.groups.volumes import effective_volumes
from eksnglint.model.group import GeneratedName, Instances, NodeGroup, Request, Scaling, Template
from eksnglint.model.platform import Launcher, Tool
from eksnglint.model.quantity import parse_minor_version
from eksnglint.model.setting import UNSET, Presence
from eksnglint.resources.resource import Resource, resource_behind
from eksnglint.resources.table import CLUSTER, ResourceTable
from eksnglint.userdata.reader import read as read_user_data
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import presence_of

_NO_TEMPLATE = AdviceOnly(
    "attach an aws_launch_template that maps {device} with encrypted = true, "
    "and move disk_size and remote_access into it"
)
_NAME_LIMITS = {
    "node_group_name": eks_api.NAME_LIMIT,
    "node_group_name_prefix": eks_api.NAME_PREFIX_LIMIT,
}


def read(resource: Resource, table: ResourceTable) -> NodeGroup:
    node, declaration = resource.node, resource.declaration
    template, image_id = _attached(resource, table)
    version = node.get("version")
    # With no version of its own, a group starts on the cluster's.
    cluster = declaration.cluster or resource_behind(node.get("cluster_name"), CLUSTER)
    effective = cluster.node.get("version") if cluster and version.unset else version
    kubernetes_version = parse_minor_version(effective.string().value)
    ami_type, disk_size = node.get("ami_type").string(), node.get("disk_size").integer()
    claimed_os = declaration.claimed_os() or images.os_of_user_data(template.user_data.text.chars)
    image = images.managed_image(ami_type, claimed_os, image_id, kubernetes_version)
    release = node.get("release_version")
    if not resource.lifecycle.ignores(["release_version"]):
        image = images.with_release(image, release)
    template = declaration.with_advice(template, image)
    scaling = node.block("scaling_config")
    names = [(node.get(key).string(), limit) for key, limit in _NAME_LIMITS.items()]
    group = NodeGroup(
        address=declaration.address,
        key=declaration.key,
        key_unknown=declaration.is_key_unknown,
        kind="managed",
        launcher=declaration.launcher or Launcher(Tool.NODE_GROUP),
        place=declaration.place,
        call=declaration.call,
        image=image,
        template=template,
        volumes=effective_volumes(image, template, declaration.place, disk_size),
        boot=read_user_data(template.user_data, image.os, declaration.place),
        kubernetes_version=kubernetes_version,
        request=Request(ami_type, version.string(), release.string(), disk_size),
        scaling=Scaling(
            scaling.get("min_size").integer(),
            scaling.get("max_size").integer(),
            scaling.get("desired_size").integer(),
            eks_api.managed_tags(node.get("tags")),
        ),
        instances=_instances(node, template),
        keys=eks_api.TERRAFORM_KEYS,
        labels=eks_api.labels(node.get("labels")),
        taints=eks_api.taints(node.get("taint")),
        access=eks_api.remote_access(node.block("remote_access")),
        names=tuple(
            GeneratedName(name, name.name, name.value, limit, "shorten it")
            for name, limit in names
            if name.value
        ),
    )
    return declaration.completed(group)


def _instances(node: Cursor, template: Template) -> Instances:
    instances = Instances(node.get("instance_types").strings(), node.get("capacity_type").string())
    is_left_out = instances.types.unset and template.instance_type.unset
    return instances._replace(default_types=(EKS_INSTANCE_TYPE,)) if is_left_out else instances


def _attached(resource: Resource, table: ResourceTable) -> Attached:
    reference = resource.node.block("launch_template")
    if reference.value is None or reference.data is None:
        return Attached(Template("none", editor=_NO_TEMPLATE), reference)
    if reference.unknown:
        is_attached = presence_of(reference.value) is Presence.CERTAIN
        return launch_template.unseen(reference.place, kind_known=is_attached)
    id, name = reference.get("id"), reference.get("name")
    if template := launch_template.referred_to(resource, reference, table):
        attached = launch_template.read(template, resource)
    else:
        attached = launch_template.unseen((name if id.unset else id).place)
    ignores_drift = resource.lifecycle.ignores(["launch_template", "version"])
    version = UNSET if ignores_drift else reference.get("version").string()
    return attached._replace(template=attached.template._replace(version=version))
