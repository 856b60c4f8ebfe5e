"""`eksnglint upgrade`."""

import json

import pytest
from support import FIXTURES, module

CASES = sorted(path.name for path in (FIXTURES / "upgrades").iterdir())
TYPED = 'ami_type = "AL2023_x86_64_STANDARD"'
SOURCE = 'source  = "terraform-aws-modules/eks/aws"\n  version = "20.37.2"'
UNIT = 'terraform {\n  source = "tfr:///terraform-aws-modules/eks/aws?version=20.37.2"\n}\n'
GROUPS = f"eks_managed_node_groups = {{ main = {{ {TYPED} }} }}"


def files_in(folder):
    found = (one for one in folder.rglob("*") if one.is_file() and ".git" not in one.parts)
    return {one.relative_to(folder).as_posix(): one.read_bytes() for one in found}


def upgrade(project, *arguments):
    result = project.run("upgrade", "--to", "21", "--format", "json", *arguments)
    report = json.loads(result.stdout)
    return result.exit_code, {root["path"]: root for root in report["roots"]}


def said(notices):
    return "\n".join(f"{one['path']}:{one['line']}: {one['message']}" for one in notices)


def group(keys=TYPED, arguments="", version="20.37.2", kubernetes="1.32"):
    return module(keys, version, f'cluster_version = "{kubernetes}"\n{arguments}')


@pytest.mark.parametrize("name", CASES)
def test_a_case_gets_its_expected_text_and_then_stays(project, name):
    before = files_in(FIXTURES / "upgrades" / name / "before")
    expected = before | files_in(FIXTURES / "upgrades" / name / "after")
    project.write(before).git("init")
    for status in ("upgraded", "current"):
        code, roots = upgrade(project)
        assert (code, {root["status"] for root in roots.values()}) == (0, {status})
        assert files_in(project.folder) == expected


def test_the_patch_is_what_would_be_written(project):
    before = files_in(FIXTURES / "upgrades/wrapper/before")
    project.write(before).git("init")
    result = project.run("upgrade", "--to", "21", "--diff")
    assert files_in(project.folder) == before
    assert "2 roots can be upgraded" in result.stderr
    project.git("apply", input=result.stdout_bytes)
    assert files_in(project.folder) == before | files_in(FIXTURES / "upgrades/wrapper/after")


def test_line_ends_and_the_byte_order_mark_stay(project):
    def as_saved(side):
        text = (FIXTURES / "upgrades/group-defaults" / side / "main.tf").read_bytes()
        return b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")

    project.write({"main.tf": as_saved("before")})
    assert upgrade(project)[0] == 0
    assert (project.folder / "main.tf").read_bytes() == as_saved("after")


