"""Known values, read through the fact tables' readers."""

import datetime
from pathlib import Path
from typing import Any

import pytest

from eksnglint.data import amis, bottlerocket, ebs, instances, kubelet, tables
from eksnglint.data.amis import AmiType
from eksnglint.data.ebs import VolumeType
from eksnglint.data.instances import InstanceType


def all_instance_types():
    return tuple(filter(None, map(instances.instance_type, tables.load("instances")["types"])))


TABLES = sorted(path.stem for path in Path(tables.__file__).parent.glob("*.json"))
AWS = "karpenter.k8s.aws/instance-"


@pytest.mark.parametrize("name", TABLES)
def test_table_names_its_source_and_date(name: str) -> None:
    table = tables.load(name)
    assert table["source"]
    assert datetime.date.fromisoformat(table["date"]).year >= 2026


@pytest.mark.parametrize(
    "expected",
    [
        InstanceType("t3.medium", "x86_64", 2, 4096, "", 0, "", 0),
        InstanceType("m6gd.large", "arm64", 2, 8192, "", 0, "", 118),
        InstanceType("g4dn.12xlarge", "x86_64", 48, 196608, "nvidia", 4, "", 900),
        InstanceType("g4ad.xlarge", "x86_64", 4, 16384, "amd", 1, "", 150),
        InstanceType("g6f.large", "x86_64", 2, 8192, "nvidia", 0, "", 100),
        InstanceType("inf1.xlarge", "x86_64", 4, 8192, "", 0, "inferentia", 0),
        # Only in the reference of older Karpenter releases.
        InstanceType("p3.2xlarge", "x86_64", 8, 62464, "nvidia", 1, "", 0),
    ],
    ids=lambda expected: expected.name,
)
def test_instance_type(expected: InstanceType) -> None:
    assert instances.instance_type(expected.name) == expected
    assert expected in all_instance_types()


def test_unknown_names_have_no_record() -> None:
    assert instances.instance_type("m5.huge") is None
    assert instances.karpenter_labels("m5.huge") == {}
    assert amis.ami_type("CUSTOM") is None
    assert amis.ami_type("AL2023_X86_64_STANDARD") is None
    assert ebs.volume_type("gp4") is None


def test_karpenter_labels() -> None:
    labels = instances.karpenter_labels("c7i-flex.large")
    assert labels["node.kubernetes.io/instance-type"] == "c7i-flex.large"
    assert labels["kubernetes.io/arch"] == "amd64"
    assert labels[f"{AWS}category"] == "c"
    assert labels[f"{AWS}family"] == "c7i-flex"
    assert labels[f"{AWS}generation"] == "7"
    assert labels[f"{AWS}capability-flex"] == "true"
    assert f"{AWS}local-nvme" not in labels
    assert instances.karpenter_labels("m5.metal")[f"{AWS}hypervisor"] == ""


def test_type_labels_are_the_keys_in_use() -> None:
    types = all_instance_types()
    assert len(types) > 1300
    assert {key for t in types for key in instances.karpenter_labels(t.name)} == (
        instances.type_labels()
    )


@pytest.mark.parametrize(
    "key",
    [
        "kubernetes.io/os",
        "karpenter.sh/capacity-type",
        "topology.kubernetes.io/zone",
        "topology.kubernetes.io/region",
        "topology.k8s.aws/zone-id",
        "beta.kubernetes.io/arch",
        f"{AWS}tenancy",
    ],
)
def test_label_is_well_known_but_not_in_the_type_table(key: str) -> None:
    assert key in instances.well_known_labels() - instances.type_labels()


@pytest.mark.parametrize(
    "expected",
    [
        AmiType("AL2_x86_64_GPU", "al2", "x86_64", "nvidia", False),
        AmiType("AL2023_ARM_64_STANDARD", "al2023", "arm64", "", False),
        AmiType("AL2023_x86_64_NEURON", "al2023", "x86_64", "neuron", False),
        AmiType("BOTTLEROCKET_ARM_64_NVIDIA_FIPS", "bottlerocket", "arm64", "nvidia", True),
        AmiType("WINDOWS_CORE_2025_x86_64", "windows", "x86_64", "", False),
    ],
    ids=lambda expected: expected.name,
)
def test_ami_type(expected: AmiType) -> None:
    assert amis.ami_type(expected.name) == expected
    assert expected in amis.all_ami_types()


def test_only_al2_has_a_last_version() -> None:
    assert amis.last_kubernetes_version("al2") == (1, 32)
    assert amis.last_kubernetes_version("al2023") is None


