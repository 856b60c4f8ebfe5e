"""Reads templates: quoted strings, heredocs and template files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eksnglint.hcl.scanner import heredoc_parts, mask_interpolation
from eksnglint.hcl.syntax import Expr, ForDirective, IfDirective, Interpolation, Part, Template
from eksnglint.model import limits
from eksnglint.model.span import InputError, Span
from eksnglint.model.text import Text

# Parses the masked expression that starts at an offset.
ParseExpression = Callable[[str, int], Expr]

_SPECIAL = re.compile(r"\$\$\{|%%\{|[$%]\{")
_SPECIAL_OR_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|" + _SPECIAL.pattern)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\", "/": "/", "b": "\b", "f": "\f"}
_DIRECTIVE = r"\s*(?:(if)\b|(for)\s+([\w-]+)\s*(?:,\s*([\w-]+)\s*)?\bin\b|(else|endif|endfor)\s*$)"


class _Tag(NamedTuple):
    span: Span
    word: str  # A directive's keyword, or "" for an interpolation.
    value: Expr | None
    names: tuple[str, ...] = ()


def read_string(span: Span, parse: ParseExpression) -> Template:
    """A quoted string or a heredoc, given with its delimiters."""
    source = span.source
    if source.text[span.start] == '"':
        inside = Span(source, span.start + 1, span.end - 1)
        if inside.text and not _SPECIAL_OR_ESCAPE.search(source.text, inside.start, inside.end):
            return Template(span, (Text.of(inside),))  # Most strings are plain text.
        tokens = _tokens(inside, parse, quoted=True)
    else:
        start, end, _ = heredoc_parts(source, span.start)
        tokens = _tokens(Span(source, start, end), parse, quoted=False)
        if source.text[span.start + 2] == "-":
            _remove_indent(tokens)
    return Template(span, _nest(iter(tokens), None, 0)[0])


def read_template(span: Span, parse: ParseExpression) -> Template:
    return Template(span, _nest(iter(_tokens(span, parse, quoted=False)), None, 0)[0])


def unescape(span: Span) -> Text:
    """The inside of a quoted string, with only its backslash escapes resolved."""
    parts: list[Text] = []
    done = span.start
    for match in _SPECIAL_OR_ESCAPE.finditer(span.source.text, span.start, span.end):
        if match.group()[0] == "\\":
            parts.append(Text.of(Span(span.source, done, match.start())))
            parts.append(_escaped(Span(span.source, *match.span())))
            done = match.end()
    text = Text.join([*parts, Text.of(Span(span.source, done, span.end))])
    return text if text.chars else Text.of(span)


def _tokens(span: Span, parse: ParseExpression, quoted: bool) -> list[Text | _Tag]:
    """Splits a template into tags and literals. As in HCL, `~` trims within one line only."""
    source, done = span.source, span.start
    pattern = _SPECIAL_OR_ESCAPE if quoted else _SPECIAL
    tokens: list[Text | _Tag] = []
    pending: list[Text] = []

    def flush() -> None:
        text = pending[0] if len(pending) == 1 else Text.join(pending)
        pending.clear()
        lines = [text] if quoted else _lines(text)
        if lines and tokens and isinstance(tag := tokens[-1], _Tag) and tag.span.text[-2] == "~":
            lines[0] = lines[0].slice(len(lines[0].chars) - len(lines[0].chars.lstrip()))
        tokens.extend(lines if text.chars else [])

    while match := pattern.search(source.text, done, span.end):
        pending.append(Text.of(Span(source, done, match.start())))
        found, done = Span(source, *match.span()), match.end()
        if match.group() not in ("${", "%{"):
            pending.append(_escaped(found))
            continue
        flush()
        if source.text[done : done + 1] == "~" and tokens and isinstance(last := tokens[-1], Text):
            tokens[-1] = last.slice(0, len(last.chars.rstrip()))
        tag = _read_tag(found, parse)
        if tag.span.end > span.end:
            raise InputError(found, f"syntax error: this '{found.text}' is never closed")
        tokens.append(tag)
        done = tag.span.end
    pending.append(Text.of(Span(source, done, span.end)))
    flush()
    return tokens


def _lines(text: Text) -> list[Text]:
    return [text.slice(*line.span()) for line in re.finditer(r"[^\n]*\n|[^\n]+", text.chars)]


def _escaped(span: Span) -> Text:
    code = span.text[1:]
    if span.text[0] != "\\":
        return Text.computed(code, span)
    if len(code) > 1 and (point := int(code[1:], 16)) <= 0x10FFFF:
        # Half of a surrogate pair, as JSON writes an emoji, is no character by itself.
        return Text.computed("\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point), span)
    if code not in _ESCAPES:
        raise InputError(span, f"syntax error: '\\{code}' is not an escape sequence")
    return Text.computed(_ESCAPES[code], span)


def _read_tag(opener: Span, parse: ParseExpression) -> _Tag:
    start = opener.end
    masked = mask_interpolation(opener.source, start)
    span = Span(opener.source, opener.start, start + len(masked) + 1)
    if opener.text == "${":
        return _Tag(span, "", parse(masked, start))
    match = re.match(_DIRECTIVE, masked)
    if not match:
        raise InputError(span, "syntax error: a directive must be if, else, endif, for or endfor")
    if match[5]:
        return _Tag(span, match[5], None)
    spans = [match.span(group) for group in (3, 4) if match[group]]
    names = tuple(opener.source.text[start + low : start + high] for low, high in spans)
    return _Tag(span, match[1] or "for", parse(masked[match.end() :], start + match.end()), names)


def _remove_indent(tokens: list[Text | _Tag]) -> None:
    indents: dict[int, int] = {}
    at_line_start = True
    for index, token in enumerate(tokens):
        if isinstance(token, _Tag):
            if at_line_start:
                return
        elif at_line_start and (token.chars.strip() or not token.chars.endswith("\n")):
            indents[index] = len(token.chars) - len(token.chars.lstrip())
        at_line_start = isinstance(token, Text) and token.chars.endswith("\n")
    indent = min(indents.values(), default=0)
    for index in indents:
        if isinstance(token := tokens[index], Text):
            tokens[index] = token.slice(indent)


def _nest(
    tokens: Iterator[Text | _Tag], opener: _Tag | None, depth: int
) -> tuple[tuple[Part, ...], _Tag | None]:
    """The parts up to the directive that ends `opener`, and that directive."""
    if opener and depth > limits.NESTING_DEPTH:
        raise InputError(opener.span, f"nesting depth is over the limit of {limits.NESTING_DEPTH}")
    endings = {"if": ("else", "endif"), "else": ("endif",), "for": ("endfor",)}
    parts: list[Part] = []
    for token in tokens:
        if isinstance(token, Text):
            parts.append(token)
        elif token.value is None:
            if opener is None or token.word not in endings[opener.word]:
                raise InputError(token.span, f"syntax error: unexpected %{{ {token.word} }}")
            return tuple(parts), token
        elif not token.word:
            parts.append(Interpolation(token.span, token.value))
        elif token.word == "for":
            body = _nest(tokens, token, depth + 1)[0]
            parts.append(ForDirective(token.span, token.names, token.value, body))
        else:
            then, end = _nest(tokens, token, depth + 1)
            otherwise = _nest(tokens, end, depth + 1)[0] if end and end.word == "else" else ()
            parts.append(IfDirective(token.span, token.value, then, otherwise))
    if opener:
        raise InputError(opener.span, f"syntax error: this %{{ {opener.word} }} is never ended")
    return tuple(parts), None
