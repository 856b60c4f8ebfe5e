"""The schema for editors, and the samples in the docs, agree with the code that reads the file."""

import json
import re
import runpy

import pytest
import yaml
from jsonschema import Draft202012Validator
from support import REPOSITORY, module

from eksnglint.config.config_file import schema
from eksnglint.config.settings import Config

SAMPLES = [
    sample
    for page in ("configuration.md", "policies.md")
    for sample in re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.S)
]
NAMED_BY_THE_SAMPLES = {
    "live/common.tfvars": "",
    "live/prod.tfvars": "",
    "vendor/eks-cluster/main.tf": "",
    "vendor/platform/policies.yaml": "- {name: shared, require: {kind: {const: managed}}}",
    ".eksnglint.json": json.dumps({"version": 1, "findings": []}),
}


def test_the_schema_is_up_to_date():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "config_schema.py"))
    assert script["FILE"].read_text() == script["render"](), "run python scripts/config_schema.py"
    Draft202012Validator.check_schema(schema())


def test_every_setting_has_a_key_that_the_docs_explain():
    keys = set(schema()["properties"]) - {"version"}
    assert keys == {field.replace("_", "-") for field in Config._fields} - {"folder"}
    page = (REPOSITORY / "docs/configuration.md").read_text()
    assert [key for key in keys if f"`{key}`" not in page] == []


@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
def test_both_accept_the_samples(project, sample):
    Draft202012Validator(schema()).validate(yaml.safe_load(sample))
    project.write({".eksnglint.yaml": sample, "main.tf": module(""), **NAMED_BY_THE_SAMPLES})
    report = project.check()
    assert (report["errors"], report["summary"]["groups"]) == ([], 1)


@pytest.mark.parametrize(
    "text",
    [
        "selct: [all]",
        "version: 2",
        "fail-on: always",
        "severity: {floating-ami: fatal}",
        "environments: [{nam: prod}]",
        "module-paths: [a]",
        "policies: [{name: a}]",
        "policies: [{name: a b, require: {os: {const: al2}}}]",
        "policies: [{name: a, require: {data_volume.size: {minimum: 1}}}]",
    ],
)
def test_both_refuse_a_mistake(project, text):
    assert not Draft202012Validator(schema()).is_valid(yaml.safe_load(text))
    assert project.write({".eksnglint.yaml": text}).run().exit_code == 2
