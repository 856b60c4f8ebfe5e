"""Decides the effect of each difference between the old and the new version of a group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from eksnglint.changes import karpenter
from eksnglint.changes.differences import Difference, differences, differs_surely, is_same
from eksnglint.changes.normal_form import normalised
from eksnglint.data.changes import facts_of
from eksnglint.model.content import ONE_OF, OTHER_KEYS, Content, Form, literal
from eksnglint.model.effect import Effect, weight
from eksnglint.model.secrets import suggests_user_data
from eksnglint.model.sent import Follows, Sent
from eksnglint.resources.resource import Lifecycle
from eksnglint.resources.table import MANAGED, SCALING_GROUP

# These are not the group's own settings, so they may be visible on only one side.
SURROUNDINGS = (
    "provider_region",
    "kubernetes_version",
    "replace_triggered_by",
    "force_new",
)
_UNPLANNED = "it creates a launch template version, and the roll appears only in the next plan"
_KEPT = "removing it keeps the old value"
_IGNORED = "ignored after creation"


class Verdict(NamedTuple):
    difference: Difference
    effect: Effect  # For an uncertain difference, this is the worst case.
    why: str = ""
    doubt: str = ""  # Why it is uncertain, if the reason is not an unknown value.
    part: Literal["group", "template", "input"] = "group"

    def doubted(self, doubt: str) -> Verdict:
        return self._replace(difference=self.difference._replace(is_sure=False), doubt=doubt)


def in_normal_form(sent: Sent) -> Sent:
    return sent._replace(
        settings=normalised(sent.settings, facts_of(sent.type)),
        template=normalised(sent.template, facts_of("aws_launch_template")),
    )


def verdicts(before: Sent, after: Sent) -> Iterator[Verdict]:
    """Yields a verdict for each difference. Both sides must be in normal form."""
    found = list(_verdicts(before, after))
    yield from found
    scripts = [
        verdict for verdict in found if any(map(suggests_user_data, verdict.difference.path))
    ]
    if script := max(scripts, key=lambda verdict: weight(verdict.effect), default=None):
        # User data is not printed, so each setting that is parsed from it is named in its place.
        for parsed in differences(before.parsed, after.parsed) if script.effect != "none" else ():
            is_sure = script.difference.is_sure
            yield script._replace(difference=parsed._replace(is_sure=is_sure), part="input")


def _verdicts(before: Sent, after: Sent) -> Iterator[Verdict]:
    own = [
        _setting(difference, before, after)
        for difference in differences(before.settings, after.settings)
    ]
    yield from filter(None, own)
    is_swapped = not is_same(_template_id(before), _template_id(after))
    # If the group switches templates, they are compared only when both can be read.
    if not is_swapped or (before.template.parts and after.template.parts):
        for difference in differences(before.template, after.template):
            verdict = _in_template(difference, before, after)._replace(part="template")
            yield from [] if is_swapped and verdict.effect == "none" else [verdict]
    yield from _no_longer_ignored(before, after)
    yield from deferred_lookups(before, after)
    for path in before.line_ends.keys() & after.line_ends.keys():
        ends = before.line_ends[path], after.line_ends[path]
        for difference in differences(*ends, ("line ends in user data",)):
            yield _in_template(difference, before, after)._replace(part="template")
    for name in {**after.unmodelled, **before.unmodelled}:
        for difference in differences(
            before.unmodelled.get(name), after.unmodelled.get(name), (name,)
        ):
            yield Verdict(difference, "replace").doubted(
                "eksnglint does not know what it does to nodes"
            )
    for name, written in {**before.written, **after.written}.items():
        if name in before.used_inputs or name in after.used_inputs:
            continue  # Another input switched it on or off, which the arguments show.
        old, new = (side.written.get(name) for side in (before, after))
        for difference in differences(old and old.content, new and new.content, (name,)):
            if written.why_idle and name not in after.unmodelled:
                yield Verdict(difference, "none", written.why_idle, part="input")


def deferred_lookups(before: Sent, after: Sent) -> Iterator[Verdict]:
    """Yields a possible replacement for each setting whose data source is read only at apply.

    A value that is unknown in the plan replaces the resource, whatever it turns out to be.
    """
    for wait, digest in after.awaited.items():
        old, new = (side.settings.get(*wait.path) for side in (before, after))
        is_pending = before.awaited.get(wait, digest) != digest
        if is_pending and is_same(old, new) and not Lifecycle(after.ignored).ignores(wait.path):
            doubt = f"{wait.resource} changes, and {wait.lookup} is read only once that is applied"
            yield Verdict(Difference(wait.path, old, new, False), "replace", doubt=doubt)


def _no_longer_ignored(before: Sent, after: Sent) -> Iterator[Verdict]:
    """Yields a verdict for each computed value that may catch up as it leaves `ignore_changes`."""

    def thawed(path: tuple[str, ...], part: Literal["group", "template"]) -> Difference | None:
        old, new = (side.settings if part == "group" else side.template for side in (before, after))
        was, now = (
            Lifecycle(side.ignored if part == "group" else side.ignored_in_template).ignores(path)
            for side in (before, after)
        )
        value = new.get(*path)
        if was and not now and value and value.form is not Form.SCALAR:
            return Difference(path, value, value, False) if is_same(old.get(*path), value) else None
        return None

    doubt = "it is no longer ignored, and may have changed since the last apply"
    for path in (("launch_template", "version"), ("release_version",)):
        if (difference := thawed(path, "group")) and (
            verdict := _setting(difference, before, after)
        ):
            yield verdict.doubted(doubt)
    if difference := thawed(("image_id",), "template"):
        yield _in_template(difference, before, after).doubted(doubt)


def _template_id(sent: Sent) -> Content | None:
    return sent.settings.get("launch_template", "id")


def _setting(difference: Difference, before: Sent, after: Sent) -> Verdict | None:
    facts, name = facts_of(after.type), difference.path[0]
    effect = facts.effect_of(difference.path)
    verdict = Verdict(difference, effect, facts.why.get(name) or facts.why.get(effect, ""))
    if name == karpenter.SELECTED:
        is_drift = karpenter.selects_others(difference, before.settings, after.settings)
        doubt = "its selector terms now match different resources"
        return Verdict(difference, "roll").doubted(doubt) if is_drift else None
    if name in SURROUNDINGS:
        seen = [side.settings.get(*difference.path[:2]) for side in (before, after)]
        if not all(seen):
            return None
    elif Lifecycle(after.ignored).ignores(difference.path):
        return Verdict(difference, "none", _IGNORED)
    if name == "existence":
        return Verdict(difference, "replace").doubted(
            "the condition that decides whether it exists changed"
        )
    if name == "helm_release" and not (difference.before and difference.after):
        return verdict.doubted("a Helm release installs it only before or only after the change")
    if effect == "unknown":
        doubt = facts.why.get(effect, "eksnglint does not know what it does to nodes")
        return Verdict(difference, "replace").doubted(doubt)
    if name in facts.kept and not after.settings.get(name):
        return Verdict(difference, "none", _KEPT)
    if name in facts.kept and not before.settings.get(name):
        return _newly_given(verdict, before)
    if (
        name == "release_version"
        and not difference.is_sure
        and (before.newest_image or after.newest_image)
    ):
        return verdict.doubted("it is not known which release is the newest")
    if difference.path == ("launch_template", "version") and not difference.is_sure:
        verdict = verdict.doubted("it is not known which version that is")
    if after.type == SCALING_GROUP:
        return _in_scaling_group(verdict, after)
    if after.type == MANAGED and name == "launch_template" and not after.settings.get(name):
        why = "the plan shows an update that names no template, which EKS may refuse"
        return None if difference.path[-1] == "version" else Verdict(difference, "roll", why)
    if after.type in ("EC2NodeClass", "NodePool") and effect == "roll":
        narrower = karpenter.drift(difference, before.settings, after.settings)
        if narrower and narrower[0] == "unknown":
            return verdict.doubted(narrower[1])
        return Verdict(difference, *narrower) if narrower else verdict
    return verdict


def _newly_given(verdict: Verdict, before: Sent) -> Verdict | None:
    """Judges a newly written setting against the value that the platform had chosen for it."""
    difference, name = verdict.difference, verdict.difference.path[0]
    implied = before.implied.get(name) or literal(facts_of(before.type).implied.get(name))
    if implied is None or len(difference.path) > 1:
        return verdict
    if is_same(implied, difference.after):
        return None
    candidates = implied.members() if implied.label == ONE_OF else [implied]
    if all(differs_surely(candidate, difference.after) for candidate in candidates):
        return verdict._replace(
            difference=difference._replace(
                before=implied._replace(origins=()) if len(candidates) == 1 else None
            )
        )
    had = f"it has {implied.shown}" if implied.form is Form.COMPUTED and implied.shown else ""
    return verdict.doubted(had)


def _in_scaling_group(verdict: Verdict, after: Sent) -> Verdict:
    refresh, name = after.settings.get("instance_refresh"), verdict.difference.path[0]
    triggers = refresh.get("triggers") if refresh else None
    if verdict.effect == "replace":
        return verdict
    if triggers and name in [trigger.shown for trigger in triggers.members()]:
        return verdict._replace(effect="roll", why="it is a trigger of the instance refresh")
    if name == "availability_zones":
        return _in_other_zones(verdict, after)
    if verdict.effect != "roll":
        is_open = any(content and content.form is Form.COMPUTED for content in (refresh, triggers))
        if is_open and verdict.effect != "none":
            return verdict._replace(effect="roll").doubted("it may trigger the instance refresh")
        return verdict
    if refresh is None:
        return verdict._replace(effect="new-nodes", why="the group has no instance refresh")
    if refresh.form is Form.COMPUTED or OTHER_KEYS in refresh.parts:
        return verdict.doubted("it is not known whether the group has an instance refresh")
    return verdict


def _in_other_zones(verdict: Verdict, after: Sent) -> Verdict:
    suspended = after.settings.get("suspended_processes")
    if suspended and "AZRebalance" in [process.shown for process in suspended.members()]:
        return verdict
    why = "Auto Scaling rebalances the group across its new zones, and terminates running nodes"
    return verdict._replace(effect="roll", why=why)


def _in_template(difference: Difference, before: Sent, after: Sent) -> Verdict:
    name, follows = difference.path[0], after.follows
    uses_default = follows in (Follows.DEFAULT, Follows.DEFAULT_BY_NAME)
    moves_default = after.template.get("update_default_version")
    if Lifecycle(after.ignored_in_template).ignores(difference.path):
        return Verdict(difference, "none", _IGNORED)
    if name == "metadata_options" and not difference.after and after.template.get(name):
        return Verdict(difference, "none", _KEPT)
    if name == "default_version" and uses_default and difference.after:
        return _new_version(
            difference._replace(is_sure=difference.is_sure and bool(difference.before)), after
        )
    if name == "update_default_version" and uses_default and difference.after:
        why = "the default version moves to the latest, if it is not that already"
        return _new_version(difference, after).doubted(why)
    if (
        name == "description"
        and (late := _in_template(difference._replace(path=("",)), before, after)).effect == "roll"
    ):
        return late._replace(
            difference=late.difference._replace(path=difference.path), why=_UNPLANNED
        )
    if facts_of("aws_launch_template").effect_of(difference.path) == "none":
        return Verdict(
            difference, "none", "it does not affect the instances that the template launches"
        )
    if follows is Follows.PINNED:
        is_repinned = not is_same(*(_template_version(side) for side in (before, after)))
        if not is_repinned:
            return Verdict(difference, "none", "the group is pinned to a version of its template")
    if uses_default and not moves_default:
        return Verdict(
            difference,
            "none",
            "the group uses the template's default version, which does not change",
        )
    verdict = _new_version(difference, after)
    if follows is Follows.UNKNOWN or (
        uses_default and moves_default and moves_default.form is not Form.SCALAR
    ):
        return verdict.doubted("it is not known which version of its template the group uses")
    return verdict


def _template_version(sent: Sent) -> Content | None:
    return sent.settings.get("launch_template", "version")


def _new_version(difference: Difference, after: Sent) -> Verdict:
    """Returns the effect of a new template version that the group will use."""
    is_ignored = Lifecycle(after.ignored).ignores(("launch_template", "version"))
    is_by_name = after.follows in (Follows.LATEST_BY_NAME, Follows.DEFAULT_BY_NAME)
    if after.type == SCALING_GROUP and is_by_name:
        return Verdict(
            difference, "new-nodes", "a version given as $Latest or $Default starts no refresh"
        )
    if is_ignored:
        return Verdict(
            difference, "none", "ignore_changes keeps the group on its template's old version"
        )
    if after.type != SCALING_GROUP:
        return Verdict(difference, "roll", "the group moves to a new version of its template")
    as_setting = Verdict(difference._replace(path=("launch_template",)), "roll")
    found = _in_scaling_group(as_setting._replace(why="it starts an instance refresh"), after)
    return found._replace(difference=found.difference._replace(path=difference.path))
