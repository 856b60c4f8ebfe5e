"""The report of `upgrade`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from eksnglint.model.finding import CheckResult
from eksnglint.model.span import Notice
from eksnglint.model.upgrade import RootUpgrade, UpgradeResult
from eksnglint.report.json import document
from eksnglint.report.wording import Line, count

FORMATS = ("text", "json")

_STYLES = {"upgraded": "bold green", "refused": "bold red", "current": "dim"}


def as_checked(result: UpgradeResult) -> CheckResult:
    return CheckResult((), result.unchecked, result.errors)


def render_json(result: UpgradeResult) -> str:
    roots = [
        root._asdict()
        | {
            name: [notice._asdict() for notice in getattr(root, name)]
            for name in ("reasons", "left")
        }
        for root in result.roots
    ]
    patch = {} if result.is_written else {"patch": result.patch}
    return document(
        as_checked(result), target=result.target, written=result.is_written, roots=roots, **patch
    )


def lines(result: UpgradeResult) -> list[Line]:
    found: list[Line] = []
    for root in result.roots:
        word = "verified" if root.status == "upgraded" and not result.is_written else root.status
        found.append(
            [
                (f"{word:<9}", _STYLES[root.status]),
                (root.path, "bold"),
                (_detail(root, result), "dim"),
            ]
        )
        found += map(_notice, root.reasons)
    if left := sorted({notice for root in result.roots for notice in root.left}):
        found += [[], [("Remaining steps and notes:", "bold")], *_by_message(left)]
    return [*found, *[[]] * bool(found), [(_summary(result), "")]]


def _notice(notice: Notice) -> Line:
    return [(f"  {notice.path}:{notice.line}: ", "cyan"), (notice.message, "")]


def _by_message(notices: list[Notice]) -> Iterator[Line]:
    """Each message is printed once, with all of its places."""
    alike: dict[str, list[Notice]] = {}
    for notice in notices:
        alike.setdefault(notice.message, []).append(notice)
    for first, *others in alike.values():
        yield _notice(first)
        if others:
            places = ", ".join(f"{other.path}:{other.line}" for other in others)
            yield [("    also at ", ""), (places, "cyan")]


def _detail(root: RootUpgrade, result: UpgradeResult) -> str:
    releases = ", ".join(root.releases)
    if root.status != "upgraded":
        return f"  {releases}".rstrip()
    where = f" in {count(len(root.environments), 'environment')}" if root.environments else ""
    return f"  {releases} -> {result.target}; no node changes{where}"


def _summary(result: UpgradeResult) -> str:
    if not result.roots:
        return (
            "Nothing was upgraded."
            if result.errors
            else "No call of terraform-aws-modules/eks was found."
        )
    totals = Counter(root.status for root in result.roots)
    verb = "upgraded" if result.is_written else "can be upgraded"
    phrases = [f"{count(totals['upgraded'], 'root')} {verb}"]
    phrases += [f"{totals['refused']} refused and left unchanged"] * bool(totals["refused"])
    phrases += [f"{totals['current']} already on v21"] * bool(totals["current"])
    return f"{', '.join(phrases)}."
