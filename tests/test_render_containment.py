"""What Helm and Kustomize are given, and what happens without them."""

import json
import shutil
import sys

import pytest
from gitops import CLASS, base, chart, notices, overlay, setting, sizes

import eksnglint
from eksnglint.model import limits
from eksnglint.render import programs

BOTH = chart() | base() | overlay()
PLACES = ["chart/templates/class.yaml:1", "prod/kustomization.yaml:1"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it writes a shell script")


@pytest.fixture
def given(monkeypatch):
    """Each command that is started, and the text of all that is staged for it."""
    started, run = [], programs._run

    def recording(command, staged):
        started.append(" ".join([*command, *staged, *(text.decode() for text in staged.values())]))
        return run(command, staged)

    monkeypatch.setattr(programs, "_run", recording)
    return started


def script(folder, name, body):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)
    return str(folder)


def test_without_the_programs_both_are_unchecked(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = notices(project.write(BOTH))
    assert list(found) == PLACES
    assert "put helm on PATH" in found[PLACES[0]]
    assert "put kustomize or kubectl on PATH" in found[PLACES[1]]
    assert sizes(project) == {}
    assert project.run("--fail-on-unchecked").exit_code == 1


@pytest.mark.parametrize(
    ("files", "arguments"), [({}, ["--no-render"]), ({".eksnglint.yaml": "render: false"}, [])]
)
def test_rendering_can_be_switched_off(project, given, files, arguments):
    found = notices(project.write(BOTH | files), *arguments)
    assert (list(found), given) == (PLACES, [])
    assert all("--no-render" in message for message in found.values())


def test_the_library_can_switch_it_off(project, given):
    project.write(BOTH)
    assert (len(eksnglint.check(render=False).unchecked), given) == (2, [])


@pytest.mark.parametrize("arguments", [[], ["README.md"]])
def test_only_what_may_hold_nodes_and_is_asked_for_is_rendered(project, given, arguments):
    web = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
    files = BOTH if arguments else chart(web) | base(web) | overlay()
    assert notices(project.write(files | {"README.md": ""}), *arguments) == {}
    assert given == []


@posix_only
@pytest.mark.parametrize("is_absolute", [False, True])
def test_the_repository_cannot_supply_the_program(project, monkeypatch, is_absolute):
    project.write(chart()).git("init")
    folder = script(project.folder / "bin", "helm", "exit 0")
    monkeypatch.setenv("PATH", folder if is_absolute else "bin")
    assert "put helm on PATH" in notices(project)[PLACES[0]]


@posix_only
def test_kubectl_stands_in_for_kustomize(project, monkeypatch, tmp_path, missing):
    real = shutil.which("kustomize") or missing("kustomize")
    body = f'[ "$1" = kustomize ] && exec "{real}" build "$2"'
    monkeypatch.setenv("PATH", script(tmp_path / "bin", "kubectl", body))
    assert sizes(project.write(base() | overlay(setting("volumeSize", "20Gi")))) == {"prod": 20}


@posix_only
def test_the_environment_and_home_are_empty(project, monkeypatch, tmp_path):
    seen = tmp_path / "seen"
    body = f'{{ export -p; echo "$HOME"/* "$PWD"; }} > "{seen}"'
    monkeypatch.setenv("PATH", script(tmp_path / "bin", "helm", body))
    monkeypatch.setenv("HELM_PLUGINS", "swordfish")
    project.write(chart()).check()
    assert "/home/kubeconfig" in seen.read_text()
    assert "swordfish" not in seen.read_text()
    assert str(project.folder) not in seen.read_text()


URL = "https://example.com/a.yaml"
PATCH_BY_URL = f"{{apiVersion: builtin, kind: PatchTransformer, path: '{URL}'}}"


@pytest.mark.parametrize(
    "text",
    [
        f"bases: ['{URL}']",
        "bases: [example.com/a/b]",
        f"crds: ['{URL}']",
        f"openapi: {{path: '{URL}'}}",
        f"configurations: ['{URL}']",
        f"generators: ['{URL}']",
        f"validators: ['{URL}']",
        f"patches: [{{PATH: '{URL}'}}]",
        f"patchesStrategicMerge: ['{URL}']",
        f"replacements: [{{path: '{URL}'}}]",
        f"configMapGenerator: [{{name: a, files: ['a={URL}']}}]",
        f"secretGenerator: [{{name: a, envs: ['{URL}']}}]",
        f'transformers: ["{PATCH_BY_URL}"]',
        f"helmCharts: [{{name: a, repo: '{URL}'}}]",
    ],
)
def test_no_address_reaches_kustomize(project, monkeypatch, text):
    staged = []
    monkeypatch.setattr(
        programs, "_run", lambda _, files: staged.append(files) or programs._Ended(0, "", "", "")
    )
    project.write(base() | overlay(text) | overlay(name="dev")).check()
    assert staged
    assert "example.com" not in repr(staged)


def test_no_schema_or_repository_reaches_helm(project, given):
    dependency = f"dependencies: [{{name: a, version: 1.0.0, repository: '{URL}'}}]"
    files = {
        "chart/values.schema.json": json.dumps({"$ref": "a.json"}),
        "chart/Chart.yaml": f"apiVersion: v2\nname: nodes\nversion: 1.0.0\n{dependency}",
    }
    assert sizes(project.write(chart() | files)) == {None: 100}
    assert not any(word in given[0] for word in ("example.com", "$ref", "--enable-dns"))


def test_nothing_outside_the_repository_is_staged(project, given):
    outside = project.folder.parent / "outside.yaml"
    outside.write_text(CLASS.replace("nodes", "swordfish"))
    template = CLASS.replace("nodes", 'a{{ .Files.Get "link.yaml" }}')
    project.write(chart(template) | base() | overlay("bases: [link.yaml, ../../outside.yaml]"))
    project.git("init")
    for link in ("chart/link.yaml", "chart/templates/link.yaml", "prod/link.yaml"):
        (project.folder / link).symlink_to(outside)
    assert sizes(project) == {None: 100, "prod": 100}
    assert "swordfish" not in "".join(given)


def test_unsaved_text_is_rendered(project):
    project.write(base() | overlay())
    unsaved = overlay(setting("volumeSize", "20Gi"))["prod/kustomization.yaml"]
    arguments = "--format", "json", "--stdin-filename", "prod/kustomization.yaml"
    (group,) = json.loads(project.run("show", *arguments, input=unsaved).stdout)["groups"]
    assert group["node_storage_gib"] == 20


@pytest.mark.parametrize(
    ("limit", "amount", "template", "unit"),
    [
        (
            "RENDER_SECONDS",
            0.3,
            "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
            "seconds",
        ),
        ("RENDER_BYTES", 50_000, '{{ repeat 60000 "#" }}', "bytes of output"),
        pytest.param(
            "RENDER_MEMORY_BYTES",
            2_000_000_000,
            '{{ repeat 2100000000 "#" | len }}',
            "bytes of memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits it"),
        ),
    ],
)
def test_a_render_is_stopped_at_each_limit(project, monkeypatch, limit, amount, template, unit):
    monkeypatch.setattr(limits, limit, amount)
    assert f"limit of {amount} {unit}" in notices(project.write(chart(CLASS + template)))[PLACES[0]]


def test_a_comment_is_not_stale_for_want_of_the_program(project):
    comment = "true # eksnglint: ignore[unencrypted-data-volume]"
    project.write(base(CLASS.replace("true", comment)) | overlay())
    assert project.places("unused-suppression", "--select", "all", "--no-render") == []
    assert "base/class.yaml:14" in project.places("unused-suppression", "--select", "all")


@pytest.mark.parametrize("action", [".Values.word", ".Values.word | upper", '.Files.Get "word"'])
def test_a_value_that_git_does_not_hold_is_not_printed(project, action):
    settings = "environments: [{name: prod, root: chart, values-files: [private.yaml]}]"
    files = {".eksnglint.yaml": settings, ".gitignore": "private.yaml\nword"}
    private = {"private.yaml": "word: swordfish", "chart/word": "swordfish"}
    project.write(chart(CLASS.replace("work", f"{{{{ {action} }}}}")) | files | private).git("init")
    shown = project.run("show", "--format", "json").output
    assert ("EC2NodeClass/" in shown, "swordfish" in shown.lower()) == (True, False)