@pytest.mark.parametrize(
    "expected",
    [
        VolumeType("gp2", (1, 16384), None, False, None, None),
        VolumeType("gp3", (1, 65536), (3000, 80000), False, 500, (125, 2000)),
        VolumeType("gp3a", (1, 65536), (1000, 80000), False, None, (125, 2000)),
        VolumeType("io1", (4, 16384), (100, 64000), True, 50, None),
        VolumeType("io2", (4, 65536), (100, 256000), True, 1000, None),
        VolumeType("sc1", (125, 16384), None, False, None, None),
        VolumeType("standard", (1, 1024), None, False, None, None),
    ],
    ids=lambda expected: expected.name,
)
def test_volume_type(expected: VolumeType) -> None:
    assert ebs.volume_type(expected.name) == expected


@pytest.mark.parametrize(
    ("flag", "version"),
    [
        ("network-plugin", (1, 24)),
        ("container-runtime", (1, 27)),
        ("pod-infra-container-image", (1, 35)),
        ("container-runtime-endpoint", None),
        ("image-gc-high-threshold", None),
    ],
)
def test_removed_flag(flag: str, version: tuple[int, int] | None) -> None:
    assert kubelet.removed_in(flag) == version


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("pod-eviction-timeout", "tolerationSeconds"),
        ("podEvictionTimeout", "tolerationSeconds"),
        ("terminatedPodGCThreshold", "podGcControllerConfig"),
        ("eventTTL", "kubeApiServerConfig.eventTtl"),
        ("node-monitor-grace-period", "no setting"),
        ("default-unreachable-toleration-seconds", "node.kubernetes.io/unreachable"),
        ("horizontal-pod-autoscaler-sync-period", "on the EKS cluster"),
        ("horizontal-pod-autoscaler-downscale-stabilization", "stabilizationWindowSeconds"),
        ("horizontalPodAutoscalerUpscaleForbiddenWindow", "spec.behavior"),
    ],
)
def test_control_plane_advice(name: str, phrase: str) -> None:
    assert phrase in (kubelet.control_plane_advice(name) or "")


@pytest.mark.parametrize("name", ["node-status-update-frequency", "event-qps", "evictionHard"])
def test_kubelet_options_get_no_control_plane_advice(name: str) -> None:
    assert kubelet.control_plane_advice(name) is None


@pytest.mark.parametrize(
    ("key", "allowed"),
    [
        ("role", True),
        ("kubernetes.io", True),
        ("notkubernetes.io/role", True),
        ("node.kubernetes.io/lifecycle", True),
        ("team.kubelet.kubernetes.io/name", True),
        ("topology.kubernetes.io/zone", True),
        ("topology.kubernetes.io/rack", False),
        ("node-role.kubernetes.io/worker", False),
        ("mynode.kubernetes.io/role", False),
        ("k8s.io/cluster-autoscaler", False),
    ],
)
def test_self_label(key: str, allowed: bool) -> None:
    assert kubelet.may_self_label(key) is allowed


@pytest.mark.parametrize(
    ("path", "kinds"),
    [
        ("motd", "string"),
        ("kubernetes.max-pods", "integer"),
        ("kubernetes.image-gc-high-threshold-percent", "string|integer"),
        ("kubernetes.cluster-dns-ip", "string|array"),
        ("kubernetes.node-taints.*", "string|array"),
        ("kubernetes.memory-swap-behavior", "string"),
        ("kernel.sysctl.*", "string"),
        ("boot.kernel.*", "array"),
        ("bootstrap-commands.*.commands", "array"),
        ("host-containers.*.superpowered", "boolean"),
        ("container-registry.mirrors", "array|table"),
        ("oci-defaults.resource-limits.*.soft-limit", "string|integer"),
    ],
)
def test_bottlerocket_setting(path: str, kinds: str) -> None:
    node: Any = bottlerocket.settings_model()
    for key in path.split("."):
        node = node[key]
    assert node == kinds


def test_bottlerocket_model_is_closed_where_typos_matter() -> None:
    model = bottlerocket.settings_model()
    assert not {"*", "ecs"} & model.keys()
    assert "*" not in model["kubernetes"]


def test_bottlerocket_leaves_use_the_documented_kinds() -> None:
    leaves = tables.load("bottlerocket")["settings"].values()
    kinds = {kind for leaf in leaves for kind in leaf.split("|")}
    assert kinds == {"string", "integer", "float", "boolean", "array", "table", "any"}


def test_karpenter_keeps_only_some_kubernetes_settings() -> None:
    kept = bottlerocket.karpenter_kubernetes_keys()
    known = bottlerocket.settings_model()["kubernetes"].keys()
    assert {"max-pods", "eviction-hard", "log-level"} <= kept <= known
    assert {"image-maximum-gc-age", "reserved-cpus"} <= known - kept
