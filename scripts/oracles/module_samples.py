"""Calls of the module that set all of its keys, made from data/modules.json."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from eksnglint.data import modules
from eksnglint.data.modules import Version

Keys = dict[str, Any]

_TAGS = {"team": "sample"}
# For a key whose type says too little, or whose value the module looks into.
_VALUES: Keys = {
    "ami_type": "BOTTLEROCKET_x86_64",
    "capacity_type": "SPOT",
    "platform": "windows",
    "default_platform": "windows",
    "version": "1.31",
    "cluster_version": "1.31",
    "kubernetes_version": "1.31",
    "cluster_ip_family": "ipv6",
    "ip_family": "ipv6",
    "cluster_name": "other",
    "ami_id": "ami-7",
    "license_specifications": {"license_configuration_arn": "arn:7"},
    "cluster_service_ipv6_cidr": "fd00::/108",
    "service_ipv6_cidr": "fd00::/108",
    "cluster_service_cidr": "10.9.0.0/16",
    "cluster_service_ipv4_cidr": "10.9.0.0/16",
    "service_ipv4_cidr": "10.9.0.0/16",
    "launch_template_version": "7",
    "user_data_template_path": "user_data.tpl",
    "userdata_template_file": "user_data.tpl",
    "content_type": "text/x-shellscript",
    "network_interfaces": [{"description": "sample", "security_groups": ["sg-7"]}],
    "placement": {"tenancy": "dedicated"},
    "initial_lifecycle_hooks": [{"name": "drain", "lifecycle_transition": "TERMINATING"}],
    "schedules": {"night": {"max_size": 7}},
    "autoscaling_group_tags": _TAGS,
    "propagate_tags": [{"key": "team", "value": "sample", "propagate_at_launch": True}],
    "attach_cluster_primary_security_group": True,
    "tag_specifications": ["volume"],
    "compute_config": {"enabled": True, "node_pools": ["system"]},
    "cluster_compute_config": {"enabled": True, "node_pools": ["system"]},
    "addons": {"coredns": {"addon_version": "v7"}},
    "cluster_addons": {"coredns": {"addon_version": "v7"}},
    "access_entries": {"admin": {"principal_arn": "arn:admin"}},
    "outpost_config": {"control_plane_instance_type": "m5.large", "outpost_arns": ["arn:7"]},
}
_V17_VALUES: Keys = {
    "taints": [{"key": "sample", "value": "true", "effect": "NO_SCHEDULE"}],
    "timeouts": {"create": "7m"},
    "update_config": {"max_unavailable": 7},
    "additional_ebs_volumes": [{"block_device_name": "/dev/xvdb", "volume_size": 7}],
    "additional_instance_store_volumes": [{"block_device_name": "/dev/xvdc"}],
    "asg_initial_lifecycle_hooks": _VALUES["initial_lifecycle_hooks"],
    "elastic_inference_accelerator": "eia2.medium",
    "warm_pool": {"min_size": 7},
    **dict.fromkeys(
        ("additional_tags", "k8s_labels", "bootstrap_env", "userdata_template_extra_args"), _TAGS
    ),
}
# The keys of v17's groups have no declared type, and the data gives none for a call's arguments.
_SHAPES_BY_WORD: list[tuple[Any, str]] = [
    ("bool", "create enable enabled manage attach use encrypted optimized"),
    ("bool", "force eni public protect rebalance enclave update set access"),
    ("number", "capacity size iops throughput limit"),
]
_LISTS = ("ids", "subnets", "types", "metrics", "processes", "policies", "arns", "balancers",
    "triggers", "cidrs")  # fmt: skip


# Each of these decides what becomes of other keys, so it is tried by itself, as a switch is.
_STEERING = ("ami_id", "ami_type", "platform", "launch_template_id", "launch_template_name",
    "launch_template_version", "user_data_template_path", "userdata_template_file", "name",
    "network_interfaces", "instance_requirements", "on_demand_allocation_strategy",
    "override_instance_types")  # fmt: skip
# With these off, a call makes nothing.
_MAIN_SWITCHES = ("create", "create_eks", "putin_khuylo")


class Surrounding(NamedTuple):
    """A group to which keys are added."""

    name: str
    argument: str
    table: str
    keys: Keys
    tries_switches: bool = False


class Sample(NamedTuple):
    surrounding: Surrounding
    title: str
    keys: Keys


def _surroundings(version: Version) -> list[Surrounding]:
    if version < (18, 0, 0):
        managed = "node_groups", "managed"
        template = {"create_launch_template": True}
        workers = "worker_groups_launch_template", "self-managed"
        mixed = {"override_instance_types": ["m5.large"], "instance_refresh_enabled": True}
        return [
            Surrounding("managed", *managed, {"key_name": "ssh"}),
            Surrounding("managed with a template", *managed, template, tries_switches=True),
            Surrounding("managed with an image", *managed, template | {"ami_id": "ami-1"}),
            Surrounding("workers", "worker_groups", "self-managed", {}),
            Surrounding("workers with a template", *workers, {}, tries_switches=True),
            Surrounding("mixed workers", *workers, mixed),
        ]
    managed = "eks_managed_node_groups", "managed"
    own = "self_managed_node_groups", "self-managed"
    bare: Keys = {"use_custom_launch_template": False}
    if version < (19, 0, 0):
        bare = {"create_launch_template": False, "launch_template_name": ""}
    image = {"ami_id": "ami-1", "ami_type": "AL2_x86_64", "enable_bootstrap_user_data": True}
    return [
        Surrounding("managed", *managed, {}, tries_switches=True),
        Surrounding("managed with no template", *managed, bare),
        Surrounding("managed with an image", *managed, image),
        Surrounding("self-managed", *own, {}, tries_switches=True),
    ]


def _guessed_shape(name: str) -> Any:
    words = name.split("_")
    if words[-1] in _LISTS and words[0] != "manage":
        return ["list", "string"]
    if words[-1] == "tags" and words[0] not in ("create", "enable"):
        return ["map", "string"]
    if words[-1] in ("type", "id", "name", "path", "arn", "strategy"):
        return "string"
    found = (shape for shape, signs in _SHAPES_BY_WORD if set(signs.split()).intersection(words))
    return next(found, "string")


def _value(name: str, shape: Any) -> Any:
    if name in _VALUES and shape == "any":
        return _VALUES[name]
    match _guessed_shape(name) if shape == "any" else shape:
        case dict(keys):
            return {key.rstrip("!"): _value(key.rstrip("!"), inner) for key, inner in keys.items()}
        case ["map" | "each", dict(keys)]:
            return {"first": _value(name, keys)}
        case ["list", dict(keys)]:
            return [_value(name, keys)]
        case _ if name in _VALUES:
            return _VALUES[name]
        case ["map" | "each", inner]:
            return {"first": _value("entry", inner)}
        case ["list", inner]:
            return [_value("member", inner)]
        case "bool":
            return True
        case "number":
            return 7
    return f"MARK_{name}-"


def _all_keys(version: Version, table: str) -> Keys:
    """A switch is set against its default."""
    keys = {}
    for name, known in modules.inputs(version, table).items():
        value = _value(name, known.shape)
        if version < (18, 0, 0):
            value = _VALUES["propagate_tags"] if name == "tags" else _V17_VALUES.get(name, value)
        keys[name] = not known.default if value is True else value
    return keys


def samples(version: Version) -> Iterator[Sample]:
    for surrounding in _surroundings(version):
        keys = _all_keys(version, surrounding.table)
        steering = {
            name: value
            for name, value in keys.items()
            if name in _STEERING or isinstance(value, bool)
        }
        plain = {name: value for name, value in keys.items() if name not in steering}
        yield Sample(surrounding, "all plain keys", plain)
        for name, value in steering.items() if surrounding.tries_switches else ():
            # These do something only beside other keys.
            is_alone = name not in ("use_mixed_instances_policy", "enable_efa_support")
            yield Sample(surrounding, name, {name: value} | ({} if is_alone else plain))


def with_every_key(version: Version) -> Iterator[Sample]:
    """Switches that would change the kind of group are left as they are."""
    for surrounding in _surroundings(version):
        keys = _all_keys(version, surrounding.table).items()
        kept = (*_MAIN_SWITCHES, "create_autoscaling_group", "create_launch_template",
            "use_custom_launch_template", "launch_template_id", *surrounding.keys)  # fmt: skip
        yield Sample(surrounding, "", {name: value for name, value in keys if name not in kept})


def argument_samples(version: Version) -> Iterator[Keys]:
    """All of the call's own arguments, with the switches left out, then on, then off."""
    values = {
        name: _value(name, "any")
        for name in modules.inputs(version, "arguments")
        if not name.endswith(("_groups", "_defaults", "_groups_launch_template", "_profiles"))
        and name not in (*_MAIN_SWITCHES, "outpost_config", "name")
        and not name.endswith("remote_network_config")
    }
    switches = [name for name, value in values.items() if value is True]
    yield {name: value for name, value in values.items() if name not in switches}
    yield values
    yield values | dict.fromkeys(switches, False)


