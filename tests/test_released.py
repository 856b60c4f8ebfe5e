"""What programs and pipelines that were written for the first release rely on."""

import json

import pytest
from support import module

import eksnglint

FIX_FIELDS = ("description", "replaces_nodes", "edits", "automatic", "preview", "shows_secret",
    "delivers_gib")  # fmt: skip


@pytest.mark.parametrize(
    ("group", "automatic"),
    [
        ("disk_size = 100", True),
        ("disk_size = 8", False),
        ('additional_security_group_ids = ["sg-1"]', False),
    ],
)
def test_a_fix_keeps_its_fields_in_their_order(project, group, automatic):
    project.write({"main.tf": module(group)})
    (finding,) = eksnglint.check(select=["disk-size-ignored", "unknown-node-group-key"]).findings
    assert finding.fix._fields[: len(FIX_FIELDS)] == FIX_FIELDS
    assert finding.fix._asdict()["automatic"] is automatic
    assert bool(finding.fix.why_not) is not automatic


def test_the_rules_are_listed_beside_a_broken_configuration(project):
    result = project.write({".eksnglint.yaml": "ignore: [disk-size]"}).run(
        "rules", "--format", "json"
    )
    assert result.exit_code == 0
    assert "disk-size-ignored" in json.dumps(json.loads(result.stdout))
    assert "no policies are listed: .eksnglint.yaml:1" in result.stderr
    assert project.run("rules", "--config", ".eksnglint.yaml").exit_code == 2


def test_a_further_document_with_no_policies_is_passed_over(project):
    project.write({"main.tf": module(""), ".eksnglint.yaml": "ignore: []\n---\n- a remark\n"})
    assert project.run().exit_code == 0


def test_a_missing_baseline_says_how_to_make_it(project):
    result = project.write({"main.tf": module(""), ".eksnglint.yaml": "baseline: b.json"}).run()
    assert result.exit_code == 2
    assert result.stderr.startswith("error: b.json: ")
    assert "create it with --write-baseline b.json" in result.stderr