REFUSALS = {
    "another placement strategy": (
        group(f'{TYPED}\ncreate_placement_group = true\nplacement_group_strategy = "spread"'),
        "main.tf:9: v21 has no placement_group_strategy",
    ),
    "an add-on that is imported": (
        group(arguments="cluster_addons = { vpc-cni = {} }")
        + 'import {\n  to = module.eks.aws_eks_addon.this["vpc-cni"]\n}\n',
        "main.tf:15: vpc-cni has to move from this address",
    ),
    "a removed output in a loop": (
        group()
        + 'output "a" {\n  value = [for g in module.eks.eks_managed_node_groups :\n'
        + "g.platform]\n}\n",
        "main.tf:14: v21 has no output platform",
    ),
    "no image type": (
        group('instance_types = ["m6i.large"]'),
        'main.tf:6: group "main" has no ami',
    ),
    "no image type on an old cluster": (group("", kubernetes="1.29"), "has no ami_type"),
    "an image type that may be null": (
        group("ami_type = try(data.x.y.z.type, null) == 1 ? null : data.x.y.type"),
        "main.tf:7: ami_type may be null",
    ),
    "before v20": (group(version="19.21.0"), "main.tf:3: the call is on 19.21.0"),
    "any release": (
        group(version=">= 20.0", arguments='cluster_name = "a"'),
        "more than one major",
    ),
    "a partial IMDS block": (
        group(f'{TYPED}\nmetadata_options = {{ http_tokens = "required" }}'),
        "set all three while on v20",
    ),
    "a removed input": (
        group(f"{TYPED}\nschedules = {{ night = {{ max_size = 0 }} }}"),
        "main.tf:8: v21 has no schedules",
    ),
    "a key that comes alive": (
        group(f"{TYPED}\nuse_latest_ami_release_version = true", version="20.5.0"),
        "the newest",
    ),
    "a condition that comes alive": (
        group(f"{TYPED}\niam_role_policy_statements = [{{ condition = [{{ test = 1 }}] }}]"),
        "main.tf:8: v20 does not read condition",
    ),
    "a key in the new spelling": (
        group(f'{TYPED}\nkubernetes_version = "1.31"'),
        "main.tf:8: v20 does not read kubernetes_version",
    ),
    "EFA rules": (group(arguments="enable_efa_support = true"), "main.tf:12: v21 removes the EFA"),
    "a provider with no issuer": (
        group(arguments='cluster_identity_providers = { sts = { client_id = "a" } }'),
        "needs an issuer_url",
    ),
    "a removed output": (
        group()
        + 'output "a" {\n  value = module.eks.eks_managed_node_groups["main"].platform\n}\n',
        "main.tf:14: v21 has no output platform",
    ),
    "unknown groups": (
        f'variable "a" {{}}\nmodule "eks" {{\n  {SOURCE}\n  eks_managed_node_groups = var.a\n}}\n',
        "main.tf:5: the groups or defaults here are not known, as var.a has no value",
    ),
    "a branch": (
        group().replace(
            SOURCE, 'source = "github.com/terraform-aws-modules/terraform-aws-eks?ref=x"'
        ),
        "the module version of this call cannot be determined",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_what_cannot_be_proved_is_refused_at_its_line(project, name):
    text, reason = REFUSALS[name]
    code, roots = upgrade(project.write({"main.tf": text}))
    assert (code, roots["."]["status"]) == (1, "refused")
    assert reason in said(roots["."]["reasons"])
    assert project.read("main.tf") == text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SOURCE.replace("20.37.2", "~> 20.8"), '"~> 21.19.0"'),
        ('source = "github.com/terraform-aws-modules/terraform-aws-eks?ref=v20.31.6"', "=v21.19.0"),
        (
            'source = "github.com/terraform-aws-modules/terraform-aws-eks?ref=0123abc" # v20.37.2',
            '=bef29c4d9523523e57fe898643fde2895106b339" # v21.19.0',
        ),
    ],
)
def test_the_version_moves_in_its_own_form(project, old, new):
    assert upgrade(project.write({"main.tf": group().replace(SOURCE, old)}))[0] == 0
    assert new in project.read("main.tf")


@pytest.mark.parametrize(
    "keys",
    [
        'ami_type = "AL2_x86_64", platform = "linux", create_schedule = true',
        'platform = "linux", create_schedule = true, ami_type = "AL2_x86_64"',
        '"ami_type" : "AL2_x86_64", platform = "linux"',
    ],
)
def test_keys_go_and_come_on_one_line(project, keys):
    text = f'module "eks" {{\n  {SOURCE}\n  eks_managed_node_groups = {{ a1 = {{ {keys} }} }}\n}}\n'
    assert upgrade(project.write({"main.tf": text}))[0] == 0
    assert '"AL2_x86_64", enable_monitoring = true' in project.read("main.tf")


def test_a_call_that_is_switched_off_moves_too_and_says_so(project):
    code, roots = upgrade(project.write({"main.tf": group(arguments="count = 0")}))
    assert (code, "http_put_response_hop_limit = 2" in project.read("main.tf")) == (0, True)
    assert "main.tf:1: this call is disabled" in said(roots["."]["left"])


def test_a_module_that_is_switched_off_has_to_be_seen_by_some_root(project):
    caller = 'module "a" {\n  source = "../modules/a"\n  count  = %d\n}\n'
    project.write({"modules/a/main.tf": group(), "off/main.tf": caller % 0}).git("init")
    assert "is disabled" in said(upgrade(project, "off")[1]["off"]["reasons"])
    code, roots = upgrade(project.write({"on/main.tf": caller % 1}))
    assert (code, roots["off"]["status"], roots["on"]["status"]) == (0, "upgraded", "upgraded")


def test_a_refused_root_does_not_hold_up_another(project):
    project.write({"a/main.tf": group(), "b/main.tf": group("")})
    code, roots = upgrade(project)
    assert (code, roots["a"]["status"], roots["b"]["status"]) == (1, "upgraded", "refused")
    assert "21.19.0" in project.read("a/main.tf")


