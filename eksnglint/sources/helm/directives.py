"""Fills in a template whose directives each stand for one value. This is no Helm."""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

from eksnglint.model.span import Source, Span
from eksnglint.model.text import HOLE, Text
from eksnglint.sources.helm.inputs import ChartInputs
from eksnglint.values.convert import to_text
from eksnglint.values.rewriting import rewritten
from eksnglint.values.value import Map, Seq, Unknown, Value, is_empty, string, unknown

BLOCK_SCALAR = r"(?m)^( *+)[^\n]{0,300}[|>][-+\d]*\n(?:\1 .*\n?|\n|\{\{.*\n?)++"
_DIRECTIVE = re.compile(r"\{\{(-\s)?((?:(?!\{\{).)*?)(\s-)?\}\}", re.S)
_CONTROL = r"(?:if|else|range|with|end|define|block)\b|\$\w*\s*:?="
_REFERENCE = r'(?:(\w+) +(?:"[^"]*" +)?)?\$?\.Values((?:\.\w+)+)'
_KEEPS_THE_VALUE = ("toYaml", "toJson", "quote", "squote", "required", "toString", "int", "trim")
_INDENT = r"(n?)indent +(\d{1,2})"
_DEFAULT = r'default +(?:"([^"\\]*)"|(\d+|true|false))'
_VALUE_START = r"""(?:[:-] +|[\[,] *)["']?\Z"""
_VALUE_END = re.compile(r"""["']?(?:[ \t]*(?:\n|\Z|[],}])|[ \t]+#)""")
_OPEN_KEY = r"(?:\A|\n)( *(?:- )?)[^\s#][^\n]*:\Z"
_NEXT_LINE = re.compile(r"[ \t]*\n(?:[ \t]*(?:#.*)?\n)*+( *)(- |\{\{)?|\s*\Z")


class Filled(NamedTuple):
    text: Text
    # The values that stand alone, by where their directive starts. They are holes in the text.
    values: dict[int, Value]

    def completed(self, document: Value) -> Value:
        """The document that was read from the text, with those values in their places."""
        return rewritten(document, self._put_back)

    def _put_back(self, value: Value) -> Value:
        if not (isinstance(value.data, Unknown) and value.sites):
            return value
        start = value.sites[-1].value.start
        # It may be in quotes.
        found = self.values.get(start) or self.values.get(start + 1)
        return found._replace(sites=(*found.sites, *value.sites)) if found else value


def first_control(source: Source) -> Span | None:
    """A directive that decides which lines there are."""
    found = (one for one in _DIRECTIVE.finditer(source.text) if re.match(_CONTROL, one[2].strip()))
    return next((Span(source, *one.span()) for one in found), None)


def fill(source: Source, inputs: ChartInputs) -> Filled:
    whole, chars = Text.of_file(source), source.text
    blocks = [block.span() for block in re.finditer(BLOCK_SCALAR, chars)]
    parts: list[Text | str] = []
    values, done = {}, 0
    for directive in _DIRECTIVE.finditer(chars):
        span, expression = Span(source, *directive.span()), directive[2].strip()
        before = chars[done : span.start]
        lead = before.rstrip() if directive[1] else before
        indent = re.search(_INDENT, expression)
        margin = " " * int(indent[2]) if indent else ""
        is_in_text = any(start < span.start < end for start, end in blocks)
        is_under_key = indent and not is_in_text and _is_whole_value(before, span, len(margin))
        if is_under_key:
            lead, gap = before.rstrip(), " "
        else:
            gap = f"\n{margin}" if indent and indent[1] else margin
        parts += [whole.slice(done, done + len(lead)), gap]
        done = span.end
        while directive[3] and chars[done : done + 1].isspace():
            done += 1
        if expression.startswith("/*"):
            continue
        value = _value_of(expression, inputs, span)
        stands_alone = re.search(_VALUE_START, lead[-20:]) and _VALUE_END.match(chars, span.end)
        if is_under_key or (stands_alone and not is_in_text and not indent):
            values[span.start] = value
            parts.append(Text.computed(HOLE, span))
        else:
            parts.append(_as_text(value, expression, margin, span))
    return Filled(Text.join([*parts, whole.slice(done)]), values)


def _is_whole_value(before: str, directive: Span, margin: int) -> bool:
    """Whether an indented directive is all that the key above it holds."""
    key = re.search(_OPEN_KEY, before.rstrip()[-500:])
    following = _NEXT_LINE.match(directive.source.text, directive.end)
    if not key or not following or margin < len(key[1]):
        return False
    depth, opening = len(following[1] or ""), following[2]
    return opening != "{{" and depth < len(key[1]) + (0 if opening else 1)


def _value_of(expression: str, inputs: ChartInputs, directive: Span) -> Value:
    first, *filters = (step.strip() for step in expression.split("|"))
    computed = unknown("the chart computes it").made_by("chart", partial(inputs.behind, expression))
    reference = re.fullmatch(_REFERENCE, first)
    if not reference or reference[1] not in (None, *_KEEPS_THE_VALUE):
        return computed
    value = inputs.values.whole(reference[2].split(".")[1:])
    for step in filters:
        if default := re.fullmatch(_DEFAULT, step):
            if is_empty(value) or value.data in (False, 0):
                value = string(default[2] or default[1], directive)
        elif step.partition(" ")[0] not in _KEEPS_THE_VALUE and not re.fullmatch(_INDENT, step):
            return computed
    if is_empty(value):
        reason = f".Values{reference[2]} is left for whoever installs the chart"
        return unknown(reason).made_by("chart", expression)
    return value


def _as_text(value: Value, expression: str, margin: str, directive: Span) -> Text:
    if isinstance(value.data, Unknown | Map | Seq) or re.search("to(?:Yaml|Json)", expression):
        return Text.computed(HOLE, directive)._replace(holes=(value,))
    text = to_text(value, directive)
    chars = text.chars.replace("\n", f"\n{margin}")
    quote = '"' if re.search(r"\bquote\b", expression) else "'" if "squote" in expression else ""
    return Text.computed(quote + chars + quote, directive)._replace(holes=text.holes)
