"""Gives each value of Kustomize's output the line that set it.

The output decides every value. The patches are applied once more here only to find their lines.
"""

from __future__ import annotations

from eksnglint.model.setting import Site
from eksnglint.model.span import Span
from eksnglint.model.text import Text
from eksnglint.render import inputs
from eksnglint.render.kustomization import Patch, get
from eksnglint.render.kustomize_stage import TAG, Stage
from eksnglint.render.merging import at, merged
from eksnglint.values.convert import to_plain
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, Map, Seq, Value


def traced(output: Value, stage: Stage, fallback: Span) -> Value:
    assert isinstance(output.data, Map)
    items = output.data.items
    tags = sorted(int(key[len(TAG) :]) for key in items if _is_tag(key, stage))
    expected = NULL
    for part in (stage.tagged[number] for number in tags):
        if not isinstance(part, Patch):
            expected = part
        elif isinstance(part.body.data, Seq):
            for operation in Cursor(part.body, "", None).children():
                expected = _after(operation, expected)
        else:
            expected = merged(expected, _without_identity(part.body))
    untagged = {key: item for key, item in items.items() if not _is_tag(key, stage)}
    start = expected.sites[0].entry if expected.sites else fallback
    return _Tracer(stage).place(Value(output.data._replace(items=untagged)), expected, "", start)


def _is_tag(key: str, stage: Stage) -> bool:
    number = key.removeprefix(TAG)
    return number != key and number.isdecimal() and int(number) < len(stage.tagged)


def _without_identity(patch: Value) -> Value:
    """A patch's kind and name only say which object it is for."""
    assert isinstance(patch.data, Map)
    items = {k: v for k, v in patch.data.items.items() if k not in ("apiVersion", "kind")}
    if (metadata := items.get("metadata")) and isinstance(metadata.data, Map):
        rest = {key: item for key, item in metadata.data.items.items() if key != "name"}
        items["metadata"] = metadata._replace(data=metadata.data._replace(items=rest))
    return patch._replace(data=patch.data._replace(items=items))


def _steps(pointer: Cursor) -> list[str]:
    steps = pointer.text().chars.split("/")[1:]
    return [step.replace("~1", "/").replace("~0", "~") for step in steps]


def _after(operation: Cursor, document: Value) -> Value:
    """One operation of RFC 6902."""
    verb, path = inputs.word(operation.get("op")), _steps(operation.get("path"))
    value = operation.get("value").value
    if verb in ("move", "copy"):
        origin = _steps(operation.get("from"))
        value = at(document, origin)
        document = _edited(document, origin, None, False) if verb == "move" else document
    elif value and value.sites:
        # Its key here is `value`, so an edit may replace it, but neither rename nor remove it.
        site = value.sites[-1]._replace(key=None)
        is_plain = inputs.is_plain_yaml(value.sites[-1]) and not isinstance(value.data, Map | Seq)
        value = value._replace(sites=(site._replace(syntax="value" if is_plain else "computed"),))
    return document if verb == "test" else _edited(document, path, value, verb != "replace")


def _edited(value: Value, path: list[str], new: Value | None, inserts: bool) -> Value:
    """None removes."""
    if not path:
        return new or value
    step, data = path[0], value.data
    if path[1:]:
        new, inserts = _edited(at(value, [step]) or NULL, path[1:], new, inserts), False
    if isinstance(data, Map):
        items = {key: item for key, item in data.items.items() if key != step}
        return value._replace(data=data._replace(items=items | ({step: new} if new else {})))
    if isinstance(data, Seq):
        members = list(data.items)
        index = int(step) if step.isdecimal() else len(members)
        members[index : index + (0 if inserts and new else 1)] = [new] if new else []
        return value._replace(data=data._replace(items=tuple(members)))
    return value


class _Tracer:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def place(self, output: Value, expected: Value | None, key: str, around: Span) -> Value:
        data, like = output.data, expected.data if expected else None
        if expected and expected.sites:
            sites, around = expected.sites, expected.sites[0].entry
        else:
            sites = (_computed(around),)
        if isinstance(data, Map):
            items = {
                name: self.place(item, at(expected, [name]), name, around)
                for name, item in data.items.items()
            }
            is_same = isinstance(like, Map) and len(like.maybe) == len(data.maybe)
            maybe = (
                like.maybe
                if isinstance(like, Map) and is_same
                else [(name, self.place(item, None, key, around)) for name, item in data.maybe]
            )
            body = like.body if isinstance(like, Map) else None
            return Value(data._replace(items=items, maybe=tuple(maybe), body=body), sites)
        if isinstance(data, Seq):
            if expected and isinstance(like, Seq) and like.maybe:
                return expected
            members = tuple(
                self.place(item, at(expected, [index]), key, around)
                for index, item in enumerate(data.items)
            )
            body = like.body if isinstance(like, Seq) else None
            return Value(data._replace(items=members, body=body), sites)
        if expected and expected.sites and _is_same(output, expected):
            return expected
        return self._changed(output, key, around)

    def _changed(self, output: Value, key: str, around: Span) -> Value:
        """By a replacement, a generator or a transformer such as `namePrefix`."""
        replaced = [
            (replacement, path)
            for replacement in self._stage.replacements
            for target in get(replacement, "targets").children()
            for path in get(target, "fieldPaths").children()
            if key in path.text().chars.split(".")[-2:]
        ]
        site = _computed(replaced[-1][1].place.span if replaced else around)
        sources = [*self._stage.settings, *self._sources([pair[0] for pair in replaced])]
        alike = {id(source): source for source in sources if _is_same(output, source)}
        if len(alike) == 1:
            (source,) = alike.values()
            data = source.data if isinstance(output.data, Text) else output.data
            return output._replace(data=data, sites=(*source.sites, site))
        if isinstance(output.data, Text):
            text = Text.computed(output.data.chars, site.entry)._replace(holes=output.data.holes)
            output = output._replace(data=text)
        return output._replace(sites=(site,))

    def _sources(self, replacements: list[Cursor]) -> list[Value]:
        objects = [part for part in self._stage.tagged if not isinstance(part, Patch)]
        return [
            value
            for replacement in replacements
            for source in [get(replacement, "source")]
            for document in objects
            if inputs.identity(document)[1] == get(source, "name").text().chars
            if (value := at(document, get(source, "fieldPath").text().chars.split(".")))
        ]


def _computed(span: Span) -> Site:
    return Site(span, None, span, "computed")


def _is_same(output: Value, source: Value) -> bool:
    return str(to_plain(output)).lower() == str(to_plain(source)).lower() and (
        not isinstance(output.data, Text) or to_plain(output) == to_plain(source)
    )