def test_a_shared_module_stays_if_a_caller_that_was_not_named_would_change(project):
    before = files_in(FIXTURES / "upgrades/wrapper/before")
    before["prod/main.tf"] = before["prod/main.tf"].replace(
        b'ami_type = "BOTTLEROCKET_x86_64"', b""
    )
    project.write(before).git("init")
    code, roots = upgrade(project, "dev")
    assert (code, files_in(project.folder)) == (1, before)
    assert "it shares this call with prod" in said(roots["dev"]["reasons"])


def test_every_environment_is_proved_even_beside_a_chosen_file(project):
    variable = 'variable "type" {}\n'
    project.write(
        {
            "main.tf": variable + group("ami_type = var.type"),
            "a.tfvars": 'type = "AL2_x86_64"\n',
            "b.tfvars": "type = null\n",
        }
    )
    for arguments in ((), ("--var-file", "a.tfvars")):
        code, roots = upgrade(project, *arguments)
        assert code == 1
        assert '"main" (b.tfvars) has no ami_type' in said(roots["."]["reasons"])


def test_fetched_code_is_not_edited(project):
    listed = {
        "Key": "a",
        "Source": "git::https://example.com/eks.git",
        "Dir": ".terraform/modules/a",
    }
    files = {
        "main.tf": 'module "a" {\n  source = "git::https://example.com/eks.git"\n}\n',
        ".terraform/modules/modules.json": json.dumps({"Modules": [listed]}),
        ".terraform/modules/a/main.tf": group(),
    }
    code, roots = upgrade(project.write(files))
    assert (code, project.read(".terraform/modules/a/main.tf")) == (1, group())
    assert "main.tf:1: the call is inside an external module" in said(roots["."]["reasons"])


def test_what_is_left_has_its_line_in_the_new_text(project):
    rest = (
        'module "karpenter" {\n'
        '  source = "terraform-aws-modules/eks/aws//modules/karpenter"\n'
        '  version = "20.37.2"\n  enable_irsa = true\n}\n'
        'terraform {\n  required_version = ">= 1.3"\n  required_providers {\n'
        '    aws = { version = "~> 5.0" }\n    tls = { version = ">= 3.0" }\n  }\n}\n'
    )
    left = upgrade(project.write({"main.tf": group() + rest}))[1]["."]["left"]
    lines = project.read("main.tf").splitlines()
    found = {lines[one["line"] - 1].strip(): one["message"] for one in left}
    assert "allow the aws provider 6.28" in found['aws = { version = "~> 5.0" }']
    assert "v21 has no enable_irsa" in found['module "karpenter" {']
    assert len(found) == 3


def left_by(project, files):
    code, roots = upgrade(project.write(files))
    assert code == 0
    return said(roots["."]["left"])


@pytest.mark.parametrize(
    ("version", "fails"), [("~> 20.0", True), ("20.37.1", True), ("20.37.0", False)]
)
def test_a_submodule_that_refuses_the_new_provider_is_said_to_fail_init(project, version, fails):
    source = SOURCE.replace("/aws", "/aws//modules/karpenter").replace("20.37.2", version)
    left = left_by(project, {"main.tf": group(), "k.tf": f'module "k" {{\n  {source}\n}}\n'})
    assert ("k.tf:1: `init` fails" in left, "k.tf:1: the karpenter" in left) == (fails, not fails)


@pytest.mark.parametrize(
    ("key", "origin", "clashes"),
    [
        ("metrics", "source_cluster_security_group = true", True),
        ("metrics", "self = true", False),
        ("ingress_cluster_10251_webhook", "source_cluster_security_group = true", False),
    ],
)
def test_a_rule_that_v21_adds_too_is_named(project, key, origin, clashes):
    rule = f'type = "ingress", protocol = "tcp", from_port = 10251, to_port = 10251, {origin}'
    rules = f"node_security_group_additional_rules = {{ {key} = {{ {rule} }} }}"
    assert (
        "rejects a duplicate" in left_by(project, {"main.tf": group(arguments=rules)})
    ) is clashes


def test_depends_on_is_named_on_the_call_and_around_it(project):
    waiting = 'module "%s" {\n  source = "./modules/%s"\n  depends_on = [aws_vpc.a]\n}\n'
    files = {
        "main.tf": waiting % ("a", "a") + waiting % ("b", "b"),
        "modules/a/main.tf": group(arguments="depends_on = [aws_vpc.b]"),
        "modules/b/main.tf": "locals {}\n",
    }
    named = [one for one in left_by(project, files).splitlines() if "Invalid count" in one]
    assert [one.partition(":")[0] for one in named] == ["main.tf", "modules/a/main.tf"]
    assert named[0].startswith("main.tf:3:")


