"""Writes the JSON Schema of `.eksnglint.yaml` from its reader. A test fails when the two differ."""

import json
from pathlib import Path

from eksnglint.config.config_file import schema

FILE = Path(__file__).resolve().parent.parent / "eksnglint.schema.json"


def render() -> str:
    return json.dumps(schema(), indent=2) + "\n"


if __name__ == "__main__":
    FILE.write_text(render(), encoding="utf-8")
