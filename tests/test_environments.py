"""Workspaces, TF_VAR_ variables and variable files: the values that Terraform would use."""

import pytest
from support import module

RULE = "disk-size-ignored"
SIZES = "locals {\n  sizes = { test = 30, live = 40 }\n}\n"


def asked(project, *arguments):
    return {
        one["environment"]: one["asked_disk_size"] for one in project.show(*arguments)["groups"]
    }


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("local.sizes[terraform.workspace]", {"test": 30, "live": 40}),
        ("lookup(local.sizes, terraform.workspace, 50)", {"test": 30, "live": 40, "default": 50}),
        ("try(local.sizes[terraform.workspace], 50)", {"test": 30, "live": 40, "default": 50}),
        ('"live" == terraform.workspace ? 40 : 50', {"live": 40, "default": 50}),
        ('contains(["a", "b"], terraform.workspace) ? 40 : 50', {"a": 40, "b": 40, "default": 50}),
        ("length(terraform.workspace)", {None: None}),
    ],
)
def test_workspaces_are_learnt_from_their_use(project, expression, expected):
    project.write({"main.tf": module(f"disk_size = {expression}") + SIZES})
    assert asked(project) == expected


@pytest.fixture
def by_workspace(project):
    return project.write(
        {"main.tf": module("disk_size = local.sizes[terraform.workspace]") + SIZES}
    )


def test_a_chosen_workspace(by_workspace, monkeypatch):
    monkeypatch.setenv("TF_WORKSPACE", "test")
    assert asked(by_workspace) == {None: 30}
    assert asked(by_workspace, "--workspace", "live") == {None: 40}


def test_a_configured_workspace(by_workspace):
    by_workspace.write({".eksnglint.yaml": "environments:\n  - {name: prod, workspace: live}\n"})
    assert asked(by_workspace) == {"prod": 40}


def test_a_variable_file_goes_with_the_choices_of_its_name(project):
    text = module("disk_size = local.sizes[terraform.workspace] + var.more") + SIZES
    project.write(
        {
            "main.tf": text + 'variable "more" {}',
            "live.tfvars": "more = 1",
            "test.tfvars": "more = 2",
        }
    )
    assert asked(project) == {"live.tfvars": 41, "test.tfvars": 32}
    assert asked(project, "--workspace", "live") == {"live.tfvars": 41}


def test_one_environment_by_name(project):
    text = module("disk_size = var.size") + 'variable "size" { default = 30 }'
    project.write({"main.tf": text, "envs/prod.tfvars": "size = 40"})
    assert asked(project) == {None: 30}
    assert asked(project, "--environment", "prod") == {"envs/prod.tfvars": 40}
    assert project.places(RULE, "--environment", "prod") == ["envs/prod.tfvars:1"]
    refused = project.run("--environment", "stage")
    assert refused.exit_code == 2
    assert "there are default, envs/prod.tfvars" in refused.stderr


@pytest.mark.parametrize(
    ("value", "remedy"),
    [("var.size", "--var size=VALUE"), ("length(terraform.workspace)", "--workspace NAME")],
)
def test_a_notice_names_what_to_supply(project, value, remedy):
    mapping = f"block_device_mappings = [{{ device_name = {value} }}]"
    (notice,) = project.write({"main.tf": module(mapping) + 'variable "size" {}'}).check()[
        "unchecked"
    ]
    assert remedy in notice["message"]


def test_files_and_options_outrank_the_environment(project, monkeypatch):
    project.write({"main.tf": module("disk_size = var.size") + 'variable "size" { default = 30 }'})
    monkeypatch.setenv("TF_VAR_size", "40")
    assert asked(project) == {None: 40}
    assert asked(project.write({"terraform.tfvars": "size = 50"})) == {None: 50}


@pytest.mark.parametrize(
    ("name", "type", "text", "expression"),
    [
        ("word", "string", "swordfish", "var.word"),
        ("pin", "number", "493817", "var.pin"),
        ("all", "any", '{ size = 77, word = "swordfish" }', "var.all.word"),
    ],
)
def test_a_string_from_the_environment_is_never_printed(
    project, monkeypatch, name, type, text, expression
):
    group = f'pre_bootstrap_user_data = "echo ${{{expression}}}"\ndisk_size = try(var.all.size, 50)'
    project.write({"main.tf": module(group) + f'variable "{name}" {{ type = {type} }}'})
    monkeypatch.setenv(f"TF_VAR_{name}", text)
    printed = project.run().output
    printed += project.run("show", "--show-user-data", "--format", "json").output
    assert "echo (sensitive)" in printed
    assert "swordfish" not in printed
    assert "493817" not in printed


def test_a_string_that_the_configuration_holds_is_no_secret(project, monkeypatch):
    text = module("disk_size = local.all[var.site].size") + 'variable "site" {}\n'
    project.write({"main.tf": text + "locals {\n  all = { oslo = { size = 44 } }\n}\n"})
    monkeypatch.setenv("TF_VAR_site", "oslo")
    assert asked(project) == {None: 44}


def test_a_variable_that_no_root_declares(project):
    project.write({"main.tf": module("disk_size = var.size") + 'variable "size" {}'})
    assert "declares the variable sise; did you mean size?" in project.run("--var", "sise=1").stderr
    assert "declares the variable" not in project.run("--var", "size=1").stderr


def test_variable_files_beside_a_root(project):
    root = module("disk_size = var.size") + 'variable "size" { default = 20 }'
    project.write(
        {"tf/main.tf": root, "dns/main.tf": 'variable "zone" {}', "envs/prod.tfvars": "size = 40"}
    )
    for path in (".", "tf", "envs/prod.tfvars"):
        assert "envs/prod.tfvars:1" in project.places(RULE, path)
    project.write({"dns/main.tf": 'variable "size" {}'})
    assert "envs/prod.tfvars:1" in project.places(RULE)
    project.write({"envs/dns.tfvars": "size = 60"})
    assert "envs/dns.tfvars:1" not in project.places(RULE)


@pytest.mark.parametrize(("workspace", "notices"), [("prdo", 1), ("prod", 0)])
def test_a_workspace_that_a_map_lacks_is_named(project, workspace, notices):
    project.write({"main.tf": module("max_size = { prod = 9 }[terraform.workspace]")})
    said = [one["message"] for one in project.check("--workspace", workspace)["unchecked"]]
    assert said == ["has no key for the workspace prdo; did you mean prod?"] * notices
