"""What Argo CD and Flux install from the repository."""

import json

import pytest
import yaml
from gitops import CLASS, ENCRYPTED, base, chart, notices, overlay, setting, sizes

URL = "https://git.example.com/platform/gitops.git"


def application(source, name="prod", key="source"):
    head = f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\n"
    return {f"apps/{name}.yaml": f"{head}spec:\n  {key}: {source}\n"}


def with_helm(helm, url=URL):
    return application(f"{{repoURL: '{url}', path: chart, helm: {helm}}}")


VALUES = {"values/prod.yaml": "size: 30Gi\n"}


@pytest.mark.parametrize(
    ("helm", "size"),
    [
        ("{}", 100),
        ("{valueFiles: [../values/prod.yaml]}", 30),
        ("{valueFiles: [/values/prod.yaml], values: 'size: 40Gi'}", 40),
        ("{values: 'size: 40Gi', valuesObject: {size: 50Gi}}", 50),
        ("{valuesObject: {size: 50Gi}, parameters: [{name: size, value: 60Gi}]}", 60),
        ("{valueFiles: [absent.yaml], ignoreMissingValueFiles: true}", 100),
        ("{valueFiles: [absent.yaml]}", None),
        ("{valueFiles: ['https://example.com/values.yaml']}", None),
        ("{valueFiles: ['secrets://a.yaml'], valuesObject: {size: 50Gi}}", 50),
    ],
)
def test_the_values_of_an_application(project, helm, size):
    assert sizes(project.write(chart() | VALUES | with_helm(helm))) == {"prod": size}


@pytest.mark.parametrize(("url", "size"), [(URL, 30), ("https://example.com/other", None)])
def test_values_from_another_source(project, url, size):
    helm = "{valueFiles: [$v/values/prod.yaml]}"
    sources = f"[{{repoURL: '{URL}', path: chart, helm: {helm}}}, {{repoURL: '{url}', ref: v}}]"
    project.write(chart() | VALUES | application(sources, key="sources")).git("init")
    project.git("remote", "add", "origin", "git@git.example.com:fork/GitOps")
    assert sizes(project) == {"prod": size}


def test_an_application_of_another_repository_gives_no_values(project):
    project.write(chart() | with_helm("{values: 'size: 40Gi'}", "https://example.com/other"))
    project.git("init")
    project.git("remote", "add", "origin", URL)
    assert sizes(project) == {None: 100}


@pytest.mark.parametrize("path", ["apps", "apps/prod.yaml", "values", "values/prod.yaml", "chart"])
def test_any_part_of_an_installation_stands_for_it(project, path):
    project.write(chart() | VALUES | with_helm("{valueFiles: [../values/prod.yaml]}")).git("init")
    assert sizes(project, path) == {"prod": 30}


def test_a_base_that_is_installed_is_an_environment_too(project):
    patches = "[{target: {kind: EC2NodeClass}, patch: '[{op: remove, path: /spec/role}]'}]"
    installer = application(f"{{path: base, kustomize: {{patches: {patches}}}}}", "dev")
    project.write(base() | overlay(setting("volumeSize", "20Gi")) | installer)
    assert sizes(project) == {"dev": 100, "prod": 20}
    (finding,) = project.check("--select", "refused-setting")["findings"]
    assert finding["environments"] == ["dev"]


def test_a_plain_folder_is_read_as_it_is_written(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project.write({"nodes/class.yaml": CLASS} | application("{path: nodes}"))
    assert (sizes(project), notices(project)) == ({None: 100}, {})


def test_a_file_that_is_applied_both_as_written_and_by_an_overlay(project):
    listing = "resources: [../nodes/class.yaml]\n" + setting("volumeSize", "20Gi")
    project.write({"nodes/class.yaml": CLASS, "dev/kustomization.yaml": listing})
    assert sizes(project) == {"dev": 20}
    assert sizes(project.write(application("{path: nodes}"))) == {"dev": 20, None: 100}


def application_set(generator, name, helm):
    return {
        "apps/all.yaml": f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: all}}
