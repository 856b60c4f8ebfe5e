"""Workloads, PodDisruptionBudgets and HorizontalPodAutoscalers."""

from __future__ import annotations

from eksnglint.model.kubernetes import (
    DO_NOT_DISRUPT,
    DisruptionBudget,
    PodAutoscaler,
    Requirement,
    Workload,
)
from eksnglint.model.setting import Setting, State
from eksnglint.sources.kubernetes.autoscaler import autoscaler_container
from eksnglint.sources.shared.manifest import Manifest, requirements
from eksnglint.values.cursor import Cursor

WORKLOAD_KINDS = ("Deployment", "StatefulSet", "ReplicaSet")


def _labels(node: Cursor) -> dict[str, str | None] | None:
    return (
        None if node.partial else {key: setting.value for key, setting in node.string_map().items()}
    )


def _is_on_local_disk(volume: Cursor) -> bool:
    # Terraform writes null for unused volume sources, but in YAML a bare `emptyDir:` is null too.
    sources = [key for key in volume.names() if key != "name"]
    sources = [key for key in sources if volume.get(key).data is not None] or sources
    medium = volume.get("emptyDir", "medium").string()
    is_disk_backed = "emptyDir" in sources and not medium.unknown and medium.value != "Memory"
    return is_disk_backed or "hostPath" in sources


def workload(manifest: Manifest) -> Workload:
    pod = manifest.spec.get("template")
    spec, annotations = pod.get("spec"), pod.get("metadata", "annotations")
    selector = set(spec.get("nodeSelector").names()) - {"kubernetes.io/os", "kubernetes.io/arch"}
    affinity = spec.get(
        "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"
    )
    wanted = [key for key in annotations.names() if key.startswith("cluster-autoscaler.")]
    known = {key: annotations.get(key).string().value for key in wanted}
    return Workload(
        manifest.address,
        manifest.node.get("metadata", "name").place,
        manifest.kind,
        manifest.name,
        manifest.node.get("metadata", "namespace").string(),
        manifest.spec.get("replicas").integer().otherwise(1),
        labels=_labels(pod.get("metadata", "labels")),
        annotations=None
        if annotations.partial or None in known.values()
        else {k: str(v) for k, v in known.items()},
        local_volumes=tuple(
            v.get("name").string() for v in spec.get("volumes").children() if _is_on_local_disk(v)
        ),
        pinned=bool(selector) or spec.get("nodeSelector").partial or not affinity.absent,
        is_autoscaler=autoscaler_container(manifest) is not None,
        may_be_patched=manifest.may_be_patched,
        node_selector=_labels(spec.get("nodeSelector")) or {},
        tolerated=_tolerated(spec.get("tolerations")),
        do_not_disrupt=annotations.get(DO_NOT_DISRUPT).string(),
    )


def _tolerated(tolerations: Cursor) -> frozenset[str] | None:
    """Returns the tolerated taint keys, or None if any taint may be tolerated."""
    keys = [toleration.get("key").string().value or "" for toleration in tolerations.children()]
    return None if tolerations.partial or "" in keys else frozenset(keys)


def budget(manifest: Manifest) -> DisruptionBudget:
    selector = manifest.spec.get("selector")
    labels, expressions = selector.get("matchLabels"), selector.get("matchExpressions")
    terms = list(requirements(expressions))
    for label in labels.children():
        value = label.string()
        key = Setting(label.name, State.GIVEN, label.place)
        terms.append(
            Requirement(
                label.place, key, "In", Setting((value.value or "",), value.state, label.place)
            )
        )
    is_known = not (labels.partial or expressions.partial) and all(term.known for term in terms)
    # An empty selector takes every pod in policy/v1, and none before it.
    selects_none = selector.data is None or (not terms and manifest.api_version != "policy/v1")
    return DisruptionBudget(
        manifest.address,
        manifest.node.place,
        manifest.node.get("metadata", "namespace").string(),
        tuple(terms) if is_known and not selects_none else None,
        manifest.spec.get("minAvailable").string(),
        manifest.spec.get("maxUnavailable").string(),
    )


def pod_autoscaler(manifest: Manifest) -> PodAutoscaler:
    behavior = manifest.spec.get("behavior")
    directions = [behavior.get(direction) for direction in ("scaleUp", "scaleDown")]
    return PodAutoscaler(
        manifest.address,
        manifest.node.place,
        manifest.node.get("apiVersion").string(),
        manifest.node.get("metadata", "namespace").string(),
        manifest.spec.get("scaleTargetRef", "name").string().value,
        manifest.spec.get("minReplicas").integer().otherwise(1),
        behavior.place.at_key() if behavior.names() else None,
        tuple(
            direction.get("tolerance").place.at_key()
            for direction in directions
            if direction.get("tolerance").anything().asked
        ),
    )
