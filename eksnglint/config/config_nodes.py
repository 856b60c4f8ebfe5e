"""Takes typed values out of a configuration file, or says at which line it is wrong."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

import yaml

from eksnglint.model.span import InputError, Source, Span, UsageError, display_path
from eksnglint.model.spelling import did_you_mean
from eksnglint.model.text import Text
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import LimitExceeded, Map, Seq
from eksnglint.values.yaml_reader import YamlError, read_documents
from eksnglint.workspace.files import decode
from eksnglint.workspace.store import Store, is_within

T = TypeVar("T", bound=str)

Schema = dict[str, Any]


def read_file(store: Store, path: str) -> Cursor:
    try:
        source = decode(path, store.read_bytes(path))
        documents = read_documents(Text.of_file(source), Span(source, 0, 0))
    except InputError as error:
        raise UsageError(f"{error.notice.path}:{error.notice.line}: {error}") from None
    except (YamlError, LimitExceeded) as error:
        span = error.span if isinstance(error, YamlError) else None
        raise UsageError(f"{display_path(path)}:{span.line if span else 1}: {error}") from None
    root = Cursor(documents[0] if documents else None, "the configuration", None)
    if "policies" in root.names() or isinstance(root.data, Seq):
        _refuse_repeated_keys(source)
    for later in (Cursor(document, "", None) for document in documents[1:]):
        if (
            any("require" in child.names() for child in later.children())
            or "policies" in later.names()
        ):
            raise wrong(later, "only the first YAML document is read; merge the documents into one")
    if (version := root.get("version")).integer().otherwise(1).value != 1:
        raise wrong(version, "this eksnglint reads version 1 only")
    return root


def _refuse_repeated_keys(source: Source) -> None:
    """Rejects duplicate keys, which would silently replace a policy or a requirement."""
    try:
        waiting = list(yaml.compose_all(source.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise UsageError(f"{display_path(source.path)}:1: invalid YAML: {error}") from None
    seen: set[yaml.Node] = set()
    while waiting:
        if (node := waiting.pop()) in seen:  # A YAML alias can lead to the same node again.
            continue
        seen.add(node)
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            names = set()
            for key, value in node.value:
                if (name := str(key.value)) in names:
                    at = f"{display_path(source.path)}:{key.start_mark.line + 1}"
                    raise UsageError(f"{at}: {name} is given twice")
                names.add(name)
                waiting.append(value)


def where(node: Cursor) -> str:
    return f"{node.place.span.path}:{node.place.span.line}"


def wrong(node: Cursor, message: str) -> UsageError:
    return UsageError(f"{where(node)}: {message}")


def entries(node: Cursor, known: Collection[str] | None = None) -> list[Cursor]:
    if not node.unset and not isinstance(node.data, Map):
        raise wrong(node, f"{node.name} must be a map")
    for entry in node.children():
        if known is not None and entry.name not in known:
            raise wrong(entry, f"unknown key {entry.name!r}{did_you_mean(entry.name, known)}")
    return node.children()


def items(node: Cursor) -> list[Cursor]:
    if isinstance(node.data, Map):
        raise wrong(node, f"{node.name} must be a list")
    return node.children() if isinstance(node.data, Seq) or node.unset else [node]


def text(node: Cursor) -> str:
    if (written := node.string().value) is None:
        raise wrong(node, f"{node.name} must be a string")
    # YAML would read the version 20.10 as the number 20.1.
    return node.place.sites[0].value.text if isinstance(node.data, float) else written


def one_of(node: Cursor, choices: Sequence[T], what: str) -> T:
    if found := next((choice for choice in choices if choice == text(node)), None):
        return found
    listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
    raise wrong(node, f"{what} must be {listed}{did_you_mean(text(node), choices)}")


def switch(node: Cursor) -> bool:
    if node.boolean().unknown:
        raise wrong(node, f"{node.name} must be true or false")
    return bool(node.boolean().value)


def path_inside(store: Store, node: Cursor, folder: str) -> str:
    """Resolves a path and rejects one outside the repository, which could expose private files."""
    path = store.real_path(os.path.join(folder, text(node).replace("\0", "")))
    if not is_within(path, store.boundary_of(folder)):
        advice = "such a path is allowed only in a command-line option"
        raise wrong(node, f"{text(node)} is outside the repository; {advice}")
    return path


def existing_path(store: Store, node: Cursor, *folders: str) -> str:
    for folder in folders:
        if "\0" not in text(node) and store.exists(
            path := store.real_path(os.path.join(folder, text(node)))
        ):
            return path
    raise wrong(node, f"{text(node)} does not exist")
