"""Classes, pools and clusters that lie apart in one repository."""

import json

import pytest
from gitops import CLASS, POOL, base, edit, overlay

RULE = "ami-unsupported-version"
AL2 = CLASS.replace("al2023@v20260101", "al2@latest")


def cluster(name, version, more=""):
    return {
        f"terraform/{name}/main.tf": f"""module "eks" {{
  source             = "terraform-aws-modules/eks/aws"
  version            = "~> 21.0"
  name               = "{name}"
  kubernetes_version = "{version}"
  {more}
}}
"""
    }


def tagged(tag, text=CLASS):
    return text.replace("{tier: node}", f"{{karpenter.sh/discovery: {tag}}}")


def applied(text):
    return f'resource "kubectl_manifest" "a" {{\n  yaml_body = <<END\n{text}END\n}}\n'


def shown(project, field, *arguments):
    groups = project.show(*arguments)["groups"]
    return [group[field] for group in groups if group["kind"] == "karpenter"]


EKSCTL = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a, version: '1.34'}"


@pytest.mark.parametrize("declared", [cluster("a", "1.34"), {"eksctl/cluster.yaml": EKSCTL}])
@pytest.mark.parametrize(
    "files", [{"apps/class.yaml": AL2}, base(AL2) | overlay(), {"addons/main.tf": applied(AL2)}]
)
def test_a_class_belongs_to_the_only_cluster(project, declared, files):
    project.write(declared | files).git("init")
    (place,) = project.places(RULE)
    for path in (next(iter(declared)), place.partition(":")[0], place.partition("/")[0]):
        assert project.places(RULE, path) == [place]


TWO = cluster(
    "dev", "1.32", 'node_security_group_tags = { "karpenter.sh/discovery" = "test" }'
) | cluster("prod", "1.34", 'tags = { "karpenter.sh/discovery" = "live" }')


@pytest.mark.parametrize(
    ("files", "versions"),
    [
        (TWO | {"apps/class.yaml": CLASS}, [None]),
        (TWO | {"apps/class.yaml": tagged("dev")}, ["1.32"]),
        (TWO | {"apps/class.yaml": tagged("live")}, ["1.34"]),
        (TWO | {"apps/class.yaml": tagged("test")}, ["1.32"]),
        (TWO | {"apps/class.yaml": tagged("other")}, [None]),
        (TWO | {"apps/class.yaml": tagged("${NAME}")}, [None]),
        (
            TWO | base() | overlay(name="dev") | overlay() | overlay(name="qa"),
            ["1.32", "1.34", None],
        ),
        (cluster("prod", "1.34") | {"apps/class.yaml": tagged("dev")}, [None]),
        (cluster("prod", "${var.a}") | {"apps/class.yaml": CLASS}, [None]),
        (TWO | {"apps/class.yaml": CLASS, ".eksnglint.yaml": "exclude: [dev]"}, ["1.34"]),
    ],
)
def test_which_cluster_a_class_belongs_to(project, files, versions):
    assert shown(project.write(files), "kubernetes_version") == versions


def test_each_environment_of_a_root_is_a_cluster(project):
    root = cluster("${var.name}", "${var.minor}").popitem()[1]
    files = {
        "terraform/main.tf": root + 'variable "name" {}\nvariable "minor" {}\n',
        "terraform/dev.tfvars": 'name = "dev"\nminor = "1.32"',
        "terraform/prod.tfvars": 'name = "prod"\nminor = "1.34"',
        "a/class.yaml": tagged("dev"),
        "b/class.yaml": CLASS,
    }
    project.write(files)
    for arguments in ([], ["--environment", "prod"]):
        assert shown(project, "kubernetes_version", *arguments) == ["1.32", None]


def with_class(files):
    return {name: text + applied(CLASS) for name, text in files.items()}


def flux(name, cluster):
    source = "sourceRef: {kind: GitRepository, name: flux-system}"
    return {
        f"clusters/{cluster}/{name}.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\n"
        f"kind: Kustomization\nmetadata: {{name: {name}}}\nspec: {{path: x/{name}/all, {source}}}",
        f"x/{name}/all/kustomization.yaml": "resources: [all.yaml]",
        f"x/{name}/all/all.yaml": CLASS if name == "classes" else POOL,
    }


APART = {"gitops/teams/web/pool.yaml": POOL}


@pytest.mark.parametrize(
    ("files", "is_found"),
    [
        (with_class(cluster("a", "1.34")) | APART, True),
        (cluster("a", "1.34") | {"gitops/platform/nodes/class.yaml": CLASS} | APART, True),
        (with_class(cluster("a", "1.34")) | cluster("b", "1.34") | APART, False),
        ({"gitops/platform/nodes/class.yaml": CLASS} | APART, False),
        (flux("classes", "prod") | flux("pools", "prod"), True),
        (flux("classes", "prod") | flux("pools", "dev"), False),
    ],
)
def test_a_pool_finds_its_class_in_the_same_cluster(project, files, is_found):
    assert shown(project.write(files), "instance_types") == [["m6i.large"] if is_found else None]


def test_a_fault_of_a_pool_that_lies_apart_is_reported_once(project):
    pool = {name: text.replace("m6i.large", "m6i.lrage") for name, text in APART.items()}
    project.write(with_class(cluster("a", "1.34")) | pool)
    assert project.places("unknown-instance-type") == ["gitops/teams/web/pool.yaml:10"]


@pytest.mark.parametrize(
    ("files", "effects"),
    [
        (cluster("a", "1.3«3¦4»"), ["roll"]),
        (cluster("a", "1.33", "enable_irsa = «true¦false»"), []),
        ({name: f"«¦{text}»" for name, text in cluster("a", "1.33").items()}, []),
    ],
)
def test_a_new_version_of_the_cluster_reaches_its_classes(project, files, effects):
    edit(project, files | {"apps/class.yaml": CLASS})
    changes = json.loads(project.run("diff", "--format", "json").stdout)["changes"]
    assert [change["effect"] for change in changes] == effects
