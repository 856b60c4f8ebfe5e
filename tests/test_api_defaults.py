"""`diff` on what Karpenter and eksctl fill in, and on what Karpenter's hash tells apart."""

import pytest
from test_sources_in_diff import effects

CLASS = """apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: shop}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20260701}]
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs: {volumeSize: 60Gi}
#
"""
POOL = """apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shop}
      requirements: []
#
"""
CLUSTER = """apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, version: "1.34"}
%s:
  - name: web
    %s
#
"""


def worst(project, text, old, new):
    return [effect for effect in effects(project, {"a.yaml": text}, old, new) if effect != "none"]


@pytest.mark.parametrize(
    ("text", "added", "expected"),
    [
        (CLASS, "      rootVolume: false", []),
        (CLASS, "      rootVolume: true", ["roll"]),
        (CLASS, "  metadataOptions: {httpTokens: required, httpPutResponseHopLimit: 1}", []),
        (CLASS, "  metadataOptions: {}", []),
        (CLASS, "  metadataOptions: {httpPutResponseHopLimit: 2}", ["roll"]),
        (CLASS, "  detailedMonitoring: false", ["roll"]),
        (CLASS, "  tags: {}", ["unknown"]),
        (CLASS, '  userData: ""', ["unknown"]),
        (CLASS, "  tags:", []),
        (POOL, "      taints: []", ["unknown"]),
        (POOL, "    metadata: {labels: {}}", ["unknown"]),
        (POOL, "    metadata: {}", []),
        (POOL, "      expireAfter: 43200m", []),
        (POOL, "      expireAfter: 24h", ["roll"]),
        (POOL, "  disruption: {consolidateAfter: 0s, budgets: [{nodes: 10%}]}", []),
        (POOL, "  disruption: {consolidationPolicy: WhenEmptyOrUnderutilized}", []),
        (POOL, "  disruption: {budgets: []}", ["in-place"]),
    ],
)
def test_karpenter(project, text, added, expected):
    assert worst(project, text, "#", added) == expected


@pytest.mark.parametrize("groups", ["managedNodeGroups", "nodeGroups"])
@pytest.mark.parametrize(
    ("before", "added", "expected"),
    [
        ("", "volumeIOPS: 3000\n    volumeThroughput: 125\n    volumeSize: 80", []),
        ("", "disablePodIMDS: false\n    iam: {withAddonPolicies: {ebs: false}}", []),
        ("", "ssh: {allow: false}\n    instanceType: m5.large", []),
        ("", "minSize: 2\n    maxSize: 2\n    desiredCapacity: 2", []),
        ("desiredCapacity: 5", "maxSize: 5", []),
        ("desiredCapacity: 5", "maxSize: 6", ["in-place"]),
        ("volumeType: io1", "volumeIOPS: 100", []),
        ("volumeType: io1", "volumeIOPS: 3000", ["replace"]),
        ("", "iam: {withAddonPolicies: {ebs: true}}", ["replace"]),
        ("", "additionalVolumes: [{volumeSize: 80}]", ["replace"]),
        ("ssh:\n      publicKeyName: ops", "  allow: true", []),
        ("ssh:\n      publicKeyName: ops", "  allow: false", ["replace"]),
    ],
)
def test_eksctl(project, groups, before, added, expected):
    assert worst(project, CLUSTER % (groups, before), "#", f"    {added}") == expected
