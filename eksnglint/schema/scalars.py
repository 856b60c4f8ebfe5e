"""Whether one value has its field's type, and is within its enum, pattern and bounds."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from eksnglint.data.schemas import Field
from eksnglint.model.change import Advice, SetValue
from eksnglint.model.spelling import near_miss
from eksnglint.model.text import Text
from eksnglint.schema.formats import format_of
from eksnglint.schema.violation import Violation
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map, Seq

_TYPE_NAMES = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
}
_COLLECTIONS = ("array", "object")
# What a person, `sed` or a template is yet to fill in: marks that no value has, or a name in
# capitals.
_PLACEHOLDER = r"[$<{\[]|__|@@|XXX|\.\.\.|%\w+%|[A-Z]{2}_[A-Z]{2}|^[A-Z][A-Z0-9_-]{2,}$"


def listed(names: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def is_placeholder(text: str) -> bool:
    return bool(re.search(_PLACEHOLDER, text))


def _type_of(node: Cursor) -> str:
    names = {Text: "string", bool: "boolean", int: "integer", Seq: "array", Map: "object"}
    return names.get(type(node.data), "number")


def fits(node: Cursor, field: Field) -> bool:
    """Whether it is a list, a map or a scalar, as the field is."""
    if node.data is None or node.unknown or not field.types:
        return True
    found = _type_of(node)
    return found in field.types or not {found, *field.types}.intersection(_COLLECTIONS)


def wrong_type(node: Cursor, field: Field, converts_scalars: bool) -> Violation | None:
    found = _type_of(node)
    if not field.types or found in field.types or (found == "integer" and "number" in field.types):
        return None
    if isinstance(node.data, Text) and is_placeholder(node.data.chars):
        return None
    if converts_scalars and fits(node, field):
        return None
    wanted = listed([_TYPE_NAMES[name] for name in field.types], "or")
    advice = Advice(f"write it as {wanted}")
    if "string" in field.types and fits(node, field):
        text = node.text().chars
        # `yes` and `010` would become other text than was typed.
        is_as_typed = node.place.sites and node.place.sites[0].value.text == text
        advice = _rewrite(node, text, "put it in quotes") if is_as_typed else Advice("quote it")
    kind = {"integer": "a number", "boolean": "a bool"}.get(found) or _TYPE_NAMES[found]
    return Violation("value", node, field.path, f"must be {wanted}, not {kind}", advice)


def _rewrite(node: Cursor, value: str, text: str) -> Advice:
    """Only a value that is typed in place is edited: any other may have more readers."""
    return Advice(text, (SetValue(node.place, value),) if len(node.place.sites) == 1 else ())


def wrong_value(node: Cursor, field: Field) -> Iterator[Violation]:
    if isinstance(node.data, Text):
        yield from _wrong_text(node, node.data.chars, field)
    elif isinstance(node.data, int | float):
        least, most = field.minimum, field.maximum
        if (least is not None and node.data < least) or (most is not None and node.data > most):
            bounds = f"from {least} to {most}"
            if least is None or most is None:
                bounds = f"at most {most}" if least is None else f"at least {least}"
            advice = Advice("choose a value in that range")
            yield Violation("value", node, field.path, f"must be {bounds}", advice)


def wrong_key(entry: Cursor, field: Field) -> Iterator[Violation]:
    """For a key of a map of the user's own keys."""
    for violation in _wrong_text(entry, entry.name, field):
        demand = f"is not a key of {field.path[-2]}" if field.enum else violation.demand
        yield violation._replace(demand=demand, advice=Advice(violation.advice.text))


def _wrong_text(node: Cursor, text: str, field: Field) -> Iterator[Violation]:
    def violation(demand: str, remedy: str) -> Violation:
        return Violation("value", node, field.path, demand, Advice(remedy))

    if field.enum:
        yield from _outside_enum(node, text, field)
    elif is_placeholder(text):
        return
    elif len(text) < field.min_size:
        yield violation("cannot be empty", "give it a value")
    elif field.max_size is not None and len(text) > field.max_size:
        yield violation(f"may have at most {field.max_size} characters", "shorten it")
    elif field.pattern and not _may_match(field.pattern, text):
        description, example = format_of(field)
        yield violation(f"must be {description}", f"write it as in {example}")


def _may_match(pattern: str, text: str) -> bool:
    # Go matches in linear time. Here a long text, or one of several lines, may take far longer.
    is_costly = len(text) > 400 or "\n" in text.rstrip("\n")
    return is_costly or bool(re.search(pattern, text))


def _outside_enum(node: Cursor, text: str, field: Field) -> Iterator[Violation]:
    by_lower = {choice.lower(): choice for choice in field.enum}
    if text in field.enum or (field.any_case and (not text or text.lower() in by_lower)):
        return
    is_next_release = _is_next_release(text, field.enum)
    meant = None if re.search(r"\d{4}", text) else near_miss(text, field.enum)
    meant = by_lower.get(text.lower(), meant)
    if not meant and is_placeholder(text):
        return
    choices = listed(field.enum, "or")
    advice = Advice(f"use {meant or choices}")
    if text.lower() in by_lower:
        advice = _rewrite(node, by_lower[text.lower()], advice.text)
    demand = f"must be {choices}" if len(field.enum) < 5 else "is not one of the values allowed"
    yield Violation("value", node, field.path, demand, advice, is_sure=not is_next_release)


def _is_next_release(text: str, choices: Sequence[str]) -> bool:
    """Such as Windows2028, where the choices end at Windows2025."""
    stem = re.sub(r"\d{4}", "#", text)
    series = [choice for choice in choices if re.sub(r"\d{4}", "#", choice) == stem]
    return bool(series) and text > max(series)
