"""Plans and states as input. Those in fixtures/ are real; the small ones here have their shape."""

import base64
import json
import zipfile

import pytest
import yaml
from support import FIXTURES

import eksnglint
from eksnglint.model import limits
from eksnglint.report import FORMATS
from eksnglint.report.changes import FORMATS as DIFF_FORMATS

PLANS = FIXTURES / "plan-files"
RECORDED = sorted((FIXTURES / "changes").glob("*/plan.json"))
EDITED = {
    "aws_autoscaling_group.legacy": "new-nodes",
    "aws_autoscaling_group.mixed": "roll",
    'aws_eks_node_group.each["added"]': "create",
    'aws_eks_node_group.each["direct"]': "roll",
    'aws_eks_node_group.each["open"]': "roll",
    'aws_eks_node_group.each["rendered"]': "roll",
    "aws_eks_node_group.labelled": "in-place",
}
GROUP = {"cluster_name": "shop", "ami_type": "AL2023_x86_64_STANDARD", "version": "1.33"}


def effects(plan="plan.json"):
    result = eksnglint.diff(plan=plan)
    assert result.errors == ()
    return {change.key or change.address: change.effect for change in result.changes}


def change(address, before, after, actions=("update",), entry=None, **marks):
    type = address.split(".")[-2]
    inner = {"actions": list(actions), "before": before, "after": after, **marks}
    return {"address": address, "mode": "managed", "type": type, "change": inner, **(entry or {})}


def write(project, *changes, **parts):
    plan = {"format_version": "1.2", "terraform_version": "1.15.5", "resource_changes": changes}
    return project.write({"plan.json": json.dumps(plan | parts, indent=2)})


@pytest.mark.parametrize("plan", RECORDED, ids=lambda plan: plan.parent.name)
def test_each_group_has_the_recorded_effect(plan):
    planned, found = json.loads(plan.with_name("change.json").read_text())["effects"], effects(plan)
    for name in planned | found:
        assert found.get(name, "none") in planned.get(name, "none").split("|"), name


@pytest.mark.parametrize("name", ["plan.json", "tofu.json"])
def test_terraform_and_opentofu_give_the_same_effects(name):
    assert effects(PLANS / name) == EDITED


def test_a_roll_is_explained_by_the_template_and_a_replacement_by_its_cause():
    result = eksnglint.diff(plan=FIXTURES / "changes/plain-resources/plan.json")
    found = {one.address.partition(".")[2]: one for one in result.changes}
    assert [one[:3] for one in found["follows"].fields] == [("/dev/xvda volume_size", "50", "80")]
    assert [one[:3] for one in found["disk"].fields] == [("disk_size", "50", "80")]
    assert "deleted first" in found["disk"].warnings[0]
    assert "created first" in found["disk_first"].warnings[0]
    assert found["pinned"].effect == "none"


def test_a_destroy_plan_deletes_every_group():
    running = {name: "delete" for name, effect in EDITED.items() if effect != "create"}
    assert effects(PLANS / "destroy.json") == running
    assert eksnglint.show(PLANS / "destroy.json").groups == ()


def test_a_targeted_plan_says_that_it_is_partial_and_still_shows_the_rest():
    result = eksnglint.diff(plan=PLANS / "targeted.json")
    (replaced,) = result.changes
    assert (replaced.effect, replaced.fields[0].why) == (
        "replace",
        "the plan was made with -replace",
    )
    assert any("partial" in one.message for one in result.unchecked)
    assert len(eksnglint.show(PLANS / "targeted.json").groups) == 5


def test_a_plan_that_failed_is_an_error_beside_the_changes_that_it_has(project):
    result = project.run("diff", "--plan", str(PLANS / "errored.json"))
    assert result.exit_code == 2
    assert "planning failed" in result.stderr
    assert "4 groups roll" in result.stdout


@pytest.mark.parametrize(
    "command",
    [
        *(["diff", "--format", format, "--plan"] for format in DIFF_FORMATS),
        *(["check", "--select", "all", "--format", format] for format in FORMATS),
        ["show"],
        ["show", "--format", "json", str(PLANS / "raw.tfstate")],
    ],
    ids=lambda command: " ".join(command[:5]).partition("/")[0],
)
def test_no_format_shows_a_sensitive_value(project, command):
    shown = project.run(*command, str(PLANS / "plan.json")).output.lower()
    assert "aws_eks_node_group" in shown.replace("\\", "")
    assert "walrus" not in shown
    assert "narwhal" not in shown
    assert base64.b64encode(b"#!/bin/bash\n").decode().lower() not in shown


