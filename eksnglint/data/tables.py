"""Read the JSON tables that ship beside this module."""

import json
import os
from functools import cache
from typing import Any


@cache
def load(name: str) -> Any:
    """Return the content of `<name>.json`. It is shared between callers: do not change it."""
    # importlib.resources would cost more to import than the tables cost to read.
    with open(os.path.join(os.path.dirname(__file__), f"{name}.json"), "rb") as file:
        return json.load(file)
