"""Runs the rules over one job."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.checks import CHECKS
from eksnglint.checks.registry import Fault
from eksnglint.checks.versions import versions_beyond_the_data
from eksnglint.cluster import remedies
from eksnglint.config import suppressions
from eksnglint.config.settings import Config, Options
from eksnglint.data import catalogue
from eksnglint.data.vocabulary import words_in
from eksnglint.engine import findings
from eksnglint.engine.guard import guarded
from eksnglint.engine.job_reader import JobReader
from eksnglint.fix.safety import Safety
from eksnglint.model.finding import Finding
from eksnglint.model.outcome import Addresses, Outcome
from eksnglint.model.span import Notice, Span
from eksnglint.model.view import GroupView
from eksnglint.resources.inventory import Inventory
from eksnglint.workspace.job import Job


def show(job: Job, config: Config, options: Options, reader: JobReader | None = None) -> Outcome:
    reader = reader or JobReader(job, config, options)
    outcome = Outcome.empty(reader.reach)
    for environment, inventory in reader.inventories(tries_other_files=options.all_environments):
        with guarded(job.folder, inventory.errors):
            outcome.groups.extend(_views(inventory, environment))
            inventory.unchecked += versions_beyond_the_data(inventory) if options.kubernetes else []
        outcome.unchecked.extend(inventory.unchecked)
        outcome.errors.extend(inventory.errors)
    return outcome


def lint(
    job: Job,
    config: Config,
    options: Options,
    describes: bool = False,
    compares: bool = False,
    reader: JobReader | None = None,
) -> Outcome:
    """With `describes`, the outcome also has what verifying a fix needs."""
    reader, rules = reader or JobReader(job, config, options), options.rules(config)
    outcome = Outcome.empty(reader.reach)
    faults: list[tuple[str, Fault, str]] = []
    policies = [policy for policy in config.policies if policy.name in rules]
    doubts: list[tuple[str, Fault]] = []
    declarations: set[Span] = set()
    partly_judged: set[str] = set()
    for environment, inventory in reader.inventories(tries_other_files=True):
        for group in inventory.groups:
            declarations.update([group.call.span, *(site.entry for site in group.place.sites)])
        broken = []
        for rule, fault in _faults(rules, inventory, job):
            with guarded(job.folder, inventory.errors, f"checking {rule}"):
                if (remedy := remedies.find(inventory, *fault.unless)) is None:
                    broken.append((rule, fault))
                elif not remedy.is_sure:
                    doubts.append((rule, _undecided(rule, fault, remedy)))
        with guarded(job.folder, inventory.errors):
            inventory.unchecked += [] if compares else versions_beyond_the_data(inventory)
        if policies:
            from eksnglint.engine.policies import judge  # It needs jsonschema; most runs do not.

            breaches, unchecked = judge(policies, inventory, environment)
            broken += breaches
            doubts += unchecked
        faults += [
            (rule, own, environment) for rule, fault in broken for own in _in_own_code(rule, fault)
        ]
        outcome.group_names.update((group.address, group.key) for group in inventory.groups)
        if describes:
            outcome.groups.extend(_views(inventory, environment, is_for_fix=True))
            with guarded(job.folder, inventory.errors):
                outcome.addresses[environment] = _addresses(inventory)
        outcome.unchecked.extend(inventory.unchecked)
        partly_judged |= inventory.partly_judged
        if compares or describes:
            from eksnglint.engine.comparable import reading_of

            outcome.readings.append(reading_of(inventory, environment, job.folder, reader))
        outcome.errors.extend(inventory.errors)

    safety = Safety(reader.graph, declarations, reader.usage)

    def finding(rule: str, fault: Fault, environment: str = "") -> Iterator[Finding]:
        path = fault.place.span.source.path if fault.place.written.sites else job.folder
        with guarded(path, outcome.errors, f"reporting {rule}"):
            if not config.hides(rule, path):
                severity = (
                    config.severity.get(rule) or fault.severity or catalogue.rule(rule).severity
                )
                if not options.builds_fixes:
                    fault = fault._replace(proposal=None)
                yield findings.build(rule, severity, fault, environment, safety)

    comments = suppressions.find(
        source for source in reader.files.sources() if not source.is_fetched
    )

    def is_suppressed(rule: str, fault: Fault) -> bool:
        hiding = suppressions.matching(
            comments, rule, findings.locations(fault, reader.usage) if comments else []
        )
        outcome.used_comments.update(comment.key for comment in hiding)
        return bool(hiding)

    for rule, fault, environment in faults:
        found = outcome.suppressed if is_suppressed(rule, fault) else outcome.findings
        seen_in = reader.seen_in(environment)
        found.extend(built._replace(seen_in=seen_in) for built in finding(rule, fault, environment))
    outcome.unchecked.extend(
        Notice.at(fault.place.span, fault.message)
        for rule, fault in doubts
        if not is_suppressed(rule, fault) and not config.hides(rule, fault.place.span.source.path)
    )
    # A comment is not stale merely because this run could not, or did not, look for its finding.
    sees_all = not outcome.errors and options.sees_every_environment
    unclear = {notice.path for notice in outcome.unchecked}
    for comment in comments:
        if comment.comment.source.path in partly_judged and comment.rule in (*rules, ""):
            outcome.used_comments.add(comment.key)
        rule, fault = suppressions.fault_if_idle(comment, catalogue.names_with(config.policies))
        is_sought = (
            comment.rule in (*rules, "") and sees_all and comment.comment.path not in unclear
        )
        if rule in rules and (is_sought or rule == "unknown-suppression"):
            outcome.idle_comments.update((comment.key, built) for built in finding(rule, fault))
    if describes:
        outcome.read.update(reader.files.contents)
        said = words_in(" ".join(f"{found.message} {found.help}" for found in outcome.findings))
        outcome.secret_lines.update(
            line
            for source in reader.files.sources()
            for line in reader.usage.sensitivity.secret_lines(source, said)
        )
    return outcome


def _views(inventory: Inventory, environment: str, is_for_fix: bool = False) -> Iterator[GroupView]:
    # A plain check needs none of these.
    from eksnglint.fields import network, table
    from eksnglint.fields.subject import Subject
    from eksnglint.fields.views import view_of

    fields = table.VERIFIED if is_for_fix else table.FIELDS.values()
    for group in inventory.groups:
        subject = Subject(group, inventory, environment)
        yield view_of(subject, fields, () if is_for_fix else network.answers(subject))


def _addresses(inventory: Inventory) -> Addresses:
    resources = {
        name: address
        for cluster in inventory.clusters
        for name, address in cluster.addon_addresses().items()
    }
    return Addresses(
        resources, frozenset(inventory.resources.address_changes().moved if resources else ())
    )


def _in_own_code(rule: str, fault: Fault) -> Iterator[Fault]:
    """Moves a fault in an external module to the user's call. Notes inside it are dropped."""
    place = fault.place.in_own_code()
    if place is fault.place:
        yield fault
    elif fault.place.is_declaration or (fault.severity or catalogue.rule(rule).severity) != "note":
        related = ((fault.place, "in the module's code"), *fault.related)
        yield fault._replace(place=place, related=related, proposal=None)


def _undecided(rule: str, fault: Fault, remedy: remedies.Sighting) -> Fault:
    where = f"{remedy.span.path}:{remedy.span.line}"
    message = (
        f"{rule} cannot be decided: {fault.message}, unless {where} provides {remedy.what}, which "
        "eksnglint cannot verify"
    )
    return fault._replace(place=fault.place.in_own_code(), message=message)


def _faults(rules: list[str], inventory: Inventory, job: Job) -> list[tuple[str, Fault]]:
    found = []
    where = inventory.groups[0].place.span.source.path if inventory.groups else job.folder
    for rule in rules:
        for check in CHECKS.get(rule, ()):
            with guarded(where, inventory.errors, f"checking {rule}"):
                found += [(rule, fault) for fault in check(inventory)]
    return found
