"""`--kubernetes`, and what `show` and `diff` say about a cluster's version."""

import json

import pytest
from support import FIXTURES, module

import eksnglint

CNI = "addons = { vpc-cni = { before_compute = true } }"
AL2 = 'ami_type = "AL2_x86_64"'
AL2023 = 'ami_type = "AL2023_x86_64_STANDARD"'
NODE_CLASS = """
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: work}
spec:
  amiSelectorTerms: [{alias: al2023@v20251120}]
"""


def cluster(version='"1.32"', group=AL2023):
    return module(group, "21.19.0", f"kubernetes_version = {version}\n{CNI}")


def verdicts(project, *arguments, target="next"):
    report = project.check("--kubernetes", target, *arguments)
    assert report["errors"] == []
    return report["clusters"]


def rules_of(verdict):
    return [blocker["rule"] for blocker in verdict["blockers"]]


def test_each_cluster_moves_to_its_own_next_version(project):
    files = {"a/main.tf": cluster(group=AL2), "b/main.tf": cluster('"1.31"', AL2)}
    blocked, ready = verdicts(project.write(files))
    assert (blocked["root"], blocked["target"], blocked["status"]) == ("a", "1.33", "blocked")
    assert rules_of(blocked) == ["ami-unsupported-version"]
    assert (ready["version"], ready["target"], ready["status"]) == ("1.31", "1.32", "ready")
    assert {name: project.read(name) for name in files} == files
    assert project.check()["clusters"] == []


def test_two_clusters_in_one_root_are_judged_apart(project):
    old = cluster(group=AL2).replace('module "eks"', 'module "old"')
    found = verdicts(project.write({"main.tf": cluster('"1.33"') + old}))
    assert {one["address"]: (one["target"], one["status"]) for one in found} == {
        "module.eks": ("1.34", "ready"),
        "module.old": ("1.33", "blocked"),
    }


def test_each_environment_is_judged(project):
    files = {
        "main.tf": cluster("var.k8s", AL2) + 'variable "k8s" {}\n',
        "dev.tfvars": 'k8s = "1.32"\n',
        "prod.tfvars": 'k8s = "1.31"\n',
    }
    found = verdicts(project.write(files))
    assert {one["environment"]: one["status"] for one in found} == {
        "dev.tfvars": "blocked",
        "prod.tfvars": "ready",
    }


@pytest.mark.parametrize("given", [(), ("--var", "k8s=1.32")], ids=["default", "option"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_derives_from_the_version_follows(given, line_end, project):
    group = f"""
    {AL2023}
    use_latest_ami_release_version = false
    ami_release_version            = local.releases[var.k8s]
    """
    rest = """
    variable "k8s" { default = "1.32" }
    locals { releases = { "1.32" = "1.32.3-20250501", "1.33" = "1.33.0-20250701" } }
    """
    project.write({"main.tf": (cluster("var.k8s", group) + rest).replace("\n", line_end)})
    assert [one["status"] for one in verdicts(project, *given)] == ["ready"]
    (shown,) = project.show("--kubernetes", "next", *given)["groups"]
    assert (shown["kubernetes_version"], shown["release_version"]) == ("1.33", "1.33.0-20250701")


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": cluster("1.29")},
        {"main.tf": cluster('"1.${20 + 9}"')},
        {
            "cluster.yaml": "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n"
            "metadata: {name: shop, version: 1.29}\nmanagedNodeGroups: [{name: web}]\n"
        },
    ],
    ids=["a number", "computed", "a number in YAML"],
)
def test_however_the_version_is_written(files, project):
    (shown,) = project.write(files).show("--kubernetes", "next")["groups"]
    assert shown["kubernetes_version"] == "1.30"


def test_a_group_with_its_own_version_stays_on_it(project):
    project.write({"main.tf": cluster('"1.33"', f'{AL2}\nkubernetes_version = "1.30"')})
    (verdict,) = verdicts(project)
    assert rules_of(verdict) == ["version-skew"]


def test_only_what_the_new_version_brings_about_blocks_it(project):
    group = """
    disk_size = 100
    cloudinit_pre_nodeadm = [{
      content_type = "text/x-shellscript"
      content      = "grubby --update-kernel=ALL --args=systemd.unified_cgroup_hierarchy=0"
    }]
    """
    (verdict,) = verdicts(project.write({"main.tf": cluster('"1.34"', group)}))
    assert rules_of(verdict) == ["user-data-for-other-os"]


def test_a_baseline_hides_no_blocker(project):
    project.write({"main.tf": cluster('"1.33"', AL2)}).run("check", "--write-baseline", "b.json")
    (verdict,) = verdicts(project, "--baseline", "b.json")
    assert verdict["status"] == "blocked"


KARPENTER_ROLE = (
    'module "role" {\n  source = "terraform-aws-modules/eks/aws//modules/karpenter"\n}\n'
)


