"""Records what real Terraform makes of each expression in fixtures/expressions.

usage: python scripts/record_expressions.py [TERRAFORM]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "fixtures" / "expressions"


def record(terraform: str, expression: str, work: str) -> dict[str, object]:
    Path(work, "main.tf").write_text(f"locals {{\n  result = {expression}\n}}\n")
    console = subprocess.run(
        [terraform, "console"],
        input="jsonencode([local.result])",
        cwd=work,
        capture_output=True,
        text=True,
    )
    printed = console.stdout.strip().rpartition("\n")[2]
    if console.returncode or "Error:" in console.stdout + console.stderr:
        return {"expression": expression, "fails": True}
    printed = printed.replace("$${", "${").replace("%%{", "%{")
    return {"expression": expression, "value": json.loads(json.loads(printed))[0]}


def main(terraform: str = "terraform") -> None:
    # One expression a line; ⏎ stands for a line break inside one.
    lines = (FOLDER / "expressions.txt").read_text().splitlines()
    version = subprocess.run([terraform, "version"], capture_output=True, text=True).stdout
    with tempfile.TemporaryDirectory() as work:
        rows = [json.dumps(record(terraform, line.replace("⏎", "\n"), work)) for line in lines]
    header = f'{{"recorded_with": {json.dumps(version.splitlines()[0])}, "results": [\n'
    (FOLDER / "recorded.json").write_text(header + ",\n".join(rows) + "\n]}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
