"""`diff`: the effect of edits to each source, the traps, the revision and the formats."""

import json
import pickle
import subprocess

import pytest
from support import commit, effects, module, report, warnings

import eksnglint
from eksnglint.config.settings import Options
from eksnglint.engine import diff, lint
from eksnglint.engine.run import Run


def only_field(found):
    ((field,),) = (change["fields"] for change in found["changes"])
    return field


def group(body, name="main"):
    return f'resource "aws_eks_node_group" "{name}" {{\n  cluster_name = "shop"\n{body}\n}}\n'


def test_a_field_has_both_values_and_the_line_that_was_edited(edit):
    code = module('instance_types = ["m6i.${var.size}"]') + 'variable "size" {}\n'
    found = edit(
        {"main.tf": code, "terraform.tfvars": '\nsize = "large"\n'}, ('"large"', '"xlarge"')
    )
    field = only_field(found)
    assert (field["before"], field["after"], field["effect"]) == (
        "m6i.large",
        "m6i.xlarge",
        "replace",
    )
    assert (field["path"], field["line"]) == ("terraform.tfvars", 2)


def test_a_default_that_changed_is_blamed_on_the_version(edit):
    code = module('ami_type = "AL2023_x86_64_STANDARD"')
    fields = {
        one["name"]: one for one in edit(code, ("20.37.2", "21.19.0"))["changes"][0]["fields"]
    }
    hops = fields["IMDS hop limit"]
    assert (hops["before"], hops["after"], hops["line"]) == ("2", "1", 3)
    assert hops["why"] == "module 21.19.0 has a different default"
    assert (fields["monitoring"]["before"], fields["monitoring"]["after"]) == ("on", "off")


@pytest.mark.parametrize(
    ("old", "new", "body", "expected"),
    [
        ("19.1.0", "19.2.0", "", {"main": "roll"}),
        ("19.4.2", "19.21.0", "", {}),
        ("20.5.1", "20.5.2", 'launch_template_tags = { a = "b" }', {"main": "roll"}),
        (
            "20.8.2",
            "20.8.3",
            'ami_id = "ami-1"\nenable_bootstrap_user_data = true',
            {"main": "roll"},
        ),
        ("20.8.2", "20.8.3", "", {}),
        ("21.19.0", "21.99.0", "", {"main": "unknown"}),
    ],
)
def test_a_release_that_changes_what_is_sent(edit, old, new, body, expected):
    assert effects(edit(module(body, old), (old, new))) == expected


@pytest.mark.parametrize(
    ("cluster", "effect"), [("1.29", "replace"), ("1.31", "unknown"), ("1.33", None)]
)
def test_spelling_out_an_image_type_depends_on_what_eks_chose(edit, cluster, effect):
    code = module("#", arguments=f'cluster_version = "{cluster}"')
    assert effects(edit(code, ("#", 'ami_type = "AL2023_x86_64_STANDARD"'))).get("main") == effect


SURROUNDINGS = """
variable "given" {}
variable "other" {}
variable "secret" {
  sensitive = true
  default   = "hunter-one"
}
data "aws_ami" "stock" { owners = ["111"] }
resource "aws_security_group" "extra" {
  name = "extra"
  tags = { note = "first" }
}
resource "aws_subnet" "each" {
  count      = length(var.given)
  cidr_block = "10.1.0.0/24"
}
resource "aws_eks_cluster" "it" {
  name = "shop"
  vpc_config { public_access_cidrs = ["1.2.3.4/32"] }
}
resource "vendor_thing" "odd" { flavour = "plain" }
module "vpc" {
  source             = "terraform-aws-modules/vpc/aws"
  version            = "5.0.0"
  private_subnets    = ["10.0.1.0/24"]
  public_subnets     = ["10.0.9.0/24"]
  single_nat_gateway = true
}
module "stranger" {
  source = "example/network/aws"
  size   = "small"
}
locals { old_name = lower(var.given) }
"""