def test_user_data_that_is_not_sensitive_is_shown_even_if_compressed():
    compared = eksnglint.diff(plan=PLANS / "plan.json", show_user_data=True)
    changes = {change.address: change for change in compared.changes}
    assert changes['aws_eks_node_group.each["open"]'].fields[0].diff == ("-echo 50", "+echo 80")


def test_a_value_that_stops_being_sensitive_is_hidden_on_both_sides(project):
    old, new = (GROUP | {"labels": {"motto": word}} for word in ("walrus", "narwhal"))
    write(project, change("aws_eks_node_group.a", old, new, before_sensitive={"labels": True}))
    shown = project.run("diff", "--plan", "plan.json").stdout
    assert "(sensitive) changes" in shown
    assert "narwhal" not in shown


def test_old_user_data_is_hidden_while_a_sensitive_successor_is_unknown(project):
    old = {"id": "lt-1", "user_data": base64.b64encode(b"#!/bin/sh\necho walrus\n").decode()}
    running, pending = (
        GROUP | {"launch_template": [{"id": "lt-1"} | one]} for one in ({"version": "1"}, {})
    )
    marks = {"after_unknown": {"part": True}, "after_sensitive": {"part": True}}
    write(
        project,
        change("data.cloudinit_config.a", None, {}, ["read"], {"mode": "data"}, **marks),
        change("aws_launch_template.a", old, {"id": "lt-1"}, after_unknown={"user_data": True}),
        change(
            "aws_eks_node_group.a",
            running,
            pending,
            after_unknown={"launch_template": [{"version": True}]},
        ),
    )
    assert effects() == {"aws_eks_node_group.a": "unknown"}
    assert "walrus" not in project.run("diff", "--plan", "plan.json").output


def test_a_new_auto_scaling_group_has_the_type_of_its_new_template(project):
    tags = {"tag": [{"key": "kubernetes.io/cluster/shop", "value": "owned"}]}
    pending = {"launch_template": [{"id": True}], "mixed_instances_policy": True}
    write(
        project,
        change("aws_launch_template.a", None, {"instance_type": "m6i.large"}, ["create"]),
        change(
            "aws_autoscaling_group.a",
            None,
            tags | {"launch_template": [{}]},
            ["create"],
            after_unknown=pending,
        ),
    )
    assert [one["instance_types"] for one in project.show("plan.json")["groups"]] == [["m6i.large"]]


def test_a_state_shows_its_groups_by_the_names_that_their_code_has():
    case = FIXTURES / "changes/v21-keys"
    in_state, in_code = (
        {(one["address"], one["key"], one["kind"]) for one in eksnglint.show(case / name).groups}
        for name in ("state.json", "before")
    )
    assert in_state == in_code != set()


def test_a_raw_state_gives_the_line_of_each_group():
    lines = (PLANS / "raw.tfstate").read_text().splitlines()
    shown = eksnglint.show(PLANS / "raw.tfstate", show_user_data=True)
    groups = {group["address"]: group for group in shown.groups}
    group = groups['aws_eks_node_group.each["open"]']
    assert lines[group["line"]].strip() == '"index_key": "open",'
    assert group["user_data"] == "#!/bin/bash\necho 50\n"


def test_a_finding_points_at_its_value_and_is_never_fixed(project):
    bounds = {"scaling_config": [{"min_size": 5, "max_size": 3, "desired_size": 5}]}
    write(project, change("aws_eks_node_group.a", None, GROUP | bounds, ["create"]))
    plan = project.read("plan.json")
    (finding, *_) = project.check("--select", "scaling-bounds", "plan.json")["findings"]
    assert plan.splitlines()[finding["line"] - 1][finding["column"] - 1 :].startswith('"m')
    project.write({"real.json": (FIXTURES / "changes/v21-keys/plan.json").read_bytes()})
    before = project.read("real.json")
    result = project.run("--fix", "--unsafe-fixes", "plan.json", "real.json")
    assert "unencrypted-data-volume" in result.stdout
    assert (project.read("plan.json"), project.read("real.json")) == (plan, before)


def with_template(group, template, actions):
    reference = {"launch_template": [{"id": "lt-1", "version": "2"}]}
    template = {"id": "lt-1", "latest_version": 2} | template
    after = GROUP | group | reference
    return (
        change("aws_eks_node_group.a", None if actions == ["create"] else after, after, actions),
        change("aws_launch_template.a", template, template, ["no-op"]),
    )


@pytest.mark.parametrize(("actions", "count"), [(["create"], 1), (["no-op"], 0)])
def test_what_eks_reports_of_a_running_group_is_not_taken_for_its_code(project, actions, count):
    write(project, *with_template({"disk_size": 20}, {}, actions))
    assert len(project.places("launch-template-conflict", "plan.json")) == count


