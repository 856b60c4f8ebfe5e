"""Bottlerocket settings that Karpenter overwrites or drops as it rebuilds the user data."""

from __future__ import annotations

from eksnglint.data.bottlerocket import karpenter_kubernetes_keys, settings_model
from eksnglint.model.boot import Boot, MistypedSetting
from eksnglint.model.group import Cause, Dropped
from eksnglint.model.setting import UNSET
from eksnglint.userdata.bottlerocket import KEY_OF_KUBELET_FIELD
from eksnglint.values.node import Node

_OWNED = {
    "cluster-name": "remove it",
    "api-server": "remove it",
    "cluster-certificate": "remove it",
    "max-pods": "set spec.kubelet.maxPods",
    "node-taints": "set taints or startupTaints on the NodePool",
}
_KEY_OF_FIELD = KEY_OF_KUBELET_FIELD | {
    "clusterDNS": "cluster-dns-ip",
    "systemReserved": "system-reserved",
    "kubeReserved": "kube-reserved",
    "evictionMaxPodGracePeriod": "eviction-max-pod-grace-period",
    "cpuCFSQuota": "cpu-cfs-quota-enforced",
}
_STRINGS_ONLY = ("image-gc-high-threshold-percent", "image-gc-low-threshold-percent")


def overridden_settings(boot: Boot, kubelet: Node) -> tuple[Boot, list[Dropped]]:
    """The user data without what never arrives, and those settings."""
    also_set = {key: field for field, key in _KEY_OF_FIELD.items() if field in kubelet.names()}
    dropped, mistyped = [], list(boot.mistyped_settings)
    for key, setting in boot.kubernetes_settings.items():
        if key in _OWNED:
            why, remedy = "Karpenter writes this setting itself.", _OWNED[key]
        elif key in also_set:
            why, remedy = (
                f"spec.kubelet.{also_set[key]} replaces it.",
                "keep the one in spec.kubelet",
            )
        elif key in settings_model()["kubernetes"] and key not in karpenter_kubernetes_keys():
            why = (
                "Karpenter keeps only the settings.kubernetes keys that it "
                "knows; a newer release may."
            )
            remedy = "set it from a bootstrap command with apiclient, or use amiFamily: Custom"
            dropped.append(
                Dropped(Cause.OVERRIDDEN, setting, "is dropped", why, remedy, None, "unconfirmed")
            )
            continue
        else:
            if key in _STRINGS_ONLY and isinstance(setting.value, int):
                path, quoted = f"settings.kubernetes.{key}", str(setting.value)
                mistyped.append(
                    MistypedSetting(path, setting.place, "string", "integer", quoted, False)
                )
            continue
        dropped.append(Dropped(Cause.OVERRIDDEN, setting, "has no effect", why, remedy))
    max_pods = boot.kubelet.max_pods if "maxPods" in kubelet.names() else UNSET
    effective = boot.kubelet._replace(max_pods=max_pods, taints=())
    return boot._replace(kubelet=effective, mistyped_settings=tuple(mistyped)), dropped