def call(name: str, version: Version, groups: list[Sample], more: Keys) -> str:
    prefix = "" if version >= (21, 0, 0) else "cluster_"
    arguments: Keys = {
        f"{prefix}name": "sample",
        f"{prefix or 'kubernetes_'}version": "1.30",
        "vpc_id": "vpc-1",
        "subnets" if version < (18, 0, 0) else "subnet_ids": ["subnet-1"],
        "tags": {"owner": "platform"},
    }
    for position, (surrounding, _, keys) in enumerate(groups):
        if surrounding.argument.startswith("worker_"):
            arguments.setdefault(surrounding.argument, []).append(surrounding.keys | keys)
        else:
            collection = arguments.setdefault(surrounding.argument, {})
            collection[f"g{position}"] = surrounding.keys | keys
    release = ".".join(map(str, version))
    lines = ['source = "terraform-aws-modules/eks/aws"', f'version = "{release}"']
    lines += [f"{key} = {json.dumps(value)}" for key, value in (arguments | more).items()]
    return f'module "{name}" {{\n' + "".join(f"  {line}\n" for line in lines) + "}\n"


def addresses(groups: list[Sample]) -> Iterator[str]:
    """For each, a part of the addresses of the resources that `call` makes for it."""
    for position, group in enumerate(groups):
        argument = group.surrounding.argument
        earlier = sum(other.surrounding.argument == argument for other in groups[:position])
        is_listed = argument.startswith("worker_")
        yield f".{argument.replace('_groups', 's')}[{earlier}]" if is_listed else f'["g{position}"]'


def plain_groups(version: Version) -> list[Sample]:
    """One managed and one self-managed group, each with user data that joins the cluster."""
    surroundings = _surroundings(version)
    return [Sample(surroundings[2], "", {}), Sample(surroundings[-1], "", {})]


def write(project: Path, calls: list[str]) -> None:
    project.mkdir(parents=True, exist_ok=True)
    (project / "main.tf").write_text("\n".join(calls), encoding="utf-8")
    (project / "user_data.tpl").write_text("MARK_template ${cluster_name}\n", encoding="utf-8")