@pytest.mark.parametrize(
    ("line", "old", "new", "effect"),
    [
        ("key_name = var.given", "= var.given", "= var.other", "unknown"),
        ("key_name = local.old_name", "old_name", "new_name", None),
        ("key_name = local.old_name", "= local.old_name", "= lower(var.given)", None),
        ("key_name = local.old_name", "lower(", "upper(", "unknown"),
        ('key_name = "a-${var.given}"', '"a-', '"b-', "roll"),
        ('key_name = "a-${var.given}"', "${var.given}", "${var.other}", "unknown"),
        ('key_name = replace("a${var.given}", "x", "y")', '"y"', '"z"', "unknown"),
        ('key_name = format("%05d", var.given)', "%05d", "%06d", "unknown"),
        ('key_name = var.given == "a" ? "one" : "two"', '== "a"', '== "b"', "unknown"),
        ('key_name = try(var.given.name, "one")', '"one"', '"two"', "unknown"),
        ('key_name = lookup(var.given, "k", "one")', '"k"', '"j"', "unknown"),
        ('key_name = nosuch(var.given, "one")', '"one"', '"two"', "unknown"),
        ('key_name = "%{ if var.given }one%{ endif }"', "}one", "}two", "unknown"),
        (
            'key_name = "%{ for a in var.given }${a}%{ endfor }"',
            "a in var.given }${a",
            "b in var.given }${b",
            None,
        ),
        ('key_name = yamldecode("k: ${var.given}\\nj: 1").k', "j: 1", "j: 2", None),
        ('key_name = yamldecode("k: ${var.given}").k', "${var.given}", "${var.other}", "unknown"),
        ("key_name = var.secret", "hunter-one", "hunter-two", "roll"),
        ('key_name = "a${var.secret}"', "hunter-one", "hunter-two", "roll"),
        ("key_name = vendor_thing.odd.id", "plain", "spicy", "unknown"),
        ("key_name = module.stranger.key", "small", "large", "unknown"),
        ("ami_id = data.aws_ami.stock.id", "111", "222", "unknown"),
        ("ami_id = data.aws_ami.stock.id", "stock", "renamed", None),
        ('tags = merge({ a = "1" }, var.given)', '"1"', '"2"', "unknown"),
        ('tags = { "k/${var.given}" = "1" }', '"k/', '"j/', "unknown"),
        ("labels = { a = var.given }", "a = var.given", "a = var.other", "in-place"),
        (
            'instance_types = concat(["m5.large"], var.given)',
            '["m5.large"], var.given',
            'var.given, ["m5.large"]',
            "unknown",
        ),
        ('instance_types = [for t in var.given : t if t != "a"]', '!= "a"', '!= "b"', "unknown"),
        ("vpc_security_group_ids = [aws_security_group.extra.id]", '= "extra"', '= "more"', "roll"),
        ("vpc_security_group_ids = [aws_security_group.extra.id]", "first", "second", None),
        (
            "vpc_security_group_ids = [aws_eks_cluster.it.vpc_config[0].cluster_security_group_id]",
            "1.2.3.4",
            "4.3.2.1",
            None,
        ),
        ("subnet_ids = module.vpc.private_subnets", "10.0.1.0", "10.0.2.0", "unknown"),
        ("subnet_ids = module.vpc.private_subnets", "10.0.9.0", "10.0.8.0", None),
        ("subnet_ids = module.vpc.private_subnets", "gateway = true", "gateway = false", None),
        ("subnet_ids = [module.vpc.private_subnets[0]]", "subnets[0]", "subnets[1]", "unknown"),
        ("subnet_ids = [aws_subnet.each[0].id]", "each[0]", "each[1]", "unknown"),
        ("subnet_ids = aws_subnet.each[*].id", "10.1.0.0", "10.2.0.0", "unknown"),
        ("create_iam_role = true", "role = true", "role = var.given", "unknown"),
        ("create_launch_template = true", "template = true", "template = var.given", "unknown"),
        ("create = var.given", "create = var.given", "create = var.other", "unknown"),
    ],
)
def test_unknown_values_are_compared_by_what_they_are_computed_from(edit, line, old, new, effect):
    code = module(line) + SURROUNDINGS
    assert effects(edit(code, (old, new))) == ({"main": effect} if effect else {})


def test_an_edit_to_what_a_group_refers_to_is_named(edit):
    code = module("subnet_ids = module.vpc.private_subnets") + SURROUNDINGS
    field = only_field(edit(code, ("10.0.1.0", "10.0.2.0")))
    assert "module.vpc.private_subnets depends on private_subnets" in field["why"]
    assert "10.0.1.0" in code.splitlines()[field["line"] - 1]


@pytest.mark.parametrize(("moved", "expected"), [(True, {}), (False, {"main": "roll"})])
def test_a_renamed_security_group_is_another_unless_it_is_moved(edit, moved, expected):
    code = module("vpc_security_group_ids = [aws_security_group.extra.id]") + SURROUNDINGS + "#end"
    block = "moved {\n from = aws_security_group.extra\n to = aws_security_group.more\n}"
    renames = [('group" "extra"', 'group" "more"'), (".extra.id", ".more.id")]
    assert effects(edit(code, *renames, ("#end", block * moved))) == expected