@pytest.mark.parametrize(("value", "is_named"), [("var.on", True), ("false", False)])
def test_a_variable_that_loses_its_input_is_named(project, value, is_named):
    text = group(arguments=f"enable_efa_support = {value}") + 'variable "on" { default = false }\n'
    assert ("has no effect here" in left_by(project, {"main.tf": text})) is is_named


@pytest.mark.parametrize("name", ["access_entries", "cluster_addons"])
@pytest.mark.parametrize(("value", "is_named"), [("var.a", True), ("{}", False)])
def test_an_input_that_cannot_be_seen_is_left_to_check(project, name, value, is_named):
    project.write({"main.tf": 'variable "a" {}\n' + group(arguments=f"{name} = {value}")})
    _, roots = upgrade(project)
    assert (f"{name} is not known" in said(roots["."]["left"])) == is_named


def test_groups_that_only_another_caller_passes_keep_the_old_defaults(project):
    call = group(arguments="self_managed_node_groups = var.own")
    left_by(project, {"main.tf": call + 'variable "own" {\ntype = any\ndefault = {}\n}\n'})
    shown = project.show("--var", "own={ pool = {} }")["groups"]
    assert [one["imds_hop_limit"] for one in shown if one["key"] == "pool"] == [2]


def test_a_comment_beside_the_equals_sign_of_the_defaults_stays(project):
    defaults = "eks_managed_node_group_defaults /* one */ = /* two */ { min_size = 1 }"
    left_by(project, {"main.tf": group(arguments=defaults)})
    assert "= /* one */ /* two */ {" in project.read("main.tf")


@pytest.mark.parametrize(
    "text",
    [
        group(f'{TYPED}\nschedules = {{\n  # Off for ["*/*"].\n}}'),
        group(f'schedules = {{\n  # Off for ["*/*"].\n}}, {TYPED}'),
        group(arguments='cluster_encryption_config = {\n  # Off for ["*/*"].\n}'),
    ],
)
def test_a_comment_inside_what_goes_stays_as_it_is(project, text):
    assert upgrade(project.write({"main.tf": text}))[0] == 0
    assert '# Off for ["*/*"].\n' in project.read("main.tf")


def test_unknown_defaults_are_one_reason(project):
    text = 'variable "a" {}\n' + group(arguments="eks_managed_node_group_defaults = var.a")
    _, roots = upgrade(project.write({"main.tf": text}))
    assert [one["line"] for one in roots["."]["reasons"]] == [13]


def test_a_map_of_pod_identities_becomes_a_list(project):
    addon = 'pod_identity_association = { a = { role_arn = "r", service_account = "s" } }'
    left_by(project, {"main.tf": group(arguments=f"cluster_addons = {{ ebs = {{ {addon} }} }}")})
    assert "pod_identity_association = values({ a =" in project.read("main.tf")


SECRETS = """
variable "given" {
  default   = "hunter2hunter2"
  sensitive = true
}
variable "asked" {
  sensitive = true
}
variable "plain" {}
data "aws_ssm_parameter" "a" {
  name = "/a"
}
resource "random_password" "a" {}
locals {
  shown = nonsensitive(var.given)
}
"""


@pytest.mark.parametrize(
    ("value", "is_refused"),
    [
        ("var.given", True),
        ('"echo ${var.asked}"', True),
        ("data.aws_ssm_parameter.a.value", True),
        ("jsonencode({ a = random_password.a.result })", True),
        ("base64encode(var.given)", True),
        ("var.plain", False),
        ("data.aws_ssm_parameter.a.insecure_value", False),
        ("nonsensitive(data.aws_ssm_parameter.a.value)", False),
        ('"echo ${local.shown}"', False),
    ],
)
@pytest.mark.parametrize(
    "argument",
    [
        "eks_managed_node_group_defaults = { labels = { a = %s } }",
        "cluster_addons = { coredns = { configuration_values = %s } }",
    ],
)
def test_a_sensitive_value_in_a_member_is_refused(project, argument, value, is_refused):
    code, roots = upgrade(project.write({"main.tf": group(arguments=argument % value) + SECRETS}))
    reasons = said(roots["."]["reasons"])
    assert (code, "Invalid for_each" in reasons) == (int(is_refused), is_refused)
    assert "hunter2" not in reasons


def test_a_null_add_on_version_switch_stays_off(project):
    addons = "cluster_addons = { coredns = { most_recent = local.unset } }"
    project.write({"main.tf": group(arguments=addons) + "locals {\n  unset = null\n}\n"})
    assert upgrade(project)[0] == 0
    assert "most_recent = coalesce(local.unset, false)" in project.read("main.tf")


