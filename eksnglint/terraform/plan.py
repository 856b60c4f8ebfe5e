"""Reads `terraform show -json` of a plan or a state, OpenTofu's too, and a raw state file."""

import json
import re
from collections.abc import Container
from typing import Any, NamedTuple

from eksnglint.model.span import InputError, Source, Span
from eksnglint.values.json_walk import Walk
from eksnglint.workspace.plan_files import CONVERT

_INSTANCE_KEY = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|\d+)\]')
_PLAN_KEYS = ("planned_values", "resource_changes")
_SIGNS = {"format_version", "lineage", "encrypted_data"}
_SMALL_PARTS = ("format_version", "version", "errored", "complete", "variables")
# The arguments that identify the add-on or chart that a resource installs.
_NAMING = ("addon_name", "chart", "name")


class NotAPlan(InputError):
    """The file is not a plan or a state, so skipping it cannot hide a node group."""


class Side(NamedTuple):
    """A resource before or after the apply.

    `unknown` and `sensitive` are Terraform's marks: true, or shaped like the value they mark.
    """

    values: dict[str, Any]
    unknown: Any
    sensitive: Any
    way: tuple[str, ...]  # The keys that lead from the resource's entry to the values.


class PlanEntry(NamedTuple):
    address: str
    module: str
    mode: str
    type: str
    key: str | int | None  # The instance's `count` index or `for_each` key.
    offset: int  # Where the resource's entry starts in the text.
    before: Side | None
    after: Side | None
    actions: tuple[str, ...] = ("no-op",)
    replace_paths: tuple[tuple[str, ...], ...] = ()  # Without list indexes.
    reason: str = ""  # Terraform's `action_reason`.
    previous_address: str = ""
    is_deposed: bool = False
    is_deferred: bool = False


