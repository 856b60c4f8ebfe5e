"""`diff` on edits that reach a group by a roundabout way, and on refactorings that look like them.

In a project's names and text, «old¦new» stands for the edit.
"""

import pytest
from support import module

import eksnglint
from eksnglint.report import changes, wording

GIVEN = 'variable "a" {}\nvariable "b" {}\n'
VPC = 'module "vpc" {\n  source = "terraform-aws-modules/vpc/aws"\n}\n'
OTHER_ROOTS = {f"other-{number}/main.tf": module("") for number in range(3)}
CLASS = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: main}\nspec:\n"
POOL = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: main}\nspec:\n"


def effects(result):
    return " ".join(sorted(one.effect for one in result.changes))


def block(kind, body=""):
    first, *labels = kind.split()
    return " ".join([first, *(f'"{label}"' for label in labels), f"{{\n{body}\n}}\n"])


def group(body, cluster='"shop"'):
    return block("resource aws_eks_node_group main", f"cluster_name = {cluster}\n{body}")


def on_template(version, more=""):
    reference = block("launch_template", f"id = aws_launch_template.main.id\nversion = {version}")
    return group(reference + more)


def in_cluster(body, reference="aws_eks_cluster.main.name"):
    return block("resource aws_eks_cluster main", f'name = "shop"\n{body}') + group("", reference)


def unit(inputs, more="", source="tfr:///terraform-aws-modules/eks/aws?version=20.37.2"):
    code = block("terraform", f'source = "{source}"') + f"inputs = {{\n{inputs}\n}}\n{more}"
    return {"eks/terragrunt.hcl": code}


def on_dependency(name, path):
    inputs = f"subnet_ids = dependency.{name}.outputs.ids\neks_managed_node_groups = {{ a = {{}} }}"
    return unit(inputs, block(f"dependency {name}", f'config_path = "{path}"'))


def eksctl(body, more=""):
    head = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop}\n"
    return {"cluster.yaml": f"{head}{more}\nmanagedNodeGroups:\n- {{name: main, {body}}}\n"}


def triggered(by):
    return group(block("lifecycle", f"replace_triggered_by = [{by}]"))


def local_unit(files, inputs="", more="", body="tags = { a = var.a }"):
    code = module(body) + block("variable a", 'default = "unset"')
    return {"module/main.tf": code, **unit(inputs, more, "../module"), **files}


def archive(arguments="", part=""):
    parts = block("part", f'content = "echo"\n{part}')
    return (
        block("data cloudinit_config all", f"{arguments}\n{parts}")
        + block(
            "resource aws_launch_template main", "user_data = data.cloudinit_config.all.rendered"
        )
        + on_template(LATEST)
    )


def subnets_of(vpc):
    search = block("filter", 'name = "vpc-id"\nvalues = [module.vpc.vpc_id]')
    return (
        block("module vpc", f'source = "terraform-aws-modules/vpc/aws"\n{vpc}')
        + block("data aws_subnets all", search)
        + group("subnet_ids = data.aws_subnets.all.ids")
    )


def beside_the_module(nodes):
    cluster = 'source = "terraform-aws-modules/eks/aws"\nname = "shop"\niam_role_name = "«a¦b»"'
    return block("module eks", cluster) + nodes


SUBMODULE = 'source = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"'
TRIGGER = block("lifecycle", "replace_triggered_by = [terraform_data.a]")
EDITED_TRIGGER = block("resource terraform_data a", "input = «1¦2»")
POOL_LIMIT = POOL + "  limits: {cpu: «1¦2»}\n"


def applied(text, more):
    return block("resource kubectl_manifest pool", f"yaml_body = <<END\n{text}END\n{more}")


def chart(template, release="", **files):
    return {
        "chart/Chart.yaml": "name: nodes\nversion: 1.0.0\n",
        "chart/templates/nodes.yaml": template,
        **{f"chart/{name}": text for name, text in files.items()},
        "main.tf": release and block("resource helm_release a", f'chart = "./chart"\n{release}'),
    }


LABEL = 'source = "cloudposse/label/null"'
LATEST = "aws_launch_template.main.latest_version"
EDITED_TEMPLATE = block("resource aws_launch_template main", 'key_name = "«a¦b»"')
TYPED = module("instance_types = [var.a]") + 'variable "a" {}\n'
NAMED_BY_WORKSPACE = 'cluster_name = "shop-${terraform.workspace}"'

