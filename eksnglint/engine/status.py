"""The exit status of `check`."""

from __future__ import annotations

from eksnglint.config.settings import FailOn
from eksnglint.engine.run import Run
from eksnglint.model.finding import CheckResult, rank


def exit_status(
    run: Run, result: CheckResult, fail_on: FailOn | None, fail_on_unchecked: bool
) -> int:
    """Where an option is not given, each finding's or notice's own configuration decides."""
    if result.errors:
        return 2
    for finding in result.findings:
        least = fail_on or run.config_of(finding.path).fail_on or "warning"
        if least != "never" and rank(finding.severity) >= rank(least):
            return 1
    configs = [run.config_of(notice.path) for notice in result.unchecked]
    if not result.group_count and not run.is_on_named_files:
        configs += run.configs
    return int(any(fail_on_unchecked or config.fail_on_unchecked for config in configs))
