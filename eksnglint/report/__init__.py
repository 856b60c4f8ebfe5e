"""Formats findings. Each format is a module with `render`, imported only when it is asked for."""

from importlib import import_module

from eksnglint.model.finding import CheckResult, Finding

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")
# These annotate a file of the repository.
_NEED_A_FILE = ("sarif", "github", "gitlab")


def _in_a_file(finding: Finding) -> Finding:
    """Moves a finding about a `--var` or `TF_VAR_` value to the line that uses the value."""
    use = next((step for step in finding.related if not step.path.startswith("<")), None)
    if not (use and finding.path.startswith("<")):
        return finding
    return finding._replace(
        message=f"{finding.message} (from {finding.path.strip('<>')})",
        path=use.path,
        line=use.line,
        column=1,
        end_line=use.line,
        end_column=1,
        related=tuple(step for step in finding.related if step is not use),
    )


def render(format: str, result: CheckResult) -> str:
    if format in _NEED_A_FILE:
        result = result._replace(findings=tuple(map(_in_a_file, result.findings)))
    return str(import_module(f"eksnglint.report.{format}").render(result))
