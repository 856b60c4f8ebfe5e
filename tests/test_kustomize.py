"""Overlays, as the real Kustomize builds them."""

import json

import pytest
from gitops import CLASS, EBS, ENCRYPTED, POOL, base, chart, notices, overlay, setting, sizes

MERGE = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: work}
spec:
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs: {volumeSize: 30Gi, encrypted: false}
"""
OPERATIONS = f"""\
- op: test
  path: /spec/role
  value: nodes
- op: replace
  path: {EBS}/encrypted
  value: false
"""
TARGET = "target: {kind: EC2NodeClass, name: work}"
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"


def test_each_leaf_is_an_environment_and_the_base_is_none(project):
    project.write(base() | overlay(name="dev") | overlay(setting("volumeSize", "20Gi")))
    assert sizes(project) == sizes(project, "base") == {"dev": 100, "prod": 20}
    assert sizes(project, "base/class.yaml") == {"dev": 100, "prod": 20}
    for only in (["prod"], ["prod/kustomization.yaml"], ["--environment", "prod"]):
        assert sizes(project, *only) == {"prod": 20}


def test_a_kustomization_with_no_overlay_has_no_environment(project):
    assert sizes(project.write(base())) == {None: 100}


@pytest.mark.parametrize(
    ("text", "files", "place"),
    [
        (setting("encrypted", "false"), {}, "prod/kustomization.yaml:5"),
        ("patches: [{path: p.yaml}]", {"prod/p.yaml": MERGE}, "prod/p.yaml:7"),
        ("Patches: [{Path: p.yaml}]", {"prod/p.yaml": MERGE}, "prod/p.yaml:7"),
        ("patchesStrategicMerge: [p.yaml]", {"prod/p.yaml": MERGE}, "prod/p.yaml:7"),
        (f"patches: [{{path: p.yaml, {TARGET}}}]", {"prod/p.yaml": OPERATIONS}, "prod/p.yaml:6"),
        (
            f"patchesJson6902: [{{path: p.yaml, {TARGET}}}]",
            {"prod/p.yaml": OPERATIONS},
            "prod/p.yaml:6",
        ),
        (
            "components: [../risky]",
            {"risky/kustomization.yaml": COMPONENT + setting("encrypted", "false")},
            "risky/kustomization.yaml:6",
        ),
        (
            "transformers: [t.yaml]",
            {
                "prod/t.yaml": "apiVersion: builtin\nkind: PatchTransformer\n"
                "metadata: {name: a}\npath: p.yaml",
                "prod/p.yaml": MERGE,
            },
            "prod/p.yaml:7",
        ),
        (
            setting("encrypted", "false")
            + setting("encrypted", "false", "{labelSelector: a=b}").removeprefix("patches:\n"),
            {},
            "prod/kustomization.yaml:5",
        ),
        (
            "configMapGenerator: [{name: given, envs: [a.env]}]\nreplacements:\n"
            "- source: {kind: ConfigMap, name: given, fieldPath: data.SAFE}\n  targets:\n"
            "  - select: {kind: EC2NodeClass}\n"
            "    fieldPaths: [spec.blockDeviceMappings.0.ebs.encrypted]",
            {"prod/a.env": "SIZE=1\nSAFE=false\n"},
            "prod/a.env:2",
        ),
        (
            "namePrefix: prod-\n" + setting("volumeSize", "30Gi"),
            base(CLASS.replace("true", "false")),
            "base/class.yaml:14",
        ),
    ],
)
def test_a_finding_is_at_the_line_that_set_the_value(project, text, files, place):
    project.write(base() | overlay(text) | files)
    assert (project.places(ENCRYPTED), notices(project)) == ([place], {})


def test_a_fault_of_the_base_that_every_overlay_mends_is_none(project):
    project.write(base(CLASS.replace("true", "false")) | overlay(setting("encrypted", "true")))
    assert project.places(ENCRYPTED) == []


def test_one_finding_names_each_overlay_that_has_it(project):
    files = overlay(name="a") | overlay(name="b") | overlay(setting("encrypted", "true"))
    project.write(base(CLASS.replace("true", "false")) | files)
    (finding,) = project.check("--select", ENCRYPTED)["findings"]
    assert finding["environments"] == ["a", "b"]


def test_a_pool_finds_its_class_under_a_prefix_only_as_kustomize_has_it(project):
    project.write(base(f"{CLASS}---\n{POOL}") | overlay(name="a") | overlay("namePrefix: b-", "b"))
    shown = {group["address"]: group["instance_types"] for group in project.show()["groups"]}
    assert shown == {"EC2NodeClass/work": ["m6i.large"], "EC2NodeClass/b-work": None}


def test_a_namespace_is_no_part_of_a_class(project):
    (group,) = project.write(base() | overlay("namespace: karpenter")).show()["groups"]
    assert group["address"] == "EC2NodeClass/work"


def test_a_schema_makes_a_patch_merge_a_list(project):
    merged = {"x-kubernetes-patch-merge-key": "deviceName", "x-kubernetes-patch-strategy": "merge"}
    spec = {"properties": {"blockDeviceMappings": {"type": "array", "items": {}} | merged}}
    kind = {"group": "karpenter.k8s.aws", "version": "v1", "kind": "EC2NodeClass"}
    own = {"properties": {"spec": spec}, "x-kubernetes-group-version-kind": [kind]}
    files = {
        "prod/schema.json": json.dumps({"definitions": {"a": own}}),
        "prod/p.yaml": MERGE.replace("volumeSize: 30Gi, ", ""),
    }
    project.write(
        base() | overlay("openapi: {path: schema.json}\npatches: [{path: p.yaml}]") | files
    )
    assert sizes(project) == {"prod": 100}
    assert project.places(ENCRYPTED) == ["prod/p.yaml:7"]


@pytest.mark.parametrize("size", ["${SIZE}", "{{ size }}", "<size>"])
def test_a_placeholder_stays_unknown(project, size):
    project.write(base(CLASS.replace("100Gi", size)) | overlay(setting("encrypted", "false")))
    assert sizes(project) == {"prod": None}
    assert project.places(ENCRYPTED) == ["prod/kustomization.yaml:5"]


@pytest.mark.parametrize(
    "save", [lambda text: f"\ufeff{text}", lambda text: text.replace("\n", "\r\n")]
)
def test_files_as_people_save_them(project, save):
    files = base() | overlay(setting("encrypted", "false"))
    project.write({name: save(text) for name, text in files.items()})
    assert project.places(ENCRYPTED) == ["prod/kustomization.yaml:5"]


def test_a_local_chart_of_a_kustomization_is_rendered_and_patched(project):
    listing = (
        "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: chart, valuesInline: {size: 30Gi}}]\n"
    )
    project.write(chart() | {"prod/kustomization.yaml": listing + setting("encrypted", "false")})
    assert sizes(project) == {"prod": 30}
    assert project.places(ENCRYPTED) == ["prod/kustomization.yaml:6"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (setting("absent/deeper", "swordfish"), "a path that is not there"),
        ("patches: [{path: absent.yaml}]", "not in the repository"),
        ("patches: [{path: 'https://example.com/p.yaml'}]", "remote"),
        ("components: ['github.com/example/parts//a']", "remote"),
        ("components: [../prod]", "includes itself"),
        ("transformers: ['{apiVersion: example.com/v1, kind: Plugin}']", "never run"),
        ("patches: [{patch: swordfish}]", "not a patch"),
        ("patchs: []", "field is not known"),
    ],
)
def test_an_overlay_that_cannot_be_built_is_unchecked(project, text, cause):
    project.write(base() | overlay(text) | overlay(name="dev"))
    ((place, message),) = notices(project).items()
    assert (place.partition(":")[0], cause in message) == ("prod/kustomization.yaml", True)
    assert sizes(project) == {"dev": 100}
    assert "swordfish" not in json.dumps(project.check())


@pytest.mark.parametrize(
    ("text", "is_listed"),
    [
        ("bases: ['https://example.com/node-pools.git']", True),
        ("bases: ['https://example.com/dns.git']", False),
        ("bases: ['https://example.com/dns.git']\n" + setting("a", 1, "{kind: NodePool}"), True),
        ("helmCharts: [{name: karpenter, repo: 'oci://example.com/karpenter'}]", False),
        ("helmCharts: [{name: raw, valuesInline: {nodeClassRef: a}}]", True),
        (
            "secretGenerator: [{name: a, envs: [absent.env]}]\n"
            "patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: a}}'}]",
            False,
        ),
    ],
)
def test_what_is_here_is_checked_beside_what_is_remote(project, text, is_listed):
    project.write(base() | overlay(text))
    assert sizes(project) == {"prod": 100}
    assert list(notices(project)) == ["prod/kustomization.yaml:2"] * is_listed


BOTTLEROCKET = CLASS.replace("al2023@v20260101", "bottlerocket@v1.50.0")
OTHER_IMAGE = """patches:
- target: {kind: EC2NodeClass}
  patch: '[{op: replace, path: /spec/amiSelectorTerms/0/alias, value: al2023@v20260101}]'
"""


@pytest.mark.parametrize(("text", "is_fixed"), [("", True), (OTHER_IMAGE, False)])
@pytest.mark.parametrize("path", [".", "dev"])
def test_a_fix_to_the_base_must_hold_in_every_overlay(project, text, is_fixed, path):
    project.write(base(BOTTLEROCKET) | overlay(name="dev") | overlay(text))
    project.run("--fix", "--select", "bottlerocket-wrong-volume", path)
    assert ("xvdb" in project.read("base/class.yaml")) == is_fixed


def test_a_fix_to_a_patch_leaves_the_base_alone(project):
    project.write(
        base(BOTTLEROCKET) | overlay("patches: [{path: p.yaml}]") | {"prod/p.yaml": MERGE}
    )
    project.run("--fix", "--select", "bottlerocket-wrong-volume")
    assert "xvdb" in project.read("prod/p.yaml")
    assert project.read("base/class.yaml") == BOTTLEROCKET