def test_a_group_on_an_older_version_is_not_judged_by_the_latest(project):
    write(project, *with_template({}, {"latest_version": 3}, ["no-op"]))
    report = project.check("plan.json")
    assert report["findings"] == []
    assert "cannot resolve its launch template" in report["unchecked"][0]["message"]


@pytest.mark.parametrize(
    ("after", "marks", "effect"),
    [
        ({}, {"release_version": True}, "unknown"),
        ({"release_version": "1.33.0-2"}, {}, "roll"),
        ({"release_version": "1.33.0-1", "of_a_newer_provider": "x"}, {}, "in-place"),
    ],
)
def test_an_update_is_never_silent(project, after, marks, effect):
    before = GROUP | {"release_version": "1.33.0-1"}
    write(project, change("aws_eks_node_group.a", before, GROUP | after, after_unknown=marks))
    assert effects() == {"aws_eks_node_group.a": effect}


def test_deferred_deposed_and_forgotten_groups(project):
    deferred = {"resource_change": change("aws_eks_node_group.later", GROUP, GROUP)}
    write(
        project,
        change("aws_eks_node_group.a", GROUP, GROUP, ["no-op"]),
        change("aws_eks_node_group.a", GROUP, None, ["delete"], {"deposed": "0a"}),
        change("aws_eks_node_group.left", GROUP, None, ["forget"]),
        deferred_changes=[deferred],
    )
    assert effects() == {
        "aws_eks_node_group.a (deposed)": "delete",
        "aws_eks_node_group.left": "none",
        "aws_eks_node_group.later": "unknown",
    }


def test_an_auto_scaling_group_that_joins_no_cluster_is_left_out(project):
    old, new = ({"name": name, "max_size": 2} for name in "ab")
    write(project, change("aws_autoscaling_group.web", old, new, ["delete", "create"]))
    assert effects() == {}


def node_class(size):
    return {
        "apiVersion": "karpenter.k8s.aws/v1",
        "kind": "EC2NodeClass",
        "metadata": {"name": "default"},
        "spec": {
            "role": "node",
            "amiSelectorTerms": [{"alias": "al2023@v20250101"}],
            "blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"volumeSize": size}}],
        },
    }


CARRIERS = {
    "kubectl_manifest.a": lambda one: dict.fromkeys(
        ("yaml_body", "yaml_body_parsed"), yaml.dump(one)
    ),
    "kubernetes_manifest.a": lambda one: {"manifest": one},
    "helm_release.a": lambda one: {"chart": "raw", "values": [yaml.dump({"resources": [one]})]},
}


@pytest.mark.parametrize("address", CARRIERS)
@pytest.mark.parametrize(
    ("actions", "effect"), [(["update"], "roll"), (["delete", "create"], "replace")]
)
def test_karpenter_objects_are_read_and_compared(project, address, actions, effect):
    old, new = (CARRIERS[address](node_class(size)) for size in ("50Gi", "80Gi"))
    write(project, change(address, old, new, actions, after_sensitive={"yaml_body": True}))
    assert list(effects().values()) == [effect]
    assert [one["data_volume"]["size_gib"] for one in project.show("plan.json")["groups"]] == [80]


@pytest.mark.parametrize(
    ("address", "marks"),
    [
        ("kubectl_manifest.a", {"after_unknown": {"yaml_body": True}}),
        ("kubectl_manifest.a", {"after_sensitive": {"yaml_body_parsed": True}}),
        ("kubernetes_manifest.a", {"after_sensitive": {"manifest": True}}),
        ("kubernetes_manifest.a", {"after_sensitive": {"manifest": {"spec": True}}}),
        ("helm_release.a", {"after_unknown": {"values": [True]}}),
        ("helm_release.a", {"after_sensitive": {"values": [True]}}),
    ],
)
def test_an_edit_to_objects_that_cannot_be_seen_is_unknown(project, address, marks):
    old, new = (CARRIERS[address](node_class(size)) for size in ("50Gi", "80Gi"))
    write(project, change(address, old, new, **marks))
    assert list(effects().values()) == ["unknown"]
    assert "0Gi" not in project.run("diff", "--plan", "plan.json").output


def test_an_edit_to_a_chart_that_the_plan_does_not_hold_is_unknown(project):
    def release(name, chart):
        old, new = ({"chart": chart, "version": version} for version in "12")
        return change(f"helm_release.{name}", old, new)

    write(project, release("pools", "./charts/node-pools"), release("web", "./charts/web"))
    assert effects() == {"helm_release.pools": "unknown"}


