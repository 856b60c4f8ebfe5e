"""`format` and `formatlist`."""

from __future__ import annotations

import json
import re

from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text
from eksnglint.terraform.functions.encoding import json_text
from eksnglint.terraform.functions.registry import function
from eksnglint.terraform.scope import Invocation
from eksnglint.values.convert import to_bool, to_int, to_number, to_str, to_text
from eksnglint.values.value import (
    InvalidValue,
    Map,
    Seq,
    Unknown,
    Value,
    check_length,
    derived_unknown,
    explained,
    first_unknown,
    is_unknown,
    sequence,
    string,
)

_VERB = r"%([-+ #0]*)(\d*)(?:\.(\d+))?(?:\[(\d+)\])?(.?)"


def _format_verb(verb: re.Match[str], value: Value, span: Span) -> Text:
    flags, width, precision, _, letter = verb.groups()
    if verb[0] == "%s":
        return to_text(value, span)
    if first_unknown(value):
        text = Text.computed(f'"{HOLE}"' if letter == "q" else HOLE, span)
        return to_text(explained(Value(text), "format", verb[0], value))
    check_length(int(width or 0) + int(precision or 0))
    if letter in ("d", "o", "x", "X", "b"):
        sign = "+" if "+" in flags else ""
        padding = f"0{width}" if "0" in flags and "-" not in flags and width else ""
        chars = format(to_int(value), sign + padding + letter)
    elif letter in ("e", "E", "f", "g", "G"):
        chars = f"%{flags}{width}{'.' + precision if precision else ''}{letter}" % to_number(value)
    elif letter == "t":
        chars = str(to_bool(value)).lower()
    elif letter == "v" and (
        "#" in flags or value.data is None or isinstance(value.data, Seq | Map)
    ):
        chars = json_text(value)
    elif letter in ("s", "v", "q"):
        chars = to_str(value)[: int(precision) if precision else None]
        chars = json.dumps(chars, ensure_ascii=False) if letter == "q" else chars
    else:
        raise InvalidValue(f"{verb[0]} is not a format verb")
    fill = "0" if "0" in flags and "-" not in flags else " "
    pad = str.ljust if "-" in flags else str.rjust
    return Text.computed(pad(chars, int(width or 0), fill), span)


def _format(layout: Value, values: list[Value], span: Span) -> Value:
    if is_unknown(layout):
        return derived_unknown(layout).made_by("format", layout, *values)
    text = to_text(layout, span)
    parts: list[Text | str] = []
    done = position = used = length = 0
    for verb in re.finditer(_VERB, text.chars):
        parts.append(text.slice(done, verb.start()))
        done = verb.end()
        if verb[0] == "%%":
            parts.append("%")
            continue
        position = int(verb[4]) if verb[4] else position + 1
        used = max(used, position)
        parts.append(formatted := _format_verb(verb, values[position - 1], span))
        check_length(length := length + len(formatted.chars))
    if used < len(values):
        raise InvalidValue("the format has fewer verbs than arguments")
    return string(Text.join([*parts, text.slice(done)]))


@function("format", takes_unknown=True)
def _format_one(call: Invocation) -> Value:
    return _format(call.arguments[0], call.arguments[1:], call.span)


@function("formatlist")
def _formatlist(call: Invocation) -> Value:
    layout, *values = call.arguments
    lists = [value.data for value in values if isinstance(value.data, Seq)]
    if any(data.maybe for data in lists) or any(isinstance(v.data, Unknown) for v in values):
        return derived_unknown(*values)
    (count,) = {len(data.items) for data in lists} or {1}
    rows = (
        [v.data.items[i] if isinstance(v.data, Seq) else v for v in values] for i in range(count)
    )
    return sequence((_format(layout, row, call.span) for row in rows), "list")
