"""What the tests share: a project on disk, and short ways to write Terraform."""

import json
import subprocess
import textwrap
from pathlib import Path

from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, settings

from eksnglint.cli import main

REPOSITORY = Path(__file__).resolve().parent.parent
FIXTURES = REPOSITORY / "fixtures"


# For properties whose examples each run the linter: the same few every time, and no shrinking.
SLOW_EXAMPLES = settings(
    max_examples=20,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def module(group, version="20.37.2", arguments="", name="main"):
    """A module call with one managed group. The group's first line is line 7."""
    body = textwrap.indent(textwrap.dedent(group).strip("\n"), " " * 6)
    return (
        'module "eks" {\n'
        '  source  = "terraform-aws-modules/eks/aws"\n'
        f'  version = "{version}"\n\n'
        f"  eks_managed_node_groups = {{\n    {name} = {{\n{body}\n    }}\n  }}\n"
        + (f"\n{textwrap.indent(textwrap.dedent(arguments).strip(), '  ')}\n" if arguments else "")
        + "}\n"
    )


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def git(self, *arguments, **options):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **options)

    def run(self, *arguments, **options):
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    def check(self, *arguments):
        return json.loads(self.run("check", "--format", "json", *arguments).stdout)

    def show(self, *arguments):
        return json.loads(self.run("show", "--format", "json", *arguments).stdout)

    def places(self, rule, *arguments):
        """Each `path:line` at which a rule is reported, in a run without errors."""
        report = self.check("--select", rule, *arguments)
        assert report["errors"] == []
        return [f"{finding['path']}:{finding['line']}" for finding in report["findings"]]


def commit(project, files):
    project.write(files)
    project.git("init", "-b", "main")
    project.git("add", ".")
    project.git("commit", "-m", "applied")


def report(project, *arguments):
    found = json.loads(project.run("diff", "--format", "json", *arguments).stdout)
    assert found["errors"] == []
    return found


def effects(found):
    return {one["key"] or one["address"]: one["effect"] for one in found["changes"]}


def warnings(found):
    return " ".join(text for change in found["changes"] for text in change["warnings"])
