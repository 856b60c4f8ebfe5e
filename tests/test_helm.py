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
        f"{folder}/Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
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
        ("{{ mul .Values.disk.gib 2 }}Gi", 100),
        ('{{ .Values.disk.size | replace "5" "6" }}', 60),
        ('{{ printf "%s" .Values.disk.blank }}', None),
        ("{{ .Values.absent.size }}", None),
        ('{{ required "a size" .Values.disk.blank }}', None),
        ('{{ define "size" }}80Gi{{ end }}{{ include "size" . }}', 80),
        ("{{ if .Values.disk.blank }}1Gi{{ else }}30Gi{{ end }}", 30),
        ("{{ randNumeric 9 }}Gi", None),
        ('{{ if semverCompare ">=1.30" .Capabilities.KubeVersion.Version }}3{{ end }}5Gi', None),
    ],
)
def test_a_chart_that_nothing_installs_has_its_own_values(project, written, size):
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
        "{{- range .Values.all }}\nkind: {{ .kind }}\nspec:\n  subnetSelectorTerms: []\n{{- end }}",
    ],
)
@pytest.mark.parametrize("installer", [{}, release("")])
def test_a_chart_that_renders_no_nodes_gets_one_notice(project, template, installer):
    report = project.write(chart(template) | installer).check()
    (notice,) = report["unchecked"]
    assert (notice["path"], report["findings"]) == ("chart/templates/class.yaml", [])
    assert "values-files" in notice["message"]


UNKNOWN = "values = [yamlencode({ a = data.http.a.body })]"


@pytest.mark.parametrize(
    ("written", "size"),
    [
        ("{{ .Values.a }}", None),
        ("{{ if .Values.a }}30Gi{{ else }}40Gi{{ end }}", None),
        ('{{ if eq .Values.a "big" }}300Gi{{ else }}40Gi{{ end }}', None),
        ("{{ add 20 (int .Values.a) }}Gi", None),
        ("{{ len .Values.a }}Gi", None),
        ("{{ if .Values.a }}30Gi{{ else }}30Gi{{ end }}", 30),
        ("30Gi\n  role: {{- toYaml .Values.a | nindent 4 }}\n  tags:\n    a:", 30),
    ],
)
def test_what_turns_on_an_unknown_value_is_unknown(project, written, size):
    template = HEAD + SIZED.replace("SIZE", written)
    assert data_size(project.write(chart(template) | release(UNKNOWN))) == size


def test_an_unknown_list_may_be_ranged_over(project):
    zones = "  tags:\n{{- range .Values.a }}\n    zone: {{ . }}\n{{- end }}\n"
    project.write(chart(WRONG + zones, "a: []") | release(UNKNOWN))
    assert project.places(RULE) == ["chart/templates/class.yaml:7"]


def test_a_number_that_is_set_is_an_integer(project):
    template = HEAD + SIZED.replace("SIZE", "{{ if eq .Values.a 3 }}30Gi{{ end }}")
    body = 'set = [{ name = "a", value = "3" }]'
    assert data_size(project.write(chart(template) | release(body))) == 30


def test_a_sensitive_setting_is_not_given_to_helm(project):
    body = 'set_sensitive = [{ name = "a", value = "swordfish" }]'
    project.write(chart(WRONG.replace("work", "{{ .Values.a | upper }}")) | release(body))
    assert [group["address"] for group in project.show()["groups"]] == ["EC2NodeClass/${unknown}"]


ENCRYPTED = "unencrypted-data-volume"
SWITCHED = HEAD + SIZED.replace("SIZE", "50Gi").replace("true", "ENCRYPTED")


@pytest.mark.parametrize(
    ("written", "values", "place"),
    [
        ("{{ .Values.disk.safe }}", "other: false\ndisk:\n  safe: false", "values.yaml:3"),
        ("{{ with .Values.b }}{{ .safe }}{{ end }}", "a: 1\nb: {safe: false}", "values.yaml:2"),
        ("{{ not .Values.risky }}", "other: false\nrisky: true", "templates/class.yaml:11"),
        (
            "{{ with .Values.b }}{{ .safe }}{{ end }}",
            "a: {safe: false}\nb: {safe: false}",
            "templates/class.yaml:11",
        ),
        (
            "{{ if .Values.a }}false\n        iops: 3000{{ else }}false{{ end }}",
            "a: true",
            "templates/class.yaml:11",
        ),
    ],
)
def test_a_finding_is_at_the_value_only_if_one_fits(project, written, values, place):
    project.write(chart(SWITCHED.replace("ENCRYPTED", written), values))
    assert project.places(ENCRYPTED) == [f"chart/{place}"]