MAY_ROLL = {
    "a template's trigger": block("resource aws_launch_template main", TRIGGER)
    + on_template(LATEST)
    + EDITED_TRIGGER,
    "a security group's trigger": block("resource aws_security_group main", TRIGGER)
    + module("vpc_security_group_ids = [aws_security_group.main.id]")
    + EDITED_TRIGGER,
    "a cluster that is looked up": block(
        "resource aws_eks_cluster main", 'name = "shop"\nversion = "1.3«1¦2»"'
    )
    + block("data aws_eks_cluster main", "name = aws_eks_cluster.main.name")
    + group("version = data.aws_eks_cluster.main.version"),
    "the module's cluster, looked up": block(
        "module eks", 'source = "terraform-aws-modules/eks/aws"\nkubernetes_version = "1.3«1¦2»"'
    )
    + block("data aws_eks_cluster main", "name = module.eks.cluster_name")
    + group("version = data.aws_eks_cluster.main.version"),
    "subnets that are looked up": subnets_of('private_subnets = ["10.0.«1¦2».0/24"]'),
    "an encrypted file": {
        "main.tf": module("pre_bootstrap_user_data = data.sops_file.boot.raw")
        + block("data sops_file boot", 'source_file = "boot.yaml"'),
        "boot.yaml": "«a¦b»",
    },
    "a folder that is packed": {
        "main.tf": module("tags = { a = data.archive_file.boot.output_sha }")
        + block("data archive_file boot", 'source_dir = "${path.module}/boot"'),
        "boot/deep/a.sh": "«a¦b»",
    },
    "tags in a label's context": block("module a", f"{LABEL}\ntags = {{ team = «1¦2» }}")
    + block("module b", f"{LABEL}\ncontext = module.a.context")
    + module("tags = module.b.tags"),
    "default tags by way of a resource": module("tags = aws_vpc.main.tags_all")
    + block("resource aws_vpc main")
    + block("provider aws", block("default_tags", 'tags = { team = "«a¦b»" }')),
    "the key behind an alias": block("resource aws_kms_alias a", 'target_key_id = "«a¦b»"')
    + module("tags = { key = aws_kms_alias.a.target_key_arn }"),
    "a stack of units": {
        "terragrunt.stack.hcl": block("unit a", 'source = "../eks"\nvalues = { size = «1¦2» }')
    },
    "a file whose path has a hole": {
        "main.tf": module('instance_types = yamldecode(file("types/${var.a}.yaml"))') + GIVEN,
        "types/prod.yaml": "[«m5¦c5».large]",
    },
    "a local_file": {
        "main.tf": module("pre_bootstrap_user_data = data.local_file.boot.content")
        + block("data local_file boot", 'filename = "boot.sh"'),
        "boot.sh": "echo «a¦b»",
    },
    "a data source's provider": module("ami_id = data.aws_ami.main.id")
    + block("data aws_ami main", "provider = aws.«a¦b»"),
    "default tags that are looked up": module("tags = data.aws_default_tags.all.tags")
    + block("data aws_default_tags all")
    + block("provider aws", block("default_tags", 'tags = { team = "«a¦b»" }')),
    "a default in an unset variable's type": module("instance_types = [var.a.type]")
    + block("variable a", 'type = object({ type = optional(string, "«m5¦c5».large") })'),
    "a template behind a switch": EDITED_TEMPLATE
    + GIVEN
    + group(
        block(
            "dynamic launch_template",
            "for_each = var.a ? [1] : []\n"
            + block("content", f"id = aws_launch_template.main.id\nversion = {LATEST}"),
        )
    ),
    "a template behind coalesce": EDITED_TEMPLATE
    + GIVEN
    + module(
        "create_launch_template = false\n"
        "launch_template_id = coalesce(var.a, aws_launch_template.main.id)\n"
        f"launch_template_version = coalesce(var.b, {LATEST})"
    ),
    "tags of a remote template": block("module lt", 'source = "acme/lt/aws"\ntags = { a = «1¦2» }')
    + group(block("launch_template", "id = module.lt.id\nversion = module.lt.latest_version")),
    "a template version that is no longer ignored": block("resource aws_launch_template main")
    + on_template(LATEST, "«lifecycle {\nignore_changes = [launch_template]\n}¦»"),
    "an image that is no longer ignored": on_template(LATEST)
    + block("data aws_ami main", "most_recent = true")
    + block(
        "resource aws_launch_template main",
        "image_id = data.aws_ami.main.id\n«lifecycle {\nignore_changes = [image_id]\n}¦»",
    ),
    "a version that was left to EKS": module("", arguments='«¦cluster_version = "1.31"»'),
    "another dependency": on_dependency("vpc", "../«a¦b»"),
    "a unit's module that is not at hand": unit(
        "node_groups = {}", source="git::https://example.com/infra.git//eks?ref=v«1¦2»"
    ),
    "an unknown manifest": module("")
    + GIVEN
    + block("resource kubectl_manifest node_class", "yaml_body = var.«a¦b»"),
    "vars of documents": {
        "main.tf": module("")
        + block("data kubectl_path_documents all", 'pattern = "k/*.yaml"\nvars = { team = «1¦2» }')
        + block(
            "resource kubectl_manifest all",
            "for_each = toset(data.kubectl_path_documents.all.documents)\nyaml_body = each.value",
        ),
        "k/class.yaml": CLASS + "  tags:\n    team: ${team}\n",
    },
    "eksctl's subnets": eksctl(
        "privateNetworking: true", "vpc: {subnets: {private: {a: {id: subnet-«1¦2»}}}}"
    ),
    "eksctl's default family": eksctl("«¦amiFamily: AmazonLinux2023»"),
}

