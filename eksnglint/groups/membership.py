"""Whether an Auto Scaling group's instances are EKS nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eksnglint.groups import images
from eksnglint.groups.launch_template import Attached
from eksnglint.values.cursor import Cursor

_JOINING_STEP = re.compile(
    r"/etc/eks/bootstrap|node\.eks\.aws/|nodeadm init|settings\.kubernetes\b|Start-EKSBootstrap"
)
_CLUSTER_TAG = re.compile(r'"?(?:kubernetes\.io/cluster/|(?:aws:)?eks:cluster-name)')
# Other distributions put the same tag on their instances.
_OTHER_TAG = re.compile(r'"?(?:kops\.k8s\.io/|k8s\.io/role/|sigs\.k8s\.io/cluster-api)')
_OTHER_JOINING_STEP = r"(?i)\b(?:kubeadm|k3s|k0s|rke2?|rancher|nodeup|talos|microk8s)\b"


def joins_eks(group: Cursor, template: Cursor | None, attached: Attached) -> bool:
    user_data = attached.template.user_data.text.chars
    if _JOINING_STEP.search(user_data):
        return True
    if attached.image_id and images.is_for_eks(attached.image_id):
        return True
    keys = list(_tag_keys_as_written(group, template))
    return (
        any(map(_CLUSTER_TAG.match, keys))
        and not any(map(_OTHER_TAG.match, keys))
        and not re.search(_OTHER_JOINING_STEP, user_data)
    )


def tags_of(group: Cursor) -> list[Cursor]:
    """Returns the `tag` blocks, and the `tags` list that the provider took before version 5."""
    return [tag for key in ("tag", "tags") for _, tag in group.get(key).possible_children()]


def _tag_keys_as_written(group: Cursor, template: Cursor | None) -> Iterator[str]:
    """Yields the tag keys, also as written, since a map drops a key that is partly unknown."""
    values = []
    for tag in tags_of(group):
        yield tag.get("key").text().chars
        values.append(tag.get("value"))
    for _, section in template.get("tag_specifications").possible_children() if template else ():
        for key, value in section.get("tags").possible_children():
            yield key or ""
            values.append(value)
    yield from (site.key.text for value in values for site in value.place.sites if site.key)
