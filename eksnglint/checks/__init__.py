"""The rules: short generators over the model. Importing a topic registers its rules."""

from eksnglint.checks import (  # noqa: F401
    boot_scripts,
    disk_pressure,
    images,
    inputs,
    instance_store,
    joining,
    karpenter,
    kubelet,
    launch,
    launch_template,
    lifecycle,
    max_pods,
    names,
    network,
    permissions,
    reachability,
    references,
    scale_down,
    scale_up,
    storage,
    user_data,
    versions,
)
from eksnglint.checks.registry import CHECKS

__all__ = ["CHECKS"]