CHANGES_NOTHING = {
    "a line end that is cut off": {
        "main.tf": module('pre_bootstrap_user_data = chomp(file("a.sh"))'),
        "a.sh": "echo a«¦\r»\n",
    },
    "a default of the cluster, written out": block(
        "module eks", 'source = "terraform-aws-modules/eks/aws"\n«¦ip_family = "ipv4"»'
    )
    + group("", "module.eks.cluster_name"),
    "a label on a release's namespace": chart(
        CLASS + "  role: a\n", "namespace = kubernetes_namespace.a.id"
    )
    | {
        "a.tf": block(
            "resource kubernetes_namespace a", block("metadata", "labels = { a = «1¦2» }")
        )
    },
    "a folder that a data source's word is also the name of": {
        "main.tf": module("subnet_ids = data.terraform_remote_state.a.outputs.ids")
        + block("data terraform_remote_state a", 'config = { workspace_key_prefix = "env" }'),
        "env/notes.txt": "«a¦b»",
    },
    "a variable file that moves to a folder": {
        "main.tf": module("tags = { a = var.a }") + block("variable a", "default = 0"),
        "«¦envs/»prod.tfvars": "a = 1",
    },
    "a release's timeout": chart(
        CLASS + "  role: a\n", 'timeout = «1¦2»\n«¦namespace = "default"»'
    ),
    "force_new by itself": applied(POOL + "  weight: 1\n", "«¦force_new = true»"),
    "a VPC's other input, for subnets that are looked up": subnets_of(
        "enable_flow_log = «true¦false»"
    ),
    "tags of a module that gives only an id": module("subnet_ids = module.a.subnet_ids")
    + block("module a", f"{LABEL}\ntags = {{ team = «1¦2» }}"),
    "another file beside one whose path has a hole": {
        "main.tf": module('instance_types = yamldecode(file("types/${var.a}.yaml"))') + GIVEN,
        "types/prod.yaml": "[m5.large]",
        "types/notes.txt": "«a¦b»",
    },
    "line ends outside user data": module('pre_bootstrap_user_data = "echo a"').replace(
        "\n", "«¦\r»\n"
    ),
    "tolist": module("subnet_ids = «¦tolist(»module.vpc.private_subnets«¦)»") + VPC,
    "merge with nothing": module("tags = «var.a¦merge(var.a, {})»") + GIVEN,
    "a cluster's id for its name": in_cluster("", "aws_eks_cluster.main.«id¦name»"),
    "a cluster's default": in_cluster('«¦kubernetes_network_config {\nip_family = "ipv4"\n}»'),
    "a role's default": block("resource aws_iam_role main", '«¦path = "/"»')
    + group("node_role_arn = aws_iam_role.main.arn"),
    "count on a security group": block("resource aws_security_group main", "«¦count = 1»")
    + module("vpc_security_group_ids = [aws_security_group.main«¦[0]».id]"),
    "count off a group": group("«count = 1¦»"),
    "a further trigger": triggered("terraform_data.a«¦, terraform_data.b»")
    + block("resource terraform_data a")
    + block("resource terraform_data b"),
    "a fixed value that is no longer ignored": group(
        'release_version = "1"\n«lifecycle {\nignore_changes = [release_version]\n}¦»'
    ),
    "unknown keys in another order": module("", name="main").replace(
        "main = {",
        '«"${var.a}-1" = { max_size = 9 }\n"${var.a}-2"¦"${var.a}-2" = {}\n"${var.a}-1"» = {'
        "«¦max_size = 9»",
    )
    + GIVEN,
    "a renamed variable file": {
        "main.tf": TYPED,
        "dev.tfvars": 'a = "m5.large"',
        "«prod¦live».tfvars": 'a = "c5.large"',
    },
    "a map of workspaces": module(
        'instance_types = [«"m5.large"¦{ a = "m5.large", b = "m5.large" }[terraform.workspace]»]',
        arguments=NAMED_BY_WORKSPACE,
    ),
    "a renamed dependency": on_dependency("«vpc¦network»", "../vpc"),
    "a release that moves no group": module("", "18.«17.1¦18.0»"),
    "a release that rewords its metadata block": module("", "21.1.«0¦1»"),
    "a duration in other units": {
        "pool.yaml": POOL + "  template: {spec: {expireAfter: «24h¦1440m»}}\n"
    },
    "eksctl's one type as a list": eksctl("«instanceType: m5.large¦instanceTypes: [m5.large]»"),
    "subnets that eksctl's group does not use": eksctl(
        "privateNetworking: true", "vpc: {subnets: {public: {a: {id: subnet-«1¦2»}}}}"
    ),
}

