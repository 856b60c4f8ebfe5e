"""How each release of the module behaves. Which keys it reads is in data/modules.json."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from eksnglint.data.modules import Version

_AL2023_X86_ACCELERATED = r"AL2023_x86_64_(NVIDIA|NEURON)"
_BOTTLEROCKET_FIPS = r"BOTTLEROCKET_\w+_64_FIPS"
_AL2023_ARM_NVIDIA = r"AL2023_ARM_64_NVIDIA"
_TYPES_AFTER_V20 = r"WINDOWS_\w+_2025_\w+|\w+_NVIDIA_FIPS"
_PREFIXED = {
    "name": "cluster_name",
    "kubernetes_version": "cluster_version",
    "addons": "cluster_addons",
    "compute_config": "cluster_compute_config",
    "create_security_group": "create_cluster_security_group",
}


class Traits(NamedTuple):
    """The behaviour of one release. Each default is that of the oldest release it applies to."""

    # The call.
    has_worker_groups: bool = True  # Its groups are read by v17.py.
    # What this release calls an argument, by the argument's newest name.
    argument_names: Mapping[str, str] = {
        **_PREFIXED,
        "create": "create_eks",
        "subnet_ids": "subnets",
        "create_security_group": "cluster_create_security_group",
    }
    prefixes_arguments: bool = True  # Many argument names start with `cluster_`.
    takes_group_defaults: bool = True
    # Terraform checks each group against a type, and a null takes the built-in value.
    declares_group_types: bool = False
    # These inputs stay null despite the types, and the root module passes null if they are omitted.
    nullable_inputs: tuple[str, ...] = ()
    installs_default_addons: bool = True
    tags_primary_security_group: bool = False  # The call's tags are copied to it.

    # The launch template.
    has_template_switch: bool = False  # It has use_custom_launch_template and launch_template_id.
    attaches_unnamed_template: bool = False
    takes_ebs_list: bool = True
    needs_device_name: bool = True
    takes_null_metadata_options: bool = True
    merges_metadata_options: bool = False  # Otherwise given options replace all the defaults.
    hop_limit: int = 2

    # The group.
    required_taint_keys: tuple[str, ...] = ("key", "effect", "value")
    capacity_block_drops_types: bool = False
    overrides_path: tuple[str, ...] = ("override",)  # Under mixed_instances_policy.

    # User data.
    ami_type_picks_format: bool = False
    platform_picks_format: bool = True  # Applies when the AMI type does not pick it.
    # Patterns of the AMI types that the release has no format for.
    unmapped_ami_types: frozenset[str] = frozenset(
        {_AL2023_X86_ACCELERATED, _BOTTLEROCKET_FIPS, _AL2023_ARM_NVIDIA, _TYPES_AFTER_V20}
    )
    refuses_self_managed_platform: bool = False
    custom_type_needs_template: bool = False
    renders_al2023: bool = False
    prints_windows_script_alone: bool = False  # Applies when bootstrap is off.
    writes_cluster_dns: bool = False  # In Bottlerocket's header.


# One record for each release that behaves unlike the one before it, oldest first.
_CHANGES: dict[Version, Callable[[Traits], Traits]] = {
    (18, 0, 0): lambda was: was._replace(has_worker_groups=False, argument_names=_PREFIXED),
    (18, 2, 5): lambda was: was._replace(attaches_unnamed_template=True),
    (18, 14, 0): lambda was: was._replace(tags_primary_security_group=True),
    (19, 0, 0): lambda was: was._replace(
        has_template_switch=True,
        takes_ebs_list=False,
        needs_device_name=False,
        takes_null_metadata_options=False,
        required_taint_keys=("key", "effect"),
    ),
    (20, 0, 0): lambda was: was._replace(prints_windows_script_alone=True),
    (20, 8, 3): lambda was: was._replace(writes_cluster_dns=True),
    (20, 8, 4): lambda was: was._replace(renders_al2023=True),
    (20, 9, 0): lambda was: was._replace(ami_type_picks_format=True),
    (20, 14, 0): lambda was: was._replace(refuses_self_managed_platform=True),
    (20, 17, 0): lambda was: was._replace(capacity_block_drops_types=True),
    (20, 25, 0): lambda was: was._replace(
        unmapped_ami_types=was.unmapped_ami_types - {_AL2023_X86_ACCELERATED}
    ),
    (20, 32, 0): lambda was: was._replace(
        unmapped_ami_types=was.unmapped_ami_types - {_BOTTLEROCKET_FIPS}
    ),
    (20, 37, 0): lambda was: was._replace(
        unmapped_ami_types=was.unmapped_ami_types - {_AL2023_ARM_NVIDIA}
    ),
    (21, 0, 0): lambda was: was._replace(
        argument_names={},
        prefixes_arguments=False,
        takes_group_defaults=False,
        declares_group_types=True,
        nullable_inputs=("ami_id",),
        installs_default_addons=False,
        merges_metadata_options=True,
        hop_limit=1,
        overrides_path=("launch_template", "override"),
        platform_picks_format=False,
        unmapped_ami_types=frozenset(),
        custom_type_needs_template=True,
    ),
    (21, 0, 3): lambda was: was._replace(nullable_inputs=()),
}


@cache
def traits_of(version: Version) -> Traits:
    traits = Traits()
    for since, change in _CHANGES.items():
        if since <= version:
            traits = change(traits)
    return traits
