"""Variables, modules and files, as Terraform resolves them."""

import json

import pytest
from support import module

RULE = "disk-size-ignored"
SIZED = 'variable "size" {\n  type    = number\n  default = 1\n}\n' + module("max_size = var.size")


def max_sizes(project, *arguments):
    return [group["max_size"] for group in project.show(*arguments)["groups"]]


def test_each_source_of_a_variable_outranks_the_one_before(project):
    assert max_sizes(project.write({"main.tf": SIZED})) == [1]
    names = ("terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars", "b.auto.tfvars.json")
    for size, name in enumerate(names, 2):
        project.write({name: json.dumps({"size": size}) if "json" in name else f"size = {size}"})
        assert max_sizes(project) == [size]
    project.write({"prod.tfvars": "size = 8"})
    assert max_sizes(project, "--var", "size=9", "--var-file", "prod.tfvars") == [8]
    assert max_sizes(project, "--var-file=prod.tfvars", "--var=size=9") == [9]


def test_var_takes_an_expression_for_a_complex_type(project):
    project.write(
        {"main.tf": 'variable "v" { type = map(number) }\n' + module("max_size = var.v.a")}
    )
    assert max_sizes(project, "--var", "v={ a = 7 }") == [7]


@pytest.mark.parametrize(
    ("declaration", "given", "expected"),
    [
        ("type = object({ a = optional(number, 5) })", "{}", 5),
        ("type = object({ a = optional(number, 5) })", "{ a = null }", 5),
        ("type = object({ a = number })", '{ a = "6", extra = true }', 6),
        ("nullable = false\ndefault = { a = 4 }", "null", 4),
        ("type = object({ a = number })", '{ a = "six" }', None),
        ("sensitive = true", "{ a = 4 }", None),
    ],
)
def test_types_and_defaults(project, declaration, given, expected):
    variable = f'variable "v" {{\n{declaration}\n}}\n'
    project.write(
        {"main.tf": variable + module("max_size = var.v.a"), "terraform.tfvars": f"v = {given}"}
    )
    assert max_sizes(project) == [expected]


def test_override_files_replace_arguments_and_locals(project):
    project.write(
        {
            "main.tf": "locals {\n  size = 4\n}\n" + module("max_size = local.size\nmin_size = 0"),
            "a_override.tf": 'locals {\n  size = 6\n}\nmodule "eks" {\n  version = "19.21.0"\n}\n',
        }
    )
    (group,) = project.show()["groups"]
    assert (group["max_size"], group["min_size"], group["source"]) == (6, 0, "module 19.21.0")


def test_two_declarations_of_one_name_are_not_blended(project):
    report = project.write(
        {"a.tf": module("disk_size = 99"), "b.tf": module("max_size = 4", "21.0.0")}
    ).check()
    assert [(n["path"], n["line"]) for n in report["unchecked"]] == [("a.tf", 1)]
    assert RULE not in {finding["rule"] for finding in report["findings"]}


def test_a_tofu_file_stands_in_for_its_twin(project):
    project.write({"main.tf": module("max_size = 4"), "main.tofu": module("max_size = 5")})
    assert max_sizes(project) == [5]


def test_json_syntax(project):
    call = {
        "source": "terraform-aws-modules/eks/aws",
        "version": "20.37.2",
        "eks_managed_node_groups": {
            "main": {"disk_size": '${lookup(local.sizes, "a", 1)}', "max_size": "${var.n}"}
        },
    }
    document = {
        "//": "generated",
        "variable": {"n": {"type": "number", "default": "7"}},
        "locals": {"sizes": {"a": 90}},
        "module": [{"eks": call}],
    }
    text = json.dumps(document, indent=2)
    project.write({"main.tf.json": text})
    assert project.places(RULE) == [f"main.tf.json:{text[: text.index('90')].count(chr(10)) + 1}"]
    assert max_sizes(project) == [7]


WRAPPER = 'variable "size" {\n  default = 30\n}\n' + module("disk_size = var.size")


def call(name, arguments=""):
    return f'module "{name}" {{\n  source = "./modules/eks"\n  {arguments}\n}}\n'


def test_a_finding_points_where_the_value_was_typed_and_lists_the_way(project):
    project.write({"main.tf": call("a", "size = 80"), "modules/eks/main.tf": WRAPPER})
    (finding,) = project.check("--select", RULE)["findings"]
    assert (finding["path"], finding["line"]) == ("main.tf", 3)
    assert finding["groups"] == [{"address": "module.a.module.eks", "key": "main"}]
    assert {"path": "modules/eks/main.tf", "line": 10, "message": "through var.size"} in finding[
        "related"
    ]


def test_one_place_makes_one_finding_for_all_its_groups(project):
    project.write(
        {
            "main.tf": call("a", "count = 2") + call("b", 'for_each = toset(["x"])'),
            "modules/eks/main.tf": WRAPPER,
        }
    )
    (finding,) = project.check("--select", RULE)["findings"]
    addresses = [group["address"] for group in finding["groups"]]
    assert addresses == [f"module.{name}.module.eks" for name in ("a[0]", "a[1]", 'b["x"]')]


