"""A conditional takes the type of both branches, and the branch that is not taken shows no more."""

import pytest

CALL = """
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "21.19.0"
  eks_managed_node_groups = { web = { max_size = %s } }
}
"""
IS_STRING = '(true ? 1 : %s) == "1" ? 7 : 3'


def max_size(project, code, expression):
    project.write({"main.tf": code + CALL % expression})
    report = project.show()
    assert report["errors"] == report["unchecked"] == []
    (group,) = report["groups"]
    return group["max_size"]


@pytest.mark.parametrize(
    ("code", "other", "is_string"),
    [
        ('locals { a = { b = "x" } }', "local.a.b", True),
        ("locals { a = { b = 2 } }", "local.a.b", False),
        ('variable "a" { default = "x" }', "var.a", True),
        ('variable "a" { type = string }', "var.a", True),
        ('variable "a" { type = number }', "var.a", False),
        ('variable "a" {\n type = string\n default = null\n}', "var.a", True),
        ('variable "a" {\n type = number\n default = "2"\n}', "var.a", False),
    ],
)
def test_locals_and_variables_give_their_type(project, code, other, is_string):
    assert max_size(project, code, IS_STRING % other) == (7 if is_string else 3)


@pytest.mark.parametrize(
    ("code", "other"),
    [
        ('locals { a = file("missing.txt") }', "local.a"),
        ("locals { a = local.a }", "local.a"),
        ('variable "a" {\n type = number\n default = []\n}', "var.a"),
        ("locals { a = { dev = 2, prod = 3 } }", "local.a[terraform.workspace]"),
        ("", "length(setproduct(range(1000), range(1000)))"),
        (
            'resource "null_resource" "a" { count = length(null_resource.a) }',
            "null_resource.a[0].id",
        ),
    ],
)
def test_the_branch_that_is_not_taken_is_never_reported(project, code, other):
    assert max_size(project, code, IS_STRING % other) == 3


def test_a_fault_that_was_first_met_in_such_a_branch_is_reported_where_it_counts(project):
    code = 'variable "a" {\n type = number\n default = []\n}'
    project.write({"main.tf": code + CALL % "(true ? 1 : var.a) + var.a"})
    assert any("does not fit its type" in one["message"] for one in project.show()["unchecked"])


def test_a_modules_variable_has_the_type_of_its_argument(project):
    project.write(
        {
            "main.tf": 'module "nodes" {\n source = "./nodes"\n a = "x"\n}',
            "nodes/main.tf": 'variable "a" { default = 2 }' + CALL % (IS_STRING % "var.a"),
        }
    )
    assert [group["max_size"] for group in project.show()["groups"]] == [7]


@pytest.mark.parametrize(
    ("declared", "default", "expression"),
    [
        ("map(string)", "{}", 'lookup(var.a, "size", 1)'),
        ("map(any)", '{ x = { size = 1 }, y = { type = "gp3" } }', "var.a.x.size"),
        ("object({ type = optional(string) })", "{}", "coalesce(var.a.type, 1)"),
    ],
)
def test_a_declared_type_takes_part(project, declared, default, expression):
    code = f'variable "a" {{\n type = {declared}\n default = {default}\n}}'
    assert max_size(project, code, f'{expression} == "1" ? 7 : 3') == 7


@pytest.mark.parametrize("other", ['ami_type = "AL2023_x86_64_STANDARD"', "labels = {}"])
def test_groups_in_a_conditional_stay_known_and_keep_their_lines(project, other):
    main = f"""module "eks" {{
      source  = "terraform-aws-modules/eks/aws"
      version = "21.19.0"
      eks_managed_node_groups = true ? {{
        web = {{ disk_size = 100 }}
        api = {{ {other} }}
      }} : {{}}
    }}"""
    project.write({"main.tf": main})
    assert project.places("disk-size-ignored") == ["main.tf:5"]


@pytest.mark.parametrize("is_on", ["true", "false"])
def test_upgrade_reads_a_switch_that_became_a_string(project, is_on):
    main = f"""module "eks" {{
      source                 = "terraform-aws-modules/eks/aws"
      version                = "20.37.2"
      cluster_compute_config = true ? {{ enabled = {is_on}, node_role_arn = "arn" }} : {{}}
    }}"""
    project.write({"main.tf": main})
    output = project.run("upgrade", "--to", "21").output
    assert ("gets no vpc-cni" in " ".join(output.split())) == (is_on == "false")
