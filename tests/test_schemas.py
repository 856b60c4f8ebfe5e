"""The one pass over Karpenter's objects, eksctl's groups and NodeConfigs."""

import subprocess
import sys

import pytest
import yaml
from support import module
from test_eksctl import cluster

from eksnglint.data import schemas, tables
from eksnglint.schema.formats import format_of

CLASS = """apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: shop}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20260701}]
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{tags: {use: nodes}}]
"""
POOL = """apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shop}
      requirements: []
"""
NODE_CONFIG = (
    CLASS
    + "  userData: |\n    apiVersion: node.eks.aws/v1alpha1\n    kind: NodeConfig\n    spec:\n"
)
MAPPING = CLASS + "  blockDeviceMappings:\n    - deviceName: /dev/xvda\n"
RULES = "refused-setting,unknown-node-group-key,user-data-ignored,user-data-invalid"


def eksctl(group):
    return cluster(group)["cluster.yaml"] + "\n"


def findings(project, text, name="a.yaml"):
    report = project.write({name: text}).check("--select", RULES)
    assert report["errors"] == []
    return report["findings"]


def all_fields(field):
    yield field
    for inner in field.inner.values():
        yield from all_fields(inner)


@pytest.mark.parametrize("table", ["karpenter", "eksctl", "nodeadm"])
def test_every_pattern_is_put_in_words(table):
    names = tables.load(table).keys() - {"source", "date"}
    fields = [field for name in names for field in all_fields(schemas.schema(table, name))]
    assert len(fields) > 100
    assert all(format_of(field) for field in fields if field.pattern)


@pytest.mark.parametrize(
    ("start", "written", "fixed"),
    [
        (CLASS, "  blockDeviceMapping: []\n", "  blockDeviceMappings: []\n"),
        (CLASS, "  maxPods: 58\n", "  kubelet:\n    maxPods: 58\n"),
        (CLASS, "  tags: {cost: 42}\n", '  tags: {cost: "42"}\n'),
        (CLASS, "  instanceStorePolicy: raid0\n", "  instanceStorePolicy: RAID0\n"),
        (
            MAPPING,
            "      volumeSize: 200Gi\n      encrypted: true\n",
            "      ebs:\n        volumeSize: 200Gi\n        encrypted: true\n",
        ),
        (
            MAPPING,
            "      volumeSize: 200Gi\n      ebs:\n        encrypted: true\n",
            "      ebs:\n        encrypted: true\n        volumeSize: 200Gi\n",
        ),
        (
            MAPPING,
            "      ebs:\n        volumeSize: 200Gi\n        rootVolume: true\n",
            "      ebs:\n        volumeSize: 200Gi\n      rootVolume: true\n",
        ),
        (
            POOL,
            "    taints:\n      - key: gpu\n        effect: NoSchedule\n",
            "      taints:\n        - key: gpu\n          effect: NoSchedule\n",
        ),
        (eksctl("minSize: 1"), "    volumesize: 90\n", "    volumeSize: 90\n"),
        (
            NODE_CONFIG,
            "      kubelet: {config: {podPidLimit: 99}}\n",
            "      kubelet: {config: {podPidsLimit: 99}}\n",
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_one_mistake_is_one_error_with_a_fix(project, start, written, fixed, line_end):
    (finding,) = findings(project, (start + written).replace("\n", line_end))
    assert finding["severity"] == "error"
    project.run("check", "--select", RULES, "--fix", "--unsafe-fixes")
    assert yaml.safe_load(project.read("a.yaml")) == yaml.safe_load(start + fixed)


def test_a_fix_that_taints_nodes_is_unsafe(project):
    text = POOL + "      taint: [{key: gpu, effect: NoSchedule}]\n"
    project.write({"a.yaml": text}).run("check", "--fix")
    assert project.read("a.yaml") == text


def test_a_block_with_a_comment_is_not_written_anew(project):
    text = POOL + "    taints:\n      # For training.\n      - {key: gpu, effect: NoSchedule}\n"
    (finding,) = findings(project, text)
    assert (finding["help"], finding["fix"]) == ("move it under spec.template.spec", None)


@pytest.mark.parametrize(
    "text",
    [
        CLASS + "  hibernation: true\n",
        CLASS + "  kubelet: {cpuManagerPolicy: static}\n",
        CLASS.replace("{tags: {tier: private}}", "{cidr: 10.0.0.0/16}"),
        CLASS.replace("[{alias: al2023@v20260701}]", "[{id: ami-1}]\n  amiFamily: Windows2028"),
        eksctl("ssh: {enabled: true}"),
        eksctl("amiFamily: Ubuntu2804"),
    ],
)
def test_what_may_be_newer_than_the_table_is_a_note(project, text):
    assert [finding["severity"] for finding in findings(project, text)] == ["note"]


@pytest.mark.parametrize(
    "value", ["${SIZE}", "DISK_SIZE", "XXXGi", "$(SIZE)", "<size>", '"{{ size }}"']
)
def test_a_placeholder_is_not_judged(project, value):
    text = MAPPING + "".join(f"      {line}\n" for line in ("ebs:", f"  volumeSize: {value}"))
    assert findings(project, text + f"        iops: {value}\n        volumeType: {value}\n") == []


def test_a_misspelt_key_is_not_also_missing(project):
    (finding,) = findings(project, CLASS.replace("subnetSelectorTerms", "subnetSelectorTerm"))
    assert finding["help"] == "use subnetSelectorTerms"


def test_the_beta_api_has_fields_of_its_own(project):
    beta = POOL.replace("sh/v1", "sh/v1beta1").replace("group:", "apiVersion:")
    assert findings(project, beta + "      kubelet: {maxPods: 9}\n") == []
    assert len(findings(project, beta + "      kubelet: {maxPod: 9}\n")) == 1


@pytest.mark.parametrize(
    ("resource", "count"),
    [
        ('"kubernetes_manifest" "pool" {\n  manifest = yamldecode(file("pool.txt"))', 0),
        ('"kubectl_manifest" "pool" {\n  yaml_body = file("pool.txt")', 1),
    ],
)
def test_only_kubernetes_manifest_converts_a_number_to_a_string(project, resource, count):
    project.write({"pool.txt": POOL + "  disruption: {budgets: [{nodes: 1}]}\n"})
    assert len(findings(project, f"resource {resource}\n}}\n", "main.tf")) == count


def test_no_schema_is_loaded_without_such_an_object(project):
    project.write({"main.tf": module("disk_size = 50")})
    code = (
        "import eksnglint; from eksnglint.data.schemas import schema; "
        "print(eksnglint.check().group_count, schema.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 0\n"
