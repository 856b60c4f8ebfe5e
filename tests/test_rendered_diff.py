"""`diff` compares what is rendered, and calls unknown what is not."""

import json

import pytest
from gitops import CLASS, POOL, TEMPLATE, base, chart, edit, overlay, setting

WORK = "EC2NodeClass/work"
RESIZED = overlay(name="dev") | overlay(setting("volumeSize", "«20¦30»Gi"))
HELPED = CLASS.replace("role: nodes", 'role: {{ include "role" . }}')
APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: prod}
spec:
  source: {path: chart, helm: {valuesObject: {size: SIZE}}}
  project: PROJECT
"""


def helpers(role, labels="a"):
    text = (
        f'{{{{ define "role" }}}}{role}{{{{ end }}}}{{{{ define "labels" }}}}{labels}{{{{ end }}}}'
    )
    return {"chart/templates/_helpers.tpl": text}


def installed(size="20Gi", project="a"):
    return chart() | {"app.yaml": APPLICATION.replace("SIZE", size).replace("PROJECT", project)}


def released(body):
    return {"main.tf": f'resource "helm_release" "a" {{\nchart = "./chart"\n{body}\n}}\n'}


def effects(project, *arguments):
    report = json.loads(project.run("diff", "--format", "json", *arguments).stdout)
    assert report["errors"] == []
    return {(c["address"], c["environment"], c["effect"]) for c in report["changes"]}


EDITS = {
    "a patch": (base() | RESIZED, {(WORK, "prod", "roll")}),
    "a base under a patch": (
        base(CLASS.replace("100", "«100¦90»"))
        | overlay(name="dev")
        | overlay(setting("volumeSize", "20Gi")),
        {(WORK, "dev", "roll")},
    ),
    "a prefix": (
        base() | overlay("«¦namePrefix: a-»"),
        {(WORK, "prod", "delete"), ("EC2NodeClass/a-work", "prod", "create")},
    ),
    "a patch to another name": (base() | overlay(setting("iops", "«1¦2»", "{name: web}")), set()),
    "a value that moves into a patch": (
        base(CLASS.replace("100", "«20¦100»"))
        | overlay("«¦" + setting("volumeSize", "20Gi") + "»"),
        set(),
    ),
    "a file that is no longer listed": (
        base()
        | {
            "base/kustomization.yaml": "resources: [class.yaml«, pool.yaml¦»]",
            "base/pool.yaml": POOL,
        },
        {("base/pool.yaml", None, "unknown")},
    ),
    "an overlay that breaks": (
        base() | overlay("«¦" + setting("a/b", 1) + "»"),
        {(WORK, "prod", "unknown"), ("prod/kustomization.yaml", None, "unknown")},
    ),
    "a remote base's release": (
        {
            "prod/kustomization.yaml": "resources: ['https://example.com/a?ref=«1¦2»']\n"
            + setting("a", 1)
        },
        {("prod/kustomization.yaml", None, "unknown")},
    ),
    "a chart's value": (chart(values="size: «1¦2»0Gi\nsafe: true"), {(WORK, None, "roll")}),
    "another value": (chart(values="size: 10Gi\nsafe: true\na: «1¦2»"), set()),
    "a helper": (chart(HELPED) | helpers("«a¦b»"), {(WORK, None, "roll")}),
    "another helper": (chart(HELPED) | helpers("a", "«a¦b»"), set()),
    "a chart's file": (
        chart(CLASS.replace("nodes", '{{ .Files.Get "files/role" }}'))
        | {"chart/files/role": "«a¦b»"},
        {(WORK, None, "roll")},
    ),
    "a chart's version": (
        chart(CLASS.replace("nodes", "a{{ .Chart.Version }}"))
        | {"chart/Chart.yaml": "name: a\nversion: 1.0.«0¦1»"},
        {(WORK, None, "roll")},
    ),
    "a chart that renders nothing": (
        chart("{{ if .Values.on }}\n" + TEMPLATE + "{{ end }}", "size: «1¦2»0Gi"),
        {("chart/values.yaml", None, "unknown")},
    ),
    "an application's value": (installed(size="«2¦3»0Gi"), {(WORK, "prod", "roll")}),
    "an application's project": (installed(project="«a¦b»"), set()),
    "a release's setting": (
        chart() | released('set = [{ name = "size", value = "«2¦3»0Gi" }]'),
        {(WORK, None, "roll")},
    ),
    "a release's unknown setting": (
        chart() | released('set = [{ name = "size", value = data.http.«a¦b».body }]'),
        {(WORK, None, "unknown")},
    ),
    "a release that is switched off": (
        chart() | released("count = «1¦0»"),
        {(WORK, None, "delete")},
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_the_renderings_are_compared(project, name):
    files, expected = EDITS[name]
    assert effects(edit(project, files)) == expected


def test_a_base_stands_for_its_overlays(project):
    edit(project, base(CLASS.replace("100", "«100¦90»")) | overlay())
    assert effects(project, "base") == {(WORK, "prod", "roll")}


@pytest.mark.parametrize(
    ("files", "edited"),
    [
        (base() | RESIZED, "prod/kustomization.yaml"),
        (base(CLASS.replace("100", "«100¦90»")) | overlay(), "base/class.yaml"),
        (chart(HELPED) | helpers("«a¦b»"), "chart/templates/_helpers.tpl"),
        (installed(size="«2¦3»0Gi"), "app.yaml"),
        (chart() | released('set = [{ name = "size", value = "«2¦3»0Gi" }]'), "helm_release.a"),
    ],
)
def test_without_rendering_an_edit_to_any_part_is_unknown(project, files, edited):
    edit(project, files | {"README.md": "«a¦b»"})
    assert effects(project, "--no-render") == {(edited, None, "unknown")}