spec:
  generators: [{generator}]
  template:
    metadata: {{name: '{name}'}}
    spec:
      source: {{repoURL: '{URL}', path: chart, helm: {helm}}}
""",
        "clusters/a/values.yaml": "size: 30Gi\ncluster: {name: a}",
        "clusters/b/values.yaml": "size: 40Gi\ncluster: {name: b}",
        "clusters/old/README.md": "",
    }


LIST = "{list: {elements: [{env: a, gib: 30}, {env: b, gib: 40}]}}"
FOLDERS = "{git: {directories: [{path: clusters/*}, {path: clusters/old, exclude: true}]}}"


@pytest.mark.parametrize(
    ("generator", "name", "helm"),
    [
        (LIST, "{{env}}", "{valueFiles: ['../clusters/{{env}}/values.yaml']}"),
        (LIST, "{{ .env }}", "{values: 'size: {{ .gib }}Gi'}"),
        (FOLDERS, "{{path.basename}}", "{valueFiles: ['/{{path}}/values.yaml']}"),
        (FOLDERS, "{{index .path.segments 1}}", "{valueFiles: ['/{{.path.path}}/values.yaml']}"),
        (
            "{git: {files: [{path: 'clusters/**/values.yaml'}]}}",
            "{{cluster.name}}",
            "{parameters: [{name: size, value: '{{size}}'}]}",
        ),
        (
            f"{{matrix: {{generators: [{{clusters: {{}}}}, {LIST}]}}}}",
            "{{env}}",
            "{values: 'size: {{gib}}Gi'}",
        ),
    ],
)
def test_each_application_of_a_set_is_an_environment(project, generator, name, helm):
    assert sizes(project.write(chart() | application_set(generator, name, helm))) == {
        "a": 30,
        "b": 40,
    }


def test_the_parameters_of_a_cluster_generator_are_unknown(project):
    helm = "{valueFiles: ['../clusters/{{name}}/values.yaml']}"
    project.write(chart() | application_set("{clusters: {}}", "nodes-{{name}}", helm))
    assert sizes(project) == {"nodes-*": None}


def flux(more, path="./base", cluster="prod"):
    return {
        f"clusters/{cluster}/nodes.yaml": f"""\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: nodes}}
spec:
  path: {path}
  sourceRef: {{kind: GitRepository, name: flux-system}}
  {more}
"""
    }


def config_map(data, name="settings"):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {data}\n"


FROM_A_MAP = "substituteFrom: [{kind: ConfigMap, name: settings}]"
FROM_A_SECRET = "substituteFrom: [{kind: Secret, name: settings}]"


@pytest.mark.parametrize(
    ("written", "post_build", "size"),
    [
        ("${gib}Gi", "{substitute: {gib: '30'}}", 30),
        ("${size:=40Gi}", "{substitute: {other: a}}", 40),
        ("${size}", "{substitute: {other: a}}", None),
        ("${size}", f"{{{FROM_A_MAP}}}", 50),
        ("${size}", f"{{{FROM_A_MAP}, substitute: {{size: 60Gi}}}}", 60),
        ("${size:=40Gi}", f"{{{FROM_A_SECRET}}}", None),
        ("${size:=40Gi}", "null", None),
    ],
)
def test_flux_substitutes(project, written, post_build, size):
    settings = {
        "clusters/prod/settings.yaml": config_map("{size: 50Gi}"),
        "clusters/dev/settings.yaml": config_map("{size: 10Gi}"),
    }
    project.write(
        base(CLASS.replace("100Gi", written)) | flux(f"postBuild: {post_build}") | settings
    )
    assert sizes(project) == {"clusters/prod/nodes": size}


def test_a_finding_is_at_the_variable(project):
    files = flux("postBuild:\n    substitute:\n      safe: 'false'")
    project.write({"base/class.yaml": CLASS.replace("true", "${safe}")} | files)
    assert project.places(ENCRYPTED) == ["clusters/prod/nodes.yaml:9"]


def test_flux_patches_a_plain_folder_for_each_cluster(project):
    patch = setting("volumeSize", "20Gi").replace("\n", "\n  ")
    project.write(
        {"base/deep/class.yaml": CLASS} | flux(patch) | flux("namePrefix: a", cluster="dev")
    )
    assert sizes(project) == {"clusters/prod/nodes": 20, "clusters/dev/nodes": 100}


def test_a_cluster_that_installs_its_own_folder(project):
    own = flux("postBuild: {substitute: {size: 30Gi}}", "./clusters/prod")
    project.write(own | {"clusters/prod/class.yaml": CLASS.replace("100Gi", "${size}")})
    assert sizes(project) == {"clusters/prod/nodes": 30}


def helm_release(more, chart_spec=""):
    return f"""\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: nodes}}
