"""Inputs that another input of the same group switches off, or makes harmful."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.groups.volume_editors import set_key
from eksnglint.model.dropped import Dropped, ReleaseNotPinned, RoleSwitch
from eksnglint.model.group import Image
from eksnglint.model.setting import UNSET, Setting, State, Whose
from eksnglint.sources.eks_module.inputs import GroupInputs


def unpinned_release(inputs: GroupInputs) -> Iterator[Dropped]:
    pin, image_id = inputs.node("ami_release_version").string(), inputs.string("ami_id")
    latest = inputs.boolean("use_latest_ami_release_version")
    if not pin.asked:
        return
    if image_id.surely_asked:
        reason = ReleaseNotPinned("custom-image", image_id)
        yield Dropped(pin, reason, serves_others=inputs.overrides(image_id.name, pin.name))
    elif image_id.unset and image_id.value is None:
        yield Dropped(pin, ReleaseNotPinned("null-image", image_id))
    elif latest.value:
        change = set_key(inputs.group.place, latest.place, False)
        reason = ReleaseNotPinned("follows-latest", latest, "v21", change)
        yield Dropped(pin, reason, serves_others=inputs.overrides(latest.name, pin.name))


def unused_role_inputs(inputs: GroupInputs) -> Iterator[Dropped]:
    creates = inputs.boolean("create_iam_role")
    role = inputs.node("iam_role_arn").string()
    policies = inputs.node("iam_role_additional_policies").anything()
    reason = RoleSwitch(creates, cluster_has_one_too=not inputs.call.submodule)
    if creates.value is True and role.asked and not inputs.overrides(creates.name, role.name):
        yield Dropped(role, reason)
    elif creates.value is False and policies.surely_asked:
        yield Dropped(policies, reason, serves_others=inputs.overrides(creates.name, policies.name))


def with_floating_image(inputs: GroupInputs, image: Image, builds_template: bool) -> Image:
    """Returns the image, noting any input that makes each plan look up the newest one."""
    if inputs.kind == "managed":
        setting, why = (
            inputs.boolean("use_latest_ami_release_version"),
            "use_latest_ami_release_version is true",
        )
    else:
        place, why = inputs.node("ami_id").place, "it has no ami_id"
        setting = Setting(builds_template, State.DEFAULT, place, whose=Whose.MODULE)
    if not setting.value or not inputs.node("ami_id").unset:
        return image
    if not setting.given:
        setting = setting._replace(place=inputs.group.place.at_key()._replace(name=setting.name))
    # With a pinned release, ami-release-version-ignored reports this instead.
    is_reported = inputs.kind != "managed" or inputs.node("ami_release_version").unset
    return image._replace(floating=setting if is_reported else UNSET, follows_newest=why)