@pytest.mark.parametrize(
    ("groups", "old", "new"),
    [
        ("var.given", "= var.given", "= var.other"),
        ("var.given ? { main = {} } : {}", "var.given ?", "var.other ?"),
        ("{ main = {} }", "{ main = {} }", "var.given"),
        (
            "{ for name in var.given : name => { min_size = 1, key_name = 1 } }",
            "name = 1",
            "name = 2",
        ),
    ],
)
def test_groups_that_cannot_be_listed_are_not_passed_over(edit, groups, old, new):
    code = module("#").replace("{\n    main = {\n      #\n    }\n  }", groups) + SURROUNDINGS
    found = set(effects(edit(code, (old, new))).values())
    assert found and found <= {"unknown", "roll"}


def test_a_wrapper_that_is_not_at_hand_is_unknown_once_it_is_edited(edit):
    code = 'module "eks" {\n source = "example/eks-cluster/aws"\n version = "1.0.0"\n}\n'
    assert effects(edit(code, ("1.0.0", "1.1.0"))) == {"module.eks": "unknown"}


def test_moving_a_call_into_a_wrapper_changes_nothing_with_a_moved_block(project):
    commit(project, {"main.tf": module("disk_size = 50")})
    call = 'module "outer" {\n  source = "./wrapper"\n}\n'
    project.write({"main.tf": call, "wrapper/main.tf": module("disk_size = 50")})
    assert sorted(one["effect"] for one in report(project)["changes"]) == ["create", "delete"]
    project.write({"moved.tf": "moved {\n  from = module.eks\n  to = module.outer.module.eks\n}\n"})
    found = report(project)
    assert (found["changes"], found["findings"]) == ([], [])


def test_a_group_that_is_only_forgotten_is_not_deleted(project):
    commit(project, {"main.tf": group("") + group("", "other")})
    removed = "removed {\n from = aws_eks_node_group.main\n lifecycle { destroy = false }\n}\n"
    project.write({"main.tf": removed + group("", "other")})
    assert effects(report(project)) == {"aws_eks_node_group.main": "none"}


def test_an_edited_file_that_cannot_be_read_is_unknown(project):
    code = module("key_name = var.name") + 'variable "name" {}\n'
    commit(project, {"main.tf": code, "secret.auto.tfvars": b"\0GITCRYPT\0one"})
    project.write({"secret.auto.tfvars": b"\0GITCRYPT\0two"})
    assert effects(report(project)) == {"secret.auto.tfvars": "unknown"}


def test_code_that_does_not_parse_deletes_no_group(project):
    commit(project, {"main.tf": module("")})
    project.write({"main.tf": module("= =")})
    result = project.run("diff", "--format", "json")
    assert (result.exit_code, effects(json.loads(result.stdout))) == (2, {"main": "unknown"})


@pytest.mark.parametrize(
    ("code", "old", "new", "warning"),
    [
        (group("disk_size = 20"), "20", "30", "deleted first"),
        (
            module('use_name_prefix = false\ncapacity_type = "SPOT"'),
            "SPOT",
            "ON_DEMAND",
            "the apply fails",
        ),
        (module('capacity_type = "SPOT"'), "SPOT", "ON_DEMAND", "created first, and then"),
        (module(""), "main =", "other =", "rename to other"),
        (module("#"), "#", 'ami_id = "ami-1"', "EKS refuses a launch template that gains"),
        (group('version = "1.31"'), "1.31", "1.30", "older Kubernetes"),
        (group('release_version = "1.31.2-20250301"'), "0301", "0201", "older release"),
        (module("min_size = 1\nmax_size = 9"), "min_size = 1", "min_size = 4", "Scale it up first"),
        (module("max_size = 4", "21.19.0"), "= 4", "= 5", "rolls with no edit"),
    ],
)
def test_traps(edit, code, old, new, warning):
    assert warning in warnings(edit(code, (old, new)))


def test_a_plain_upgrade_has_no_trap(edit):
    assert (
        warnings(edit(group('release_version = "1.9.2-ffa1"'), ("1.9.2-ffa1", "1.10.0-0a1"))) == ""
    )


def test_a_group_on_the_newest_image_is_named_beside_another_edit(edit):
    found = edit(module("", "21.19.0") + group("disk_size = 20"), ("= 20", "= 30"))
    assert list(effects(found)) == ["aws_eks_node_group.main"]
    assert 'group "main", was not edited' in found["warnings"][0]["message"]


