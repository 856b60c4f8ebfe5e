"""Reading a long YAML document on demand gives what reading all of it gives."""

import pytest

from eksnglint.model.span import Source, Span
from eksnglint.model.text import Text
from eksnglint.values.convert import to_plain
from eksnglint.values.value import LazyItems, Map
from eksnglint.values.yaml_on_demand import read_on_demand
from eksnglint.values.yaml_reader import read_documents

LONG = "spec:\n" + "".join(f"  key{n}: [a, {n}, {{b: no}}]\n" for n in range(200))


def read(chars):
    text = Text.of_file(Source("/a.yaml", chars))
    return text, Span(text.pieces[0].span.source, 0, 0)


def places(value):
    yield value.sites
    if isinstance(value.data, Map):
        for member in value.data.items.values():
            yield getattr(member.data, "body", None)
            yield from places(member)


def test_a_long_map_inside_the_document_waits_too():
    assert isinstance(read_on_demand(*read(LONG)).data.items["spec"].data.items, LazyItems)


@pytest.mark.parametrize(
    "rest",
    [
        "kind: A\n",
        "items:\n- a\n- b: 010\n# note\nlast: |\n  text\n\n  kind: B\n",
        "spec: again",
        "empty:\n",
        "  items:\n  - a\n# note\n  last: |\n    text\n\n\nkind: A\n",
        "  last: 1 # note\n",
        "  empty:\n",
        '  a: "one\n  b: two"\n',
        "  <<: {merged: 1}\n  on: 1\n",
    ],
)
@pytest.mark.parametrize("lead", ["", "# note\n---\n\n"])
def test_the_same_values_at_the_same_places(lead, rest):
    arguments = read(lead + LONG + rest)
    lazy, (whole,) = read_on_demand(*arguments), read_documents(*arguments, as_terraform=True)
    assert to_plain(lazy) == to_plain(whole)
    assert list(places(lazy)) == list(places(whole))


@pytest.mark.parametrize(
    "rest",
    [
        'a: "one\nb: two"\n',
        "a: &x 1\nb: *x\n",
        "---\na: 1\n",
        "a: [\n",
        '"quoted": 1\n',
        "on: 1\n",
        "a: {b: 1,\nc: 2}\n",
    ],
)
def test_entries_that_do_not_stand_alone_are_left_to_the_full_reader(rest):
    assert read_on_demand(*read(LONG + rest)) is None
