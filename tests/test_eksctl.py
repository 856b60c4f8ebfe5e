"""eksctl's ClusterConfig under the rules that all sources share."""

import textwrap

import pytest

LISTS = ("managedNodeGroups", "nodeGroups")


def cluster(group, list="managedNodeGroups", version="1.32"):
    """The group's first line is line 6."""
    return {
        "cluster.yaml": "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n"
        f'metadata: {{name: demo, version: "{version}"}}\n{list}:\n  - name: main\n'
        + textwrap.indent(group, "    ")
    }


@pytest.mark.parametrize(("list", "kind"), [(LISTS[0], "managed"), (LISTS[1], "self-managed")])
def test_bottlerocket_volume_settings_go_to_the_data_volume(project, list, kind):
    project.write(cluster("amiFamily: Bottlerocket\nvolumeSize: 100\nvolumeEncrypted: true", list))
    (group,) = project.show()["groups"]
    assert (group["kind"], group["key"]) == (kind, "main")
    volumes = [(v["device"], v["size_gib"], v["encrypted"]) for v in group["volumes"]]
    assert volumes == [("/dev/xvda", 2, True), ("/dev/xvdb", 100, True)]
    assert project.check()["findings"] == []


@pytest.mark.parametrize("list", LISTS)
@pytest.mark.parametrize(
    ("rule", "group"),
    [
        (
            "bottlerocket-wrong-volume",
            "volumeName: /dev/xvda\namiFamily: Bottlerocket\nvolumeSize: 99",
        ),
        ("unencrypted-data-volume", "volumeEncrypted: false"),
        ("ebs-parameter-mismatch", "volumeThroughput: 250\nvolumeType: gp2"),
        ("unknown-node-group-key", "volumeSzie: 100"),
        ("unknown-node-group-key", "ssh: {alow: true}"),
        ("user-data-ignored", "preBootstrapCommands: [date]\namiFamily: Bottlerocket"),
        (
            "user-data-wrong-format",
            "overrideBootstrapCommand: /etc/eks/bootstrap.sh demo\namiFamily: AmazonLinux2023",
        ),
        ("custom-ami-no-bootstrap", "ami: ami-0123\namiFamily: AmazonLinux2"),
        (
            "bottlerocket-unknown-setting",
            "bottlerocket: {settings: {kubernetes: {maxPods: 9}}}\namiFamily: Bottlerocket",
        ),
        ("ssh-open-to-world", "ssh: {allow: true}"),
        ("scaling-bounds", "maxSize: 1"),
    ],
)
def test_shared_rules(project, list, rule, group):
    assert project.write(cluster(group, list)).places(rule) == ["cluster.yaml:6"]


def test_kubelet_config_is_for_self_managed_groups(project):
    group = "kubeletExtraConfig: {imageGCHighThresholdPercent: 70}"
    assert project.write(cluster(group)).places("unknown-node-group-key") == ["cluster.yaml:6"]
    project.write(cluster(group, "nodeGroups"))
    assert project.places("unknown-node-group-key") == []
    assert project.places("image-gc-thresholds") == ["cluster.yaml:6"]


@pytest.mark.parametrize(("version", "count"), [("1.32", 0), ("1.33", 1), ("${VERSION}", 0)])
def test_al2_ends_with_1_32(project, version, count):
    project.write(cluster("amiFamily: AmazonLinux2", version=version))
    assert len(project.places("ami-unsupported-version")) == count


@pytest.mark.parametrize(
    ("setting", "count"),
    [("volumeSize: 50", 1), ("ssh: {allow: true}", 1), ("ssh: {allow: false}", 0)],
)
def test_beside_a_launch_template(project, setting, count):
    findings = project.write(cluster(f"{setting}\nlaunchTemplate: {{id: lt-0123}}")).check()[
        "findings"
    ]
    assert [finding["rule"] for finding in findings] == ["launch-template-conflict"] * count


@pytest.mark.parametrize(
    ("group", "sizes"),
    [
        ("", (2, 2)),
        ("desiredCapacity: 5", (5, 5)),
        ("minSize: 0", (0, 1)),
        ("desiredCapacity: 1\nmaxSize: 9", (1, 9)),
        ("desiredCapacity: ${COUNT}", (None, None)),
    ],
)
def test_sizes_fill_each_other_in(project, group, sizes):
    (shown,) = project.write(cluster(group)).show()["groups"]
    assert (shown["min_size"], shown["max_size"]) == sizes


def test_kubernetes_spelling_and_arm_types_are_fine(project):
    group = "instanceType: m7g.large\nvolumeEncrypted: true\ntaints: [{key: a, effect: NoSchedule}]"
    assert project.write(cluster(group)).check()["findings"] == []
