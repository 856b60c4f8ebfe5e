"""Settings that Karpenter overwrites or drops as it rebuilds the user data."""

from __future__ import annotations

from eksnglint.data.bottlerocket import karpenter_kubernetes_keys, settings_model
from eksnglint.model.boot import Boot
from eksnglint.model.dropped import Dropped, MistypedSetting, Overridden
from eksnglint.model.setting import UNSET, Setting
from eksnglint.userdata.bottlerocket import KEY_OF_KUBELET_FIELD
from eksnglint.values.cursor import Cursor

_CLUSTER_DETAILS = ("cluster-name", "api-server", "cluster-certificate")
# What Karpenter writes itself, and where it takes the value from.
_OWNED = dict.fromkeys(_CLUSTER_DETAILS, "") | {
    "max-pods": "spec.kubelet.maxPods",
    "node-taints": "taints or startupTaints on the NodePool",
}
_FIELD_OF_KEY = {
    key: field
    for field, key in KEY_OF_KUBELET_FIELD.items()
    if field != "mergeDefaultEvictionSettings"
} | {
    "cluster-dns-ip": "clusterDNS",
    "system-reserved": "systemReserved",
    "kube-reserved": "kubeReserved",
    "eviction-max-pod-grace-period": "evictionMaxPodGracePeriod",
    "cpu-cfs-quota-enforced": "cpuCFSQuota",
}
# Karpenter passed these to Bottlerocket only from May 2025 (pull 7981).
_LATE_KEYS = ("eviction-soft", "eviction-soft-grace-period", "eviction-max-pod-grace-period")
_STRINGS_ONLY = ("image-gc-high-threshold-percent", "image-gc-low-threshold-percent")
# The kubelet fields that Karpenter's own NodeConfig always has.
_OWNED_FIELDS = {"maxPods": _OWNED["max-pods"], "registerWithTaints": _OWNED["node-taints"]}


def overridden_fields(boot: Boot, kubelet: Cursor) -> tuple[Boot, list[Dropped]]:
    """Returns `boot` without the NodeConfig fields that Karpenter overrides, and those fields.

    Karpenter's NodeConfig comes last, and nodeadm merges it over the author's key by key.
    """
    dropped = []
    for field, setting in boot.node_config_fields.items():
        winner = kubelet.get(field).anything() if field in kubelet.names() else UNSET
        if not setting.asked:
            continue
        if winner.asked:
            ours, theirs = setting.value, winner.value
            if isinstance(ours, dict) and isinstance(theirs, dict):
                if any(key not in theirs or ours[key] == theirs[key] for key in ours):
                    continue  # Some of the author's keys still take effect.
            elif kubelet.get(field).names() or winner.unknown:
                continue
            reason = Overridden("replaced", field, "spec.kubelet")
            dropped.append(Dropped(setting, reason, changes_nothing=ours == theirs))
        elif field in _OWNED_FIELDS:
            dropped.append(
                Dropped(setting, Overridden("written-by-karpenter", _OWNED_FIELDS[field]))
            )
        elif field == "clusterDNS":
            dropped.append(_cluster_dns(setting))
    effective = boot.kubelet
    lost = {ignored.setting.place for ignored in dropped}
    if effective.max_pods.place in lost:
        effective = effective._replace(max_pods=UNSET)
    taints = tuple(
        taint for taint in effective.taints if lost.isdisjoint(taint.effect.place.lineage())
    )
    return boot._replace(kubelet=effective._replace(taints=taints)), dropped


def _cluster_dns(setting: Setting[object]) -> Dropped:
    condition = "whenever it finds the kube-dns service"
    reason = Overridden("written-by-karpenter", "spec.kubelet.clusterDNS", condition=condition)
    addresses = setting.value if isinstance(setting.value, list) else [setting.value]
    # EKS gives kube-dns the tenth address of the service range.
    is_kube_dns = all(str(address).endswith(".0.10") for address in addresses)
    return Dropped(setting, reason, changes_nothing=is_kube_dns or setting.unknown)


def overridden_settings(boot: Boot, kubelet: Cursor) -> tuple[Boot, list[Dropped]]:
    """Returns `boot` without the Bottlerocket settings that Karpenter overrides, and those."""
    dropped, refused = [], list(boot.dropped)
    for key, setting in boot.kubernetes_settings.items():
        if setting.asked and (found := _overridden(key, setting, kubelet)):
            dropped.append(found)
        elif key in _STRINGS_ONLY and isinstance(setting.value, int):
            path, quoted = f"settings.kubernetes.{key}", str(setting.value)
            mistyped = MistypedSetting(path, "string", "integer", quoted, only_for_karpenter=True)
            refused.append(Dropped(setting, mistyped))
    max_pods = boot.kubelet.max_pods if "maxPods" in kubelet.names() else UNSET
    effective = boot.kubelet._replace(max_pods=max_pods, taints=())
    return boot._replace(kubelet=effective, dropped=tuple(refused)), dropped


def beside_the_policy(boot: Boot) -> Boot:
    """Treats any disk command in `boot` as clashing with instanceStorePolicy."""
    store = boot.instance_store
    if store.built_in or store.disk_command is None:
        return boot
    # Karpenter's own command binds the images too.
    return boot._replace(
        instance_store=store._replace(built_in=store.disk_command, holds_images=True)
    )


def _overridden(key: str, setting: Setting[object], kubelet: Cursor) -> Dropped | None:
    field = _FIELD_OF_KEY.get(key)
    winner = kubelet.get(field).anything() if field and field in kubelet.names() else UNSET
    if key in _OWNED:
        reason = Overridden("written-by-karpenter", _OWNED[key])
    elif winner.asked:
        reason = Overridden("replaced", winner.name, "spec.kubelet", only_lately=key in _LATE_KEYS)
    elif key == "cluster-dns-ip":
        return _cluster_dns(setting)
    elif key in settings_model()["kubernetes"] and key not in karpenter_kubernetes_keys():
        return Dropped(setting, Overridden("not-kept", "amiFamily: Custom", "settings.kubernetes"))
    else:
        return None
    is_same = key in _CLUSTER_DETAILS or (winner.given and _same(setting.value, winner.value))
    return Dropped(setting, reason, changes_nothing=is_same)


def _same(ours: object, theirs: object) -> bool:
    """Compares values, allowing a string for a number and one address for a list of one."""
    return ours in (theirs, str(theirs)) or [ours] == theirs
