"""`--fix` and `--diff`. Each folder of fixtures/fixes has a project before and after."""

import os
import stat

import pytest
from support import FIXTURES, module

from eksnglint.fix.loop import FixLoop

CASES = sorted((FIXTURES / "fixes").iterdir())
FAULTY = module("disk_size = 100")
SAVED_AS = {
    "as is": lambda text: text,
    "crlf and mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
}


def texts(folder, save):
    return {path.name: save(path.read_text()) for path in folder.iterdir()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("how", ["--fix", "--diff"])
def test_result(project, case, saved_as, how):
    before, after = (texts(case / side, SAVED_AS[saved_as]) for side in ("before", "after"))
    result = project.write(before).run(how, "--unsafe-fixes", "--show-user-data")
    if how == "--diff":
        assert {name: project.read(name) for name in before} == before
        project.git("apply", input=result.stdout_bytes)
    assert {name: project.read(name) for name in after} == after
    assert project.run("--diff").stdout == ""


def test_mode_links_and_mixed_line_ends_stay(project):
    project.write({"real.inc": "# first\r\n" + FAULTY})
    (project.folder / "main.tf").symlink_to("real.inc")
    os.chmod("real.inc", 0o750)
    project.run("--fix")
    assert project.read("real.inc").startswith("# first\r\nmodule")
    assert project.read("real.inc").count("\r") == 1
    assert "volume_size = 100" in project.read("real.inc")
    assert stat.S_IMODE(os.stat("real.inc").st_mode) == 0o750
    assert sorted(os.listdir()) == ["main.tf", "real.inc"]
    assert os.path.islink("main.tf")


def test_a_file_that_fmt_would_change_is_not_realigned(project):
    project.write({"main.tf": module('min_size = 0\nmax_capacity = 5\ncapacity_type    = "SPOT"')})
    project.run("--fix", "--unsafe-fixes", "--select", "unknown-node-group-key")
    assert project.read("main.tf") == module(
        'min_size = 0\nmax_size = 5\ncapacity_type    = "SPOT"'
    )


def with_groups(groups, rest=""):
    return module("").replace("{\n    main = {\n\n    }\n  }", groups)[:-2] + rest + "}\n"


DEFAULT_SIZE = "  eks_managed_node_group_defaults = { disk_size = 80 }\n"
SUGGESTIONS = {
    "groups on different systems": with_groups(
        '{ al = {}, br = { ami_type = "BOTTLEROCKET_x86_64" } }', DEFAULT_SIZE
    ),
    "another group uses the value": with_groups(
        "{ al = {}, own = { use_custom_launch_template = false } }", DEFAULT_SIZE
    ),
    "the type would discard the key": with_groups("var.groups")
    + 'variable "groups" {\n  type = map(object({ disk_size = optional(number) }))\n'
    "  default = { main = { disk_size = 80 } }\n}\n",
    "the mapping has another size": module(
        "disk_size = 80\nblock_device_mappings = { a = { device_name = "
        '"/dev/xvda", ebs = { volume_size = 200 } } }'
    ),
    "another expression reads the key": with_groups("local.groups")
    + "locals {\n  groups = { main = { disk_size = 80 } }\n}\n"
    + 'output "size" {\n  value = local.groups.main.disk_size\n}\n',
    "map(any) needs one type": with_groups("var.groups")
    + 'variable "groups" {\n  type = map(any)\n'
    + "  default = { big = { disk_size = 80 }, off = { disk_size = null } }\n}\n",
    "both branches need one type": with_groups(
        "true ? { main = { disk_size = 80 } } : { main = { disk_size = null } }"
    ),
    "the mapping is in one branch": module(
        "disk_size = 80\nblock_device_mappings = false ? local.other : {}"
    ),
    "the mapping is picked by a key": module(
        'disk_size = 80\nblock_device_mappings = local.by_env["dev"]'
    )
    + "locals {\n  by_env = { dev = {}, prod = {} }\n}\n",
    "an expression gives the default size for now": module("disk_size = local.size")
    + "locals {\n  size = 20\n}\n",
    "it would shrink the disk": module("disk_size = 8"),
}


@pytest.mark.parametrize("name", SUGGESTIONS)
def test_an_edit_that_would_be_wrong_stays_a_suggestion(project, name):
    report = project.write({"main.tf": SUGGESTIONS[name]}).check(
        "--fix", "--select", "disk-size-ignored"
    )
    (finding,) = report["findings"]
    assert project.read("main.tf") == SUGGESTIONS[name]
    assert "block_device_mappings" in finding["help"]
    assert not finding["fix"] or (finding["fix"]["held_back"] and not finding["fix"]["automatic"])


@pytest.mark.parametrize("rules", ["all", "unknown-node-group-key"])
def test_a_fix_that_brings_as_bad_a_finding_is_not_made(project, rules):
    project.write({"main.tf": module("min_capacity = 2")}).run(
        "--fix", "--unsafe-fixes", "--select", rules, "--ignore", "unencrypted-data-volume"
    )
    assert project.read("main.tf") == module("min_capacity = 2")


def test_a_shared_module_is_not_edited_for_one_root_at_another_roots_cost(project):
    def root(custom):
        return f'module "a" {{\n  source = "../wrapper"\n  custom = {custom}\n}}\n'

    wrapper = 'variable "custom" {}\n' + module(
        "use_custom_launch_template = var.custom\ndisk_size = 80"
    )
    project.write(
        {"a/main.tf": root("true"), "b/main.tf": root("false"), "wrapper/main.tf": wrapper}
    ).git("init")
    for path in (".", "a", "a/main.tf"):
        assert project.run("--fix", "--select", "disk-size-ignored", path).exit_code == 1
        assert project.read("wrapper/main.tf") == wrapper


def test_an_edit_must_hold_in_every_environment(project):
    text = 'variable "custom" {}\n' + module(
        "use_custom_launch_template = var.custom\ndisk_size = 80"
    )
    project.write({"main.tf": text, "a.tfvars": "custom = true", "b.tfvars": "custom = false"})
    for arguments in ([], ["--var-file", "a.tfvars"]):
        assert project.run("--fix", "--select", "disk-size-ignored", *arguments).exit_code == 1
        assert project.read("main.tf") == text


def test_a_file_that_changed_since_it_was_read_is_refused(project, monkeypatch):
    run = FixLoop.run
    monkeypatch.setattr(
        FixLoop, "run", lambda *given: (run(*given), project.write({"main.tf": FAULTY + "# new\n"}))
    )
    result = project.write({"main.tf": FAULTY}).run("--fix")
    assert (result.exit_code, project.read("main.tf")) == (2, FAULTY + "# new\n")
    assert "changed while it was being checked" in result.stderr


def test_a_required_variable_that_every_environment_sets_does_not_block_a_fix(project):
    text = 'variable "ami" {}\n' + module("ami_type = var.ami\ndisk_size = 80")
    project.write({"main.tf": text, "a.tfvars": 'ami = "BOTTLEROCKET_x86_64"'})
    assert project.run("--fix", "--var-file", "a.tfvars").exit_code == 0
    assert "/dev/xvdb" in project.read("main.tf")


def test_a_size_that_cannot_be_resolved_is_still_moved(project):
    project.write({"main.tf": 'variable "size" {}\n' + module("disk_size = var.size")})
    assert project.run("--fix").exit_code == 0
    assert "volume_size = var.size," in project.read("main.tf")


@pytest.mark.parametrize(("given", "gib"), [("{ disk_size = 100 }", 100), ("{}", 20)])
def test_a_wrappers_merge_is_not_made_to_override_its_callers(project, given, gib):
    wrapper = 'variable "group" {}\n' + with_groups("{ main = merge(var.group, { max_size = 4 }) }")
    project.write(
        {
            "m/main.tf": wrapper,
            "main.tf": f'module "m" {{\n  source = "./m"\n  group = {given}\n}}\n',
        }
    )
    project.run("--fix")
    assert project.read("m/main.tf") == wrapper
    assert project.show()["groups"][0]["volumes"][0]["size_gib"] == gib


@pytest.mark.parametrize(("reader", "is_fixed"), [("", True), ("local.ebs.encrypted", False)])
def test_a_value_that_other_resources_read_is_not_changed(project, reader, is_fixed):
    group = module('block_device_mappings = { a = { device_name = "/dev/xvda", ebs = local.ebs } }')
    database = f'resource "aws_db_instance" "a" {{\n  storage_encrypted = {reader or "false"}\n}}\n'
    project.write({"main.tf": "locals {\n  ebs = { encrypted = false }\n}\n" + group + database})
    assert bool(project.check("--fix")["fixed"]) == is_fixed


def test_an_inherited_expression_is_not_frozen_into_a_variable_file(project):
    mapping = '{ a = { device_name = "/dev/xvda", ebs = { encrypted = var.on } } }'
    defaults = f"  eks_managed_node_group_defaults = {{ block_device_mappings = {mapping} }}\n"
    variables = 'variable "groups" {}\nvariable "on" {\n  default = true\n}\n'
    project.write({"main.tf": variables + with_groups("var.groups", defaults)})
    project.write({"terraform.tfvars": "groups = { main = { disk_size = 80 } }\n"})
    report = project.check("--fix")
    assert (report["fixed"], len(report["findings"])) == ([], 1)


def test_a_patch_that_leaves_the_working_folder_applies_at_the_top(project, monkeypatch):
    project.write({"a/main.tf": FAULTY, "b/main.tf": FAULTY}).git("init")
    monkeypatch.chdir("a")
    project.git("apply", input=project.run("--diff", ".", "../b").stdout_bytes)
    assert project.read("a/main.tf") == project.read("b/main.tf") != FAULTY