V17 = """
module "eks" {
  source          = "terraform-aws-modules/eks/aws"
  version         = "17.24.0"
  cluster_name    = "shop"
  cluster_version = "1.21"
  node_groups = {
    plain = { disk_size = 40, desired_capacity = 2 }
    built = { create_launch_template = true, disk_type = "gp3", k8s_labels = { a = "one" } }
  }
  worker_groups = [{ name = "waits", instance_type = "m5.large" }]
  worker_groups_launch_template = [
    { name = "refreshes", instance_refresh_enabled = true, kubelet_extra_args = "--v=2" },
  ]
}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("= 40", "= 50", {"plain": "replace"}),
        ("capacity = 2", "capacity = 3", {"plain": "none"}),
        ("gp3", "gp2", {"built": "roll"}),
        ('"one"', '"two"', {"built": "in-place"}),
        ("m5.large", "m6i.large", {"waits": "new-nodes"}),
        ("--v=2", "--v=4", {"refreshes": "roll"}),
        ("1.21", "1.22", {"waits": "new-nodes", "refreshes": "roll"}),
        ('"waits"', '"other"', {"other": "replace"}),
    ],
)
def test_v17(edit, old, new, expected):
    assert effects(edit(V17, (old, new))) == expected


def test_a_submodule_follows_the_version_of_the_cluster_that_it_is_given(edit):
    code = """
module "eks" {
  source          = "terraform-aws-modules/eks/aws"
  version         = "20.37.2"
  cluster_version = "1.31"
}
module "nodes" {
  source          = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version         = "20.37.2"
  cluster_version = module.eks.cluster_version
}
"""
    assert effects(edit(code, ("1.31", "1.32"))) == {"module.nodes": "roll"}


KARPENTER = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: node
  amiSelectorTerms: [{alias: al2023@v20250101}]
  subnetSelectorTerms: [{id: subnet-1}]
  #class
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  weight: 10
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      expireAfter: 720h
      requirements:
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m]}
"""
CLASS, POOL = "EC2NodeClass/default", "NodePool/default"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("#class", "tags: {team: a}", {CLASS: "roll"}),
        ("#class", "amiFamily: AL2023", {CLASS: "none"}),
        ("#class", "ipPrefixCount: 1", {CLASS: "new-nodes"}),
        ("#class", "metadataOptions: {httpTokens: required}", {}),
        ("#class", "notYetInvented: true", {CLASS: "unknown"}),
        ("v20250101", "v20250202", {CLASS: "roll"}),
        ("v20250101", "latest", {CLASS: "unknown"}),
        ("{id: subnet-1}", "{id: subnet-1}, {id: subnet-2}", {CLASS: "new-nodes"}),
        ("subnet-1", "subnet-2", {CLASS: "unknown"}),
        ("weight: 10", "weight: 20", {POOL: "in-place"}),
        ("720h", "48h", {POOL: "roll"}),
        ("[c, m]", "[m, c]", {}),
        ("[c, m]", "[c, m, r]", {POOL: "new-nodes"}),
        ("[c, m]", "[c]", {POOL: "unknown"}),
        ("[c, m]", "[r]", {POOL: "roll"}),
    ],
)
def test_karpenter(edit, old, new, expected):
    assert effects(edit({"nodes.yaml": KARPENTER}, (old, new))) == expected


@pytest.mark.parametrize("line", ["context: ${ONE}", "context: a-${ONE}"])
def test_another_placeholder_may_be_another_value(edit, line):
    files = {"nodes.yaml": KARPENTER.replace("#class", line)}
    assert effects(edit(files, ("ONE", "TWO"))) == {CLASS: "unknown"}


OVERLAY = """\
resources: [../base]
patches:
- patch: "[{op: replace, path: /spec/role, value: one}]"
  target: {kind: EC2NodeClass}
- patch: "[{op: replace, path: /spec/replicas, value: 7}]"
  target: {kind: Deployment}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("one", "two", {CLASS: "roll"}), ("e: 7", "e: 8", {})],
)
def test_a_patch_to_a_class_is_not_passed_over(edit, old, new, expected):
    files = {
        "base/nodes.yaml": KARPENTER,
        "base/kustomization.yaml": "resources: [nodes.yaml]",
        "prod/kustomization.yaml": OVERLAY,
    }
    assert effects(edit(files, (old, new))) == expected


def test_values_that_are_not_applied_to_a_chart_are_named(edit):
    files = {"Chart.yaml": "name: a", "templates/a.yaml": KARPENTER, "values-prod.yaml": "a: one"}
    found = edit(files, ("a: one", "a: two"))
    assert [(change["path"], change["effect"]) for change in found["changes"]] == [
        ("values-prod.yaml", "unknown")
    ]


EKSCTL = """\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, version: "1.31"}
managedNodeGroups:
  - {name: managed, instanceType: m5.large, maxSize: 4, labels: {a: one}}