def test_a_finding_is_in_the_branch_that_was_taken(project):
    volume = SIZED.replace("SIZE", "50Gi").replace("true", "false")
    template = HEAD + "{{- if .Values.a }}\n" + volume + "{{- else }}\n" + volume + "{{- end }}\n"
    assert project.write(chart(template)).places(ENCRYPTED) == ["chart/templates/class.yaml:18"]


def test_each_class_of_a_range_points_at_its_own_values(project):
    body = SWITCHED.replace("ENCRYPTED", "{{ .safe }}").replace("work", "{{ .name }}")
    values = "all:\n- {name: a, safe: false}\n- {name: b, safe: true}\n- {name: c, safe: false}"
    project.write(chart("{{- range .Values.all }}\n---\n" + body + "{{- end }}", values))
    assert project.places(ENCRYPTED) == ["chart/values.yaml:2", "chart/values.yaml:4"]


def test_a_finding_in_a_named_template_is_at_its_line(project):
    helper = {"chart/templates/_class.tpl": '{{- define "class" }}\n' + WRONG + "{{- end }}"}
    project.write(chart('{{ include "class" . }}') | helper)
    assert project.places(RULE) == ["chart/templates/_class.tpl:8"]


def test_a_comment_in_the_template_hides_a_finding_at_the_values(project):
    written = f"{{{{ .Values.safe }}}} # eksnglint: ignore[{ENCRYPTED}]"
    report = project.write(chart(SWITCHED.replace("ENCRYPTED", written), "safe: false")).check()
    assert ENCRYPTED not in {finding["rule"] for finding in report["findings"]}
    assert report["summary"]["suppressed"] == 1


@pytest.mark.parametrize(
    ("files", "fixed"),
    [
        (chart(WRONG + "  role: {{ .Values.disk.size }}\n"), "chart/templates/class.yaml"),
        (chart(MAPPINGS, DISKS), "chart/values.yaml"),
        (
            chart(WRONG.replace("/dev/xvda", '"{{ .Values.device }}"'), "device: /dev/xvda\n"),
            None,
        ),
        (
            chart(MAPPINGS.replace("toYaml", "toYaml (reverse").replace("disks", "disks)"), DISKS),
            "chart/values.yaml",
        ),
    ],
)
def test_a_fix_is_made_where_the_line_is_certain(project, files, fixed):
    project.write(files).run("--fix", "--select", RULE)
    assert [name for name in files if project.read(name) != files[name]] == [fixed] * bool(fixed)
    assert bool(project.places(RULE)) != bool(fixed)


def test_another_template_may_fail(project):
    other = {"chart/templates/secret.yaml": 'kind: Secret\na: {{ required "it" .Values.password }}'}
    project.write(chart(WRONG) | other | release(""))
    assert project.places(RULE) == ["chart/templates/class.yaml:7"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{{ fail .Values.password }}", "rejects the values"),
        ("{{ .Values.password.length }}", "a template fails"),
        ("{{ nosuchfunction .Values.password }}", "syntax error"),
        ('{{ include "absent" . }}', "helm dependency build"),
        ("role: [{{ .Values.password }}", "not valid"),
    ],
)
def test_a_failure_is_named_at_its_line_and_quotes_nothing(project, line, cause):
    project.write(chart(f"{WRONG}  {line}", "password: swordfish") | release(""))
    report = project.check()
    (notice,) = report["unchecked"]
    assert (notice["path"], notice["line"]) == ("chart/templates/class.yaml", 8)
    assert cause in notice["message"]
    assert "swordfish" not in json.dumps(report)