UNITS = {
    "an input that another unit reads": (
        {
            "dns/terragrunt.hcl": 'dependency "a" {\n  config_path = "../eks"\n}\n'
            "inputs = { name = dependency.a.inputs.cluster_name }\n"
        },
        f'{UNIT}inputs = {{\n  cluster_name = "a"\n  {GROUPS}\n}}\n',
        "dns/terragrunt.hcl:4: this reads cluster_name",
    ),
    "an input that other units share": (
        {"root.hcl": 'inputs = { cluster_name = "a" }\n'},
        f'include {{\n  path = "../root.hcl"\n}}\n{UNIT}inputs = {{ {GROUPS} }}\n',
        "root.hcl:1: cluster_name is set outside the call",
    ),
    "an input that comes alive": (
        {},
        f"{UNIT}inputs = {{\n  deletion_protection = true\n  {GROUPS}\n}}\n",
        "terragrunt.hcl:5: v20 does not read deletion_protection",
    ),
    "code beside the module": (
        {"eks/extra.tf": "locals {\n  name = var.cluster_name\n}\n"},
        f"{UNIT}inputs = {{ {GROUPS} }}\n",
        "eks/extra.tf:2: this reads the module's variable cluster_name",
    ),
    "defaults in another file": (
        {"root.hcl": f"{UNIT}inputs = {{ eks_managed_node_group_defaults = {{ a = 9 }} }}\n"},
        f'include {{\n  path = "../root.hcl"\n}}\ninputs = {{ {GROUPS} }}\n',
        "are in different files",
    ),
}


@pytest.mark.parametrize("name", UNITS)
def test_a_unit_is_refused_for_what_lies_around_it(project, name):
    files, unit, reason = UNITS[name]
    project.write({**files, "eks/terragrunt.hcl": unit}).git("init")
    code, roots = upgrade(project)
    assert (code, project.read("eks/terragrunt.hcl")) == (1, unit)
    assert reason in said(roots["eks"]["reasons"])


def test_a_secret_stays_out_of_the_patch(project):
    text = group(f'{TYPED}\nlabels = {{ password = "hunter2hunter2" }}')
    result = project.write({"main.tf": text}).run("upgrade", "--to", "21", "--diff")
    assert (result.exit_code, "hunter2" in result.output) == (2, False)
    assert "its patch would show a secret" in result.stderr


def test_a_broken_file_is_an_error_and_its_root_stays(project):
    project.write({"main.tf": group(), "other.tf": "locals {\n"})
    assert (upgrade(project)[0], project.read("main.tf")) == (2, group())


def test_what_only_looks_like_a_removed_output_or_a_read_input_is_no_obstacle(project):
    loop = "[for g in module.eks.eks_managed_node_groups : var.tags.platform]"
    reader = 'dependency "a" {\n  config_path = "../eks"\n}\nx = dependency.a.inputs.cluster_name\n'
    files = {
        "root/main.tf": group() + f'variable "tags" {{}}\noutput "a" {{\n  value = {loop}\n}}\n',
        "dev/eks/terragrunt.hcl": f'{UNIT}inputs = {{\n  cluster_name = "a"\n  {GROUPS}\n}}\n',
        "prod/app/terragrunt.hcl": reader,
    }
    project.write(files).git("init")
    assert upgrade(project, "root", "dev/eks")[0] == 0


@pytest.mark.parametrize(("version", "guide"), [("19.21.0", "20.0"), ("18.31.2", "19.0")])
def test_an_older_call_is_sent_to_the_guide_for_its_next_major_version(project, version, guide):
    report = project.write({"main.tf": group(version=version)}).run("upgrade", "--to", "21").stdout
    assert f"/terraform-aws-eks/blob/master/docs/UPGRADE-{guide}.md\n" in report


def test_a_step_that_several_files_need_is_printed_once(project):
    pin = 'terraform {\n  required_providers {\n    aws = { version = "~> 5.0" }\n  }\n}\n'
    for root in "abc":
        project.write({f"{root}/main.tf": group(), f"{root}/versions.tf": pin})
    report = project.run("upgrade", "--to", "21").stdout
    assert report.count("allow the aws provider") == 1
    assert "  a/versions.tf:3: allow the aws provider" in report
    assert "    also at b/versions.tf:3, c/versions.tf:3\n" in report
