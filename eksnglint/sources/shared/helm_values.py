"""The values that a Helm release passes to its chart."""

from __future__ import annotations

import re
from functools import reduce

from eksnglint.model.text import HOLE
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import NULL, InvalidValue, Map, Value, mapping, unknown

_OVERRIDES = ("set_wo", "set_sensitive", "set_list", "set")


class HelmValues:
    def __init__(self, release: Cursor) -> None:
        self._release = release
        self._documents = documents_of(release)

    def whole(self, path: list[str]) -> Value:
        """Returns the value at `path`, with maps merged as Helm merges them."""
        given = [node.value for document in self._documents if (node := document.get(*path)).value]
        last = self.get(*path).value
        if last and not any(last is value for value in given):
            given = [last]
        prefix = re.compile(re.escape(".".join(path)) + r"[.\[]")
        for override in (
            child for key in _OVERRIDES for child in self._release.get(key).children()
        ):
            if prefix.match(name := override.get("name").text().chars):
                reason = f"the release sets {name} inside it"
                return unknown(reason).made_by("set", override.value, *given)
        return reduce(_merged, given, NULL)

    def get(self, *path: str) -> Cursor:
        """Returns the last value set at `path`. Use `whole` for maps, which Helm merges."""
        for key in _OVERRIDES:
            overrides = self._release.get(key)
            if overrides.partial:
                return Cursor(unknown(overrides.reason), key, self._release.place)
            for override in reversed(overrides.children()):
                name = override.get("name")
                pattern = ".*".join(map(re.escape, name.text().chars.split(HOLE, 3)))
                if re.fullmatch(pattern, ".".join(path)):
                    return name if name.unknown else override.get("value")
        given = [node for document in self._documents if not (node := document.get(*path)).absent]
        return given[-1] if given else Cursor(None, path[-1], self._release.place)


def is_published(release: Cursor) -> bool:
    """Whether the chart comes from a repository, and is not a local one of the same name."""
    repository = release.get("repository")
    return (
        repository.unknown or "://" in repository.text().chars + release.get("chart").text().chars
    )


def _merged(under: Value, over: Value) -> Value:
    if not (isinstance(under.data, Map) and isinstance(over.data, Map)):
        return over
    items = dict(under.data.items)
    items |= {key: _merged(items.get(key, NULL), value) for key, value in over.data.items.items()}
    merged = mapping(items, (*under.data.maybe, *over.data.maybe), over.data.body)
    return merged._replace(sites=over.sites)


def documents_of(release: Cursor) -> list[Cursor]:
    values = release.get("values")
    unseen = Cursor(unknown(values.reason).made_by("values", values.value), "values", release.place)
    documents = []
    for text in values.children():
        if text.value and text.value.encodes and isinstance(text.value.encodes.data, Map):
            documents.append(Cursor(text.value.encodes, "values", text.place))
            continue
        from eksnglint.values.yaml_reader import read_documents

        try:
            found = read_documents(text.text(), text.place.span)
        except InvalidValue:
            documents.append(unseen)
            continue
        documents += [Cursor(value, "values", text.place) for value in found]
        documents += [unseen] if text.unknown and not found else []
    return [*documents, *([unseen] if values.partial else [])]
