"""Plants edits to node settings in any checkout, and lists those that pass `diff --fail-on roll`.

    python scripts/plant_edits.py [--each 5] CHECKOUT...

Each edit is made in memory, and no file is written. An edit that passes is right only if it
reaches no node, such as the instance type of a database. Read each one to tell.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from eksnglint.config.settings import Options
from eksnglint.engine.diff import between
from eksnglint.model.effect import weight
from eksnglint.workspace.store import DISK, Overlay

SUFFIXES = (".tf", ".tofu", ".tfvars", ".hcl", ".yaml", ".yml", ".tpl", ".tftpl")
# For each kind of edit, a pattern whose one group is replaced, and its replacement.
KINDS: dict[str, tuple[str, Callable[[str], str]]] = {
    "instance type": (
        r"(?<![\w.])[a-z]\d[a-z-]*\.(\d*x?large|medium|small)\b",
        lambda size: "4xlarge" if size != "4xlarge" else "2xlarge",
    ),
    "volume size": (
        r"""(?i)(?:volume_?size|disk_?size)\w*["']?\s*[=:]\s*["']?(\d+)""",
        lambda size: str(int(size) + 10),
    ),
    "Kubernetes version": (
        r"""(?i)(?:cluster|kubernetes|k8s|eks)_?version["']?\s*[=:]\s*["']1\.(\d\d)["']""",
        lambda minor: str(int(minor) + 1),
    ),
}


class Edit(NamedTuple):
    kind: str
    path: str
    line: int
    written: str
    content: bytes


def possible_edits(kind: str) -> Iterator[Edit]:
    pattern, replacement = KINDS[kind]
    listed = subprocess.run(["git", "ls-files", "-z"], capture_output=True, check=True).stdout
    for path in os.fsdecode(listed).split("\0"):
        if not path.endswith(SUFFIXES) or not Path(path).is_file():
            continue
        text = Path(path).read_bytes().decode(errors="surrogateescape")
        for found in re.finditer(pattern, text):
            written = text[text.rfind("\n", 0, found.start()) + 1 : found.end()].strip()
            if not re.search(r"#|//|description", written):
                edited = text[: found.start(1)] + replacement(found[1]) + text[found.end(1) :]
                line = text.count("\n", 0, found.start()) + 1
                yield Edit(kind, path, line, written, edited.encode(errors="surrogateescape"))


def sample(count: int) -> list[Edit]:
    """The same on each run, and of each kind in turn."""
    chance = random.Random(0)
    by_kind = [list(possible_edits(kind)) for kind in KINDS]
    drawn = [chance.sample(edits, min(count, len(edits))) for edits in by_kind]
    return [edits[turn] for turn in range(count) for edits in drawn if turn < len(edits)][:count]


def worst_effect(edit: Edit) -> str:
    contents = {os.path.realpath(edit.path): edit.content}
    result = between(["."], Options(), Options(store=Overlay(DISK, contents)), contents)
    effects = [change.effect for change in result.changes]
    worst = max(effects, key=lambda effect: (weight(effect), effect != "unknown"), default="none")
    return "error" if result.errors else worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=5, help="edits for each checkout")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for checkout in arguments.checkouts:
        with chdir(checkout):
            for edit in sample(arguments.each):
                counts[effect := worst_effect(edit)] += 1
                if effect in ("none", "in-place", "new-nodes", "create"):
                    where = f"{checkout.name}/{edit.path}:{edit.line}"
                    print(effect, where, edit.written, sep="\t", flush=True)
    print(counts.total(), "edits:", ", ".join(f"{n} {name}" for name, n in counts.most_common()))


if __name__ == "__main__":
    main()
