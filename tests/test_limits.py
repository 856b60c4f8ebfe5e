"""Hostile input is refused by name, within a cap on memory and processor time."""

import json
import resource
import subprocess
import sys

import pytest
from support import module


def using(expression, definitions=""):
    return {"main.tf": f"locals {{\n{definitions}\n}}\n" + module(f"disk_size = {expression}")}


def doubling(first, step):
    return f"a0 = {first}\n" + "".join(
        f"a{n + 1} = {step.replace('@', f'local.a{n}')}\n" for n in range(60)
    )


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
NODE_CLASS = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\n"
LOOP = "length([for n in local.r : n if {} > 0])"
HOSTILE = {
    "file size": ({"main.tf": module("") + "#" * 6_000_000}, "file size"),
    "brackets": (using("[" * 5000 + "]" * 5000), "nesting depth"),
    "strings": (using('"${' * 3000 + "1" + '}"' * 3000), "nesting depth"),
    "operators": (using(" + ".join("1" * 20_000)), "nesting depth"),
    "references": (
        using("local.a3000", "a0 = 1\n" + "".join(f"a{n + 1} = local.a{n}\n" for n in range(3000))),
        "nesting depth",
    ),
    "json": ({"main.tf": module(""), "x.tf.json": "[" * 100_000 + "]" * 100_000}, "nesting depth"),
    "modules": ({"main.tf": module("") + 'module "me" {\n  source = "./"\n}\n'}, "module depth"),
    "instances": ({"main.tf": module("", arguments="count = 1000000000")}, "instances"),
    "range": (using("length(range(1000000000))"), "value size"),
    "setproduct": (
        using("length(setproduct(range(1000), range(1000), range(1000)))"),
        "value size",
    ),
    "lists": (using("length(flatten(local.a60))", doubling("[1]", "[@, @]")), "value size"),
    "text": (using("length(local.a60)", doubling('"x"', '"${@}${@}"')), "value size"),
    "padding": (using('format("%9999999999d", 1)'), "value size"),
    "steps": (
        using(LOOP.format(LOOP.format(LOOP.format(0))), "r = range(1000)"),
        "evaluation steps",
    ),
    "heavy steps": (using("[for n in range(9999) : length(range(150000))]"), "evaluation steps"),
    "template": (
        using('templatefile("t", {})') | {"t": '${templatefile("t", {})}'},
        "nesting depth",
    ),
    "backtracking": (using(f'regex("^(a|aa)+$", "{"a" * 80}!")'), "regular expression"),
    "repeats": (using('regex("((a{999}){999}){999}", "a")'), "regular expression"),
    "aliases": ({"class.yaml": NODE_CLASS + ALIASES}, "alias expansion"),
    "yaml depth": ({"class.yaml": NODE_CLASS + "spec: " + "[" * 500 + "]" * 500}, "nesting depth"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize("name", HOSTILE)
def test_refusal_names_the_limit_and_other_roots_are_checked(project, name):
    files, limit = HOSTILE[name]
    project.write({f"bad/{path}": text for path, text in files.items()})
    project.write({"good/main.tf": module("disk_size = 100")})
    command = [sys.executable, "-m", "eksnglint", "--format", "json"]
    done = subprocess.run(command, capture_output=True, preexec_fn=cap)
    report = json.loads(done.stdout)
    assert done.returncode == 2
    assert [
        limit in error["message"] and "limit" in error["message"] for error in report["errors"]
    ] == [True]
    assert "good/main.tf" in {finding["path"] for finding in report["findings"]}
