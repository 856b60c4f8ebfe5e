"""Objects that Karpenter, eksctl and nodeadm refuse or accept. See fixtures/README.md."""

import pytest
import yaml
from support import FIXTURES

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# A self-managed group gets no NodeConfig but its own.
NODES = """resource "aws_launch_template" "nodes" {
  image_id  = "resolve:ssm:/aws/service/eks/optimized-ami/1.33/amazon-linux-2023/x86_64/standard/recommended/image_id"
  user_data = filebase64("node-config.txt")
}

resource "aws_eks_node_group" "nodes" {
  launch_template {
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }
}
"""  # noqa: E501


def merged(base, patch):
    """As a JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    base = base if isinstance(base, dict) else {}
    both = base | {key: merged(base.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in both.items() if value is not None}


def patched(base, path, patch):
    if not path:
        return merged(base, patch)
    copy = base.copy()
    copy[path[0]] = patched(base[path[0]], path[1:], patch)
    return copy


def samples():
    for file in sorted((FIXTURES / "validation").glob("*.yaml")):
        sample = yaml.load(file.read_text(), LOADER)
        for verdict in ("refused", "accepted", "missed"):
            for patch in sample.get(verdict, ()):
                document = patched(sample["base"], sample["at"], patch)
                yield pytest.param(document, verdict, id=f"{file.stem} {verdict} {patch}")


@pytest.mark.parametrize(("document", "verdict"), list(samples()))
def test_what_is_refused_is_one_error(project, document, verdict):
    text = yaml.safe_dump(document)
    if document["kind"].startswith("NodeConfig"):
        project.write({"main.tf": NODES, "node-config.txt": text})
    else:
        project.write({"object.yaml": text})
    report = project.check()
    errors = [f["message"] for f in report["findings"] if f["severity"] == "error"]
    assert report["errors"] == []
    assert len(errors) == (verdict == "refused"), errors
