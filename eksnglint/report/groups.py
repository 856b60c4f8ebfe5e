"""What `show` prints: a table that fits 80 columns, or some groups in full."""

from __future__ import annotations

import posixpath
import textwrap
from itertools import zip_longest

from eksnglint.fields.table import FIELDS
from eksnglint.model.platform import OS
from eksnglint.model.view import GroupView, Shown
from eksnglint.report.cells import cell
from eksnglint.report.group_page import page
from eksnglint.report.wording import Line, no_groups, printable

_WIDTH = 80
_GAP = "  "
_MOST_TYPES = 3


def _gib(size: float | None) -> str:
    return "? GiB" if size is None else f"{size:g} GiB"


def _wrapped(text: str, width: int, indent: str = " ") -> list[str]:
    return textwrap.wrap(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)


def _cell(group: GroupView, name: str) -> str:
    return cell(group.facts[name], FIELDS[name].type, _MOST_TYPES)


def _heading(group: GroupView) -> list[Line]:
    address, root, path, line = (group.fields[name] for name in ("address", "root", "path", "line"))
    key = "(unknown keys)" if "key" in group.unknown else group.name.key
    environment = f"in {group.environment}" if group.environment else ""
    # Several roots may call the one module that declares it.
    is_elsewhere = root not in (".", posixpath.dirname(path))
    is_said = root in address or root == group.environment
    of_root = f"of {root}" if is_elsewhere and not is_said else ""
    parts = [key, address, of_root, environment, f"{path}:{line}"]
    return [[(row, "bold")] for row in _wrapped(_GAP.join(filter(None, parts)), _WIDTH)]


def _node(group: GroupView) -> list[str]:
    template = {True: "launch template", False: "no launch template", None: "launch template?"}
    os = OS.named(group.fields["os"])
    return [
        os.label if os else "unknown OS",
        group.fields["kind"],
        _cell(group, "instance_types"),
        template[group.fields["custom_launch_template"]],
        f"max pods {group.fields['max_pods'] or _cell(group, 'max_pods_range')}",
    ]


def _volumes(group: GroupView) -> list[str]:
    encryption = {True: "encrypted", False: "not encrypted", None: "encryption unknown"}
    lines = []
    for volume in group.fields["volumes"]:
        asked = group.fields["asked_disk_size"] if volume["role"] == "data" else None
        differs = f" (asked {asked})" if asked and asked != volume["size_gib"] else ""
        role = volume["role"] if group.fields["os"] else "role ?"
        lines.append(f"{volume['device']} {role}, {volume['type'] or 'type ?'}")
        lines.append(f" {_gib(volume['size_gib'])}{differs}, {encryption[volume['encrypted']]}")
    return lines or ["unknown"]


def _storage(group: GroupView) -> list[str]:
    where = "NVMe" if group.fields["on_instance_store"] else "node"
    labels = {"image_gc_high": "clean-up", "image_gc_low": "down to", "eviction": "eviction"}
    return [
        f"{where} has {_gib(group.fields['node_storage_gib'])}",
        f"pods get ~{_gib(group.fields['pod_storage_gib'])}",
        *(f"{label} {_cell(group, name) or 'never'}" for name, label in labels.items()),
    ]


_COLUMNS = (("Node", 18, _node), ("Volumes", 34, _volumes), ("Pod storage", 24, _storage))


def _row(cells: tuple[str, ...], style: str = "") -> Line:
    padded = (cell.ljust(width) for cell, (_, width, _) in zip(cells, _COLUMNS, strict=True))
    return [(_GAP.join(padded).rstrip(), style)]


def _table(groups: tuple[GroupView, ...]) -> list[Line]:
    lines = [_row(tuple(title for title, _, _ in _COLUMNS), "bold"), [("-" * _WIDTH, "dim")]]
    for group in groups:
        columns = (
            [row for text in column(group) for row in _wrapped(text, width)]
            for _, width, column in _COLUMNS
        )
        lines += [*_heading(group), *map(_row, zip_longest(*columns, fillvalue="")), []]
    return lines


def _environments(shown: Shown) -> list[Line]:
    sentences = []
    for root, others in shown.other_environments.items():
        names = ", ".join(shown.environments.get(root, ())) or "nothing"
        subject = "Shown" if root == "." else f"Shown for {root}"
        sentences.append(f"{subject}: {names}. With --environment: {', '.join(others)}.")
    return [[(row, "dim")] for text in sentences for row in _wrapped(text, _WIDTH)]


def lines(shown: Shown) -> list[Line]:
    if not shown.groups:
        body: list[Line] = [[(no_groups(shown.coverage), "")], []]
    elif shown.is_in_full:
        body = [line for group in shown.groups for line in (*page(group), [])]
    else:
        body = _table(shown.groups)
    return [*body, *closing] if (closing := _environments(shown)) else body[:-1]
