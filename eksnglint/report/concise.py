"""One line for each finding, for editors and grep."""

from eksnglint.model.finding import CheckResult
from eksnglint.report.wording import one_line, printable


def render(result: CheckResult) -> str:
    return "".join(
        printable(f"{f.path}:{f.line}:{f.column}: {f.severity}[{f.rule}]: {one_line(f)}") + "\n"
        for f in result.findings
    )