nodeGroups:
  - {name: own, labels: {a: one}}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("m5.large", "m6i.large", {"managed": "replace"}),
        ("maxSize: 4", "maxSize: 5", {"managed": "in-place"}),
        ("maxSize: 4", "maxSize: 4, volumeSize: 80", {}),
        ("a: one", "a: two", {"managed": "in-place", "own": "replace"}),
        ("1.31", "1.32", {"managed": "roll", "own": "replace"}),
    ],
)
def test_eksctl(edit, old, new, expected):
    assert effects(edit({"cluster.yaml": EKSCTL}, (old, new))) == expected


def test_terragrunt(edit):
    unit = """
terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=20.37.2" }
inputs = { eks_managed_node_groups = { main = { subnet_ids = dependency.vpc.outputs.private } } }
"""
    assert effects(edit({"eks/terragrunt.hcl": unit}, (".private", ".public"))) == {
        "main": "unknown"
    }


def test_each_environment_has_its_own_answer(edit):
    code = module("key_name = var.key") + 'variable "key" {}\n'
    found = edit(
        {"main.tf": code, "a.tfvars": 'key = "a"', "b.tfvars": 'key = "b"'}, ('"b"', '"c"')
    )
    assert [(one["environment"], one["effect"]) for one in found["changes"]] == [
        ("b.tfvars", "roll")
    ]


def test_only_findings_that_the_change_introduces_are_shown(edit):
    code = module("disk_size = 50\n#")
    found = edit(code, ('module "eks"', '\n\nmodule "eks"'), ("#", 'instance_typez = ["m5.large"]'))
    assert [finding["field"] for finding in found["findings"]] == ["instance_typez"]


SECRETS = module(
    "pre_bootstrap_user_data = <<-EOT\necho one\nexport API_TOKEN=abc111\necho ${var.secret}\nEOT\n"
    'tags = { db_password = "abc111" }\nkey_name = vendor_thing.odd.id'
) + SURROUNDINGS.replace('"plain"', '"abc111"')


@pytest.mark.parametrize("format", ["text", "json", "markdown", "github"])
def test_no_format_shows_a_secret(project, edit, format):
    found = edit(
        SECRETS, ("abc111", "abc222"), ("hunter-one", "hunter-two"), ("echo one", "echo two")
    )
    (script,) = (one for one in found["changes"][0]["fields"] if one["name"] == "user data")
    assert script["diff"] is None
    output = project.run("diff", "--format", format, "--show-user-data").output
    assert "user data" in output
    assert ("echo two" in output) is (format != "github")
    assert not any(word in output for word in ("abc111", "abc222", "hunter"))


def test_a_snapshot_holds_no_secret(project):
    project.write({"main.tf": SECRETS})
    (outcome,) = Run(["."], Options()).outcomes("diff")
    pickled = pickle.dumps(outcome.readings)
    assert b"echo one" in pickled
    assert b"abc111" not in pickled and b"hunter" not in pickled


def test_the_text_report(project, edit):
    edit(module('instance_types = ["m6i.large"]\ndesired_size = 2'), ("m6i", "m7i"), ("= 2", "= 3"))
    assert [" ".join(line.split()) for line in project.run("diff").stdout.splitlines()] == [
        "replace main (module.eks)",
        "instance types m6i.large -> m7i.large: EKS cannot change it on a running group main.tf:7",
        "desired_size 2 -> 3 reaches no node: ignored after creation main.tf:8",
        "! The new group is created first, and then the old one is deleted.",
        "",
        "1 group is replaced (1 to 3 nodes). 1 edit reaches no node.",
    ]


def test_markdown_and_github_keep_the_users_text_as_text(project, edit):
    edit(module('tags = { a = "b" }'), ('"b"', '"<b>|@all\\n```\\n::error::x"'))
    markdown = project.run("diff", "--format", "markdown", "--show-user-data").stdout
    assert "**roll**: main (module.eks)\n\n- **tag a** " in markdown
    assert [line.strip(" ") for line in markdown.splitlines()].count("```") == 1
    (annotation,) = project.run("diff", "--format", "github").stdout.splitlines()
    assert annotation.startswith("::warning file=main.tf,line=7,")