@pytest.mark.parametrize(
    ("folder", "repository"), [("top/charts/nodes", ""), ("nodes", "file://../nodes")]
)
def test_a_subchart_is_judged_through_its_parent(project, folder, repository):
    dependencies = [
        {"name": "nodes", "alias": "inner", "version": "1.0.0", "repository": repository},
        {"name": "absent", "version": "1.0.0", "repository": "https://charts.example.com"},
    ]
    description = {"apiVersion": "v2", "name": "top", "version": "1.0.0"}
    parent = {
        "top/Chart.yaml": yaml.safe_dump(description | {"dependencies": dependencies}),
        "top/values.yaml": "inner: {disk: {size: 70Gi}}",
    }
    template = HEAD + SIZED.replace("SIZE", "{{ .Values.disk.size }}")
    assert data_size(project.write(chart(template, folder=folder) | parent)) == 70


def test_values_files_of_the_configuration_are_environments(project):
    settings = """environments:
      - {name: dev, root: chart, values-files: []}
      - {name: prod, root: chart, values-files: [values/prod.yaml]}
    """
    files = {".eksnglint.yaml": settings, "values/prod.yaml": "\nsafe: false"}
    project.write(chart(SWITCHED.replace("ENCRYPTED", "{{ .Values.safe }}"), "safe: true") | files)
    assert [group["environment"] for group in project.show()["groups"]] == ["dev", "prod"]
    assert project.places(ENCRYPTED, "values/prod.yaml") == ["values/prod.yaml:2"]
    assert project.places(ENCRYPTED, "--environment", "dev") == []


def test_values_files_need_a_chart(project):
    project.write({".eksnglint.yaml": "environments: [{values-files: [a.yaml]}]", "a.yaml": ""})
    result = project.run("check")
    assert (result.exit_code, "needs a root with a Chart.yaml" in result.output) == (2, True)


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
    assert "a chart creates Karpenter objects" in notice["message"]


def test_a_charts_tests_declare_nothing(project):
    shown = project.write(chart("") | {"chart/tests/class_test.yaml": AS_MAP}).show()
    assert (shown["groups"], shown["unchecked"]) == ([], [])


def test_an_unknown_list_at_its_keys_margin_hides_no_other_key(project):
    zones = "  subnetSelectorTerms: {{- toYaml .Values.a | nindent 2 }}\n"
    project.write(chart(WRONG.replace("spec:\n", "spec:\n" + zones)) | release(UNKNOWN))
    assert project.show()["groups"][0]["imds_tokens"] == "required"


def test_another_template_may_set_a_value_or_be_included_by_its_path(project):
    size = (
        '{{ (include (print $.Template.BasePath "/z.yaml") . | len | lt 0) | ternary .Values.a 1 }}'
    )
    others = {
        "chart/templates/z.yaml": "kind: Secret",
        "chart/templates/y.yaml": 'kind: Secret\n{{- $_ := set .Values "a" "70Gi" }}',
    }
    assert data_size(project.write(chart(HEAD + SIZED.replace("SIZE", size)) | others)) == 70


def test_a_pod_that_selects_karpenters_nodes_is_not_rendered(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    pod = "kind: Pod\nspec: {nodeSelector: {karpenter.sh/capacity-type: {{ .Values.a }}}}"
    assert project.write(chart(pod)).check()["unchecked"] == []


@pytest.mark.parametrize(("installer", "is_refused"), [({}, False), (release(""), True)])
def test_an_empty_list_is_left_for_whoever_installs_the_chart(project, installer, is_refused):
    terms = "  subnetSelectorTerms:\n    {{- toYaml .Values.subnets | nindent 4 }}\n"
    project.write(chart(HEAD + terms, "subnets: []") | installer)
    assert ("chart/values.yaml:1" in project.places("refused-setting")) == is_refused


@pytest.mark.parametrize(("other", "is_fixed"), [("name", True), ("safe", False)])
def test_a_value_is_fixed_only_if_nothing_else_reads_it(project, other, is_fixed):
    storage = {"chart/templates/storage.yaml": f"kind: StorageClass\na: {{{{ .Values.{other} }}}}"}
    files = chart(SWITCHED.replace("ENCRYPTED", "{{ .Values.safe }}"), "safe: false\n")
    project.write(files | storage | release("")).run("--fix", "--select", ENCRYPTED)
    assert project.read("chart/values.yaml") == f"safe: {str(is_fixed).lower()}\n"
    assert project.read("chart/templates/class.yaml") == files["chart/templates/class.yaml"]