class Plan:
    """Only resources of the given types are kept. A state is a plan in which nothing changes."""

    def __init__(self, source: Source, types: Container[str]) -> None:
        self.source, self._types = source, types
        self._parts: dict[str, Any] = {}
        self._keys: set[str | int] = set()
        self._in_state: dict[str, PlanEntry] = {}
        self._changes: list[PlanEntry] = []
        self._expressions: dict[str, dict[str, Any]] = {}
        self._sensitive_variables: list[str] = []
        self.outline: set[str] = set()  # A line of Terraform for each resource, of any type.
        self._read()

    @property
    def is_state(self) -> bool:
        return self._keys.isdisjoint(_PLAN_KEYS)

    @property
    def has_errored(self) -> bool:
        return self._parts.get("errored") is True

    @property
    def is_partial(self) -> bool:
        return self._parts.get("complete") is False

    @property
    def resources(self) -> list[PlanEntry]:
        """Returns the changed resources, and those that are only in the prior state.

        A targeted plan lists no change for the resources outside its targets.
        """
        changed = {entry.address for entry in self._changes if not entry.is_deposed}
        changed.update(entry.previous_address for entry in self._changes)
        return self._changes + [
            entry for name, entry in self._in_state.items() if name not in changed
        ]

    @property
    def sensitive_variables(self) -> list[Any]:
        given = self._parts.get("variables") or {}
        return [given[name].get("value") for name in self._sensitive_variables if name in given]

    def expressions(self, resource: PlanEntry) -> dict[str, Any] | None:
        """Returns a resource's configured arguments, if recorded. Plans omit `dynamic` blocks."""
        return self._expressions.get(_INSTANCE_KEY.sub("", resource.address))

    def _read(self) -> None:
        walk = Walk(self.source.text)
        if walk.next_character != "{":
            cause = "is not JSON" if walk.next_character else "is empty"
            raise InputError(self.source.path, f"{cause}: {CONVERT}")
        try:
            for key, _ in walk.members():
                self._keys.add(key)
                self._read_part(key, walk)
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(error.doc.rstrip()) or not error.doc.rstrip().endswith("}")
            cause = "the file is truncated" if is_cut else error.msg.lower()
            raise self._fault(error.pos, f"invalid JSON: {cause}") from None
        except (KeyError, TypeError, AttributeError, ValueError):
            message = f"the JSON that ends here is not in Terraform's format: {CONVERT}"
            raise self._fault(walk.at, message) from None
        if "@level" in self._keys:
            message = f"is the log of `plan -json`, which holds no values: {CONVERT}"
            raise NotAPlan(self.source.path, message)
        if not self._keys & _SIGNS:
            raise NotAPlan(self.source.path, f"is neither a plan nor a state: {CONVERT}")
        if problem := self._problem(has_more=bool(walk.next_character)):
            raise InputError(self.source.path, problem)

    def _fault(self, offset: int, message: str) -> InputError:
        # Once its keys are sorted, a plan starts with `applyable`.
        kind = InputError if self._keys & {*_SIGNS, "applyable", "terraform_version"} else NotAPlan
        return kind(Span(self.source, offset, offset), message)

    def _problem(self, has_more: bool) -> str:
        if "encrypted_data" in self._keys:
            return "is encrypted: pass the output of `tofu show -json FILE`"
        if has_more:
            return "invalid JSON: there is more text after its end"
        if "lineage" in self._keys:
            is_known = self._parts.get("version") == 4
            return (
                ""
                if is_known
                else (
                    "is a state file of an unsupported version: pass the output of `terraform show "
                    "-json`"
                )
            )
        version = str(self._parts["format_version"])
        return "" if version[:2] in ("0.", "1.") else "is in a format newer than eksnglint reads"

    def _read_part(self, key: str | int, walk: Walk) -> None:
        if key in _SMALL_PARTS:
            self._parts[str(key)] = walk.take()
        elif key in ("prior_state", "values"):
            self._read_state(walk)
        elif key == "configuration":
            self._read_configuration(walk, "")
        elif key == "resources":
            for _ in walk.members():
                self._read_raw_resource(walk)
        elif key in ("resource_changes", "deferred_changes"):
            for _, offset in walk.members():
                self._add_change(walk.take(), offset, is_deferred=key == "deferred_changes")

    def _is_wanted(self, entry: dict[str, Any], values: dict[str, Any] | None) -> bool:
        names = (f'{key} = "{values[key]}"' for key in _NAMING if values and values.get(key))
        module = _INSTANCE_KEY.sub("", entry.get("module_address", ""))
        if values is not None and entry["mode"] == "managed":
            self.outline.add(f'{module} "{entry["type"]}" {" ".join(names)}')
        return entry["type"] in self._types

    def _add_change(self, entry: dict[str, Any], offset: int, is_deferred: bool) -> None:
        entry, way = (
            (entry["resource_change"], ("resource_change",)) if is_deferred else (entry, ())
        )
        change = entry["change"]
        if not self._is_wanted(entry, change.get("after")):
            return
        # Terraform too hides both values when either is sensitive.
        hidden = either(change.get("before_sensitive"), change.get("after_sensitive"))
        before, after = (
            None
            if change.get(name) is None
            else Side(
                dict(change[name]), change.get(f"{name}_unknown"), hidden, (*way, "change", name)
            )
            for name in ("before", "after")
        )
        paths = change.get("replace_paths") or ()
        self._changes.append(
            PlanEntry(
                entry["address"],
                entry.get("module_address", ""),
                entry["mode"],
                entry["type"],
                entry.get("index"),
                offset,
                before,
                after,
                tuple(change["actions"]),
                tuple(tuple(step for step in path if isinstance(step, str)) for path in paths),
                entry.get("action_reason", ""),
                entry.get("previous_address", ""),
                "deposed" in entry,
                is_deferred,
            )
        )

    def _read_state(self, walk: Walk) -> None:
        for key, _ in walk.members():
            if key in ("values", "root_module", "child_modules") or isinstance(key, int):
                self._read_state(walk)
            elif key == "resources":
                for _, offset in walk.members():
                    entry = walk.take()
                    side = Side(
                        dict(entry.get("values") or {}),
                        None,
                        entry.get("sensitive_values"),
                        ("values",),
                    )
                    self._add_existing(entry, side, offset)

    def _read_raw_resource(self, walk: Walk) -> None:
        resource: dict[Any, Any] = {}
        instances: list[tuple[int, dict[str, Any]]] = []
        for key, _ in walk.members():
            if key == "instances":
                instances = [(offset, walk.take()) for _, offset in walk.members()]
            else:
                resource[key] = walk.take()
        kind = "data" if resource["mode"] == "data" else ""
        name = ".".join(
            filter(None, [resource.get("module"), kind, resource["type"], resource["name"]])
        )
        for offset, instance in instances:
            index = instance.get("index_key")
            address = name if index is None else f"{name}[{json.dumps(index, ensure_ascii=False)}]"
            values = dict(instance.get("attributes") or {})
            hidden = _marks_of(values, instance.get("sensitive_attributes") or [])
            side = Side(values, None, hidden, ("attributes",))
            entry = {"address": address, "index": index, "deposed_key": instance.get("deposed")}
            self._add_existing(resource | entry, side, offset)

    def _add_existing(self, entry: dict[str, Any], side: Side, offset: int) -> None:
        if self._is_wanted(entry, side.values) and not entry.get("deposed_key"):
            address, mode, type = entry["address"], entry["mode"], entry["type"]
            own = f"data.{type}." if mode == "data" else f"{type}."
            module = f".{address}".rpartition(f".{own}")[0][1:]
            self._in_state[address] = PlanEntry(
                address, module, mode, type, entry.get("index"), offset, side, side
            )

    def _read_configuration(self, walk: Walk, prefix: str) -> None:
        for key, _ in walk.members():
            if key in ("root_module", "module"):
                self._read_configuration(walk, prefix)
            elif key == "module_calls":
                for name, _ in walk.members():
                    self._read_configuration(walk, f"{prefix}module.{name}.")
            elif key == "variables" and not prefix:
                declared = walk.take().items()
                self._sensitive_variables = [
                    name for name, variable in declared if variable.get("sensitive")
                ]
            elif key == "resources":
                for _ in walk.members():
                    if (entry := walk.take())["type"] in self._types and "expressions" in entry:
                        self._expressions[prefix + entry["address"]] = entry["expressions"]


