"""Classes and pools in local charts, and in the values of releases and Argo CD applications."""

import json
import textwrap

import pytest
import yaml

RULE = "bottlerocket-wrong-volume"
HEAD = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: work
spec:
  amiSelectorTerms: [{alias: bottlerocket@1.50.0}]
"""
WRONG = HEAD + "  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]\n"
SIZED = """\
  blockDeviceMappings:
    - deviceName: /dev/xvdb
      ebs:
        volumeSize: SIZE
        encrypted: true
"""
VALUES = "disk:\n  size: 50Gi\n  gib: 50\n  blank: ''\n"


def chart(template, values=VALUES, folder="chart"):
    return {
        f"{folder}/Chart.yaml": "apiVersion: v2\nname: nodes\n",
        f"{folder}/templates/class.yaml": template,
        f"{folder}/values.yaml": values,
    }


def release(body, source='"${path.module}/../chart"'):
    return {"live/main.tf": f'resource "helm_release" "a" {{\nchart = {source}\n{body}\n}}\n'}


def data_size(project):
    (group,) = project.show()["groups"]
    return next(volume["size_gib"] for volume in group["volumes"] if volume["role"] == "data")


@pytest.mark.parametrize(
    ("written", "size"),
    [
        ("{{ .Values.disk.size }}", 50),
        ('"{{ $.Values.disk.size }}" # quoted', 50),
        ("{{ .Values.disk.size | quote }}", 50),
        ("{{ .Values.disk.gib }}Gi", 50),
        ('{{ required "a size" .Values.disk.size }}', 50),
        ('{{ .Values.disk.blank | default "70Gi" }}', 70),
        ("{{- toYaml .Values.disk.size | nindent 10 }}", 50),
        ("{{/* big */}}90Gi", 90),
        ("{{ .Values.disk.blank }}", None),
        ("{{ .Values.disk.missing }}", None),
        ("{{ mul .Values.disk.gib 2 }}Gi", None),
        ('{{ .Values.disk.size | replace "5" "6" }}', None),
        ('{{ include "size" . }}', None),
    ],
)
def test_plain_values_are_filled_in(project, written, size):
    assert data_size(project.write(chart(HEAD + SIZED.replace("SIZE", written)))) == size


@pytest.mark.parametrize(
    ("body", "size"),
    [
        ("", 50),
        ('values = [yamlencode({ disk = { size = "60Gi" } })]', 60),
        ('values = ["disk: {size: 60Gi}", "disk: {gib: 1}"]', 60),
        ('set {\nname = "disk.size"\nvalue = "70Gi"\n}', 70),
        ('set = [{ name = "disk.size", value = "70Gi" }]', 70),
        ("values = [data.http.values.body]", None),
    ],
)
def test_the_release_outranks_the_charts_values(project, body, size):
    template = HEAD + SIZED.replace("SIZE", "{{ .Values.disk.size }}")
    assert data_size(project.write(chart(template) | release(body))) == size


MAPPINGS = HEAD + "  blockDeviceMappings:\n{{- toYaml .Values.disks | nindent 4 }}\n  role: a\n"
DISKS = "disks:\n  - deviceName: /dev/xvda\n    ebs: {volumeSize: 100Gi}\n"


def test_a_finding_points_at_the_values(project):
    project.write(chart(MAPPINGS, DISKS))
    assert project.places(RULE) == project.places(RULE, "chart/values.yaml")
    assert project.places(RULE) == ["chart/values.yaml:2"]
    assert project.check()["unchecked"] == []


def test_a_list_that_the_release_changes_in_part_is_unknown(project):
    body = 'set = [{ name = "disks[0].deviceName", value = "/dev/xvdb" }]'
    assert project.write(chart(MAPPINGS, DISKS) | release(body)).places(RULE) == []


def test_values_inside_user_data(project):
    user_data = "  userData: |\n    [settings.kubernetes]\n    {{- .Values.more | nindent 4 }}\n"
    project.write(chart(HEAD + user_data, "more: |\n  a = 1\n  b = 2\n"))
    assert project.show("--show-user-data")["groups"][0]["user_data"].split("\n")[1:3] == [
        "a = 1",
        "b = 2",
    ]


@pytest.mark.parametrize(
    "template",
    [
        "{{- if .Values.enabled }}\n" + WRONG + "{{- end }}\n",
        WRONG + "  role: {{ if .Values.a }}a{{ else }}b{{ end }}\n",
        "{{- range .Values.all }}\nkind: {{ .kind }}\nspec:\n  subnetSelectorTerms: []\n{{- end }}",
    ],
)
@pytest.mark.parametrize("installer", [{}, release("")])
def test_any_other_template_gets_one_notice(project, template, installer):
    report = project.write(chart(template) | installer).check()
    (notice,) = report["unchecked"]
    assert (notice["path"], report["findings"]) == ("chart/templates/class.yaml", [])
    assert "helm template" in notice["message"]


AS_MAP = "extraObjects:\n  - " + WRONG.replace("\n", "\n    ").rstrip() + "\n"
AS_TEXT = "extraObjects:\n  - |\n" + textwrap.indent(WRONG, "    ")
APPLICATION = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    helm:\n"
REMOTE = '"raw"\nrepository = "https://charts.example.com"'


def application(key, values):
    return {"a.yaml": f"{APPLICATION}      {key}\n{textwrap.indent(values, ' ' * 8)}"}


@pytest.mark.parametrize("values", [AS_MAP, AS_TEXT])
@pytest.mark.parametrize(
    "carry",
    [
        lambda values: {"values.yaml": values},
        lambda values: release(f"values = [<<EOF\n{values}EOF\n]", REMOTE),
        lambda values: release('values = [file("v.yaml")]', REMOTE) | {"live/v.yaml": values},
        lambda values: application("values: |", values),
        lambda values: application("valuesObject:", values),
    ],
)
def test_objects_in_values(project, values, carry):
    shown = project.write(carry(values)).show()
    assert [group["address"] for group in shown["groups"]] == ["EC2NodeClass/work"]
    assert shown["unchecked"] == []
    ((path, line),) = (place.split(":") for place in project.places(RULE))
    assert "/dev/xvda" in project.read(path).split("\n")[int(line) - 1]


def manifest(values):
    spec = f"{{ source = {{ helm = {{ values = yamlencode({values}) }} }} }}"
    body = f'{{ apiVersion = "argoproj.io/v1alpha1", kind = "Application", spec = {spec} }}'
    return {"main.tf": f'resource "kubernetes_manifest" "karpenter" {{ manifest = {body} }}\n'}


def encoded(values):
    return release(f"values = [yamlencode({values})] # karpenter", REMOTE)


@pytest.mark.parametrize("carry", [manifest, encoded])
def test_values_that_terraform_encodes(project, carry):
    project.write(carry(f"{{ extra = [{json.dumps(yaml.safe_load(WRONG))}] }}"))
    assert len(project.places(RULE)) == 1
    project.write(carry('{ classes = [{ kind = "EC2NodeClass", amiSelectorTerms = [] }] }'))
    (notice,) = project.check()["unchecked"]
    assert "a chart makes Karpenter objects" in notice["message"]


def test_a_charts_tests_declare_nothing(project):
    shown = project.write(chart("") | {"chart/tests/class_test.yaml": AS_MAP}).show()
    assert (shown["groups"], shown["unchecked"]) == ([], [])
