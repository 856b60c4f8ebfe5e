"""Write a table into eksnglint/data/, one record to a line so that diffs stay readable."""

import json
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parents[2] / "eksnglint" / "data"


def write_table(name: str, source: str, date: str, content: dict[str, Any]) -> None:
    """Write `<name>.json`. Each entry of a list or dict in `content` is a record."""
    sections = {"source": source, "date": date, **content}
    body = ",\n".join(f"{_compact(key)}:{_section(value)}" for key, value in sections.items())
    path = DATA / f"{name}.json"
    path.write_text(f"{{\n{body}\n}}\n", encoding="utf-8", newline="\n")
    print(f"wrote {path}")


def _section(value: Any) -> str:
    if value and isinstance(value, dict):
        records = (f" {_compact(key)}:{_compact(item)}" for key, item in value.items())
        return "{\n" + ",\n".join(records) + "\n}"
    if value and isinstance(value, list):
        return "[\n" + ",\n".join(f" {_compact(item)}" for item in value) + "\n]"
    return _compact(value)


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