def test_undoing_an_edit_in_the_cluster_is_unknown(project):
    same = CARRIERS["kubectl_manifest.a"](node_class("50Gi"))
    write(project, change("kubectl_manifest.a", same, same, after_unknown={"yaml_incluster": True}))
    assert effects() == {"kubectl_manifest.a": "unknown"}


def test_a_new_cluster_version_rolls_auto_mode_and_classes_with_an_alias(project):
    auto_mode = {"name": "shop", "compute_config": [{"enabled": True, "node_pools": ["system"]}]}
    old, new = (auto_mode | {"version": version} for version in ("1.32", "1.33"))
    same = CARRIERS["kubernetes_manifest.a"](node_class("50Gi"))
    write(
        project,
        change("module.eks.aws_eks_cluster.this[0]", old, new),
        change("kubernetes_manifest.a", same, same, ["no-op"]),
    )
    assert effects() == {"system": "roll", "kubernetes_manifest.a": "roll"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: json.dumps(json.loads(text), indent=2).replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), sort_keys=True),
    ],
    ids=["byte order mark", "indented with CRLF", "sorted"],
)
def test_a_plan_reads_the_same_however_it_is_saved(project, saved):
    project.write({"plan.json": saved((PLANS / "plan.json").read_text())})
    assert effects() == EDITED
    assert len(project.show("plan.json")["groups"]) == 6


def test_a_plan_may_come_on_standard_input(project):
    text = (PLANS / "plan.json").read_text()
    assert project.run("diff", "--plan", "-", "--fail-on", "roll", input=text).exit_code == 1
    assert "labelled" in project.run("show", "-", input=text).stdout


@pytest.mark.parametrize("command", [["diff", "--plan"], ["check"], ["show"]], ids=lambda c: c[0])
@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (lambda text: text.encode("utf-16"), "UTF-16"),
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: text + text, "more text after its end"),
        (lambda text: "[command]terraform-bin show -json\n" + text, "terraform_wrapper"),
        (lambda text: text.replace('"1.2"', '"2.0"', 1), "newer"),
        (lambda text: text.replace('"actions"', '"deeds"'), "not in Terraform's format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_plan_that_cannot_be_read_names_the_cause(project, command, saved, cause):
    project.write({"plan.json": saved((PLANS / "plan.json").read_text())})
    result = project.run(*command, "plan.json")
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"@level":"info","@module":"terraform.ui"}\n' * 2, "log of `plan -json`"),
        ('{"configuration": {"root_module": {}}}', "neither a plan nor a state"),
        ('{"checks": [{"root_module": "live"}, ', "truncated"),
    ],
)
def test_what_only_starts_like_a_plan_fails_diff_and_no_commit(project, text, cause):
    project.write({"some.json": text})
    compared, checked = project.run("diff", "--plan", "some.json"), project.run("some.json")
    assert (compared.exit_code, checked.exit_code) == (2, 0)
    assert cause in compared.stderr
    assert cause in checked.output


@pytest.mark.parametrize("command", [["diff", "--plan"], ["check"]], ids=lambda c: c[0])
def test_a_binary_plan_gets_the_command_that_converts_it(project, command):
    with zipfile.ZipFile(project.folder / "saved", "w") as archive:
        archive.writestr("tfplan", "")
    result = project.run(*command, "saved")
    assert result.exit_code == 2
    assert "terraform show -json" in result.stderr


def test_diff_refuses_a_state_and_options_about_code(project):
    state = project.run("diff", "--plan", str(PLANS / "raw.tfstate"))
    assert (state.exit_code, "is a state" in state.stderr) == (2, True)
    assert project.run("diff", "--plan", str(PLANS / "plan.json"), "--base", "main").exit_code == 2


def test_a_plan_has_a_size_limit_of_its_own(project, monkeypatch):
    project.write({"plan.json": (PLANS / "plan.json").read_text() + " " * limits.FILE_BYTES})
    assert len(project.show("plan.json")["groups"]) == 6
    monkeypatch.setattr(limits, "PLAN_BYTES", limits.FILE_BYTES)
    assert "plan size is over the limit" in project.check("plan.json")["errors"][0]["message"]


def test_other_json_and_plans_in_a_folder_are_passed_over(project):
    project.write(
        {
            "plan.json": (PLANS / "plan.json").read_bytes(),
            "package.json": '{"version": "1.0.0"}',
            "version.json": '{"terraform_version": "1.15.5", "platform": "linux_amd64"}',
        }
    )
    for paths in (["."], ["package.json", "version.json"]):
        report = project.show(*paths)
        assert (report["groups"], report["errors"]) == ([], [])
