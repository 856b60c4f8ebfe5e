"""What `--fix` and `--diff` leave alone, and say that they leave."""

from support import module


def test_a_finding_that_another_fix_takes_along_is_not_held_back(project):
    said = project.write({"main.tf": module("disk_size = 100")}).run("--diff").stderr
    assert "Would fix 1 finding" in said
    assert "cannot be fixed" not in said
    said = project.write({"main.tf": module("disk_size = 8")}).run("--diff").stderr
    assert "2 findings cannot be fixed automatically" in said


def test_a_key_in_the_baseline_does_not_move_along(project):
    text = module('disk_size = 100\ndisk_type = "gp2"')
    project.write({"main.tf": text})
    project.run("--select", "unknown-node-group-key", "--write-baseline", "b.json")
    said = project.run("--fix", "--baseline", "b.json").stdout
    assert project.read("main.tf") == text
    assert "main.tf:8, which is in the baseline" in said


def test_it_names_the_file_that_is_edited_and_all_that_the_fix_does(project):
    code = module("disk_size = var.size\ndisk_iops = 3000")
    project.write({"main.tf": code, "variables.tf": 'variable "size" {\n  default = 80\n}\n'})
    assert (
        "  main.tf: disk-size-ignored: size the data volume instead\n"
        '    which also maps /dev/xvda with volume_type = "gp3", encrypted = true\n'
        "    which also makes disk_iops take effect\n"
    ) in project.run("--diff").stderr
