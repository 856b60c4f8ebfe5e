"""Imports are most of a small run, so it loads no reader that it has nothing for."""

import subprocess
import sys

from support import module

NOT_NEEDED = (
    "yaml",
    "lark",
    "regex",
    "multiprocessing",
    "eksnglint.changes",
    "eksnglint.render",
    "eksnglint.schema",
    "eksnglint.sources.karpenter",
    "eksnglint.userdata.bottlerocket",
    "eksnglint.userdata.shell",
)


def test_a_plain_call_of_the_module_loads_no_other_reader(project):
    project.write({"main.tf": module("")})
    code = "import sys, eksnglint; assert eksnglint.check().group_count; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "eksnglint.checks" in loaded
    assert not set(loaded).intersection(NOT_NEEDED)
