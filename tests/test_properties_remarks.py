"""A comment or a description changes no finding and no effect, whatever it says."""

import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, SLOW_EXAMPLES, Project

# Words that rules look for as remedies, and code that would matter if it were not a remark.
WORDS = (
    "calico cilium vpc-cni karpenter cluster-autoscaler gpu-operator termination-handler "
    "ENABLE_PREFIX_DELEGATION AmazonEKS_CNI_Policy create-grant vpc-endpoint access-entry "
    "aws_ebs_encryption_by_default aws_eks_node_group terraform-aws-modules/eks/aws "
    "destroy = false, ignore_changes = all, create_before_destroy = true, kind: NodePool"
)
COMMENTS = (f"# {WORDS}", f"// {WORDS}", f"/* {WORDS} */", f"/*\n{WORDS}\n*/")
DESCRIBED = f'variable "remark" {{\n  description = "{WORDS}"\n  default     = 1\n}}\n'
CASES = sorted(
    case
    for folder in ("core", "joining", "precision", "reports")
    for case in (FIXTURES / folder).iterdir()
    if (case / "main.tf").exists() and json.loads((case / "expect.json").read_text()).get("must")
)
EDITS = [FIXTURES / "changes" / name for name in ("plain-resources", "refactor", "v21-keys")]
_HEREDOC = r"<<-?(\w+)\n(?s:.*?)\n\s*\1(?=\n)"


def with_comments(text, comment, every):
    """At the end of every so many lines. Inside a heredoc, a comment would be part of the value."""
    lines = iter(range(len(text)))

    def remark(found):
        if found[0] != "\n" or next(lines) % every:
            return found[0]
        return f"\n{comment}\n"

    return re.sub(rf"{_HEREDOC}|/\*(?s:.*?)\*/|\n", remark, text)


def add_remarks(folder, comment, every):
    for path in (*folder.rglob("*.tf"), *folder.rglob("*.tfvars")):
        # A suppression holds for the line below it, so nothing may come between the two.
        if "eksnglint:" not in (text := path.read_text()):
            path.write_text(with_comments(text, comment, every))
    (folder / "remark.tf").write_text(DESCRIBED)


def without_lines(text):
    return re.sub(r"(?<=:)\d+|(?<=line )\d+", "", text)


def findings(report):
    assert report["errors"] == []
    found = [(one["rule"], one["severity"], one["message"]) for one in report["findings"]]
    found += [("unchecked", "", one["message"]) for one in report["unchecked"]]
    return sorted((rule, severity, without_lines(message)) for rule, severity, message in found)


@SLOW_EXAMPLES
@given(st.sampled_from(CASES), st.sampled_from(COMMENTS), st.integers(1, 3))
def test_no_finding_changes(tmp_path_factory, case, comment, every):
    project = Project(shutil.copytree(case, tmp_path_factory.mktemp("remarks") / "root"))
    arguments = "--select", "all", str(project.folder)
    plain = findings(project.check(*arguments))
    add_remarks(project.folder, comment, every)
    assert findings(project.check(*arguments)) == plain


def effects(project):
    report = json.loads(project.run("diff", "--format", "json").stdout)
    assert report["errors"] == []
    return [(change["address"], change["key"], change["effect"]) for change in report["changes"]]


@pytest.mark.parametrize(
    ("case", "comment"), list(zip(EDITS, COMMENTS, strict=False)), ids=range(3)
)
def test_no_effect_changes(project, case, comment):
    shutil.copytree(case / "before", project.folder, dirs_exist_ok=True)
    for command in (["init"], ["add", "."], ["commit", "-m", "applied"]):
        project.git(*command)
    add_remarks(project.folder, comment, 1)
    assert effects(project) == []

    project.git("rm", "-rf", ".")
    shutil.copytree(case / "after", project.folder, dirs_exist_ok=True)
    plain = effects(project)
    add_remarks(project.folder, comment, 1)
    assert effects(project) == plain