IS_SURE = {
    "a new cluster for a submodule": (
        "replace",
        beside_the_module(
            block("module web", f"{SUBMODULE}\ncluster_name = module.eks.cluster_name")
        ),
    ),
    "a new cluster for a resource": (
        "replace",
        beside_the_module(group("", "module.eks.cluster_name")),
    ),
    "a trigger in an override file": (
        "replace",
        {
            "main.tf": group("") + EDITED_TRIGGER,
            "override.tf": block("resource aws_eks_node_group main", TRIGGER),
        },
    ),
    "a template that gains a switch": (
        "unknown unknown",
        chart("«¦{{- if .Values.on }}\n»" + CLASS + "  role: a\n«¦{{- end }}\n»"),
    ),
    "a pool's limit": ("in-place", applied(POOL_LIMIT, "force_new = false")),
    "a pool's limit under force_new": ("replace", applied(POOL_LIMIT, "force_new = true")),
    "a manifest's trigger": ("replace", applied(POOL + "  weight: 1\n", TRIGGER) + EDITED_TRIGGER),
    "a release's namespace": ("replace", chart(CLASS + "  role: a\n", 'namespace = "«a¦b»"')),
    "a script's byte order mark": (
        "roll",
        {"main.tf": module('pre_bootstrap_user_data = file("a.sh")'), "a.sh": "«¦\ufeff»echo a"},
    ),
    "an archive's compression": ("roll", archive("«gzip = false¦»")),
    "a part's file name": ("roll", archive(part='filename = "«a¦b»"')),
    "an empty separator": ("replace", module("", arguments='«¦prefix_separator = ""»')),
    "a variable file's last value": (
        "roll",
        {
            "main.tf": module("tags = { a = var.a }") + block("variable a", "default = 0"),
            "prod.tfvars": "«a = 1¦# Nothing.»",
        },
    ),
    "a variable file's first value": (
        "roll",
        {
            "main.tf": module("tags = { a = var.a }") + block("variable a", "default = 0"),
            "prod.tfvars": "«# Nothing.¦a = 1»",
        },
    ),
    "a variable that a unit exports": (
        "roll",
        local_unit(
            {
                "eks/terragrunt.hcl": block(
                    "terraform",
                    'source = "../module"\n'
                    + block("extra_arguments all", 'env_vars = { TF_VAR_a = "«one¦two»" }'),
                )
            }
        ),
    ),
    "a feature's default": (
        "roll",
        local_unit({}, "a = feature.team.value", block("feature team", 'default = "«a¦b»"')),
    ),
    "a unit's script, which its module reads": (
        "roll",
        local_unit(
            {"eks/a.sh": "echo «a¦b»", "module/a.sh": "echo c"},
            body='pre_bootstrap_user_data = file("${path.module}/a.sh")',
        ),
    ),
    "a unit's variable file": ("roll", local_unit({"eks/terraform.tfvars": 'a = "«1¦2»"'})),
    "a unit's variable file, deleted": ("roll", local_unit({"«eks/a.auto.tfvars¦»": "a = 1"})),
    "a script's line ends": (
        "roll",
        {"main.tf": module('pre_bootstrap_user_data = file("a.sh")'), "a.sh": "echo a«¦\r»\n"},
    ),
    "a script that only a variable file names": (
        "roll",
        {
            **OTHER_ROOTS,
            "live/main.tf": module("pre_bootstrap_user_data = file(var.a)") + GIVEN,
            "live/terraform.tfvars": 'a = "../scripts/boot.sh"',
            "scripts/boot.sh": "echo «a¦b»",
        },
    ),
    "a trigger's input": (
        "replace",
        triggered("terraform_data.a") + block("resource terraform_data a", "input = «1¦2»"),
    ),
    "a cluster's encryption, removed": ("replace", in_cluster("«encryption_config {\n}¦»")),
    "a cluster's creator": (
        "replace",
        in_cluster(
            block("access_config", "bootstrap_cluster_creator_admin_permissions = «true¦false»")
        ),
    ),
    "a workspace that only the new code names": (
        "replace",
        module(
            'instance_types = [«¦terraform.workspace == "prod" ? "c5.large" : »"m5.large"]',
            arguments=NAMED_BY_WORKSPACE,
        ),
    ),
    "a workspace that only the old code names": (
        "replace",
        module('instance_types = [lookup({ «a = "c5.large"¦» }, terraform.workspace, "m5.large")]'),
    ),
    "a workspace that the old code refused": (
        "create",
        module("max_size = { dev = 3«¦, prod = 9» }[terraform.workspace]"),
    ),
    "one root for another cluster's": (
        "create delete",
        {"«dev¦prod»/main.tf": module("", arguments='cluster_name = "«dev¦prod»"')},
    ),
    "a release that moves security groups": (
        "roll",
        module("network_interfaces = [{ device_index = 0 }]", "18.«17.1¦18.0»"),
    ),
    "a release that attaches a given security group": (
        "roll",
        module(
            "",
            "18.5.«0¦1»",
            'create_node_security_group = false\nnode_security_group_id = "sg-1"',
        ),
    ),
}


