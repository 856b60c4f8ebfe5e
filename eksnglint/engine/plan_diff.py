"""What applying a plan does to nodes, and which findings it adds."""

from __future__ import annotations

from eksnglint.changes import plan_sides
from eksnglint.changes.planned import changes_of, cluster_changes_of
from eksnglint.config.settings import Options
from eksnglint.engine import plans
from eksnglint.engine.diff import introduced
from eksnglint.engine.guard import deep_recursion, guarded
from eksnglint.engine.masking import masked
from eksnglint.engine.run import Run
from eksnglint.model.effect import DiffResult
from eksnglint.model.span import InputError, Notice, UsageError
from eksnglint.sources.plan.secrets import with_marks_restored
from eksnglint.workspace.files import Files
from eksnglint.workspace.jobs import plan_job


def of_plan(path: str, options: Options) -> DiffResult:
    """The path `-` is standard input, which the store holds."""
    if path != "-" and not options.store.exists(path):
        raise UsageError(f"{path}: no such file")
    job = plan_job(options.store, path)
    run = Run((), options)
    run.jobs = [job]
    files = Files(job.boundary, options.store, run.options.memo)
    errors: list[Notice] = []
    with plans.without_collection(), deep_recursion(), guarded(job.plan, errors, "comparing this"):
        plan = plans.load(job.plan, files)
        if plan.is_state:
            message = (
                "is a state file, which has no changes: pass the plan file to `terraform show "
                "-json`"
            )
            raise InputError(job.plan, message)
        planned = plan_sides.read(plan, with_marks_restored(plan))
        changes, clusters = changes_of(planned), cluster_changes_of(planned)
    if errors:
        return DiffResult(errors=tuple(errors))
    (outcome,) = run.outcomes("check")
    if outcome.findings:
        (before,) = run.outcomes("check", [job._replace(reads_prior_state=True)])
        outcome = introduced(before, outcome)
    checked = run.check([outcome], run.baseline(None))
    result = DiffResult(
        tuple(change._replace(root=".") for change in changes),
        checked.findings,
        checked.unchecked,
        checked.errors,
        planned.warnings,
        tuple(cluster._replace(root=".") for cluster in clusters),
    )
    return masked(result, options)
