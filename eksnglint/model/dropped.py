"""Inputs that a source ignores or refuses, and why. Rules decide what to say of them.

A reason holds facts, and the source's own names for the keys that a finding needs to mention.
"""

from typing import Any, Literal, NamedTuple

from eksnglint.model.change import Advice, Change
from eksnglint.model.platform import OS
from eksnglint.model.setting import Setting


class SizeUnderTemplate(NamedTuple):
    """The module ignores the disk size when a launch template is used."""

    reference: str = ""  # The key that makes the module ignore it, if only some templates do.


class TemplateOff(NamedTuple):
    """The input applies only to a launch template that the module creates, and it creates none."""

    switch: str
    refers_to_one: bool
    blank_name: str = ""  # A key that is left empty so that no template is attached.
    # The release, where it builds a template only when it is asked to.
    opt_in_release: str = ""


class UnattachedRules(NamedTuple):
    """Rules of the node security group, where no group has the template that attaches it."""

    switch: str


class BrokenReference(NamedTuple):
    problem: Literal["own-template-wins", "none-attached", "no-id", "no-name"]
    creates: str  # The switch for the module's own template.
    reference: str
    no_template: str  # What to write to attach none. Empty for a group that needs one.
    change: Change | None = None


class BesideTemplate(NamedTuple):
    """eksctl refuses the input on a group that names a launch template."""

    template_key: str


class NotRendered(NamedTuple):
    format: OS  # The format of the user data that the module renders.
    switch: str  # The key that would get the input rendered, if any.
    advice: str


class NoScripts(NamedTuple):
    """eksctl refuses a script for a system that runs none."""

    os: OS
    instead: str


class Replacement(NamedTuple):
    """The key that was meant."""

    key: str
    is_guess: bool = False
    note: str = ""
    change: Change | None = None  # Set where the value means the same under that key.
    replaces_nodes: bool = True
    is_set_too: bool = False


class UnreadKey(NamedTuple):
    """A key of a group that the module's release never reads."""

    release: str
    instead: Replacement | None
    newer_may_read: bool
    group_kind: str = ""
    keys_read: tuple[str, ...] = ()  # For a nested key, the keys that are read at its level.
    arrived_in: str = ""
    last_read_in: str = ""
    is_read_elsewhere: bool = False  # Another release, or the other kind of group, reads it.
    companions: tuple[str, ...] = ()  # Neighbouring keys that the same move fixes.


class Misplaced(NamedTuple):
    """The module reads the key, but not as it is written here."""

    problem: Literal["in-defaults", "in-list", "no-entry-name"]
    release: str
    taken_by: str = ""  # A release that accepts it as written.


class UnknownArgument(NamedTuple):
    release: str
    instead: Replacement | None
    fails_plan: bool
    is_in_allowed_release: bool


class RefusedKey(NamedTuple):
    """A key that the schema of a Karpenter object or of an eksctl group does not have there."""

    by: str
    advice: Advice
    meant: tuple[str, ...] = ()  # The keys that were probably meant. If none, it may be new.
    is_ignored: bool = False  # The file is accepted all the same.
    taken_by: str = ""  # eksctl's other list of groups, if that takes it.


class FailsValidation(NamedTuple):
    """eksctl, Karpenter or the provider refuses the value, by a rule of its own."""

    by: str
    demand: str  # Completes a sentence that starts with the input's name.
    remedy: str
    is_volume: bool = False
    subject: str = ""  # For an input that has no name of its own, such as an entry of a list.
    changes: tuple[Change, ...] = ()
    is_sure: bool = True  # False if a newer release may accept it.


RefusalKind = Literal[
    "wrong-type",
    "groups-in-list",
    "missing-key",
    "missing-device",
    "null",
    "taint-as-text",
    "not-for-self-managed",
    "custom-type",
    "short-key",
    "no-entry-name",
]


class RefusedValue(NamedTuple):
    """The plan fails on the value."""

    problem: RefusalKind
    wanted: str = ""  # The kind of value, or the key to set.
    found: str = ""
    release: str = ""


class ReleaseNotPinned(NamedTuple):
    problem: Literal["custom-image", "null-image", "follows-latest"]
    by: Setting[Any]
    default_since: str = ""
    change: Change | None = None


class RoleSwitch(NamedTuple):
    """A role is given though the module creates one, or policies are given though it does not."""

    creates: Setting[bool]
    cluster_has_one_too: bool


class Overridden(NamedTuple):
    """A setting that is lost as Karpenter rebuilds the user data."""

    problem: Literal["written-by-karpenter", "replaced", "not-kept"]
    instead: str = ""  # Where Karpenter takes the value from.
    section: str = ""
    only_lately: bool = False  # Earlier releases leave it alone.
    condition: str = ""  # When Karpenter writes it, if not always.


class Outdated(NamedTuple):
    """Syntax from an earlier API version, in a Karpenter object that declares v1."""

    problem: Literal[
        "moved", "missing-keys", "removed-value", "has-version", "pruned", "required-before"
    ]
    advice: Advice
    missing: tuple[str, ...] = ()


class UnknownSetting(NamedTuple):
    """Bottlerocket has no setting at this path."""

    path: str
    nearest: str | None  # The whole path of the setting that was probably meant.
    respelt: str | None  # Set when only this key needs to change.
    companions: tuple[str, ...] = ()  # Keys beside it that lack the same header.
    choices: tuple[str, ...] = ()  # The allowed keys, if the table takes only certain ones.


class MistypedSetting(NamedTuple):
    path: str
    expected: str
    found: str
    quoted: str | None  # The value as a string, if quoting it is the fix.
    only_for_karpenter: bool = False


Reason = (
    SizeUnderTemplate | TemplateOff | BrokenReference | BesideTemplate | NotRendered | NoScripts
    | UnreadKey | Misplaced | UnknownArgument | RefusedKey | RefusedValue | ReleaseNotPinned
    | RoleSwitch | Overridden | Outdated | UnknownSetting | MistypedSetting | UnattachedRules
    | FailsValidation
)  # fmt: skip


class Dropped(NamedTuple):
    setting: Setting[Any]
    reason: Reason
    is_user_data: bool = False
    # True if the input is only a remark, or asks for what happens anyway.
    changes_nothing: bool = False
    # Other code reads the key, or it is a default that is meant for other groups.
    serves_others: bool = False

    @property
    def meant(self) -> Replacement | None:
        """Returns the key that was meant, if this one is never read."""
        return self.reason.instead if isinstance(self.reason, UnreadKey) else None