@pytest.mark.parametrize(
    ("repeat", "groups"),
    [("count = 0", 0), ("count = data.x.y.n", 1), ("for_each = data.x.y.z", 1)],
)
def test_a_body_repeated_over_an_unknown_is_checked_once(project, repeat, groups):
    project.write({"main.tf": call("a", repeat), "modules/eks/main.tf": WRAPPER})
    assert len(project.show()["groups"]) == len(project.places(RULE)) == groups


def test_outputs_of_a_local_module(project):
    project.write(
        {
            "main.tf": 'module "sizes" {\n  source = "./sizes"\n  base = 20\n}\n'
            + module("max_size = module.sizes.big"),
            "sizes/main.tf": 'variable "base" {}\noutput "big" {\n  value = var.base * 2\n}\n',
        }
    )
    assert max_sizes(project) == [40]


def test_an_output_may_share_its_name_with_an_input(project):
    child = 'variable "size" {}\noutput "size" {\n  value = var.size\n}\n'
    root = 'module "m" {\n  source = "./m"\n  size = 50\n}\n' + module("disk_size = module.m.size")
    assert project.write({"main.tf": root, "m/main.tf": child}).places(RULE) == ["main.tf:3"]


def test_a_reference_is_followed_through_an_unknown_switch(project):
    text = (
        'variable "on" {}\n'
        'resource "aws_launch_template" "own" {\n  count = var.on ? 1 : 0\n'
        "  metadata_options {\n    http_put_response_hop_limit = 3\n  }\n}\n"
        'resource "aws_eks_node_group" "main" {\n'
        '  launch_template {\n    id = var.on ? aws_launch_template.own[0].id : ""\n  }\n}\n'
    )
    assert project.write({"main.tf": text}).show()["groups"][0]["imds_hop_limit"] == 3


def test_a_module_that_nothing_calls_is_a_root(project):
    project.write(
        {"modules/eks/main.tf": WRAPPER, "main.tf": "# " + call("a").replace("\n", "\n# ")}
    )
    assert project.places(RULE) == ["modules/eks/main.tf:2"]


def test_unknown_groups_are_reported_not_passed(project):
    text = module("").replace("{\n    main = {\n\n    }\n  }", "var.groups")
    report = project.write({"main.tf": 'variable "groups" {}\n' + text}).check()
    assert report["findings"] == []
    assert "var.groups has no value" in report["unchecked"][0]["message"]


@pytest.mark.parametrize(
    "content",
    [
        b"\x00GITCRYPT\x00\x8f\xfe",
        b'size = "ENC[AES256_GCM,data:abc]"',
        "size = 2".encode("utf-16"),
    ],
)
def test_an_encrypted_variable_file_makes_variables_unknown(project, content):
    project.write({"main.tf": SIZED, "terraform.tfvars": content})
    report = project.show()
    assert report["errors"] == []
    assert [notice["path"] for notice in report["unchecked"]] == ["terraform.tfvars"]
    assert "max_size" in report["groups"][0]["unknown"]
    assert max_sizes(project, "--var", "size=9") == [9]


class TestEnvironments:
    @pytest.fixture(autouse=True)
    def _root(self, project):
        project.write(
            {
                "main.tf": 'variable "custom" {\n  default = false\n}\n'
                + module("use_custom_launch_template = var.custom\ndisk_size = 50"),
                "dev.tfvars": "custom = false",
                "env/prod.tfvars": "custom = true",
                "env/staging.tfvars.json": '{"custom": true}',
                "other/main.tf": 'variable "custom" {}',
                "other/not-ours.tfvars": "custom = true",
                "example.tfvars": "custom = <fill in>",
            }
        )

    def environments(self, project, *arguments):
        return [f["environments"] for f in project.check("--select", RULE, *arguments)["findings"]]

    def test_each_other_variable_file_is_tried(self, project):
        assert self.environments(project) == [["env/prod.tfvars", "env/staging.tfvars.json"]]
        assert "Environments: env/prod.tfvars, env/staging.tfvars.json" in project.run().stdout

    def test_one_that_does_not_parse_is_only_noted(self, project):
        report = project.check()
        assert (report["errors"], [n["path"] for n in report["unchecked"]]) == (
            [],
            ["example.tfvars"],
        )

    def test_var_file_picks_one(self, project):
        assert self.environments(project, "--var-file", "dev.tfvars") == []

    def test_the_configuration_lists_them(self, project):
        listed = (
            "environments:\n  - {name: live, root: ., var-files: [dev.tfvars, env/prod.tfvars]}"
        )
        assert self.environments(project.write({".eksnglint.yaml": listed})) == [["live"]]


def test_manifests_decoded_by_the_kubernetes_provider(project):
    document = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {{name: {}}}\n"
    resource = """resource "kubernetes_manifest" "all" {
  for_each = {
    for one in provider::kubernetes::manifest_decode_multi(file("../all.yaml")) :
    one.metadata.name => one
  }
  manifest = each.value
}
"""
    text = f"# Classes\n---\n{document.format('a')}---\n{document.format('b')}---\n"
    shown = project.write({"tf/main.tf": resource, "all.yaml": text}).show()["groups"]
    assert [group["address"] for group in shown] == [
        f'kubernetes_manifest.all["{name}"]' for name in "ab"
    ]