@pytest.mark.parametrize("name", MAY_ROLL)
def test_what_may_roll_is_not_passed_over(change, name):
    assert effects(change(MAY_ROLL[name])) == "unknown"


@pytest.mark.parametrize("name", CHANGES_NOTHING)
def test_a_refactoring_gives_nothing(change, name):
    result = change(CHANGES_NOTHING[name])
    assert (result.changes, result.findings) == ((), ())


@pytest.mark.parametrize("name", IS_SURE)
def test_an_effect_that_can_be_told(change, name):
    expected, files = IS_SURE[name]
    assert effects(change(files)) == expected


@pytest.mark.parametrize("converts", ["true", "false"])
def test_line_ends_that_git_converts_are_no_edit(project, change, converts):
    code = module("pre_bootstrap_user_data = <<-END\necho a\nEND").replace("\n", "«¦\r»\n")
    change(code + "«¦# A comment.»")
    project.git("config", "core.autocrlf", converts)
    assert effects(eksnglint.diff()) == ("" if converts == "true" else "roll")


def test_a_second_finding_like_an_old_one_is_shown(change):
    volume = '{} = {{ device_name = "/dev/{}", ebs = {{ volume_sise = 50 }} }}\n'.format
    volumes = f"{volume('a', 'xvda')}«¦{volume('b', 'xvdb')}»"
    result = change(module(f"block_device_mappings = {{\n{volumes}}}"))
    assert [one.line for one in result.findings if one.field.endswith("volume_sise")] == [9]


@pytest.mark.parametrize(
    "files",
    [
        {
            "main.tf": module('pre_bootstrap_user_data = "echo «hunter-one¦${var.a}»"')
            + block("variable a", "sensitive = true"),
            "terraform.tfvars": 'a = "hunter-one"',
        },
        triggered("terraform_data.a") + block("resource terraform_data a", 'input = "hunter«1¦2»"'),
        module('pre_bootstrap_user_data = "echo ${aws_ssm_parameter.a.value}"')
        + block("resource aws_ssm_parameter a", 'value = "hunter-«one¦two»"'),
        block(
            "module nodes",
            'source = "cloudposse/eks-node-group/aws"\nsecrets = { db = "hunter-«one¦two»" }',
        ),
    ],
    ids=["moved into a variable", "in a trigger", "in a parameter", "in a map of secrets"],
)
def test_a_secret_is_shown_on_neither_side(change, files):
    result = change(files)
    assert result.changes
    assert "hunter" not in repr(result)


@pytest.mark.parametrize("width", [60, 80, 120])
def test_the_text_report_fits_its_width(change, width):
    subnets = ", ".join(f'"subnet-{number}"' for number in range(12))
    result = change(module(f'subnet_ids = [{subnets}«¦, "subnet-new"»]\ndesired_size = «2¦3»'))
    report = wording.plain(changes.lines(result, width))
    assert max(map(len, report.splitlines())) <= width
    assert "subnet-new" in report
    assert "ignored after creation" in " ".join(report.split())
