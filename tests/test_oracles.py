"""The comparison with a module's source can agree, and can fail. This module is a stand-in."""

import subprocess
import sys

from support import REPOSITORY, module

SOURCE = {
    "eks/main.tf": """
variable "eks_managed_node_groups" {}
module "eks_managed_node_group" {
  source   = "./group"
  for_each = var.eks_managed_node_groups
  settings = each.value
}
""",
    "eks/group/main.tf": """
variable "settings" {}
resource "aws_eks_node_group" "this" {
  count     = 1
  disk_size = var.settings.disk_size
  scaling_config {
    min_size     = 1
    max_size     = 3
    desired_size = 1
  }
}
""",
}


def test_a_release_that_changes_a_default_is_named(project):
    project.write(SOURCE)
    changed = SOURCE["eks/group/main.tf"].replace("= 3", "= 9")
    project.git("-C", "eks", "init")
    for tag, files in (("v20.37.1", {}), ("v20.37.2", {"eks/group/main.tf": changed})):
        project.write(files)
        for command in (["add", "."], ["commit", "-m", tag], ["tag", tag]):
            project.git("-C", "eks", *command)
    project.write({"case/main.tf": module("disk_size = 50\nuse_custom_launch_template = false")})
    script = REPOSITORY / "scripts" / "oracles" / "compare_module.py"
    command = [sys.executable, script, "eks", "case", "--releases", "20.*"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    lines = done.stdout.splitlines()
    difference = "aws_eks_node_group: scaling_config.max_size: the model says 3, the source 9"
    assert lines[lines.index(difference) + 1] == "  in 20.37.2: case"
    assert not any("disk_size" in line or "min_size" in line for line in lines)
