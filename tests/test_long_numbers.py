"""A number of any length is unknown or a fault of the input, and the rest is still checked."""

import pytest

CALL = """module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "21.19.0"
  eks_managed_node_groups = { web = { min_size = 2, max_size = %s } }
}
"""
VARIABLE = 'variable "n" { type = number }\n' + CALL % "var.n"
CLASS = """apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: main}
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
"""
POOL = """apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["%s"]}]
"""


@pytest.fixture(params=[400, 5000])
def digits(request):
    return "9" * request.param


def assert_only_the_number_is_unknown(report):
    assert report["errors"] == []
    (group,) = report["groups"]
    assert (group["min_size"], group["max_size"]) == (2, None)
    assert "max_size" in group["unknown"]


@pytest.mark.parametrize(
    "expression",
    [
        "%s",
        '"%s"',
        '"%s" + 1',
        'tonumber("%s")',
        'jsondecode("%s")',
        'yamldecode("%s")',
        'parseint("%s", 10)',
        '"${parseint("%s", 16)}1"',
    ],
)
def test_in_an_expression(project, digits, expression):
    project.write({"main.tf": CALL % (expression % digits)})
    assert_only_the_number_is_unknown(project.show())


@pytest.mark.parametrize(
    ("name", "text"), [("terraform.tfvars", "n = %s"), ("terraform.tfvars.json", '{"n": %s}')]
)
def test_in_a_variable_file(project, digits, name, text):
    project.write({"main.tf": VARIABLE, name: text % digits})
    assert_only_the_number_is_unknown(project.show())


def test_on_the_command_line(project, digits):
    project.write({"main.tf": VARIABLE})
    assert_only_the_number_is_unknown(project.show("--var", f"n={digits}"))


@pytest.mark.parametrize(
    "setting",
    [
        "  kubelet: {maxPods: %s}",
        "  userData: |\n    [settings.kubernetes]\n    max-pods = 0x%s",
    ],
)
def test_in_yaml_and_toml(project, digits, setting):
    project.write({"class.yaml": CLASS + setting % digits})
    report = project.show()
    assert report["errors"] == []
    assert [group["max_pods"] for group in report["groups"]] == [None]


def test_toml_that_cannot_be_read_is_reported_at_the_number(project):
    toml = f"  userData: |\n    [settings.kubernetes]\n    max-pods = {'9' * 5000}\n    a = 1\n"
    project.write({"class.yaml": CLASS + toml})
    assert project.places("user-data-invalid") == ["class.yaml:8"]


def test_in_a_requirement(project, digits):
    project.write({"class.yaml": CLASS, "pool.yaml": POOL % 2})
    for command in (["init"], ["add", "."], ["commit", "-m", "applied"]):
        project.git(*command)
    project.write({"pool.yaml": POOL % digits})
    assert project.check()["errors"] == []
    result = project.run("diff")
    assert result.exit_code == 0
    assert "roll" in result.stdout
