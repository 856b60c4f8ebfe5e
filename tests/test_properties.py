"""Properties that hold for any node group. Seeded, so that a run always tries the same inputs."""

import json
import re
import shutil

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from support import FIXTURES, module

quick = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def mapping(device, **ebs):
    return {"disk": {"device_name": device, "ebs": ebs}}


# No value is null or empty: a key that is set to something unknown counts as set.
CHOICES = {
    "ami_type": ["BOTTLEROCKET_x86_64", "AL2_x86_64", "AL2023_ARM_64_STANDARD"],
    "disk_size": [20, 100],
    "use_custom_launch_template": [True, False],
    "create_launch_template": [True, False],
    "enable_bootstrap_user_data": [True, False],
    "min_size": [0, 2],
    "desired_size": [2, 5],
    "instance_types": [["m7g.large"], ["g5.xlarge"], ["m6id.large"]],
    "labels": [{"team": "a"}, {"node-role.kubernetes.io/a": "b"}],
    "taints": [{"a": {"key": "a", "effect": effect}} for effect in ("NO_SCHEDULE", "NoSchedule")],
    "max_capacity": [4],
    "pre_bootstrap_user_data": ["echo hello\n"],
    "bootstrap_extra_args": [
        "[settings.kubernetes]\nimage-gc-high-threshold-percent = 70\n",
        "--kubelet-extra-args '--pod-eviction-timeout=1m'",
    ],
    "block_device_mappings": [
        mapping("/dev/xvda", volume_size=100, encrypted=True),
        mapping("/dev/xvdb", volume_size=100, volume_type="gp2", throughput=200),
    ],
}
groups = st.fixed_dictionaries(
    {}, optional={k: st.sampled_from(v) for k, v in CHOICES.items()}
).filter(bool)
versions = st.sampled_from(["18.31.2", "19.21.0", "20.37.2", "21.19.0"])


def call(group, version, replaced=None, expression=None):
    lines = [
        f"{key} = {expression if key == replaced else json.dumps(value)}"
        for key, value in group.items()
    ]
    return module("\n".join(lines), version)


def findings(project, files):
    for path in project.folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    report = project.write(files).check("--no-cache")
    assert report["errors"] == []
    return sorted((f["rule"], f["severity"], f["message"]) for f in report["findings"])


@quick
@given(groups, versions, st.data())
def test_moving_a_value_changes_only_where_a_finding_points(project, group, version, data):
    key = data.draw(st.sampled_from(sorted(group)))
    value, variable = (
        json.dumps(group[key]),
        'variable "v" {}\n' + call(group, version, key, "var.v"),
    )
    expected = findings(project, {"main.tf": call(group, version)})
    for files in (
        {"main.tf": f"locals {{\n  v = {value}\n}}\n" + call(group, version, key, "local.v")},
        {"main.tf": variable, "terraform.tfvars": f"v = {value}"},
        {"m/main.tf": variable, "main.tf": f'module "m" {{\n  source = "./m"\n  v = {value}\n}}\n'},
    ):
        assert findings(project, files) == expected


@settings(quick, max_examples=200)
@given(groups, versions, st.data())
def test_making_a_value_unknown_adds_no_finding(project, group, version, data):
    key = data.draw(st.sampled_from(sorted(group)))
    known = findings(project, {"main.tf": call(group, version)})
    unknown = findings(
        project, {"main.tf": 'variable "v" {}\n' + call(group, version, key, "var.v")}
    )
    rules = {rule for rule, _, _ in known}
    # User data in the wrong format is not read further, so that one cause gives one finding.
    assume("user-data-wrong-format" not in rules)
    assert {rule for rule, _, _ in unknown} <= rules


LAYOUTS = [
    lambda text: text.replace(" = ", "\t=\t"),
    lambda text: text.replace("\n", " # é\r\n"),
    lambda text: text.replace(", ", ",\n"),
    lambda text: re.sub(r"(?m)^ +", "", text),
    lambda text: re.sub(r"(?m)^( {6})(\w+) =", r'\1"\2" /* c */ :', text),
]


@quick
@given(groups, versions, st.sampled_from(LAYOUTS))
def test_reformatting_changes_nothing(project, group, version, layout):
    text = call({k: v for k, v in group.items() if k != "bootstrap_extra_args"}, version)
    assert findings(project, {"main.tf": layout(text)}) == findings(project, {"main.tf": text})


SAMPLES = sorted(
    path
    for folder in ("core", "reports", "sources", "plans", "plans-raw", "fixes")
    for path in (FIXTURES / folder).rglob("*")
    if path.suffix in (".tf", ".yaml", ".hcl", ".tfvars", ".tftpl") and path.name[0] != "."
)
SPLINTERS = [
    *'{}[]()"=,:.#\n-\\\0',
    "${",
    "%{",
    "null",
    "[]",
    "{}",
    "-1",
    "1.5",
    "1e999",
    "true",
    "var.x",
    '""',
    "<<E\n",
]
mutations = st.lists(st.tuples(st.floats(0, 1), st.sampled_from(SPLINTERS)), min_size=1, max_size=3)


def mutated(text, changes):
    for position, splinter in changes:
        tokens = list(re.finditer(r'"[^"\n]*"|[\w./@-]+|\S', text))
        token = tokens[round(position * (len(tokens) - 1))]
        text = text[: token.start()] + splinter + text[token.end() :]
    return text


@settings(quick, max_examples=200)
@given(st.sampled_from(SAMPLES), mutations)
def test_no_mutation_of_a_fixture_is_a_crash(project, sample, changes):
    findings(project, {})
    shutil.copytree(sample.parent, project.folder, dirs_exist_ok=True)
    project.write({sample.name: mutated(sample.read_text(), changes)})
    for report in (project.show(), project.check("--select", "all", "--fix")):
        assert not [error for error in report["errors"] if "a bug in" in error["message"]]
