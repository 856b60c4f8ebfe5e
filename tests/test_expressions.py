"""The evaluator against results recorded from real Terraform."""

import json
from pathlib import Path

import pytest

from eksnglint.hcl.document import read_body
from eksnglint.hcl.trees import TreeCache
from eksnglint.model.span import Source
from eksnglint.model.text import HOLE
from eksnglint.terraform.evaluator import evaluate
from eksnglint.terraform.scope import Evaluation, Scope
from eksnglint.values.convert import to_plain
from eksnglint.values.value import InvalidValue, unknown
from eksnglint.workspace.files import Files

RECORDED = json.loads(
    (Path(__file__).parent.parent / "fixtures/expressions/recorded.json").read_text()
)


def result_of(expression):
    trees = TreeCache()
    body = read_body(Source("test.tf", f"x = {expression}\n"), trees)
    scope = Scope(Evaluation("/", Files("/nowhere"), trees), names={"u": unknown("")}, strict=True)
    return to_plain(evaluate(body.attributes["x"].value, scope))


@pytest.mark.parametrize("row", RECORDED["results"], ids=lambda row: row["expression"])
def test_agrees_with_terraform(row):
    if row.get("fails"):
        with pytest.raises(InvalidValue):
            result_of(row["expression"])
    else:
        assert json.dumps(result_of(row["expression"])) == json.dumps(row["value"])


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("{ a = u, b = 1 }.b", 1),
        ("length([u, 1])", 2),
        ('"a-${u}-b"', f"a-{HOLE}-b"),
        ('format("%s=%d", u, 1)', f"{HOLE}=1"),
        ("merge(u, { a = 1 }).a", 1),
        ("merge({ a = 1 }, u).a", HOLE),
        ("merge({ a = 1 }, u ? { b = 2 } : {}).a", 1),
        ("try(merge({ a = 1 }, u ? { b = 2 } : {}).b, 3)", HOLE),
        ("try(merge({ a = 1 }, u ? { b = 2 } : {}).c, 3)", 3),
        ("u ? 1 : 1", 1),
        ("u ? 1 : 2", HOLE),
        ("u && false", False),
        ("u || false", HOLE),
        ("u == null", HOLE),
        ("[u] == null", False),
        ("try(u.a, 1)", HOLE),
        ("can(u.a)", HOLE),
        ('lookup(u, "a", 1)', HOLE),
        ("coalesce(u, 1)", HOLE),
        ("concat(u, [1])[0]", HOLE),
        ("length([for x in [1, 2] : x if u])", HOLE),
        ("contains([u, 1], 1)", True),
        ("contains([u, 1], 2)", HOLE),
        ("tolist([]) == []", HOLE),
        ("timestamp()", HOLE),
        ("provider::aws::arn_parse(1)", HOLE),
        ('yamldecode("a: ${u}\\nb: 1").b', 1),
    ],
)
def test_an_unknown_stays_local(expression, expected):
    assert result_of(expression) == expected
