"""Results. They hold plain data only, so they can cross between processes."""

from typing import Any, Literal, NamedTuple

from eksnglint.model.span import Notice

Severity = Literal["note", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")


def rank(severity: str) -> int:
    return SEVERITIES.index(severity)


class GroupName(NamedTuple):
    address: str
    key: str | None

    def __str__(self) -> str:
        return self.address if self.key is None else f'{self.address}, group "{self.key}"'


class Related(NamedTuple):
    path: str
    line: int
    message: str


class Edit(NamedTuple):
    """Replace a range, whose end is exclusive. Line ends in `text` are `\\n`."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    description: str
    replaces_nodes: bool
    edits: tuple[Edit, ...]
    automatic: bool  # True if no objection is known. `restricted` keeps this up to date.
    preview: tuple[str, ...] = ()  # Lines that start with `-` or `+`, secrets hidden.
    shows_secret: bool = False
    delivers_gib: int | None = None
    held_back: str = ""  # Why `--fix` leaves it to the author. Then it may have no edits.
    unsafe: str = ""  # What it changes that needs `--unsafe-fixes`.
    # The path and name of each key that is removed or changed.
    changed_keys: tuple[tuple[str, str], ...] = ()
    is_needless: bool = False  # True if it is held back only because it is unnecessary here.
    effect: str | None = None  # The effect as `diff` names it, or None for no effect on nodes.
    besides: tuple[str, ...] = ()  # What it does that the description does not say.

    @property
    def why_not(self) -> str:
        """Returns why `--fix` does not make this fix, or "" if no reason is known."""
        needs_flag = self.unsafe and f"it changes {self.unsafe}, so it needs --unsafe-fixes"
        return self.held_back or needs_flag

    def restricted(self, held_back: str, unsafe: str | None = None) -> "Fix":
        """Returns a copy with these objections in place of the earlier ones."""
        unsafe = self.unsafe if unsafe is None else unsafe
        return self._replace(
            held_back=held_back, unsafe=unsafe, automatic=not (held_back or unsafe)
        )


class Affected(NamedTuple):
    """A group that the fixes reach, and what the next apply does to it."""

    root: str
    group: GroupName
    effect: str


class SeenIn(NamedTuple):
    """Where a finding arose, as a baseline records it. An empty field does not apply."""

    root: str = ""
    # The environment's name, however it was chosen, and then any wider one that includes it.
    environments: tuple[str, ...] = ()


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    groups: tuple[GroupName, ...] = ()
    related: tuple[Related, ...] = ()
    help: str = ""
    fix: Fix | None = None
    why: str = ""
    environments: tuple[str, ...] = ()  # Empty when its root has only one.
    # What it is about, which stays the same when lines move or messages are reworded.
    field: str = ""
    context: str = ""
    excerpt: str = ""  # Its first line, secrets hidden.
    # Other fields with the same mistake, which a baseline may hold instead.
    other_fields: tuple[str, ...] = ()
    seen_in: SeenIn = SeenIn()


class Policy(NamedTuple):
    """A team's own rule. `when` and `require` map fields of `show` to JSON Schemas."""

    name: str
    message: str
    severity: Severity
    when: dict[str, Any]
    require: dict[str, Any]
    path: str
    line: int


class Coverage(NamedTuple):
    """Where the groups were found, and what was searched for them."""

    roots: int = 0
    terraform_files: int = 0
    yaml_files: int = 0
    is_on_named_files: bool = False


class Readiness(NamedTuple):
    """Whether one cluster, in one environment, can run the version that `--kubernetes` names."""

    root: str
    environment: str
    address: str  # Empty where only its nodes are declared in this root.
    version: str | None
    target: str | None
    blockers: tuple[Finding, ...]
    doubts: tuple[str, ...]  # What could not be determined.

    @property
    def status(self) -> Literal["ready", "blocked", "unknown"]:
        return "blocked" if self.blockers else "unknown" if self.doubts else "ready"


class CheckResult(NamedTuple):
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Notice, ...] = ()
    errors: tuple[Notice, ...] = ()
    group_count: int = 0
    suppressed: int = 0
    baselined: int = 0
    # Only from `--fix` and `--diff`.
    fixed: tuple[Finding, ...] = ()
    patch: str = ""
    coverage: Coverage = Coverage()
    stale_baseline_entries: int = 0  # Counted only on a run over the baseline's whole folder.
    policies: tuple[Policy, ...] = ()  # The policies in force, which findings name as their rule.
    affected: tuple[Affected, ...] = ()  # Only from `--fix` and `--diff`.
    clusters: tuple[Readiness, ...] = ()  # Only with `--kubernetes`.


class ShowResult(NamedTuple):
    groups: tuple[dict[str, Any], ...] = ()  # Each as `show --format json` gives it.
    unchecked: tuple[Notice, ...] = ()
    errors: tuple[Notice, ...] = ()


class Stopped(Exception):
    """The results cannot be delivered, though nothing is wrong with the input."""

    def __init__(self, message: str, exit_status: int = 2) -> None:
        super().__init__(message)
        self.exit_status = exit_status
