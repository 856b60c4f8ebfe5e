"""What to write instead of a key that a release does not read."""

from typing import NamedTuple


class Successor(NamedTuple):
    key: str
    # Whether the same value means the same under the new key, so that a fix may rename it.
    same_value: bool = False
    note: str = ""


def _same(**pairs: str) -> dict[str, Successor]:
    return {old: Successor(new, True) for old, new in pairs.items()}


def _moved(new: str, note: str, *old: str) -> dict[str, Successor]:
    return dict.fromkeys(old, Successor(new, False, note))


_VOLUME_KEYS = ("disk_size", "disk_type", "disk_encrypted", "disk_iops", "disk_throughput",
    "disk_kms_key_id", "root_volume_size", "root_volume_type", "root_encrypted", "root_iops",
    "root_kms_key_id", "root_volume_throughput", "volume_size", "volume_type")  # fmt: skip
_KUBELET_NOTE = "or, on AL2023, a NodeConfig in cloudinit_pre_nodeadm"

# A successor applies only where the release reads it.
GROUP_KEYS: dict[str, Successor] = {
    **_same(
        min_capacity="min_size",
        max_capacity="max_size",
        desired_capacity="desired_size",
        asg_min_size="min_size",
        asg_max_size="max_size",
        asg_desired_capacity="desired_size",
        k8s_labels="labels",
        subnets="subnet_ids",
        additional_tags="tags",
        additional_security_group_ids="vpc_security_group_ids",
        pre_userdata="pre_bootstrap_user_data",
        additional_userdata="post_bootstrap_user_data",
        cluster_version="kubernetes_version",
        kubernetes_version="cluster_version",
        version="cluster_version",
        node_group_name="name",
        release_version="ami_release_version",
        image_id="ami_id",
        min_size="min_capacity",
        max_size="max_capacity",
        desired_size="desired_capacity",
    ),
    **_moved("block_device_mappings", "under ebs", *_VOLUME_KEYS),
    **_moved("metadata_options", "without the metadata_ prefix", "metadata_http_tokens",
        "metadata_http_endpoint", "metadata_http_put_response_hop_limit"),
    **_moved("bootstrap_extra_args", _KUBELET_NOTE, "kubelet_extra_args"),
    **_moved("bootstrap_extra_args", f"as kubelet settings {_KUBELET_NOTE}", "labels", "taints"),
    **_moved("instance_types", "as a list", "instance_type"),
    **_moved("instance_type", "or mixed_instances_policy for several", "instance_types"),
    **_moved("instance_market_options", "or mixed_instances_policy", "capacity_type"),
    **_moved("iam_role_arn", "with create_iam_role = false", "node_role_arn"),
    **_moved("min_size", "with max_size and desired_size", "scaling_config"),
    **_moved("ami_type", "which picks the user data format", "platform"),
    **_moved("key_name", "", "remote_access"),
    **_moved("launch_template_name", "with create_launch_template = false", "launch_template_id"),
    **_moved("create_launch_template", 'set to false, with launch_template_name = ""',
        "use_custom_launch_template"),
}  # fmt: skip

NESTED_KEYS: dict[str, Successor] = {
    **_same(
        device="device_name",
        type="volume_type",
        size="volume_size",
        encrypt="encrypted",
        kms_key_arn="kms_key_id",
        kms_key="kms_key_id",
        hop_limit="http_put_response_hop_limit",
    ),
    **_moved("ebs", "one level down", "volume_size", "volume_type", "encrypted", "iops",
        "throughput", "kms_key_id", "delete_on_termination"),
    **_moved("launch_template", "one level down", "override"),
}  # fmt: skip

ARGUMENTS: dict[str, Successor] = {
    **_same(
        cluster_version="kubernetes_version",
        kubernetes_version="cluster_version",
        subnets="subnet_ids",
        create_eks="create",
    ),
    **_moved("eks_managed_node_groups", "whose keys differ too", "node_groups"),
    **_moved("eks_managed_node_group_defaults", "whose keys differ too", "node_groups_defaults"),
    **_moved("self_managed_node_groups", "as a map", "worker_groups",
        "worker_groups_launch_template"),
    **_moved("self_managed_node_group_defaults", "whose keys differ too", "workers_group_defaults"),
    **_moved("eks_managed_node_groups", "merging the defaults into each group",
        "eks_managed_node_group_defaults"),
    **_moved("self_managed_node_groups", "merging the defaults into each group",
        "self_managed_node_group_defaults"),
}  # fmt: skip