@pytest.mark.parametrize(
    ("threshold", "status"), [("never", 0), ("in-place", 1), ("roll", 1), ("replace", 0)]
)
def test_fail_on(project, edit, threshold, status):
    edit(module('key_name = "a"'), ('"a"', '"b"'))
    assert project.run("diff", "--fail-on", threshold).exit_code == status


def test_a_branch_is_compared_from_where_it_parted(project):
    commit(project, {"main.tf": module('key_name = "a"\n\n\n\nmax_size = 4')})
    project.git("branch", "feature")
    project.write({"main.tf": module('key_name = "b"\n\n\n\nmax_size = 4')}).git(
        "commit", "-am", "b"
    )
    project.git("tag", "tip")
    project.git("checkout", "feature")
    project.write({"main.tf": module('key_name = "a"\n\n\n\nmax_size = 5')}).git(
        "commit", "-am", "c"
    )
    assert effects(report(project, "--base", "main")) == {"main": "in-place"}
    assert effects(report(project, "--base", "tip")) == {"main": "roll"}
    assert [change.effect for change in eksnglint.diff(base="main").changes] == ["in-place"]


def test_each_refusal_names_its_cure(project, tmp_path, monkeypatch):
    def refusal(*arguments):
        result = project.run("diff", *arguments)
        assert result.exit_code == 2
        return result.stderr

    assert "git init" in refusal()
    commit(project, {"main.tf": module("")})
    assert "git fetch origin release:" in refusal("--base", "release")
    assert "git log" in refusal("--base", "HEAD~9")
    project.write({"plan.json": '{"format_version": "1.2", "terraform_version": "1.15.5"}'})
    assert "diff --plan plan.json" in refusal("plan.json")
    project.git("commit", "--allow-empty", "-m", "second")
    clone = ["git", "clone", "--depth=1", project.folder.as_uri(), tmp_path / "shallow"]
    subprocess.run(clone, check=True, capture_output=True)
    monkeypatch.chdir(tmp_path / "shallow")
    assert "git fetch --unshallow" in refusal("--base", "HEAD~1")


@pytest.mark.parametrize("paths", [(), ("live",)])
def test_only_touched_roots_are_read_and_each_side_once(project, monkeypatch, paths):
    commit(
        project, {f"live/{name}/main.tf": module('key_name = "a"', name=name) for name in "abcde"}
    )
    project.write({"live/a/main.tf": module('key_name = "b"', name="a")})
    project.git("rm", "-r", "live/b")
    project.git("mv", "live/c", "live/moved")
    read, original = [], lint.JobReader
    monkeypatch.setattr(
        lint, "JobReader", lambda job, *rest: read.append(job) or original(job, *rest)
    )
    assert effects(report(project, *paths)) == {"a": "roll", "b": "delete"}
    assert sorted(job.folder.rpartition("/")[2] for job in read) == ["a", "a", "b", "c", "moved"]


def test_deleting_one_file_of_a_root_is_seen(project):
    code = module("key_name = var.key") + 'variable "key" { default = "a" }\n'
    commit(project, {"main.tf": code, "terraform.tfvars": 'key = "b"'})
    project.git("rm", "terraform.tfvars")
    assert effects(report(project)) == {"main": "roll"}


def test_many_roots_are_compared_in_other_processes(project):
    names = [f"root{number}" for number in range(14)]
    commit(project, {f"{name}/main.tf": module("key_name = var.a", name=name) for name in names})
    project.write({f"{name}/main.tf": module("key_name = var.b", name=name) for name in names})
    result = diff.since_revision(["."], "HEAD", Options(), workers=2)
    assert {one.key: one.effect for one in result.changes} == dict.fromkeys(names, "unknown")


def test_a_long_chain_of_unknowns_is_no_crash(project, edit):
    chain = "".join(f"a{step + 1} = lower(local.a{step})\n" for step in range(150))
    code = module("key_name = local.a150") + f"locals {{\na0 = var.a\n{chain}}}\n"
    assert effects(edit(code, ("var.a", "var.b"))) == {"main": "unknown"}


def test_edits_that_are_not_written_can_be_judged(project):
    project.write({"main.tf": module('key_name = "a"')})
    edited = {str(project.folder / "main.tf"): module('key_name = "b"').encode()}
    assert [one.effect for one in diff.of_edits(["."], Options(), edited).changes] == ["roll"]