spec:
  chart:
    spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: flux-system}}, {chart_spec}}}
  {more}
"""


POST_RENDERER = "postRenderers:\n  - kustomize:\n      " + setting("volumeSize", "20Gi").replace(
    "\n", "\n      "
)


@pytest.mark.parametrize(
    ("release", "size"),
    [
        (helm_release("values: {size: 40Gi}"), 40),
        (helm_release("", "valuesFiles: [chart/values.yaml, values/prod.yaml]"), 30),
        (helm_release("valuesFrom: [{kind: ConfigMap, name: settings}]"), 50),
        (helm_release("valuesFrom: [{kind: Secret, name: settings}]"), None),
        (helm_release("valuesFrom: [{kind: Secret, name: a, targetPath: other}]"), 100),
        (helm_release(POST_RENDERER), 20),
    ],
)
def test_the_values_of_a_helm_release(project, release, size):
    files = {"prod/nodes.yaml": release, "prod/map.yaml": config_map("{values.yaml: 'size: 50Gi'}")}
    assert sizes(project.write(chart() | VALUES | files)) == {"prod/nodes": size}


def test_an_installer_is_taken_as_its_overlays_and_flux_leave_it(project):
    patch = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: nodes}\n"
    files = (
        base(helm_release("values: {size: '${size}'}"))
        | overlay(name="dev")
        | overlay("patches: [{path: p.yaml}]")
        | {"prod/p.yaml": patch + "spec: {values: {safe: false}}"}
        | flux("postBuild: {substitute: {size: 30Gi}}", "./prod")
        | flux("postBuild: {substitute: {size: 40Gi}}", "./dev", "dev")
    )
    project.write(chart() | files)
    assert sizes(project) == {"clusters/prod/nodes": 30, "clusters/dev/nodes": 40}
    assert project.places(ENCRYPTED, "prod/p.yaml") == ["prod/p.yaml:4"]


def test_values_from_a_generated_config_map(project):
    generator = "configMapGenerator: [{name: settings, files: [values.yaml=v.yaml]}]"
    generator += "\ngeneratorOptions: {disableNameSuffixHash: true}"
    files = base(helm_release("valuesFrom: [{kind: ConfigMap, name: settings}]")) | overlay(
        generator
    )
    project.write(chart() | files | {"prod/v.yaml": "size: 30Gi\nsafe: false\n"})
    assert project.places(ENCRYPTED) == ["prod/v.yaml:2"]


@pytest.mark.parametrize("body", ["yamlencode(JSON)", "<<END\nYAML\nEND"])
def test_an_application_that_terraform_applies(project, body):
    (text,) = with_helm("{valuesObject: {size: '${local.gib}Gi'}}").values()
    body = body.replace("JSON", json.dumps(yaml.safe_load(text))).replace("YAML", text)
    code = "locals {\n  gib = 30\n}\n"
    code += f'resource "kubectl_manifest" "karpenter" {{\nyaml_body = {body}\n}}\n'
    project.write(chart() | {"live/main.tf": code})
    assert sizes(project) == sizes(project, "chart/values.yaml") == {None: 30}
