import json

import pytest
from support import FIXTURES, module

FAULTY = module("disk_size = 100")


@pytest.fixture
def accepted(project):
    result = project.write({"live/main.tf": FAULTY}).run("--write-baseline", "baseline.json")
    assert result.exit_code == 0
    return project


def test_the_format_is_stable(accepted):
    assert accepted.read("baseline.json") == (FIXTURES / "stored" / "baseline-v2.json").read_text()


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_baseline_hides_what_it_hid(project, version):
    stored = (FIXTURES / "stored" / f"baseline-v{version}.json").read_text()
    project.write({"live/main.tf": FAULTY, "baseline.json": stored})
    assert "2 hidden by the baseline" in project.run("--baseline", "baseline.json").stdout


def test_entries_survive_moved_lines_new_values_and_another_working_folder(accepted, monkeypatch):
    accepted.write({"live/main.tf": "\n\n" + module("max_size = 9\ndisk_size = 120", "19.21.0")})
    monkeypatch.chdir("live")
    result = accepted.run("--baseline", "../baseline.json")
    assert (result.exit_code, result.stdout) == (
        0,
        "No findings in 1 node group (2 hidden by the baseline).\n",
    )


def test_a_new_group_with_an_old_fault_is_reported(accepted):
    accepted.write(
        {
            "live/main.tf": FAULTY.replace(
                "    main = {", "    fresh = { disk_size = 70 }\n    main = {"
            )
        }
    )
    findings = accepted.check("--baseline", "baseline.json")["findings"]
    assert [[group["key"] for group in finding["groups"]] for finding in findings] == [
        ["fresh"]
    ] * 2


def test_fix_leaves_accepted_findings_alone(accepted):
    accepted.run("--fix", "--baseline", "baseline.json")
    assert accepted.read("live/main.tf") == FAULTY


def test_an_incomplete_run_keeps_the_old_baseline(accepted):
    before = accepted.read("baseline.json")
    result = accepted.write({"live/main.tf": FAULTY[:-3]}).run("--write-baseline", "baseline.json")
    assert (result.exit_code, accepted.read("baseline.json")) == (2, before)
    assert "not written" in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [("{\n<<<<<<<", "baseline.json:2: invalid JSON"), ("[]", "not a file that"),
     (json.dumps({"version": 3}), "versions 1 and 2 only"), (None, "cannot be read")],
)  # fmt: skip
def test_a_bad_file_is_named(project, content, message):
    result = project.write({"baseline.json": content} if content else {}).run(
        "--baseline", "baseline.json"
    )
    assert result.exit_code == 2
    assert message in result.stderr


def sized(expression):
    return module(f"disk_size = {expression}") + 'variable "size" {\n  default = null\n}\n'


CALLER = 'module "nodes" {\n  source = "../nodes"\n  size   = %s\n}\n'
LISTED = "environments:\n" + "".join(
    f"  - {{name: {name}, root: ., var-files: [{name}.tfvars]}}\n" for name in ("dev", "prod")
)
# Each way to have two environments: the files, where PROD is prod's size, and how to choose one.
ESTATES = {
    "workspaces": (
        {"main.tf": sized("{ dev = 100, prod = PROD }[terraform.workspace]")},
        "--workspace {}",
    ),
    "variable files": (
        {"main.tf": sized("var.size"), "dev.tfvars": "size = 100", "prod.tfvars": "size = PROD"},
        "--var-file {}.tfvars",
    ),
    "configured": (
        {
            "main.tf": sized("var.size"),
            "dev.tfvars": "size = 100",
            "prod.tfvars": "size = PROD",
            ".eksnglint.yaml": LISTED,
        },
        "--var-file {}.tfvars",
    ),
    "roots": (
        {
            "nodes/main.tf": sized("var.size > 0 ? 100 : null"),
            "dev/main.tf": CALLER % 100,
            "prod/main.tf": CALLER % "coalesce(PROD, 0)",
        },
        "{}",
    ),
}


@pytest.mark.parametrize("estate", ESTATES)
@pytest.mark.parametrize("is_written_for_dev_alone", [False, True])
def test_what_is_accepted_in_dev_is_reported_in_prod(project, estate, is_written_for_dev_alone):
    files, choice = ESTATES[estate]

    def with_prod(size):
        project.write({name: text.replace("PROD", size) for name, text in files.items()})

    def status(*arguments):
        return project.run("--select", "disk-size-ignored", *arguments).exit_code

    dev, prod = (choice.format(name).split() for name in ("dev", "prod"))
    with_prod("null")
    assert status(*dev) == 1
    status("--write-baseline", "accepted.json", *dev * is_written_for_dev_alone)
    assert status("--baseline", "accepted.json") == 0
    with_prod("100")
    assert [status("--baseline", "accepted.json", *run) for run in ([], dev, prod)] == [1, 0, 1]


@pytest.mark.parametrize("name", ['"shop"', '"shop-${terraform.workspace}"'])
def test_a_workspace_that_decides_nothing_keeps_what_was_accepted(project, name):
    project.write({"main.tf": module(f"disk_size = 100\nname = {name}")})
    project.run("--write-baseline", "accepted.json")
    assert project.run("--baseline", "accepted.json", "--workspace", "dev").exit_code == 0


def test_version_1_holds_in_every_environment(project):
    project.write(
        {
            "live/main.tf": module("disk_size = { dev = 100, prod = 90 }[terraform.workspace]"),
            "baseline.json": (FIXTURES / "stored" / "baseline-v1.json").read_text(),
        }
    )
    assert project.run("--baseline", "baseline.json").exit_code == 0


def test_an_environment_that_was_mended_is_stale(project):
    code = module("disk_size = { dev = 100, prod = 90 }[terraform.workspace]")
    project.write({"main.tf": code}).run("--write-baseline", "accepted.json")
    project.write({"main.tf": code.replace("90", "null")})
    assert "1 baseline entry is stale" in project.run("--baseline", "accepted.json").stdout


@pytest.mark.parametrize("environments", ["default", [1], None])
def test_environments_must_be_a_list_of_names(accepted, environments):
    content = json.loads(accepted.read("baseline.json"))
    content["findings"][0]["environments"] = environments
    result = accepted.write({"baseline.json": json.dumps(content)}).run(
        "--baseline", "baseline.json"
    )
    assert (result.exit_code, "not a file that" in result.stderr) == (2, True)