def _marks_of(data: Any, paths: list[list[dict[str, Any]]]) -> Any:
    """Converts a raw state's sensitive paths to marks.

    If a path cannot be followed to its end, the whole value that it reached is marked.
    """
    onward: dict[str | int, list[list[dict[str, Any]]]] = {}
    steps = range(len(data)) if isinstance(data, list) else data if isinstance(data, dict) else ()
    for path in paths:
        step = path[0]["value"] if path else None
        step = step["value"] if isinstance(step, dict) else step
        if not isinstance(step, str | int) or step not in steps:
            return True
        onward.setdefault(step, []).append(path[1:])
    return {step: _marks_of(data[step], rest) for step, rest in onward.items()}


def mark_at(marks: Any, step: str | int) -> Any:
    if isinstance(marks, dict):
        return marks.get(step)
    if isinstance(marks, list):
        return marks[step] if isinstance(step, int) and step < len(marks) else None
    return marks


def is_marked(marks: Any) -> bool:
    """Whether the value, or anything nested in it, is marked."""
    if isinstance(marks, dict | list):
        return any(map(is_marked, marks.values() if isinstance(marks, dict) else marks))
    return marks is True


def either(first: Any, second: Any) -> Any:
    if not is_marked(first) or not is_marked(second):
        return first if is_marked(first) else second
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: either(first.get(key), second.get(key)) for key in first | second}
    if isinstance(first, list) and isinstance(second, list):
        steps = range(max(len(first), len(second)))
        return [either(mark_at(first, step), mark_at(second, step)) for step in steps]
    return True
