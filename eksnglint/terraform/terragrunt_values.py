"""The files and variable values that Terragrunt adds to a unit's module, in its order."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from eksnglint.model.span import Source
from eksnglint.model.text import HOLE
from eksnglint.terraform.scope import Evaluation
from eksnglint.terraform.terragrunt import Config
from eksnglint.terraform.tfvars import Entry, RootValues, auto_loaded, loading_order
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Map
from eksnglint.workspace.names import VARIABLE_SUFFIXES, is_auto_loaded, is_configuration

# By name: the path of one of the unit's own files, or the contents of a generated one.
AddedFiles = Mapping[str, "str | Cursor"]

# Generated providers and backends are often full of unknowns, and say nothing of nodes.
_MATTERS = re.compile(r'(?m)^\s*"?(?:variable|locals|resource|module|data)\b')


def added_files(config: Config, evaluation: Evaluation) -> AddedFiles:
    added: dict[str, str | Cursor] = {
        name: os.path.join(evaluation.unit, name)
        for name in evaluation.files.names_in(evaluation.unit)
    }
    for block in config.generated().values():
        name = os.path.normpath(block.get("path").text().chars)
        is_kept = name in added and block.get("if_exists").string().value == "skip"
        is_read = is_configuration(name) or name.endswith(VARIABLE_SUFFIXES)
        if (
            is_read
            and os.sep not in name
            and not is_kept
            and not block.get("disable").boolean().value
        ):
            added[name] = block.get("contents")
    return added


def as_text(added: AddedFiles) -> dict[str, str | Source]:
    return {
        name: file if isinstance(file, str) else source_of(file)
        for name, file in added.items()
        if is_configuration(name) and (isinstance(file, str) or _MATTERS.search(file.text().chars))
    }


def source_of(contents: Cursor) -> Source:
    """Returns generated text as a source, keeping its original positions if it is a literal."""
    text, block = contents.text(), contents.place.span
    span = text.locate(0, len(text.chars))
    if span is None or span.text.split() != text.chars.split():
        # The computed text is in no file that a fix could edit, so it counts as external code.
        return Source(block.source.path, "\n" * (block.line - 1) + text.chars, is_fetched=True)
    if span.start == 0 and span.end == len(span.source.text):
        return span.source
    return Source(
        span.source.path, re.sub(r"[^\n]", " ", span.source.text[: span.start]) + span.text
    )


def add_to(
    values: RootValues,
    config: Config,
    added: AddedFiles,
    evaluation: Evaluation,
    given: Sequence[Entry],
) -> None:
    extras = [block for block in config.extra_arguments().values() if _is_for_planning(block)]
    for block in extras:
        exported = block.get("env_vars").children()
        values.add_environment(
            {
                node.name[7:]: node.text().chars
                for node in exported
                if node.name.startswith("TF_VAR_")
            }
        )
    files = {
        os.path.basename(path): path for path in auto_loaded(evaluation, evaluation.folder)
    } | dict(added)
    for name in sorted(filter(is_auto_loaded, files), key=loading_order):
        _add_file(values, name, files[name])
    for entry in (entry for block in extras for entry in _entries(block, added, evaluation)):
        if entry is None:
            values.forget("extra_arguments has a variable or file that is unknown")
        elif isinstance(entry, str):
            _add_file(values, entry, added.get(entry, entry))
        else:
            values.add(entry)
    for entry in given:
        values.add(entry)


def _add_file(values: RootValues, name: str, file: str | Cursor) -> None:
    if isinstance(file, str):
        values.add(file)
    elif (
        file.value
        and file.value.encodes
        and isinstance(data := file.value.encodes.data, Map)
        and not data.maybe
    ):
        values.add_values(data.items)
    else:
        values.add_generated(name, source_of(file))


def _is_for_planning(block: Cursor) -> bool:
    commands = block.get("commands").strings().value
    return commands is None or not {"plan", "apply"}.isdisjoint(commands)


def _entries(block: Cursor, added: AddedFiles, evaluation: Evaluation) -> Iterator[Entry | None]:
    """Yields the variables and variable files that an `extra_arguments` block passes.

    A file is given by name if Terragrunt adds it, and otherwise by path. An unknown entry is None.
    """

    def file(written: str) -> str | None:
        if HOLE in written:
            return None
        path = os.path.normpath(os.path.join(evaluation.folder, written))
        in_unit = os.path.join(evaluation.unit, written)
        if os.path.normpath(written) in added:
            return os.path.normpath(written)
        path = in_unit if evaluation.files.store.is_file(in_unit) else path
        return path if evaluation.files.contains(path) else None

    words = iter(block.get("arguments").children())
    for word in words:
        flag, equals, rest = word.text().chars.lstrip("-").partition("=")
        if flag in ("var", "var-file") and not equals:
            rest = following.text().chars if (following := next(words, None)) else ""
        name, _, text = rest.partition("=")
        if flag == "var-file":
            yield file(rest)
        elif flag == "var":
            yield None if HOLE in name else (name, text)
    for key in ("required_var_files", "optional_var_files"):
        listed = block.get(key)
        yield from [None] if listed.partial else []
        for child in listed.children():
            written = child.text().chars
            path = file(written)
            is_there = (
                path in added or HOLE in written or evaluation.files.store.is_file(path or written)
            )
            if is_there or key == "required_var_files":
                yield path
