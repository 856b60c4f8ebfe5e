"""Writes new content in the syntax of the file that it goes into."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from eksnglint.model.change import NewValue
from eksnglint.model.setting import Place, Setting, Site, Syntax
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE

_BARE_KEY = r"[A-Za-z_][\w-]*"
_PLAIN_YAML = r"(?!(?i:true|false|yes|no|on|off|null)$)(?:[A-Za-z/]|\d+[A-Z])[\w/.-]*"


_IS_COMPUTED = r"\$\{|\A[^\"']*(?:[a-z]\.[a-z]|\()"
_BINDING = r'\bfor\s+(\w+)(?:\s*,\s*(\w+))?\s+in\b|\bdynamic\s+"(\w+)"|\biterator\s*=\s*(\w+)'
_PLAIN_STRING = r'"[^"$\n]*"(?![\w$])'
_FIRST_NAME = r"(?<![\w.])[A-Za-z_]\w*"


def indent_at(span: Span) -> str:
    line = span.source.text[span.source.line_start(span.start) : span.start + 1]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _dedented(site: Site) -> str:
    return site.value.text.replace("\n" + indent_at(site.entry), "\n")


def _name_left_behind(place: Place, target: Span) -> str:
    """Returns a loop variable that the expression uses and that may be out of scope at `target`."""
    site, around = place.sites[-1], place.parent.body if place.parent else None
    if site.entry.holds(target) or (around and around.span.holds(target)):
        return ""
    source = site.entry.source
    bound = {name for names in re.findall(_BINDING, source.text) for name in names}
    start, end = sorted((site.entry.start, target.start))
    if source is not target.source or "\n}" in source.text[start:end]:  # Another top-level block.
        bound |= {"each", "count"}
    code = re.sub(_PLAIN_STRING, "", site.value.text)
    return next((name for name in re.findall(_FIRST_NAME, code) if name in bound), "")


class NoEdit(Exception):
    """Raised when a change cannot be written automatically, so that it is only advised."""

    def __init__(
        self, reason: str = "the value is computed, or comes from an external module"
    ) -> None:
        super().__init__(reason)
        self.reason = reason


class Writer(NamedTuple):
    target: Span  # The entry that is replaced, or the map or list that is added to.
    syntax: Syntax
    step: str = "  "

    def key(self, name: str) -> str:
        return name if re.fullmatch(_BARE_KEY, name) and self.syntax != "json" else json.dumps(name)

    def inline(self, content: NewValue) -> str:
        if isinstance(content, Setting):
            return self._as_written(content)
        if isinstance(content, dict):
            entries = self.inline_entries(content)
            return (
                f"{{ {entries} }}"
                if entries and self.syntax.startswith("hcl")
                else f"{{{entries}}}"
            )
        if isinstance(content, list | tuple):
            return f"[{', '.join(map(self.inline, content))}]"
        if isinstance(content, str) and HOLE in content:
            raise NoEdit
        if (
            isinstance(content, str)
            and self.syntax == "yaml"
            and re.fullmatch(_PLAIN_YAML, content)
        ):
            return content
        text = json.dumps(content, ensure_ascii=False)
        return re.sub(r"([$%])\{", r"\1\1{", text) if self.syntax.startswith("hcl") else text

    def inline_entries(self, entries: dict[str, NewValue]) -> str:
        equals = ": " if self.syntax in ("json", "yaml") else " = "
        return ", ".join(f"{self.key(key)}{equals}{self.inline(v)}" for key, v in entries.items())

    def _as_written(self, setting: Setting[NewValue]) -> str:
        """Returns the author's own expression if it means the same here, and otherwise its
        value.
        """
        for site in setting.place.sites[-1:]:
            there, here = site.value.source.path, self.target.source.path
            is_same_module = os.path.dirname(there) == os.path.dirname(here) and here.endswith(
                (".tf", ".tofu")
            )
            is_in_scope = there == here or (is_same_module and there.endswith((".tf", ".tofu")))
            if (
                is_in_scope
                and site.syntax[:3] == self.syntax[:3]
                and not site.value.text.startswith("<<")
            ):
                if name := _name_left_behind(setting.place, self.target):
                    raise NoEdit(
                        f"{setting.name} uses {name}, which is not in scope where the value would "
                        "move"
                    )
                return _dedented(site)
            if len(setting.place.sites) > 1 or re.search(_IS_COMPUTED, site.value.text):
                raise NoEdit(
                    f"copying {setting.name} would replace its expression with a fixed value"
                )
        if setting.value is None:
            raise NoEdit
        return self.inline(setting.value)

    def lines(self, entries: dict[str, NewValue]) -> list[str]:
        """Returns the entries on lines of their own, not yet indented."""
        if self.syntax == "yaml":
            return [line for key, value in entries.items() for line in self._yaml_entry(key, value)]
        if self.syntax == "json":
            return [self.inline_entries(entries)]
        rendered = [self._hcl_entry(key, value) for key, value in entries.items()]
        # As `terraform fmt` does, line up each run of entries that take one line.
        lines: list[str] = []
        run: list[tuple[str, str]] = []
        for key, rest in [*rendered, ("", ["", ""])]:
            if len(rest) == 1:
                run.append((key, rest[0]))
                continue
            lines += [f"{name:<{max(len(n) for n, _ in run)}} {text}" for name, text in run]
            lines += [f"{key} {rest[0]}", *rest[1:]] if key else []
            run = []
        return lines

    def item_lines(self, content: NewValue) -> list[str]:
        if self.syntax == "yaml":
            first, *rest = self.lines(content)
            return [f"- {first}", *(f"  {line}" for line in rest)]
        return [self.inline(content)] if self.syntax == "json" else self._braced(content)

    def _braced(self, entries: dict[str, NewValue]) -> list[str]:
        return ["{", *(self.step + line for line in self.lines(entries)), "}"]

    def _hcl_entry(self, key: str, value: NewValue) -> tuple[str, list[str]]:
        if isinstance(value, dict) and self.syntax == "hcl-block":
            return key, self._braced(value)
        if isinstance(value, dict) and (_is_nested(value) or not _fits(self.inline(value))):
            return self.key(key), ["= {", *self._braced(value)[1:]]
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            items = [line for item in value for line in [*self._braced(item)[:-1], "},"]]
            return self.key(key), ["= [", *(self.step + line for line in items), "]"]
        return self.key(key), f"= {self.inline(value)}".split("\n")

    def _yaml_entry(self, key: str, value: NewValue) -> list[str]:
        if isinstance(value, dict):
            return [f"{key}:", *(f"  {line}" for line in self.lines(value))]
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [f"{key}:", *(f"  {line}" for item in value for line in self.item_lines(item))]
        return [f"{key}: {self.inline(value)}"]


def _fits(text: str) -> bool:
    return len(text) <= 70 and "\n" not in text


def _is_nested(entries: dict[str, NewValue]) -> bool:
    return any(isinstance(value, dict) for value in entries.values())