@pytest.mark.parametrize(
    ("code", "arguments", "words"),
    [
        (cluster("var.x") + 'variable "x" {}', (), "version is not known"),
        (cluster('"1.99"'), (), "newest Kubernetes version that eksnglint knows"),
        (
            cluster('"1.35"', f'{AL2023}\nami_id = "ami-0a1"\nenable_bootstrap_user_data = true'),
            (),
            "containerd 2",
        ),
        (cluster() + KARPENTER_ROLE, (), "version of Karpenter"),
        (cluster(group=f'{AL2023}\ntags = {{ "karpenter.sh/discovery" = "a" }}'), (), "Karpenter"),
        (cluster(), ("--ignore", "version-skew"), "version-skew is not run"),
        (module("", "20.37.2", 'cluster_version = "1.32"'), (), "names no AMI type"),
        (cluster(group="block_device_mappings = var.x") + 'variable "x" {}', (), "unchecked"),
    ],
)
def test_what_cannot_be_told_is_not_called_ready(code, arguments, words, project):
    (verdict,) = verdicts(project.write({"main.tf": code}), *arguments)
    assert verdict["status"] == "unknown"
    assert words in " ".join(verdict["unknown"])


def test_the_release_in_a_plan_is_not_taken_for_a_pin(project):
    project.write({"plan.json": (FIXTURES / "plan-files/plan.json").read_bytes()})
    (verdict,) = verdicts(project, "plan.json")
    assert "ami-release-version-mismatch" not in rules_of(verdict)
    assert "pinned release" in " ".join(verdict["unknown"])


def test_nodes_without_their_cluster_need_a_version(project):
    project.write({"nodes.yaml": NODE_CLASS})
    report = project.check("--kubernetes", "next")
    assert "pass a version number to --kubernetes" in report["unchecked"][0]["message"]
    (verdict,) = verdicts(project, "--ignore", "refused-setting", target="1.35")
    assert (verdict["address"], rules_of(verdict)) == (None, ["ami-release-version-mismatch"])


def test_a_version_beyond_the_data_gets_a_notice(project):
    (notice,) = project.write({"main.tf": cluster('"1.99"')}).check()["unchecked"]
    assert "1.99 is newer than 1." in notice["message"]
    (shown,) = project.show()["groups"]
    assert (shown["kubernetes_minor"], shown["support_ends"]) == (99, None)
    assert "support_ends" in shown["unknown"]


@pytest.mark.parametrize("format", ["text", "markdown", "concise"])
def test_the_report_closes_with_the_verdict(format, project):
    result = project.write({"main.tf": cluster(group=AL2)}).run(
        "check", "--kubernetes", "1.33", "--format", format
    )
    assert result.exit_code == 1
    assert "1.33: blocked by 1 finding" in result.output


@pytest.mark.parametrize(
    "arguments", [("1.3",), ("latest",), ("next", "--fix"), ("next", "--diff")]
)
def test_wrong_uses(arguments, project):
    result = project.write({"main.tf": cluster()}).run("check", "--kubernetes", *arguments)
    assert result.exit_code == 2
    assert "--kubernetes" in result.stderr


def test_the_library(project):
    project.write({"main.tf": cluster(group=AL2)})
    assert eksnglint.check(kubernetes="next").clusters[0].status == "blocked"
    (group,) = eksnglint.show(kubernetes="1.33").groups
    assert (group["kubernetes_minor"], group["support_ends"]) == (33, "2026-07-29")


@pytest.mark.parametrize(
    ("version", "words"),
    [
        ("1.33", None),
        ("1.35", "First apply 1.33, then 1.34."),
        ("1.31", "rolls a control plane back"),
    ],
)
def test_diff_warns_of_a_jump(version, words, project):
    pinned = f'{AL2023}\nkubernetes_version = "1.30"'
    project.write({"main.tf": cluster(group=pinned)})
    for command in (["init"], ["add", "."], ["commit", "-m", "applied"]):
        project.git(*command)
    project.write({"main.tf": cluster(f'"{version}"', pinned)})
    warnings = json.loads(project.run("diff", "--format", "json").stdout)["warnings"]
    assert [words in warning["message"] for warning in warnings] == [True] * bool(words)


@pytest.mark.parametrize(("version", "count"), [("1.33", 0), ("1.34", 1)])
def test_diff_warns_of_a_jump_in_a_plan(version, count, project):
    change = {
        "address": "aws_eks_cluster.main",
        "mode": "managed",
        "type": "aws_eks_cluster",
        "name": "main",
        "change": {
            "actions": ["update"],
            "before": {"version": "1.32"},
            "after": {"version": version},
        },
    }
    plan = {"format_version": "1.2", "planned_values": {}, "resource_changes": [change]}
    project.write({"plan.json": json.dumps(plan)})
    report = json.loads(project.run("diff", "--plan", "plan.json", "--format", "json").stdout)
    assert len(report["warnings"]) == count
